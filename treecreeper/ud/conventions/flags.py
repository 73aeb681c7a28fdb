"""What is wrong with a tree under a scheme, and the fixes on offer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from treecreeper.errors import UserError
from treecreeper.ud.attributes import BEGIN, Attribute
from treecreeper.ud.conventions.scheme import Rule, Scheme, Severity
from treecreeper.ud.patterns.enhanced import table_for
from treecreeper.ud.patterns.matching import Deadline, Match, by_tree, find
from treecreeper.ud.patterns.request import Request
from treecreeper.ud.patterns.rewriting import rewrite
from treecreeper.ud.patterns.syntax import parse_rule
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.shorthand import read_shorthand
from treecreeper.ud.tree import BLANK, Tree

FLAGGED_NODE = "X"
# These say that the tree is not finished, so they cannot be waived.
UNFINISHED = ("unattached", "untagged")
_SAID_BY_THE_VALIDATOR = {
    "untagged": ("ud:unknown-upos",),
    "unknown-tag": ("ud:unknown-upos",),
    "unknown-relation": ("ud:unknown-udeprel", "ud:unknown-deprel", "ud:invalid-deprel"),
    "root-relation": ("ud:0-is-not-root", "ud:root-is-not-0"),
}
# Changes a tree in place, or raises a `UserError`.
Fix = Callable[[Tree], None]


@dataclass(frozen=True)
class Flag:
    word: int
    rule: str
    severity: Severity
    message: str
    fix: Fix | None = field(default=None, compare=False)
    # Fixes among which a person must choose, by their names.
    choices: Mapping[str, Fix] = field(default_factory=dict, compare=False)

    def as_data(self) -> dict[str, object]:
        return {"word": self.word, "rule": self.rule, "severity": self.severity, "message": self.message}


def _label_flags(tree: Tree, scheme: Scheme) -> Iterator[Flag]:
    extra_roots = tree.roots[1:] if scheme.single_root else []
    for number, word in enumerate(tree.words, 1):
        if word.head is None or word.deprel == BLANK:
            gap = "head" if word.head is None else "relation"
            yield Flag(number, "unattached", "error", f"“{word.form}” has no {gap}.")
        elif word.deprel not in scheme.relation_set and not scheme.allows_relation(word.deprel):
            yield Flag(number, "unknown-relation", "error", f"The {scheme.name} scheme has no relation {word.deprel}.")
        elif (word.head == 0) != (word.deprel == scheme.root_relation):
            yield Flag(number, "root-relation", "error", f"Roots, and only roots, are labelled {scheme.root_relation}.")
        if word.upos == BLANK:
            yield Flag(number, "untagged", "error", f"“{word.form}” has no tag.")
        elif word.upos not in scheme.tags:
            yield Flag(number, "unknown-tag", "error", f"The {scheme.name} scheme has no tag {word.upos}.")
        if number in extra_roots:
            message = f"“{word.form}” is a second root; the {scheme.name} scheme has one."
            yield Flag(number, "second-root", "error", message)


def _begin_span(tree: Tree, attribute: Attribute, number: int, value: str) -> None:
    attribute.set_value(tree.words[number - 1], value)


def _attribute_flags(tree: Tree, scheme: Scheme) -> Iterator[Flag]:
    for attribute in scheme.attributes:
        name = attribute.name
        for first, _, label in attribute.spans(tree) if attribute.values else ():
            word = tree.words[first - 1]
            if label not in attribute.values:
                yield Flag(first, f"unknown-value:{name}", "error", f"The scheme's {name} has no value {label}.")
            elif attribute.kind == "spans" and attribute.value(word) != BEGIN + label:
                message = f"A span of {name} begins at “{word.form}”, so it needs {BEGIN}{label}."
                fix = partial(_begin_span, attribute=attribute, number=first, value=BEGIN + label)
                yield Flag(first, f"span-start:{name}", "error", message, fix)


def _violations(table: WordTable, request: Request, deadline: Deadline) -> Iterator[tuple[int, int, Match]]:
    """Each match with its tree's index and the word to flag, which is neither the anchor nor an empty node."""
    table = table_for(request, table)
    for matches in find(table, request, deadline):
        for index, match in by_tree(table, matches):
            deadline.check()
            if isinstance(word := match[FLAGGED_NODE], int) and word:
                yield index, word, match


def rule_flags(table: WordTable, rules: Sequence[Rule]) -> list[list[Flag]]:
    """For each tree. A rule flags a word once, by the first of its patterns that matches."""
    found: list[dict[tuple[int, str], Flag]] = [{} for _ in table.blocks]
    deadline = Deadline()
    for rule in rules:
        for request in map(parse_rule, rule.patterns):
            for index, word, match in _violations(table, request, deadline):
                if (word, rule.id) not in found[index]:
                    message = rule.message.replace("{X}", f"“{table.trees[index].words[word - 1].form}”")
                    fix = partial(rewrite, request=request, matches=[match]) if request.commands else None
                    found[index][word, rule.id] = Flag(word, rule.id, rule.severity, message, fix)
    return [list(flags.values()) for flags in found]


def in_order(flags: list[Flag]) -> list[Flag]:
    return sorted(flags, key=lambda flag: (flag.severity != "error", flag.word))


def with_findings(flags: Sequence[Flag], findings: Sequence[Flag]) -> list[Flag]:
    """With the validator's, but for those that say again that a label is unknown."""
    known = {(flag.word, repeated) for flag in flags for repeated in _SAID_BY_THE_VALIDATOR.get(flag.rule, ())}
    return in_order([*flags, *(finding for finding in findings if (finding.word, finding.rule) not in known)])


def check_table(table: WordTable, scheme: Scheme) -> list[list[Flag]]:
    """Each tree's flags, errors first."""
    pairs = zip(table.trees, rule_flags(table, scheme.rules), strict=True)
    return [in_order([*_label_flags(tree, scheme), *_attribute_flags(tree, scheme), *flags]) for tree, flags in pairs]


def check(trees: Sequence[Tree], scheme: Scheme) -> list[list[Flag]]:
    return check_table(WordTable.of(trees), scheme) if trees else []


def apply_fix(tree: Tree, flag: Flag, choice: str | None = None) -> None:
    if not (fix := flag.fix if choice is None else flag.choices.get(choice)):
        raise UserError("This flag has no fix. Correct the tree, or waive the flag.")
    fix(tree)


def is_fixable(tree: Tree, flag: Flag) -> bool:
    """A fix is offered only where it can be carried out: it might, for one, make a cycle."""
    if not flag.fix:
        return False
    try:
        apply_fix(tree.copy(), flag)
    except UserError:
        return False
    return True


def _check_rule(rule: Rule) -> None:
    if not all(FLAGGED_NODE in parse_rule(pattern).nodes for pattern in rule.patterns):
        raise UserError(f"Each pattern needs a node {FLAGGED_NODE}, the word to flag.")

    def flags(tree: Tree) -> list[Flag]:
        return rule_flags(WordTable.of([tree]), [rule])[0]

    for example in rule.good:
        if flags(read_shorthand(example)):
            raise UserError(f"It flags its good example: {example}")
    for example in rule.bad:
        tree = read_shorthand(example)
        if not (found := flags(tree)):
            raise UserError(f"It does not flag its bad example: {example}")
        if found[0].fix:
            apply_fix(tree, found[0])
            if len(flags(tree)) >= len(found):
                raise UserError(f"Its fix does not mend its bad example: {example}")


def check_scheme(scheme: Scheme) -> None:
    """Refuse a scheme with a pattern that cannot be read, or a rule that its own examples contradict."""
    problems = []
    for rule in scheme.rules:
        try:
            _check_rule(rule)
        except UserError as error:
            problems.append(f"Rule {rule.id}: {error}")
    for target, conversion in scheme.conversions.items():
        for place, request in enumerate(conversion.steps, 1):
            try:
                parse_rule(request)
            except UserError as error:
                problems.append(f"Conversion to {target}, step {place}: {error}")
    if problems:
        raise UserError("\n".join(problems))
