"""Asks a pretrained masked language model how well each spelling fits between its neighbours."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import nn

from treecreeper.parser import hardware
from treecreeper.parser.batching import batches
from treecreeper.parser.encoders.pieces import normalise
from treecreeper.parser.encoders.pretrained import subword_ids
from treecreeper.parser.progress import Progress, Report, ignore

# Words on each side, and at most so many of their subwords. More took longer and told no more.
_REACH, _REACH_IN_SUBWORDS = 4, 16
_BATCH = 1024
Ids = tuple[int, ...]


class Gap(NamedTuple):
    sentence: Sequence[str]
    place: int
    spellings: Sequence[str]

    def neighbours(self) -> tuple[Sequence[str], Sequence[str]]:
        return self.sentence[: self.place][-_REACH:], self.sentence[self.place + 1 :][:_REACH]


class MaskedModel(nn.Module):
    def __init__(self, model: Any, subwords: Any) -> None:
        super().__init__()
        self.model, self.subwords = model, subwords
        model.base_model.register_forward_hook(self._at_first_mask, with_kwargs=True)

    def _at_first_mask(self, _: nn.Module, args: Any, kwargs: Any, output: Any) -> None:
        """Scoring a large vocabulary at every place would take longer than all the layers."""
        if (ids := args[0] if args else kwargs.get("input_ids")) is not None:
            places = (ids == self.subwords.mask_token_id).int().argmax(1)
            output.last_hidden_state = output.last_hidden_state[torch.arange(len(ids)), places, None]

    def _questions(self, gap: Gap, ids: Mapping[str, list[int]]) -> list[list[tuple[Ids, int]]]:
        """A spelling's subwords are asked for from left to right, each with the later ones still masked."""
        left, right = ([each for word in side for each in ids[word]] for side in gap.neighbours())
        opening = (self.subwords.cls_token_id, *left[-_REACH_IN_SUBWORDS:])
        closing, mask = (*right[:_REACH_IN_SUBWORDS], self.subwords.sep_token_id), [self.subwords.mask_token_id]
        return [
            [((*opening, *own[:at], *mask * (len(own) - at), *closing), wanted) for at, wanted in enumerate(own)]
            for own in (ids[spelling][:_REACH_IN_SUBWORDS] for spelling in gap.spellings)
        ]

    @torch.inference_mode()
    def scores(self, gaps: Sequence[Gap], report: Report = ignore) -> list[list[list[float]]]:
        """For each gap and each of its spellings, the log probability of each subword."""
        words = [*{word for gap in gaps for some in (*gap.neighbours(), gap.spellings) for word in some}]
        ids = dict(zip(words, subword_ids(self.subwords, [f" {normalise(word)}" for word in words]), strict=True))
        questions, answers = [self._questions(gap, ids) for gap in gaps], defaultdict[Ids, dict[int, float]](dict)
        for row, wanted in (question for gap in questions for spelling in gap for question in spelling):
            answers[row][wanted] = 0
        rows = [*answers]
        steps = list(batches([len(row) for row in rows], _BATCH))
        for done, batch in enumerate(steps, 1):
            logits = self.model(torch.tensor([rows[i] for i in batch], device=hardware.device())).logits
            for index, found in zip(batch, logits[:, 0].float().log_softmax(-1).cpu(), strict=True):
                answers[rows[index]] = {wanted: found[wanted].item() for wanted in answers[rows[index]]}
            report(Progress("fluency", done, len(steps)))
        return [[[answers[row][wanted] for row, wanted in spelling] for spelling in gap] for gap in questions]
