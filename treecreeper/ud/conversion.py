"""From one scheme's conventions to another's."""

from collections.abc import Sequence

from treecreeper.errors import UserError
from treecreeper.ud.edits import write_arc
from treecreeper.ud.patterns.rewriting import rewrite_all
from treecreeper.ud.patterns.syntax import parse_request
from treecreeper.ud.roots import in_form
from treecreeper.ud.scheme import Scheme
from treecreeper.ud.scores import universal
from treecreeper.ud.tree import Tree


def steps(source: Scheme, target: Scheme) -> list[str]:
    if target.name not in source.conversions:
        offered = ", ".join(source.conversions) or "none"
        raise UserError(f"The {source.name} scheme has no conversion to {target.name}. It converts to: {offered}.")
    return source.conversions[target.name]


def convert(trees: Sequence[Tree], source: Scheme, target: Scheme) -> list[Tree]:
    """The source's steps come first. Then subtypes that the target lacks are dropped, and roots joined if need be."""
    converted = [tree.copy() for tree in rewrite_all(trees, map(parse_request, steps(source, target)))]
    for tree in converted:
        for number, word in enumerate(tree.words, 1):
            if not target.allows_relation(word.deprel):
                write_arc(tree, number, word.head, universal(word.deprel))
    return [in_form(tree, "join")[0] for tree in converted] if target.single_root else converted
