"""From a batch's logits to its lemmas and features, and to the runners-up that the editor offers."""

from collections.abc import Mapping

import numpy as np

from treecreeper.parser.graph.scores import Scores
from treecreeper.parser.suggestions.morphology import Morphology
from treecreeper.parser.suggestions.probabilities import KEPT_LABELS, Shortlist, likeliest
from treecreeper.ud.tree import BLANK, Word


class BatchInflector:
    """The lemmas and features of one batch's words. A column that the model did not learn stays blank."""

    def __init__(self, morphology: Morphology, scores: Scores) -> None:
        self.morphology = morphology
        learned = [column for column in ("lemma", "feats") if column in scores.columns]
        self.logits = {column: scores.tags(column) for column in learned}
        self.best = {column: logits.argmax(-1).tolist() for column, logits in self.logits.items()}

    def inflect(self, row: int, number: int, word: Word) -> tuple[str, str]:
        """Under the word's present tag."""
        lemma, feats, index = BLANK, BLANK, number - 1
        if "lemma" in self.best:
            lemma = self.morphology.lemma(word, self.logits["lemma"][row, index], self.best["lemma"][row][index])
        if "feats" in self.best:
            feats = self.morphology.feats(word.upos, self.logits["feats"][row, index], self.best["feats"][row][index])
        return lemma, feats

    def shortlists(self, temperatures: Mapping[str, float]) -> dict[str, Shortlist]:
        """[sentences, words, a few] for each column. Older models were calibrated for their tags alone."""
        found = {}
        for column, logits in self.logits.items():
            temperature = temperatures.get(column, temperatures.get("upos", 1))
            weights = np.exp((logits - logits.max(-1, keepdims=True)) / temperature)
            total = weights.sum(-1, keepdims=True)
            ids, kept = likeliest(weights, KEPT_LABELS[column])
            found[column] = Shortlist(ids, kept / total)
        return found
