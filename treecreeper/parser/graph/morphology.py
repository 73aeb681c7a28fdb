"""From a batch's logits to its lemmas and features, and to the runners-up that the editor offers."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from more_itertools import iter_index
from numpy.typing import NDArray

from treecreeper.parser.graph.beliefs import row_maxima
from treecreeper.parser.graph.scores import Scores
from treecreeper.parser.suggestions.morphology import Morphology
from treecreeper.parser.suggestions.probabilities import KEPT_LABELS, Shortlist, likeliest
from treecreeper.ud.tree import BLANK, Word


class BatchInflector:
    """The lemmas and features of one batch's words. An unlearned or unwanted column stays blank."""

    def __init__(self, morphology: Morphology, scores: Scores, unwanted: Collection[str] = ()) -> None:
        self.morphology = morphology
        learned = [column for column in ("lemma", "feats") if column in scores.columns and column not in unwanted]
        self.logits = {column: scores.tags(column) for column in learned}
        self.best = {column: logits.argmax(-1) for column, logits in self.logits.items()}

    def inflect(self, row: int, number: int, word: Word) -> tuple[str, str]:
        """Under the word's present tag."""
        place = row, number - 1
        lemma = self._lemma(place, word) if "lemma" in self.best else BLANK
        return lemma, self._feats(place, word.upos) if "feats" in self.best else BLANK

    def _lemma(self, place: tuple[int, int], word: Word) -> str:
        return self.morphology.lemma(word, self.logits["lemma"][place], int(self.best["lemma"][place]))

    def _feats(self, place: tuple[int, int], upos: str) -> str:
        return self.morphology.feats(upos, self.logits["feats"][place], int(self.best["feats"][place]))

    def inflect_all(
        self, words: Sequence[Word], tags: Sequence[str], is_word: NDArray[np.bool_]
    ) -> tuple[list[str], list[str]]:
        """The same for all words, under these tags. The best logit settles most of them, and that is remembered."""
        forms = [word.form if word.misc == BLANK else word.reading for word in words]
        lemmas, bundles = [BLANK] * len(words), [BLANK] * len(words)
        if "lemma" in self.best:
            lemmas = [*map(self.morphology.settled_lemma, forms, tags, self.best["lemma"][is_word].tolist())]
        if "feats" in self.best:
            bundles = [*map(self.morphology.settled_feats, tags, self.best["feats"][is_word].tolist())]
        rows, places = is_word.nonzero()
        for i in iter_index(lemmas, ""):
            lemmas[i] = self._lemma((rows[i], places[i]), Word(forms[i], upos=tags[i]))
        for i in iter_index(bundles, ""):
            bundles[i] = self._feats((rows[i], places[i]), tags[i])
        return lemmas, bundles

    def shortlists(self, temperatures: Mapping[str, float]) -> dict[str, Shortlist]:
        """[sentences, words, a few] for each column. Older models were calibrated for their tags alone."""
        found = {}
        for column, logits in self.logits.items():
            temperature = temperatures.get(column, temperatures.get("upos", 1))
            weights = logits - row_maxima(logits)
            weights *= np.float32(1 / temperature)
            total = np.einsum("...i->...", np.exp(weights, out=weights))[..., None]
            ids, kept = likeliest(weights, KEPT_LABELS[column])
            found[column] = Shortlist(ids, kept / total)
        return found
