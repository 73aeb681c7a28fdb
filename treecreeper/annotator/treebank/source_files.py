"""The files that tweets came in, so that a treebank kept in git can be written back file for file."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from treecreeper.annotator.sources.archives import TREEBANKS, suffix_of
from treecreeper.annotator.store.packing import pack, unpack
from treecreeper.annotator.store.tables import Batch, Project, SourceFile

Ids = NDArray[np.int32]


def _published(db: Session, project: Project, **wanted: object) -> Sequence[SourceFile]:
    query = select(SourceFile).filter_by(project_id=project.id, **wanted).join(Batch).where(Batch.published)
    return db.scalars(query.order_by(SourceFile.id).options(undefer(SourceFile.tweet_ids))).all()


def last_held(db: Session, project: Project, name: str, layer: str | None) -> Ids:
    """The tweets of the last import of this file into this layer."""
    found = _published(db, project, name=name, layer=layer)
    return unpack(found[-1].tweet_ids if found else b"")


def insert_after(db: Session, project: Project, tweet_id: int, new_id: int) -> None:
    for file in _published(db, project):
        if (places := np.flatnonzero((ids := unpack(file.tweet_ids)) == tweet_id)).size:
            file.tweet_ids = pack(np.insert(ids, places + 1, new_id))


def _as_treebank(name: str, infix: str = "") -> str:
    suffix = suffix_of(name)
    return f"{name[: len(name) - len(suffix)]}{infix}{suffix if suffix in TREEBANKS else TREEBANKS[0]}"


def layout(db: Session, project: Project, layer: str) -> dict[str, tuple[Ids, Ids]]:
    """For each file to write: the tweets that it brought into this layer, and then those that have no other place."""
    files, nothing = _published(db, project), unpack(b"")
    latest = {file.name: file for file in files if file.layer == layer}
    found = {_as_treebank(name): (unpack(file.tweet_ids), nothing) for name, file in latest.items()}

    def joined(lists: Iterable[Ids]) -> Ids:
        return np.concatenate([nothing, *lists])

    placed = np.zeros(max((unpack(file.tweet_ids).max(initial=0) for file in files), default=0) + 1, np.bool_)
    placed[joined(own for own, _ in found.values())] = True
    for file in sorted(files, key=lambda each: each.layer != layer):
        ids = unpack(file.tweet_ids)
        if (ids := ids[~placed[ids]]).size:
            placed[ids] = True
            # Writing these back into their file would undo a deletion that was made upstream.
            name = _as_treebank(file.name, ".deleted" if file.layer == layer else "")
            own, others = found.get(name, (nothing, nothing))
            found[name] = own, joined([others, ids])
    return found
