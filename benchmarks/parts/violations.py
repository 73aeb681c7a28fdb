"""For each rule of the tweebank scheme, ways to break it in a sound tree. They do not use the rule's pattern."""

import random
from collections.abc import Callable

from treecreeper.ud.editing import token_edits
from treecreeper.ud.kinds import kinds, non_syntactic
from treecreeper.ud.tree import Tree

_CLITICS = ("n't", "'s", "'m", "'re", "'ve", "'ll", "na")
_BARE_CLITICS = ("nt", "s", "m", "re", "ve")
_ACRONYMS = ("idk", "idc", "lol", "omg", "smh", "tbh", "wtf", "btw", "lmao")


class Breaker:
    """Each method damages the tree, and says whether it found a place to."""

    def __init__(self, tree: Tree, chance: random.Random) -> None:
        self.tree, self.chance, self.words = tree, chance, dict(enumerate(tree.words, 1))
        self.kinds = dict(enumerate(found := kinds(tree), 1))
        self.outside = [n for n, out in enumerate(non_syntactic(tree, found), 1) if out]
        self.vocatives = [n for n, w in self.words.items() if self.kinds[n] == "mention" and w.deprel == "vocative"]

    def outsiders(self, *wanted: str) -> list[int]:
        return [number for number in self.outside if self.kinds[number] in wanted and self.words[number].head]

    def change(self, numbers: list[int], column: str, values: str) -> bool:
        if numbers:
            setattr(self.words[self.chance.choice(numbers)], column, self.chance.choice(values.split()))
        return bool(numbers)

    def move(self, numbers: list[int]) -> bool:
        """To a word of the same sentence that heads no clause."""
        tops = dict(enumerate(self.tree.sentence_roots(), 1))
        pairs = [
            (number, head)
            for number in numbers
            for head, word in self.words.items()
            if tops[head] == tops[number]
            and word.deprel in ("obj", "nsubj", "obl", "nmod", "advmod", "amod", "compound")
            and number not in self.tree.ancestors(head)
        ]
        if pairs:
            number, self.words[number].head = self.chance.choice(pairs)
        return bool(pairs)

    def promote(self, number: int, relation: str) -> None:
        """Make the word the root, over the old one."""
        old = self.words[self.tree.sentence_roots()[number - 1]]
        old.head, old.deprel, self.words[number].head, self.words[number].deprel = number, relation, 0, "root"

    def retweet_root(self) -> bool:
        first = self.words[1]
        if 1 not in self.outsiders("retweet") or first.head in self.outside:
            return False
        self.promote(1, "parataxis")
        return True

    def attach_to_first(self) -> bool:
        later = [n for n in self.outsiders("hashtag", "url", "emoticon") if self.words[n].head in self.outside]
        if later := [number for number in later if self.words[self.words[number].head or 0].head == 0]:
            self.promote(later[-1], "discourse")
        return bool(later)

    def glue(self, clitics: tuple[str, ...]) -> bool:
        places = [n for n, w in self.words.items() if n > 1 and w.form.lower().replace("’", "'") in clitics]
        if places := [number for number in places if not self.words[number - 1].space_after]:
            token_edits.merge(self.tree, (number := self.chance.choice(places)) - 1, number)
        return bool(places)

    def spell_out(self) -> bool:
        if places := [number for number, word in self.words.items() if word.form.lower() in _ACRONYMS]:
            token_edits.split(self.tree, places[0], list(range(1, len(self.words[places[0]].form))))
            for word in self.tree.words[places[0] : places[0] + len(self.tree.words) - len(self.words)]:
                word.upos, word.head, word.deprel = "NOUN", places[0], "dep"
        return bool(places)

    def space_out(self) -> bool:
        """Tweebank dev has hardly any spaced-out word, so one is made from a word in capitals."""
        places = [n for n, w in self.words.items() if w.form.isalpha() and w.form.isupper() and len(w.form) in (3, 4)]
        if places := [number for number in places if self.words[number].space_after]:
            token_edits.split(self.tree, first := places[0], list(range(1, size := len(self.words[first].form))))
            for place, word in enumerate(self.tree.words[first - 1 : first - 1 + size]):
                word.set_misc("SpaceAfter", None)
                if place:
                    word.upos, word.head, word.deprel = "X", first, "flat"
            self.tree.set_comment("text", self.tree.spelling())
        return bool(places)


BREAKS: dict[str, Callable[[Breaker], bool]] = {
    "retweet-tags": lambda b: b.change(b.outsiders("retweet"), "upos", "PROPN NOUN VERB SYM"),
    "retweet-arcs": lambda b: b.move([n for n in b.outsiders("retweet") if b.words[n].form[0] == "@"]),
    "retweet-root": Breaker.retweet_root,
    "emoticon-tag": lambda b: b.change(b.outsiders("emoticon"), "upos", "X PUNCT INTJ NOUN"),
    "non-syntactic-tag": lambda b: b.change(b.outsiders("hashtag", "url"), "upos", "NOUN PROPN SYM"),
    "url-relation": lambda b: b.change(b.outsiders("url"), "deprel", "discourse dep parataxis appos"),
    "non-syntactic-relation": lambda b: b.change(
        b.outsiders("hashtag", "emoticon"), "deprel", "list dep parataxis punct"
    ),
    "attach-to-predicate": lambda b: b.move(b.outsiders("hashtag", "emoticon", "url")),
    "attach-to-first": Breaker.attach_to_first,
    "vocative-mention": lambda b: b.change(b.vocatives, "upos", "X NOUN SYM"),
    "vocative-head": lambda b: b.move(b.vocatives),
    "split-contraction": lambda b: b.glue(_CLITICS),
    "bare-contraction": lambda b: b.glue(_BARE_CLITICS),
    "whole-acronym": Breaker.spell_out,
    "spaced-out-word": Breaker.space_out,
}
