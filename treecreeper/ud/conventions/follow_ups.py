"""What an edit entails under UD's guidelines, done with it so that nobody has to type it.

Only what the edit itself brought about is followed up, and under a scheme that is not today's UD, only DEPS.
"""

from collections.abc import Iterator
from itertools import pairwise

from treecreeper.ud.conventions import cell_fixes
from treecreeper.ud.conventions.cell_fixes import Conventions, dependents, joined_form, respell_lemma
from treecreeper.ud.conventions.precedents import CORRECT_FORM
from treecreeper.ud.editing.feats import read_features, set_feature
from treecreeper.ud.editing.numbering import has_enhanced_arcs
from treecreeper.ud.editing.token_edits import CORRECT_SPACE, multiword_at
from treecreeper.ud.kinds import kind_of_form
from treecreeper.ud.tree import BLANK, Tree, Word, universal

# A word with one of these has its spelling on purpose.
_DELIBERATE = {"Abbr", "Style"}
# No space is missing before these: they are written on to their host.
_CLITICS = {"en": {"d", "ll", "m", "me", "na", "not", "nt", "re", "s", "ta", "ve"}}


def _same_words(before: Tree, tree: Tree) -> Iterator[tuple[int, int]]:
    """The old and the new number of each word that was not split or merged."""
    old_numbers = {anchor: number for number, anchor in enumerate(before.anchors(), 1)}
    return ((old_numbers[anchor], new) for new, anchor in enumerate(tree.anchors(), 1) if anchor in old_numbers)


def _later_parts(tree: Tree, first: int) -> list[str]:
    return [tree.words[number - 1].form for number in dependents(tree, first, "goeswith") if number > first]


def _follow_split_word(before: Tree, old: int, tree: Tree, number: int, conventions: Conventions) -> None:
    """The word has gained or lost a part."""
    word, was = tree.words[number - 1], joined_form(before, old)
    if _later_parts(before, old) and word.misc_value(CORRECT_FORM) in (None, was):
        word.set_misc(CORRECT_FORM, None)
        set_feature(word, "Typo", None)
        respell_lemma(word, was, word.form)
    if _later_parts(tree, number):
        cell_fixes.mark_split_word(tree, number, conventions)


def _follow_correct_form(old: Word, word: Word, conventions: Conventions) -> None:
    correct = word.misc_value(CORRECT_FORM)
    respell_lemma(word, old.misc_value(CORRECT_FORM) or old.form, correct or word.form)
    if not correct:
        set_feature(word, "Typo", None)
    elif _DELIBERATE.isdisjoint(read_features(word.feats)):
        conventions.add_feature(word, "Typo", "Yes")


def _follow_word(before: Tree, old: int, tree: Tree, number: int, conventions: Conventions) -> None:
    was, word = before.words[old - 1], tree.words[number - 1]
    if _later_parts(before, old) != _later_parts(tree, number):
        _follow_split_word(before, old, tree, number, conventions)
    elif was.misc_value(CORRECT_FORM) != word.misc_value(CORRECT_FORM) and not _later_parts(tree, number):
        _follow_correct_form(was, word, conventions)
    is_own_word_again = universal(was.deprel) == "goeswith" != universal(word.deprel)
    if is_own_word_again and word.lemma == BLANK and "lemma" in conventions.scheme.columns:
        word.lemma = word.form if word.upos == "PROPN" else word.form.lower()
    was_fixed, is_fixed = dependents(before, old, "fixed"), dependents(tree, number, "fixed")
    if was_fixed and not is_fixed:
        set_feature(word, "ExtPos", None)
    elif is_fixed and (not was_fixed or was.deprel != word.deprel):
        # Under another relation, the validator's flag asks for it.
        cell_fixes.tag_by_relation(tree, number, conventions)


def _runs_into(left: Word, right: Word, language: str) -> bool:
    """Whether two words lack the space between them. The scripts that have two cases are written with spaces."""
    letters = left.form[-1] + right.form[0]
    is_clitic = right.form.lower() in _CLITICS.get(language, ()) or "'" in right.form[1:2] or "’" in right.form[1:2]
    return all(letter.lower() != letter.upper() for letter in letters) and not is_clitic


def _mark_missing_spaces(before: Tree, tree: Tree, language: str) -> None:
    """At each new cut in a plain word."""
    plain = [token for token in before.tokens() if kind_of_form(token.cells.form) == "word"]
    for left, right in pairwise(tree.tokens()):
        is_new = any(token.start < left.end < token.end and not multiword_at(before, token.first) for token in plain)
        if is_new and not left.cells.space_after and _runs_into(left.cells, right.cells, language):
            left.cells.set_misc(CORRECT_SPACE, "Yes")


def follow_up(before: Tree, tree: Tree, conventions: Conventions) -> None:
    """Complete, in `tree`, the edit that made it of `before`."""
    if has_enhanced_arcs(tree) and not has_enhanced_arcs(before):
        cell_fixes.fill_deps(tree)
    if not conventions.grammar:
        return
    if len(tree.words) > len(before.words):
        _mark_missing_spaces(before, tree, conventions.language)
    same = list(_same_words(before, tree))
    # Most words have no part in any of this, and an edit must stay cheap.
    relations = {universal(word.deprel) for word in (*before.words, *tree.words)}
    has_phrases = not relations.isdisjoint(("goeswith", "fixed"))
    for old, number in same:
        if has_phrases or before.words[old - 1].misc != tree.words[number - 1].misc:
            _follow_word(before, old, tree, number, conventions)
