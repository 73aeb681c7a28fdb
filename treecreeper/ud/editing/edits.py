"""Edits of annotation: heads, cells, sentences and empty nodes. Each changes the tree in place, or refuses."""

from collections import Counter

from treecreeper.errors import UserError
from treecreeper.ud.conllu import cell_problem
from treecreeper.ud.editing.numbering import enhanced_arcs, nodes, redirect, set_enhanced_arcs
from treecreeper.ud.text import is_storable, one_line
from treecreeper.ud.tree import BLANK, ROOT, Tree, Word

JOINING_RELATION = "parataxis"
UNSPECIFIED_RELATION = "dep"


class CycleError(UserError):
    """The new head is below the word."""


def write_arc(tree: Tree, number: int, head: int | None, deprel: str) -> None:
    """Set a basic arc, and the enhanced arc that copied it. The caller rules out cycles."""
    word = tree.words[number - 1]
    if (word.head, word.deprel) == (head, deprel):
        return
    arcs = enhanced_arcs(word)
    copies = [arc for arc in arcs if arc[0] == str(word.head) and f"{arc[1]}:".startswith(f"{word.deprel}:")]
    if copies or (word.deps == BLANK and any(map(enhanced_arcs, tree.words))):
        # `obl:in` keeps its case marker when only the head moves.
        label = copies[0][1] if copies and deprel == word.deprel else deprel
        added = [] if head is None or deprel == BLANK else [(str(head), label)]
        set_enhanced_arcs(word, [arc for arc in arcs if arc not in copies] + added)
    word.head, word.deprel = head, deprel


def attach(tree: Tree, number: int, head: int, deprel: str) -> None:
    if number in tree.ancestors(head):
        word, other = tree.words[number - 1].form, tree.words[head - 1].form
        raise CycleError(
            f"“{word}” cannot be its own head."
            if head == number
            else f"That would make a cycle: “{other}” is below “{word}”. Attach “{other}” elsewhere first."
        )
    write_arc(tree, number, head, clean_cell("deprel", deprel))


def clean_cell(column: str, value: str) -> str:
    cell = one_line(value) or BLANK
    if not is_storable(cell):
        raise UserError(f"{column.upper()} holds a character that cannot be stored.")
    if problem := cell_problem(column.upper(), cell):
        raise UserError(f"{problem}.")
    return cell


def set_cell(tree: Tree, node: Word, column: str, value: str) -> None:
    """Any cell but HEAD and DEPREL, of a word, a multiword token or an empty node."""
    cell = clean_cell(column, value)
    if column == "feats":
        cell = "|".join(sorted(cell.split("|"), key=str.lower))
    setattr(node, column, cell)
    if column == "deps" and cell != BLANK:
        arcs, known = enhanced_arcs(node), {"0"} | {name for name, other in nodes(tree) if other is not node}
        if not arcs or not known.issuperset(head for head, _ in arcs):
            raise UserError("DEPS is a list such as 2:nsubj|4.1:obj, whose heads are 0 or other nodes of this tree.")
        set_enhanced_arcs(node, arcs)


def start_sentence(tree: Tree, number: int, root_relation: str = ROOT) -> None:
    """Cut every arc over the gap before this word. Each side keeps one root for what came loose."""
    if number == 1 or any(token.first < number <= token.last for token in tree.multiwords):
        raise UserError("A sentence cannot start there: not at the first word, nor inside a multiword token.")
    tops = tree.sentence_roots()
    paths = [list(tree.ancestors(n)) for n in range(1, len(tree.words) + 1)]
    sizes = Counter(ancestor for path in paths for ancestor in path)
    loose: dict[tuple[int, bool], list[int]] = {}
    for n, word in enumerate(tree.words, 1):
        if word.head and (n < number) != (word.head < number):
            loose.setdefault((tops[n - 1], n < number), []).append(n)
    if not loose:
        raise UserError("No arc crosses that gap, so a sentence starts there already.")
    for (top, before), group in loose.items():
        if (top < number) != before:
            top = min(group, key=lambda n: (tree.words[n - 1].upos == "PUNCT", -sizes[n], len(paths[n - 1])))
            write_arc(tree, top, 0, root_relation)
        for n in group:
            if n != top:
                write_arc(tree, n, top, tree.words[n - 1].deprel)


def join_sentence(tree: Tree, number: int) -> None:
    """Hang this word's sentence from the root of the one before it."""
    tops = tree.sentence_roots()
    own = tops[number - 1]
    if (start := tops.index(own)) == 0:
        raise UserError("This is the first sentence, so there is none to join it to.")
    attach(tree, own, tops[start - 1], JOINING_RELATION)


def add_empty_node(tree: Tree, after: int) -> None:
    tree.empty_nodes.setdefault(after, []).append(Word(BLANK))


def remove_empty_node(tree: Tree, after: int, index: int) -> None:
    group = tree.empty_nodes[after]
    moved = {f"{after}.{i}": f"{after}.{i - 1}" if i > index else None for i in range(index, len(group) + 1)}
    del group[index - 1]
    if not group:
        del tree.empty_nodes[after]
    redirect(tree, lambda old: moved.get(old, old))
