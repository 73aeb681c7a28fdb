"""Edits of tokenization. None of them changes the text, and annotation stays on the words."""

from collections.abc import Iterable
from itertools import accumulate, pairwise

from treecreeper.errors import UserError
from treecreeper.ud.editing import spans
from treecreeper.ud.editing.edits import write_arc
from treecreeper.ud.editing.numbering import splice
from treecreeper.ud.line_breaks import breaks_in_tree, ends_line, set_breaks
from treecreeper.ud.text import cut_points, is_punctuation
from treecreeper.ud.tree import BLANK, NORM, Multiword, Token, Tree, Word

CORRECT_SPACE = "CorrectSpaceAfter"
_SPACING = ("SpaceAfter", "SpacesAfter", CORRECT_SPACE)


def multiword_at(tree: Tree, number: int) -> Multiword | None:
    return next((token for token in tree.multiwords if token.first <= number <= token.last), None)


def move_spacing(source: Word, target: Word) -> None:
    for key in _SPACING:
        value = source.misc_value(key)
        source.set_misc(key, None)
        target.set_misc(key, value)


def set_spacing(tokens: Iterable[Token], text: str) -> None:
    """Make `SpaceAfter` follow the text."""
    gaps = set(accumulate(map(len, text.split())))
    for token in tokens:
        if token.cells.space_after != (token.end in gaps):
            token.cells.set_misc("SpaceAfter", None if token.end in gaps else "No")


def highest(tree: Tree, first: int, last: int) -> int:
    """The word that stands for a stretch. No other word of it is above this one, so no cycle can come of that."""
    inside = range(first, last + 1)
    tops = [n for n in inside if not any(above in inside for above in [*tree.ancestors(n)][1:])]
    return min(tops, key=lambda n: (tree.words[n - 1].head is None, is_punctuation(tree.words[n - 1].form)))


def split(tree: Tree, number: int, cuts: list[int]) -> None:
    """Cut a word at these offsets. Its first part that is not punctuation keeps the annotation."""
    word = tree.words[number - 1]
    if not cuts or not set(cuts) <= set(cut_points(word.form)):
        raise UserError(f"“{word.form}” cannot be cut there: a cut falls between two whole characters.")
    forms = [word.form[start:end] for start, end in pairwise([0, *sorted(set(cuts)), len(word.form)])]
    wordlike = [index for index, form in enumerate(forms) if not is_punctuation(form.strip())] or [0]
    keeper = wordlike[0]
    spans.move_mention_heads(tree, number, number, len(forms) - 1, keeper)
    parts = [Word(form.strip()) for form in forms]
    parts[keeper] = word.copy()
    parts[keeper].form = forms[keeper].strip()
    # The spelling was that of the whole word, and a parser would go on reading it.
    parts[keeper].set_misc(NORM, None)
    if wordlike[-1] != keeper:
        spans.spread(parts[keeper], parts[wordlike[-1]])
    if word.lemma in (word.form, word.form.lower()):
        parts[keeper].lemma = parts[keeper].form if word.lemma == word.form else parts[keeper].form.lower()
    if not multiword_at(tree, number):
        if keeper < len(parts) - 1:
            move_spacing(parts[keeper], parts[-1])
        for part, form in zip(parts[:-1], forms, strict=False):
            part.set_misc("SpaceAfter", None if form[-1].isspace() else "No")
    splice(tree, number, number, parts, [number + keeper])
    host = parts[keeper]
    for index, part in enumerate(parts):
        if index != keeper and is_punctuation(part.form) and host.head is not None:
            part.upos, part.lemma = "PUNCT", part.form if host.lemma != BLANK else BLANK
            write_arc(tree, number + index, host.head or number + keeper, "punct")


def merge(tree: Tree, first: int, last: int) -> None:
    """Make one word of a stretch. It takes the annotation of the highest, and the dependents of all."""
    token = multiword_at(tree, first)
    if not first < last <= len(tree.words):
        raise UserError("There is no next word to merge with.")
    if any(multiword_at(tree, n) is not token for n in range(first, last + 1)):
        raise UserError("That would merge across the edge of a multiword token. Dissolve the token first.")
    if any(map(ends_line, tree.words[first - 1 : last - 1])):
        raise UserError("There is a line break between these words, so they cannot be one word.")
    spans.move_mention_heads(tree, first, last, first - last)
    old = tree.words[first - 1 : last]
    merged = tree.words[highest(tree, first, last) - 1].copy()
    merged.form = "".join(word.form if token else word.with_space for word in old[:-1]) + old[-1].form
    ending = old[-1].copy()
    if token and (token.first, token.last) == (first, last):
        merged.form, ending = token.cells.form, token.cells
        old.append(token.cells)
    for key, _, value in (item.partition("=") for word in old for item in word.misc.split("|")):
        if value and merged.misc_value(key) is None:
            merged.set_misc(key, value)
    spans.join(tree.words[first - 1 : last], merged)
    merged.set_misc(NORM, None)
    move_spacing(ending, merged)
    if merged.lemma != BLANK:
        merged.lemma = merged.form
    splice(tree, first, last, [merged], [first] * (last - first + 1))


def make_multiword(tree: Tree, first: int, last: int) -> None:
    """Write a stretch without spaces as one token. Multiword tokens that it touches become part of it."""
    if not first < last <= len(tree.words):
        raise UserError("A multiword token needs two words or more.")
    tokens = [token for token in tree.tokens() if token.last >= first and token.first <= last]
    if any(token.cells.space_after for token in tokens[:-1]):
        raise UserError("There is a space between these words, so they cannot be one token.")
    whole = Multiword(tokens[0].first, tokens[-1].last, Word("".join(token.cells.form for token in tokens)))
    for token in tokens:
        move_spacing(token.cells, whole.cells)
    others = [token for token in tree.multiwords if not whole.first <= token.first <= whole.last]
    tree.multiwords = sorted([*others, whole], key=lambda token: token.first)


def dissolve_multiword(tree: Tree, number: int) -> None:
    if not (token := multiword_at(tree, number)):
        raise UserError("This word is not in a multiword token.")
    words = tree.words[token.first - 1 : token.last]
    if "".join(word.form for word in words) != token.cells.form:
        raise UserError(f"These words do not spell “{token.cells.form}”. Merge them, or change their forms first.")
    for word in words[:-1]:
        word.set_misc("SpaceAfter", "No")
    move_spacing(token.cells, words[-1])
    tree.multiwords.remove(token)


def adopt_tokens(tree: Tree, source: Tree, start: int, end: int) -> None:
    """Between two offsets at which both trees have a boundary, take the other's tokens, without their arcs."""
    ours, theirs = ([t for t in each.tokens() if start <= t.start and t.end <= end] for each in (tree, source))
    if not all(tokens and (tokens[0].start, tokens[-1].end) == (start, end) for tokens in (ours, theirs)):
        raise UserError("The tokens have changed here. Split or merge them by hand.")
    first, last, their_first, their_last = ours[0].first, ours[-1].last, theirs[0].first, theirs[-1].last
    words = [word.copy() for word in source.words[their_first - 1 : their_last]]
    for word in words:
        word.head, word.deprel, word.deps = None, BLANK, BLANK
    breaks = breaks_in_tree(tree)
    heir = first + highest(source, their_first, their_last) - their_first
    tree.multiwords = [token for token in tree.multiwords if not first <= token.first <= last]
    splice(tree, first, last, words, [heir] * (last - first + 1))
    shift = first - their_first
    tree.multiwords += [Multiword(t.first + shift, t.last + shift, t.cells.copy()) for t in theirs if t.last > t.first]
    tree.multiwords.sort(key=lambda token: token.first)
    set_breaks(tree, breaks)
