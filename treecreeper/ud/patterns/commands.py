"""Reads the items of a `commands` block."""

from collections.abc import Mapping

from lark import Token

from treecreeper.ud.patterns import features
from treecreeper.ud.patterns.clauses import edge_feature, lexicon_column, node_feature
from treecreeper.ud.patterns.grammar import Item, refusal, regex_of, value_of
from treecreeper.ud.patterns.lexicons import Lexicon
from treecreeper.ud.patterns.request import Clause, Command, Field

_OF_LABELS = ("label", "1", "2", "deep")
_FIXED = ("kind", "SpaceAfter", "SpacesAfter", features.PLACE)


class CommandReader:
    def __init__(self, pattern: Clause, lexicons: Mapping[str, Lexicon]) -> None:
        self.edges, self.lexicons = pattern.edges, lexicons
        self.nodes = set(pattern.tests) - pattern.edges

    def _node(self, token: Token) -> str:
        if (name := token.partition(".")[0]) not in self.nodes:
            raise refusal(token, f"the pattern has no node {name}.")
        return name

    def _field(self, token: Token) -> Field:
        name, feature = token.split(".")
        if name in self.edges:
            return Field(name, edge_feature(token, feature, _OF_LABELS))
        return Field(self._node(token), node_feature(token, feature))

    def _part(self, token: Token) -> str | Field:
        return value_of(token) if token.type != "FIELD" else lexicon_column(token, self.lexicons) or self._field(token)

    def read(self, item: Item) -> Command:
        first, *rest = item.children
        match item.data:
            case "assign" | "del_feat":
                name, feature = self._field(first)
                if features.item_name(feature) in _FIXED or "/" in feature:
                    raise refusal(first, f"{feature} cannot be changed.")
                return Command("set", name, feature=feature, value=tuple(map(self._part, rest)))
            case "del_edge" if not rest[-1]:
                if first not in self.edges:
                    raise refusal(first, f"the pattern has no edge {first}.")
                return Command("detach", str(first))
            case "add_edge" | "del_edge":
                label, target = rest
                value = (value_of(label),) if label else ()
                if item.data == "add_edge":
                    return Command("attach", self._node(target), self._node(first), value=value)
                return Command("detach", self._node(target), self._node(first), value=value)
            case "split":
                regex, new = rest
                if new in self.edges:
                    raise refusal(new, f"the name {new} is taken.")
                command = Command("split", self._node(first), str(new), value=(regex_of(regex),))
                self.nodes.add(str(new))
                return command
            case _:
                return Command(str(item.data), self._node(first), self._node(rest[0]))  # type: ignore[arg-type]
