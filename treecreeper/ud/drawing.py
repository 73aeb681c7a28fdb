"""A tree as a picture.

The layout is written in JavaScript, in static/js/editor, because the editor draws an edit before the server answers.
For a notebook, an embedded interpreter runs that same code, so the picture needs no script and no browser.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from treecreeper.ud.attributes import Attribute
from treecreeper.ud.editing.changes import WORD_COLUMNS
from treecreeper.ud.editing.numbering import enhanced_arcs, nodes
from treecreeper.ud.kinds import kinds, non_syntactic
from treecreeper.ud.line_breaks import ends_line
from treecreeper.ud.tree import Tree, Word

_SCRIPTS = Path(__file__).parent.parent / "static" / "js"
_WIDTH = 900
_INK, _FAINT, _PAPER, _BAND = "#1e2622", "#626b65", "#fff", "#f6f5f0"
_STROKED = {"fill": "none", "stroke": _FAINT}
# By class, or else by tag. They are attributes, since viewers of notebooks drop style sheets.
_PAINT = {
    "tree": {"font-family": "Arial, Helvetica, sans-serif", "text-anchor": "middle"},
    "text": {"fill": _FAINT},
    "form": {"fill": _INK},
    "rect": {"fill": _PAPER},
    "box": {"fill": "none"},
    "band": {"fill": _BAND},
    "tip": {"fill": _FAINT},
    "line": _STROKED,
    "bracket": _STROKED,
}


def _cells(word: Word) -> dict[str, Any]:
    return {column: getattr(word, column) for column in WORD_COLUMNS}


def drawable(tree: Tree, attributes: Iterable[Attribute] = ()) -> dict[str, Any]:
    """What it takes to draw a tree."""
    found, tops = kinds(tree), tree.sentence_roots()
    line_ends = {token.last for token in list(tree.tokens())[:-1] if ends_line(token.cells)}
    rows = zip(tree.words, tree.anchors(), found, non_syntactic(tree, found), tops, strict=True)
    return {
        "words": [
            _cells(word)
            | {"anchor": anchor, "kind": kind, "outside": outside, "sentence": top, "endsLine": number in line_ends}
            for number, (word, anchor, kind, outside, top) in enumerate(rows, 1)
        ],
        "multiwords": [{"first": token.first, "last": token.last, **_cells(token.cells)} for token in tree.multiwords],
        "emptyNodes": [{"id": name, **_cells(node)} for name, node in nodes(tree) if "." in name],
        "enhanced": [[name, *arc] for name, node in nodes(tree) for arc in enhanced_arcs(node)],
        "attributes": [{"name": each.name, "kind": each.kind, "spans": each.spans(tree)} for each in attributes],
    }


def _element(tag: str, attributes: dict[str, object], *children: Any) -> ElementTree.Element:
    paint = _PAINT.get(str(attributes.get("class")), _PAINT.get(tag, {}))
    given = {name: f"{value:g}" if isinstance(value, float) else str(value) for name, value in attributes.items()}
    element = ElementTree.Element(tag, given | paint)
    element.text = "".join(child for child in children if isinstance(child, str))
    element.extend(_element(*child) for child in children if not isinstance(child, str))
    return element


def as_svg(tree: Tree) -> str:
    import dukpy

    interpreter = dukpy.JSInterpreter()
    interpreter.loader.register_path(_SCRIPTS)
    interpreter.run(_SCRIPTS / "notebook.js", tree=drawable(tree), width=_WIDTH)
    picture = _element(*interpreter.evaljs("drawing"))
    picture.set("xmlns", "http://www.w3.org/2000/svg")
    # Its own paper keeps it legible in a dark notebook.
    picture.insert(0, _element("rect", {"width": "100%", "height": "100%"}))
    return ElementTree.tostring(picture, "unicode")
