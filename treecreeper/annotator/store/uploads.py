"""Files that a job will read, kept in the home where every worker finds them."""

import hashlib
import shutil
from pathlib import Path
from typing import IO

from sqlalchemy import Text, cast, func, select
from sqlalchemy.orm import Session

from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.fields import safe_name
from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.tables import Job
from treecreeper.files import replacing


def keep(db: Session, name: str, stream: IO[bytes]) -> Path:
    """Under its own name, which tells its format and appears in errors. The same file is kept once."""
    checksum = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
    path = home_of(db).folder / "uploads" / str(checksum) / Path(safe_name(name)).name
    path.parent.mkdir(parents=True, exist_ok=True)
    stream.seek(0)
    with replacing(path) as draft, draft.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return path


def forget(db: Session, path: Path) -> None:
    """For the running job that has read it. It stays if another job may still run, or is repeated, with it."""
    names_it = cast(Job.arguments, Text).contains(path.parent.name)
    may_run = (Job.state != jobs.JobState.DONE) | (Job.kind == jobs.TRAIN)
    if db.execute(select(func.count(Job.id)).where(names_it, may_run)).scalar_one() <= 1:
        shutil.rmtree(path.parent, ignore_errors=True)
