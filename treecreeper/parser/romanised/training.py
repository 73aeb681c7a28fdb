"""From word pairs, tagged sentences and plain text to a model of Romanised text."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch

from treecreeper.errors import UserError
from treecreeper.parser.classifiers import UNKNOWN, Case
from treecreeper.parser.progress import Progress, Report, ignore
from treecreeper.parser.recipe import Schedule
from treecreeper.parser.romanised import ranking
from treecreeper.parser.romanised.candidates import Lists
from treecreeper.parser.romanised.evidence import gather
from treecreeper.parser.romanised.model import Romanised, RomanisedCard, typed_forms
from treecreeper.parser.romanised.word_files import Pairs, read_counts, read_pairs, read_tagged
from treecreeper.parser.texts import read_sentences
from treecreeper.parser.trainer import Course
from treecreeper.ud.tree import LANGUAGE, NORM, Tree

_SCHEDULE = Schedule(words=600_000, epochs=40, batch_words=400, rate=0.01, auxiliary_share=0.15)


def _cases(model: Romanised, trees: Sequence[Tree], *, auxiliary: bool) -> list[Case]:
    ids: dict[str | None, int] = {tag: number for number, tag in enumerate(model.card.languages)}
    classes = [[ids.get(word.misc_value(LANGUAGE), UNKNOWN) for word in tree.words] for tree in trees]
    return model.cases([*map(typed_forms, trees)], classes, auxiliary=auxiliary)


def train_romanised(
    language: str,
    pairs: Sequence[Path],
    tagged: Sequence[Path],
    texts: Sequence[Path],
    counts: Sequence[Path] = (),
    seed: int = 1,
    report: Report = ignore,
) -> Romanised:
    """The first tagged file sets the language tags, and the others help."""
    corpora, listed = [read_tagged(path) for path in tagged], sum(map(read_pairs, pairs), Pairs())
    tags = {word.misc_value(LANGUAGE) for tree in corpora[0] for word in tree.words} if corpora else {language}
    if language not in (languages := sorted(filter(None, tags))):
        raise UserError(f"{tagged[0].name} tags no word as {language!r}. Its languages: {', '.join(languages)}.")
    for path, trees in zip(tagged, corpora, strict=True):
        if not any(word.misc_value(LANGUAGE) in languages for tree in trees for word in tree.words):
            raise UserError(f"{path.name} has none of the languages {', '.join(languages)}. The word comes first.")
    spelled = [t for trees in corpora if any(w.misc_value(NORM) for t in trees for w in t.words) for t in trees]
    report(Progress("alignment", 0, 1))
    sentences = [tree for path in texts for tree in read_sentences(path)]
    evidence = gather(language, listed, spelled, sentences, sum(map(read_counts, counts), Counter()))
    report(Progress("alignment", 1, 1))
    torch.manual_seed(seed)
    model = Romanised(RomanisedCard(languages=languages, evidence=evidence))
    if corpora:
        others = [case for trees in corpora[1:] for case in _cases(model, trees, auxiliary=True)]
        model.fit("languages", Course(_cases(model, corpora[0], auxiliary=False), others), _SCHEDULE, seed, report)
    ranking.fit(model.ranker, Lists(evidence), evidence.posts, report)
    return model.eval()
