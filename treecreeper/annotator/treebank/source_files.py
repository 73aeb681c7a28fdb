"""The files that tweets came in, so that a treebank kept in git can be imported again and written back."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from treecreeper.annotator.sources.archives import PLUS_TREEBANKS, TREEBANKS, suffix_of
from treecreeper.annotator.store.packing import pack, unpack
from treecreeper.annotator.store.tables import SPLITS, Batch, Project, SourceFile

Ids = NDArray[np.int32]
_SPLIT_WORD = re.compile(r"(?<![a-z])(?:train|dev|test)(?![a-z])")
# What a browser or a file manager adds to the name of a second copy.
_COPY_MARK = re.compile(r"(?: ?\(\d+\)| - copy| copy)+$")
_VERSION = re.compile(r"[-_. ]*(?:[rv]?\d+(?:[-_.]\d+)*|\b(?:master|main|dev)\b)")


def joined(lists: Iterable[Ids]) -> Ids:
    return np.concatenate([unpack(b""), *lists])


def published(db: Session, project: Project) -> Sequence[SourceFile]:
    """Oldest first."""
    query = select(SourceFile).filter_by(project_id=project.id).join(Batch).where(Batch.published)
    return db.scalars(query.order_by(SourceFile.id).options(undefer(SourceFile.tweet_ids))).all()


def latest(files: Iterable[SourceFile], layer: str | None) -> dict[str, SourceFile]:
    """By name, the last version of each file that went into this layer."""
    found: dict[str, SourceFile] = {}
    for file in files:
        if file.layer == layer:
            found.pop(file.former_name or "", None)
            found[file.name] = file
    return found


def split_in_name(name: str) -> str | None:
    """The last split that the file's own name mentions, or else the name of its folder."""
    path = PurePosixPath(name.lower())
    mentioned = _SPLIT_WORD.findall(path.stem.rpartition("-ud-")[2]) or _SPLIT_WORD.findall(path.stem)
    return next((each for each in (*reversed(mentioned), path.parent.name) if each in SPLITS), None)


def treebank_in_name(name: str) -> str:
    """The same for the train, dev and test files of one treebank."""
    return _SPLIT_WORD.split(PurePosixPath(name.lower()).stem)[0]


def _without_versions(name: str) -> list[str]:
    """The parts of the path, from the last."""
    path = PurePosixPath(name.lower())
    folders = (part if part in SPLITS else _VERSION.sub("", _COPY_MARK.sub("", part)) for part in path.parent.parts)
    return [_COPY_MARK.sub("", path.stem) + path.suffix, *reversed([*filter(None, folders)])]


def earlier_version(files: Mapping[str, SourceFile], name: str) -> SourceFile | None:
    """The file of this name, or else one whose name differs only by a version or by the folders around it."""
    if name in files:
        return files[name]
    parts = _without_versions(name)
    alike = (file for file in files.values() if all(map(str.__eq__, parts, _without_versions(file.name))))
    return max(alike, key=lambda file: file.id, default=None)


def _named_splits(files: Iterable[SourceFile], size: int) -> NDArray[np.int8]:
    """By tweet id, the index of the last split whose file holds the tweet, or -1."""
    indexes = np.full(size, -1, np.int8)
    for file in files:
        if split := split_in_name(file.name):
            ids = unpack(file.tweet_ids)
            indexes[ids] = np.maximum(indexes[ids], SPLITS.index(split))
    return indexes


def _id_limit(files: Iterable[SourceFile]) -> int:
    return max((int(unpack(file.tweet_ids).max(initial=0)) for file in files), default=0) + 1


def moved(before: Sequence[SourceFile], after: Sequence[SourceFile]) -> dict[str, list[int]]:
    """By their new split, the tweets that went from one split's file to another's."""
    size = _id_limit([*before, *after])
    old, new = _named_splits(before, size), _named_splits(after, size)
    changed = (old >= 0) & (old != new)
    return {split: np.flatnonzero(changed & (new == index)).tolist() for index, split in enumerate(SPLITS)}


def insert_after(db: Session, project: Project, tweet_id: int, new_id: int) -> None:
    for file in published(db, project):
        ids = unpack(file.tweet_ids)
        places = np.flatnonzero(ids == tweet_id)
        if places.size:
            file.tweet_ids = pack(np.insert(ids, places + 1, new_id))


def _as_treebank(name: str, infix: str = "") -> str:
    suffix = suffix_of(name)
    return f"{name[: len(name) - len(suffix)]}{infix}{suffix if suffix in TREEBANKS + PLUS_TREEBANKS else TREEBANKS[0]}"


def with_crlf(db: Session, project: Project, layer: str) -> set[str]:
    """The names in the `layout` whose lines end in CRLF."""
    return {_as_treebank(name) for name, file in latest(published(db, project), layer).items() if file.crlf}


def layout(db: Session, project: Project, layer: str) -> dict[str, tuple[Ids, Ids]]:
    """For each file to write: the tweets that it brought into this layer, and then those that have no other place."""
    files, nothing = published(db, project), unpack(b"")
    found = {_as_treebank(name): (unpack(file.tweet_ids), nothing) for name, file in latest(files, layer).items()}
    placed = np.zeros(_id_limit(files), np.bool_)
    placed[joined(own for own, _ in found.values())] = True
    for file in sorted(files, key=lambda each: each.layer != layer):
        ids = unpack(file.tweet_ids)
        ids = ids[~placed[ids]]
        if ids.size:
            placed[ids] = True
            # Writing these back into their file would undo a deletion that was made upstream.
            name = _as_treebank(file.name, ".deleted" if file.layer == layer else "")
            own, others = found.get(name, (nothing, nothing))
            found[name] = own, joined([others, ids])
    return found
