"""Applies the editor's operations: once each, never over someone else's change, and always as a new revision."""

from itertools import pairwise

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.conventions import checking
from treecreeper.annotator.editor import adjudication, submissions
from treecreeper.annotator.editor import operations as ops
from treecreeper.annotator.editor.drafts import Correction
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.store.fields import clean_note
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import MODEL, Revision, State, Tweet
from treecreeper.annotator.treebank import layers
from treecreeper.annotator.treebank.layers import Draft
from treecreeper.errors import ConflictError, ForbiddenError, UserError
from treecreeper.ud import conllu
from treecreeper.ud.conventions.flags import UNFINISHED
from treecreeper.ud.editing.changes import changed_cells
from treecreeper.ud.tree import squeeze

START = "start"
# A longer pause between two edits is a break, not work.
_LONGEST_PAUSE_SECONDS = 180
_APPLIED = select(Revision.id).filter_by(operation_id=bindparam("operation"))


def apply(db: Session, actor: Actor, tweet: Tweet, layer: str, operation: ops.Operation) -> None:
    if not actor.may_edit(layer):
        raise ForbiddenError(
            "You can edit only your own tree." if layer != MODEL else "The model's tree cannot be edited."
        )
    # The work is done before the lock is taken, as it may run the model. If the tree moved meanwhile, it is redone.
    while not db.scalar(_APPLIED, {"operation": operation.id}):
        text, edit = tweet.text, _Edit(Workspace(db, actor, tweet, layer), operation)
        lock(db, tweet)
        current = layers.find(db, tweet, layer)
        if tweet.text == text and (current.revision if current else 0) == edit.based_on:
            edit.store()
            return


class _Edit:
    def __init__(self, space: Workspace, operation: ops.Operation) -> None:
        self.space, self.db, self.operation, self.change = space, space.db, operation, operation.change
        self.based_on = space.revision.number if space.revision else 0
        self.was = space.revision.state if space.revision else State.DRAFT
        self.before, self.draft = space.draft(), space.draft()
        self.undo_to, self.redo_to = (
            (space.revision.undo_to, space.revision.redo_to) if space.revision else (None, None)
        )
        self.state = self._work_out()
        if not operation.force:
            self._refuse_conflicts()
        # Storing needs the flags. Found now, they are remembered, and other writers do not wait for them.
        layers.scheme_flags(conllu.write(self.draft.tree), space.project.scheme_source)

    def _work_out(self) -> str:
        match self.change:
            case ops.Submit():
                self._check_finished()
                return State.SUBMITTED
            case ops.Skip():
                clean_note(self.change.reason, "The reason for skipping")
                return State.SKIPPED
            case ops.Plain(type="undo"):
                target = self._go_to(self.undo_to, "There is nothing to undo.")
                self.undo_to, self.redo_to = target.undo_to, self.based_on
            case ops.Plain(type="redo"):
                target = self._go_to(self.redo_to, "There is nothing to redo.")
                self.undo_to, self.redo_to = target.undo_to, target.redo_to
            case ops.Restore():
                self._go_to(self.change.revision, "There is no such revision.")
                self.undo_to, self.redo_to = self.based_on, None
            case _:
                Correction(self.space, self.draft, decode=self.operation.decode).apply(self.change)
                self.undo_to, self.redo_to = self.based_on or 1, None
        # A fix to a finished tree leaves it finished.
        return State.SUBMITTED if self.was == State.SUBMITTED and self.draft.tree.is_complete else State.DRAFT

    def _go_to(self, number: int | None, otherwise: str) -> Revision:
        if not number or not self.space.annotation:
            raise UserError(otherwise)
        target = layers.revision(self.db, self.space.annotation, number)
        self.draft = Draft.of(target)
        if squeeze(self.draft.tree.spelling()) != squeeze(self.space.tweet.text):
            raise UserError("That revision is from before the lead changed the text, so it cannot be restored.")
        return target

    def _check_finished(self) -> None:
        errors = self.draft.errors(checking.flags_of(self.space.project, self.draft.tree))
        if gap := next((flag for flag in errors if flag.rule in UNFINISHED), None):
            raise UserError(f"The tree is not finished: {gap.message}")
        if self.was != State.SUBMITTED and (left := adjudication.undecided(self.space, self.draft)):
            raise UserError(f"{left} disputes are not decided yet.")
        if errors:
            raise UserError(f"Fix or waive the errors first. {errors[0].message}")

    def _refuse_conflicts(self) -> None:
        """A change to named cells conflicts only with another's change to those. Any other needs the whole tree."""
        operation, annotation = self.operation, self.space.annotation
        whole_tree = isinstance(self.change, ops.Submit | ops.Replace | ops.Restore | ops.Plain)
        if not annotation:
            if whole_tree and operation.start != self.space.start_digest:
                raise ConflictError("The tree to start from has changed since you opened it.")
            return
        history = layers.revisions(self.db, annotation, since=operation.seen) if operation.seen < self.based_on else []
        theirs = [(old, new) for old, new in pairwise(history) if new.tab != operation.tab and old.conllu != new.conllu]
        if history and not operation.seen and history[0].action != START:
            raise ConflictError("Someone else has made this tree since you opened the tweet.")
        mine = changed_cells(self.before.tree, self.draft.tree) if theirs else set()
        for old, new in theirs:
            after = Draft.of(new)
            set_by_them = changed_cells(conllu.read_tree(old.conllu), after.tree) - after.unlocked
            if whole_tree or mine & set_by_them:
                who = "You have, in another tab," if new.author_id == self.space.actor.user_id else "Someone else has"
                raise ConflictError(f"{who} changed {'this tree' if whole_tree else 'the same word'} since you saw it.")

    def store(self) -> None:
        space, db, operation = self.space, self.db, self.operation
        project, tweet, user_id = space.project, space.tweet, space.actor.person.id
        if not self.based_on:
            started = layers.append(db, project, tweet, space.layer, self.before, State.DRAFT, START, author_id=user_id)
            started.model_number = space.source.model_number if space.source and space.source.layer == MODEL else None
        first_submission = self.state == State.SUBMITTED and not (space.annotation and space.annotation.submitted_at)
        annotation = layers.append(
            db,
            project,
            tweet,
            space.layer,
            self.draft,
            self.state,
            self.change.type,
            author_id=user_id,
            operation_id=operation.id,
            tab=operation.tab,
            undo_to=self.undo_to,
            redo_to=self.redo_to,
        )
        if first_submission or not annotation.submitted_at:
            annotation.seconds += min(operation.seconds, _LONGEST_PAUSE_SECONDS)
        if first_submission:
            submissions.record_first_submission(space, annotation, self.draft.tree)
        if isinstance(self.change, ops.Skip | ops.Submit) or self.was == State.SKIPPED:
            annotation.note = self.change.reason.strip() if isinstance(self.change, ops.Skip) else ""
        submissions.update_campaign(space, self.change, self.draft.tree, self.was, self.state)
