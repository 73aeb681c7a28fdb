"""UD's hard rules, in a form that is quick enough to ask while a tree is being decoded.

The validator has the last word, and the tests hold these rules to it. Its levels 3 to 5 are mirrored here: the
universal rules, and then each language's relations, features and auxiliaries, which come from its own data.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache

from treecreeper.ud.conventions.validation import language_data
from treecreeper.ud.editing.edits import JOINING_RELATION
from treecreeper.ud.tree import BLANK, ROOT, Word, universal

# The words of which a change could mend one broken rule.
Violation = tuple[int, ...]
_UNIVERSAL_LEVEL, LANGUAGE_LEVEL, _AUXILIARY_LEVEL = 3, 4, 5
_ONLY_TAGS = {
    "det": {"DET", "PRON"},
    "nummod": {"NUM", "NOUN", "SYM"},
    "advmod": {"ADV", "ADJ", "CCONJ", "DET", "PART", "SYM"},
    "expl": {"PRON", "DET", "PART"},
    "aux": {"AUX"},
    "cop": {"AUX", "PRON", "DET", "SYM"},
    "punct": {"PUNCT"},
}
_NEVER_TAGS = {
    "case": {"PROPN", "ADJ", "PRON", "DET", "NUM", "AUX"},
    "mark": {"NOUN", "PROPN", "ADJ", "PRON", "DET", "NUM", "AUX", "INTJ"},
    "cc": {"NOUN", "PROPN", "ADJ", "PRON", "DET", "NUM", "VERB", "AUX", "INTJ"},
    "fixed": {"PROPN"},
}
_HEAD_FIRST = {"conj", "fixed", "flat", "goeswith", "appos"}
_UNDER_ANY_FUNCTION_WORD = {"goeswith", "fixed", "reparandum", "conj", "punct"}
_UNDER_MARKER = _UNDER_ANY_FUNCTION_WORD | {"advmod", "obl", "cc"}
_ONLY_DEPENDENTS = {
    "case": _UNDER_MARKER,
    "mark": _UNDER_MARKER,
    "clf": _UNDER_MARKER,
    "det": _UNDER_MARKER | {"det", "case", "clf", "flat", "compound", "discourse", "parataxis"},
    "aux": _UNDER_ANY_FUNCTION_WORD | {"cc"},
    "cop": _UNDER_ANY_FUNCTION_WORD | {"cc"},
    "cc": _UNDER_ANY_FUNCTION_WORD,
    "fixed": _UNDER_ANY_FUNCTION_WORD - {"fixed"},
    "goeswith": set(),
    "punct": {"punct"},
}
_UNDER_POSSESSIVE = {"appos", "acl", "nmod"}
_NOMINAL_TAGS = {"NOUN", "PROPN", "PRON"}
_NOMINAL_RELATIONS = {"nsubj", "obj", "iobj", "obl", "vocative", "dislocated", "expl", "nmod"}
_CLAUSE_SIGNS = {"cop", "nsubj", "csubj"}
# A head has one dependent at most in each of these roles.
_ROLES = {"nsubj": "subject", "csubj": "subject", "obj": "object"}
_RELATIONS_WITH_OWN_RULES = {*_ROLES, "punct", "obl", "fixed", "goeswith"}
_universal = cache(universal)


def external_tag(word: Word) -> str:
    """The tag by which a word, or the fixed expression that it heads, relates to its head."""
    return word.feats.partition("ExtPos=")[2].partition("|")[0] or word.upos


def tag_fits(upos: str, deprel: str) -> bool:
    relation = _universal(deprel)
    if upos == BLANK:
        return True
    if upos == "PUNCT":
        return relation in ("punct", ROOT)
    return upos in _ONLY_TAGS[relation] if relation in _ONLY_TAGS else upos not in _NEVER_TAGS.get(relation, ())


def direction_fits(number: int, head: int, deprel: str) -> bool:
    return head < number or _universal(deprel) not in _HEAD_FIRST


def may_depend(deprel: str, head: Word, word: Word | None = None) -> bool:
    """Function words and punctuation are leaves, with a few exceptions. One of them needs the dependent `word`."""
    relation, above = _universal(deprel), _universal(head.deprel)
    if above not in _ONLY_DEPENDENTS or relation in _ONLY_DEPENDENTS[above]:
        return True
    if above == "det" and "Poss=Yes" in head.feats and relation in _UNDER_POSSESSIVE:
        return True
    is_negation = word is not None and word.upos in ("PART", "ADV") and "Polarity=Neg" in word.feats
    return is_negation and relation == "advmod" and above != "punct"


def sole_role(deprel: str) -> str | None:
    """The role, if a head can have only one dependent in it."""
    return None if deprel.endswith(":outer") else _ROLES.get(_universal(deprel))


def _is_outer_subject(word: Word) -> bool:
    return word.misc != BLANK and word.misc_value("Subject") == "Outer"


def _is_below(number: int, ancestor: int, heads: Sequence[int]) -> bool:
    while number and number != ancestor:
        number = heads[number]
    return number == ancestor


def crossing(number: int, heads: Sequence[int]) -> list[int]:
    """The words that keep a punctuation mark from being projective."""
    head = heads[number]
    low, high = (number, head) if number < head else (head, number)
    if high - low <= 1:
        return []
    between, inner_heads = range(low + 1, high), heads[low + 1 : high]
    # Most arcs are crossed by none, which is quick to see.
    if low <= min(inner_heads) and max(inner_heads) <= high and {*heads[:low], *heads[high + 1 :]}.isdisjoint(between):
        return []
    gap = [other for other in between if not low <= heads[other] <= high and not _is_below(other, head, heads)]
    reaching_in = [other for other, above in enumerate(heads) if low < above < high and not low <= other <= high]
    passing = [
        other
        for other in (*between, *reaching_in)
        if (other < number) != (heads[other] < number) and heads[other] != number
    ]
    return gap + [other for other in passing if not _is_below(number, heads[other], heads)]


class Grammar:
    """A list that is None sets no limit: the level is too low for it, or the validator does not know the language."""

    def __init__(self, language: str, level: int) -> None:
        self.language = language
        self.relations: frozenset[str] | None = None
        self.features: frozenset[tuple[str, str, str]] | None = None
        self.auxiliaries: Sequence[str] | None = None
        self.copulas: Sequence[str] | None = None
        self.fitting_features = cache(self._fitting_features)
        self._labels_fit = lru_cache(maxsize=2**16)(self._find_labels_fit)
        data = language_data(language) if level >= LANGUAGE_LEVEL else None
        if data and data.get_deprel_for_language(language):
            self.relations = frozenset(data.get_deprel_for_language(language))
            self.features = frozenset(
                (upos, name, value)
                for name, record in data.get_feats_for_language(language).items()
                for upos, values in record["byupos"].items()
                for value, is_permitted in values.items()
                if is_permitted and record["permitted"]
            )
            if level >= _AUXILIARY_LEVEL:
                self.auxiliaries, self.copulas = data.get_auxcop_for_language(language)

    @cached_property
    def enhanced_relations(self) -> frozenset[str] | None:
        """They take a tenth of a second to list, and parsing needs none."""
        if self.relations is None:
            return None
        return frozenset(language_data(self.language).get_edeprel_for_language(self.language))

    def known_relation(self, deprel: str) -> str:
        """Without its subtype, if the language lacks that."""
        return deprel if self.relations is None or deprel in self.relations else _universal(deprel)

    def _fitting_features(self, upos: str, feats: str) -> str:
        """Without those that the language does not permit for the tag."""
        if (permitted := self.features) is None:
            return feats
        pairs = (item.partition("=")[::2] for item in feats.split("|"))
        kept = [
            f"{name}={values}" for name, values in pairs if all((upos, name, v) in permitted for v in values.split(","))
        ]
        return "|".join(kept) or BLANK

    def lemma_fits(self, lemma: str, upos: str, deprel: str) -> bool:
        if self.auxiliaries is None or self.copulas is None or lemma == BLANK:
            return True
        return (upos != "AUX" or lemma in self.auxiliaries) and (_universal(deprel) != "cop" or lemma in self.copulas)

    def _find_labels_fit(self, upos: str, feats: str, deprel: str) -> bool:
        return (
            tag_fits(external_tag(Word(BLANK, upos=upos, feats=feats)), deprel)
            and (self.relations is None or deprel in self.relations)
            and self.fitting_features(upos, feats) == feats
        )

    def violations(self, words: Sequence[Word]) -> Iterator[Violation]:
        """For a complete tree. Later sentences are judged as joined to the first, as the validator gets them."""
        first_root = next(number for number, word in enumerate(words, 1) if not word.head)
        heads = [0, *[word.head or first_root for word in words]]
        heads[first_root] = 0
        holders: dict[tuple[int, str], list[int]] = defaultdict(list)
        relations = [ROOT, *map(_universal, [word.deprel for word in words])]
        # Each test before an `and` only spares most words the call after it.
        for number, word in enumerate(words, 1):
            head, upos, deprel, relation = heads[number], word.upos, word.deprel, relations[number]
            if head and not word.head:
                deprel = relation = JOINING_RELATION
            if (
                not self._labels_fit(upos, word.feats, deprel)
                or ((upos == "AUX" or relation == "cop") and not self.lemma_fits(word.lemma, upos, deprel))
                or (relation in _HEAD_FIRST and not direction_fits(number, head, deprel))
            ):
                yield (number,)
            if relations[head] in _ONLY_DEPENDENTS and not may_depend(deprel, words[head - 1], word):
                yield number, head
            if not head or relation not in _RELATIONS_WITH_OWN_RULES:
                continue
            if relation in _ROLES and (role := sole_role(deprel)) and not _is_outer_subject(word):
                for other in holders[head, role]:
                    yield number, other
                holders[head, role].append(number)
            match relation:
                case "punct" if in_the_way := crossing(number, heads):
                    yield number, *in_the_way
                case "obl" if is_nominal(head, words):
                    yield number, head
                case "fixed" if external_tag(words[head - 1]) == "PROPN":
                    yield number, head
                case "goeswith" if not continues_word(number, head, words):
                    yield (number,)


def is_nominal(number: int, words: Sequence[Word]) -> bool:
    """Whether the word heads a noun phrase, and not a clause."""
    word = words[number - 1]
    if word.upos not in _NOMINAL_TAGS or _universal(word.deprel) not in _NOMINAL_RELATIONS:
        return False
    return not any(other.head == number and _universal(other.deprel) in _CLAUSE_SIGNS for other in words)


def continues_word(number: int, head: int, words: Sequence[Word]) -> bool:
    """The parts of a wrongly split word follow each other, with spaces between them."""
    is_next = all(part.head == head and part.deprel == "goeswith" for part in words[head : number - 1])
    return is_next and words[number - 2].space_after


@cache
def grammar_of(language: str, level: int) -> Grammar | None:
    """The rules at a level of the validator. The lowest levels have none."""
    return Grammar(language, level) if level >= _UNIVERSAL_LEVEL else None
