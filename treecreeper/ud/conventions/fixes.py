"""Gives the flags that have no pattern, those of UD's validator above all, their fixes.

An error with one right answer has a fix. Where a person must pick from a short list, the flag has choices.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from treecreeper.errors import UserError
from treecreeper.ud.conventions import arc_fixes, cell_fixes
from treecreeper.ud.conventions.cell_fixes import Conventions
from treecreeper.ud.conventions.flags import Fix, Flag
from treecreeper.ud.conventions.validation import PREFIX
from treecreeper.ud.editing.feats import read_features
from treecreeper.ud.tree import Tree, Word, universal

Fixer = Callable[[Tree, int, Conventions], None]
_OF_LABELS: dict[str, Fixer] = {
    "root-relation": arc_fixes.label_root,
    "second-root": arc_fixes.join_to_first_root,
    "unknown-relation": arc_fixes.drop_subtype,
}
# With the ids of the validator's tests.
_OF_THE_VALIDATOR: dict[Fixer, str] = {
    arc_fixes.drop_enhanced_subtypes: "unknown-edeprel",
    arc_fixes.drop_subtype: "unknown-deprel invalid-deprel",
    arc_fixes.fixed_name_to_flat: "rel-upos-fixed",
    arc_fixes.label_punctuation: "upos-rel-punct",
    arc_fixes.label_root: "0-is-not-root",
    arc_fixes.lift_dependents: "leaf-aux-cop leaf-cc leaf-clf leaf-det leaf-fixed leaf-goeswith leaf-mark-case"
    " leaf-punct",
    arc_fixes.merge_unspaced_parts: "goeswith-nospace",
    arc_fixes.oblique_to_modifier: "obl-should-be-nmod",
    arc_fixes.put_head_first: "right-to-left-appos right-to-left-conj right-to-left-fixed right-to-left-flat"
    " right-to-left-goeswith",
    arc_fixes.uncross_punctuation: "punct-causes-nonproj punct-is-nonproj",
    cell_fixes.clear_multiword_token: "mwt-nonempty-field",
    cell_fixes.drop_repeated_typo: "mwt-typo-repeated-at-word",
    cell_fixes.drop_unfit_features: "feature-not-permitted feature-unknown feature-upos-not-permitted"
    " feature-value-unknown feature-value-upos-not-permitted",
    cell_fixes.fill_deps: "unconnected-egraph",
    cell_fixes.lower_auxiliary: "aux-lemma cop-lemma",
    cell_fixes.mark_foreign: "flat-foreign-upos-feats",
    cell_fixes.mark_split_word: "goeswith-edeps goeswith-feats goeswith-lemma goeswith-missing-typo goeswith-upos",
    cell_fixes.tag_by_relation: "fixed-without-extpos rel-upos-advmod rel-upos-aux rel-upos-case rel-upos-cc"
    " rel-upos-cop rel-upos-det rel-upos-expl rel-upos-mark rel-upos-nummod rel-upos-punct",
    cell_fixes.tidy_deps: "deps-self-loop enhanced-0-is-not-root repeated-deps unknown-ehead unsorted-deps"
    " unsorted-deps-2",
    cell_fixes.tidy_features: "invalid-feature invalid-feature-value repeated-feature-value unsorted-feature-values"
    " unsorted-features",
    cell_fixes.tidy_misc: "empty-misc misc-attr-typo misc-extra-space nospaceafter-yes repeated-misc",
    cell_fixes.unspace_empty_nodes: "spaceafter-empty-node",
}
FIXERS = _OF_LABELS | {PREFIX + test: fixer for fixer, tests in _OF_THE_VALIDATOR.items() for test in tests.split()}
_MISSING_FEATURE = {
    f"{PREFIX}fixed-without-extpos": "ExtPos",
    f"{PREFIX}pron-det-without-prontype": "PronType",
    f"{PREFIX}verbform-fin-without-mood": "Mood",
}
_WRONG_LEMMA = (f"{PREFIX}aux-lemma", f"{PREFIX}cop-lemma")


def _labels(tree: Tree) -> tuple[set[str], set[str], set[str]]:
    """The tags, relations and names of features in use."""
    names = {name.lower() for word in tree.words for name in read_features(word.feats)}
    return {word.upos for word in tree.words}, {word.deprel for word in tree.words}, names


def _carry_out(fixer: Fixer, number: int, conventions: Conventions, tree: Tree) -> None:
    """No fix may bring in a label that the scheme lacks."""
    before, scheme = tree.copy(), conventions.scheme
    fixer(tree, number, conventions)
    tags, relations, features = (new - old for new, old in zip(_labels(tree), _labels(before), strict=True))
    keeps_scheme = tags <= set(scheme.tags) and all(map(scheme.allows_relation, relations))
    if tree == before or not keeps_scheme or (features and not conventions.adds_features):
        raise UserError("This flag has no fix here. Correct the tree, or waive the flag.")


def _set_feature(name: str, value: str, tree: Tree, number: int, conventions: Conventions) -> None:
    conventions.add_feature(tree.words[number - 1], name, value)


def _set_lemma(lemma: str, tree: Tree, number: int, _: Conventions) -> None:
    tree.words[number - 1].lemma = lemma


def _answers(rule: str, word: Word, conventions: Conventions) -> dict[str, Fixer]:
    """By what a person would call each."""
    grammar = conventions.grammar
    if (name := _MISSING_FEATURE.get(rule)) and conventions.adds_features:
        permitted = conventions.permitted_features(word)
        if permitted is None:
            values = conventions.scheme.tags if name == "ExtPos" else conventions.scheme.features.get(name, [])
        else:
            values = sorted(value for *key, value in permitted if key == [word.upos, name])
        return {f"{name}={value}": partial(_set_feature, name, value) for value in values}
    if rule in _WRONG_LEMMA and grammar:
        lemmas = grammar.copulas if universal(word.deprel) == "cop" else grammar.auxiliaries
        return {lemma: partial(_set_lemma, lemma) for lemma in lemmas or ()}
    return {}


def with_fixes(flags: Iterable[Flag], tree: Tree, conventions: Conventions) -> list[Flag]:
    """`flags` are those of `tree`."""

    def bound(fixer: Fixer, flag: Flag) -> Fix:
        return partial(_carry_out, fixer, flag.word, conventions)

    found = []
    for flag in flags:
        fix = flag.fix or (bound(FIXERS[flag.rule], flag) if flag.rule in FIXERS else None)
        answers = _answers(flag.rule, tree.words[flag.word - 1], conventions)
        found.append(replace(flag, fix=fix, choices={name: bound(fixer, flag) for name, fixer in answers.items()}))
    return found
