"""A linear tagger over word clusters (Owoputi et al. 2013): a CRF, or a greedy maximum-entropy Markov model.

CRFsuite fits both. Its weights are kept as JSON, so that no uploaded model ever reaches its binary reader.
"""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, count, repeat
from pathlib import Path

import numpy as np
import pycrfsuite
import torch
from pydantic import BaseModel, Field

from treecreeper.parser.batching import batches
from treecreeper.parser.encoders.lexicon import Lexicon
from treecreeper.parser.recipe import ClusterTaggerSettings
from treecreeper.parser.tagging import chains
from treecreeper.parser.tagging.features import features_of
from treecreeper.parser.tagging.sentences import Tagged

_PREVIOUS = "previous tag="
# Only sentences of other treebanks have such features, so that these take up where their conventions differ.
_AUXILIARY = "auxiliary "
_DOUBLED_IF_AUXILIARY = ("bias", "word=", "shape=", "kind=")
_BATCH_WORDS = 4096
_DECIMALS = 4


class Weights(BaseModel):
    tags: list[str] = Field(min_length=1)
    # For each feature, its weight for each tag that it bears on.
    features: dict[str, dict[str, float]]


class ClusterTagger:
    def __init__(self, settings: ClusterTaggerSettings, lexicon: Lexicon, weights: Weights) -> None:
        self.lexicon, self.weights = lexicon, weights
        self.decode = chains.viterbi if settings.decoding == "crf" else chains.greedy
        self.rows = {name: row for row, name in enumerate(weights.features, 1)}
        table = np.zeros((len(self.rows) + 1, len(weights.tags)), np.float32)
        for row, by_tag in enumerate(weights.features.values(), 1):
            for tag, weight in by_tag.items():
                table[row, weights.tags.index(tag)] = weight
        self.table = torch.from_numpy(table)
        self.transitions = self.table[[self.rows.get(_PREVIOUS + tag, 0) for tag in weights.tags]]

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        rows, offsets = list[int](), []
        for sentence in features_of(sentences, self.lexicon):
            for names in sentence:
                offsets.append(len(rows))
                rows += map(self.rows.get, names, repeat(0))
        ids, starts = (torch.from_numpy(np.array(each, np.int64)) for each in (rows, offsets))
        scores = torch.nn.functional.embedding_bag(ids, self.table, starts, mode="sum")
        lengths = [len(sentence) for sentence in sentences]
        firsts, found = torch.tensor([0, *accumulate(lengths)]), dict[int, list[int]]()
        for batch in batches(lengths, _BATCH_WORDS):
            places = firsts[batch][:, None] + torch.arange(lengths[batch[0]])
            found.update(zip(batch, self.decode(scores[places], self.transitions).tolist(), strict=True))
        return [[self.weights.tags[tag] for tag in found[index]] for index in range(len(sentences))]


class _Fitter(pycrfsuite.BaseTrainer):  # type: ignore[misc]
    on_iteration: Callable[[], None]

    def message(self, text: str) -> None:
        if text.startswith("***** Iteration"):
            self.on_iteration()


def fit_weights(
    settings: ClusterTaggerSettings, lexicon: Lexicon, sentences: Sequence[Tagged], on_iteration: Callable[[], None]
) -> Weights:
    # CRFsuite sees numbers for names, because its listing of weights cannot quote every word.
    numbers = defaultdict[str, bytes](map(b"%d".__mod__, count()).__next__)
    tags = sorted({tag for sentence in sentences for tag in sentence.tags})
    options = {"c1": settings.l1, "c2": settings.l2, "max_iterations": settings.iterations}
    fitter = _Fitter("lbfgs", options | {"feature.possible_transitions": True})
    fitter.on_iteration = on_iteration
    for sentence, words in zip(sentences, features_of([each.pieces for each in sentences], lexicon), strict=True):
        for names, previous in zip(words, [None, *sentence.tags], strict=False):
            if sentence.auxiliary:
                names += [_AUXILIARY + name for name in names if name.startswith(_DOUBLED_IF_AUXILIARY)]
            if previous and settings.decoding == "greedy":
                names.append(_PREVIOUS + previous)
        items = [list(map(numbers.__getitem__, names)) for names in words]
        labels = [str(tags.index(tag)) for tag in sentence.tags]
        if settings.decoding == "crf":
            fitter.append(items, labels)
        else:
            # A CRF over single words is a logistic regression.
            for item, label in zip(items, labels, strict=True):
                fitter.append([item], [label])
    with tempfile.TemporaryDirectory() as folder:
        path, reader = str(Path(folder) / "model"), pycrfsuite.Tagger()
        fitter.train(path)
        with reader.open(path):
            fitted = reader.info()
    named, features = list(numbers), defaultdict[str, dict[str, float]](dict)
    for (number, tag), weight in fitted.state_features.items():
        if not (name := named[int(number)]).startswith(_AUXILIARY):
            features[name][tags[int(tag)]] = round(weight, _DECIMALS)
    for (before, tag), weight in fitted.transitions.items():
        features[_PREVIOUS + tags[int(before)]][tags[int(tag)]] = round(weight, _DECIMALS)
    return Weights(tags=tags, features=features)
