"""The size of a treebank and its share of non-syntactic tokens: Tables 2 and 1 of Liu et al. 2018."""

from collections import Counter
from dataclasses import dataclass, field

from treecreeper.ud.kinds import kinds, non_syntactic
from treecreeper.ud.tree import Tree

# As in the paper, RT is the marker alone, without its at-mention.
ROWS = {"emoticon": "emoticons", "retweet": "RT", "hashtag": "hashtags", "url": "URLs", "truncated": "truncated words"}
_OVERRIDDEN = "other words set as non-syntactic"


@dataclass
class Statistics:
    tweets: int = 0
    sentences: int = 0
    words: int = 0
    # By row, and by whether the token is non-syntactic.
    tokens: Counter[tuple[str, bool]] = field(default_factory=Counter)

    def add(self, tree: Tree) -> None:
        self.tweets += 1
        self.sentences += len(tree.roots)
        self.words += len(tree.words)
        found = kinds(tree)
        for word, kind, outside in zip(tree.words, found, non_syntactic(tree, found), strict=True):
            if kind in ROWS and (kind != "retweet" or word.form.upper() == "RT"):
                self.tokens[ROWS[kind], outside] += 1
            elif outside and kind != "retweet":
                self.tokens[_OVERRIDDEN, True] += 1

    def __add__(self, other: "Statistics") -> "Statistics":
        sizes = self.tweets + other.tweets, self.sentences + other.sentences, self.words + other.words
        return Statistics(*sizes, self.tokens + other.tokens)

    def shares(self) -> dict[str, tuple[float, float]]:
        """For each row and the total, the syntactic and the non-syntactic tokens as percentages of all words."""
        names = [*ROWS.values(), _OVERRIDDEN] if self.tokens[_OVERRIDDEN, True] else [*ROWS.values()]
        counts = {name: (self.tokens[name, False], self.tokens[name, True]) for name in names}
        counts["total"] = sum(pair[0] for pair in counts.values()), sum(pair[1] for pair in counts.values())
        scale = 100 / max(1, self.words)
        return {name: (round(inside * scale, 2), round(out * scale, 2)) for name, (inside, out) in counts.items()}
