"""From word vectors to tags, arcs and relations. Arcs and relations are biaffine (Dozat and Manning 2017)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from treecreeper.parser.graph.scores import IMPOSSIBLE
from treecreeper.parser.recipe import HeadSettings
from treecreeper.parser.vocabulary import Vocabulary

_FARTHEST = 24


class Views(NamedTuple):
    """Each word as a dependent, as a head and as a thing to tag: [sentences, words, width]."""

    arc_dependent: Tensor
    arc_head: Tensor
    relation_dependent: Tensor
    relation_head: Tensor
    tag: Tensor


class Heads(nn.Module):
    def __init__(self, settings: HeadSettings, width: int, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.widths = [settings.arc, settings.arc, settings.relation, settings.relation, settings.tag]
        self.dropout = nn.Dropout(settings.dropout)
        self.project = nn.Linear(width, sum(self.widths))
        # The bias of this layer scores a word as a head, whatever the dependent.
        self.arc_output = nn.Linear(settings.arc, settings.arc)
        nn.init.zeros_(self.arc_output.weight)
        self.root = nn.Parameter(torch.randn(settings.arc) * 0.1)
        self.distance = nn.Parameter(torch.zeros(2 * _FARTHEST + 1))
        self.relation_distance = nn.Embedding(2 * _FARTHEST + 1, settings.relation)
        nn.init.zeros_(self.relation_distance.weight)
        self.relation_output = nn.Linear(3 * settings.relation, len(vocabulary.deprel))
        self.tag_outputs = nn.ModuleDict(
            {
                column: nn.Linear(settings.tag, len(vocabulary.labels(column)))
                for column in vocabulary.tag_columns
                if vocabulary.labels(column)
            }
        )

    def forward(self, states: Tensor) -> Views:
        projected = nn.functional.leaky_relu(self.project(self.dropout(states)), 0.1)
        return Views(*self.dropout(projected).split(self.widths, -1))

    def tags(self, views: Views, column: str) -> Tensor:
        """[sentences, words, labels]"""
        logits: Tensor = self.tag_outputs[column](views.tag)
        return logits.float()

    def arcs(self, views: Views, lengths: list[int]) -> Tensor:
        """[sentences, words, words + 1]; column 0 is the root."""
        count = views.arc_head.shape[1]
        # In float32: close heads differ by less than bfloat16 can tell.
        # Scaled, because a wide dot product soon saturates the softmax.
        dependents = self.arc_output(views.arc_dependent).float() * self.widths[0] ** -0.25
        places = torch.arange(count, device=dependents.device)
        bias = self.distance.float()[(places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST]
        scores = dependents @ views.arc_head.float().transpose(1, 2) + bias.masked_fill(
            places == places[:, None], IMPOSSIBLE
        )
        if min(lengths) < count:
            scores = scores.masked_fill(places >= places.new_tensor(lengths)[:, None, None], IMPOSSIBLE)
        return torch.cat([dependents @ self.root.float()[:, None], scores], -1)

    def relations(self, views: Views, heads: Tensor) -> Tensor:
        """For heads [sentences, words, choices], the logits [sentences, words, choices, relations]."""
        sentences, count, _ = heads.shape
        index = (heads - 1).clamp(min=0)
        firsts = torch.arange(sentences, device=heads.device)[:, None, None] * count
        distance = (index - torch.arange(count, device=heads.device)[:, None]).clamp(-_FARTHEST, _FARTHEST)
        head = nn.functional.embedding(firsts + index, views.relation_head.flatten(0, 1))
        head = head + self.relation_distance(distance + _FARTHEST)
        dependent = views.relation_dependent[:, :, None].expand_as(head)
        logits: Tensor = self.relation_output(torch.cat([dependent, head, dependent * head], -1)).float()
        # Relation 0 belongs to the roots, all of them and no others.
        root_relation = torch.where(heads == 0, -IMPOSSIBLE, IMPOSSIBLE)
        return torch.cat([root_relation[..., None], logits[..., 1:]], -1)
