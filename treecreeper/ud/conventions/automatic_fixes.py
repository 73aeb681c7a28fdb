"""Rewrites that nobody confirms: a conversion's steps, and the fixes of a scheme's automatic rules."""

from collections.abc import Iterable, Sequence

from treecreeper.ud.conventions.flags import rule_flags
from treecreeper.ud.conventions.scheme import Scheme
from treecreeper.ud.patterns.matching import Deadline
from treecreeper.ud.patterns.rewriting import rewritten
from treecreeper.ud.patterns.syntax import parse_rule
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.tree import Tree

# Deeper than any nesting of phrases, and an end to a step that undoes its own work.
MOST_ROUNDS = 20
# One fix can call for an earlier rule's.
_PASSES = 3


def _changes(table: WordTable, step: str) -> dict[int, Tree]:
    results = rewritten(table, parse_rule(step), Deadline())
    return {index: tree for index, tree in results.items() if isinstance(tree, Tree)}


def after_steps(trees: Sequence[Tree], steps: Iterable[str], rounds: int = 1) -> list[Tree]:
    """Each step runs until it changes nothing, or for `rounds`. A tree that none changes comes back as it is."""
    current, table = list(trees), None
    for step in steps if current else ():
        table = table or WordTable.of(current)
        changed = _changes(table, step)
        for rounds_left in reversed(range(rounds)):
            if not changed:
                break
            table, pending = None, list(changed)
            for index, tree in changed.items():
                current[index] = tree
            if rounds_left:
                again = _changes(WordTable.of(list(changed.values())), step)
                changed = {pending[place]: tree for place, tree in again.items()}
    return current


def automatically_fixed(trees: Sequence[Tree], scheme: Scheme) -> dict[int, Tree]:
    """By its index, a corrected copy of each tree that breaks an automatic rule."""
    rules = [rule for rule in scheme.rules if rule.automatic]
    steps = [pattern for rule in rules for pattern in rule.patterns]
    fixed, pending = dict[int, Tree](), dict(enumerate(trees))
    for _ in range(_PASSES):
        if not rules or not pending:
            break
        found = rule_flags(WordTable.of(list(pending.values())), rules)
        flagged = [index for index, flags in zip(pending, found, strict=True) if flags]
        results = zip(flagged, after_steps([pending[index] for index in flagged], steps), strict=True)
        pending = {index: tree for index, tree in results if tree is not pending[index]}
        fixed |= pending
    return fixed
