"""The database tables. A change here needs a migration; a test compares the two."""

import secrets
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, Double, ForeignKey, Index, MetaData, Text, UniqueConstraint, text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from treecreeper.annotator.store.policy import Policy
from treecreeper.ud.conventions.scheme import Scheme, parse_scheme

MODEL, GOLD = "model", "gold"
# The user who holds the imported side of a tree that has changed both here and in its file.
UPSTREAM = "upstream file"
# A tweet counts as scrambled above this probability.
SCRAMBLED_ABOVE = 0.5
SPLITS = ("train", "dev", "test")


class State(StrEnum):
    DRAFT = "draft"
    SUBMITTED = "submitted"
    SKIPPED = "skipped"


class Status(StrEnum):
    """Where a tweet stands. It follows from its trees and assignments."""

    NEW = "new"
    STARTED = "started"
    READY = "ready"
    GOLD = "gold"
    REOPENED = "reopened"
    SET_ASIDE = "set aside"
    # Joined to the tweet before it. Only its history remains.
    RETIRED = "retired"


def now() -> datetime:
    """All times are UTC."""
    return datetime.now(UTC).replace(tzinfo=None)


def new_key() -> str:
    return secrets.token_hex(16)


def user_layer(user_id: int) -> str:
    return f"user:{user_id}"


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {str: Text, float: Double, dict[str, Any]: JSON, list[Any]: JSON}
    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)


# SQLite would give a deleted row's id to the next, and links, caches and releases name these rows by id.
_IDS_NEVER_RETURN = {"sqlite_autoincrement": True}


def _owned_by(table: str) -> ForeignKey:
    return ForeignKey(f"{table}.id", ondelete="CASCADE")


class User(Base):
    __tablename__ = "users"
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    # None for someone who is known only from an imported file.
    password_hash: Mapped[str | None]
    is_admin: Mapped[bool] = mapped_column(default=False)
    # Names the user's unsent edits in a browser, which may serve several people and installations.
    key: Mapped[str] = mapped_column(default=new_key)
    # Sign-ins hold this, so changing it ends them.
    session_key: Mapped[str] = mapped_column(default=new_key, unique=True)
    invited_to_id: Mapped[int | None] = mapped_column(ForeignKey("projects.id"))


class Project(Base):
    __tablename__ = "projects"
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    description: Mapped[str] = mapped_column(default="")
    language: Mapped[str]
    scheme_source: Mapped[str]
    # Keys the pseudonyms and every draw by lot.
    secret: Mapped[str] = mapped_column(default=new_key)
    settings: Mapped[dict[str, Any]] = mapped_column(default=dict)
    # The number of the model version that pre-annotates.
    model_number: Mapped[int | None]
    # The project that this one was converted from.
    origin_id: Mapped[int | None]
    # By its kind, each aid's file under the home's `models`.
    aids: Mapped[dict[str, Any]] = mapped_column(default=dict, server_default="{}")
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def scheme(self) -> Scheme:
        return parse_scheme(self.scheme_source)

    @property
    def policy(self) -> Policy:
        return Policy.model_validate(self.settings)


class Member(Base):
    __tablename__ = "members"
    __table_args__ = (UniqueConstraint("project_id", "user_id"),)
    project_id: Mapped[int] = mapped_column(_owned_by("projects"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    role: Mapped[str]
    active: Mapped[bool] = mapped_column(default=True)
    user: Mapped[User] = relationship(lazy="joined")


class Link(Base):
    """A one-time link. Only a digest of its token is kept."""

    __tablename__ = "links"
    digest: Mapped[str] = mapped_column(unique=True)
    purpose: Mapped[str]
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    project_id: Mapped[int | None] = mapped_column(_owned_by("projects"))
    role: Mapped[str | None]
    expires_at: Mapped[datetime]


class ApiToken(Base):
    """A personal key to the API. Only a digest of it is kept."""

    __tablename__ = "api_tokens"
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now)


class Batch(Base):
    __tablename__ = "batches"
    __table_args__ = (_IDS_NEVER_RETURN,)
    project_id: Mapped[int] = mapped_column(_owned_by("projects"), index=True)
    name: Mapped[str]
    # Until then its tweets and trees are hidden.
    published: Mapped[bool] = mapped_column(default=False)
    # The import's options and report, once its files are read to their end.
    record: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)
    size: Mapped[int] = mapped_column(default=0)
    pseudonymised: Mapped[bool] = mapped_column(default=False)
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)


class SourceFile(Base):
    """Which tweets a file held at one import, so that an export can write the file back."""

    __tablename__ = "source_files"
    __table_args__ = (Index(None, "project_id", "name"),)
    project_id: Mapped[int] = mapped_column(_owned_by("projects"))
    batch_id: Mapped[int] = mapped_column(_owned_by("batches"), index=True)
    name: Mapped[str]
    # Where its trees went. None for raw posts.
    layer: Mapped[str | None]
    # In the file's order, packed by `packing`.
    tweet_ids: Mapped[bytes] = mapped_column(deferred=True)


def _partial(name: str, *columns: str, where: str) -> Index:
    return Index(f"ix_{name}", *columns, sqlite_where=text(where), postgresql_where=text(where))


def _marked(table: str, flag: str, *columns: str) -> Index:
    """Of the rows that have a flag. With the flag among its columns, SQLite prefers it to the full index."""
    conditions: dict[str, Any] = {"sqlite_where": text(f"{flag} = 1"), "postgresql_where": text(flag)}
    return Index(f"ix_{table}_{flag}", "project_id", flag, *columns, **conditions)


class Tweet(Base):
    __tablename__ = "tweets"
    __table_args__ = (
        Index(None, "project_id", "position"),
        Index(None, "project_id", "status", "position"),
        Index(None, "batch_id", "position"),
        Index(None, "batch_id", "status", "open_places"),
        Index(None, "project_id", "source_id"),
        Index(None, "project_id", "text_key"),
        Index(None, "project_id", "copy_key"),
        _partial("tweets_group", "group_id", where="group_id IS NOT NULL"),
        _partial("tweets_by_lot", "project_id", "status", "lot", where="status = 'new'"),
        _partial("tweets_by_doubt", "project_id", "status", "split", "uncertainty", where="status = 'new'"),
        _partial(
            "tweets_by_scrambling",
            *("project_id", "status", "split", "scrambled"),
            where="status = 'new' AND scrambled IS NOT NULL",
        ),
        _partial("tweets_scrambled", "project_id", "position", where=f"scrambled > {SCRAMBLED_ABOVE}"),
        *(_marked("tweets", flag, "position") for flag in ("practice", "disputed", "unaided")),
        _IDS_NEVER_RETURN,
    )
    project_id: Mapped[int] = mapped_column(_owned_by("projects"))
    batch_id: Mapped[int] = mapped_column(_owned_by("batches"))
    # The order of export. A fraction puts the second half of a cut tweet after the first.
    position: Mapped[float]
    text: Mapped[str]
    source_id: Mapped[str | None]
    # The tokens and comments of an imported tree, and its cells if it was a gold draft. None for a raw post.
    given: Mapped[str | None] = mapped_column(deferred=True)
    text_key: Mapped[int] = mapped_column(BigInteger)
    copy_key: Mapped[int] = mapped_column(BigInteger)
    split: Mapped[str]
    # Shared by a thread, its retweets and near copies.
    group_id: Mapped[int | None]
    # A train tweet that is linked to a dev or test tweet, and so is never trained on.
    held_back: Mapped[bool] = mapped_column(default=False)
    # A random number below 10**9, drawn once. It decides random order, overlap and who goes without the model.
    lot: Mapped[int]
    uncertainty: Mapped[float] = mapped_column(default=0)
    # The detector's probability that its word order is not canonical.
    scrambled: Mapped[float | None]
    # Annotators get it without pre-annotation.
    from_scratch: Mapped[bool] = mapped_column("unaided", default=False)
    practice: Mapped[bool] = mapped_column(default=False)
    status: Mapped[str] = mapped_column(default=Status.NEW)
    open_places: Mapped[int] = mapped_column(default=0)
    # Its submitted trees differ.
    disputed: Mapped[bool] = mapped_column(default=False)
    # The lead's verdict on it as a candidate, before its batch was published.
    kept: Mapped[bool | None]


class Tie(Base):
    """What a tweet replies to, retweets or quotes, or the thread or document that it is part of."""

    __tablename__ = "ties"
    __table_args__ = (Index(None, "project_id", "key", "tweet_id"),)
    project_id: Mapped[int] = mapped_column(_owned_by("projects"))
    tweet_id: Mapped[int] = mapped_column(_owned_by("tweets"), index=True)
    kind: Mapped[str]
    # A source id, or a name for the document.
    key: Mapped[str]


class Removal(Base):
    """A digest of the id or the text of a tweet that was taken down, so that no import brings it back."""

    __tablename__ = "removals"
    __table_args__ = (Index(None, "project_id", "key"),)
    project_id: Mapped[int] = mapped_column(_owned_by("projects"))
    key: Mapped[int] = mapped_column(BigInteger)


class Annotation(Base):
    """The current tree of one layer of one tweet."""

    __tablename__ = "annotations"
    __table_args__ = (
        UniqueConstraint("tweet_id", "layer"),
        Index(None, "project_id", "layer", "state", "submitted_at"),
        _marked("annotations", "flagged", "layer", "tweet_id"),
        _partial("annotations_made_here", "project_id", "layer", "state", "submitted_at", where="words IS NOT NULL"),
        _partial(
            "annotations_editor", "project_id", "editor_id", "state", "submitted_at", where="editor_id IS NOT NULL"
        ),
        _partial("annotations_batch", "batch_id", where="batch_id IS NOT NULL"),
        _IDS_NEVER_RETURN,
    )
    project_id: Mapped[int] = mapped_column(_owned_by("projects"))
    tweet_id: Mapped[int] = mapped_column(_owned_by("tweets"))
    # "model", "gold", "user:" and an id, or "staged:" and the id of a batch that is not yet published.
    layer: Mapped[str]
    # Whose layer it is. None for the model's and gold.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    # Who last changed a gold tree that has more than one revision.
    editor_id: Mapped[int | None]
    state: Mapped[str]
    revision: Mapped[int]
    # It breaks a rule of the scheme, and that is not waived.
    flagged: Mapped[bool] = mapped_column(default=False)
    # The import that added it to a tweet of an earlier one.
    batch_id: Mapped[int | None]
    # Why it was skipped or returned.
    note: Mapped[str] = mapped_column(default="")
    # The model version that made it, or that it started from.
    model_number: Mapped[int | None]
    # Time with the tree on screen, up to the first submission.
    seconds: Mapped[float] = mapped_column(default=0)
    # Of the first submission: its time, its words, and how many of them differ from the pre-annotation.
    submitted_at: Mapped[datetime | None]
    words: Mapped[int | None]
    corrections: Mapped[int | None]
    # The first submission, if its author could see no other tree.
    blind_revision: Mapped[int | None]
    # The revision that the gold tree's author had before them.
    reviewed_revision: Mapped[int | None]
    conllu: Mapped[str]


class Revision(Base):
    __tablename__ = "revisions"
    __table_args__ = (
        UniqueConstraint("annotation_id", "number"),
        _partial("revisions_operation", "operation_id", where="operation_id IS NOT NULL"),
    )
    annotation_id: Mapped[int] = mapped_column(_owned_by("annotations"))
    number: Mapped[int]
    action: Mapped[str]
    state: Mapped[str]
    # None for the model, and for a command run on the server.
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)
    operation_id: Mapped[str | None]
    # The browser tab that made it. A tab has seen its own revisions, whatever number it last heard.
    tab: Mapped[str | None]
    # The cells that the model may still change, as [start, end, part, column]. All others are a person's.
    unlocked: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True))
    # The flags that are waived, as [start, end, part, rule, reason].
    waivers: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True))
    undo_to: Mapped[int | None]
    redo_to: Mapped[int | None]
    conllu: Mapped[str]


class StoredProbabilities(Base):
    """The probabilities behind a tweet's model tree."""

    __tablename__ = "doubts"
    tweet_id: Mapped[int] = mapped_column(_owned_by("tweets"), unique=True)
    packed: Mapped[bytes]


class Assignment(Base):
    """A place on a tweet that one person holds until they submit, skip or leave it idle."""

    __tablename__ = "assignments"
    __table_args__ = (
        UniqueConstraint("tweet_id", "user_id"),
        Index(None, "project_id", "user_id", "id"),
        Index(None, "project_id", "by_hand", "touched_at"),
    )
    project_id: Mapped[int] = mapped_column(_owned_by("projects"))
    tweet_id: Mapped[int] = mapped_column(_owned_by("tweets"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    by_hand: Mapped[bool] = mapped_column(default=False)
    touched_at: Mapped[datetime] = mapped_column(default=now)


class Thread(Base):
    __tablename__ = "threads"
    __table_args__ = (Index(None, "project_id", "resolved", "needs_ruling"),)
    project_id: Mapped[int] = mapped_column(_owned_by("projects"))
    tweet_id: Mapped[int] = mapped_column(_owned_by("tweets"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    # The word's anchor, or None for the whole tweet.
    word: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True))
    needs_ruling: Mapped[bool]
    resolved: Mapped[bool] = mapped_column(default=False)
    comments: Mapped[list["Comment"]] = relationship(order_by="Comment.id", lazy="selectin", passive_deletes=True)
    tweet: Mapped[Tweet] = relationship()


class Comment(Base):
    __tablename__ = "comments"
    thread_id: Mapped[int] = mapped_column(_owned_by("threads"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    operation_id: Mapped[str] = mapped_column(unique=True)
    body: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    author: Mapped[User] = relationship(lazy="joined")


class Ruling(Base):
    """How a disputed word was settled in a gold tree."""

    __tablename__ = "rulings"
    __table_args__ = (Index(None, "project_id", "form", "id"),)
    project_id: Mapped[int] = mapped_column(_owned_by("projects"))
    tweet_id: Mapped[int] = mapped_column(_owned_by("tweets"), index=True)
    form: Mapped[str]
    before: Mapped[str]
    after: Mapped[str]
    head_form: Mapped[str]
    upos: Mapped[str]
    deprel: Mapped[str]


class Rewrite(Base):
    """One change to many trees. It is previewed, applied and undone as a whole."""

    __tablename__ = "rewrites"
    __table_args__ = (_IDS_NEVER_RETURN,)
    project_id: Mapped[int] = mapped_column(_owned_by("projects"), index=True)
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    request: Mapped[str]
    state: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    author: Mapped[User | None] = relationship(lazy="joined")


class RewriteItem(Base):
    __tablename__ = "rewrite_items"
    __table_args__ = (Index(None, "rewrite_id", "state", "id"), Index(None, "rewrite_id", "id"))
    rewrite_id: Mapped[int] = mapped_column(_owned_by("rewrites"))
    annotation_id: Mapped[int] = mapped_column(_owned_by("annotations"), index=True)
    # The revision that the preview shows.
    seen: Mapped[int]
    state: Mapped[str]


class Suspect(Base):
    """A word of a gold tree that may be wrong."""

    __tablename__ = "suspects"
    __table_args__ = (Index(None, "project_id", "dismissed", "score"),)
    project_id: Mapped[int] = mapped_column(_owned_by("projects"))
    annotation_id: Mapped[int] = mapped_column(_owned_by("annotations"), index=True)
    revision: Mapped[int]
    word: Mapped[int]
    score: Mapped[float]
    reason: Mapped[str]
    dismissed: Mapped[bool] = mapped_column(default=False)


class Release(Base):
    __tablename__ = "releases"
    __table_args__ = (UniqueConstraint("project_id", "version"), _IDS_NEVER_RETURN)
    project_id: Mapped[int] = mapped_column(_owned_by("projects"))
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    version: Mapped[str]
    options: Mapped[dict[str, Any]]
    state: Mapped[str]
    # The job that builds it. None where a command does.
    job_id: Mapped[int | None]
    # The zip file's name under the home's `releases`, and its SHA-256.
    key: Mapped[str] = mapped_column(default=new_key)
    checksum: Mapped[str] = mapped_column(default="")
    trees: Mapped[int] = mapped_column(default=0)
    # Each tweet's id, gold revision and split, packed by `packing`.
    contents: Mapped[bytes] = mapped_column(default=b"", deferred=True)
    # What the gate found, as [tweet, kind, message].
    findings: Mapped[list[Any]] = mapped_column(default=list, deferred=True)
    created_at: Mapped[datetime] = mapped_column(default=now)


class Backup(Base):
    """A copy of the whole home. A takedown cannot reach it, and says so."""

    __tablename__ = "backups"
    name: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class ModelVersion(Base):
    __tablename__ = "models"
    __table_args__ = (UniqueConstraint("project_id", "number"),)
    project_id: Mapped[int] = mapped_column(_owned_by("projects"))
    number: Mapped[int]
    origin: Mapped[str]
    # Under the home's `models`. None for the bundled model.
    folder: Mapped[str | None]
    # On the project's current yardstick, which `scored_on` describes.
    scores: Mapped[dict[str, Any]] = mapped_column(default=dict)
    scored_on: Mapped[str] = mapped_column(default="")
    # The version that was in use before this one was promoted.
    replaced_number: Mapped[int | None]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Job(Base):
    """The queue only wakes a worker. What a job is and how far it got are kept here."""

    __tablename__ = "jobs"
    project_id: Mapped[int] = mapped_column(_owned_by("projects"), index=True)
    kind: Mapped[str]
    arguments: Mapped[dict[str, Any]] = mapped_column(default=dict)
    state: Mapped[str] = mapped_column(index=True)
    stage: Mapped[str] = mapped_column(default="")
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    message: Mapped[str] = mapped_column(default="")
    curve: Mapped[list[Any]] = mapped_column(default=list)
    attempts: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=now)
    heartbeat_at: Mapped[datetime] = mapped_column(default=now)


class Event(Base):
    """The project's log of what its leads did."""

    __tablename__ = "events"
    project_id: Mapped[int] = mapped_column(_owned_by("projects"), index=True)
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    message: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    author: Mapped[User | None] = relationship(lazy="joined")
