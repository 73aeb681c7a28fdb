"""Deletes tweets for good, with all that holds their words."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from more_itertools import chunked
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.imports import importing
from treecreeper.annotator.privacy import naming, plans, reach
from treecreeper.annotator.privacy.plans import Plan
from treecreeper.annotator.privacy.reach import Found, Why
from treecreeper.annotator.privacy.wording import Words, words_of
from treecreeper.annotator.store.home import UNSYNCED
from treecreeper.annotator.store.tables import Batch, Project, Tweet
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import removals, splits
from treecreeper.annotator.treebank.projects import log

# Few enough that an annotator hardly waits for the transaction.
_CHUNK = 200


@dataclass(frozen=True)
class Preview:
    plan: Plan
    unknown: list[str]
    beyond_reach: list[str]
    # What the projects will remember.
    marks: set[int]
    # The named tweets and their posts' ids, in a form that tells no author.
    names: list[str]

    def lines(self) -> list[str]:
        plan = self.plan
        return [
            f"{len(plan.tweets)} tweets would be removed, with all their trees, history and comments:",
            *(f"  {e.key}{plan.of_project(e.tweet.project_id)} ({e.why}): {e.text}" for e in plan.tweets),
            *map(plan.mention_line, plan.mentions),
            *plan.side_effects(),
            *plans.listed({"Not in this project": self.unknown}),
            *self.beyond_reach,
        ]


@dataclass(frozen=True)
class Takedown:
    removed: int
    unknown: list[str]
    withdrawn: list[str]
    # What else went, and what could not be reached.
    notes: list[str]

    def lines(self) -> list[str]:
        removed = "Removed 1 tweet." if self.removed == 1 else f"Removed {self.removed} tweets."
        return [removed, *plans.listed({"Not in this project": self.unknown}), *self.notes]


def _originals_left(db: Session, project: Project, named: Collection[Tweet]) -> dict[Tweet, Tweet]:
    """Whoever withdraws a retweet does not withdraw the post. For each such retweet, the post that stays."""
    originals = {tweet: reach.original_of(db, project, tweet) for tweet in named}
    return {tweet: original for tweet, original in originals.items() if original and original not in named}


def preview(db: Session, actor: Actor, names: Collection[str], keep: Collection[str] = ()) -> Preview:
    """Changes nothing. `keep` has the keys of copies and mentions that are to stay."""
    resolved = naming.resolve(db, actor.project, names)
    projects = reach.projects_in_reach(db, actor)
    named = dict.fromkeys(tweet for found in resolved.values() for tweet in found)
    retweets = _originals_left(db, actor.project, named)
    posts = reach.related(db, projects, [tweet for tweet in named if tweet not in retweets])
    posts = [each for each in posts if each.why == Why.NAMED or each.key not in keep]
    gone = {each.tweet for each in posts}
    passed_on = [each for each in reach.related(db, projects, retweets, with_copies=False) if each.tweet not in gone]

    texts = {text for each in posts for text in each.texts}
    plan = plans.make(db, projects, [*posts, *passed_on], texts, Words(words_of(" ".join(texts))))
    plan.mentions = [each for each in plan.mentions if each.key not in keep]
    plan.consequences += [
        f"Tweet {retweet.id} is a retweet of t{original.id}, which stays. Name that one to remove its words."
        for retweet, original in retweets.items()
        if original not in gone
    ]
    named_ids = [i for name, found in resolved.items() if found for i in naming.source_ids_in(name)]
    ids = [*named_ids, *(source_id for each in passed_on for source_id in each.source_ids)]
    marks = reach.marks_of(posts) | removals.marks_left_by(ids, []) | {each.tweet.text_key for each in passed_on}
    unknown = [name for name, found in resolved.items() if not found]
    numbers = [each for each in named_ids if each.isdigit() and removals.is_platform_id(each)]
    safe_names = [*(f"t{tweet.id}" for tweet in named), *numbers]
    return Preview(plan, unknown, plans.beyond_reach(db, actor, plan), marks, safe_names[: naming.MOST_NAMES])


def _delete(db: Session, actor: Actor, project: Project, found: Sequence[Found]) -> None:
    ids = [each.tweet.id for each in found]
    rows = db.execute(select(Tweet.batch_id, Tweet.position, Tweet.group_id).where(Tweet.id.in_(ids))).all()
    # The second half of a cut tweet lies between two positions, and was never counted.
    counted = Counter(row.batch_id for row in rows if row.position == int(row.position))
    for batch_id, count in counted.items():
        db.execute(update(Batch).filter_by(id=batch_id, published=True).values(size=Batch.size - count))
    db.execute(delete(Tweet).where(Tweet.id.in_(ids)), execution_options=UNSYNCED)
    splits.regroup(db, project, {row.group_id for row in rows if row.group_id})
    importing.recount_preview(db, project)
    log(db, Actor(project, actor.user), f"Took down the tweets {', '.join(map(str, sorted(ids)))}")


def take_down(
    db: CommittingSession,
    actor: Actor,
    names: Collection[str],
    keep: Collection[str] = (),
    shown: Collection[str] | None = None,
) -> Takedown:
    """With `shown`, the keys of a preview, it refuses to touch anything else. Run again, it does the rest."""
    with plans.without_imports(db, reach.projects_in_reach(db, actor)):
        seen = preview(db, actor, names, keep)
        plan, marks = seen.plan, seen.marks
        if not plan.tweets:
            return Takedown(0, seen.unknown, [], [])
        plan.require_shown(shown)
        plans.clean_uploads(plan)
        # The named tweets go last, so that a takedown that is cut short still finds the others through them.
        for chunk in chunked(reversed(plan.tweets), _CHUNK):
            plans.hold(db, plan, chunk)
            plans.clear_around(db, actor, plan, chunk, plans.releases_holding(db, plan.projects, chunk))
            for project in plan.projects:
                removals.remember(db, project, marks)
                if own := [each for each in chunk if each.tweet.project_id == project.id]:
                    _delete(db, actor, project, own)
            commit(db)
            # One is enough to tell a backup under way that more has gone.
            marks = {min(marks)}
    # Asked again, for a backup that has ended meanwhile.
    notes = [*plans.finish(db, plan), *plans.beyond_reach(db, actor, plan)]
    return Takedown(len(plan.tweets), seen.unknown, plan.versions, notes)
