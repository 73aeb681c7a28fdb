"""Looks for errors in finished gold: words annotated in two ways, and a model that confidently disagrees."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from more_itertools import chunked
from sqlalchemy.orm import Session

from treecreeper.annotator.conventions import review_queue
from treecreeper.annotator.models import model_store
from treecreeper.annotator.store import scratch
from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.tables import Project, Suspect
from treecreeper.annotator.treebank import corpus, tweets
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.parser.progress import Progress, Report, ignore
from treecreeper.parser.recipe import Recipe, load_recipe
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.parser.training.plan import Plan
from treecreeper.parser.vocabulary import Treebank, fingerprint
from treecreeper.ud import conllu
from treecreeper.ud.analysis.variation import variants
from treecreeper.ud.tree import Tree

if TYPE_CHECKING:
    from treecreeper.parser.pipeline import Pipeline

_KEPT = 5000
# Where only a model objects, the queue takes this share of the words that it read, and at least so many.
_GUESSED_SHARE, _FEWEST_GUESSES = 0.02, 10
# Finished gold hardly has more errors than this, so a model that finds more is itself at fault.
_WEAK_ABOVE = 0.15
_FOLDS = 3
_FEWEST_TO_TRAIN_ON, _MOST_TO_TRAIN_ON = 60, 6000
_MOST_WORDS_OF_TRAINING = 800_000
# Probabilities below this are stored too coarsely to be told apart.
_FLOOR = 1e-5
# Only a few relations are stored for each arc, so a missing one is not known to be as unlikely as the floor.
_UNSTORED_RELATION = math.sqrt(_FLOOR)
_CONFIDENT = 0.7
# A score is the log of the odds against the gold analysis. The most lopsided variation adds this much.
_VARIATION_WEIGHT = 6


@dataclass
class Outcome:
    trees: int
    queued: int = 0
    # What the models read, and how many of the words they objected to.
    trees_read: int = 0
    words_read: int = 0
    objections: int = 0

    @property
    def is_model_weak(self) -> bool:
        return self.objections > max(_FEWEST_GUESSES, _WEAK_ABOVE * self.words_read)

    @property
    def most_guesses(self) -> int:
        return _FEWEST_GUESSES if self.is_model_weak else max(_FEWEST_GUESSES, int(_GUESSED_SHARE * self.words_read))

    def message(self) -> str:
        lines = [f"Found {self.queued:,} words to look at."]
        if unread := self.trees - self.trees_read:
            which = f"about {unread:,} of the {self.trees:,} trees" if self.trees_read else "about any tree"
            lines.append(
                f"No model was asked {which}: the project has none that has not learned from them, "
                f"and training one takes {_FEWEST_TO_TRAIN_ON} gold trees."
            )
        if self.is_model_weak:
            share = self.objections / self.words_read
            lines.append(f"The model objects to {share:.0%} of the words, so it is too weak to be trusted here.")
        if self.objections > self.most_guesses:
            lines.append(f"Of the words that only a model doubts, at most {self.most_guesses:,} are listed.")
        return " ".join(lines)


def _objections(tree: Tree, predicted: Probabilities) -> Iterator[tuple[int, float, str]]:
    """Each word that the model would confidently annotate otherwise, with the log odds against gold and a reason."""
    for number, word in enumerate(tree.words, 1):
        arcs, gold_head = predicted.arcs[number - 1], word.head or 0
        head = int(arcs.argmax())
        deprel = predicted.relation_choices(number, head)[0][0]
        place = f"{deprel} of “{tree.words[head - 1].form}”" if head else "a root"
        # The probability of the model's choice, that of gold, and the choice in words.
        rivals = [(float(arcs[head]), float(arcs[gold_head]), place)]
        if head == gold_head and word.deprel in predicted.relation_names:
            gold = predicted.attachment(number, head, word.deprel) or _UNSTORED_RELATION
            rivals.append((predicted.attachment(number, head, deprel), gold, place))
        if word.upos in predicted.tag_names:
            upos = predicted.tag_names[predicted.tags[number - 1].argmax()]
            rivals.append((predicted.tag(number, upos), predicted.tag(number, word.upos), upos))
        odds, sure, choice = max(
            (math.log(best / max(gold, _FLOOR)), best, what) for best, gold, what in rivals if best
        )
        if odds > 1 and sure > _CONFIDENT:
            yield number, odds, f"A model that has not seen this tweet is {sure:.0%} sure of {choice}."


def _brief_recipe() -> Recipe:
    """About a minute for each fold, however much gold there is."""
    fast = load_recipe("fast")
    return fast.model_copy(update={"schedule": fast.schedule.model_copy(update={"words": _MOST_WORDS_OF_TRAINING})})


def _unbiased_models(
    db: Session, project: Project, trees: Sequence[Tree], report: Report
) -> Iterator[tuple["Pipeline", list[int]]]:
    """Models, each with the trees that it has not learned from. Where the project has none, some are trained."""
    from treecreeper.parser.training.stages import train

    prints = [fingerprint(tree.text) for tree in trees]
    left = list(range(len(trees)))
    versions = model_store.versions(db, project)
    for version in sorted(versions, key=lambda each: (each.number != project.model_number, -each.number)):
        if left:
            try:
                model = model_store.model_of(db, version)
            except model_store.UnusableModelError:
                continue
            seen = set(model.vocabulary.trained_on)
            yield model, [index for index in left if prints[index] not in seen]
            left = [index for index in left if prints[index] in seen]
    for fold in range(_FOLDS if len(trees) >= _FEWEST_TO_TRAIN_ON else 0):
        if held := [index for index in left if prints[index] % _FOLDS == fold]:
            rest = [tree for tree, mark in zip(trees, prints, strict=True) if mark % _FOLDS != fold]
            others = Treebank("the other folds", rest[:: len(rest) // _MOST_TO_TRAIN_ON + 1])
            with scratch.scratch_folder(home_of(db)) as folder:
                yield train(Plan(_brief_recipe(), [others], language=project.language), folder, report), held


def audit(db: Session, project: Project, report: Report = ignore) -> Outcome:
    """Fills the review queue afresh."""
    entries = [entry for part, _ in corpus.word_tables(db, project, Selection(), []) for entry in part]
    finished = [(entry, tree) for entry in entries if (tree := conllu.read_tree(entry.conllu)).is_complete]
    trees = [tree for _, tree in finished]
    # Both by the index of a tree and the number of a word.
    scores: dict[tuple[int, int], float] = defaultdict(float)
    reasons: dict[tuple[int, int], list[str]] = defaultdict(list)
    for variant in variants(trees):
        scores[variant.tree, variant.word] += _VARIATION_WEIGHT * variant.strength
        reasons[variant.tree, variant.word].append(variant.message)
    varied, outcome = set(scores), Outcome(len(trees))
    for model, indices in _unbiased_models(db, project, trees, report):
        for chunk in chunked(indices, tweets.CHUNK):
            bare = [trees[index].without_annotation() for index in chunk]
            predictions = model.predictor.fill(bare, single_root=project.scheme.single_root, with_probabilities=True)
            for index, predicted in zip(chunk, predictions, strict=True):
                for number, odds, message in _objections(trees[index], predicted) if predicted else ():
                    scores[index, number] += odds
                    reasons[index, number].append(message)
                    outcome.objections += 1
                outcome.words_read += len(trees[index].words)
            outcome.trees_read += len(chunk)
            report(Progress("checking", outcome.trees_read, len(trees)))

    def ranked(words: Iterable[tuple[int, int]]) -> Iterator[tuple[Suspect, Tree]]:
        for index, word in sorted(words, key=scores.__getitem__, reverse=True)[:_KEPT]:
            entry, tree = finished[index]
            place = {"annotation_id": entry.annotation, "revision": entry.revision, "word": word}
            reason = " ".join(reasons[index, word])
            yield Suspect(project_id=project.id, **place, score=scores[index, word], reason=reason), tree

    found = list(ranked(word for word in scores if word in varied))
    guesses = list(ranked(word for word in scores if word not in varied))
    outcome.queued = review_queue.refill(db, project, found, guesses, outcome.most_guesses)
    return outcome


def run_job(db: Session, project: Project, report: Report) -> str:
    return audit(db, project, report).message()
