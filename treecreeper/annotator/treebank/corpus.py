"""One layer of a project as a corpus: to search, and to count."""

from collections.abc import Generator, Sequence
from contextlib import closing
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.store.tables import GOLD, Annotation, Project, Tweet
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.errors import ForbiddenError
from treecreeper.ud import conllu
from treecreeper.ud.patterns.queries import Keys, features_of, reads_comments
from treecreeper.ud.patterns.request import Request
from treecreeper.ud.patterns.search import Results, search
from treecreeper.ud.patterns.table import WordTable

_CHUNK = 4000


class Entry(NamedTuple):
    tweet: int
    annotation: int
    revision: int
    state: str
    conllu: str


def word_tables(
    db: Session, project: Project, selection: Selection, wanted: Sequence[str] = conllu.CELLS
) -> Generator[tuple[Sequence[Entry], WordTable], None, None]:
    """The layer at one moment. The caller must not commit on `db` before the end."""
    query = select(Tweet.id, Annotation.id, Annotation.revision, Annotation.state, Annotation.conllu)
    query = query.select_from(Tweet).join(Annotation).where(*selection.conditions(project)).order_by(Tweet.position)
    with db.connection().execute(query, execution_options={"yield_per": _CHUNK}) as result:
        for rows in result.partitions():
            entries = list(map(Entry._make, rows))
            yield entries, WordTable([entry.conllu for entry in entries], wanted)


def has_more_than(db: Session, project: Project, selection: Selection, trees: int) -> bool:
    query = select(Tweet.id).join(Annotation).where(*selection.conditions(project))
    return db.scalar(query.offset(trees).limit(1)) is not None


def has_features(db: Session, project: Project, layer: str = GOLD) -> bool:
    """Whether any finished tree has FEATS. UD's validator then asks for some features in all of them."""
    with closing(word_tables(db, project, Selection(layer), ["feats"])) as parts:
        return any(any(table.column("feats").values) for _, table in parts)


def require_comments(actor: Actor, request: Request, keys: Keys) -> None:
    if reads_comments(request, keys) and not actor.may(Right.MANAGE):
        raise ForbiddenError("A tree's comments may hold source ids, so only the lead can search any but its text.")


def search_layer(
    db: Session, actor: Actor, selection: Selection, request: Request, keys: Keys, shown: range
) -> Results[Entry]:
    require_comments(actor, request, keys)
    return search(word_tables(db, actor.project, selection, features_of(request, keys)), request, keys, shown)
