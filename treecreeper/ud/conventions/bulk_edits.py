"""What a rewrite's text does to many trees. It is a pattern with commands, or `fix` and the id of a rule."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from treecreeper.errors import UserError
from treecreeper.ud.attributes import Attribute
from treecreeper.ud.conventions.cell_fixes import Conventions, clear_copied_deps, fill_deps
from treecreeper.ud.conventions.fixes import FIXERS, with_fixes
from treecreeper.ud.conventions.flags import Flag, check_table, rule_flags
from treecreeper.ud.conventions.validation import DEPS_ONLY_COPIED, DEPS_ONLY_SOMETIMES, PREFIX, Validation
from treecreeper.ud.editing.attribute_spans import follow_tokens
from treecreeper.ud.patterns.attribute_names import qualified
from treecreeper.ud.patterns.matching import Deadline
from treecreeper.ud.patterns.request import Request
from treecreeper.ud.patterns.rewriting import rewritten
from treecreeper.ud.patterns.syntax import parse_request, parse_rule
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.tree import Anchor, Tree

_FIX = re.compile(r"\s*fix\s+([\w:-]+)\s*")
_HIGHEST_LEVEL = 5
# By its index, each tree that changes, or why it cannot be changed.
Results = dict[int, Tree | UserError]
# Takes a tree's index, a word and a rule.
IsWaived = Callable[[int, Anchor, str], bool]


def _never(*_: object) -> bool:
    return False


# Of the rules that a treebank breaks as a whole.
_TREEBANK_FIXERS: dict[str, Callable[[Tree], None]] = {
    DEPS_ONLY_COPIED: clear_copied_deps,
    DEPS_ONLY_SOMETIMES: fill_deps,
}


def fixable_rules(conventions: Conventions) -> set[str]:
    with_commands = (rule for rule in conventions.scheme.rules if any(parse_rule(p).commands for p in rule.patterns))
    return {*FIXERS, *_TREEBANK_FIXERS, *(rule.id for rule in with_commands)}


@dataclass(frozen=True)
class PatternEdit:
    request: Request
    # Those whose spans follow when words are split or merged.
    attributes: Sequence[Attribute] = ()

    def results(self, table: WordTable, _: IsWaived = _never) -> Results:
        found = rewritten(table, self.request, Deadline())
        for index, tree in found.items() if self.attributes else ():
            if isinstance(tree, Tree):
                follow_tokens(self.attributes, table.read(index), tree)
        return found


@dataclass(frozen=True)
class RuleFix:
    """The fix that the editor offers, wherever the rule raises a flag that is not waived."""

    rule: str
    conventions: Conventions

    def _flags(self, table: WordTable) -> list[list[Flag]]:
        scheme = self.conventions.scheme
        if own := [rule for rule in scheme.rules if rule.id == self.rule]:
            return rule_flags(table, own)
        if not self.rule.startswith(PREFIX):
            return check_table(table, scheme)
        validation = Validation(self.conventions.language, _HIGHEST_LEVEL, has_features=self.conventions.adds_features)
        return [validation.check_tweet(tree) for tree in table.trees]

    def _open(self, flags: Sequence[Flag], tree: Tree, index: int, is_waived: IsWaived) -> list[Flag]:
        own, anchors = [flag for flag in flags if flag.rule == self.rule], tree.anchors()
        unwaived = [flag for flag in own if not is_waived(index, anchors[flag.word - 1], flag.rule)]
        return with_fixes(unwaived, tree, self.conventions)

    def _first_fixed(self, tree: Tree, flags: Sequence[Flag]) -> Tree | None:
        for flag in flags:
            fixed = tree.copy()
            with suppress(UserError):
                if flag.fix:
                    flag.fix(fixed)
                    follow_tokens(self.conventions.scheme.attributes, tree, fixed)
                    return fixed if fixed != tree else None
        return None

    def _fixed(self, tree: Tree, flags: list[Flag], index: int, is_waived: IsWaived) -> Tree | UserError:
        """One flag at a time, as a fix may renumber the words, or mend another flag too."""
        result = tree
        for _ in range(len(flags)):
            if not (fixed := self._first_fixed(result, flags)):
                break
            result = fixed
            if len(flags) == 1:
                break
            flags = self._open(self._flags(WordTable.of([result]))[0], result, index, is_waived)
        return UserError("The rule has no fix for this tree.") if result == tree else result

    def results(self, table: WordTable, is_waived: IsWaived = _never) -> Results:
        found: Results = {}
        for index, all_flags in enumerate(self._flags(table)):
            if all_flags and (flags := self._open(all_flags, tree := table.read(index), index, is_waived)):
                found[index] = self._fixed(tree, flags, index, is_waived)
        return found


@dataclass(frozen=True)
class TreebankFix(RuleFix):
    """No one tree has the flag, so the fix is tried on each."""

    def results(self, table: WordTable, is_waived: IsWaived = _never) -> Results:
        found: Results = {}
        for index, tree in enumerate(table.trees):
            _TREEBANK_FIXERS[self.rule](fixed := tree.copy())
            if fixed != tree:
                found[index] = fixed
        return found


def read_edit(text: str, conventions: Conventions) -> PatternEdit | RuleFix:
    if named := _FIX.fullmatch(text):
        if named[1] not in fixable_rules(conventions):
            raise UserError(f"There is no rule {named[1]} with a fix. The sweep shows which rules have one.")
        return (TreebankFix if named[1] in _TREEBANK_FIXERS else RuleFix)(named[1], conventions)
    if not (request := parse_request(qualified(text, conventions.scheme.attributes))).commands:
        raise UserError("A rewrite needs commands { … } after its pattern.")
    # A rewrite that names an attribute sees to its values itself.
    unnamed = [each for each in conventions.scheme.attributes if not re.search(rf"(\b|_){each.name}\b", text)]
    return PatternEdit(request, unnamed)
