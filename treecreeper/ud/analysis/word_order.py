"""The order of subject, object and verb in transitive clauses: Tables 1 and 2 of Bhat et al. 2017."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from treecreeper.ud.conventions.scheme import Clauses
from treecreeper.ud.tree import LANGUAGE, Tree, Word, universal

ORDERS = ("SOV", "OSV", "OVS", "SVO", "VOS", "VSO")


class Clause(NamedTuple):
    verb: int
    # S, O or V, by word. Of two subjects or objects, the first counts.
    roles: dict[int, str]
    # The objects that are clauses themselves. Their place is fixed, so they say nothing of scrambling.
    complements: list[int]

    @property
    def order(self) -> str:
        return "".join(role for _, role in sorted(self.roles.items()))


def dependents(heads: Iterable[int | None]) -> list[list[int]]:
    """For the anchor and then for each word, its dependents in order."""
    heads = list(heads)
    found: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for number, head in enumerate(heads, 1):
        if head is not None:
            found[head].append(number)
    return found


def clauses(tree: Tree, labels: Clauses) -> list[Clause]:
    below, found = dependents(word.head for word in tree.words), []

    def having(head: int, relations: list[str]) -> list[int]:
        return [number for number in below[head] if universal(tree.words[number - 1].deprel) in relations]

    for verb, word in enumerate(tree.words, 1):
        if word.upos in labels.verbs:
            objects = having(verb, labels.objects)
            complements = [
                each
                for each in objects
                if tree.words[each - 1].upos in labels.verbs
                or having(each, labels.subjects + labels.clause_signs)
                or any(tree.words[n - 1].upos in labels.verbs for n in having(each, labels.conjuncts))
            ]
            nominal = [each for each in objects if each not in complements]
            roles = dict.fromkeys(having(verb, labels.subjects)[:1], "S") | dict.fromkeys(nominal[:1], "O")
            found.append(Clause(verb, roles | {verb: "V"}, complements))
    return found


def is_in_language(word: Word, language: str | None) -> bool:
    """Unless MISC says that it is in another."""
    return not language or (word.misc_value(LANGUAGE) or language).lower() == language


def count_orders(trees: Iterable[Tree], labels: Clauses, language: str | None = None) -> Counter[str]:
    """With `language`, the clauses whose verb is in another do not count."""
    return Counter(
        clause.order
        for tree in trees
        for clause in clauses(tree, labels)
        if clause.order in ORDERS and is_in_language(tree.words[clause.verb - 1], language)
    )


def shares(counts: Mapping[str, int]) -> list[float | None]:
    """The percentage of each of `ORDERS`; None where there is no transitive clause."""
    total = sum(counts.values())
    return [round(100 * counts.get(order, 0) / total, 2) if total else None for order in ORDERS]
