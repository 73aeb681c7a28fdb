"""A project's releases: starting one, listing, comparing and withdrawing them. A finished one never changes."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, get_args

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray
from pydantic import Field
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.releases import readme_editing, repository
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.home import home_of, lock
from treecreeper.annotator.store.packing import unpack
from treecreeper.annotator.store.tables import GOLD, SPLITS, Annotation, Project, Release, Revision, now
from treecreeper.annotator.store.transactions import CommittingSession, after_commit, commit, roll_back
from treecreeper.annotator.treebank import tweets
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import NotFoundError, UserError
from treecreeper.settings import Settings
from treecreeper.ud import conllu
from treecreeper.ud.editing.changes import describe
from treecreeper.ud.editing.roots import RootForm

LICENCES = {
    "CC BY-SA 4.0": "https://creativecommons.org/licenses/by-sa/4.0/legalcode",
    "CC BY 4.0": "https://creativecommons.org/licenses/by/4.0/legalcode",
    "CC BY-NC-SA 4.0": "https://creativecommons.org/licenses/by-nc-sa/4.0/legalcode",
    "CC0 1.0": "https://creativecommons.org/publicdomain/zero/1.0/legalcode",
}
NO_LICENCE = "All rights reserved"
# The options that are lines of the README's metadata, with UD's names for them.
METADATA = {
    "since": "Data available since",
    "licence": "License",
    "parallel": "Parallel",
    "genre": "Genre",
    "lemmas": "Lemmas",
    "upos": "UPOS",
    "xpos": "XPOS",
    "features": "Features",
    "relations": "Relations",
    "contributors": "Contributors",
    "contributing": "Contributing",
    "contact": "Contact",
}
Source = Literal[
    "manual native",
    "converted from manual",
    "converted with corrections",
    "automatic with corrections",
    "automatic",
    "not available",
]
ContributingWay = Literal["here", "here source", "elsewhere", "to be adopted"]
SOURCES, CONTRIBUTING_WAYS = get_args(Source), get_args(ContributingWay)
_INHERITED = {"summary", *METADATA}
Line = Annotated[str, Field(max_length=5000, pattern=r"^[^\x00-\x1f]*$")]


class Stage(StrEnum):
    BUILDING = "building"
    BLOCKED = "blocked"
    DONE = "done"
    WITHDRAWN = "withdrawn"


class ReleaseOptions(Settings):
    version: Annotated[str, Field(pattern=r"^[A-Za-z0-9][\w.+-]{0,39}$")]
    roots: RootForm = "split"
    # The next version of the repository that the trees came from. Metadata that is left empty stays as it is there.
    in_place: bool = False
    # A line for the changelog.
    changes: Line = ""
    # Only the lead can grant one.
    licence: Line = NO_LICENCE
    summary: Line = ""
    contributors: Line = ""
    contact: Line = ""
    since: Line = ""
    parallel: Line = ""
    genre: Line = ""
    lemmas: Source | Literal[""] = ""
    upos: Source | Literal[""] = ""
    xpos: Source | Literal[""] = ""
    features: Source | Literal[""] = ""
    relations: Source | Literal[""] = ""
    contributing: ContributingWay | Literal[""] = ""
    # Convention errors block it, as the validator's do.
    strict: bool = False
    # Release without the tweets that would block it.
    leave_out: bool = False
    annotator_layers: bool = False
    # By default only those of batches that are not pseudonymised.
    source_ids: bool | None = None
    text_free: bool = False

    @property
    def metadata(self) -> dict[str, str]:
        return {title: value.strip() for name, title in METADATA.items() if (value := getattr(self, name)).strip()}


class Entry(NamedTuple):
    revision: int
    split: str


def listed(db: Session, project: Project) -> Sequence[Release]:
    """Newest first, and as they are now: a worker or a takedown may have changed one since it was read."""
    query = select(Release).filter_by(project_id=project.id).order_by(Release.id.desc())
    return db.scalars(query, execution_options={"populate_existing": True}).all()


def get_release(db: Session, project: Project, **wanted: int | str) -> Release:
    if not (release := db.scalar(select(Release).filter_by(project_id=project.id, **wanted))):
        raise NotFoundError("There is no such release in this project.")
    return release


def last_finished(db: Session, project: Project) -> Release | None:
    return next((each for each in listed(db, project) if each.state in (Stage.DONE, Stage.WITHDRAWN)), None)


def next_ud_release(day: date) -> str:
    """UD takes data until 1 May and 1 November. Its release of May 2025 was 2.16."""
    missed = sum(day.month >= month for month in (5, 11))
    return f"UD v2.{16 + 2 * (day.year - 2025) + missed}"


def with_earlier_details(db: Session, project: Project, options: ReleaseOptions) -> ReleaseOptions:
    last = next((each.options for each in listed(db, project) if not each.options.get("in_place")), {})
    left_out = _INHERITED - options.model_fields_set
    options = options.model_copy(update={name: value for name, value in last.items() if name in left_out})
    return options.model_copy(update={"since": options.since or next_ud_release(now().date())})


def with_changes_only(options: ReleaseOptions, readme: str) -> ReleaseOptions:
    """What the lead left alone must not undo a change that reaches the README before the release is built."""
    if options.text_free or options.annotator_layers or options.source_ids is not None or options.summary:
        raise UserError(
            "A release in place keeps the repository's text, ids and prose. For one that is text-free, has "
            "annotators' layers, other source ids or another summary, make a separate release in another folder."
        )
    if options.roots != "join" and "roots" in options.model_fields_set:
        raise UserError("A release in place keeps one block for each tweet. Leave out the choice of roots.")
    present = readme_editing.metadata(readme)
    unchanged = {
        name: ""
        for name, title in METADATA.items()
        if name not in options.model_fields_set or getattr(options, name) == present.get(title)
    }
    return options.model_copy(update={**unchanged, "roots": "join"})


def completed(db: Session, project: Project, options: ReleaseOptions) -> ReleaseOptions:
    """The licence and the README's details, where they were left out, are the repository's or the last release's."""
    if options.in_place:
        origin = repository.require_origin(db, project, repository.remembered(db, project))
        return with_changes_only(options, origin.readme)
    if options.text_free and options.source_ids is False:
        raise UserError("A text-free release is restored by its source ids, so it cannot go without them.")
    return with_earlier_details(db, project, options)


def start(db: Session, actor: Actor, options: ReleaseOptions) -> Release:
    """An attempt that did not finish gives way to a new one of its version."""
    options = completed(db, lock(db, actor.project), options)
    if old := db.scalar(select(Release).filter_by(project_id=actor.project.id, version=options.version)):
        if old.state in (Stage.DONE, Stage.WITHDRAWN):
            raise UserError(f"Version {options.version} has been released, and never changes. Choose another version.")
        db.delete(old)
        db.flush()
    release = Release(project_id=actor.project.id, author_id=actor.user_id, version=options.version)
    release.options, release.state = options.model_dump(), Stage.BUILDING
    db.add(release)
    db.flush()
    return release


def submit(db: Session, actor: Actor, options: ReleaseOptions) -> Release:
    release = start(db, actor, options)
    release.job_id = jobs.submit(db, actor.project, jobs.RELEASE, {"release": release.id}).id
    return release


@contextmanager
def blocking_if_refused(db: CommittingSession, release_id: int) -> Iterator[None]:
    """Around the building of a release, so that a refusal does not leave it unfinished for ever."""
    try:
        yield
    except UserError:
        roll_back(db)
        db.execute(update(Release).filter_by(id=release_id, state=Stage.BUILDING).values(state=Stage.BLOCKED))
        commit(db)
        raise


def path_of(db: Session, release: Release) -> Path:
    return home_of(db).releases / f"{release.key}.zip"


def stray_files(db: Session) -> list[Path]:
    """Those of withdrawn releases, and of attempts that were stopped or killed."""
    # The files first: a release that is started in between then has none in the list.
    files = list(home_of(db).releases.glob("*"))
    keys = db.scalars(select(Release.key).where(Release.state.in_([Stage.BUILDING, Stage.DONE]))).all()
    return [path for path in files if not any(key in path.name for key in keys)]


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def archive(db: Session, release: Release) -> Path:
    """The zip file, known to have the bytes that it was released with."""
    if release.state != Stage.DONE:
        raise NotFoundError(f"The release {release.version} is {release.state}, and has no files.")
    if not (path := path_of(db, release)).exists() or checksum(path) != release.checksum:
        raise UserError(f"The file of the release {release.version} is missing or damaged. Restore it from a backup.")
    return path


def _entries(rows: NDArray[np.int32]) -> dict[int, Entry]:
    return {tweet: Entry(number, SPLITS[split]) for tweet, number, split in rows.tolist()}


def _unshared(*sides: Release) -> list[dict[int, Entry]]:
    """Of each of two releases, the entries that the other does not have."""
    rows = [unpack(side.contents).reshape(-1, 3) for side in sides]
    keys = [each @ np.array([2**32, len(SPLITS), 1]) for each in rows]
    return [_entries(rows[side][~np.isin(keys[side], keys[1 - side], assume_unique=True)]) for side in (0, 1)]


def holding(db: Session, project: Project, tweet_ids: Collection[int]) -> list[Release]:
    done = (release for release in listed(db, project) if release.state == Stage.DONE)
    return [release for release in done if np.isin(unpack(release.contents)[::3], list(tweet_ids)).any()]


def blocks_in(db: Session, release: Release, tweet_ids: Sequence[int]) -> dict[int, str]:
    """The gold trees of these tweets, at the revisions that were released."""
    rows = unpack(release.contents).reshape(-1, 3)
    return _blocks(db, _entries(rows[np.isin(rows[:, 0], tweet_ids)]), tweet_ids)


def withdraw(db: Session, actor: Actor, withdrawn: Collection[Release], tweet_ids: Collection[int]) -> None:
    """For the sake of these tweets. A release that is being built may have read them, and is stopped.

    The caller holds the project's lock. The files go with the commit.
    """
    for release in listed(db, actor.project):
        release.findings = [finding for finding in release.findings if finding[0] not in tweet_ids]
        if release.state == Stage.BUILDING:
            release.state = Stage.BLOCKED
    for release in withdrawn:
        release.state = Stage.WITHDRAWN
        log(db, actor, f"Withdrew the release {release.version}")
        after_commit(db, partial(path_of(db, release).unlink, missing_ok=True))


@dataclass(frozen=True)
class Difference:
    tweet: int
    # added, removed or changed
    kind: str
    text: str
    changes: list[str]


def _blocks(db: Session, entries: dict[int, Entry], ids: Sequence[int]) -> dict[int, str]:
    query = select(Annotation.tweet_id, Revision.number, Revision.conllu).join(Revision)
    rows = db.execute(query.where(Annotation.tweet_id.in_(ids), Annotation.layer == GOLD))
    return {tweet: block for tweet, number, block in rows if tweet in entries and entries[tweet].revision == number}


def differences(db: Session, earlier: Release, later: Release) -> Iterator[Difference]:
    """Tree by tree. A tweet that was taken down has no text to show."""
    old, new = _unshared(earlier, later)
    for ids in chunked(sorted(old.keys() | new.keys()), tweets.CHUNK):
        before, after = _blocks(db, old, ids), _blocks(db, new, ids)
        for tweet in ids:
            trees = [conllu.read_tree(side[tweet]) for side in (before, after) if tweet in side]
            text, changes = trees[-1].text if trees else "", []
            if tweet not in old or tweet not in new:
                yield Difference(tweet, "added" if tweet in new else "removed", text, [])
                continue
            if before.get(tweet) != after.get(tweet):
                changes += describe(*trees) or ["comments changed"]
            if old[tweet].split != new[tweet].split:
                changes.append(f"moved from {old[tweet].split} to {new[tweet].split}")
            if changes:
                yield Difference(tweet, "changed", text, changes)
