"""The lemmas and features that a word may have under each tag, from the model and from the project's gold trees."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple, Protocol

from treecreeper.parser.suggestions.morphology import Morphology, Shares
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.ud.conventions import precedents
from treecreeper.ud.conventions.grammar import Grammar
from treecreeper.ud.tree import BLANK, Tree, Word

MORPHOLOGY = ("lemma", "feats")
# These describe the spelling or the phrase, so they outlast a change of tag.
_LASTING_FEATURES = ("Abbr=", "ExtPos=", "Foreign=", "Style=", "Typo=")
# The weight of what gold has for a form, if it has the model's choice too. Only the model sees the context.
_GOLD_WEIGHT = 0.05
# Where gold never has the model's choice, the model counts as this many gold trees.
_MODEL_VOTES = 0.9
# The least that a cell in the tree counts for, so that it gives way only to a clearly better one.
_PRESENT_SHARE = 0.3
_LEMMAS_PAIRED, _MOST_ANALYSES = 3, 10


class Analysis(NamedTuple):
    """None leaves a column as it is."""

    lemma: str | None
    upos: str
    feats: str | None
    probability: float


class Analyses(Protocol):
    def __call__(self, upos: str, deprel: str, *, keep_set: bool = True) -> list[Analysis]:
        """One word's under this tag and relation, likeliest first. Empty where no lemma keeps the grammar's rules."""


class ModelAnalyses:
    """What one model believes of one tweet's words. It remembers its answers, as each edit asks for them again."""

    def __init__(self, morphology: Morphology, probabilities: Probabilities | None) -> None:
        self.morphology = morphology
        is_its_own = probabilities and probabilities.labels_key == morphology.labels_key
        self.shortlists = probabilities.shortlists if probabilities and is_its_own else {}
        names = probabilities.tag_names if probabilities else []
        self.expected_tags = [names[tag] for tag in probabilities.tags.argmax(1)] if probabilities and names else []
        self._known: dict[tuple[int, str, str, str, str], Shares] = {}
        # The analysers keep theirs here, by all that an answer depends on. An edit leaves most words as they were.
        self.answers: dict[Hashable, dict[Hashable, list[Analysis]]] = {}

    def _shortlist(self, number: int, column: str) -> dict[int, float]:
        if column not in self.shortlists:
            return {}
        ids, shares = (each[number - 1].tolist() for each in self.shortlists[column])
        # Unused places repeat an id, and come last.
        return dict(zip(ids[::-1], shares[::-1], strict=True))

    def shares(self, number: int, form: str, column: str, upos: str, deprel: str) -> Shares:
        key = number, form, column, upos, deprel if column == "feats" else ""
        if key not in self._known:
            shortlist = self._shortlist(number, column)
            if column == "feats":
                self._known[key] = self.morphology.feats_shares(upos, deprel, shortlist)
            else:
                is_expected = bool(shortlist) and self.expected_tags[number - 1 : number] == [upos]
                self._known[key] = self.morphology.lemma_shares(form, upos, shortlist, is_expected=is_expected)
        return self._known[key]


def _with_gold(shares: Shares, seen: Counter[str]) -> Shares:
    count = seen.total()
    is_known = bool(shares) and seen[max(shares, key=shares.__getitem__)]
    weight = _GOLD_WEIGHT if is_known else count / (count + _MODEL_VOTES * bool(shares))
    return {cell: (1 - weight) * shares.get(cell, 0) + weight * seen[cell] / count for cell in (*shares, *seen)}


def _with_items(feats: str, items: list[str], without: tuple[str, ...]) -> str:
    names = (*without, *(item.partition("=")[0] + "=" for item in items))
    kept = [item for item in feats.split("|") if item != BLANK and not item.startswith(names)]
    return "|".join(sorted([*kept, *items], key=str.lower)) or BLANK


@dataclass
class Analyser:
    """For a tree that is being corrected. `open_tags` are the words whose tag no person has set."""

    tree: Tree
    open_tags: Collection[int]
    # Those that the scheme annotates.
    columns: Collection[str]
    grammar: Grammar | None = None
    model: ModelAnalyses | None = None
    # How the project's gold trees have each form. Most edits never ask.
    look_up: Callable[[], Mapping[str, Counter[precedents.Analysis]]] = dict

    @cached_property
    def gold(self) -> Mapping[str, Counter[precedents.Analysis]]:
        return self.look_up()

    @cached_property
    def _phrase_features(self) -> dict[int, tuple[str, ...]]:
        """For the words whose dependents call for a feature, how its item begins."""
        called_for = {"fixed": "ExtPos=", "goeswith": "Typo="}
        found: dict[int, tuple[str, ...]] = {}
        for word in self.tree.words:
            if word.head and word.deprel in called_for:
                found[word.head] = (*found.get(word.head, ()), called_for[word.deprel])
        return found

    def gold_tags(self, number: int) -> Counter[str]:
        tags: Counter[str] = Counter()
        for analysis, count in self.gold.get(self.tree.words[number - 1].form, {}).items():
            tags[analysis.upos] += count
        return tags

    def _fitting(self, upos: str, feats: str) -> str:
        return self.grammar.fitting_features(upos, feats) if self.grammar and upos != BLANK else feats

    def _believed(self, number: int, column: str, upos: str, deprel: str) -> Shares:
        word = self.tree.words[number - 1]
        # A typo, or the first part of a word that is written apart, has the lemma of the word that was meant.
        meant = word.misc_value(precedents.CORRECT_FORM)
        shares = self.model.shares(number, meant or word.reading, column, upos, deprel) if self.model else {}
        if word.form in self.gold:
            seen: Counter[str] = Counter()
            for analysis, count in self.gold[word.form].items():
                is_same_word = not meant or analysis.correct_form == meant
                if is_same_word and analysis.upos == upos and (cell := getattr(analysis, column)):
                    seen[self._fitting(upos, cell) if column == "feats" else cell] += count
            shares = _with_gold(shares, seen) if seen else shares
        return shares if column == "lemma" else self._with_own_features(number, upos, shares)

    def _with_own_features(self, number: int, upos: str, shares: Shares) -> Shares:
        """What describes the word's spelling or its phrase comes from the tree, whatever the model believes."""
        word, called_for = self.tree.words[number - 1], self._phrase_features.get(number, ())
        lasting = _LASTING_FEATURES if upos != word.upos else called_for
        lasting += ("Typo=",) if precedents.CORRECT_FORM in word.misc else ()
        items = [item for item in word.feats.split("|") if item.startswith(lasting)]
        stands_alone = "ExtPos=" not in called_for and "ExtPos=" not in word.feats
        if not items and not (stands_alone and any("ExtPos=" in feats for feats in shares)):
            return shares
        joined: Shares = {}
        for feats, share in shares.items():
            whole = self._fitting(upos, _with_items(feats, items, without=("ExtPos=",) if stands_alone else ()))
            joined[whole] = joined.get(whole, 0) + share
        return joined

    def is_set(self, number: int, column: str) -> bool:
        """Whoever sets a lemma or a feature sets the tag with it. Even then, the model's own cell is open."""
        word = self.tree.words[number - 1]
        cell = getattr(word, column)
        if number in self.open_tags or (cell == BLANK and word.upos in (BLANK, "X")):
            return False
        shares = self._believed(number, column, word.upos, word.deprel)
        return not shares or shares.get(cell, 0) < max(shares.values())

    def shares(self, number: int, column: str, upos: str, deprel: str, *, keep_set: bool = True) -> Shares:
        """Never empty: without a belief, or where a person has set the cell, it stays as far as it fits the tag."""
        word = self.tree.words[number - 1]
        present = self._fitting(upos, word.feats) if column == "feats" else word.lemma
        if deprel == "goeswith" and upos == "X":
            return {BLANK: 1}
        shares = self._believed(number, column, upos, deprel)
        # Another tag has other features, whoever set the present ones.
        may_stay = column == "lemma" or upos == word.upos
        if not shares or (keep_set and may_stay and self.is_set(number, column)):
            return {present: 1}
        if upos != word.upos or present != getattr(word, column) or (column == "lemma" and present == BLANK):
            return shares
        if self.model and not self.model.shortlists:
            # The probabilities are an older version's. The tree is all that is known of the model's choice.
            return {cell: _GOLD_WEIGHT * share for cell, share in shares.items()} | {present: 1 - _GOLD_WEIGHT}
        return shares | {present: max(shares.get(present, 0), _PRESENT_SHARE)}

    def analyses_of(self, number: int) -> Analyses:
        """For the word as it is now."""
        word, answers = self.tree.words[number - 1], self.model.answers if self.model else {}
        cells = word.form, word.lemma, word.upos, word.feats, word.deprel, word.misc
        seen = tuple(self.gold[word.form].items()) if word.form in self.gold else ()
        is_open = number in self.open_tags
        known = answers.setdefault((number, cells, seen, self._phrase_features.get(number), *self.columns), {})

        def analyses(upos: str, deprel: str, *, keep_set: bool = True) -> list[Analysis]:
            if (key := (upos, deprel, keep_set and not is_open)) not in known:
                known[key] = self._find_analyses(number, upos, deprel, keep_set=keep_set and not is_open)
            return known[key]

        return analyses

    def _find_analyses(self, number: int, upos: str, deprel: str, *, keep_set: bool) -> list[Analysis]:
        lemmas: Mapping[str | None, float] = {None: 1}
        bundles: Mapping[str | None, float] = {None: 1}
        if "lemma" in self.columns:
            shares = self.shares(number, "lemma", upos, deprel, keep_set=keep_set)
            fitting = [each for each in shares if not self.grammar or self.grammar.lemma_fits(each, upos, deprel)]
            lemmas = {each: shares[each] for each in sorted(fitting, key=lambda each: -shares[each])[:_LEMMAS_PAIRED]}
        if "feats" in self.columns:
            bundles = dict(self.shares(number, "feats", upos, deprel, keep_set=keep_set).items())
        found = [
            Analysis(lemma, upos, feats, lemmas[lemma] * bundles[feats]) for lemma, feats in product(lemmas, bundles)
        ]
        return sorted(found, key=lambda each: -each.probability)[:_MOST_ANALYSES]

    def cells_under(self, number: int, upos: str) -> dict[str, str]:
        """The lemma and features that come with a new tag. Ask before the tag is written."""
        word, cells = self.tree.words[number - 1], {}
        for column in (column for column in MORPHOLOGY if column in self.columns):
            shares = self.shares(number, column, upos, word.deprel)
            cells[column] = max(shares, key=shares.__getitem__)
        return cells

    def retag(self, number: int, upos: str) -> None:
        word = self.tree.words[number - 1]
        if upos not in (word.upos, BLANK):
            for column, cell in self.cells_under(number, upos).items():
                setattr(word, column, cell)
        word.upos = upos

    def inflect(self, number: int, word: Word) -> tuple[str, str]:
        """For mending, which has changed the word's tag already."""
        found = (self._believed(number, column, word.upos, word.deprel) for column in MORPHOLOGY)
        present = word.lemma, self._fitting(word.upos, word.feats)
        lemma, feats = (
            max(each, key=each.__getitem__, default=cell) for each, cell in zip(found, present, strict=True)
        )
        return lemma, feats
