"""Takes words out of a tweet, its history and all that holds them, and keeps the work on the rest."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.imports import text_changes
from treecreeper.annotator.privacy import plans, reach
from treecreeper.annotator.privacy.plans import Plan
from treecreeper.annotator.privacy.reach import Found, Why
from treecreeper.annotator.privacy.wording import Rewording, Words, words_of
from treecreeper.annotator.releases import releases
from treecreeper.annotator.store.tables import Annotation, Comment, Project, Release, State, Suspect, Thread, Tweet
from treecreeper.annotator.store.transactions import CommittingSession
from treecreeper.annotator.treebank import layers, removals, settled
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import ConflictError, UserError
from treecreeper.ud import conllu
from treecreeper.ud.editing import text_edits
from treecreeper.ud.line_breaks import text_with_breaks
from treecreeper.ud.text import in_lines
from treecreeper.ud.tree import Anchor, squeeze


@dataclass(frozen=True)
class _Change:
    """What becomes of one tweet."""

    found: Found
    text: str
    rewording: Rewording

    @property
    def changes_text(self) -> bool:
        return self.text != self.found.text

    @property
    def gone(self) -> Words:
        return self.rewording.gone.not_in(self.text)

    def new_text(self, old: str) -> str:
        return self.text if squeeze(old) == squeeze(self.found.text) else self.rewording.text(old)

    def new_block(self, block: str) -> str:
        """A tree that holds none of the words keeps its bytes."""
        tree = conllu.read_tree(block)
        redacted = self.rewording.tree(tree, self.new_text(text_with_breaks(tree)))
        return block if redacted == tree else conllu.write(redacted)

    def old_texts(self) -> set[str]:
        return {text for text in self.found.texts if squeeze(self.new_text(text)) != squeeze(text)}


@dataclass(frozen=True)
class Preview:
    plan: Plan
    changes: list[_Change]
    beyond_reach: list[str]

    @property
    def keys(self) -> list[str]:
        return self.plan.keys

    def tweet_lines(self) -> list[str]:
        lines = []
        for change in self.changes:
            tweet, why = change.found.tweet, change.found.why
            name = f"Tweet {tweet.id}{self.plan.of_project(tweet.project_id)}{'' if why == Why.NAMED else f' ({why})'}"
            if change.changes_text:
                lines.append(f"{name} then reads: {change.text}")
            elif change.old_texts():
                lines.append(f"{name} keeps its text, and its history loses the words.")
        return lines

    def lines(self) -> list[str]:
        plan = self.plan
        return [*self.tweet_lines(), *map(plan.mention_line, plan.mentions), *plan.side_effects(), *self.beyond_reach]


def _changes(found: Sequence[Found], text: str) -> list[_Change]:
    """The words that an earlier correction took out of the text now leave the history too."""
    named = found[0]
    in_use = [each.text for each in found if each.why in (Why.NAMED, Why.PART) and not each.is_retired]
    earlier = Words(words_of(" ".join(named.texts))).not_in(" ".join(in_use))
    thorough = Rewording(named.text, text, earlier.words)
    if not thorough.removes_anything:
        raise UserError("That removes nothing from the text or its history. To add to the text, correct it.")
    # A typo that was corrected here is still the text of a retweet, unless the earlier words are all that is to go.
    meant = thorough if text == named.text else Rewording(named.text, text)
    return [_Change(each, text if each is named else meant.text(each.text), thorough) for each in found]


def _releases_losing_words(db: Session, projects: Sequence[Project], changes: Sequence[_Change]) -> list[Release]:
    by_tweet = {change.found.tweet.id: change for change in changes}
    with_old_words = [change.found for change in changes if change.old_texts()]
    may_hold = {each.id for each in plans.releases_holding(db, projects, with_old_words)}

    def loses_words(release: Release) -> bool:
        # Which revisions of the annotators' trees it holds is not recorded.
        if release.options.get("annotator_layers") and release.id in may_hold:
            return True
        blocks = releases.blocks_in(db, release, list(by_tweet))
        return any(by_tweet[tweet_id].new_block(block) != block for tweet_id, block in blocks.items())

    return [*filter(loses_words, plans.releases_holding(db, projects, [change.found for change in changes]))]


def _unfinished(db: Session, changes: Sequence[_Change]) -> list[str]:
    return [
        f"{layers.layer_title(db, annotation.layer)} of tweet {annotation.tweet_id}"
        for change in changes
        for annotation in layers.all_of(db, change.found.tweet)
        if annotation.state == State.SUBMITTED
        and not change.found.is_retired
        and not conllu.read_tree(change.new_block(annotation.conllu)).is_complete
    ]


def preview(db: Session, actor: Actor, tweet: Tweet, seen: str, text: str) -> Preview:
    """Changes nothing. `seen` is the text as it was on screen."""
    if tweet.text != seen:
        raise ConflictError("The text has changed since you opened it.")
    text = in_lines(text)
    text_changes.check_text(text, len(text.split()))
    projects = reach.projects_in_reach(db, actor)
    original = reach.original_of(db, actor.project, tweet)
    found = reach.related(db, projects, [tweet, original] if original else [tweet])
    changes = _changes(found, text)
    old_texts = {old for change in changes for old in change.old_texts()}
    plan = plans.make(db, projects, found, old_texts, changes[0].gone)
    plan.releases = _releases_losing_words(db, projects, changes)
    drafts = "Finished trees that become drafts, and stay out of releases until their new words are attached"
    plan.consequences += plans.listed({drafts: _unfinished(db, changes)})
    return Preview(plan, changes, plans.beyond_reach(db, actor, plan))


def _moved(stored: list[Any] | None, places: dict[Anchor, Anchor]) -> list[Any] | None:
    """Each item begins with a word's anchor. Those of words that are gone are dropped."""
    return [[*places[word], *item[3:]] for item in stored or [] if (word := Anchor(*item[:3])) in places] or None


def _rewrite_history(db: Session, change: _Change, annotation: Annotation) -> None:
    gone = change.gone
    for revision in layers.revisions(db, annotation):
        before = conllu.read_tree(revision.conllu)
        revision.conllu = change.new_block(revision.conllu)
        revision.note = revision.note and gone.scrub(revision.note)
        places = text_edits.moved_anchors(before, conllu.read_tree(revision.conllu))
        revision.unlocked = _moved(revision.unlocked, places)
        waivers = _moved(revision.waivers, places)
        revision.waivers = waivers and [[*flag, gone.scrub(reason)] for *flag, reason in waivers]
    annotation.conllu, annotation.note = change.new_block(annotation.conllu), gone.scrub(annotation.note)
    db.execute(delete(Suspect).filter_by(annotation_id=annotation.id))
    settled.forget(db, annotation)


def _apply(db: Session, actor: Actor, change: _Change) -> None:
    tweet = change.found.tweet
    old_texts = change.old_texts()
    removals.remember(
        db, actor.project, removals.marks_left_by(change.found.source_ids if old_texts else [], old_texts)
    )
    tweet.given = tweet.given and change.new_block(tweet.given)
    trees = select(Annotation).filter_by(tweet_id=tweet.id).execution_options(populate_existing=True)
    for annotation in db.scalars(trees).all():
        _rewrite_history(db, change, annotation)
    for comment in db.scalars(select(Comment).join(Thread).where(Thread.tweet_id == tweet.id)):
        comment.body = change.gone.scrub(comment.body)
    db.flush()
    if change.changes_text:
        text_changes.reword(db, actor, tweet, change.text, layers.REDACT)
    if old_texts:
        log(db, actor, f"Redacted tweet {tweet.id}")


def redact(
    db: CommittingSession, actor: Actor, tweet: Tweet, seen: str, text: str, shown: Collection[str] | None = None
) -> list[str]:
    """With `shown`, the keys of a preview, it refuses to touch anything else. Returns what it did, in words."""
    with plans.without_imports(db, reach.projects_in_reach(db, actor)):
        seen_now = preview(db, actor, tweet, seen, text)
        plan, changes = seen_now.plan, seen_now.changes
        plan.require_shown(shown)
        plans.clean_uploads(plan)
        plans.hold(db, plan, plan.tweets)
        plans.clear_around(db, actor, plan, plan.tweets, _releases_losing_words(db, plan.projects, changes))
        for change in changes:
            _apply(db, Actor(db.get_one(Project, change.found.tweet.project_id), actor.user), change)
        notes = plans.finish(db, plan)
    return [*seen_now.tweet_lines(), *notes, *plans.beyond_reach(db, actor, plan)]
