"""Refuses an operation that would overwrite, or vouch for, what its sender has not seen."""

from itertools import pairwise

from treecreeper.annotator.editor import operations as ops
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.treebank import layers
from treecreeper.annotator.treebank.layers import REDACT, START, Draft
from treecreeper.errors import ConflictError
from treecreeper.ud import conllu
from treecreeper.ud.editing.changes import WORD_COLUMNS, changed_cells
from treecreeper.ud.editing.numbering import nodes
from treecreeper.ud.tree import Anchor, Tree


class OverwriteError(ConflictError):
    """The change can be made, but only over another's. The sender may insist with `force`."""


def rows_of(tree: Tree) -> list[list[object]]:
    """The cells of the words, then of the multiword tokens, then of the empty nodes."""
    tokens = [token.cells for token in tree.multiwords]
    empty_nodes = [node for name, node in nodes(tree) if "." in name]
    return [[getattr(node, column) for column in WORD_COLUMNS] for node in (*tree.words, *tokens, *empty_nodes)]


def refuse_unseen(change: ops.Submit, tree: Tree) -> None:
    if change.shown is not None and change.shown != rows_of(tree):
        raise ConflictError("The tree is no longer as it was on your screen. Look it over, and submit it again.")


def _numbering(tree: Tree) -> list[str]:
    return [name for name, _ in nodes(tree)]


def _words_in_token(tree: Tree, anchor: Anchor) -> int:
    return sum((other.start, other.end) == (anchor.start, anchor.end) for other in tree.anchors())


def refuse_renumbered(space: Workspace, operation: ops.Operation, tree: Tree) -> None:
    """DEPS names words by number, and so does an anchor within a multiword token. Both need the same words."""
    change, annotation = operation.change, space.annotation
    if not annotation or operation.seen >= annotation.revision:
        return
    seen = Draft.of(layers.revision(space.db, annotation, operation.seen or 1)).tree
    for anchor in (getattr(change, field, None) for field in ("word", "head", "last")):
        if isinstance(anchor, Anchor) and _words_in_token(seen, anchor) not in (0, _words_in_token(tree, anchor)):
            raise ConflictError("That word has been split or merged since you saw it.")
    if "deps" in getattr(change, "cells", ()) and _numbering(seen) != _numbering(tree):
        raise ConflictError("The words have been numbered anew since you saw them. Type the DEPS again.")


def refuse_unseen_redaction(space: Workspace, operation: ops.Operation) -> None:
    """A redaction rewrites the history, which then shows no change. Not even `force` may bring its words back."""
    if not space.annotation or operation.seen >= space.annotation.revision:
        return
    # It says which tree it hands in, and `refuse_unseen` compares that.
    if isinstance(operation.change, ops.Submit) and operation.change.shown is not None:
        return
    history = layers.revisions(space.db, space.annotation, since=operation.seen)
    if any(each.action == REDACT and each.number > operation.seen for each in history):
        raise ConflictError("The lead has redacted this tweet since you saw it. Look at it again.")


def refuse_overwriting(space: Workspace, operation: ops.Operation, before: Tree, after: Tree) -> None:
    """A change to named cells conflicts only with another's change to those. Any other needs the whole tree."""
    change, annotation = operation.change, space.annotation
    # These say which tree they were made on, which tells more than a revision's number.
    if isinstance(change, ops.Submit) and change.shown is not None:
        return
    if isinstance(change, ops.Replace) and change.base is not None:
        return
    whole_tree = isinstance(change, ops.Submit | ops.Replace | ops.Restore | ops.Plain)
    # Forced, these would take back or hand in the other's change, which is not what was asked for.
    misfires = change.type in ("undo", "redo", "submit")
    error = ConflictError if misfires else OverwriteError
    if not annotation:
        if whole_tree and operation.start != space.start_digest:
            raise error("The tree to start from has changed since you opened it.")
        return
    if operation.seen >= annotation.revision:
        return
    history = layers.revisions(space.db, annotation, since=operation.seen)
    if history and not operation.seen and history[0].action != START:
        raise error("Someone else has made this tree since you opened the tweet.")
    for old, new in pairwise(history):
        if new.tab == operation.tab or old.conllu == new.conllu:
            continue
        theirs = Draft.of(new)
        set_by_them = changed_cells(conllu.read_tree(old.conllu), theirs.tree) - theirs.unlocked
        if whole_tree or set_by_them & changed_cells(before, after):
            who = "You have, in another tab," if new.author_id == space.actor.user_id else "Someone else has"
            raise error(f"{who} changed {'this tree' if whole_tree else 'the same word'} since you saw it.")
