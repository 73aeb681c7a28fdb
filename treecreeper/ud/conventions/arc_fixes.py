"""Fixes of heads and relations. Each changes the tree in place, and leaves it alone where it has no answer."""

from treecreeper.ud.conventions.cell_fixes import Conventions, dependents
from treecreeper.ud.conventions.grammar import LANGUAGE_LEVEL, crossing, grammar_of, may_depend
from treecreeper.ud.editing import token_edits
from treecreeper.ud.editing.edits import JOINING_RELATION, attach, write_arc
from treecreeper.ud.editing.feats import set_feature
from treecreeper.ud.editing.numbering import enhanced_arcs, nodes, set_enhanced_arcs
from treecreeper.ud.text import is_punctuation
from treecreeper.ud.tree import Tree, universal

# The words that these join have no dependents of their own.
_HEADLESS = ("fixed", "flat", "goeswith")


def _relabel(tree: Tree, number: int, deprel: str) -> None:
    write_arc(tree, number, tree.words[number - 1].head, deprel)


def _known_form(deprel: str, conventions: Conventions) -> str:
    """In lower case, and without a subtype that the scheme or the language lacks."""
    deprel, grammar = deprel.lower(), conventions.grammar
    if not conventions.scheme.allows_relation(deprel):
        return universal(deprel)
    return grammar.known_relation(deprel) if grammar else deprel


def label_root(tree: Tree, number: int, conventions: Conventions) -> None:
    if tree.words[number - 1].head == 0:
        _relabel(tree, number, conventions.scheme.root_relation)


def join_to_first_root(tree: Tree, number: int, _: Conventions) -> None:
    attach(tree, number, tree.roots[0], JOINING_RELATION)


def drop_subtype(tree: Tree, number: int, conventions: Conventions) -> None:
    _relabel(tree, number, _known_form(tree.words[number - 1].deprel, conventions))


def drop_enhanced_subtypes(tree: Tree, _: int, conventions: Conventions) -> None:
    """An unknown case marker goes, and then an unknown subtype."""
    grammar = grammar_of(conventions.language, LANGUAGE_LEVEL)
    if not grammar or not (known := grammar.enhanced_relations):
        return

    def longest_known(label: str) -> str:
        while label not in known and ":" in label:
            label = label.rpartition(":")[0]
        return label

    for _name, node in nodes(tree):
        if arcs := enhanced_arcs(node):
            set_enhanced_arcs(node, [(head, longest_known(label)) for head, label in arcs])


def label_punctuation(tree: Tree, number: int, _: Conventions) -> None:
    """If the word is made of letters, it is rather the tag that is wrong."""
    if is_punctuation(tree.words[number - 1].form):
        _relabel(tree, number, "punct")


def oblique_to_modifier(tree: Tree, number: int, conventions: Conventions) -> None:
    subtype = tree.words[number - 1].deprel.removeprefix("obl")
    _relabel(tree, number, _known_form(f"nmod{subtype}", conventions))


def fixed_name_to_flat(tree: Tree, number: int, _: Conventions) -> None:
    word = tree.words[number - 1]
    first = word.head if word.head and universal(word.deprel) == "fixed" else number
    for part in dependents(tree, first, "fixed"):
        _relabel(tree, part, "flat")
    set_feature(tree.words[first - 1], "ExtPos", None)


def put_head_first(tree: Tree, number: int, _: Conventions) -> None:
    """The first word of a coordination, an apposition or a headless phrase takes its head's place."""
    if not (old := tree.words[number - 1].head):
        return
    relation = universal(tree.words[number - 1].deprel)
    members = dependents(tree, old, relation)
    first, old_word = members[0], tree.words[old - 1]
    deprel = tree.words[first - 1].deprel
    write_arc(tree, first, old_word.head, old_word.deprel)
    write_arc(tree, old, first, deprel)
    for other in dependents(tree, old):
        if relation in _HEADLESS or other in members or other < first:
            write_arc(tree, other, first, tree.words[other - 1].deprel)


def lift_dependents(tree: Tree, number: int, _: Conventions) -> None:
    """What may not hang from a function word goes to the nearest word above that can have it."""
    for below in dependents(tree, number):
        word = tree.words[below - 1]
        able = (above for above in tree.ancestors(number) if may_depend(word.deprel, tree.words[above - 1], word))
        write_arc(tree, below, next(able, number), word.deprel)


def merge_unspaced_parts(tree: Tree, number: int, _: Conventions) -> None:
    """Parts with no space between them are simply one word."""
    parts = [number, *dependents(tree, number, "goeswith")]
    for part in reversed(parts):
        if part + 1 in parts and not tree.words[part - 1].space_after:
            token_edits.merge(tree, part, part + 1)


def uncross_punctuation(tree: Tree, number: int, _: Conventions) -> None:
    """A mark goes to the highest word that it reaches without crossing an arc."""
    mark, first_root = tree.words[number - 1], tree.roots[0]
    # The validator judges later sentences as joined to the first.
    heads = [0, *(word.head or first_root for word in tree.words)]
    heads[first_root] = 0
    paths = (list(tree.ancestors(other)) for other, word in enumerate(tree.words, 1) if word.upos != "PUNCT")
    depths = {path[0]: len(path) for path in paths if number not in path}
    for head in sorted(depths, key=lambda each: (depths[each], abs(each - number))):
        heads[number] = head
        if may_depend(mark.deprel, tree.words[head - 1]) and not crossing(number, heads):
            write_arc(tree, number, head, mark.deprel)
            return
