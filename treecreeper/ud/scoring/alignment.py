"""Pairs the words of two analyses of one text, by the method of the CoNLL 2018 shared task.

Plain words match when they cover the same characters. Around a multiword token, whose words have no
characters of their own, the longest common subsequence of forms decides.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from treecreeper.errors import UserError
from treecreeper.ud.tree import Tree, Word, squeeze

ROOT_INDEX = -1
Span = tuple[int, int]


@dataclass
class Layout:
    """Any number of trees laid end to end. Words are counted from 0 across all of them."""

    characters: str = ""
    words: list[Word] = field(default_factory=list)
    heads: list[int | None] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    in_multiword: list[bool] = field(default_factory=list)
    # Where each root's sentence starts.
    sentence_starts: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, trees: Iterable[Tree]) -> "Layout":
        layout, forms, offset = cls(), [], 0
        for tree in trees:
            base = len(layout.words)
            layout.words += tree.words
            layout.heads += [
                None if word.head is None else base + word.head - 1 if word.head else ROOT_INDEX for word in tree.words
            ]
            forms += layout._add_tokens(tree, offset)
            tops = tree.sentence_roots() if len(tree.roots) > 1 else [0]
            layout.sentence_starts.update(layout.spans[base + tops.index(top)][0] for top in set(tops))
            offset = layout.spans[-1][1]
        layout.characters = squeeze("".join(forms))
        return layout

    def _add_tokens(self, tree: Tree, offset: int) -> list[str]:
        """Gives their forms."""
        forms = [word.form for word in tree.words]
        # In most trees each word is a token without white space, and then their lengths tell all.
        if not tree.multiwords and squeeze(text := "".join(forms)) == text:
            self.spans += pairwise(accumulate(map(len, forms), initial=offset))
            self.in_multiword += [False] * len(forms)
            return forms
        tokens = list(tree.tokens())
        for _, first, last, start, end in tokens:
            self.spans += [(offset + start, offset + end)] * (last - first + 1)
            self.in_multiword += [last > first] * (last - first + 1)
        return [token.cells.form for token in tokens]

    def sentences(self) -> set[Span]:
        starts = sorted(self.sentence_starts)
        return set(zip(starts, [*starts[1:], len(self.characters)], strict=False))


def _common_forms(left: list[str], right: list[str]) -> list[tuple[int, int]]:
    longest = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            skipping = max(longest[i + 1][j], longest[i][j + 1])
            longest[i][j] = longest[i + 1][j + 1] + 1 if left[i] == right[j] else skipping
    pairs, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif longest[i + 1][j] == longest[i][j]:
            i += 1
        else:
            j += 1
    return pairs


def _multiword_region(sides: tuple[Layout, Layout], at: list[int]) -> list[range]:
    """The words of each side in the stretch that the multiword token under one of the cursors opens."""
    opener = 0 if sides[0].in_multiword[at[0]] else 1
    other = 1 - opener
    start, end = sides[opener].spans[at[opener]]
    if not sides[other].in_multiword[at[other]] and sides[other].spans[at[other]][0] < start:
        at[other] += 1
    firsts = list(at)

    def remaining() -> list[int]:
        return [side for side in (0, 1) if at[side] < len(sides[side].words)]

    def inside(side: int) -> bool:
        word_start, word_end = sides[side].spans[at[side]]
        return word_start < end if sides[side].in_multiword[at[side]] else word_end <= end

    while any(map(inside, remaining())):
        side = min(remaining(), key=lambda side: sides[side].spans[at[side]][0])
        if sides[side].in_multiword[at[side]]:
            end = max(end, sides[side].spans[at[side]][1])
        at[side] += 1
    return [range(first, last) for first, last in zip(firsts, at, strict=True)]


def align(left: Layout, right: Layout) -> dict[int, int]:
    """For each word of `left` that has one, the index of its partner in `right`."""
    if left.characters != right.characters:
        texts = left.characters, right.characters
        at = next((i for i, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), min(map(len, texts)))
        excerpts = " against ".join(repr(text[max(0, at - 15) : at + 15]) for text in texts)
        raise UserError(f"The two analyses do not spell the same text: {excerpts}.")
    if left.spans == right.spans and not any(left.in_multiword):
        return {index: index for index in range(len(left.words))}
    partners: dict[int, int] = {}
    cursors = [0, 0]
    while cursors[0] < len(left.words) and cursors[1] < len(right.words):
        i, j = cursors
        if left.in_multiword[i] or right.in_multiword[j]:
            ours, theirs = _multiword_region((left, right), cursors)
            forms = [left.words[k].form.lower() for k in ours], [right.words[k].form.lower() for k in theirs]
            partners.update((ours[a], theirs[b]) for a, b in _common_forms(*forms))
        elif left.spans[i] == right.spans[j]:
            partners[i] = j
            cursors = [i + 1, j + 1]
        else:
            cursors = [i + 1, j] if left.spans[i][0] <= right.spans[j][0] else [i, j + 1]
    return partners
