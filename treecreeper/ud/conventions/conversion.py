"""From one scheme's conventions and labels to another's."""

from collections.abc import Sequence

from treecreeper.errors import UserError
from treecreeper.ud.conventions.scheme import Conversion, Scheme
from treecreeper.ud.editing.edits import UNSPECIFIED_RELATION, write_arc
from treecreeper.ud.editing.roots import in_form
from treecreeper.ud.patterns.rewriting import rewrite_all
from treecreeper.ud.patterns.syntax import parse_rule
from treecreeper.ud.tree import BLANK, UNDECIDED, Tree, Word, universal

# Deeper than any nesting of phrases, and an end to a step that undoes its own work.
_MOST_ROUNDS = 20
_UNKNOWN_TAG = "X"


def conversion_between(source: Scheme, target: Scheme) -> Conversion:
    if target.name not in source.conversions:
        offered = ", ".join(source.conversions) or "none"
        raise UserError(f"The {source.name} scheme has no conversion to {target.name}. It converts to: {offered}.")
    return source.conversions[target.name]


def _rewrite(trees: list[Tree], step: str, rounds: int) -> None:
    """Each round looks only at the trees that the one before it changed."""
    pending = list(range(len(trees)))
    for _ in range(rounds):
        if not pending:
            return
        results = rewrite_all([trees[index] for index in pending], [parse_rule(step)])
        changed = {index: tree for index, tree in zip(pending, results, strict=True) if tree is not trees[index]}
        for index, tree in changed.items():
            trees[index] = tree
        pending = list(changed)


def _choose(word: Word, old: str, choices: list[str], *, is_guess: bool = False) -> str:
    if is_guess or len(choices) > 1:
        note = f"{old}>{'/'.join(choices)}"
        word.set_misc(UNDECIDED, ",".join(filter(None, [word.misc_value(UNDECIDED), note])))
    return choices[0]


def _tag(word: Word, tables: Conversion, target: Scheme) -> str:
    if word.upos in tables.tags:
        return _choose(word, word.upos, tables.tags[word.upos].split("|"))
    if not tables.tags or word.upos in (BLANK, *target.tags):
        return word.upos
    return _choose(word, word.upos, [_UNKNOWN_TAG], is_guess=True)


def _relation(word: Word, tables: Conversion, target: Scheme) -> str:
    if listed := tables.relations.get(word.deprel) or tables.relations.get(universal(word.deprel)):
        return _choose(word, word.deprel, listed.split("|"))
    if target.allows_relation(word.deprel):
        return word.deprel
    if not tables.relations or word.deprel == BLANK or target.allows_relation(universal(word.deprel)):
        return universal(word.deprel)
    return _choose(word, word.deprel, [UNSPECIFIED_RELATION], is_guess=True)


def convert(trees: Sequence[Tree], source: Scheme, target: Scheme) -> list[Tree]:
    """The steps come first, and then the tables. Subtypes that the target lacks go, and roots may be joined."""
    conversion, converted = conversion_between(source, target), [tree.copy() for tree in trees]
    for step in conversion.steps:
        _rewrite(converted, step, _MOST_ROUNDS if conversion.repeat else 1)
    for tree in converted:
        for number, word in enumerate(tree.words, 1):
            word.upos = _tag(word, conversion, target)
            write_arc(tree, number, word.head, _relation(word, conversion, target))
    return [in_form(tree, "join")[0] for tree in converted] if target.single_root else converted
