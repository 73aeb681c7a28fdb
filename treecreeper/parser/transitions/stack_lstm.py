"""The stack-LSTM parser (Dyer et al. 2015; Ballesteros et al. 2015), batched across sentences.

Parsing goes step by step (`ParserState`). Where the actions are known, as in training, vectors that do not depend on
each other are computed together, level by level (`forward`). Both give the same scores.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from treecreeper.parser.batching import Indices, padded
from treecreeper.parser.encoders.character_encoder import CharacterEncoder
from treecreeper.parser.encoders.encoder import Features
from treecreeper.parser.graph.scores import IMPOSSIBLE
from treecreeper.parser.recipe import TransitionSettings
from treecreeper.parser.transitions.arc_hybrid import SHIFT, Configurations, action_count
from treecreeper.parser.transitions.examples import Paths, TransitionExample
from treecreeper.parser.transitions.wiring import Step, View, Wiring

# The hidden state and the cell of each layer of an LSTM, from the bottom up.
Memory = list[Tensor]
_TOP_OUTPUT = -2


def _rows(table: Tensor, indices: Indices) -> Tensor:
    return table.index_select(0, torch.from_numpy(indices).to(table.device))


def _advance(lstm: nn.LSTM, inputs: Tensor, before: Memory) -> Memory:
    """One step of all layers."""
    after: Memory = []
    for layer, weights in enumerate(lstm.all_weights):
        after += torch.lstm_cell(inputs, before[2 * layer : 2 * layer + 2], *weights)
        inputs = after[_TOP_OUTPUT]
    return after


def _levels(first: int, made: NDArray[np.bool_], *sources: Indices) -> Iterator[Indices]:
    """Group the rows that are made, [steps, sentences], so that the sources of each are in earlier groups."""
    level = np.zeros(first + made.size, np.int64)
    by_step = level[first:].reshape(made.shape)
    for step, wanted in enumerate(made):
        by_step[step] = (np.maximum.reduce([level[source[step]] for source in sources]) + 1) * wanted
    for number in range(1, level.max() + 1):
        yield padded(np.flatnonzero(by_step == number))


class StackLSTM(nn.Module):
    def __init__(self, encoder: CharacterEncoder, settings: TransitionSettings, relations: int) -> None:
        super().__init__()
        self.encoder, self.relations = encoder, relations
        width, hidden = encoder.width, settings.hidden
        self.end = nn.Parameter(torch.randn(width))
        self.actions = nn.Embedding(action_count(relations), settings.action)
        self.stack, self.buffer, self.history = (
            nn.LSTM(inputs, hidden, settings.layers) for inputs in (width, width, settings.action)
        )
        self.composition = nn.Linear(2 * width + settings.action, width)
        self.dropout = nn.Dropout(settings.dropout)
        self.state = nn.Linear(3 * hidden + width, settings.state)
        self.output = nn.Linear(settings.state, action_count(relations))

    def read(self, batch: Sequence[Features], auxiliary: Sequence[bool]) -> tuple[Tensor, Tensor]:
        """The first items, and the buffer LSTM's output at each of them, in the order that `Wiring` gives."""
        words = self.encoder(batch, auxiliary)
        count, longest, width = words.shape
        backwards = (np.array([len(features) for features in batch]) - 1 - np.arange(longest)[:, None]).clip(0)
        ordered = _rows(words.flatten(0, 1), (np.arange(count) * longest + backwards).ravel())
        items = torch.cat([self.end.expand(count, width), ordered])
        return items, self.buffer(items.view(longest + 1, count, width))[0].flatten(0, 1)

    def compose(self, head: Tensor, dependent: Tensor, actions: Indices) -> Tensor:
        """The action gives the arc's relation and direction."""
        composed: Tensor = self.composition(torch.cat([head, dependent, _rows(self.actions.weight, actions)], -1))
        return head + composed.tanh()

    def empty(self, count: int) -> Memory:
        return [self.end.new_zeros(count, self.stack.hidden_size)] * (2 * self.stack.num_layers)

    def decide(self, parts: list[Tensor], allowed: NDArray[np.bool_]) -> Tensor:
        logits: Tensor = self.output(self.state(self.dropout(torch.cat(parts, -1))).relu()).float()
        return logits + torch.from_numpy(~allowed * np.float32(IMPOSSIBLE)).to(logits.device)

    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool], actions: Indices, at: Indices) -> Tensor:
        """The logits along the actions [steps, sentences], at some places of that grid: [places, actions]."""
        wiring = Wiring(Configurations([len(features) for features in batch], self.relations))
        walk = [(wiring.configurations.allowed(), wiring.view(), wiring.apply(row)) for row in actions]
        allowed, views, taken = zip(*walk, strict=True)
        view = View(*(np.ravel(part)[at] for part in zip(*views, strict=True)))
        steps = Step(*map(np.stack, zip(*taken, strict=True)))
        words, buffer = self.read(batch, auxiliary)
        items, item_rows = self._all_items(words, steps)
        stack, node_rows = self._all_nodes(items, item_rows, steps)
        before = np.concatenate([np.full_like(actions[:1], SHIFT), actions[:-1]])
        history = self.history(_rows(self.actions.weight, before.ravel()).view(*before.shape, -1))[0].flatten(0, 1)
        parts = [
            _rows(stack, node_rows[view.node]),
            _rows(buffer, view.front),
            _rows(items, item_rows[view.front_item]),
            _rows(history, at),
        ]
        return self.decide(parts, np.concatenate(allowed)[at])

    def _all_items(self, words: Tensor, steps: Step) -> tuple[Tensor, Indices]:
        """The table of the items that are needed, and each item's row in it."""
        table, rows = words, np.arange(len(words) + steps.composed.size)
        for level in _levels(len(words), steps.composed, steps.head_item, steps.dependent_item):
            ends = rows[np.concatenate([steps.head_item.take(level), steps.dependent_item.take(level)])]
            head, dependent = _rows(table, ends).chunk(2)
            rows[len(words) + level] = len(table) + np.arange(len(level))
            table = torch.cat([table, self.compose(head, dependent, steps.action.take(level))])
        return table, rows

    def _all_nodes(self, items: Tensor, item_rows: Indices, steps: Step) -> tuple[Tensor, Indices]:
        """The stack LSTM's output at the nodes that are needed, and each node's row. A level is a depth."""
        levels = list(_levels(1, steps.pushed, steps.node_below))
        inputs = _rows(items, item_rows[steps.pushed_item.take(np.concatenate(levels))])
        memory, rows, first = self.empty(1), np.zeros(1 + steps.pushed.size, np.int64), 0
        outputs = [memory[_TOP_OUTPUT]]
        for level, pushed in zip(levels, torch.split(inputs, [*map(len, levels)]), strict=True):
            below = rows[steps.node_below.take(level)] - first
            first += len(outputs[-1])
            rows[1 + level] = first + np.arange(len(level))
            memory = _advance(self.stack, pushed, [_rows(part, below) for part in memory])
            outputs.append(memory[_TOP_OUTPUT])
        return torch.cat(outputs), rows

    def loss(self, batch: list[TransitionExample]) -> Tensor:
        paths = Paths.draw(batch, SHIFT)
        features, auxiliary = [example.features for example in batch], [example.auxiliary for example in batch]
        return paths.loss(self(features, auxiliary, paths.actions, padded(paths.places)))


class ParserState:
    """One parser's vectors for one batch, while it is parsed."""

    def __init__(self, parser: StackLSTM, batch: Sequence[Features], auxiliary: Sequence[bool], steps: int) -> None:
        self.parser = parser
        words, self.buffer = parser.read(batch, auxiliary)
        self.item_count, self.node_count, room = len(words), 1, steps * len(batch)
        self.items = _with_room(words, room)
        self.nodes = [_with_room(part, room) for part in parser.empty(1)]
        self.history = parser.empty(len(batch))
        self._remember(np.full(len(batch), SHIFT))

    def _remember(self, actions: Indices) -> None:
        self.history = _advance(self.parser.history, _rows(self.parser.actions.weight, actions), self.history)

    def logits(self, view: View, allowed: NDArray[np.bool_]) -> Tensor:
        parts = [
            _rows(self.nodes[_TOP_OUTPUT], view.node),
            _rows(self.buffer, view.front),
            _rows(self.items, view.front_item),
            self.history[_TOP_OUTPUT],
        ]
        return self.parser.decide(parts, allowed)

    def follow(self, step: Step) -> None:
        count = len(step.action)
        head, dependent = _rows(self.items, step.head_item), _rows(self.items, step.dependent_item)
        self.items[self.item_count : self.item_count + count] = self.parser.compose(head, dependent, step.action)
        below = [_rows(part, step.node_below) for part in self.nodes]
        pushed = _advance(self.parser.stack, _rows(self.items, step.pushed_item), below)
        for table, part in zip(self.nodes, pushed, strict=True):
            table[self.node_count : self.node_count + count] = part
        self.item_count += count
        self.node_count += count
        self._remember(step.action)


class StackWalk:
    """One batch, while some of these parsers parse it together."""

    def __init__(
        self, parsers: Sequence[StackLSTM], batch: Sequence[Features], auxiliary: Sequence[bool], single_root: bool
    ) -> None:
        self.state = Configurations([*map(len, batch)], parsers[0].relations, single_root=single_root)
        self.wiring = Wiring(self.state)
        self.parser_states = [ParserState(parser, batch, auxiliary, self.state.steps) for parser in parsers]

    def logits(self) -> list[Tensor]:
        view, allowed = self.wiring.view(), self.state.allowed()
        return [parser_state.logits(view, allowed) for parser_state in self.parser_states]

    def take(self, actions: Indices) -> None:
        step = self.wiring.apply(actions)
        for parser_state in self.parser_states:
            parser_state.follow(step)


def _with_room(rows: Tensor, room: int) -> Tensor:
    table = rows.new_empty(len(rows) + room, rows.shape[1])
    table[: len(rows)] = rows
    return table
