"""The next step from a tree's tokens to the gold ones, as the editor's keys make it."""

from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from treecreeper.ud.text import cut_points
from treecreeper.ud.tree import Tree, squeeze

# A digit cuts a word after so many characters at most.
_NUMBERED = 9


class TokenStep(NamedTuple):
    word: int
    keys: list[str]
    change: dict[str, Any]


def cuts_a_character(gold: Tree) -> bool:
    """Such as between an emoji and its variation selector. No key cuts there."""
    forms = ((one.cells.form, other.cells.form) for one, other in pairwise(gold.tokens()) if not one.cells.space_after)
    return any(len(one) not in cut_points(one + other) for one, other in forms)


def _token_spans(view: dict[str, Any]) -> list[tuple[int, int]]:
    return [word["anchor"][:2] for word in view["words"]]


def _split(number: int, pieces: list[str], characters: int) -> TokenStep:
    lengths = list(accumulate(len(squeeze(piece)) for piece in pieces))
    gap = lengths.index(characters) + 1
    # The mark begins at the last gap.
    choosing = [str(gap)] if gap <= _NUMBERED else [*["ArrowLeft"] * (len(pieces) - 1 - gap), "Enter"]
    return TokenStep(number, ["-", *choosing], {"type": "split", "cuts": [len("".join(pieces[:gap]))]})


def next_token_step(view: dict[str, Any], gold: Tree) -> TokenStep | None:
    """First the words are put right, from the left, and then the multiword tokens that they make."""
    words, spans = view["words"], _token_spans(view)
    for number, (word, right) in enumerate(zip(words, gold.words, strict=False), 1):
        form, wanted = squeeze(word["form"]), squeeze(right.form)
        if form == wanted:
            continue
        token = next((each for each in view["multiwords"] if each["first"] <= number <= each["last"]), None)
        parts = words[token["first"] - 1 : token["last"]] if token else []
        if token and "".join(part["form"] for part in parts) != token["form"]:
            return TokenStep(token["first"], ["+"], {"type": "merge"})
        if form.startswith(wanted):
            return _split(number, word["pieces"], len(wanted))
        edge = (each for each in view["multiwords"] if number in (each["first"] - 1, each["last"]))
        if in_the_way := next(edge, None):
            return TokenStep(in_the_way["first"], ["_"], {"type": "dissolve"})
        return TokenStep(number, ["+"], {"type": "merge"})
    for number, (span, anchor) in enumerate(zip(spans, gold.anchors(), strict=True), 1):
        if span[1] > anchor.end:
            return TokenStep(number, ["_"], {"type": "dissolve"})
        if span[1] < anchor.end:
            return TokenStep(spans.count(span) + number - 1, ["="], {"type": "multiword"})
    return None
