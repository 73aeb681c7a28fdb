"""From one scheme's conventions and labels to another's."""

from collections.abc import Sequence

from treecreeper.errors import UserError
from treecreeper.ud.conventions.automatic_fixes import MOST_ROUNDS, after_steps, automatically_fixed
from treecreeper.ud.conventions.localization import in_language
from treecreeper.ud.conventions.scheme import Conversion, Scheme, parse_scheme, scheme_source, shipped_schemes
from treecreeper.ud.editing.edits import UNSPECIFIED_RELATION, write_arc
from treecreeper.ud.editing.repair import repaired
from treecreeper.ud.editing.roots import in_form
from treecreeper.ud.tree import BLANK, UNDECIDED, Tree, Word, universal

_UNKNOWN_TAG = "X"


def conversions_of(scheme: Scheme) -> dict[str, Conversion]:
    """A project keeps its own copy of a shipped scheme, which may be older than a conversion."""
    shipped = parse_scheme(scheme_source(scheme.name)).conversions if scheme.name in shipped_schemes() else {}
    return shipped | scheme.conversions


def conversion_between(source: Scheme, target: Scheme) -> Conversion:
    conversions = conversions_of(source)
    if target.name not in conversions:
        offered = ", ".join(conversions) or "none"
        raise UserError(f"The {source.name} scheme has no conversion to {target.name}. It converts to: {offered}.")
    return conversions[target.name]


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


def convert(trees: Sequence[Tree], source: Scheme, target: Scheme, language: str | None = None) -> list[Tree]:
    """The steps come first, then the tables, and last the target's automatic rules.

    Subtypes that the target lacks go, and roots may be joined.
    """
    conversion = conversion_between(source, target)
    converted = [repaired(tree) if conversion.repair else tree.copy() for tree in trees]
    converted = after_steps(converted, conversion.steps, MOST_ROUNDS if conversion.repeat else 1)
    for tree in converted:
        for number, word in enumerate(tree.words, 1):
            word.upos = _tag(word, conversion, target)
            write_arc(tree, number, word.head, _relation(word, conversion, target))
    for index, tree in automatically_fixed(converted, in_language(target, language)).items():
        converted[index] = tree
    return [in_form(tree, "join")[0] for tree in converted] if target.single_root else converted
