"""Learns from spelled posts how much each sign of a candidate, and each word beside it, speaks for it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

import torch
from torch import Tensor, nn

from treecreeper.parser import hardware
from treecreeper.parser.ngrams import EDGE
from treecreeper.parser.progress import Progress, Report
from treecreeper.parser.romanised.candidates import USUAL_WEIGHTS, Candidate, Lists, Proposer, Signs
from treecreeper.parser.romanised.evidence import Post

_CUE_ROWS = 1 << 18
# Small networks that are averaged, because any one of them depends much on its seed.
_NETWORKS, _HIDDEN = 4, 16
_FOLDS, _STEPS = 10, 120
# More words than this would take time, and hardly change the weights.
_MOST_WORDS = 40_000
_USUAL_ATTRACTION = 0.3


def cues(typed: Sequence[str], languages: Sequence[str], place: int, spelling: str) -> list[int]:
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


class Ranker(nn.Module):
    """Its scores are corrections to the usual ones, so that few posts, or none, leave those as they are."""

    def __init__(self) -> None:
        super().__init__()
        count = len(Signs._fields)
        self.cues = nn.Parameter(torch.zeros(_CUE_ROWS))
        self.weights, self.attraction = nn.Parameter(torch.zeros(count)), nn.Parameter(torch.zeros(2))
        self.hidden = nn.Linear(count, _NETWORKS * _HIDDEN)
        self.output = nn.Parameter(torch.zeros(_NETWORKS, _HIDDEN))
        self.mean, self.spread = nn.Buffer(torch.zeros(count)), nn.Buffer(torch.ones(count))

    def attraction_weights(self) -> Tensor:
        return _USUAL_ATTRACTION + self.attraction

    def forward(self, signs: Tensor, rows: Tensor) -> Tensor:
        """[candidates, networks]"""
        scaled = (signs - self.mean) / self.spread
        shared = signs @ signs.new_tensor(USUAL_WEIGHTS) + scaled @ self.weights
        shared = shared + self.cues.index_select(0, rows.flatten()).view_as(rows).sum(1)
        hidden: Tensor = self.hidden(scaled).tanh().view(-1, _NETWORKS, _HIDDEN)
        return shared[:, None] + (hidden * self.output).sum(-1)


class _Example(NamedTuple):
    """One candidate of one word."""

    signs: Signs
    cues: list[int]
    # To the right spellings of both neighbours.
    attraction: list[float]
    is_right: bool


def _examples(proposer: Proposer, post: Post) -> Iterator[list[_Example]]:
    """For each word that has its right spelling among several candidates."""
    typed, meant, languages = zip(*post, strict=True)
    around = [EDGE, *meant, EDGE]

    def example(place: int, candidate: Candidate) -> _Example:
        word = candidate.spelling
        sides = zip(proposer.attraction(around[place], word), proposer.attraction(word, around[place + 2]), strict=True)
        return _Example(candidate.signs, cues(typed, languages, place, word), [*map(sum, sides)], word == meant[place])

    for place, language in enumerate(languages):
        candidates = proposer.candidates(typed[place]) if language == proposer.lists.language else []
        if len(candidates) > 1 and any(each.spelling == meant[place] for each in candidates):
            yield [example(place, each) for each in candidates]


def fit(ranker: Ranker, lists: Lists, posts: Sequence[Post], report: Report) -> None:
    """Each post is described by the other folds alone, so that it is as new to them as later posts will be."""
    words: list[list[_Example]] = []
    for fold in range(min(_FOLDS, len(posts))):
        report(Progress("spellings", fold, _FOLDS))
        proposer = Proposer(lists, [post for number, post in enumerate(posts) if number % _FOLDS != fold])
        for post in posts[fold::_FOLDS]:
            if len(words) < _MOST_WORDS * (fold + 1) / _FOLDS:
                words += _examples(proposer, post)
    if words:
        _optimise(ranker, words)
    report(Progress("spellings", _FOLDS, _FOLDS))


@hardware.threads(1)
def _optimise(ranker: Ranker, words: list[list[_Example]]) -> None:
    signs, rows, attraction, is_right = map(torch.tensor, zip(*(each for word in words for each in word), strict=True))
    sizes = torch.tensor([*map(len, words)])
    used = torch.arange(int(sizes.max())) < sizes[:, None]
    # Floored, because a sign that hardly varies here may vary much later.
    ranker.mean[:], ranker.spread[:] = signs.mean(0), signs.std(0).clamp(min=0.3)
    optimiser = torch.optim.LBFGS(ranker.parameters(), max_iter=_STEPS, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        scores = ranker(signs, rows) + (attraction @ ranker.attraction_weights())[:, None]
        table = scores.new_full((*used.shape, _NETWORKS), -torch.inf).masked_scatter(used[..., None], scores)
        fitted: Tensor = (table.logsumexp(1).sum() - scores[is_right].sum()) / _NETWORKS
        shared = torch.cat([ranker.cues, ranker.weights, ranker.attraction]).square().sum()
        penalty = shared + (ranker.hidden.weight.square().sum() + ranker.output.square().sum()) / _NETWORKS
        torch.autograd.backward(value := (fitted + penalty) / len(words))
        return value.detach()

    optimiser.step(loss)  # type: ignore[no-untyped-call]
