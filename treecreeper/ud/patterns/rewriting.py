"""Carries out a request's commands on the words that it matched."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from treecreeper.errors import UserError
from treecreeper.ud.editing import edits, token_edits
from treecreeper.ud.kinds import set_syntactic
from treecreeper.ud.patterns.matching import Deadline, by_tree, find
from treecreeper.ud.patterns.request import COLUMNS, IN_MISC, Command, Field, Request
from treecreeper.ud.patterns.table import WordTable, item_name, item_value, matches_regex
from treecreeper.ud.text import cut_points
from treecreeper.ud.tree import BLANK, Tree, Word


def _set(tree: Tree, number: int, feature: str, value: str | None) -> None:
    word, name = tree.words[number - 1], item_name(feature)
    if feature == "deprel":
        edits.write_arc(tree, number, word.head, edits.clean_cell(feature, value or BLANK))
    elif feature in COLUMNS:
        edits.set_cell(tree, word, feature, value or BLANK)
    elif feature == "syntactic":
        if value not in ("yes", "no", None):
            raise UserError("syntactic is yes or no.")
        set_syntactic(word, None if value is None else value == "yes")
    elif value and "|" in value:
        raise UserError(f"The value of {name} cannot hold a |.")
    elif feature.startswith(IN_MISC) or (word.misc_value(name) is not None and item_value(word.feats, name) is None):
        word.set_misc(name, value and edits.clean_cell("misc", value))
    elif value != item_value(word.feats, name):
        kept = [item for item in word.feats.split("|") if item != BLANK and item.partition("=")[0] != name]
        edits.set_cell(tree, word, "feats", "|".join(kept + ([f"{name}={value}"] if value else [])))


class _Rewrite:
    """Words are held as objects, since a split or a merge changes their numbers. None is the anchor."""

    def __init__(self, tree: Tree, words: dict[str, Word | None]) -> None:
        self.tree, self.words = tree, words

    def number(self, node: str) -> int:
        word = self.words[node]
        return next((n for n, other in enumerate(self.tree.words, 1) if other is word), -1) if word else 0

    def value(self, given: str | Field | None) -> str | None:
        if not isinstance(given, Field):
            return given
        column, number = WordTable.of([self.tree]).column(given.feature), self.number(given.node)
        return column.values[int(column.codes[number - 1])]

    def run(self, command: Command) -> None:
        tree, number, value = self.tree, self.number(command.node), self.value(command.value)
        other = self.number(command.other) if command.other in self.words else 0
        if number < 1 or other < 0:
            raise UserError(f"{command.node if number < 1 else command.other} is the anchor, or has been merged.")
        word = tree.words[number - 1]
        match command.action:
            case "set":
                _set(tree, number, command.feature, value)
            case "attach":
                edits.attach(tree, number, other, value or word.deprel)
            case "detach":
                edits.write_arc(tree, number, None, word.deprel)
            case "shift":
                matched = set(map(self.number, self.words))
                for child, each in enumerate(tree.words, 1):
                    if each.head == number and child not in matched:
                        edits.attach(tree, child, other, each.deprel)
            case "merge":
                token_edits.merge(tree, number, other)
                self.words[command.node] = tree.words[number - 1]
            case "split":
                cuts = cut_points(word.form)
                fits = matches_regex([word.form[cut:] for cut in cuts], value or "")
                token_edits.split(tree, number, [cut for cut, fit in zip(cuts, fits, strict=True) if fit][:1])
                self.words[command.node], self.words[command.other] = tree.words[number - 1 : number + 1]


def rewrite(tree: Tree, request: Request, matches: Iterable[Mapping[str, int]]) -> None:
    """In place, one match after another. A match that has lost a word to an earlier one is passed over."""
    original: list[Word | None] = [None, *tree.words]
    for match in matches:
        run = _Rewrite(tree, {node: original[number] for node, number in match.items()})
        if all(run.number(node) >= 0 for node in match):
            for command in request.commands:
                run.run(command)


def rewritten(table: WordTable, request: Request, deadline: Deadline) -> dict[int, Tree | UserError]:
    """By its index, each tree that the commands change, or why they cannot be carried out on it."""
    found = defaultdict(list)
    for matches in find(table, request, deadline):
        for index, match in by_tree(table, matches):
            deadline.check()
            found[index].append(match)
    results: dict[int, Tree | UserError] = {}
    for index in sorted(found):
        deadline.check()
        before = table.read(index)
        after = before.copy()
        try:
            rewrite(after, request, found[index])
            if after != before:
                results[index] = after
        except UserError as error:
            results[index] = error
    return results


def rewrite_all(trees: Sequence[Tree], requests: Iterable[Request]) -> list[Tree]:
    """The trees after each request in turn. A request that cannot be carried out on a tree leaves it as it is."""
    current = list(trees)
    for request in requests:
        for index, result in rewritten(WordTable.of(current), request, Deadline()).items():
            current[index] = result if isinstance(result, Tree) else current[index]
    return current
