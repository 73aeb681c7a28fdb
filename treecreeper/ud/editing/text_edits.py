"""Makes a tree follow a change of its tweet: new wording, a cut in two, or a join with the next."""

from difflib import SequenceMatcher
from itertools import accumulate

from treecreeper.errors import UserError
from treecreeper.ud.editing.edits import start_sentence
from treecreeper.ud.editing.numbering import concatenate, excerpt, splice
from treecreeper.ud.editing.token_edits import highest, set_spacing, split
from treecreeper.ud.line_breaks import breaks_in_text, gap_after, set_breaks, text_with_breaks
from treecreeper.ud.plain_tokens import plain_forms
from treecreeper.ud.text import one_line
from treecreeper.ud.tree import BLANK, Anchor, Tree, Word, squeeze


def changed_stretches(old: str, new: str) -> list[tuple[int, int, str]]:
    """Each run of changed words, as its span in the old text without spaces, and its new wording."""
    before, after = old.split(), new.split()
    offsets = list(accumulate(map(len, before), initial=0))
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return [(offsets[i], offsets[j], " ".join(after[k:m])) for action, i, j, k, m in steps if action != "equal"]


def _spelled(tree: Tree, start: int, end: int) -> str:
    """With its spaces, the text between two offsets that count none."""
    text = tree.spelling()
    places = [place for place, character in enumerate(text) if not character.isspace()][start:end]
    return text[places[0] : places[-1] + 1] if places else ""


def _replace_tokens(tree: Tree, start: int, end: int, wording: str) -> None:
    tokens = [token for token in tree.tokens() if token.end > start and token.start < end]
    first = 1 + max((token.last for token in tree.tokens() if token.end <= start), default=0)
    if tokens:
        # A token with a space in it can reach past the changed words.
        before, after = _spelled(tree, tokens[0].start, start), _spelled(tree, end, tokens[-1].end)
        wording = f"{before} {wording} {after}".strip()
    # Tokens that still stand at either end, such as a comma after a name, stay as they are.
    while len(tokens) > 1 and wording.startswith(tokens[0].cells.form):
        kept = tokens.pop(0)
        wording, first = wording.removeprefix(kept.cells.form).strip(), kept.last + 1
    while len(tokens) > 1 and wording.endswith(tokens[-1].cells.form):
        wording = wording.removesuffix(tokens.pop().cells.form).strip()
    last = tokens[-1].last if tokens else first - 1
    forms = [form for chunk in wording.split() for form in plain_forms(chunk)]
    if len(tokens) == 1 and len(wording.split()) == 1 and not wording.startswith(tokens[0].cells.form):
        forms = [wording]
    tree.multiwords = [token for token in tree.multiwords if not first <= token.first <= last]
    old, count = tree.words[first - 1 : last], last - first + 1
    if len(forms) == count:
        for word, form in zip(old, forms, strict=True):
            if word.form != form:
                word.form, word.lemma, word.misc = form, BLANK if word.lemma == BLANK else form, BLANK
    elif forms:
        words = [Word(form) for form in forms]
        if old:
            top = tree.words[highest(tree, first, last) - 1]
            words[0] = Word(forms[0], BLANK, top.upos, top.xpos, top.feats, top.head, top.deprel, top.deps)
        splice(tree, first, last, words, [first] * count)
    else:
        for number in range(last, first - 1, -1):
            _remove_word(tree, number)


def _remove_word(tree: Tree, number: int) -> None:
    """Its dependents go to its head. Those of a root are left for a person to attach."""
    head = tree.words[number - 1].head or 0
    for word in tree.words:
        if word.head == number and not head:
            word.head, word.deprel = None, BLANK
    splice(tree, number, number, [], [head - 1 if head > number else head])


def _respace(tree: Tree, text: str) -> None:
    set_spacing(tree.tokens(), text)
    set_breaks(tree, breaks_in_text(text))
    if tree.comment("text") is not None:
        tree.set_comment("text", one_line(text))


def _split_at_breaks(tree: Tree, text: str) -> None:
    """A word can have a space in it, but no line break."""
    for offset in breaks_in_text(text):
        for token in [each for each in tree.tokens() if each.start < offset < each.end and each.first == each.last]:
            places = [place for place, character in enumerate(token.cells.form) if not character.isspace()]
            split(tree, token.first, [places[offset - token.start]])


def reword(tree: Tree, text: str) -> Tree:
    """The tree for a corrected text. Changed words lose their lemma and MISC, which could tell the old wording."""
    result = tree.copy()
    for start, end, wording in reversed(changed_stretches(tree.text, text)):
        _replace_tokens(result, start, end, wording)
    _split_at_breaks(result, text)
    _respace(result, text)
    return result


def moved_anchors(old: Tree, new: Tree) -> dict[Anchor, Anchor]:
    """Where each word that has stayed the same is now."""
    before, after = old.anchors(), new.anchors()
    forms = [[word.form for word in tree.words] for tree in (old, new)]
    blocks = SequenceMatcher(None, forms[0], forms[1], autojunk=False).get_matching_blocks()
    return {before[start + step]: after[moved + step] for start, moved, size in blocks for step in range(size)}


def cut(tree: Tree, left_text: str, right_text: str, root_relation: str) -> tuple[Tree, Tree]:
    offset, whole = len(squeeze(left_text)), tree.copy()
    number = next((token.first for token in tree.tokens() if token.start == offset), None)
    if number is None:
        raise UserError("A tree of this tweet has one token across that place. Split the token first.")
    if any(word.head and (n < number) != (word.head < number) for n, word in enumerate(tree.words, 1)):
        start_sentence(whole, number, root_relation)
    left, right = excerpt(whole, 1, number - 1), excerpt(whole, number, len(whole.words))
    left.comments = whole.comments
    left.set_comment("text", one_line(left_text))
    right.set_comment("text", one_line(right_text))
    return left, right


def gap_between_units(left: Tree) -> str:
    """What stands after this tree's text once the next is joined to it."""
    gap = gap_after([*left.tokens()][-1].cells)
    return gap if "\n" in gap else " "


def join(left: Tree, right: Tree) -> Tree:
    """Both trees as one, each with its own root. Comments of the second are kept where their key is new."""
    joined = concatenate(left, right)
    text = text_with_breaks(left) + gap_between_units(left) + text_with_breaks(right)
    keys = {line.partition("=")[0].strip() for line in left.comments}
    joined.comments += [line for line in right.comments if line.partition("=")[0].strip() not in keys]
    _respace(joined, text)
    return joined
