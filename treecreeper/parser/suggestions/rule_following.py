"""Makes a model's trees follow a scheme's automatic rules, whichever conventions the model was trained on.

The probabilities move with the labels. Else the editor would doubt what a rule has settled, and decode it away.
"""

from collections.abc import Collection, Sequence
from typing import Protocol

import numpy as np

from treecreeper.parser.suggestions.mending import COLUMNS, Free, Mender, open_cells
from treecreeper.parser.suggestions.probabilities import RELATION_CHOICES, Probabilities
from treecreeper.ud.conventions.grammar import Grammar, grammar_of
from treecreeper.ud.conventions.localization import in_language
from treecreeper.ud.conventions.scheme import Scheme
from treecreeper.ud.tree import Tree, Word


class Filler(Protocol):
    def fill(
        self,
        trees: Sequence[Tree],
        *,
        single_root: bool,
        grammar: Grammar | None,
        with_probabilities: bool,
        unwanted: Collection[str],
    ) -> list[Probabilities | None]: ...


def _relation_id(probabilities: Probabilities, deprel: str) -> int:
    if deprel not in probabilities.relation_names:
        fits = probabilities.tag_given_relation
        probabilities.relation_names = [*probabilities.relation_names, deprel]
        probabilities.tag_given_relation = np.vstack([fits, np.zeros_like(fits[0])])
    return probabilities.relation_names.index(deprel)


def _move_arc(probabilities: Probabilities, row: int, old: Word, new: Word) -> None:
    old_head, new_head = old.head or 0, new.head or 0
    old_id, new_id = _relation_id(probabilities, old.deprel), _relation_id(probabilities, new.deprel)
    arcs, ids, shares = probabilities.arcs[row], probabilities.relation_ids[row], probabilities.relations[row]
    if old_head and new_head and old_id != new_id:
        was_old = ids == old_id
        absorbed = (ids == new_id) & was_old.any(-1, keepdims=True)
        shares += was_old * (shares * absorbed).sum(-1, keepdims=True)
        shares[absorbed], ids[was_old] = 0, new_id
    if old_head != new_head:
        arcs[new_head] += arcs[old_head]
        arcs[old_head] = 0
        if old_head and new_head:
            ids[new_head], shares[new_head] = ids[old_head], shares[old_head]
        else:
            ids[new_head, 0], shares[new_head] = new_id, np.eye(RELATION_CHOICES)[0]


def _move_probability(probabilities: Probabilities, row: int, old: Word, new: Word) -> None:
    _move_arc(probabilities, row, old, new)
    names, tags = probabilities.tag_names, probabilities.tags[row]
    if old.upos not in names or new.upos not in names:
        return
    old_tag, new_tag = names.index(old.upos), names.index(new.upos)
    if old_tag != new_tag:
        tags[new_tag] += tags[old_tag]
        tags[old_tag] = 0
    old_pair = _relation_id(probabilities, old.deprel), old_tag
    new_pair = _relation_id(probabilities, new.deprel), new_tag
    # A copy, as all of a model's trees share this table.
    fits = probabilities.tag_given_relation = probabilities.tag_given_relation.copy()
    fits[new_pair] = max(fits[new_pair], fits[old_pair])


def _keeps_given_cells(tree: Tree, fixed: Tree, free: Free) -> bool:
    if [word.form for word in tree.words] != [word.form for word in fixed.words]:
        return False
    return all(
        getattr(old, column) == getattr(new, column) or number in free[column]
        for number, (old, new) in enumerate(zip(tree.words, fixed.words, strict=True), 1)
        for column in COLUMNS
    )


def _follow_rules(
    scheme: Scheme,
    grammar: Grammar | None,
    trees: Sequence[Tree],
    free: Sequence[Free],
    found: Sequence[Probabilities | None],
) -> None:
    """In place. `free` has the cells that the model wrote: a tree is left alone if a fix would change another."""
    # Patterns take long to import, and most schemes have no automatic rule.
    from treecreeper.ud.conventions.automatic_fixes import automatically_fixed

    for index, fixed in automatically_fixed(trees, scheme).items():
        tree, probabilities = trees[index], found[index]
        if not _keeps_given_cells(tree, fixed, free[index]):
            continue
        for row, (old, new) in enumerate(zip(tree.words, fixed.words, strict=True)):
            if grammar and old.upos != new.upos and row + 1 in free[index]["feats"]:
                new.feats = grammar.fitting_features(new.upos, new.feats)
            if probabilities and old != new:
                _move_probability(probabilities, row, old, new)
        tree.words[:] = fixed.words
        if grammar:
            Mender(tree, probabilities, free[index], grammar, scheme.single_root).mend()


def fill_by_rules(
    predictor: Filler, scheme: Scheme, language: str, trees: Sequence[Tree], *, with_probabilities: bool
) -> list[Probabilities | None]:
    """Fill the blank cells, with the scheme's roots, its automatic rules and UD's rules at its level."""
    grammar = grammar_of(language, scheme.validator_level)
    has_rules = any(rule.automatic for rule in scheme.rules)
    free = [*map(open_cells, trees)] if has_rules else []
    unwanted = {"lemma", "feats"}.difference(scheme.columns)
    found = predictor.fill(
        trees, single_root=scheme.single_root, grammar=grammar, with_probabilities=with_probabilities, unwanted=unwanted
    )
    if has_rules:
        _follow_rules(in_language(scheme, language), grammar, trees, free, found)
    return found
