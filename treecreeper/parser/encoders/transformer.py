"""Any Hugging Face encoder as the reader of words."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from more_itertools import chunked
from torch import Tensor

from treecreeper.parser.encoders.encoder import Encoder, Features
from treecreeper.parser.encoders.pieces import normalise, number_types
from treecreeper.parser.encoders.pretrained import subword_ids
from treecreeper.parser.recipe import TransformerSettings

# A longer word keeps its first and last subwords.
_SUBWORDS = 8
_UNUSED = -1
_SIZE_STEP = 4
_LONGEST_WINDOW = 512


class TransformerEncoder(Encoder):
    batch_budget = 1024

    def __init__(self, settings: TransformerSettings, model: Any, subwords: Any) -> None:
        super().__init__(model.get_input_embeddings().embedding_dim)
        # Most subwords never occur in a treebank; moving only the others would set them apart.
        model.get_input_embeddings().weight.requires_grad = False
        for module in model.modules():
            if isinstance(module, torch.nn.Dropout) and settings.dropout is not None:
                module.p = settings.dropout
        self.settings, self.pretrained, self.subwords = settings, model, subwords
        self.width = model.config.hidden_size
        positions = getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW)
        # RoBERTa spends two positions on padding, and each window has two markers.
        self.window = min(subwords.model_max_length, positions - 2, _LONGEST_WINDOW) - 2

    def save_architecture(self, folder: Path) -> None:
        self.pretrained.config.save_pretrained(folder)
        self.subwords.save_pretrained(folder)

    def prepare(self, sentences: Sequence[Sequence[str]]) -> list[Features]:
        types, places, ranges = number_types(sentences)
        written = [(" " if piece[0] == " " else "") + normalise(piece.lstrip(" ")) for piece in types]
        table = np.full((len(types), _SUBWORDS), _UNUSED, np.int32)
        for row, ids in zip(table, subword_ids(self.subwords, written), strict=True):
            kept = ids if len(ids) <= _SUBWORDS else ids[: _SUBWORDS // 2] + ids[-_SUBWORDS // 2 :]
            row[: len(kept)] = kept
        rows = table[places]
        return [rows[start:end] for start, end in ranges]

    def size(self, features: Features) -> int:
        with_markers = np.count_nonzero(features != _UNUSED) + 2
        return ceil(with_markers / _SIZE_STEP) * _SIZE_STEP

    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> Tensor:
        length = min(max(map(self.size, batch)), self.window + 2)
        windows: list[list[int]] = []
        owners: list[int] = []
        # Where each word's first and last subword are, among all windows laid end to end.
        edges = np.zeros((2, len(batch), max(map(len, batch))), np.int64)
        for owner, features in enumerate(batch):
            used = features != _UNUSED
            hidden = torch.rand(len(features), 1).numpy() < self.settings.word_dropout if self.training else False
            ids, ends = np.where(hidden, self.subwords.mask_token_id, features)[used].tolist(), used.sum(1).cumsum()
            # Windows of equal length, so that a long input leaves no stub without context.
            step = ceil(len(ids) / ceil(len(ids) / self.window))
            window, place = np.divmod(np.stack([ends - used.sum(1), ends - 1]), step)
            edges[:, owner, : len(features)] = (len(windows) + window) * length + place + 1
            for part in chunked(ids, step):
                windows.append([self.subwords.cls_token_id, *part, self.subwords.sep_token_id])
                owners.append(owner)
        device = self.auxiliary.device
        padded = torch.tensor([row + [self.subwords.pad_token_id] * (length - len(row)) for row in windows])
        attended = torch.arange(length) < torch.tensor([len(row) for row in windows])[:, None]
        inputs = self.pretrained.get_input_embeddings()(padded.to(device))
        inputs = self.mark(inputs, [auxiliary[owner] for owner in owners] if auxiliary else ())
        output = self.pretrained(inputs_embeds=inputs, attention_mask=attended.to(device), output_hidden_states=True)
        states = torch.stack(output.hidden_states[-self.settings.layers :]).mean(0)
        return states.flatten(0, 1)[torch.from_numpy(edges).to(device)].mean(0)
