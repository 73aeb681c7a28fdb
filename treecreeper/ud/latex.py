"""A tree as a tikz-dependency picture."""

from treecreeper.ud.tree import Tree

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
        "[": "{[}",
        "]": "{]}",
    }
)


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def dependency_picture(tree: Tree) -> str:
    rows = [" \\& ".join(escape(getattr(word, column)) for word in tree.words) for column in ("form", "upos")]
    arcs = [
        f"  \\depedge{{{word.head}}}{{{number}}}{{{escape(word.deprel)}}}"
        if word.head
        else f"  \\deproot{{{number}}}{{{escape(word.deprel)}}}"
        for number, word in enumerate(tree.words, 1)
        if word.head is not None
    ]
    text = ["  \\begin{deptext}[column sep=0.6em]", *(f"    {row} \\\\" for row in rows), "  \\end{deptext}"]
    return "\n".join(["% \\usepackage{tikz-dependency}", "\\begin{dependency}", *text, *arcs, "\\end{dependency}", ""])
