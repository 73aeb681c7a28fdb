"""From word pairs, tagged sentences and plain text to a model of Romanised text."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch

from treecreeper.errors import UserError
from treecreeper.parser.aids.classifiers import UNKNOWN
from treecreeper.parser.aids.texts import read_sentences
from treecreeper.parser.encoders.pretrained import Source
from treecreeper.parser.optimization.loop import Dataset
from treecreeper.parser.progress import Progress, Report, ignore
from treecreeper.parser.recipe import Schedule
from treecreeper.parser.romanised.candidates import Lists
from treecreeper.parser.romanised.evidence import gather
from treecreeper.parser.romanised.model import Romanised, RomanisedCard, typed_forms
from treecreeper.parser.romanised.ranking import practice_slots
from treecreeper.parser.romanised.revision import Reviser
from treecreeper.parser.romanised.word_files import Pairs, read_counts, read_pairs, read_tagged
from treecreeper.ud.tree import LANGUAGE, NORM, Tree

_SCHEDULE = Schedule(words=600_000, epochs=40, batch_words=400, rate=0.01, auxiliary_share=0.15)


def _tagged(model: Romanised, trees: Sequence[Tree]) -> tuple[list[list[str]], list[list[int]]]:
    ids: dict[str | None, int] = {tag: number for number, tag in enumerate(model.card.languages)}
    classes = [[ids.get(word.misc_value(LANGUAGE), UNKNOWN) for word in tree.words] for tree in trees]
    return [*map(typed_forms, trees)], classes


def train_romanised(
    language: str,
    pairs: Sequence[Path],
    tagged: Sequence[Path],
    texts: Sequence[Path],
    counts: Sequence[Path] = (),
    seed: int = 1,
    report: Report = ignore,
    pretrained: str | None = None,
) -> Romanised:
    """The first tagged file sets the language tags, and the others help. `pretrained` names a masked language model."""
    corpora, listed = [read_tagged(path) for path in tagged], sum(map(read_pairs, pairs), Pairs())
    tags = {word.misc_value(LANGUAGE) for tree in corpora[0] for word in tree.words} if corpora else {language}
    languages = sorted(filter(None, tags))
    if language not in languages:
        raise UserError(f"{tagged[0].name} tags no word as {language!r}. Its languages: {', '.join(languages)}.")
    for path, trees in zip(tagged, corpora, strict=True):
        if not any(word.misc_value(LANGUAGE) in languages for tree in trees for word in tree.words):
            raise UserError(f"{path.name} has none of the languages {', '.join(languages)}. The word comes first.")
    spelled = [t for trees in corpora if any(w.misc_value(NORM) for t in trees for w in t.words) for t in trees]
    torch.manual_seed(seed)
    reviser = Reviser(Source(pretrained), len(languages)) if pretrained else None
    report(Progress("alignment", 0, 1))
    sentences = [tree for path in texts for tree in read_sentences(path)]
    evidence = gather(language, listed, spelled, sentences, sum(map(read_counts, counts), Counter()))
    report(Progress("alignment", 1, 1))
    torch.manual_seed(seed)
    model = Romanised(RomanisedCard(languages=languages, evidence=evidence))
    if corpora:
        main = _tagged(model, corpora[0])
        others = [each for trees in corpora[1:] for each in model.examples(*_tagged(model, trees), auxiliary=True)]
        model.fit("languages", Dataset(model.examples(*main), others), _SCHEDULE, seed, report)
        if reviser:
            reviser.probe.fit(*main, report)
    slots = practice_slots(Lists(evidence), evidence.posts, report)
    model.ranker.fit(slots)
    if reviser:
        reviser.fit(slots, report)
    model.reviser = reviser
    return model.eval()
