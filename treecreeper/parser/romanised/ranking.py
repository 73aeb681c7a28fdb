"""Learns from spelled posts how much each sign of a candidate, and each word beside it, speaks for it."""

from collections.abc import Iterator, Sequence
from itertools import islice
from operator import mul
from typing import NamedTuple
from zlib import crc32

import torch
from torch import Tensor, nn

from treecreeper.parser import hardware
from treecreeper.parser.aids.classifiers import minimise
from treecreeper.parser.aids.ngrams import EDGE
from treecreeper.parser.progress import Progress, Report
from treecreeper.parser.romanised.candidates import Lists, Proposer
from treecreeper.parser.romanised.evidence import Post

_CUE_ROWS = 1 << 18
# Small networks that are averaged, because any one of them depends much on its seed.
_NETWORKS, _HIDDEN = 4, 16
_FOLDS, _STEPS = 10, 120
# More words than this would take time, and hardly change the weights.
_MOST_WORDS = 40_000
_USUAL_ATTRACTION = 0.3


def _cues(typed: Sequence[str], languages: Sequence[str], place: int, spelling: str) -> list[int]:
    """Rows for the spelling, or its ending, together with the word as typed or with a neighbour."""

    def at(row: Sequence[str], offset: int) -> str:
        return row[place + offset] if 0 <= place + offset < len(row) else EDGE

    word, ending = typed[place], spelling[-1]
    found = [(spelling, ""), (spelling, word), (ending, word[-1]), (ending, word[-2:])]
    found += [(spelling[-2:], word[-2:]), (spelling[:2], word[:2])]
    for side in (-1, 1):
        beside = at(typed, side)
        found += [(spelling, each) for each in (beside, beside[-1:], at(typed, 2 * side), at(languages, side))]
        found += [(ending, beside), (ending, beside[-1:])]
    return [crc32("\t".join(pair).encode(), kind) % _CUE_ROWS for kind, pair in enumerate(found)]


class Option(NamedTuple):
    """One candidate of one word of a sentence."""

    spelling: str
    signs: Sequence[float]
    cues: list[int]
    # To both neighbours, once those are spelled.
    attraction: Sequence[float] = ()


class Slot(NamedTuple):
    """A word that has several options, in a sentence of right spellings or of guessed ones."""

    sentence: list[str]
    place: int
    options: list[Option]
    # What the sentence had there at first.
    meant: str

    def matches(self) -> list[bool]:
        return [each.spelling == self.meant for each in self.options]


def options_at(proposer: Proposer, typed: Sequence[str], languages: Sequence[str], place: int) -> list[Option]:
    candidates = proposer.candidates(typed[place]) if languages[place] == proposer.lists.language else []
    return [Option(*each, _cues(typed, languages, place, each.spelling)) for each in candidates]


def slots_in(proposer: Proposer, sentence: list[str], options: Sequence[list[Option]]) -> Iterator[Slot]:
    around = [EDGE, *sentence, EDGE]

    def placed(option: Option, place: int) -> Option:
        word = option.spelling
        sides = zip(proposer.attraction(around[place], word), proposer.attraction(word, around[place + 2]), strict=True)
        return option._replace(attraction=[*map(sum, sides)])

    for place, own in enumerate(options):
        if len(own) > 1:
            yield Slot(sentence, place, [placed(option, place) for option in own], sentence[place])


def practice_slots(lists: Lists, posts: Sequence[Post], report: Report) -> list[Slot]:
    """Each post is described by the other folds alone, so that it is as new to them as later posts will be."""
    slots: list[Slot] = []
    for fold in range(min(_FOLDS, len(posts))):
        report(Progress("spellings", fold, _FOLDS))
        proposer = Proposer(lists, [post for number, post in enumerate(posts) if number % _FOLDS != fold])
        for post in posts[fold::_FOLDS]:
            if len(slots) < _MOST_WORDS * (fold + 1) / _FOLDS:
                typed, meant, languages = zip(*post, strict=True)
                options = [options_at(proposer, typed, languages, place) for place in range(len(post))]
                slots += [slot for slot in slots_in(proposer, [*meant], options) if any(slot.matches())]
    report(Progress("spellings", _FOLDS, _FOLDS))
    return slots


class Ranker(nn.Module):
    """Its scores are corrections to the usual ones, so that few posts, or none, leave those as they are."""

    mean: Tensor
    spread: Tensor

    def __init__(self, usual_weights: Sequence[float]) -> None:
        super().__init__()
        self.usual_weights, count = usual_weights, len(usual_weights)
        self.cues = nn.Parameter(torch.zeros(_CUE_ROWS))
        self.weights, self.attraction = nn.Parameter(torch.zeros(count)), nn.Parameter(torch.zeros(2))
        self.hidden = nn.Linear(count, _NETWORKS * _HIDDEN)
        self.output = nn.Parameter(torch.zeros(_NETWORKS, _HIDDEN))
        self.register_buffer("mean", torch.zeros(count))
        self.register_buffer("spread", torch.ones(count))

    def attraction_weights(self) -> Tensor:
        return _USUAL_ATTRACTION + self.attraction

    def forward(self, signs: Tensor, rows: Tensor) -> Tensor:
        """[candidates, networks]"""
        scaled = (signs - self.mean) / self.spread
        shared = signs @ signs.new_tensor(self.usual_weights) + scaled @ self.weights
        shared = shared + self.cues.index_select(0, rows.flatten()).view_as(rows).sum(1)
        hidden: Tensor = self.hidden(scaled).tanh().view(-1, _NETWORKS, _HIDDEN)
        return shared[:, None] + (hidden * self.output).sum(-1)

    @torch.inference_mode()
    @hardware.threads(1)
    def scores(self, words: Sequence[list[Option]]) -> list[list[float]]:
        """The score of each word's options, leaving out how well they go with the neighbouring words."""
        signs, rows = [each.signs for word in words for each in word], [each.cues for word in words for each in word]
        found = iter(self(torch.tensor(signs), torch.tensor(rows)).mean(1).tolist() if signs else [])
        return [[*islice(found, len(word))] for word in words]

    def scores_in_place(self, slots: Sequence[Slot]) -> list[list[float]]:
        words, weights = [slot.options for slot in slots], self.attraction_weights().tolist()
        return [
            [own + sum(map(mul, weights, option.attraction)) for own, option in zip(scores, word, strict=True)]
            for scores, word in zip(self.scores(words), words, strict=True)
        ]

    def choose(self, slots: Sequence[Slot]) -> None:
        """Write each slot's best option into its sentence."""
        for slot, scores in zip(slots, self.scores_in_place(slots), strict=True):
            slot.sentence[slot.place] = max(zip(scores, slot.options, strict=True))[1].spelling

    def fit(self, slots: Sequence[Slot], caution: float = 1) -> None:
        """The slots know their right spellings. `caution` weighs the penalty on large corrections."""
        if not (slots := [slot for slot in slots if any(slot.matches())]):
            return
        columns = zip(*(each[1:] for slot in slots for each in slot.options), strict=True)
        signs, rows, attraction = map(torch.tensor, columns)
        is_right = torch.tensor([each for slot in slots for each in slot.matches()])
        sizes = torch.tensor([len(slot.options) for slot in slots])
        used = torch.arange(int(sizes.max())) < sizes[:, None]
        # Floored, because a sign that hardly varies here may vary much later.
        self.mean[:], self.spread[:] = signs.mean(0), signs.std(0).clamp(min=0.3)

        def loss() -> Tensor:
            scores = self(signs, rows) + (attraction @ self.attraction_weights())[:, None]
            table = scores.new_full((*used.shape, _NETWORKS), -torch.inf).masked_scatter(used[..., None], scores)
            fitted: Tensor = (table.logsumexp(1).sum() - scores[is_right].sum()) / _NETWORKS
            shared = torch.cat([self.cues, self.weights, self.attraction]).square().sum()
            penalty = shared + (self.hidden.weight.square().sum() + self.output.square().sum()) / _NETWORKS
            return (fitted + caution * penalty) / len(slots)

        minimise(self, loss, _STEPS)
