"""What a stored change means for the campaign: effort, places, disputes and gold."""

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.editor import adjudication
from treecreeper.annotator.editor import operations as ops
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.store.tables import GOLD, Annotation, State
from treecreeper.annotator.team import assignment
from treecreeper.annotator.treebank import blindness, disputes, layers, tweets
from treecreeper.annotator.treebank.layers import GUIDED_COLUMNS, Draft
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


def update_campaign(space: Workspace, change: object, tree: Tree, was: str, state: str) -> None:
    db, project, tweet, user_id = space.db, space.project, space.tweet, space.actor.person.id
    if state == State.DRAFT:
        if space.layer == space.actor.own_layer and not tweet.practice:
            assignment.hold(db, project, tweet, user_id)
    elif space.layer == space.actor.own_layer:
        assignment.release(db, tweet, user_id)
    if space.layer == GOLD and isinstance(change, ops.Skip) and (gold := layers.find(db, tweet, GOLD)):
        gold.editor_id = gold.editor_id if gold.submitted_at else user_id
    if space.layer == GOLD and isinstance(change, ops.Submit) and space.actor.may(Right.OVERSEE):
        adjudication.conclude(space, tree, change.reviewed)
    if state != State.DRAFT or was != State.DRAFT:
        disputes.mark(db, [tweet.id])
        tweets.refresh_one(db, project, tweet)
        if space.layer != GOLD:
            adjudication.apply_rules(db, project, tweet)


def corrected_words(before: Tree, after: Tree) -> set[int]:
    """The words of `after` whose token, tag, head or relation is not as it was."""
    changed = changed_cells(before, after)
    numbered = enumerate(after.anchors(), 1)
    return {number for number, anchor in numbered if any(Cell(anchor, column) in changed for column in GUIDED_COLUMNS)}
