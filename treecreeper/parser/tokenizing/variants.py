"""Variants of gold texts with what people type and treebanks seldom hold, for the tokenizer to learn from."""

import random
from collections.abc import Callable

from treecreeper.parser.tokenizing.multiwords import forms_in
from treecreeper.ud.text import addresses
from treecreeper.ud.tree import BLANK, NO_SPACE, Multiword, Tree, Word

_QUOTES = ("''", "''", "‘’", '""', "“”", "**", "«»", "„“", "()", "[]")
_RUNS = ":::;;..,,!?-~*=>"
_STOPS = "।॥。！？，、،؟۔።"
# Devanagari with its vowel signs, Arabic, Cyrillic and Katakana.
_SCRIPTS = ((0x915, 0x94C), (0x627, 0x64A), (0x430, 0x44F), (0x30A1, 0x30F6))
_DOMAINS = ("com", "org", "net", "io", "gov", "edu", "info", "co.uk", "org.uk", "ac.uk", "com.au", "co.nz", "co.in")
_FORUM_PREFIXES = ("r/", "r/", "/r/", "u/", "/u/")
_TONE_MARKS = ("/s", "/s", "/j", "/hj", "/srs", "/gen", "/lh", "/pos", "/rant")
_SHORTHANDS = ("tl;dr", "w/o", "w/", "b/c", "n/a", "s/o", "q&a", "a/c")
_ARMS = (("¯\\_", "_/¯"), ("¯\\_", "_/¯"), ("¯\\", "/¯"), ("\\", "/"), ("ヽ", "ノ"), ("╰", "╯"), ("", ""), ("", ""))
_EYES, _MOUTHS = "^°•ಠ◕・T≧´oシツ", "_ω▽‿.-□o∀"


def _face(chance: random.Random) -> str:
    left, right = chance.choice(_ARMS)
    eye = chance.choice(_EYES)
    inside = chance.choice([eye + chance.choice(_MOUTHS) + eye, chance.choice("ツシッ")])
    return f"{left}({inside}){right}"


class _Variant:
    """A text's tokens, which the methods change around one plain word."""

    def __init__(self, tree: Tree, chance: random.Random) -> None:
        self.chance = chance
        self.tokens = [Word(token.cells.form, misc=token.cells.misc) for token in tree.tokens()]
        self.multiwords = {
            id(own): forms_in(tree, token)
            for own, token in zip(self.tokens, tree.tokens(), strict=True)
            if token.last > token.first
        }

    def plain_places(self) -> list[int]:
        """Where a word of letters follows a space."""
        return [
            place
            for place, token in enumerate(self.tokens)
            if token.form.isalpha()
            and id(token) not in self.multiwords
            and (not place or self.tokens[place - 1].space_after)
        ]

    def _append(self, place: int, form: str, *, is_crowded: bool = False) -> None:
        """Add a token right after another."""
        self.tokens.insert(place + 1, Word(form, misc=NO_SPACE if is_crowded else self.tokens[place].misc))
        self.tokens[place].misc = NO_SPACE

    def _can_crowd(self, place: int) -> bool:
        return place + 1 < len(self.tokens) and self.tokens[place + 1].form.isalpha()

    def quote(self, place: int) -> None:
        opening, closing = tuple(self.chance.choice(_QUOTES))
        last = min(place + self.chance.choice([0, 0, 1, 2]), len(self.tokens) - 1)
        ending = self.tokens[last].form
        self._append(last if ending.isalpha() and not any(addresses(ending)) else place, closing)
        self.tokens.insert(place, Word(opening, misc=NO_SPACE))

    def add_run(self, place: int) -> None:
        if self._can_crowd(place):
            self._append(place, self.chance.choice(_RUNS) * self.chance.randint(2, 5), is_crowded=True)

    def add_stop(self, place: int) -> None:
        if self.chance.random() < 0.5:
            first, last = self.chance.choice(_SCRIPTS)
            letters = (chr(self.chance.randint(first, last)) for _ in self.tokens[place].form)
            self.tokens[place].form = chr(first) + "".join(letters)
        self._append(
            place, self.chance.choice(_STOPS), is_crowded=self._can_crowd(place) and self.chance.random() < 0.3
        )

    def name_a_site(self, place: int) -> None:
        word = self.tokens[place].form
        other = self.tokens[self.chance.choice(self.plain_places())].form
        name = self.chance.choice([word, word.lower() + other.lower(), word.capitalize() + other.capitalize()])
        domain, forum = f"{name}.{self.chance.choice(_DOMAINS)}", self.chance.choice(_FORUM_PREFIXES) + name
        self.tokens[place].form = self.chance.choice([domain, forum])

    def abbreviate(self, place: int) -> None:
        form = self.chance.choice([*_SHORTHANDS, "tl;dr"])
        self.tokens[place].form = self.chance.choice([form, form.upper(), form.capitalize()])
        if self.tokens[place].space_after and form[-1].isalpha() and self.chance.random() < 0.3:
            self._append(place, self.chance.choice(":,"))

    def mark_tone(self, place: int) -> None:
        """Before the word, or at the end."""
        mark = Word(self.chance.choice([self.chance.choice(_TONE_MARKS), _face(self.chance)]))
        if self.chance.random() < 0.5:
            self.tokens[-1].misc, place = BLANK, len(self.tokens)
        self.tokens.insert(place, mark)

    def tree(self) -> Tree:
        tree = Tree([])
        for token in self.tokens:
            if forms := self.multiwords.get(id(token)):
                tree.multiwords.append(Multiword(len(tree.words) + 1, len(tree.words) + len(forms), token))
            tree.words += map(Word, forms) if forms else [token]
        return tree


_CHANGES: list[Callable[[_Variant, int], None]] = [
    _Variant.quote,
    _Variant.add_run,
    _Variant.add_stop,
    _Variant.name_a_site,
    _Variant.abbreviate,
    _Variant.mark_tone,
]


def typed_variant(tree: Tree, chance: random.Random) -> Tree:
    """The tokens, with two changes where the text has plain words to make them at."""
    variant = _Variant(tree, chance)
    for change in chance.sample(_CHANGES, 2):
        if places := variant.plain_places():
            change(variant, chance.choice(places))
    return variant.tree()
