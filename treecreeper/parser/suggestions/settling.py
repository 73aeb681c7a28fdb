"""Puts what gold has settled for a form into a model's tree, so that nobody makes the same correction twice.

An answer is settled only where every precedent has it, so a form that gold has in two ways is left to the model.
Even then one precedent says little: "duck" may so far have been a noun. So a tag or features overrule the model
mainly where it proposed the same before and was corrected. `benchmarks/conventions.py` measures the outcome.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar

from treecreeper.parser.suggestions.guidance import Guide
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.ud.conventions.cell_fixes import Conventions, mark_split_word
from treecreeper.ud.conventions.follow_ups import follow_up
from treecreeper.ud.conventions.grammar import tag_fits
from treecreeper.ud.conventions.precedents import (
    CORRECT_FORM,
    Analysis,
    Precedent,
    Precedents,
    Stretch,
    Tokens,
    analyses_in,
    neighbours,
    stretches,
)
from treecreeper.ud.editing import attribute_spans
from treecreeper.ud.editing.changes import Cell, changed_cells
from treecreeper.ud.editing.edits import write_arc
from treecreeper.ud.editing.feats import read_features, set_feature
from treecreeper.ud.editing.token_edits import adopt_tokens, highest, merge, move_spacing
from treecreeper.ud.tree import NO_SPACE, Multiword, Tree, Word, squeeze

Answer = TypeVar("Answer", bound=Hashable)
# So many precedents merge the model's tokens even where it had them right. One is enough for a split.
_ENOUGH_TO_MERGE = 3
# A model that is surer than where it was corrected has seen another use of the form, until it is corrected twice.
_SURER_BY, _ENOUGH_CORRECTIONS = 0.05, 2
# A tag below this probability yields to imported gold, where the model's proposal is not known.
_UNSURE = 0.6
_GUIDED = ("head", "deprel", "upos")


def tag_certainties(tree: Tree, probabilities: Probabilities | None) -> list[float]:
    """The model's probability for each word's tag, or none if it is for other tokens."""
    if not probabilities or len(probabilities.tags) != len(tree.words):
        return []
    return [probabilities.tag(number, word.upos) for number, word in enumerate(tree.words, 1)]


def _sole(answers: Iterable[Answer], otherwise: Answer) -> Answer:
    return next(iter(distinct)) if len(distinct := set(answers)) == 1 else otherwise


def settled_tokens(counts: Counter[Precedent], present: Tokens) -> Tokens:
    cases = Counter({each: count for each, count in counts.items() if each.tokens})
    tokens = _sole((each.tokens for each in cases), present) or present
    is_split = sum(map(len, tokens)) > sum(map(len, present))
    was_corrected = any(each.proposed_tokens in (None, present) for each in cases)
    return tokens if is_split or was_corrected or cases.total() >= _ENOUGH_TO_MERGE else present


def settled_tag(counts: Counter[Precedent], present: str, certainty: Callable[[], float]) -> str:
    tag = _sole((each.analysis.upos for each in counts if each.analysis), present)
    if tag == present:
        return present
    proposals = [(each.proposed_analysis, each.certainty) for each in counts.elements() if each.analysis]
    limits = [was + _SURER_BY for proposal, was in proposals if proposal and proposal.upos == present]
    if len(limits) >= _ENOUGH_CORRECTIONS:
        return tag
    limits += [_UNSURE for proposal, _ in proposals if not proposal]
    return tag if limits and certainty() <= max(limits) else present


def settled_analysis(counts: Counter[Precedent], present: Analysis, tag: str) -> Analysis:
    """From the precedents with this tag."""
    cases = [(each.analysis, each.proposed_analysis) for each in counts if each.analysis and each.analysis.upos == tag]
    lemma = _sole((gold.lemma for gold, _ in cases if gold.lemma), present.lemma)
    found: dict[str, Any] = present._asdict() | {"upos": tag, "lemma": lemma}
    took_for_another_word = tag != present.upos or (lemma or "").lower() != (present.lemma or "").lower()
    for name in ("xpos", "feats", "correct_form"):
        known = [case for case in cases if name == "correct_form" or getattr(case[0], name) is not None]
        was_corrected = any(proposal and getattr(proposal, name) == found[name] for _, proposal in known)
        if was_corrected or took_for_another_word:
            found[name] = _sole((getattr(gold, name) for gold, _ in known), found[name])
    return Analysis(**found)


def _retokenize(tree: Tree, stretch: Stretch, tokens: Tokens) -> None:
    # A filler stands for the text before the stretch.
    source = Tree([Word("_" * stretch.start)] if stretch.start else [])
    for form, *words in tokens:
        cells, first = Word(form, misc=NO_SPACE), len(source.words) + 1
        source.words += map(Word, words) if words else [cells]
        if words:
            source.multiwords.append(Multiword(first, len(source.words), cells))
    move_spacing(next(token.cells for token in tree.tokens() if token.end == stretch.end), cells)
    adopt_tokens(tree, source, stretch.start, stretch.end)


def _join(tree: Tree, first: int, last: int) -> None:
    """Make a `goeswith` word of a stretch. Its first part takes the arc of the highest, and the dependents of all."""
    top = tree.words[highest(tree, first, last) - 1]
    write_arc(tree, first, top.head, top.deprel)
    for number, word in enumerate(tree.words, 1):
        if first < number <= last:
            write_arc(tree, number, first, "goeswith")
        elif word.head and first < word.head <= last:
            write_arc(tree, number, first, word.deprel)


@dataclass
class Settling:
    """Changes `tree` in place, but for the `locked` cells."""

    tree: Tree
    locked: set[Cell]
    conventions: Conventions
    look_up: Callable[[Collection[str]], Precedents]
    # The model's analysis of a tree's tokens.
    read: Callable[[Tree], tuple[Tree, Probabilities | None] | None]
    # The cells in which gold has overruled the model.
    overruled: set[Cell] = field(default_factory=set)

    def settle(self, *, tokens: bool) -> None:
        found = list(stretches(self.tree)) if tokens else []
        forms = {each.form for each in found} | self._forms()
        if not (precedents := self.look_up(forms)):
            return
        self._settle_tokens(found, precedents)
        if new_forms := self._forms() - forms:
            precedents = {**precedents, **self.look_up(new_forms)}
        self._settle_joins(precedents)
        self._settle_analyses(precedents)

    def _forms(self) -> set[str]:
        return {*(word.form for word in self.tree.words), *neighbours(self.tree).values()}

    def _guide(self, tree: Tree, probabilities: Probabilities) -> Guide:
        numbered, locked = list(enumerate(tree.anchors(), 1)), self.locked | self.overruled
        free: dict[str, Collection[int]] = {
            column: {number for number, anchor in numbered if (anchor, column) not in locked} for column in _GUIDED
        }
        return Guide(tree, probabilities, free, self.conventions.scheme.single_root, self.conventions.grammar)

    def _settle_tokens(self, found: list[Stretch], precedents: Precedents) -> None:
        tree, done = self.tree.copy(), 0
        # Of stretches that overlap, the first and longest.
        for stretch in sorted(found, key=lambda each: (each.start, -each.end)):
            if stretch.start < done or stretch.form not in precedents:
                continue
            tokens = settled_tokens(precedents[stretch.form], stretch.tokens)
            is_locked = any(stretch.start <= cell.word.start < stretch.end for cell in self.locked)
            if tokens != stretch.tokens and not is_locked:
                _retokenize(tree, stretch, tokens)
                done = stretch.end
        if done and self._fill(tree):
            follow_up(self.tree, tree, self.conventions)
            self.tree.words, self.tree.multiwords = tree.words, tree.multiwords

    def _fill(self, tree: Tree) -> bool:
        """Let the model analyse the new tokens. Gives whether it could."""
        guesses, probabilities = self.read(tree) or (None, None)
        if not guesses or not probabilities:
            return False
        scheme = self.conventions.scheme
        for anchor, word, guess in zip(tree.anchors(), tree.words, guesses.words, strict=True):
            for column in (*_GUIDED, *scheme.columns):
                # Beside a locked head, the model's own might make a cycle, so it is left to the decoder.
                if (anchor, column) not in self.locked:
                    setattr(word, column, None if column == "head" and self.locked else getattr(guess, column))
            for attribute in scheme.attributes:
                word.set_misc(attribute.name, guess.misc_value(attribute.name))
        attribute_spans.mend(scheme.attributes, tree)
        if self.locked:
            self._guide(tree, probabilities).decode()
        return True

    def _settle_joins(self, precedents: Precedents) -> None:
        pairs, done = neighbours(self.tree), 0
        for first, pair in pairs.items():
            cases = [each for each, _ in precedents.get(pair, Counter()).most_common() if each.parts is not None]
            parts = _sole((each.parts for each in cases), ())
            if first <= done or not parts or not cases[0].analysis:
                continue
            last = first + len(parts) - 1
            if [pairs.get(number) for number in range(first, last)] == list(map(" ".join, pairwise(parts))):
                self._settle_join(first, last, cases[0].analysis)
                done = last

    def _settle_join(self, first: int, last: int, analysis: Analysis) -> None:
        tree, scheme = self.tree.copy(), self.conventions.scheme
        if analysis.upos not in scheme.tags:
            return
        _join(tree, first, last)
        word = tree.words[first - 1]
        self._attach_as_one_word(tree, first, last)
        for column in ("upos", *scheme.columns):
            setattr(word, column, getattr(analysis, column) or getattr(word, column))
        word.set_misc(CORRECT_FORM, analysis.correct_form)
        mark_split_word(tree, first, self.conventions)
        if changed_cells(self.tree, tree) & self.locked:
            return
        self.tree.words = tree.words
        own, *later = tree.anchors()[first - 1 : last]
        self.overruled |= {Cell(own, "upos"), *(Cell(anchor, column) for anchor in later for column in _GUIDED)}
        self._relabel([first])

    def _attach_as_one_word(self, tree: Tree, first: int, last: int) -> None:
        """Where the model would attach the word if it had no space in it, unless that needs other changes."""
        whole = tree.copy()
        merge(whole, first, last)
        whole.words[first - 1].form = squeeze(whole.words[first - 1].form)
        guesses, _ = self.read(whole) or (None, None)
        if not guesses or not (guess := guesses.words[first - 1]).head:
            return
        head = guess.head + last - first if guess.head > first else guess.head
        if first not in tree.ancestors(head) and tree.words[first - 1].head:
            write_arc(tree, first, head, guess.deprel)

    def _settle_analyses(self, precedents: Precedents) -> None:
        tree, scheme, retagged = self.tree, self.conventions.scheme, []
        rows = zip(tree.anchors(), tree.words, analyses_in(tree, has_features=True), strict=True)
        for number, (anchor, word, present) in enumerate(rows, 1):
            if not present or word.form not in precedents:
                continue
            free = [column for column in ("upos", *scheme.columns) if (anchor, column) not in self.locked]
            counts, certainty = precedents[word.form], partial(self._certainty, number)
            tag = settled_tag(counts, present.upos, certainty) if "upos" in free else present.upos
            analysis = settled_analysis(counts, present, tag)
            if analysis == present or analysis.upos not in scheme.tags:
                continue
            self._write(word, present, analysis, free)
            if analysis.upos != present.upos:
                self.overruled.add(Cell(anchor, "upos"))
                retagged.append(number)
        self._relabel(retagged)

    def _certainty(self, number: int) -> float:
        _, probabilities = self.read(self.tree) or (None, None)
        return probabilities.tag(number, self.tree.words[number - 1].upos) if probabilities else 1

    def _write(self, word: Word, present: Analysis, analysis: Analysis, free: Collection[str]) -> None:
        external = read_features(word.feats).get("ExtPos")
        for column in free:
            if getattr(analysis, column) != getattr(present, column):
                setattr(word, column, getattr(analysis, column))
        set_feature(word, "ExtPos", external)
        if analysis.correct_form != present.correct_form:
            word.set_misc(CORRECT_FORM, analysis.correct_form)
        if (grammar := self.conventions.grammar) and analysis.upos != present.upos:
            word.feats = grammar.fitting_features(word.upos, word.feats)

    def _relabel(self, numbers: list[int]) -> None:
        """A relation that does not go with the new tag gives way."""
        unfit = [n for n in numbers if not tag_fits(self.tree.words[n - 1].upos, self.tree.words[n - 1].deprel)]
        _, probabilities = (self.read(self.tree) if unfit else None) or (None, None)
        if not probabilities:
            return
        guide = self._guide(self.tree, probabilities)
        for number in unfit:
            guide.relabel(number, self.tree.words[number - 1].head or 0)
