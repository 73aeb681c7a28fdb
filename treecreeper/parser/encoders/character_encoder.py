"""Builds each word's vector from its characters, its automatic tag and the lexicon.

The characters are read by a bi-LSTM (Ballesteros et al. 2015) or by a CNN (Ma and Hovy 2016).
"""

from collections.abc import Callable, Sequence
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn

from treecreeper.parser.batching import Indices, padded, round_up
from treecreeper.parser.encoders.encoder import Features, RecurrentEncoder
from treecreeper.parser.encoders.lexicon import Lexicon
from treecreeper.parser.encoders.pieces import normalise, number_types, unstretched
from treecreeper.parser.recipe import CharacterSettings

# From sentences of pieces to their tags.
Tagging = Callable[[Sequence[Sequence[str]]], list[list[str]]]
# A longer word keeps its first and last characters.
_CHARACTERS = 10
_CHARACTER_ROWS, _WORD_ROWS = 512, 16384
_CLUSTER_PREFIXES = (4, 7, 10, 16)
_SIZE_STEP = 4
# The columns of a word's features. `_WORD` is the word, the space before it, and its cluster's prefixes.
_TAG, _VECTOR = range(2)
_WORD = slice(2, 4 + len(_CLUSTER_PREFIXES))
_SPELLING = slice(_WORD.stop, None)


class _SpellingLSTM(nn.Module):
    def __init__(self, settings: CharacterSettings) -> None:
        super().__init__()
        self.directions = nn.ModuleList(nn.LSTM(settings.character, settings.spelled // 2) for _ in range(2))

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        """[characters, words, width] to [words, spelled]."""
        words = torch.arange(len(lengths), device=lengths.device)
        mirror = (lengths - 1 - torch.arange(len(characters), device=lengths.device)[:, None]).clamp(min=0)
        flat = characters.flatten(0, 1)
        backwards = flat.index_select(0, (mirror * len(words) + words).flatten()).view_as(characters)
        last = (lengths - 1) * len(words) + words
        readings = zip(self.directions, (characters, backwards), strict=True)
        return torch.cat([lstm(inputs)[0].flatten(0, 1).index_select(0, last) for lstm, inputs in readings], -1)


class _SpellingCNN(nn.Module):
    def __init__(self, settings: CharacterSettings) -> None:
        super().__init__()
        self.filters = nn.Conv1d(settings.character, settings.spelled, 3, padding=1)

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        found: Tensor = self.filters(characters.permute(1, 2, 0))
        beyond = torch.arange(len(characters), device=lengths.device) >= lengths[:, None, None]
        return found.masked_fill(beyond, -torch.inf).amax(-1)


class CharacterEncoder(RecurrentEncoder):
    batch_budget = 4096

    def __init__(
        self, settings: CharacterSettings, lexicon: Lexicon, tags: Sequence[str] = (), tagging: Tagging | None = None
    ) -> None:
        super().__init__(settings)
        self.settings, self.lexicon, self.tagging = settings, lexicon, tagging
        self.tag_ids = {tag: number for number, tag in enumerate(tags, 1)}
        self.characters = nn.Embedding(_CHARACTER_ROWS, settings.character, padding_idx=0)
        self.spelling = (_SpellingLSTM if settings.spelling == "lstm" else _SpellingCNN)(settings)
        self.tags = nn.Embedding(len(tags) + 1, settings.tag) if settings.tag else None
        self.words = nn.EmbeddingBag(_WORD_ROWS, settings.word, mode="sum") if settings.word else None
        if self.words:
            nn.init.normal_(self.words.weight, std=0.1)
        inputs = settings.spelled + settings.tag + settings.word + lexicon.vectors.shape[1]
        self.input_dropout = nn.Dropout(settings.dropout)
        self.combine = nn.Linear(inputs, settings.embedding)

    def _describe(self, piece: str) -> list[int]:
        form = normalise(piece.lstrip(" ")) or piece
        cluster = self.lexicon.cluster(form)
        keys = [unstretched(form.lower()), f"\t{piece[0] == ' '}", *(f"\n{n} {cluster[:n]}" for n in _CLUSTER_PREFIXES)]
        kept = form if len(form) <= _CHARACTERS else form[: _CHARACTERS // 2] + form[-_CHARACTERS // 2 :]
        return [
            0,
            self.lexicon.vector_row(form),
            *(crc32(key.encode()) % _WORD_ROWS for key in keys),
            *(1 + ord(character) % (_CHARACTER_ROWS - 1) for character in kept),
            *[0] * (_CHARACTERS - len(kept)),
        ]

    def prepare(
        self, sentences: Sequence[Sequence[str]], tags: Sequence[Sequence[str]] | None = None
    ) -> list[Features]:
        """Without `tags`, the model's tagger gives them."""
        types, places, ranges = number_types(sentences)
        rows = np.array([self._describe(piece) for piece in types], np.int32)[places]
        if tags := tags or (self.tagging and self.tagging(sentences)):
            rows[:, _TAG] = [self.tag_ids.get(tag, 0) for sentence in tags for tag in sentence]
        return [rows[start:end] for start, end in ranges]

    def size(self, features: Features) -> int:
        """Without BiLSTM layers, padding changes nothing, and sentences of like length can share a batch."""
        return len(features) if self.layers else round_up(len(features), _SIZE_STEP)

    def forward(self, batch: Sequence[Features], auxiliary: Sequence[bool] = ()) -> Tensor:
        lengths = np.array([len(features) for features in batch])
        rows = np.concatenate(batch).astype(np.int64)[padded(np.arange(lengths.sum()))]
        known = torch.ones(len(rows), 1)
        if self.training:
            # Hiding the word itself teaches the network to read unknown words by their spelling.
            known = (torch.rand(len(rows), 1) > self.settings.word_dropout).float()
        parts = [self._spell(rows[:, _SPELLING]), torch.from_numpy(self.lexicon.vectors[rows[:, _VECTOR]]) * known]
        if self.tags:
            parts.append(self.tags(self._tensor(rows[:, _TAG])))
        if self.words:
            weights = torch.cat([known, torch.ones(len(rows), _WORD.stop - _WORD.start - 1)], 1).to(self.auxiliary)
            parts.append(self.words(self._tensor(rows[:, _WORD]), per_sample_weights=weights))
        words = self.combine(self.input_dropout(torch.cat([part.to(self.auxiliary) for part in parts], -1))).relu()
        places = (lengths.cumsum() - lengths)[:, None] + np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
        return self.in_context(nn.functional.embedding(self._tensor(places), words), auxiliary)

    def _spell(self, spellings: Indices) -> Tensor:
        """Each distinct spelling is read once."""
        keys = np.ascontiguousarray(spellings).view(f"V{spellings.itemsize * _CHARACTERS}").ravel()
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        distinct = self._tensor(spellings[padded(firsts)].T)
        spelled: Tensor = self.spelling(self.characters(distinct), (distinct > 0).sum(0))
        return spelled.index_select(0, self._tensor(places))

    def _tensor(self, indices: Indices) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(indices)).to(self.auxiliary.device)
