"""Reading and writing a tweet's trees. Every write appends a revision."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from sqlalchemy import Integer, and_, bindparam, insert, literal, or_, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.accounts import named_user
from treecreeper.annotator.store.tables import (
    GOLD,
    MODEL,
    Annotation,
    Project,
    Revision,
    State,
    Tweet,
    User,
    now,
    user_layer,
)
from treecreeper.errors import NotFoundError
from treecreeper.ud import conllu
from treecreeper.ud.conventions.flags import Flag, check_table
from treecreeper.ud.conventions.localization import parse_scheme_in
from treecreeper.ud.editing.changes import Cell
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.plain_tokens import plain_tree
from treecreeper.ud.tree import Anchor, Tree

# The actions that a tree begins with: it comes from a file, or from a first edit.
IMPORT, START = "import", "start"
REDACT = "redact"
# With a batch's id after it, the layer of the trees that wait in its preview.
STAGED = "staged:"
GUIDED_COLUMNS = ("head", "deprel", "upos")
# The reason for each waived flag, by its word and its rule.
Waivers = dict[tuple[Anchor, str], str]
# The trees that are exported and trained on: submitted ones, and partly annotated ones as they were imported.
SUBMITTED_OR_IMPORTED = or_(Annotation.state == State.SUBMITTED, Annotation.imported)
# A returned tree keeps its note until it is handed in again.
RETURNED = and_(Annotation.state == State.DRAFT, Annotation.note != "")
# Every edit runs these several times, and building a query takes as long as running it.
_OF_TWEET = select(Annotation).filter_by(tweet_id=bindparam("tweet")).execution_options(populate_existing=True)
_ONE_LAYER = _OF_TWEET.filter_by(layer=bindparam("layer"))
_ALL_LAYERS = _OF_TWEET.where(~Annotation.layer.startswith(STAGED)).order_by(Annotation.id)
_REVISION = select(Revision).filter_by(annotation_id=bindparam("annotation"), number=bindparam("number"))


@dataclass
class Draft:
    """A tree, and the cells of it that no person has set. Only those may be changed by decoding again."""

    tree: Tree
    unlocked: set[Cell]
    waivers: Waivers = field(default_factory=dict)
    # For gold: the revision of each annotator's tree that it was made from, by the annotation's id.
    weighed: dict[int, int] = field(default_factory=dict)

    @classmethod
    def of(cls, revision: Revision) -> "Draft":
        cells = {Cell(Anchor(*item[:3]), item[3]) for item in revision.unlocked or []}
        weighed = dict(revision.weighed or [])
        return cls(conllu.read_tree(revision.conllu), cells, read_waivers(revision.waivers), weighed)

    @classmethod
    def open(cls, tree: Tree) -> "Draft":
        return cls(tree, {Cell(anchor, column) for anchor in tree.anchors() for column in GUIDED_COLUMNS})

    def copy(self) -> "Draft":
        return Draft(self.tree.copy(), set(self.unlocked), dict(self.waivers), dict(self.weighed))

    def waiver(self, flag: Flag) -> str | None:
        return self.waivers.get((self.tree.anchors()[flag.word - 1], flag.rule)) if self.waivers else None

    def errors(self, flags: Iterable[Flag]) -> list[Flag]:
        return [flag for flag in flags if flag.severity == "error" and not self.waiver(flag)]

    def free_words(self) -> dict[str, Collection[int]]:
        numbered = list(enumerate(self.tree.anchors(), 1))
        return {
            column: {number for number, anchor in numbered if (anchor, column) in self.unlocked}
            for column in GUIDED_COLUMNS
        }


def read_waivers(stored: list[Any] | None) -> Waivers:
    return {(Anchor(*item[:3]), item[3]): item[4] for item in stored or []}


def waivers_of(db: Session, annotation_ids: Collection[int]) -> Mapping[int, Waivers]:
    """The present waivers of each of these trees that has any."""
    if not annotation_ids:
        return {}
    query = select(Annotation.id, Revision.waivers).join(Revision)
    current = Annotation.id.in_(annotation_ids), Revision.number == Annotation.revision, Revision.waivers.is_not(None)
    return {each: read_waivers(stored) for each, stored in db.execute(query.where(*current))}


def layer_named(db: Session, name: str) -> str:
    """From what a user calls a layer: gold, model or a person's name."""
    return name if name in (GOLD, MODEL) else user_layer(named_user(db, name).id)


def owner_id(layer: str) -> int | None:
    return int(layer.removeprefix("user:")) if layer.startswith("user:") else None


def layer_title(db: Session, layer: str) -> str:
    user = db.get(User, user_id) if (user_id := owner_id(layer)) else None
    return user.name if user else layer


def find(db: Session, tweet: Tweet, layer: str) -> Annotation | None:
    return db.scalar(_ONE_LAYER, {"tweet": tweet.id, "layer": layer})


def all_of(db: Session, tweet: Tweet) -> Sequence[Annotation]:
    return db.scalars(_ALL_LAYERS, {"tweet": tweet.id}).all()


def submissions(db: Session, tweet: Tweet) -> list[Annotation]:
    """The people's submitted trees, without those made for practice."""
    return [each for each in all_of(db, tweet) if each.user_id and each.state == State.SUBMITTED and not each.practice]


def revision(db: Session, annotation: Annotation, number: int | None = None) -> Revision:
    found = db.scalar(_REVISION, {"annotation": annotation.id, "number": number or annotation.revision})
    if not found:
        raise NotFoundError("There is no such revision.")
    return found


def revisions(db: Session, annotation: Annotation, since: int = 1) -> Sequence[Revision]:
    query = select(Revision).where(Revision.annotation_id == annotation.id, Revision.number >= since)
    return db.scalars(query.order_by(Revision.number)).all()


def author_names(db: Session, rows: Sequence[Revision]) -> dict[int, str]:
    return {user.id: user.name for user in db.scalars(select(User).where(User.id.in_({row.author_id for row in rows})))}


def label(tree: Tree, tweet: Tweet) -> Tree:
    """Give a raw post's tree its id, which is ours and tells nothing of the source."""
    tree.set_comment("sent_id", f"t{tweet.id}", first=True)
    return tree


def bare_tree(tweet: Tweet) -> Tree:
    """What there is of a tweet before any model or person has worked on it."""
    return conllu.read_tree(tweet.given) if tweet.given else label(plain_tree(tweet.text), tweet)


@lru_cache(maxsize=512)
def scheme_flags(block: str, scheme_source: str, language: str) -> Sequence[Flag]:
    """Remembered, since one edit asks when it is checked, stored and shown."""
    return check_table(WordTable([block]), parse_scheme_in(scheme_source, language))[0]


def append(
    db: Session,
    project: Project,
    tweet: Tweet,
    layer: str,
    draft: Draft,
    state: str,
    action: str,
    *,
    follows: Annotation | None = None,
    **details: Any,
) -> Annotation:
    """Make this the layer's tree. The caller holds the tweet's lock. `details` are further columns of the revision.

    A change that is nobody's annotation, such as a cut, names the tree that it `follows`, and counts as that one did.
    """
    annotation = find(db, tweet, layer) or Annotation(
        project_id=project.id, tweet_id=tweet.id, layer=layer, user_id=owner_id(layer), revision=0
    )
    annotation.conllu, annotation.state = conllu.write(draft.tree), state
    flags = scheme_flags(annotation.conllu, project.scheme_source, project.language) if layer != MODEL else []
    annotation.flagged = bool(draft.errors(flags))
    annotation.revision += 1
    annotation.imported = follows.imported if follows else action == IMPORT
    if follows:
        annotation.practice, annotation.editor_id = follows.practice, follows.editor_id
    if state == State.SUBMITTED and not annotation.submitted_at:
        annotation.submitted_at = now()
    db.add(annotation)
    db.flush()
    db.add(
        Revision(
            annotation_id=annotation.id,
            number=annotation.revision,
            action=action,
            state=state,
            conllu=annotation.conllu,
            unlocked=sorted([*cell.word, cell.column] for cell in draft.unlocked) or None,
            waivers=sorted([*word, rule, reason] for (word, rule), reason in draft.waivers.items()) or None,
            weighed=sorted(map(list, draft.weighed.items())) or None,
            **details,
        )
    )
    db.flush()
    return annotation


def bulk_row(project: Project, layer: str, tree: Tree, state: State) -> dict[str, Any]:
    """All of a new annotation but its tweet. It is made outside the transaction that stores it."""
    return {
        "project_id": project.id,
        "layer": layer,
        "state": state,
        "revision": 1,
        "conllu": conllu.write(tree),
    }


def insert_many(db: Session, rows: Iterable[dict[str, Any]], action: str, author_id: int | None) -> None:
    """New annotations, each with its first revision."""
    if rows := [row | {"imported": action == IMPORT} for row in rows]:
        ids = db.connection().scalars(insert(Annotation).returning(Annotation.id), rows).all()
        record_many(db, ids, action, author_id)


def record_many(db: Session, annotation_ids: Sequence[int], action: str, author_id: int | None) -> None:
    """Append the revision that each of these annotations is now at."""
    columns = {
        "annotation_id": Annotation.id,
        "number": Annotation.revision,
        "state": Annotation.state,
        "conllu": Annotation.conllu,
        "action": literal(action),
        "author_id": literal(author_id, Integer),
    }
    current = select(*columns.values()).where(Annotation.id.in_(annotation_ids))
    db.execute(insert(Revision).from_select(list(columns), current))
