"""What a finished tree says of each of its forms, beside what the model had proposed for it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from treecreeper.ud.line_breaks import ends_line
from treecreeper.ud.tree import BLANK, Anchor, Token, Tree, Word, universal

CORRECT_FORM = "CorrectForm"
# Longer forms are addresses and the like, which do not come again.
_LONGEST_FORM = 60
_LONGEST_STRETCH = 3
# These describe a construction, and not the form.
_OF_THE_PHRASE = ("ExtPos=",)
# Each token's form, followed by those of its words if it is a multiword token.
Tokens = tuple[tuple[str, ...], ...]


class Analysis(NamedTuple):
    """None where the tree does not annotate that column."""

    lemma: str | None
    upos: str
    xpos: str | None
    feats: str | None
    correct_form: str | None


class Precedent(NamedTuple):
    """One occurrence of a form. A word of a multiword token has no tokens, and several tokens have no analysis."""

    tokens: Tokens | None = None
    analysis: Analysis | None = None
    proposed_tokens: Tokens | None = None
    proposed_analysis: Analysis | None = None
    # The model's probability for a tag that was then corrected.
    certainty: float = 1
    # For two neighbours: the parts of the `goeswith` word that they begin, whose analysis this is, or no parts.
    parts: tuple[str, ...] | None = None


Precedents = Mapping[str, Counter[Precedent]]


class Stretch(NamedTuple):
    """Tokens with no space between them."""

    start: int
    end: int
    form: str
    tokens: Tokens


def _token_forms(tree: Tree, token: Token) -> tuple[str, ...]:
    words = tree.words[token.first - 1 : token.last] if token.last > token.first else []
    return (token.cells.form, *(word.form for word in words))


def stretches(tree: Tree) -> Iterator[Stretch]:
    """Each token, and each short run of tokens that another tree might write as one."""
    tokens = list(tree.tokens())
    for place, first in enumerate(tokens):
        form, parts = "", []
        for token in tokens[place : place + _LONGEST_STRETCH]:
            form += token.cells.form
            parts.append(_token_forms(tree, token))
            yield Stretch(first.start, token.end, form, tuple(parts))
            if token.cells.space_after:
                break


def neighbours(tree: Tree) -> dict[int, str]:
    """Each two words that might be one word with a stray space in it, by the number of the first."""
    return {
        left.first: f"{left.cells.form} {right.cells.form}"
        for left, right in pairwise(tree.tokens())
        if left.first + 1 == right.last
        and (left.cells.form[-1:] + right.cells.form[:1]).isalnum()
        and left.cells.space_after
        and not ends_line(left.cells)
    }


def _analysis(word: Word, *, has_features: bool) -> Analysis:
    features = "|".join(item for item in word.feats.split("|") if not item.startswith(_OF_THE_PHRASE)) or BLANK
    return Analysis(
        None if word.lemma == BLANK else word.lemma,
        word.upos,
        None if word.xpos == BLANK else word.xpos,
        features if has_features else None,
        word.misc_value(CORRECT_FORM),
    )


def analyses_in(tree: Tree, *, has_features: bool) -> list[Analysis | None]:
    """For each word. The parts of a word that was written apart say nothing of their forms."""
    parts = {
        part
        for number, word in enumerate(tree.words, 1)
        if universal(word.deprel) == "goeswith"
        for part in (number, word.head)
    }
    return [
        None if number in parts or word.upos == BLANK else _analysis(word, has_features=has_features)
        for number, word in enumerate(tree.words, 1)
    ]


def _of_neighbours(gold: Tree, first: int, *, has_features: bool) -> Precedent:
    """Two words that are not joined are a precedent too, or one typo would join every "may be"."""
    later = takewhile(lambda word: word.head == first and universal(word.deprel) == "goeswith", gold.words[first:])
    if not (forms := [word.form for word in later]):
        return Precedent(parts=())
    word = gold.words[first - 1]
    return Precedent(analysis=_analysis(word, has_features=has_features), parts=(word.form, *forms))


def precedents_in(gold: Tree, proposal: Tree | None, certainties: Sequence[float] = ()) -> set[tuple[str, Precedent]]:
    """Each with its form. `proposal` is the model's tree of the same text, and `certainties` are of its tags."""
    proposal = proposal or Tree([])
    proposed_tokens = {(each.start, each.end): each.tokens for each in stretches(proposal)}
    proposed_analyses = dict(zip(proposal.anchors(), analyses_in(proposal, has_features=True), strict=True))
    certainty_of = dict(zip(proposal.anchors(), certainties, strict=False))

    def of_word(anchor: Anchor, analysis: Analysis) -> Precedent:
        proposed = proposed_analyses.get(anchor)
        certainty = certainty_of.get(anchor, 1) if proposed and proposed.upos != analysis.upos else 1
        return Precedent(analysis=analysis, proposed_analysis=proposed, certainty=round(certainty, 2))

    has_features = any(word.feats != BLANK for word in gold.words)
    gold_analyses = analyses_in(gold, has_features=has_features)
    of_words = {
        (anchor, word.form): of_word(anchor, analysis)
        for anchor, word, analysis in zip(gold.anchors(), gold.words, gold_analyses, strict=True)
        if analysis
    }
    found = set()
    for start, end, form, tokens in stretches(gold):
        # A token that is one word has one precedent for both.
        whole = of_words.pop((Anchor(start, end, 0), form), None) if tokens == ((form,),) else None
        precedent = (whole or Precedent())._replace(tokens=tokens, proposed_tokens=proposed_tokens.get((start, end)))
        found.add((form, precedent))
    found |= {(form, precedent) for (_, form), precedent in of_words.items()}
    found |= {(form, _of_neighbours(gold, n, has_features=has_features)) for n, form in neighbours(gold).items()}
    return {(form, precedent) for form, precedent in found if len(form) <= _LONGEST_FORM}
