"""The lists that the editor shows: each word's choices and analyses, and the likeliest corrections of the tweet."""

from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from treecreeper.parser.suggestions.analyses import MORPHOLOGY, Analyser, Analyses, Analysis
from treecreeper.parser.suggestions.guidance import Choice, Guide
from treecreeper.ud.tree import BLANK, Word

# As many as there are digits.
LISTED = 9
# The page moves those that the annotator has passed over to the end, so it needs more than it lists.
_SUGGESTED = 4 * LISTED
_CHOICES_WEIGHED = 2 * LISTED
# After this many choices, a list leaves out what the head's own key gives with as few keys.
_ALWAYS_LISTED = 3
_DOUBTFUL_ABOVE = 0.3
_PROBABILITY = attrgetter("probability")
_SYNTAX = ("head", "deprel", "upos")
_ARC_AND_TAG = attrgetter(*_SYNTAX)
_OTHER_TAGS, _LEAST_TAG = 3, 1e-4
# What a tag counts for if gold always has it for the form, and what the others count for beside a set one.
_GOLD_TAG, _OVERRULED_TAG = 0.1, 0.01


class WordOffers(NamedTuple):
    choices: list[Choice]
    analyses: list[Analysis]
    # Of `head`, which stands for the arc and the tag, `lemma` and `feats`.
    doubts: list[str]
    # Those of its choices that question nothing that a person has set.
    suggestions: list[Choice]


def _keeps_morphology(analysis: Analysis, word: Word) -> bool:
    return analysis.lemma in (None, word.lemma) and analysis.feats in (None, word.feats)


@dataclass
class Offers:
    guide: Guide

    @property
    def analyser(self) -> Analyser | None:
        return self.guide.analyser

    def _other_choices(self, word: Word, choices: list[Choice], analyses: Analyses | None) -> list[Choice]:
        """Each with its likeliest lemma and features. The first and the present one come with their others too."""
        present = _ARC_AND_TAG(word)
        if not analyses:
            return [choice for choice in choices if _ARC_AND_TAG(choice) != present]
        whole: list[Choice] = []
        for rank, (number, head, deprel, upos, probability, _, _) in enumerate(choices):
            is_present = (head, deprel, upos) == present
            for analysis in analyses(upos, deprel)[: LISTED if is_present or not rank else 1]:
                lemma, _, feats, share = analysis
                if not (is_present and _keeps_morphology(analysis, word)):
                    whole.append(Choice(number, head, deprel, upos, probability * share, lemma, feats))
        return sorted(whole, key=_PROBABILITY, reverse=True)

    def _listed(self, word: Word, choices: list[Choice]) -> list[Choice]:
        listed: list[Choice] = []
        heads = {word.head}
        for choice in choices:
            is_by_head_key = choice.head not in heads and choice.upos == word.upos
            heads.add(choice.head)
            if len(listed) < _ALWAYS_LISTED or not is_by_head_key or len(choices) <= LISTED:
                listed.append(choice)
            if len(listed) == LISTED:
                break
        return listed

    def _tag_shares(self, number: int, word: Word) -> dict[str, float]:
        assert self.analyser
        probabilities, gold_tags = self.guide.probabilities, self.analyser.gold_tags(number)
        likeliest = np.argsort(-probabilities.tags[number - 1])[: _OTHER_TAGS + 1].tolist()
        likeliest = [place for place in likeliest if probabilities.tags[number - 1, place] > _LEAST_TAG]
        tags = [word.upos, *(probabilities.tag_names[place] for place in likeliest), *gold_tags]
        shares = {tag: probabilities.tag(number, tag) for tag in tags if tag != BLANK}
        for tag, count in gold_tags.items():
            shares[tag] += _GOLD_TAG * count / gold_tags.total()
        if word.upos != BLANK and (number not in self.guide.free["upos"] or not probabilities.tag_names):
            return {tag: _OVERRULED_TAG * share for tag, share in shares.items()} | {word.upos: 1}
        return shares

    def _other_analyses(self, number: int, word: Word, analyses: Analyses) -> list[Analysis]:
        """Whatever the relation allows: a wrong one is mended when the analysis is taken."""
        found = []
        for tag, tag_share in self._tag_shares(number, word).items():
            deprel = word.deprel if tag == word.upos else BLANK
            for analysis in analyses(tag, deprel, keep_set=False):
                if tag != word.upos or not _keeps_morphology(analysis, word):
                    found.append(Analysis(analysis.lemma, tag, analysis.feats, tag_share * analysis.probability))
        return sorted(found, key=_PROBABILITY, reverse=True)[:LISTED]

    def _doubted_cells(self, number: int, word: Word) -> list[str]:
        if not self.analyser or word.upos == BLANK:
            return []
        doubted = []
        for column in (column for column in MORPHOLOGY if column in self.analyser.columns):
            shares = self.analyser.shares(number, column, word.upos, word.deprel)
            if 1 - shares.get(getattr(word, column), 0) / sum(shares.values()) > _DOUBTFUL_ABOVE:
                doubted.append(column)
        return doubted

    def _of_word(self, number: int, word: Word, choices: list[Choice], *, is_open: bool) -> WordOffers:
        free = self.guide.free
        settled = [c for c in _SYNTAX if number not in free[c] and getattr(word, c) not in (None, BLANK)]
        present = _ARC_AND_TAG(word)
        others = [choice for choice in choices if _ARC_AND_TAG(choice) != present]
        doubts = ["head"] if "head" not in settled and sum(map(_PROBABILITY, others)) > _DOUBTFUL_ABOVE else []
        if len(settled) == len(_SYNTAX) and word.head is not None:
            choices = [Choice(number, word.head, word.deprel, word.upos, 1), *others]
        analyses = self.analyser.analyses_of(number) if self.analyser else None
        whole = self._other_choices(word, choices, analyses)
        suggestions = whole[:LISTED] if is_open else []
        for column in settled:
            suggestions = [each for each in suggestions if getattr(each, column) == getattr(word, column)]
        doubts += self._doubted_cells(number, word) if is_open else []
        other_analyses = self._other_analyses(number, word, analyses) if analyses else []
        return WordOffers(self._listed(word, whole), other_analyses, doubts, suggestions)

    def by_word(self) -> list[WordOffers]:
        """A tree that people made in full, such as an imported one, is not questioned."""
        words, choices = self.guide.tree.words, self.guide.choices(_CHOICES_WEIGHED)
        is_open = any(self.guide.free.values()) or any(word.head is None or word.upos == BLANK for word in words)
        return [self._of_word(n, word, choices[n - 1], is_open=is_open) for n, word in enumerate(words, 1)]


def likeliest_corrections(offers: list[WordOffers]) -> list[Choice]:
    suggestions = (choice for each in offers for choice in each.suggestions)
    return sorted(suggestions, key=_PROBABILITY, reverse=True)[:_SUGGESTED]
