"""Adding, comparing, promoting and rolling back a project's models."""

import filecmp
import hashlib
import shutil
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.models import model_store, outside_parsers
from treecreeper.annotator.models.model_store import DESCRIPTION, OUTSIDE
from treecreeper.annotator.store import jobs, uploads
from treecreeper.annotator.store.home import home_of, lock
from treecreeper.annotator.store.tables import Annotation, ModelVersion, Project, new_key
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import ConflictError, UserError
from treecreeper.parser.card import ARCHITECTURE, CARD, LEXICON, TAGGER, VECTORS, VOCABULARY, WEIGHTS, read_card
from treecreeper.parser.outside import Description
from treecreeper.parser.progress import Progress, Report
from treecreeper.parser.training.plan import count_of
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud import conllu

LARGEST_MODEL = 2 * 2**30
_FILES = (
    CARD,
    VOCABULARY,
    WEIGHTS,
    LEXICON,
    VECTORS,
    TAGGER,
    *(f"{ARCHITECTURE}/{name}.json" for name in ("config", "tokenizer", "tokenizer_config")),
)


def next_number(db: Session, project: Project) -> int:
    return (db.scalar(select(func.max(ModelVersion.number)).filter_by(project_id=project.id)) or 0) + 1


def register(db: Session, project: Project, folder: Path, origin: str) -> ModelVersion:
    """`folder` is already under the home's models."""
    lock(db, project)
    version = ModelVersion(project_id=project.id, number=next_number(db, project), origin=origin, folder=folder.name)
    db.add(version)
    db.flush()
    return version


def _new_folder(db: Session) -> Path:
    folder = home_of(db).models / new_key()
    uploads.delete_unless_committed(db, folder)
    return folder


def _adopt(db: Session, actor: Actor, folder: Path) -> ModelVersion:
    try:
        language = model_store.load(folder).card.language
    except UserError as error:
        raise UserError(f"The model was not added: {model_store.cause_within(folder, error)}.") from None
    version = register(db, actor.project, folder, "uploaded")
    log(db, actor, f"Added model version {version.number}, for the language {language}")
    return version


def add_folder(db: Session, actor: Actor, source: Path) -> ModelVersion:
    """A folder that the project has already is that version."""
    read_card(source)
    names = [name for name in _FILES if (source / name).exists()]
    for version in model_store.versions(db, actor.project):
        same, _, _ = filecmp.cmpfiles(source, model_store.folder_of(db, version), names, shallow=False)
        if same == names and WEIGHTS in same:
            return version
    target = _new_folder(db)
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)
    return _adopt(db, actor, target)


def add_upload(db: Session, actor: Actor, upload: IO[bytes]) -> ModelVersion:
    """Only a model's own files are unpacked, under names that are fixed here."""
    target = _new_folder(db)
    try:
        with zipfile.ZipFile(upload) as archive:
            cards = [PurePosixPath(name) for name in archive.namelist() if PurePosixPath(name).name == CARD]
            if len(cards) != 1:
                raise UserError(f"The zip file must hold one model, with its {CARD}.")
            members = {name: inside for name in _FILES if (inside := str(cards[0].parent / name)) in archive.namelist()}
            if sum(archive.getinfo(inside).file_size for inside in members.values()) > LARGEST_MODEL:
                raise UserError(f"The model is larger than {LARGEST_MODEL // 2**30} GB.")
            for name, inside in members.items():
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(inside) as packed, (target / name).open("wb") as file:
                    shutil.copyfileobj(packed, file)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise UserError(f"The model was not added: {error}.") from None
    return _adopt(db, actor, target)


def add_outside(db: Session, actor: Actor, description: Description) -> ModelVersion:
    """A parser that the project has already is that version. None of the project's posts is sent to it yet."""
    outside_parsers.try_out(actor, description)
    lock(db, actor.project)
    for version in model_store.versions(db, actor.project):
        if not model_store.damage(db, version) and model_store.facts_of(db, version) == description:
            return version
    folder = _new_folder(db)
    folder.mkdir(parents=True)
    (folder / DESCRIPTION).write_text(description.model_dump_json(), encoding="utf-8")
    version = register(db, actor.project, folder, OUTSIDE)
    log(db, actor, f"Added model version {version.number}: {description.title}")
    return version


def write_zip(folder: Path, target: IO[bytes]) -> None:
    with zipfile.ZipFile(target, "w", strict_timestamps=False) as archive:
        for name in _FILES:
            if (folder / name).exists():
                archive.write(folder / name, name)


def promote(db: Session, actor: Actor, number: int) -> None:
    """Tweets that nobody has touched get this version's trees."""
    version = model_store.get_version(db, actor.project, number)
    # Before the lock, as loading takes seconds.
    (model_store.description_of if version.origin == OUTSIDE else model_store.model_of)(db, version)
    put_in_use(db, actor, number)


def put_in_use(db: Session, actor: Actor, number: int) -> None:
    """Promotes a version that is known to load."""
    project = lock(db, actor.project)
    version = model_store.get_version(db, project, number)
    if project.model_number != number:
        version.replaced_number, project.model_number = project.model_number, number
        log(db, actor, f"Promoted model version {number}")
    jobs.submit(db, project, jobs.PREANNOTATE)


def roll_back(db: Session, actor: Actor, to: int | None = None) -> int:
    """`to` is the version that the lead was offered."""
    project = lock(db, actor.project)
    if to and to == project.model_number:
        return to
    earlier = model_store.get_version(db, project, project.model_number).replaced_number
    if to and to != earlier:
        raise ConflictError(f"Version {project.model_number} has been put in use since. Look at the versions again.")
    if not earlier:
        raise UserError("No other version was in use before this one.")
    model_store.facts_of(db, model_store.get_version(db, project, earlier))
    project.model_number = earlier
    log(db, actor, f"Rolled back to model version {earlier}")
    jobs.submit(db, project, jobs.PREANNOTATE)
    return earlier


def score_all(db: CommittingSession, project: Project, dev: Treebank | None, report: Report) -> str:
    """Scores on the same trees every version that has not been, so that they can be compared. Failing ones aside."""
    from treecreeper.parser.training.evaluation import evaluate

    if not dev:
        raise UserError("There is nothing to score on. Finish some gold trees, or name a dev file.")
    digest = hashlib.sha256("".join(map(conllu.write, dev.trees)).encode()).hexdigest()[:6]
    name = f"{dev.name}, {count_of(dev)} ({digest})"
    stale = [version for version in model_store.versions(db, project) if version.scored_on != name]
    for done, version in enumerate(stale):
        report(Progress("scoring", done, len(stale)))
        is_outside = version.origin == OUTSIDE
        with suppress(UserError if is_outside else model_store.DamagedModelError):
            if is_outside:
                version.scores = outside_parsers.evaluate(db, project, version, dev.trees)
            else:
                version.scores = evaluate(model_store.model_of(db, version), dev.trees)
            version.scored_on = name
        commit(db)
    return name


@dataclass(frozen=True)
class Effort:
    trees: int
    words: int
    corrections_per_100: float


def effort_by_version(db: Session, project: Project) -> dict[int, Effort]:
    """How much people had to change in each version's trees, by their first submissions."""
    measured = Annotation.project_id == project.id, Annotation.words.is_not(None), Annotation.corrections.is_not(None)
    sums = func.count(), func.sum(Annotation.words), func.sum(Annotation.corrections)
    rows = db.execute(select(Annotation.model_number, *sums).where(*measured).group_by(Annotation.model_number))
    return {
        number: Effort(trees, words, round(100 * corrections / words, 1))
        for number, trees, words, corrections in rows
        if number and words and corrections is not None
    }
