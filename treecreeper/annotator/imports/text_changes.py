"""The lead's changes to a tweet itself: correcting its text, and joining or cutting imported units."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.sources.posts import PART, limit_passed
from treecreeper.annotator.store.home import UNSYNCED, lock
from treecreeper.annotator.store.tables import (
    MODEL,
    Annotation,
    Assignment,
    Ruling,
    State,
    Status,
    StoredProbabilities,
    Thread,
    Tie,
    Tweet,
)
from treecreeper.annotator.team import discussion
from treecreeper.annotator.treebank import disputes, layers, source_files, splits, tweets
from treecreeper.annotator.treebank.layers import Draft
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import ConflictError, UserError
from treecreeper.ud import conllu
from treecreeper.ud.editing import text_edits
from treecreeper.ud.text import in_lines, is_storable
from treecreeper.ud.tree import Tree, squeeze


def check_text(text: str, words: int) -> None:
    if not text or not is_storable(text):
        raise UserError("The text cannot be empty, or hold characters that cannot be stored.")
    if cause := limit_passed(text, words, is_tree=True):
        raise UserError(f"That cannot be done: {cause}.")


def _set_text(db: Session, tweet: Tweet, text: str, words: int) -> None:
    check_text(text, words)
    # `text_key` stays, so that importing the source again does not bring the old text back.
    tweet.text, tweet.copy_key = text, tweets.text_keys(text)["copy_key"]
    tweet.original_key = None
    # Both describe the old words.
    for table in (StoredProbabilities, Ruling):
        db.execute(delete(table).filter_by(tweet_id=tweet.id))
    # So does a tree that waits in an import's preview.
    waiting = delete(Annotation).where(Annotation.tweet_id == tweet.id, Annotation.layer.startswith(layers.STAGED))
    db.execute(waiting, execution_options=UNSYNCED)


def _changed(old: Draft, change: Callable[[Tree], Tree]) -> Draft:
    """A waiver stays with its word."""
    tree = change(old.tree)
    places = text_edits.moved_anchors(old.tree, tree)
    waivers = {(places[word], rule): reason for (word, rule), reason in old.waivers.items() if word in places}
    return Draft(tree, set(), waivers)


def _follow(
    db: Session, actor: Actor, tweet: Tweet, old: Annotation, change: Callable[[Tree], Tree], action: str
) -> None:
    """Give `tweet` the changed tree of this layer. A first blind submission is carried over too, for agreement."""
    old_state, was_reviewed = old.state, old.reviewed_revision == old.revision
    current = replace(Draft.of(layers.revision(db, old)), tree=conllu.read_tree(old.conllu))
    blind = Draft.of(layers.revision(db, old, old.blind_revision)) if old.blind_revision else None
    blind_revision = None
    for source in [blind, current] if blind and blind.tree != current.tree else [current]:
        draft = _changed(source, change)
        state = State.DRAFT if old_state == State.SUBMITTED and not draft.tree.is_complete else old_state
        new = layers.append(
            db, actor.project, tweet, old.layer, draft, state, action, follows=old, author_id=actor.user_id
        )
        if blind and source.tree == blind.tree and draft.tree.is_complete:
            blind_revision = new.revision
    # An imported draft is exported, which a finished tree that has become a draft must not be.
    new.imported = new.imported and state == old_state
    new.blind_revision = blind_revision
    new.reviewed_revision = new.revision if was_reviewed else None
    new.model_number = None


def _finish(db: Session, actor: Actor, tweet: Tweet) -> None:
    db.flush()
    disputes.mark(db, [tweet.id])
    tweets.refresh_one(db, actor.project, tweet)


def _check_unchanged(db: Session, tweet: Tweet, seen: str) -> None:
    if lock(db, tweet).text != seen:
        raise ConflictError("The text has changed since you opened it.")


def reword(db: Session, actor: Actor, tweet: Tweet, text: str, action: str) -> None:
    """Every layer follows. The caller holds the tweet's lock."""
    _set_text(db, tweet, text, len(text.split()))
    change = partial(text_edits.reword, text=text)
    if tweet.given:
        tweet.given = conllu.write(change(conllu.read_tree(tweet.given)))
    for annotation in layers.all_of(db, tweet):
        _follow(db, actor, tweet, annotation, change, action)
    db.execute(update(Thread).filter_by(tweet_id=tweet.id).values(word=None))
    _finish(db, actor, tweet)


def correct_text(db: Session, actor: Actor, tweet: Tweet, seen: str, text: str) -> None:
    """The old wording stays in the history. A redaction is what removes it."""
    _check_unchanged(db, tweet, seen)
    reword(db, actor, tweet, in_lines(text), "correct text")
    log(db, actor, f"Corrected the text of tweet {tweet.id}")


def _require_imported(tweet: Tweet | None) -> str:
    if not tweet or not tweet.given:
        raise UserError("Only neighbouring units that were imported as CoNLL-U can be joined or cut.")
    return tweet.given


def cut(db: Session, actor: Actor, tweet: Tweet, seen: str, offset: int) -> Tweet:
    """Cut before the character `offset` of the text without its spaces. Returns the new second half."""
    _check_unchanged(db, tweet, seen)
    given, project = conllu.read_tree(_require_imported(tweet)), actor.project
    if not 0 < offset < len(squeeze(seen)):
        raise UserError("A cut must have words on both sides.")
    place = [index for index, character in enumerate(seen) if not character.isspace()][offset]
    texts = seen[:place].strip(), seen[place:]
    following = tweets.neighbour(db, project, tweet, after=True)
    tweet.group_id = tweet.group_id or tweet.id
    inherited = ("project_id", "batch_id", "split", "group_id", "held_back", "lot", "from_scratch", "practice")
    next_whole = int(tweet.position) + 1
    limit = min(following.position, next_whole) if following else next_whole
    second = Tweet(
        position=(tweet.position + limit) / 2,
        text=texts[1],
        **tweets.text_keys(texts[1]),
        **{name: getattr(tweet, name) for name in inherited},
    )
    db.add(second)
    db.flush()
    source_files.insert_after(db, project, tweet.id, second.id)
    db.add(Tie(project_id=project.id, tweet_id=second.id, kind=PART, key=f"t{tweet.id}"))

    def first_half(tree: Tree) -> Tree:
        return text_edits.cut(tree, *texts, project.scheme.root_relation)[0]

    def second_half(tree: Tree) -> Tree:
        return layers.label(text_edits.cut(tree, *texts, project.scheme.root_relation)[1], second)

    if offset not in {token.start for token in given.tokens()}:
        given = text_edits.reword(given, " ".join(texts))
    tweet.given, second.given = conllu.write(first_half(given)), conllu.write(second_half(given))
    _set_text(db, tweet, texts[0], 0)
    for annotation in layers.all_of(db, tweet):
        if annotation.layer == MODEL and offset not in {t.start for t in conllu.read_tree(annotation.conllu).tokens()}:
            annotation.conllu = conllu.write(given)
        _follow(db, actor, second, annotation, second_half, "cut")
        _follow(db, actor, tweet, annotation, first_half, "cut")
    log(db, actor, f"Cut tweet {tweet.id} in two; the second half is tweet {second.id}")
    for half in (tweet, second):
        _finish(db, actor, half)
    return second


def join_with_next(db: Session, actor: Actor, tweet: Tweet, seen: str) -> None:
    """A layer that only one of the two has becomes a draft. The second unit is retired, and keeps its history."""
    _check_unchanged(db, tweet, seen)
    second = tweets.neighbour(db, actor.project, tweet, after=True)
    given = [conllu.read_tree(_require_imported(each)) for each in (tweet, second)]
    assert second
    if lock(db, second).split != tweet.split:
        raise UserError(f"The next unit is in {second.split} and this one in {tweet.split}. Move one of them first.")
    joined = text_edits.join(*given)
    _set_text(db, tweet, in_lines(tweet.text + text_edits.gap_between_units(given[0]) + second.text), len(joined.words))
    ours, theirs = ({each.layer: each for each in layers.all_of(db, unit)} for unit in (tweet, second))
    for layer in sorted(ours.keys() | theirs.keys()):
        halves = [side.get(layer) for side in (ours, theirs)]
        trees = [
            conllu.read_tree(half.conllu) if half else bare.without_annotation()
            for half, bare in zip(halves, given, strict=True)
        ]
        imported = all(half and half.imported for half in halves)
        practice = any(half and half.practice for half in halves)
        states = {half.state if half else State.DRAFT for half in halves}
        reviewed = all(half and half.reviewed_revision == half.revision for half in halves)
        as_submitted = all(half and half.blind_revision == half.revision for half in halves)
        state = states.pop() if len(states) == 1 else State.DRAFT
        draft = Draft(text_edits.join(*trees), set())
        new = layers.append(db, actor.project, tweet, layer, draft, state, "join", author_id=actor.user_id)
        new.imported, new.practice = imported, practice
        new.reviewed_revision = new.revision if reviewed else None
        new.blind_revision = new.revision if as_submitted else None
        new.model_number = None
    for thread in discussion.threads(db, actor, second):
        thread.tweet_id, thread.word = tweet.id, None
    tweet.given, second.status = conllu.write(joined), Status.RETIRED
    splits.unite(db, tweet, second)
    db.add(Tie(project_id=tweet.project_id, tweet_id=tweet.id, kind=PART, key=f"t{second.id}"))
    db.execute(delete(Assignment).filter_by(tweet_id=second.id))
    log(db, actor, f"Joined tweet {second.id} to tweet {tweet.id}")
    _finish(db, actor, tweet)
