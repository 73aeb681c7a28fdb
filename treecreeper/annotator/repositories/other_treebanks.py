"""Someone else's UD treebank for a model to learn from. Fetched files are kept as uploaded ones are."""

import io
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import IO

from sqlalchemy import update
from sqlalchemy.orm import Session

from treecreeper.annotator.models.retraining import Request, TreebankFile
from treecreeper.annotator.releases import readme_editing
from treecreeper.annotator.releases.repository import READMES
from treecreeper.annotator.repositories import patching
from treecreeper.annotator.repositories.git import Clone
from treecreeper.annotator.repositories.visits import SHORT_ID
from treecreeper.annotator.sources.archives import MOST_BYTES
from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.scratch import scratch_folder
from treecreeper.annotator.store.tables import Job
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank.source_files import split_in_name
from treecreeper.errors import UserError
from treecreeper.parser.progress import Progress, Report
from treecreeper.ud import conllu

# The largest treebanks have more than a first model has time to read, or a worker has memory for.
MOST_TREES = {"train": 20_000, "dev": 300}
_LONGEST_LICENCE = 200


def with_uploaded(db: Session, request: Request, files: Sequence[tuple[str, IO[bytes]]]) -> tuple[Request, list[str]]:
    """People choose all the files of a treebank's folder. Also gives a note on each that is not read."""
    train, dev, notes = list[TreebankFile](), None, []
    for name, stream in files:
        split = split_in_name(name)
        if split in ("train", None):
            train.append(TreebankFile.uploaded(db, name, stream))
        elif split == "dev" and not dev:
            dev = TreebankFile.uploaded(db, name, stream)
        else:
            notes.append(f"{name} is left out, as it is named as a {split} file.")
    if not train:
        raise UserError("Dev and test files are never trained on. Choose the treebank's train file.")
    return request.model_copy(update={"treebanks": [*request.treebanks, *train], "spare_dev": dev}), notes


def _copied(clone: Clone, names: Sequence[str]) -> list[Path]:
    if sum(clone.entries[name].size for name in names) > MOST_BYTES:
        raise UserError(f"The repository's files can have {MOST_BYTES // 2**30} GB at most.")
    paths = [clone.folder / "fetched" / name for name in names]
    for name, path in zip(names, paths, strict=True):
        clone.copy(name, path)
    return paths


def _split(db: Session, clone: Clone, split: str) -> TreebankFile | None:
    """The split's files as one. A file whose name tells no split may be a test set, and is not read."""
    files = patching.tree_files(name for name, entry in clone.entries.items() if entry.is_file)
    if not (paths := _copied(clone, [name for name in files if split_in_name(name) == split])):
        return None
    trees = islice((tree for path in paths for tree in conllu.stream_file(path)), MOST_TREES[split])
    return TreebankFile.uploaded(db, paths[0].name, io.BytesIO("".join(map(conllu.write, trees)).encode()))


def _stated_licence(clone: Clone) -> str | None:
    names = [name for name in READMES if name in clone.entries and clone.entries[name].is_file]
    readmes = (path.read_text(encoding="utf-8", errors="replace") for path in _copied(clone, names))
    return readme_editing.metadata(next(readmes, "")).get("License", "")[:_LONGEST_LICENCE] or None


def fetched(db: Session, request: Request, report: Report) -> Request:
    """The request with the files of its repository, in the place of the address."""
    if not request.repository:
        return request
    report(Progress("fetching the treebank", 0, 0))
    with scratch_folder(home_of(db)) as scratch:
        clone = Clone(scratch, request.repository, "", None)
        clone.branch = clone.default_branch()
        clone.fetch()
        if not (train := _split(db, clone, "train")):
            raise UserError(
                "The repository has no train file, such as it_isdt-ud-train.conllu. "
                "Dev and test files are never trained on, so choose another treebank."
            )
        dev, licence = _split(db, clone, "dev"), _stated_licence(clone)
    credit = f"{train.name} at commit {(clone.head or '')[:SHORT_ID]}, licence {licence or 'not stated'}"
    changes = {"treebanks": [*request.treebanks, train], "spare_dev": dev, "credits": [*request.credits, credit]}
    return request.model_copy(update={"repository": None, **changes})


def fetch_for(db: CommittingSession, job: Job, report: Report) -> None:
    """The job then names the files, so that a resumed run reads the same ones and a takedown finds them."""
    request = Request.of(db, job)
    if request.repository:
        job.arguments = fetched(db, request, report).model_dump(mode="json")
        db.execute(update(Job).filter_by(id=job.id).values(arguments=job.arguments))
        commit(db)
