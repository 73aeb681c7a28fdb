"""LaTeX files: a table, and a tree as a tikz-dependency picture."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from treecreeper.ud.editing.numbering import enhanced_arcs, nodes
from treecreeper.ud.tree import BLANK, Tree

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%_{}"}
    | {
        # `\&` parts the words of a deptext.
        "&": r"{\char38}",
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
        "[": "{[}",
        "]": "{]}",
    }
)
_LIGATURE = re.compile(r"([-,])(?=\1)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FONTS = r"""  \RequireLuaTeX
  \usepackage{fontspec}
  \directlua{fallbacks = {}}
  % For characters that Latin Modern lacks: a font, which is passed over unless it is installed, and its script.
  \newcommand\fallback[2]{\IfFontExistsTF{#1}{\directlua{table.insert(fallbacks, "#1:mode=harf;script=#2;")}}{}}
  \fallback{Noto Color Emoji}{dflt} \fallback{Apple Color Emoji}{dflt} \fallback{Segoe UI Emoji}{dflt}
  \fallback{DejaVu Sans}{arab} \fallback{Arial}{arab} \fallback{Noto Sans CJK SC}{dflt}
  \fallback{Noto Sans Devanagari}{dev2} \fallback{Nirmala UI}{dev2} \fallback{Kohinoor Devanagari}{dev2}
  \directlua{luaotfload.add_fallback("posts", fallbacks)}
  \setmainfont{Latin Modern Roman}[Renderer=HarfBuzz, RawFeature={fallback=posts}]
  % A character that no font has is an error, not a gap. Add a \fallback that has it.
  \tracinglostchars=3"""
_DOCUMENT = r"""% !TeX program = lualatex
% Compile this file with lualatex, or \input it in a paper that has the packages and fonts below.
\def\endoffile{}
% These two commands mean the same only after \begin{document}.
\ifx\documentclass\usepackage\else
  \documentclass{article}
  \usepackage{iftex, PACKAGE}
FONTS
  \begin{document}
  % The page is cut to size.
  \def\endoffile{\egroup \hoffset=-1in \voffset=-1in
    \ifdefined\pagewidth \pagewidth=\wd0 \pageheight=\dimexpr\ht0+\dp0\relax
    \else \pdfpagewidth=\wd0 \pdfpageheight=\dimexpr\ht0+\dp0\relax \fi
    \shipout\box0 \end{document}}
  \setbox0=\hbox\bgroup
\fi
BODY
\endoffile
"""


def escape(text: str) -> str:
    return _LIGATURE.sub(r"\1\\kern0pt{}", _CONTROL.sub(" ", text).translate(_ESCAPES))


def document(body: str, package: str) -> str:
    """A file that compiles alone, and that a paper can also `\\input`. pdfLaTeX will do for plain ASCII."""
    fonts = r"  \usepackage{lmodern}" if body.isascii() else _FONTS
    return _DOCUMENT.replace("PACKAGE", package).replace("FONTS", fonts).replace("BODY", body.rstrip("\n"))


def _form(text: str) -> str:
    if any(unicodedata.bidirectional(character) in ("R", "AL") for character in text):
        return rf"{{\textdir TRT {escape(text)}}}"
    return escape(text)


def _row(cells: Iterable[str]) -> str:
    # The braces keep a cell that starts with * from joining the line end before it.
    return "  " + " & ".join(f"{{{_form(cell)}}}" for cell in cells) + r" \\"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A name and then figures in each row. Every cell is text."""
    start = rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}"
    lines = [start, r"  \toprule", _row(header), r"  \midrule", *map(_row, rows), r"  \bottomrule", r"\end{tabular}"]
    return document("\n".join(lines), "booktabs")


def _arc(head: int, dependent: int, deprel: str, options: str = "") -> str:
    ends = rf"\depedge{options}{{{head}}}" if head else rf"\deproot{options}"
    return f"  {ends}{{{dependent}}}{{{escape(deprel)}}}"


def dependency_picture(tree: Tree) -> str:
    """Empty nodes are grey, multiword tokens are framed and spelled out, and the arcs that only DEPS has are below."""
    cells = dict(nodes(tree))
    column = {"0": 0} | {name: place for place, name in enumerate(cells, 1)}
    forms = [
        rf"\textcolor{{gray}}{{{name if node.form == BLANK else _form(node.form)}}}"
        if "." in name
        else _form(node.form)
        for name, node in cells.items()
    ]
    rows = [forms, [escape(node.upos) for node in cells.values()]]
    if tokens := {str(token.first): _form(token.cells.form) for token in tree.multiwords}:
        rows.append([tokens.get(name, "") for name in cells])
    lines = [r"\begin{dependency}", r"  \begin{deptext}[column sep=0.6em, row sep=0.6ex]"]
    lines += ["    " + r" \& ".join(row) + r" \\" for row in rows]
    lines.append(r"  \end{deptext}")
    for token in tree.multiwords:
        lines.append(rf"  \wordgroup{{1}}{{{column[str(token.first)]}}}{{{column[str(token.last)]}}}{{token}}")
    for name, node in cells.items():
        if node.head is not None:
            lines.append(_arc(column[str(node.head)], column[name], node.deprel))
        for head, deprel in enhanced_arcs(node):
            if head in column and head != name and (head, deprel) != (str(node.head), node.deprel):
                lines.append(_arc(column[head], column[name], deprel, "[edge below]"))
    return document("\n".join([*lines, r"\end{dependency}"]), "tikz-dependency")
