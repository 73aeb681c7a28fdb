"""The tokenizer's and the parser's networks, from a model's weights and the graphs for its sizes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.batching import batches
from treecreeper.parser.card import Card
from treecreeper.parser.encoders.pieces import hashed_rows, number_types, pieces_of
from treecreeper.parser.graph.prediction import Predictor
from treecreeper.parser.graph.scores import Logits, Scores
from treecreeper.parser.recipe import HashedSettings, TokenizerSettings
from treecreeper.parser.runtime.quantisation import Weights, quantised, under
from treecreeper.parser.runtime.session import Graph
from treecreeper.parser.tokenizing.decoding import count_classes
from treecreeper.parser.vocabulary import Vocabulary
from treecreeper.ud.tree import Tree

Vectors = NDArray[np.float32]
# Few enough for the arrays to stay in the processor's cache.
_BATCH_WORDS, _SUMMED_AT_ONCE = 1024, 16384


def _floats(weights: Weights) -> Weights:
    """But for the tables, of which few rows are needed."""
    return {name: value.astype(np.float32) for name, value in weights.items() if ".embedding." not in name}


def _require_shape(name: str, found: tuple[int, ...], wanted: tuple[int, ...]) -> None:
    if found != wanted:
        raise ValueError(f"{name} has the shape {found}, where its card and vocabulary call for {wanted}")


class _Table:
    """Like `nn.EmbeddingBag`. A compact model has a scale for each row."""

    def __init__(self, weights: Weights, settings: TokenizerSettings | HashedSettings) -> None:
        self.rows, self.scales = weights["weight"], weights.get("scales")
        _require_shape("an embedding table", self.rows.shape, (settings.rows, settings.embedding))
        if self.scales is not None:
            _require_shape("an embedding table's scales", self.scales.shape, (settings.rows, 1))

    def _sums(self, ids: NDArray[np.int32]) -> Vectors:
        rows = self.rows.take(ids, axis=0)
        if self.scales is None:
            return np.asarray(rows.sum(0, np.float32))
        return np.asarray(np.einsum("fiw,fi->iw", rows.astype(np.float32), self.scales[ids, 0]), np.float32)

    def sums(self, ids: NDArray[np.int32]) -> Vectors:
        """[..., features] to [..., width]"""
        # NumPy is slow to widen halves. Once as many rows are wanted as the table has, it pays to widen them all.
        if self.rows.dtype == np.float16 and ids.size > len(self.rows):
            self.rows = self.rows.astype(np.float32)
        by_feature, step = ids.reshape(-1, ids.shape[-1]).T, _SUMMED_AT_ONCE // self.rows.shape[1]
        parts = [self._sums(by_feature[:, start : start + step]) for start in range(0, by_feature.shape[1], step)]
        return np.concatenate(parts).reshape(*ids.shape[:-1], -1)


class TokenizerNetwork:
    def __init__(self, graphs: Path, settings: TokenizerSettings, weights: Weights) -> None:
        floats = _floats({name: value for name, value in weights.items() if name.startswith("tokenizer.")})
        _require_shape("tokenizer.output", floats["tokenizer.output.bias"].shape, (count_classes(settings),))
        self.table = _Table(_floats(under("tokenizer.embedding", weights)), settings)
        recurrent = {name: value for name, value in floats.items() if name.startswith("tokenizer.lstm.")}
        self.graph = Graph(graphs / "tokenizer.onnx", floats, recurrent)

    def __call__(self, features: NDArray[np.int32]) -> Logits:
        return self.graph(units=self.table.sums(features))[0]


@dataclass
class _BatchScores:
    network: "RuntimePredictor"
    arc_logits: Logits
    # As in `Views`.
    as_dependent: Vectors
    as_head: Vectors
    to_tag: Vectors

    def __post_init__(self) -> None:
        sentences, words, _ = self.arc_logits.shape
        self.lengths = [words] * sentences
        self.columns: Collection[str] = self.network.tag_layers

    def arcs(self) -> Logits:
        return self.arc_logits

    def relations(self, heads: NDArray[np.int64]) -> Logits:
        step = max(1, _BATCH_WORDS // heads[0].size)
        parts = [
            self.network.relations(as_dependent=self.as_dependent[rows], as_head=self.as_head[rows], heads=heads[rows])
            for rows in (slice(start, start + step) for start in range(0, len(heads), step))
        ]
        return np.concatenate([logits for (logits,) in parts])

    def tags(self, column: str) -> Logits:
        sentences, words, width = self.to_tag.shape
        (logits,) = self.network.tags(words=self.to_tag.reshape(-1, width), **self.network.tag_layers[column])
        return logits.reshape(sentences, words, -1)

    def only(self, rows: list[int]) -> Scores:
        arrays = self.arc_logits, self.as_dependent, self.as_head, self.to_tag
        return _BatchScores(self.network, *(array[rows] for array in arrays))


class RuntimePredictor(Predictor):
    def __init__(self, graphs: Path, card: Card, vocabulary: Vocabulary, weights: Weights) -> None:
        super().__init__(vocabulary, card)
        settings, floats = card.recipe.encoder, _floats(weights)
        assert isinstance(settings, HashedSettings)
        self.table = _Table(under("encoder.embedding", weights), settings)
        layers = {
            column: f"heads.tag_outputs.{column}" for column in vocabulary.tag_columns if vocabulary.labels(column)
        }
        for column, layer in (layers | {"deprel": "heads.relation_output"}).items():
            _require_shape(layer, floats[f"{layer}.bias"].shape, (len(vocabulary.labels(column)),))
        self.tag_layers = {
            column: {f"layer.{name}": floats[f"{layer}.{name}"] for name in ("weight", "bias")}
            for column, layer in layers.items()
        }
        self.encoder = Graph(graphs / "encoder.onnx", floats, quantised(floats, settings.layers))
        self.relations = Graph(graphs / "relations.onnx", floats)
        self.tags = Graph(graphs / "tags.onnx", {})

    def scored(self, trees: Sequence[Tree]) -> Iterator[tuple[list[int], Scores]]:
        if not trees:
            return
        types, places, ranges = number_types([*map(pieces_of, trees)])
        vectors = self.table.sums(hashed_rows(types, len(self.table.rows)))
        type_of_word, (starts, ends) = np.array(places), np.array(ranges).T
        lengths = (ends - starts).tolist()
        for batch in batches(lengths, _BATCH_WORDS):
            # [words, sentences]
            members = starts[batch] + np.arange(lengths[batch[0]])[:, None]
            yield batch, _BatchScores(self, *self.encoder(words=vectors.take(type_of_word[members], axis=0)))
