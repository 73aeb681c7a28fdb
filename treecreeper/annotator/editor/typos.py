"""A typo takes its correct form, and with it the analysis that the model gives that form."""

from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.treebank.layers import Draft
from treecreeper.errors import UserError
from treecreeper.ud.conventions.cell_fixes import dependents, joined_form
from treecreeper.ud.conventions.grammar import tag_fits
from treecreeper.ud.conventions.precedents import CORRECT_FORM
from treecreeper.ud.editing.changes import Cell
from treecreeper.ud.editing.edits import clean_cell
from treecreeper.ud.editing.feats import set_feature
from treecreeper.ud.tree import Tree, Word


def respell(space: Workspace, draft: Draft, number: int, typed: str) -> None:
    """The word's own form takes the correction back. What a person has put in a cell stays."""
    tree, word = draft.tree, draft.tree.words[number - 1]
    if "|" in (form := clean_cell("form", typed)):
        raise UserError("A correct form cannot hold a |, which parts the items of MISC.")
    respelled = tree.copy()
    respelled.words[number - 1].form = word.misc_value(CORRECT_FORM) or word.form
    old = space.model_reading(respelled)
    respelled.words[number - 1].form = form
    new = space.model_reading(respelled)
    word.set_misc(CORRECT_FORM, None if form == word.form else form)
    if not old or not new:
        return
    old_guess, new_guess = old[0].words[number - 1], new[0].words[number - 1]
    if Cell(tree.anchors()[number - 1], "upos") in draft.unlocked and tag_fits(new_guess.upos, word.deprel):
        word.upos = new_guess.upos
    for column in space.scheme.columns if word.upos == new_guess.upos else ():
        if _without_typo(getattr(word, column)) == _without_typo(getattr(old_guess, column)):
            setattr(word, column, getattr(new_guess, column))


def analyse_split_words(space: Workspace, draft: Draft, before: Tree) -> None:
    """Where `goeswith` has just joined parts, the first takes the analysis of the whole, unless its tag is set."""
    tree = draft.tree
    if not space.grammar or len(before.words) != len(tree.words):
        return
    for first in {word.head for word in tree.words if word.head and word.deprel == "goeswith"}:
        word, parts = tree.words[first - 1], dependents(tree, first, "goeswith")
        tag = Cell(tree.anchors()[first - 1], "upos")
        if parts == dependents(before, first, "goeswith") or min(parts) < first or tag not in draft.unlocked:
            continue
        whole = Tree([Word(each.form) for number, each in enumerate(tree.words, 1) if number not in parts])
        whole.words[first - 1].form = joined_form(tree, first)
        if (reading := space.model_reading(whole)) and tag_fits(
            (guess := reading[0].words[first - 1]).upos, word.deprel
        ):
            for column in ("upos", *space.scheme.columns):
                setattr(word, column, getattr(guess, column))
            if "feats" in space.scheme.columns:
                set_feature(word, "Typo", "Yes")
            # Mending knows only the parts, and would take the tag back.
            draft.unlocked.discard(tag)


def _without_typo(cell: str) -> set[str]:
    return set(cell.split("|")) - {"Typo=Yes", "_"}
