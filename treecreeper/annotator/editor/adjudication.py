"""From annotators' trees to gold: decisions, precedents, review of single trees, and acceptance in bulk."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.store.fields import clean_note
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import GOLD, Annotation, Assignment, Project, Ruling, State, Status, Tweet
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.team import assignment
from treecreeper.annotator.treebank import counts, disputes, layers, tweets
from treecreeper.annotator.treebank.layers import Draft
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import ConflictError, UserError
from treecreeper.parser.progress import Progress, Report, ignore
from treecreeper.ud.editing.changes import Cell
from treecreeper.ud.tree import Tree

Undisputed = Literal["unanimous", "single"]
_RULINGS_READ = 200
_PRECEDENTS_SHOWN = 3
_BULK_CHUNK = 50


@dataclass(frozen=True)
class Precedent:
    tweet: int
    context: str
    upos: str
    deprel: str
    head: str
    times: int


def undecided(space: Workspace, draft: Draft) -> int:
    if len(space.rivals) < 2:
        return 0
    words = {cell for cell in disputes.disputed_cells(draft.tree, space.rival_trees) if cell.column == "head"}
    return len((words | {dispute.cell for dispute in disputes.token_disputes(space.rival_trees)}) & draft.unlocked)


def _context(tree: Tree, number: int) -> tuple[str, str, str]:
    before, form, after = ["", *(word.form.lower()[:100] for word in tree.words), ""][number - 1 : number + 2]
    return before, form, after


def precedents(db: Session, tweet: Tweet, tree: Tree, number: int) -> list[Precedent]:
    """How this word was settled in other tweets, those with the same neighbours first."""
    before, form, after = _context(tree, number)
    query = select(Ruling).where(
        Ruling.project_id == tweet.project_id, Ruling.form == form, Ruling.tweet_id != tweet.id
    )
    rulings = db.scalars(query.order_by(Ruling.id.desc()).limit(_RULINGS_READ)).all()
    times = Counter((ruling.upos, ruling.deprel) for ruling in rulings)
    best: dict[tuple[str, str], Ruling] = {}
    for ruling in sorted(rulings, key=lambda r: (-(r.before == before) - (r.after == after), -times[r.upos, r.deprel])):
        best.setdefault((ruling.upos, ruling.deprel), ruling)
    return [
        Precedent(r.tweet_id, f"{r.before} {r.form} {r.after}".strip(), r.upos, r.deprel, r.head_form, times[labels])
        for labels, r in list(best.items())[:_PRECEDENTS_SHOWN]
    ]


def conclude(space: Workspace, gold: Tree, reviewed: Mapping[int, int]) -> None:
    """Note which revisions the gold tree has weighed, and how its disputes were settled."""
    db, tweet = space.db, space.tweet
    for annotation, _ in space.rivals:
        annotation.reviewed_revision = min(reviewed.get(annotation.id, 0), annotation.revision)
    db.execute(delete(Ruling).filter_by(tweet_id=tweet.id))
    disputed = disputes.disputed_cells(gold, space.rival_trees)
    for number, (anchor, word) in enumerate(zip(gold.anchors(), gold.words, strict=True), 1):
        if Cell(anchor, "head") in disputed:
            before, form, after = _context(gold, number)
            head = gold.words[word.head - 1].form if word.head else ""
            db.add(
                Ruling(
                    project_id=tweet.project_id,
                    tweet_id=tweet.id,
                    form=form,
                    before=before,
                    after=after,
                    head_form=head,
                    upos=word.upos,
                    deprel=word.deprel,
                )
            )


def next_to_adjudicate(
    db: Session, project: Project, after: Tweet | None, besides: Collection[int] = ()
) -> Tweet | None:
    """The next tweet that waits, going round to the start."""
    for position in (after.position if after else -1, -1):
        waiting = select(Tweet).where(tweets.visible(project), Tweet.position > position, Tweet.id.not_in(besides))
        firsts = [
            db.scalar(waiting.where(tweets.has_status(status)).order_by(Tweet.position).limit(1))
            for status in (Status.READY, Status.REOPENED)
        ]
        if any(firsts):
            return min(filter(None, firsts), key=lambda tweet: tweet.position)
    return None


def _make_gold(
    db: Session, project: Project, tweet: Tweet, source: Annotation, action: str, author_id: int | None
) -> None:
    old = layers.find(db, tweet, GOLD)
    draft, undo_to = replace(Draft.of(layers.revision(db, source)), unlocked=set()), old.revision if old else None
    layers.append(db, project, tweet, GOLD, draft, State.SUBMITTED, action, author_id=author_id, undo_to=undo_to)
    for annotation in layers.submissions(db, tweet):
        annotation.reviewed_revision = annotation.revision
    tweets.refresh_one(db, project, tweet)


def _submission(db: Session, tweet: Tweet, layer: str, seen: int) -> Annotation:
    annotation = layers.find(db, lock(db, tweet), layer)
    if not annotation or not annotation.user_id or annotation.state != State.SUBMITTED:
        raise UserError("Only a person's submitted tree can be accepted or returned.")
    if annotation.revision != seen:
        raise ConflictError("The annotator has changed this tree since you opened it. Look at it again.")
    return annotation


def accept(db: Session, actor: Actor, tweet: Tweet, layer: str, seen: int) -> None:
    _make_gold(db, actor.project, tweet, _submission(db, tweet, layer, seen), "accept", actor.user_id)


def send_back(db: Session, actor: Actor, tweet: Tweet, layer: str, seen: int, note: str) -> None:
    """The tree becomes a draft again, and is the next that its author is given."""
    annotation, note = _submission(db, tweet, layer, seen), clean_note(note, "The note to the annotator")
    current = layers.revision(db, annotation)
    details = {"author_id": actor.user_id, "undo_to": current.undo_to, "note": note}
    layers.append(db, actor.project, tweet, layer, Draft.of(current), State.DRAFT, "return", **details).note = note
    assert annotation.user_id
    assignment.hold(db, actor.project, tweet, annotation.user_id, by_hand=True)
    disputes.mark(db, [tweet.id])
    tweets.refresh_one(db, actor.project, tweet)


def _accept_undisputed(
    db: Session, project: Project, tweet: Tweet, kinds: Collection[str], author_id: int | None
) -> bool:
    """Never over a gold tree that someone has begun, and never a tree with errors."""
    submitted = layers.submissions(db, tweet)
    if not submitted or ("single" if len(submitted) == 1 else "unanimous") not in kinds or tweet.practice:
        return False
    if len({disputes.word_lines(each.conllu) for each in submitted}) > 1 or submitted[0].flagged:
        return False
    if layers.find(db, tweet, GOLD):
        return False
    _make_gold(db, project, tweet, submitted[0], "accept" if author_id else "rule", author_id)
    return True


def apply_rules(db: Session, project: Project, tweet: Tweet) -> None:
    policy = project.policy
    kinds = ["unanimous"] * policy.unanimous_to_gold + ["single"] * policy.single_to_gold
    if kinds and tweet.status == Status.READY:
        _accept_undisputed(db, project, tweet, kinds, None)


def accept_in_bulk(
    db: CommittingSession, actor: Actor, kind: Undisputed, batch_id: int | None = None, report: Report = ignore
) -> int:
    """Every "unanimous" or every "single" tweet that nobody still holds becomes gold."""
    wanted = [
        tweets.visible(actor.project),
        Tweet.status.in_([Status.READY, Status.STARTED]),
        ~Tweet.disputed,
        ~exists().where(Assignment.tweet_id == Tweet.id),
        *([Tweet.batch_id == batch_id] if batch_id else []),
    ]
    statuses = counts.statuses(db, actor.project, batch_id)
    count, total = 0, statuses[Status.READY] + statuses[Status.STARTED]
    for ids in tweets.id_chunks(db, *wanted, size=_BULK_CHUNK):
        for tweet in db.scalars(select(Tweet).where(Tweet.id.in_(ids))).all():
            count += _accept_undisputed(db, actor.project, lock(db, tweet), [kind], actor.user_id)
        commit(db)
        report(Progress("accepting", min(count, total), total))
    log(db, actor, f"Made {count} {kind} tweets gold")
    return count


def set_practice(db: Session, actor: Actor, tweet: Tweet, *, practice: bool) -> None:
    gold = layers.find(db, lock(db, tweet), GOLD)
    if practice and not (gold and gold.state == State.SUBMITTED):
        raise UserError("A practice tweet needs a finished gold tree.")
    tweet.practice = practice
    tweets.refresh_one(db, actor.project, tweet)
    log(db, actor, f"Made tweet {tweet.id} {'a' if practice else 'no longer a'} practice tweet")
