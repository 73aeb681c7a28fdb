"""From annotators' trees to gold: decisions, precedents, review of single trees, and acceptance in bulk."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import Any, Literal

from more_itertools import unique_everseen
from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.store.fields import clean_note
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import GOLD, Annotation, Assignment, Project, Ruling, State, Status, Tweet
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.team import activity, assignment
from treecreeper.annotator.treebank import counts, decisions, disputes, layers, settled, tweets
from treecreeper.annotator.treebank.layers import Draft
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import ConflictError, UserError
from treecreeper.parser.progress import Progress, Report, ignore
from treecreeper.ud import conllu
from treecreeper.ud.editing.changes import Cell, describe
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
    found = decisions.disputes_of(draft, space.rival_trees, space.scheme.attributes)
    return len([dispute for dispute in found if dispute.marks])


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

    def fit(ruling: Ruling) -> tuple[int, int]:
        same_neighbours = [ruling.before == before, ruling.after == after].count(True)
        return same_neighbours, times[ruling.upos, ruling.deprel]

    best = unique_everseen(sorted(rulings, key=fit, reverse=True), key=lambda ruling: (ruling.upos, ruling.deprel))
    return [
        Precedent(
            r.tweet_id, f"{r.before} {r.form} {r.after}".strip(), r.upos, r.deprel, r.head_form, times[r.upos, r.deprel]
        )
        for r in islice(best, _PRECEDENTS_SHOWN)
    ]


def shown_disputes(space: Workspace, draft: Draft) -> list[dict[str, Any]]:
    """As plain data. Each option lists the annotators who hold it, by their place among the rivals."""
    found: list[dict[str, Any]] = []
    for dispute in decisions.disputes_of(draft, space.rival_trees, space.scheme.attributes):
        options = [
            (answer._asdict() if isinstance(answer, disputes.Opinion | disputes.Marking) else {"forms": answer})
            | {"rivals": holders, "current": answer == dispute.current}
            for answer, holders in dispute.options.items()
        ]
        if dispute.word:
            earlier = precedents(space.db, space.tweet, draft.tree, dispute.word)
            subject = {"word": dispute.word, "precedents": [asdict(each) for each in earlier]}
        else:
            subject = {"start": dispute.span.start, "end": dispute.span.end}
        if dispute.marked:
            subject |= dict(zip(("attribute", "first", "last"), dispute.marked, strict=True))
        found.append(subject | {"open": bool(dispute.marks), "options": options})
    return found


def conclude(space: Workspace, gold: Tree, reviewed: Mapping[int, int]) -> None:
    """Note which revisions the gold tree has weighed, and how its disputes were settled."""
    db, tweet = space.db, space.tweet
    for annotation, _ in space.rivals:
        annotation.reviewed_revision = min(reviewed.get(annotation.id, 0), annotation.revision)
    db.execute(delete(Ruling).filter_by(tweet_id=tweet.id))
    disputed = disputes.disputed_cells(gold, space.rival_trees, space.scheme.attributes)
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
    assignment.take_back_idle(db, project)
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
    if not (old and old.state == State.SUBMITTED and old.conllu == source.conllu):
        draft = replace(Draft.of(layers.revision(db, source)), unlocked=set())
        undo_to = old.revision if old else None
        layers.append(db, project, tweet, GOLD, draft, State.SUBMITTED, action, author_id=author_id, undo_to=undo_to)
        settled.learn(db, [tweet.id])
    for annotation in layers.submissions(db, tweet):
        annotation.reviewed_revision = annotation.revision
    if author_id:
        activity.note(db, tweet, author_id, made_gold=True)
    tweets.refresh_one(db, project, tweet)


def _submission(db: Session, tweet: Tweet, layer: str, seen: int) -> Annotation:
    annotation = layers.find(db, lock(db, tweet), layer)
    if not annotation or not annotation.user_id or annotation.state != State.SUBMITTED:
        raise UserError("Only a person's submitted tree can be accepted or returned.")
    if annotation.revision != seen:
        raise ConflictError("The annotator has changed this tree since you opened it. Look at it again.")
    return annotation


def _loss(gold: Annotation | None, source: Annotation) -> dict[str, Any] | None:
    if not gold or disputes.word_lines(gold.conllu) == disputes.word_lines(source.conllu):
        return None
    changes = describe(conllu.read_tree(gold.conllu), conllu.read_tree(source.conllu))
    return {"revision": gold.revision, "changes": changes}


def replaced_gold(space: Workspace) -> dict[str, Any] | None:
    """The revision of gold that accepting this person's tree would replace, and what would change in it."""
    tree = space.annotation
    if not (tree and tree.user_id and tree.state == State.SUBMITTED and space.actor.may(Right.ADJUDICATE)):
        return None
    return _loss(space.annotations.get(GOLD), tree)


def accept(db: Session, actor: Actor, tweet: Tweet, layer: str, seen: int, replaces: int = 0) -> None:
    """Another gold tree gives way only to someone who has seen it, and names its revision as `replaces`."""
    source = _submission(db, tweet, layer, seen)
    loss = _loss(layers.find(db, tweet, GOLD), source)
    if loss and loss["revision"] != replaces:
        raise ConflictError(
            f"This would replace another gold tree, at revision {loss['revision']}. Look at it first, and then confirm."
        )
    _make_gold(db, actor.project, tweet, source, "accept", actor.user_id)


def send_back(db: Session, actor: Actor, tweet: Tweet, layer: str, seen: int, note: str) -> None:
    """The tree becomes a draft again, and is the next that its author is given."""
    annotation, note = _submission(db, tweet, layer, seen), clean_note(note, "The note to the annotator")
    assert annotation.user_id
    author = assignment.require_annotator(db, actor.project, annotation.user_id)
    current = layers.revision(db, annotation)
    details: dict[str, Any] = {"author_id": actor.user_id, "undo_to": current.undo_to, "note": note}
    layers.append(db, actor.project, tweet, layer, Draft.of(current), State.DRAFT, "return", **details)
    annotation.note = note
    if actor.user_id:
        activity.note(db, tweet, actor.user_id, returned=True)
    assignment.hold(db, actor.project, tweet, author.id, by_hand=True)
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
    rules = {"unanimous": policy.unanimous_to_gold, "single": policy.single_to_gold}
    kinds = [kind for kind, is_on in rules.items() if is_on]
    # After a skip a tweet can be ready with a place still open. An adjudicator decides whether that will do.
    if kinds and tweet.status == Status.READY and tweet.open_places <= 0:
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
            if _accept_undisputed(db, actor.project, lock(db, tweet), [kind], actor.user_id):
                count += 1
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
