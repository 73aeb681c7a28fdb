"""For each rule of the tweebank scheme, ways to break it in a sound tree. They do not use the rule's pattern."""

import random
from collections.abc import Callable

from treecreeper.ud.editing import token_edits
from treecreeper.ud.kinds import kinds, non_syntactic
from treecreeper.ud.tree import Tree

_CLITICS = ("n't", "'s", "'m", "'re", "'ve", "'ll", "na")
_BARE_CLITICS = ("nt", "s", "m", "re", "ve")
_ACRONYMS = ("idk", "idc", "lol", "omg", "smh", "tbh", "wtf", "btw", "lmao")
_BELOW_A_PREDICATE = ("obj", "nsubj", "obl", "nmod", "advmod", "amod", "compound")


class Injector:
    """Each way to damage the tree gives the numbers of the words that are now wrong: none, if it found no place."""

    def __init__(self, tree: Tree, chance: random.Random) -> None:
        self.tree, self.chance = tree, chance
        self.words = dict(enumerate(tree.words, 1))
        found = kinds(tree)
        self.kinds = dict(enumerate(found, 1))
        self.outside = [number for number, outside in enumerate(non_syntactic(tree, found), 1) if outside]

    def non_syntactic(self, *wanted_kinds: str) -> list[int]:
        """Roots are left out."""
        return [number for number in self.outside if self.kinds[number] in wanted_kinds and self.words[number].head]

    def retweeted_mentions(self) -> list[int]:
        return [number for number in self.non_syntactic("retweet") if self.words[number].form.startswith("@")]

    def vocatives(self) -> list[int]:
        mentions = [number for number, kind in self.kinds.items() if kind == "mention"]
        return [number for number in mentions if self.words[number].deprel == "vocative"]

    def relabel(self, candidates: list[int], column: str, labels: str) -> list[int]:
        if not candidates:
            return []
        number = self.chance.choice(candidates)
        setattr(self.words[number], column, self.chance.choice(labels.split()))
        return [number]

    def reattach(self, candidates: list[int]) -> list[int]:
        """Attach one of them to a word of the same sentence that heads no clause."""
        root_of = dict(enumerate(self.tree.sentence_roots(), 1))
        arcs = [
            (number, head)
            for number in candidates
            for head, word in self.words.items()
            if root_of[head] == root_of[number]
            and word.deprel in _BELOW_A_PREDICATE
            and number not in self.tree.ancestors(head)
        ]
        if not arcs:
            return []
        number, head = self.chance.choice(arcs)
        self.words[number].head = head
        return [number]

    def _make_root(self, number: int, relation: str) -> int:
        """Gives the old root, which now depends on the word by this relation."""
        old = self.tree.sentence_roots()[number - 1]
        self.words[old].head, self.words[old].deprel = number, relation
        self.words[number].head, self.words[number].deprel = 0, "root"
        return old

    def make_retweet_the_root(self) -> list[int]:
        if 1 not in self.non_syntactic("retweet") or self.words[1].head in self.outside:
            return []
        self._make_root(1, "parataxis")
        return [1]

    def demote_first_token(self) -> list[int]:
        roots = [number for number in self.outside if self.words[number].head == 0]
        tokens = self.non_syntactic("hashtag", "url", "emoticon")
        dependents = [number for number in tokens if self.words[number].head in roots]
        if not dependents:
            return []
        return [self._make_root(dependents[-1], "discourse")]

    def join_clitic(self, clitics: tuple[str, ...]) -> list[int]:
        found = [number for number, word in self.words.items() if word.form.lower().replace("’", "'") in clitics]
        hosts = [number - 1 for number in found if number > 1 and not self.words[number - 1].space_after]
        if not hosts:
            return []
        host = self.chance.choice(hosts)
        token_edits.merge(self.tree, host, host + 1)
        return [host]

    def _split_into_letters(self, number: int, upos: str, deprel: str) -> list[int]:
        """Gives the letters. The later ones depend on the first, with these labels."""
        length = len(self.words[number].form)
        token_edits.split(self.tree, number, list(range(1, length)))
        letters = list(range(number, number + length))
        for letter in letters[1:]:
            word = self.tree.words[letter - 1]
            word.upos, word.head, word.deprel = upos, number, deprel
        return letters

    def split_acronym(self) -> list[int]:
        acronyms = [number for number, word in self.words.items() if word.form.lower() in _ACRONYMS]
        return self._split_into_letters(acronyms[0], "NOUN", "dep") if acronyms else []

    def space_out(self) -> list[int]:
        """Tweebank dev has hardly any spaced-out word, so one is made from a word in capitals."""
        candidates = [
            number
            for number, word in self.words.items()
            if word.form.isalpha() and word.form.isupper() and len(word.form) in (3, 4) and word.space_after
        ]
        if not candidates:
            return []
        letters = self._split_into_letters(candidates[0], "X", "flat")
        for letter in letters:
            self.tree.words[letter - 1].set_misc("SpaceAfter", None)
        self.tree.set_comment("text", self.tree.spelling())
        return letters[1:]


VIOLATIONS: dict[str, Callable[[Injector], list[int]]] = {
    "retweet-tags": lambda tree: tree.relabel(tree.non_syntactic("retweet"), "upos", "PROPN NOUN VERB SYM"),
    "retweet-arcs": lambda tree: tree.reattach(tree.retweeted_mentions()),
    "retweet-root": Injector.make_retweet_the_root,
    "emoticon-tag": lambda tree: tree.relabel(tree.non_syntactic("emoticon"), "upos", "X PUNCT INTJ NOUN"),
    "non-syntactic-tag": lambda tree: tree.relabel(tree.non_syntactic("hashtag", "url"), "upos", "NOUN PROPN SYM"),
    "url-relation": lambda tree: tree.relabel(tree.non_syntactic("url"), "deprel", "discourse dep parataxis appos"),
    "non-syntactic-relation": lambda tree: tree.relabel(
        tree.non_syntactic("hashtag", "emoticon"), "deprel", "list dep parataxis punct"
    ),
    "attach-to-predicate": lambda tree: tree.reattach(tree.non_syntactic("hashtag", "emoticon", "url")),
    "attach-to-first": Injector.demote_first_token,
    "vocative-mention": lambda tree: tree.relabel(tree.vocatives(), "upos", "X NOUN SYM"),
    "vocative-head": lambda tree: tree.reattach(tree.vocatives()),
    "split-contraction": lambda tree: tree.join_clitic(_CLITICS),
    "bare-contraction": lambda tree: tree.join_clitic(_BARE_CLITICS),
    "whole-acronym": Injector.split_acronym,
    "spaced-out-word": Injector.space_out,
}
