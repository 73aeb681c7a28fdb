"""Looks for errors in finished gold: words annotated in two ways, and a model that confidently disagrees."""

import math
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from more_itertools import chunked
from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from treecreeper.annotator.models import model_store
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import Annotation, Project, Suspect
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
    from treecreeper.parser.model import Model

PAGE = 50
_KEPT = 5000
_FOLDS = 3
_FEWEST_TO_TRAIN_ON, _MOST_TO_TRAIN_ON = 60, 6000
_MOST_WORDS_OF_TRAINING = 800_000
# Probabilities below this are stored too coarsely to be told apart.
_FLOOR = 1e-5
_CONFIDENT = 0.7
# A score is the log of the odds against the gold analysis. The most lopsided variation adds this much.
_VARIATION_WEIGHT = 6


def _objections(tree: Tree, doubt: Probabilities) -> Iterator[tuple[int, float, str]]:
    for number, word in enumerate(tree.words, 1):
        head, gold_head = int(doubt.arcs[number - 1].argmax()), word.head or 0
        deprel = doubt.relation_choices(number, head)[0][0]
        upos = doubt.tag_names[doubt.tags[number - 1].argmax()] if doubt.tag_names else word.upos
        place = f"{deprel} of “{tree.words[head - 1].form}”" if head else "a root"
        rivals = [
            (float(doubt.arcs[number - 1, head]), float(doubt.arcs[number - 1, gold_head]), place, True),
            (
                doubt.attachment(number, head, deprel),
                doubt.attachment(number, gold_head, word.deprel),
                place,
                word.deprel in doubt.relation_names and head == gold_head,
            ),
            (doubt.tag(number, upos), doubt.tag(number, word.upos), upos, word.upos in doubt.tag_names),
        ]
        # Only a few relations are stored for each arc, so a missing one is not known to be that unlikely.
        odds, sure, what = max(
            (math.log(best / max(gold, _FLOOR if gold or kind != 1 else _FLOOR**0.5)), best, what)
            for kind, (best, gold, what, known) in enumerate(rivals)
            if known and best
        )
        if odds > 1 and sure > _CONFIDENT:
            yield number, odds, f"A model that has not seen this tweet is {sure:.0%} sure of {what}."


def _brief_recipe() -> Recipe:
    """About a minute for each fold, however much gold there is."""
    fast = load_recipe("fast")
    return fast.model_copy(update={"schedule": fast.schedule.model_copy(update={"words": _MOST_WORDS_OF_TRAINING})})


def _unbiased_models(
    db: Session, project: Project, trees: Sequence[Tree], report: Report
) -> Iterator[tuple["Model", list[int]]]:
    """Models, each with the trees that it has not learned from. Where the project has none, some are trained."""
    from treecreeper.parser.training.stages import train

    prints = [fingerprint(tree.text) for tree in trees]
    left = list(range(len(trees)))
    versions = model_store.versions(db, project)
    for version in sorted(versions, key=lambda each: (each.number != project.model_number, -each.number)):
        if left:
            model = model_store.load(model_store.folder_of(db, version))
            seen = set(model.vocabulary.trained_on)
            yield model, [index for index in left if prints[index] not in seen]
            left = [index for index in left if prints[index] in seen]
    for fold in range(_FOLDS if len(trees) >= _FEWEST_TO_TRAIN_ON else 0):
        if held := [index for index in left if prints[index] % _FOLDS == fold]:
            rest = [tree for tree, mark in zip(trees, prints, strict=True) if mark % _FOLDS != fold]
            others = Treebank("the other folds", rest[:: len(rest) // _MOST_TO_TRAIN_ON + 1])
            with tempfile.TemporaryDirectory() as folder:
                yield train(Plan(_brief_recipe(), [others], language=project.language), Path(folder), report), held


def audit(db: Session, project: Project, report: Report = ignore) -> int:
    """Fills the review queue afresh; what was dismissed stays so while its tree is unchanged."""
    entries = [entry for part, _ in corpus.word_tables(db, project, Selection(), []) for entry in part]
    pairs = [(entry, tree) for entry in entries if (tree := conllu.read_tree(entry.conllu)).is_complete]
    trees, done = [tree for _, tree in pairs], 0
    found: dict[tuple[int, int], list[tuple[float, str]]] = defaultdict(list)
    for variant in variants(trees):
        found[variant.tree, variant.word].append((_VARIATION_WEIGHT * variant.strength, variant.message))
    for model, indices in _unbiased_models(db, project, trees, report):
        for chunk in chunked(indices, tweets.CHUNK):
            bare = [trees[index].without_annotation() for index in chunk]
            doubts = model.predictor.fill(bare, single_root=project.scheme.single_root, with_probabilities=True)
            for index, doubt in zip(chunk, doubts, strict=True):
                for number, odds, message in _objections(trees[index], doubt) if doubt else ():
                    found[index, number].append((odds, message))
            report(Progress("checking", done := done + len(chunk), len(trees)))
    rows = [
        {"project_id": project.id, "annotation_id": pairs[index][0].annotation, "revision": pairs[index][0].revision}
        | {"word": word, "score": sum(score for score, _ in why), "reason": " ".join(message for _, message in why)}
        for (index, word), why in sorted(found.items(), key=lambda item: -sum(score for score, _ in item[1]))[:_KEPT]
    ]
    return _store(db, project, rows)


def _store(db: Session, project: Project, rows: list[dict[str, Any]]) -> int:
    lock(db, project)
    db.execute(delete(Suspect).filter_by(project_id=project.id, dismissed=False))
    query = select(Suspect.annotation_id, Suspect.revision, Suspect.word).filter_by(project_id=project.id)
    dismissed = {tuple(row) for row in db.execute(query)}
    # A tree may have been edited, redacted or taken down meanwhile.
    trees = select(Annotation.id, Annotation.revision).where(Annotation.id.in_({row["annotation_id"] for row in rows}))
    current = {tuple(row) for row in db.execute(trees)}
    rows = [
        r for r in rows if (at := (r["annotation_id"], r["revision"])) in current and (*at, r["word"]) not in dismissed
    ]
    if rows:
        db.execute(insert(Suspect), rows)
    return len(rows)


@dataclass(frozen=True)
class Case:
    suspect: Suspect
    tweet: int
    tree: Tree


def queue(db: Session, project: Project, start: int = 0, limit: int = PAGE) -> list[Case]:
    """Likeliest errors first. A tree leaves the queue when it is edited."""
    query = select(Suspect, Annotation.tweet_id, Annotation.conllu).join(Annotation)
    wanted = Suspect.project_id == project.id, Suspect.dismissed.is_(False), Suspect.revision == Annotation.revision
    rows = db.execute(query.where(*wanted).order_by(Suspect.score.desc(), Suspect.id).offset(start).limit(limit))
    return [Case(suspect, tweet, conllu.read_tree(block)) for suspect, tweet, block in rows]


def dismiss(db: Session, project: Project, suspect_id: int) -> None:
    db.execute(update(Suspect).filter_by(id=suspect_id, project_id=project.id).values(dismissed=True))
