"""Runs the network over tokenized trees and fills in their blank cells."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from treecreeper.parser import hardware
from treecreeper.parser.batching import batches
from treecreeper.parser.card import Card
from treecreeper.parser.encoders.encoder import pieces_of
from treecreeper.parser.graph.network import BatchScores, Network
from treecreeper.parser.graph.voting import Partner, Vote
from treecreeper.parser.lemmas import apply_rule
from treecreeper.parser.suggestions.decoding import are_trees, best_tree
from treecreeper.parser.suggestions.probabilities import RELATION_CHOICES, Probabilities
from treecreeper.parser.vocabulary import Vocabulary
from treecreeper.ud.editing.edits import JOINING_RELATION, UNSPECIFIED_RELATION
from treecreeper.ud.tree import BLANK, Tree, Word

# Arc scores grow with the square of the length, so longer posts are parsed in windows.
WINDOW = 300
_SENTENCE_ENDS = frozenset(".!?…।")
# Scoring the relations of all arcs takes more memory than scoring one for each word.
_PROBABILITY_BATCH_SHARE = 0.5


def _windows(tree: Tree) -> list[tuple[int, int]]:
    edges = [0]
    while len(tree.words) - edges[-1] > WINDOW:
        ends = range(edges[-1] + WINDOW, edges[-1] + WINDOW // 2, -1)
        edges.append(next((end for end in ends if tree.words[end - 1].form[-1] in _SENTENCE_ENDS), ends[0]))
    return list(zip(edges, [*edges[1:], len(tree.words)], strict=True))


class Predictor:
    def __init__(self, network: Network, vocabulary: Vocabulary, card: Card) -> None:
        self.network, self.vocabulary, self.card = network, vocabulary, card
        self.partner: Partner | None = None

    def read(self, trees: Sequence[Tree], batch_share: float = 1) -> Iterator[tuple[list[int], BatchScores]]:
        """Each batch's places among the trees, and its logits."""
        encoder, sentences = self.network.encoder, [*map(pieces_of, trees)]
        features = encoder.prepare(sentences) if sentences else []
        for batch in batches([*map(encoder.size, features)], int(encoder.batch_budget * batch_share)):
            scores = self.network.read([features[i] for i in batch])
            yield batch, Vote(scores, self.partner, [sentences[i] for i in batch]) if self.partner else scores

    @torch.inference_mode()
    def fill(
        self, trees: Sequence[Tree], *, single_root: bool, with_probabilities: bool = False
    ) -> list[Probabilities | None]:
        """Annotate the trees in place, around the cells that they have. A tree past `WINDOW` has no probabilities."""
        found: list[Probabilities | None] = [None] * len(trees)
        short = [index for index, tree in enumerate(trees) if len(tree.words) <= WINDOW]
        with hardware.threads(self.network.encoder.threads):
            batch_share = _PROBABILITY_BATCH_SHARE if with_probabilities else 1
            for batch, scores in self.read([trees[index] for index in short], batch_share):
                sentences = [trees[short[i]].words for i in batch]
                arcs = self._calibrated(scores.arcs(), "head").log_softmax(-1)
                self._write(sentences, scores, _decode(sentences, arcs.cpu().numpy(), single_root=single_root))
                if with_probabilities:
                    for i, probabilities in zip(batch, self._probabilities(scores, arcs), strict=True):
                        found[short[i]] = probabilities
        for tree in trees:
            if len(tree.words) > WINDOW:
                self._fill_long(tree, single_root=single_root)
        return found

    def _fill_long(self, tree: Tree, *, single_root: bool) -> None:
        windows = _windows(tree)
        parts = [Tree(tree.words[start:end]).without_annotation() for start, end in windows]
        self.fill(parts, single_root=single_root)
        for (start, _), part in zip(windows, parts, strict=True):
            for number, guess in enumerate(part.words, start + 1):
                word = tree.words[number - 1]
                for column in ("lemma", "upos", "xpos", "feats"):
                    if getattr(word, column) == BLANK:
                        setattr(word, column, getattr(guess, column))
                if word.head is None:
                    head = start + guess.head if guess.head else 0
                    word.head = 0 if number in tree.ancestors(head) else head
                if word.deprel == BLANK and not word.head:
                    word.deprel = self.vocabulary.deprel[0]
                elif word.deprel == BLANK:
                    word.deprel = guess.deprel if guess.head else UNSPECIFIED_RELATION
        if single_root:
            first, *others = tree.roots
            for number in others:
                tree.words[number - 1].head, tree.words[number - 1].deprel = first, JOINING_RELATION

    def _calibrated(self, logits: Tensor, column: str) -> Tensor:
        return logits / self.card.temperatures.get(column, 1)

    def _write(self, sentences: list[list[Word]], scores: BatchScores, heads: NDArray[np.int64]) -> None:
        names = self.vocabulary

        def best(logits: Tensor) -> list[list[int]]:
            # NumPy's argmax is vectorised along rows, and torch's is not.
            ids: list[list[int]] = logits.cpu().numpy().argmax(-1).tolist()
            return ids

        relations = best(scores.relations(scores.tensor(heads)[..., None])[:, :, 0])
        absent = np.zeros_like(heads).tolist()
        order = "upos", "lemma", "feats", "xpos"
        columns = [best(scores.tags(column)) if names.labels(column) else absent for column in order]
        upos_names, feats_names, xpos_names = names.upos or [BLANK], names.feats or [BLANK], names.xpos or [BLANK]
        rules, relation_names = names.lemma, names.deprel
        for rows in zip(sentences, heads.tolist(), relations, *columns, strict=True):
            for word, head, deprel, upos, lemma, feats, xpos in zip(*rows, strict=False):
                word.head = head
                if word.deprel == BLANK:
                    word.deprel = relation_names[deprel]
                if word.upos == BLANK:
                    word.upos = upos_names[upos]
                    # Beside a given tag, a blank FEATS means that the word has none.
                    if word.feats == BLANK:
                        word.feats = feats_names[feats]
                if word.lemma == BLANK and rules:
                    word.lemma = apply_rule(word.reading, rules[lemma])
                if word.xpos == BLANK:
                    word.xpos = xpos_names[xpos]

    @cached_property
    def _tag_given_relation(self) -> NDArray[np.float32]:
        names = self.vocabulary
        counts = np.array(
            [[names.tags_by_relation.get(deprel, {}).get(tag, 0) for tag in names.upos] for deprel in names.deprel],
            np.float32,
        )
        shares: NDArray[np.float32] = counts / counts.sum(axis=1, keepdims=True).clip(1)
        return shares

    def _probabilities(self, scores: BatchScores, arcs: Tensor) -> list[Probabilities]:
        names = self.vocabulary
        every_head = torch.arange(arcs.shape[-1], device=arcs.device).expand_as(arcs)
        relations = self._calibrated(scores.relations(every_head), "deprel").softmax(-1)
        shares, ids = _likeliest(relations.cpu().numpy())
        tags = self._calibrated(scores.tags("upos"), "upos").softmax(-1) if names.upos else arcs[..., :0]
        heads, tag_shares = arcs.exp().cpu().numpy(), tags.cpu().numpy()
        return [
            Probabilities(
                names.upos,
                names.deprel,
                heads[i, :n, : n + 1],
                tag_shares[i, :n],
                ids[i, :n, : n + 1],
                shares[i, :n, : n + 1],
                self._tag_given_relation,
            )
            for i, n in enumerate(scores.lengths)
        ]


def _likeliest(relations: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Like `topk`, and several times as quick for so few choices. It overwrites `relations`."""
    shares, ids = [], []
    for _ in range(RELATION_CHOICES):
        ids.append(best := relations.argmax(-1, keepdims=True))
        shares.append(np.take_along_axis(relations, best, -1))
        np.put_along_axis(relations, best, 0, -1)
    return np.concatenate(shares, -1), np.concatenate(ids, -1)


def _decode(sentences: list[list[Word]], arcs: NDArray[np.float32], *, single_root: bool) -> NDArray[np.int64]:
    """Each word's best head, and the tree algorithm only where those are no tree or some heads are given."""
    heads: NDArray[np.int64] = arcs.argmax(-1)
    for row, words in zip(heads, sentences, strict=True):
        row[len(words) :] = 1
    for i, (words, sound) in enumerate(zip(sentences, are_trees(heads, single_root=single_root).tolist(), strict=True)):
        given = {number: word.head for number, word in enumerate(words, 1) if word.head is not None}
        if given or not sound:
            count = len(words)
            heads[i, :count] = best_tree(arcs[i, :count, : count + 1], single_root=single_root, fixed=given)
    return heads
