"""Tag sequences under first-order scores: `scores` [sentences, words, tags] and `transitions` [previous, next]."""

import torch
from torch import Tensor


def viterbi(scores: Tensor, transitions: Tensor) -> Tensor:
    """The best sequence of each sentence: [sentences, words]."""
    best, pointers = scores[:, 0], []
    for word in scores.unbind(1)[1:]:
        best, previous = (best[:, :, None] + transitions).max(1)
        best = best + word
        pointers.append(previous)
    path = [best.argmax(-1, keepdim=True)]
    for previous in reversed(pointers):
        path.append(previous.gather(1, path[-1]))
    return torch.cat(path[::-1], 1)


def greedy(scores: Tensor, transitions: Tensor) -> Tensor:
    """Each word's best tag after the one just chosen: [sentences, words]."""
    path = [scores[:, 0].argmax(-1)]
    for word in scores.unbind(1)[1:]:
        path.append((word + transitions[path[-1]]).argmax(-1))
    return torch.stack(path, 1)


def crf_loss(scores: Tensor, transitions: Tensor, tags: Tensor) -> Tensor:
    """The negative log-likelihood of the tags [sentences, words], by the forward algorithm."""
    forward = scores[:, 0]
    for word in scores.unbind(1)[1:]:
        forward = (forward[:, :, None] + transitions).logsumexp(1) + word
    wanted = scores.gather(-1, tags[..., None]).sum() + transitions[tags[:, :-1], tags[:, 1:]].sum()
    return forward.logsumexp(-1).sum() - wanted
