"""Carries out a request's commands on the words that it matched."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from treecreeper.errors import UserError
from treecreeper.ud.editing import edits, token_edits
from treecreeper.ud.editing.numbering import enhanced_arcs, nodes, set_enhanced_arcs
from treecreeper.ud.kinds import set_syntactic
from treecreeper.ud.patterns import features
from treecreeper.ud.patterns.enhanced import EnhancedTable, table_for
from treecreeper.ud.patterns.features import ENHANCED, cells_of, item_name, item_value
from treecreeper.ud.patterns.matching import Deadline, Match, by_tree, find
from treecreeper.ud.patterns.regexes import matches_regex
from treecreeper.ud.patterns.request import Command, Field, Request
from treecreeper.ud.patterns.table import WordTable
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


def _set(tree: Tree, node: Word, feature: str, value: str | None) -> None:
    if feature in features.CELLS:
        edits.set_cell(tree, node, feature, value or BLANK)
    elif feature == "syntactic":
        if value not in ("yes", "no", None):
            raise UserError("syntactic is yes or no.")
        set_syntactic(node, None if value is None else value == "yes")
    else:
        _set_item(tree, node, feature, value)


class _Arc(NamedTuple):
    """A named edge stays this arc when its dependent gets another head. A head of None is the anchor."""

    head: Word | None
    dependent: Word
    label: str


class _Rewrite:
    """One match. Nodes are held as objects, since a split or a merge changes their ids. None is the anchor."""

    def __init__(self, tree: Tree, request: Request, match: Match) -> None:
        self.tree, self.request = tree, request
        by_id: dict[str, Word] = dict(nodes(tree))
        self.nodes: dict[str, Word | None] = {}
        self.arcs: dict[str, _Arc] = {}
        for name, at in match.items():
            if name not in request.pattern.edges:
                self.nodes[name] = by_id.get(str(at))
            elif isinstance(at, int):
                word = tree.words[at - 1]
                self.arcs[name] = _Arc(by_id.get(str(word.head)), word, word.deprel)
            else:
                head, target, label = at.split(" ", 2)
                self.arcs[name] = _Arc(by_id.get(head), by_id[target], label)
        # What was looked up in the lexicons, before any command changes it.
        self.looked_up = [(each, self._feature(each.field)) for each in request.pattern.look_ups]
        self.text_forms: dict[str, str | None] = {}

    def _id(self, node: Word | None) -> str | None:
        """None for a word that has been merged or split."""
        return next((name for name, other in nodes(self.tree) if other is node), None) if node else "0"

    def _number(self, node: Word | None, *, may_be_anchor: bool = False) -> int:
        own_id = self._id(node)
        if own_id is None or "." in own_id or (own_id == "0" and not may_be_anchor):
            raise UserError("A command needs a word, and has the anchor, an empty node or one that has been merged.")
        return int(own_id)

    def _feature(self, field: Field) -> str | None:
        if arc := self.arcs.get(field.variable):
            return arc.label if field.feature == "label" else features.label_parts(arc.label).get(field.feature)
        node = self.nodes.get(field.variable)
        own_id = self._id(node)
        # A table of the tree takes far longer than the rest of a command.
        if node and own_id and field.feature in features.CELLS and getattr(node, field.feature) != BLANK:
            return str(getattr(node, field.feature))
        table = WordTable.of([self.tree])
        table = EnhancedTable(table) if self.tree.empty_nodes else table
        codes, values = table.column(field.feature)
        return next((values[codes[row]] for row in range(table.size) if str(table.id_of(row)) == own_id), None)

    def _from_lexicon(self, name: str, column: str) -> str:
        wanted = [(each.column, each.equal, value) for each, value in self.looked_up if each.lexicon == name]
        found = sorted({row[column] for row in self.request.lexicons[name].rows_with(wanted)})
        if len(found) != 1:
            raise UserError(f"The lexicon {name} gives {len(found)} values of {column} here: {', '.join(found[:5])}.")
        return found[0]

    def _part(self, part: str | Field) -> str | None:
        if isinstance(part, str):
            return part
        return self._from_lexicon(*part) if part.variable in self.request.lexicons else self._feature(part)

    def _value(self, command: Command) -> str | None:
        parts = [self._part(part) for part in command.value]
        if len(parts) > 1 and None in parts:
            raise UserError("A feature that + would join is missing.")
        return "".join(filter(None, parts)) or None

    def _has(self, arc: _Arc) -> bool:
        head = self._id(arc.head)
        if head is None or self._id(arc.dependent) is None:
            return False
        if arc.label.startswith(ENHANCED):
            return (head, arc.label.removeprefix(ENHANCED)) in enhanced_arcs(arc.dependent)
        return (str(arc.dependent.head), arc.dependent.deprel) == (head, arc.label)

    def _add(self, arc: _Arc) -> None:
        """A basic arc takes the place of the dependent's old one."""
        deprel = edits.clean_cell("deprel", arc.label.removeprefix(ENHANCED))
        if arc.label.startswith(ENHANCED):
            arcs = [*enhanced_arcs(arc.dependent), (self._id(arc.head), deprel)]
            if arc.dependent.deps != BLANK and len(arcs) == 1:
                raise UserError(f"DEPS of “{arc.dependent.form}” holds notes, which an arc would replace.")
            edits.set_cell(self.tree, arc.dependent, "deps", "|".join(f"{head}:{label}" for head, label in arcs))
        else:
            edits.write_arc(self.tree, self._number(arc.dependent), self._number(arc.head, may_be_anchor=True), deprel)

    def _remove(self, arc: _Arc) -> None:
        """As in Grew, deleting an edge that is not there does nothing."""
        if not self._has(arc):
            return
        if arc.label.startswith(ENHANCED):
            gone = self._id(arc.head), arc.label.removeprefix(ENHANCED)
            set_enhanced_arcs(arc.dependent, [each for each in enhanced_arcs(arc.dependent) if each != gone])
        else:
            edits.write_arc(self.tree, self._number(arc.dependent), None, arc.label)

    def _relabel(self, name: str, feature: str, value: str | None) -> None:
        old = self.arcs[name]
        label = (
            value if feature == "label" else features.joined_label(features.label_parts(old.label) | {feature: value})
        )
        new = self.arcs[name] = old._replace(label=label or BLANK)
        if self._has(old):
            if ENHANCED in (old.label[:2], new.label[:2]):
                self._remove(old)
            self._add(new)

    def _set(self, name: str, feature: str, value: str | None) -> None:
        tree, node = self.tree, self.nodes[name]
        # Nothing is written of the anchor.
        if node is None:
            return
        if self._id(node) is None:
            raise UserError(f"{name} has been merged.")
        if feature == "deprel":
            edits.write_arc(tree, self._number(node), node.head, edits.clean_cell(feature, value or BLANK))
        elif feature == "textform":
            self.text_forms[name] = value
            if value == BLANK:
                token_edits.make_multiword(tree, max(1, self._number(node) - 1), self._number(node))
        elif (
            feature == "form"
            and "." not in str(self._id(node))
            and not token_edits.multiword_at(tree, self._number(node))
        ):
            raise UserError("A form can be changed only inside a multiword token, as the text must stay.")
        else:
            _set(tree, node, feature, value)

    def _refuse_cycle(self) -> None:
        """Not after each command: in Grew, an edge may be reversed by adding first and deleting afterwards."""
        if cycle := find_cycle([word.head for word in self.tree.words]):
            forms = ", ".join(f"“{self.tree.words[number - 1].form}”" for number in cycle)
            raise edits.CycleError(f"That would make a cycle of {forms}.")

    def _retokenize(self, command: Command) -> None:
        tree, number = self.tree, self._number(self.nodes[command.node])
        if command.action == "split":
            form = tree.words[number - 1].form
            cuts = cut_points(form)
            fits = matches_regex([form[cut:] for cut in cuts], str(command.value[0]))
            token_edits.split(tree, number, [cut for cut, fit in zip(cuts, fits, strict=True) if fit][:1])
            self.nodes[command.node], self.nodes[command.other] = tree.words[number - 1 : number + 1]
        elif command.action == "merge":
            self._refuse_cycle()
            token_edits.merge(tree, number, self._number(self.nodes[command.other]))
            self.nodes[command.node] = tree.words[number - 1]
        else:
            token_edits.make_multiword(tree, number, self._number(self.nodes[command.other]))

    def _shift(self, old: Word | None, new: Word | None) -> None:
        head, matched = self._number(old, may_be_anchor=True), set(map(id, self.nodes.values()))
        for word in self.tree.words:
            if word.head == head and id(word) not in matched:
                self._add(_Arc(new, word, word.deprel))

    def _run(self, command: Command) -> None:
        name, value = command.node, self._value(command)
        match command.action:
            case "set" if name in self.arcs:
                self._relabel(name, command.feature, value)
            case "set":
                self._set(name, command.feature, value)
            case "detach" if name in self.arcs:
                self._remove(self.arcs[name])
            case "attach" | "detach":
                if not (dependent := self.nodes[name]):
                    raise UserError(f"{name} is the anchor, which has no head. [upos] or [form<>__0__] leaves it out.")
                arc = _Arc(self.nodes[command.other], dependent, value or dependent.deprel)
                (self._add if command.action == "attach" else self._remove)(arc)
            case "shift":
                self._shift(self.nodes[name], self.nodes[command.other])
            case _:
                self._retokenize(command)

    def run(self) -> None:
        """A match that has lost a word to an earlier one is passed over."""
        if None in map(self._id, self.nodes.values()):
            return
        for command in self.request.commands:
            self._run(command)
        self._refuse_cycle()
        for name, wanted in self.text_forms.items():
            if (written := self._feature(Field(name, "textform"))) != wanted:
                raise UserError(f"The text has “{written}” there, and a textform cannot change it to “{wanted}”.")


def rewrite(tree: Tree, request: Request, matches: Iterable[Match]) -> None:
    """In place, one match after another. After an error, the tree is of no use."""
    # All are bound first, while the words still have the numbers that were matched.
    bound = [_Rewrite(tree, request, match) for match in matches]
    for each in bound:
        each.run()


def rewritten(table: WordTable, request: Request, deadline: Deadline) -> dict[int, Tree | UserError]:
    """By its index, each tree that the commands change, or why they cannot be carried out on it."""
    table, found = table_for(request, table), defaultdict(list)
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
