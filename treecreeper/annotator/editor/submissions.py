"""What a stored change means for the campaign: effort, places, disputes and gold."""

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.editor import adjudication
from treecreeper.annotator.editor import operations as ops
from treecreeper.annotator.editor.conflicts import OverwriteError
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.store.tables import GOLD, Annotation, State
from treecreeper.annotator.team import assignment
from treecreeper.annotator.treebank import blindness, decisions, disputes, layers, settled, tweets
from treecreeper.annotator.treebank.layers import GUIDED_COLUMNS, Draft
from treecreeper.errors import UserError
from treecreeper.ud.editing.changes import Cell, changed_cells
from treecreeper.ud.tree import Tree


def record_first_submission(space: Workspace, annotation: Annotation, tree: Tree) -> None:
    annotation.words = len(tree.words)
    if annotation.model_number:
        start = Draft.of(layers.revision(space.db, annotation, 1)).tree
        annotation.corrections = len(corrected_words(start, tree))
    if not annotation.user_id:
        annotation.editor_id = space.actor.user_id
    elif space.tweet.practice:
        annotation.practice = True
    elif blindness.is_blind(space.db, space.actor, space.tweet):
        annotation.blind_revision = annotation.revision


def _close_decided(space: Workspace, draft: Draft, change: ops.Change, seen: dict[int, int] | None) -> None:
    match change:
        case ops.SetWord():
            draft.unlocked.discard(Cell(change.word, disputes.CHANGED))
        case ops.AdoptTokens():
            decisions.close_tokens(draft, change.start, change.end)
        case ops.Submit():
            # Submitting a finished tree again keeps it as it is, in every dispute.
            decisions.close_all(draft, space.rival_trees, space.scheme.attributes)
            seen = change.reviewed
    # What an annotator changed after the page was drawn has not been decided.
    if seen is not None:
        space.open_changes(draft, since=seen)


def before_storing(space: Workspace, operation: ops.Operation, draft: Draft, seen: dict[int, int] | None) -> None:
    """`draft` has the operation's change in it. `seen` has the rivals' revisions that were on screen."""
    if space.layer != GOLD:
        return
    _close_decided(space, draft, operation.change, seen)
    if isinstance(operation.change, ops.Skip) and space.annotation and space.annotation.state == State.SUBMITTED:
        if not space.actor.may(Right.ADJUDICATE):
            raise UserError("This gold tree is finished, so only an adjudicator can set it aside.")
        if not operation.force:
            raise OverwriteError("This gold tree is finished. Skipping it takes it out of exports and releases.")


def update_campaign(space: Workspace, change: object, tree: Tree, was: str, state: str) -> None:
    db, project, tweet, user_id = space.db, space.project, space.tweet, space.actor.person.id
    if space.layer == space.actor.own_layer:
        if state != State.DRAFT:
            # A gold tree is finished for everyone who holds it.
            assignment.release(db, tweet, None if space.layer == GOLD else user_id)
        elif not tweet.practice:
            assignment.hold(db, project, tweet, user_id, begun=True)
    if space.layer == GOLD:
        _update_gold(space, change, tree)
        if state == State.SUBMITTED:
            settled.learn(db, [tweet.id])
    if state != State.DRAFT or was != State.DRAFT:
        disputes.mark(db, [tweet.id])
        tweets.refresh_one(db, project, tweet)
        if space.layer != GOLD:
            adjudication.apply_rules(db, project, tweet)


def _update_gold(space: Workspace, change: object, tree: Tree) -> None:
    if isinstance(change, ops.Submit) and space.actor.may(Right.OVERSEE):
        adjudication.conclude(space, tree, change.reviewed)
    if isinstance(change, ops.Skip) and (gold := layers.find(space.db, space.tweet, GOLD)) and not gold.submitted_at:
        gold.editor_id = space.actor.user_id


def corrected_words(before: Tree, after: Tree) -> set[int]:
    """The words of `after` whose token, tag, head or relation is not as it was."""
    changed = changed_cells(before, after)
    numbered = enumerate(after.anchors(), 1)
    return {number for number, anchor in numbered if any(Cell(anchor, column) in changed for column in GUIDED_COLUMNS)}
