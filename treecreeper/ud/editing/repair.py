"""Turns a stored tree into valid UD on its way into a release. Nothing is dropped that says anything."""

import unicodedata
from collections.abc import Iterator

from treecreeper.ud.editing.numbering import enhanced_arcs, nodes
from treecreeper.ud.tree import BLANK, Tree, Word

_TEXT_CELLS = ("form", "lemma", "xpos", "feats", "deps", "misc")


def _lines(tree: Tree) -> Iterator[Word]:
    yield from (node for _, node in nodes(tree))
    yield from (token.cells for token in tree.multiwords)


def _compose(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def _mend_cells(word: Word) -> None:
    for column in _TEXT_CELLS:
        if not (cell := getattr(word, column)).isascii() or " " in cell:
            setattr(word, column, " ".join(_compose(cell).split()) or BLANK)
    # Tweebank keeps notes such as NormWord=… in DEPS.
    if word.deps != BLANK and not enhanced_arcs(word):
        for item in word.deps.split("|"):
            name, equals, value = item.partition("=")
            key = name if equals and word.misc_value(name) in (None, value) else f"Deps{name if equals else ''}"
            word.set_misc(key, value if equals else ",".join(filter(None, [word.misc_value(key), item])))
        word.deps = BLANK
    # Tweebank ends every tweet in SpaceAfter=\n, which says only that it ends.
    if "SpaceAfter=" in word.misc and word.misc_value("SpaceAfter") != "No":
        word.set_misc("SpaceAfter", None)


def repaired(tree: Tree) -> Tree:
    """A copy in NFC, with spacing and `# text` that agree, and with notes in DEPS moved to MISC."""
    result, text = tree.copy(), tree.text
    gaps, seen = set(), 0
    for chunk in text.split():
        gaps.add(seen := seen + len(chunk))
    for token in list(result.tokens())[:-1]:
        if token.cells.space_after != (token.end in gaps):
            token.cells.set_misc("SpaceAfter", None if token.end in gaps else "No")
    for word in _lines(result):
        _mend_cells(word)
    for multiword in result.multiwords:
        for word in result.words[multiword.first - 1 : multiword.last]:
            word.set_misc("SpaceAfter", None)
    result.comments = [_compose(line) for line in result.comments]
    # The original spacing stays where UD's validator can follow it.
    spelled, text = result.spelling(), _compose(text).strip()
    if result.comment("text") != (kept := text if text.split(" ") == spelled.split(" ") else spelled):
        result.set_comment("text", kept)
    return result
