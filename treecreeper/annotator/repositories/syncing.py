"""Pulling, showing what a push would commit, and pushing."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.imports import importing
from treecreeper.annotator.imports.import_reports import ImportReport
from treecreeper.annotator.repositories import changes, proposals
from treecreeper.annotator.repositories.patching import Patch
from treecreeper.annotator.repositories.proposals import Proposal
from treecreeper.annotator.repositories.visits import ATTEMPTS, SHORT_ID, visiting
from treecreeper.annotator.store.fields import clean_note
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.errors import ConflictError, UserError
from treecreeper.parser.progress import Report, ignore

_NAMED = 10


@dataclass(frozen=True)
class Prepared:
    patch: Patch
    key: str
    # What was pulled first, if the branch had moved.
    pulled: ImportReport | None

    def summary(self) -> str:
        pulled = f"Pulled first: {self.pulled.summary()}. " if self.pulled else ""
        to_push = f"Ready to push: {changes.summary(self.patch.changes)}."
        return pulled + (to_push if self.patch.changes else "There is nothing to push.")


def pull(db: CommittingSession, actor: Actor, report: Report = ignore) -> ImportReport:
    with visiting(db, actor, report) as visit:
        visit.fetch()
        pulled = visit.pull()
        if not visit.names:
            raise UserError(f"The branch {visit.remote.branch} has no CoNLL-U files to pull.")
        return pulled


def prepare(db: CommittingSession, actor: Actor, report: Report = ignore) -> Prepared:
    """Pulls if the branch has moved, and works out what a push would commit."""
    with visiting(db, actor, report) as visit:
        pulled = visit.catch_up()
        with importing.one_at_a_time(db, actor.project):
            patch = visit.plan()
            proposal = proposals.keep(lock(db, visit.remote), patch)
            commit(db)
        return Prepared(patch, proposal.key, pulled)


def clean_subject(subject: str | None) -> str | None:
    return " ".join(clean_note(subject, "The message").split()) if subject and subject.strip() else None


def _not_pushed(proposal: Proposal, shown: Collection[str], planned: Patch) -> Iterator[str]:
    """Job messages outlast a takedown, so trees are named by our own ids."""
    if overtaken := len({*shown} - {change.key for change in planned.changes}):
        pushed = {change.tweet_id for change in planned.changes if change.key in shown}
        ids = sorted({row.tweet_id for row in proposal.rows if row.tweet_id and row.tweet_id not in pushed})
        names = [f"t{each}" for each in ids[:_NAMED]]
        more = ", …" if overtaken > len(names) else ""
        named = f" ({', '.join(names)}{more})" if names else ""
        yield f"Left out, as they have changed since the preview: {overtaken:,}{named}."
    if later := [change for change in planned.changes if change.key not in shown]:
        yield f"Still waiting for another push: {changes.summary(later)}."
    if any(change.kind == "removed" and not change.tweet_id for change in later):
        yield "What was taken down since the preview is still in the repository. Push again to remove it."


def push(db: CommittingSession, actor: Actor, key: str, subject: str | None = None, report: Report = ignore) -> str:
    """Commits only what the preview `key` showed, and has not changed since. Gives what to tell the lead."""
    subject = clean_subject(subject)
    with visiting(db, actor, report) as visit:
        proposal = proposals.waiting(visit.remote)
        if not proposal or proposal.key != key:
            raise ConflictError("This preview has been pushed, or replaced by a later one.")
        shown, told = set(visit.remote.proposed_keys), list[str]()
        for _ in range(ATTEMPTS):
            if pulled := visit.catch_up():
                told.append(f"Pulled first: {pulled.summary()}.")
            with importing.one_at_a_time(db, actor.project):
                planned = visit.plan()
                patch = replace(planned, changes=[change for change in planned.changes if change.key in shown])
                rest = _not_pushed(proposal, shown, planned)
                if not patch.changes:
                    proposals.drop(lock(db, visit.remote))
                    commit(db)
                    return " ".join([*told, "Nothing that the preview showed is left to push.", *rest])
                if made := visit.push_trees(patch, subject):
                    told.append(f"Pushed {made[:SHORT_ID]}: {changes.summary(patch.changes)}.")
                    return " ".join([*told, *rest])
        raise ConflictError("The branch moved during every attempt, so nothing was pushed. Try again.")
