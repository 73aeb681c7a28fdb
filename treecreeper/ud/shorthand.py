"""A tree on one line, for the examples of a scheme: `do/AUX/3/aux+ n't/PART/3/advmod go/VERB/0/root`.

Each word is form/UPOS/head/relation. A final + means that no space follows.
"""

from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.tree import BLANK, NO_SPACE, Tree


def read_shorthand(text: str) -> Tree:
    """A text with tabs is read as CoNLL-U."""
    if "\t" in text:
        return conllu.read_tree(text)
    lines = []
    for number, item in enumerate(text.split(), 1):
        if len(cells := item.removesuffix("+").rsplit("/", 3)) != 4:
            raise UserError(f"“{item}” is not form/UPOS/head/relation.")
        form, upos, head, deprel = cells
        misc = NO_SPACE if item.endswith("+") else BLANK
        lines.append("\t".join([str(number), form, BLANK, upos, BLANK, BLANK, head, deprel, BLANK, misc]))
    tree = conllu.read_tree("\n".join(lines))
    tree.set_comment("text", tree.spelling())
    return tree
