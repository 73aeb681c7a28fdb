"""Applies the editor's operations: once each, never over someone else's change, and always as a new revision."""

from collections import Counter

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.conventions import checking
from treecreeper.annotator.editor import adjudication, conflicts, submissions
from treecreeper.annotator.editor import operations as ops
from treecreeper.annotator.editor.drafts import Correction
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.store.fields import clean_note
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import GOLD, MODEL, Revision, State, Tweet
from treecreeper.annotator.team import activity
from treecreeper.annotator.treebank import layers
from treecreeper.annotator.treebank.layers import START, Draft
from treecreeper.errors import ForbiddenError, UserError
from treecreeper.ud import conllu
from treecreeper.ud.conventions.flags import UNFINISHED, Flag
from treecreeper.ud.tree import squeeze

# A longer pause between two edits is a break, not work.
_LONGEST_PAUSE_SECONDS = 180
_APPLIED = select(Revision.id).filter_by(operation_id=bindparam("operation"))


def apply(db: Session, actor: Actor, tweet: Tweet, layer: str, operation: ops.Operation) -> Workspace:
    """Gives the workspace as it was before the operation."""
    if layer == MODEL:
        raise ForbiddenError("The model's tree cannot be edited.")
    if not actor.may_edit(layer):
        raise ForbiddenError("You can edit only your own tree.")

    # Two tabs may send one operation at the same moment, so this is asked after the tree has been read.
    def is_applied() -> bool:
        return bool(db.scalar(_APPLIED, {"operation": operation.id}))

    # The work is done before the lock is taken, as it may run the model. If the tree moved meanwhile, it is redone.
    while True:
        text, space = tweet.text, Workspace(db, actor, tweet, layer, operation.start)
        if is_applied():
            return space
        edit = _Edit(space, operation)
        lock(db, tweet)
        current = layers.find(db, tweet, layer)
        if tweet.text == text and (current.revision if current else 0) == edit.based_on:
            edit.store()
            return space


class _Edit:
    """One operation, worked out and checked but not yet stored."""

    def __init__(self, space: Workspace, operation: ops.Operation) -> None:
        self.space, self.db = space, space.db
        self.operation, self.change = operation, operation.change
        current = space.revision
        self.based_on = current.number if current else 0
        self.was = current.state if current else State.DRAFT
        self.undo_to = current.undo_to if current else None
        self.redo_to = current.redo_to if current else None
        self.before, self.draft = space.draft(), space.draft()
        self.note = ""
        conflicts.refuse_unseen_redaction(space, operation)
        conflicts.refuse_renumbered(space, operation, self.before.tree)
        self.state = self._work_out()
        if not operation.force:
            conflicts.refuse_overwriting(space, operation, self.before.tree, self.draft.tree)
        submissions.before_storing(space, operation, self.draft, operation.reviewed)
        # Storing needs the flags. Found now, they are remembered, and other writers do not wait for them.
        layers.scheme_flags(conllu.write(self.draft.tree), space.project.scheme_source, space.project.language)

    def _work_out(self) -> str:
        """Change the draft, and return the state that the tree is then in."""
        match self.change:
            case ops.Submit():
                conflicts.refuse_unseen(self.change, self.draft.tree)
                self._check_finished()
                return State.SUBMITTED
            case ops.Skip():
                self.note = clean_note(self.change.reason, "The reason for skipping")
                return State.SKIPPED
            case ops.Plain(type="undo"):
                target = self._go_to(self.undo_to, "There is nothing to undo.")
                self.undo_to, self.redo_to = target.undo_to, self.based_on
                # Taking back the edit that made a submitted tree a draft takes that back too.
                if target.state == State.SUBMITTED and target.number == self.based_on - 1:
                    return State.SUBMITTED
            case ops.Plain(type="redo"):
                target = self._go_to(self.redo_to, "There is nothing to redo.")
                self.undo_to, self.redo_to = target.undo_to, target.redo_to
            case ops.Restore():
                self._go_to(self.change.revision, "There is no such revision.")
                self.undo_to, self.redo_to = self.based_on, None
            case _:
                correction = Correction(self.space, self.draft, decode=self.operation.decode)
                correction.apply(self.change, force=self.operation.force)
                self.undo_to, self.redo_to = self.based_on or 1, None
        return State.SUBMITTED if self.was == State.SUBMITTED and self._stays_finished() else State.DRAFT

    def _go_to(self, number: int | None, otherwise: str) -> Revision:
        if not number or not self.space.annotation:
            raise UserError(otherwise)
        target = layers.revision(self.db, self.space.annotation, number)
        self.draft = Draft.of(target)
        if squeeze(self.draft.tree.spelling()) != squeeze(self.space.tweet.text):
            raise UserError("That revision is from before the lead changed the text, so it cannot be restored.")
        return target

    def _errors(self, draft: Draft) -> list[Flag]:
        return draft.errors(checking.flags_of(self.space.project, draft.tree))

    def _stays_finished(self) -> bool:
        """Only a new error counts, as an imported tree may have come with some."""
        old = Counter(flag.rule for flag in self._errors(self.before))
        new = Counter(flag.rule for flag in self._errors(self.draft))
        return self.draft.tree.is_complete and new <= old

    def _check_finished(self) -> None:
        errors = self._errors(self.draft)
        if gap := next((flag for flag in errors if flag.rule in UNFINISHED), None):
            raise UserError(f"The tree is not finished: {gap.message}")
        if self.was != State.SUBMITTED and (left := adjudication.undecided(self.space, self.draft)):
            raise UserError(f"{left} {'dispute is' if left == 1 else 'disputes are'} not decided yet.")
        if errors:
            raise UserError(f"Fix or waive the errors first. {errors[0].message}")

    def store(self) -> None:
        space, db, operation = self.space, self.db, self.operation
        project, tweet, user_id = space.project, space.tweet, space.actor.person.id
        if not self.based_on:
            started = layers.append(db, project, tweet, space.layer, self.before, State.DRAFT, START, author_id=user_id)
            if space.source and space.source.layer == MODEL:
                started.model_number = space.source.model_number
        submitted_before = bool(space.annotation and space.annotation.submitted_at)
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
            note=self.note or None,
        )
        if not submitted_before:
            annotation.seconds += min(operation.seconds, _LONGEST_PAUSE_SECONDS)
            if self.state == State.SUBMITTED:
                submissions.record_first_submission(space, annotation, self.draft.tree)
        if isinstance(self.change, ops.Skip | ops.Submit) or self.was == State.SKIPPED:
            annotation.note = self.note
        activity.note(db, tweet, user_id, made_gold=space.layer == GOLD and self.state == State.SUBMITTED)
        submissions.update_campaign(space, self.change, self.draft.tree, self.was, self.state)
