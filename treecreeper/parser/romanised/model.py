"""Writes each word's language and standard spelling into MISC. FORM stays as it was typed."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, Field
from torch import Tensor, nn

from treecreeper.parser import hardware
from treecreeper.parser.aid_files import load_aid, save_aid
from treecreeper.parser.classifiers import Classifier
from treecreeper.parser.encoders import Features
from treecreeper.parser.recipe import HashedSettings
from treecreeper.parser.romanised.candidates import Lists, Proposer
from treecreeper.parser.romanised.evidence import Evidence, is_word
from treecreeper.parser.romanised.normaliser import Normaliser
from treecreeper.parser.romanised.ranking import Ranker
from treecreeper.parser.romanised.word_files import standard
from treecreeper.ud.tree import LANGUAGE, NORM, Tree

_ENCODER = HashedSettings(kind="hashed", rows=32768, embedding=32, hidden=48, layers=1, dropout=0.2, word_dropout=0.3)


class RomanisedCard(BaseModel):
    # The tags of the language identifier. With only one, every word is in that language.
    languages: list[str] = Field(min_length=1)
    evidence: Evidence


def typed_forms(tree: Tree) -> list[str]:
    return [word.form for word in tree.words]


class Romanised(Classifier):
    def __init__(self, card: RomanisedCard) -> None:
        super().__init__(_ENCODER)
        self.card, self.language = card, card.evidence.language
        self.output = nn.Linear(self.encoder.width, len(card.languages))
        self.ranker = Ranker()

    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> Tensor:
        logits: Tensor = self.output(self.encoder(batch, auxiliary))
        return logits

    @cached_property
    def _normaliser(self) -> Normaliser:
        return Normaliser(Proposer(Lists(self.card.evidence), self.card.evidence.posts), self.ranker)

    @cached_property
    def _own_script(self) -> frozenset[str]:
        return frozenset(unit[1] for units in self.card.evidence.aligned for unit in units if not unit[1:].isascii())

    def identify(self, trees: Sequence[Tree]) -> list[list[str]]:
        """Each word's language. A word that is already in the language's own script needs no guess."""
        return [
            [
                self.language if word.form[0] in self._own_script else self.card.languages[best]
                for word, best in zip(tree.words, found.argmax(-1), strict=True)
            ]
            for tree, found in zip(trees, self.probabilities([*map(typed_forms, trees)]), strict=True)
        ]

    def percent_in_language(self, tree: Tree) -> float:
        """Of the words proper."""
        tags = [tag for word, tag in zip(tree.words, self.identify([tree])[0], strict=True) if is_word(word.form)]
        return 100 * tags.count(self.language) / max(1, len(tags))

    @hardware.threads(1)
    def fill(self, trees: Sequence[Tree]) -> None:
        """In place. A language or a spelling that MISC has already is kept."""
        for tree, guessed in zip(trees, self.identify(trees), strict=True):
            languages = [word.misc_value(LANGUAGE) or tag for word, tag in zip(tree.words, guessed, strict=True)]
            typed = [standard(word.reading) for word in tree.words]
            given = [bool(word.misc_value(NORM)) for word in tree.words]
            rows = zip(tree.words, languages, typed, self._normaliser.decode(typed, languages, given), strict=True)
            for word, language, before, after in rows:
                word.set_misc(LANGUAGE, language)
                if after != before and "|" not in after:
                    word.set_misc(NORM, after)

    def save(self, path: Path) -> None:
        save_aid(path, "romanised", self.card, self)

    @classmethod
    def load(cls, path: Path) -> "Romanised":
        return load_aid(path, "romanised", lambda card: cls(RomanisedCard.model_validate_json(card)))
