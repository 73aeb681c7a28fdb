"""Writes each word's language and standard spelling into MISC. FORM stays as it was typed."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch
from more_itertools import chunked
from pydantic import BaseModel, Field
from torch import Tensor, nn

from treecreeper.parser.aids.aid_files import load_aid, save_aid
from treecreeper.parser.aids.classifiers import Classifier
from treecreeper.parser.encoders.encoder import Features, HashedEncoder
from treecreeper.parser.encoders.pretrained import Source
from treecreeper.parser.recipe import HashedSettings
from treecreeper.parser.romanised.candidates import USUAL_WEIGHTS, Lists, Proposer
from treecreeper.parser.romanised.evidence import Evidence, is_word
from treecreeper.parser.romanised.normaliser import Draft, Normaliser
from treecreeper.parser.romanised.ranking import Ranker
from treecreeper.parser.romanised.revision import Reviser
from treecreeper.parser.romanised.word_files import standard
from treecreeper.ud.tree import LANGUAGE, NORM, Tree

_ENCODER = HashedSettings(kind="hashed", rows=32768, embedding=32, hidden=48, layers=1, dropout=0.2, word_dropout=0.3)
_TREES_AT_ONCE = 500
# What the probe's logits count for, beside those of the small network.
_PROBE_WEIGHT = 2


class RomanisedCard(BaseModel):
    # The tags of the language identifier. With only one, every word is in that language.
    languages: list[str] = Field(min_length=1)
    evidence: Evidence


def typed_forms(tree: Tree) -> list[str]:
    return [word.form for word in tree.words]


class Romanised(Classifier):
    def __init__(self, card: RomanisedCard, pretrained: Source | None = None) -> None:
        super().__init__(HashedEncoder(_ENCODER))
        self.card, self.language = card, card.evidence.language
        self.output = nn.Linear(self.encoder.width, len(card.languages))
        self.ranker = Ranker(USUAL_WEIGHTS)
        self.reviser = Reviser(pretrained, len(card.languages)) if pretrained else None

    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> Tensor:
        logits: Tensor = self.output(self.encoder(batch, auxiliary))
        return logits

    @cached_property
    def _normaliser(self) -> Normaliser:
        return Normaliser(Proposer(Lists(self.card.evidence), self.card.evidence.posts), self.ranker)

    @cached_property
    def _own_script(self) -> frozenset[str]:
        return frozenset(unit[1] for units in self.card.evidence.aligned for unit in units if not unit[1:].isascii())

    def identify(self, trees: Sequence[Tree], *, revise: bool) -> list[list[str]]:
        """Each word's language. A word that is already in the language's own script needs no guess."""
        sentences = [*map(typed_forms, trees)]
        scores = [torch.from_numpy(each).log() for each in self.probabilities(sentences)]
        if self.reviser and revise and len(self.card.languages) > 1:
            for own, probed in zip(scores, self.reviser.probe.logits(sentences), strict=True):
                own += _PROBE_WEIGHT * probed
        return [
            [
                self.language if form[0] in self._own_script else self.card.languages[best]
                for form, best in zip(forms, found.argmax(-1).tolist(), strict=True)
            ]
            for forms, found in zip(sentences, scores, strict=True)
        ]

    def percent_in_language(self, tree: Tree) -> float:
        """Only tokens that are words count."""
        (languages,) = self.identify([tree], revise=False)
        tags = [tag for word, tag in zip(tree.words, languages, strict=True) if is_word(word.form)]
        return 100 * tags.count(self.language) / max(1, len(tags))

    def _draft(self, tree: Tree, guessed: list[str]) -> Draft:
        languages = [word.misc_value(LANGUAGE) or tag for word, tag in zip(tree.words, guessed, strict=True)]
        for word, language in zip(tree.words, languages, strict=True):
            word.set_misc(LANGUAGE, language)
        typed = [standard(word.reading) for word in tree.words]
        return self._normaliser.decode(typed, languages, [bool(word.misc_value(NORM)) for word in tree.words])

    def fill(self, trees: Sequence[Tree], *, revise: bool = True) -> None:
        """In place. A language or a spelling that MISC has already is kept. Revising takes most of the time."""
        for chunk in chunked(trees, _TREES_AT_ONCE):
            drafts = [*map(self._draft, chunk, self.identify(chunk, revise=revise))]
            if self.reviser and revise:
                self.reviser.revise(self._normaliser.slots(drafts), self.ranker)
            for tree, draft in zip(chunk, drafts, strict=True):
                for word, spelling in zip(tree.words, draft.spellings, strict=True):
                    if spelling != standard(word.reading) and "|" not in spelling:
                        word.set_misc(NORM, spelling)

    def save(self, path: Path) -> None:
        save_aid(path, "romanised", self.card, self)

    @classmethod
    def load(cls, path: Path) -> "Romanised":
        return load_aid(path, "romanised", lambda card, source: cls(RomanisedCard.model_validate_json(card), source))
