"""Carries out a request's commands on the words that it matched."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from treecreeper.errors import UserError
from treecreeper.ud.editing import edits, token_edits
from treecreeper.ud.kinds import set_syntactic
from treecreeper.ud.patterns.features import cells_of, item_name, item_value
from treecreeper.ud.patterns.matching import Deadline, by_tree, find
from treecreeper.ud.patterns.request import COLUMNS, Command, Field, Request
from treecreeper.ud.patterns.table import WordTable, matches_regex
from treecreeper.ud.text import cut_points
from treecreeper.ud.tree import BLANK, Tree, Word, find_cycle


def _set_item(tree: Tree, word: Word, feature: str, value: str | None) -> None:
    name, cells = item_name(feature), cells_of(feature)
    if value and "|" in value:
        raise UserError(f"The value of {name} cannot hold a |.")
    cell = next((cell for cell in cells if item_value(getattr(word, cell), name) is not None), cells[-1])
    if cell == "misc":
        word.set_misc(name, edits.clean_cell("misc", value) if value else None)
    elif value != item_value(word.feats, name):
        kept = [item for item in word.feats.split("|") if item != BLANK and item.partition("=")[0] != name]
        edits.set_cell(tree, word, "feats", "|".join([*kept, f"{name}={value}"] if value else kept))


def _set(tree: Tree, number: int, feature: str, value: str | None) -> None:
    word = tree.words[number - 1]
    if feature == "deprel":
        edits.write_arc(tree, number, word.head, edits.clean_cell(feature, value or BLANK))
    elif feature in COLUMNS:
        edits.set_cell(tree, word, feature, value or BLANK)
    elif feature == "syntactic":
        if value not in ("yes", "no", None):
            raise UserError("syntactic is yes or no.")
        set_syntactic(word, None if value is None else value == "yes")
    else:
        _set_item(tree, word, feature, value)


class _Arc(NamedTuple):
    """A named edge as it was matched. It stays that edge when its dependent gets another head."""

    head: Word | None
    dependent: Word
    deprel: str


class _Rewrite:
    """One match. Words are held as objects, since a split or a merge changes their numbers. None is the anchor."""

    def __init__(self, tree: Tree, request: Request, match: Mapping[str, int]) -> None:
        by_number: list[Word | None] = [None, *tree.words]
        self.tree, self.commands = tree, request.commands
        self.words = {node: by_number[number] for node, number in match.items()}
        self.arcs = {
            edge: _Arc(by_number[word.head or 0], word, word.deprel)
            for edge, node in request.pattern.edges.items()
            if (word := self.words[node])
        }

    def _place(self, word: Word | None) -> int | None:
        """None for a word that has been merged or split."""
        return next((n for n, other in enumerate(self.tree.words, 1) if other is word), None) if word else 0

    def _number(self, node: str, *, may_be_anchor: bool = False) -> int:
        number = self._place(self.words[node])
        if number is None or not (number or may_be_anchor):
            raise UserError(f"{node} is the anchor, or has been merged.")
        return number

    def _value(self, given: str | Field | None) -> str | None:
        if not isinstance(given, Field):
            return given
        if given.node in self.arcs:
            return self.arcs[given.node].deprel
        column = WordTable.of([self.tree]).column(given.feature)
        return column.values[int(column.codes[self._number(given.node, may_be_anchor=True) - 1])]

    def _is_in_tree(self, arc: _Arc) -> bool:
        return (arc.dependent.head, arc.dependent.deprel) == (self._place(arc.head), arc.deprel)

    def _refuse_cycle(self) -> None:
        """Not after each command: in Grew, an edge may be reversed by adding first and deleting afterwards."""
        if cycle := find_cycle([word.head for word in self.tree.words]):
            forms = ", ".join(f"“{self.tree.words[number - 1].form}”" for number in cycle)
            raise edits.CycleError(f"That would make a cycle of {forms}.")

    def _change_edge(self, command: Command) -> None:
        """As in Grew, a command on an edge that is not there does nothing."""
        arc = self.arcs[command.node]
        number = self._place(arc.dependent) if self._is_in_tree(arc) else None
        if command.action == "set":
            deprel = edits.clean_cell("deprel", self._value(command.value) or BLANK)
            self.arcs[command.node] = arc._replace(deprel=deprel)
            if number:
                edits.write_arc(self.tree, number, arc.dependent.head, deprel)
        elif number:
            edits.write_arc(self.tree, number, None, arc.deprel)

    def _change_word(self, command: Command) -> None:
        tree, number, value = self.tree, self._number(command.node), self._value(command.value)
        other = self._number(command.other, may_be_anchor=True) if command.other in self.words else 0
        word = tree.words[number - 1]
        match command.action:
            case "set":
                _set(tree, number, command.feature, value)
            case "attach":
                edits.write_arc(tree, number, other, edits.clean_cell("deprel", value or word.deprel))
            case "detach" if word.head == other and value in (None, word.deprel):
                edits.write_arc(tree, number, None, word.deprel)
            case "shift":
                matched = set(map(self._place, self.words.values()))
                for child, each in enumerate(tree.words, 1):
                    if each.head == number and child not in matched:
                        edits.write_arc(tree, child, other, each.deprel)
            case "merge":
                self._refuse_cycle()
                token_edits.merge(tree, number, other)
                self.words[command.node] = tree.words[number - 1]
            case "split":
                cuts = cut_points(word.form)
                fits = matches_regex([word.form[cut:] for cut in cuts], value or "")
                token_edits.split(tree, number, [cut for cut, fit in zip(cuts, fits, strict=True) if fit][:1])
                self.words[command.node], self.words[command.other] = tree.words[number - 1 : number + 1]

    def run(self) -> None:
        """A match that has lost a word to an earlier one is passed over."""
        if None in map(self._place, self.words.values()):
            return
        for command in self.commands:
            if command.node in self.arcs:
                self._change_edge(command)
            else:
                self._change_word(command)
        self._refuse_cycle()


def rewrite(tree: Tree, request: Request, matches: Iterable[Mapping[str, int]]) -> None:
    """In place, one match after another. After an error, the tree is of no use."""
    # All are bound first, while the words still have the numbers that were matched.
    bound = [_Rewrite(tree, request, match) for match in matches]
    for each in bound:
        each.run()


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
            if isinstance(result, Tree):
                current[index] = result
    return current
