"""A typo takes its correct form, and with it the analysis that the model gives that form."""

from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.treebank.layers import Draft
from treecreeper.errors import UserError
from treecreeper.ud.conventions.grammar import tag_fits
from treecreeper.ud.conventions.precedents import CORRECT_FORM
from treecreeper.ud.editing.changes import Cell
from treecreeper.ud.editing.edits import clean_cell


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


def _without_typo(cell: str) -> set[str]:
    return set(cell.split("|")) - {"Typo=Yes", "_"}
