"""What training keeps of tweets: uploaded treebanks and texts, which are cleaned, and models, which are named."""

import mmap
from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path

from more_itertools import split_after
from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.models import model_store
from treecreeper.annotator.sources.archives import TREEBANKS
from treecreeper.annotator.store import uploads
from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.tables import Job, Project
from treecreeper.annotator.treebank.removals import DISTINCTIVE_LETTERS
from treecreeper.errors import UserError
from treecreeper.files import replacing
from treecreeper.parser.card import VOCABULARY, Card, read_card
from treecreeper.parser.vocabulary import Vocabulary, fingerprint
from treecreeper.ud.copies import copy_key


def _sought(texts: Collection[str]) -> list[bytes]:
    return [text.encode() for text in texts if len(copy_key(text)) >= DISTINCTIVE_LETTERS]


def _holds(path: Path, sought: Collection[bytes]) -> bool:
    if not path.is_file() or not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(text) >= 0 for text in sought)


def uploads_holding(db: Session, project: Project, texts: Collection[str]) -> list[Path]:
    names = uploads.named_in(list(db.scalars(select(Job.arguments).filter_by(project_id=project.id))))
    entries = [home_of(db).uploads / name for name in sorted(names)]
    sought = _sought(texts)
    return [path for entry in entries for path in (entry, *entry.glob("*")) if _holds(path, sought)]


def clean(path: Path, texts: Collection[str]) -> None:
    """Drops the trees, or in another file the lines, that hold one of the texts."""
    sought = _sought(texts)
    with replacing(path) as draft, path.open("rb") as old, draft.open("wb") as new:
        has_trees = path.suffix.lower() in TREEBANKS or _holds(path, [b"\n1\t"])
        units = map(b"".join, split_after(old, bytes.isspace)) if has_trees else old
        new.writelines(unit for unit in units if not any(text in unit for text in sought))


def _has_read_raw_tweets(card: Card) -> bool:
    sources = (each for each in (card.base, card.teacher, card.partner) if each)
    return any(source.role == "unlabelled" for source in card.data) or any(map(_has_read_raw_tweets, sources))


def versions_concerned(db: Session, project: Project, texts: Collection[str], since: datetime) -> Iterator[int]:
    """A model lists the gold trees that it has learned from, but not the raw tweets that a teacher labelled for it."""
    prints = set(map(fingerprint, texts))
    for version in model_store.versions(db, project):
        if not version.folder or version.origin == model_store.OUTSIDE:
            continue
        folder = model_store.folder_of(db, version)
        try:
            learned = Vocabulary.model_validate_json((folder / VOCABULARY).read_bytes()).trained_on
            may_have = _has_read_raw_tweets(read_card(folder))
        except (OSError, ValueError, UserError):
            learned, may_have = [], folder.exists()
        if not prints.isdisjoint(learned) or (may_have and version.created_at >= since):
            yield version.number
