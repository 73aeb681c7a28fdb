"""Turns a stored tree into valid UD on its way into a release. Nothing is dropped that says anything."""

import unicodedata

from treecreeper.ud.editing.numbering import enhanced_arcs, nodes
from treecreeper.ud.editing.token_edits import set_spacing
from treecreeper.ud.tree import BLANK, Tree, Word

_TEXT_CELLS = ("form", "lemma", "xpos", "feats", "deps", "misc")


def _compose(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def _mend_cells(word: Word) -> None:
    for column in _TEXT_CELLS:
        cell = getattr(word, column)
        if not cell.isascii() or " " in cell:
            setattr(word, column, " ".join(_compose(cell).split()) or BLANK)
    # Tweebank keeps notes such as NormWord=… in DEPS.
    if word.deps != BLANK and not enhanced_arcs(word):
        for item in word.deps.split("|"):
            name, equals, value = item.partition("=")
            if not equals:
                word.set_misc("Deps", ",".join(filter(None, [word.misc_value("Deps"), item])))
            elif word.misc_value(name) in (None, value):
                word.set_misc(name, value)
            else:
                word.set_misc(f"Deps{name}", value)
        word.deps = BLANK
    # Tweebank ends every tweet in SpaceAfter=\n, which says only that it ends.
    if "SpaceAfter=" in word.misc and word.misc_value("SpaceAfter") != "No":
        word.set_misc("SpaceAfter", None)


def repaired(tree: Tree) -> Tree:
    """A copy in NFC, with spacing and `# text` that agree, and with notes in DEPS moved to MISC."""
    result = tree.copy()
    set_spacing(list(result.tokens())[:-1], tree.text)
    for _, node in nodes(result):
        _mend_cells(node)
    for multiword in result.multiwords:
        _mend_cells(multiword.cells)
        for word in result.words[multiword.first - 1 : multiword.last]:
            word.set_misc("SpaceAfter", None)
    result.comments = [_compose(line) for line in result.comments]
    spelled = result.spelling()
    if result.comment("text") != spelled:
        result.set_comment("text", spelled)
    return result
