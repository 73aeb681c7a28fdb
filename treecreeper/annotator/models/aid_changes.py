"""Training, adding and removing a project's aids, and bringing its tweets up to date with them."""

import shutil
from functools import partial
from pathlib import Path
from typing import IO, Literal

from sqlalchemy import select, update
from sqlalchemy.orm import Session, undefer

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.models import aids, scrambling
from treecreeper.annotator.store import jobs, uploads
from treecreeper.annotator.store.home import UNSYNCED, home_of, lock
from treecreeper.annotator.store.scratch import scratch_folder
from treecreeper.annotator.store.tables import MODEL, SCRAMBLED_ABOVE, Annotation, Job, Project, Tweet, new_key
from treecreeper.annotator.store.transactions import CommittingSession, after_commit, commit
from treecreeper.annotator.treebank import exporting, layers, tweets
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import UserError
from treecreeper.parser.aids.aid_files import TITLES, Kind, kind_of
from treecreeper.parser.progress import Progress, Report, ignore
from treecreeper.settings import Settings
from treecreeper.ud import conllu

Role = Literal["pairs", "tagged", "texts", "counts", "treebanks"]
# No model has this number, so pre-annotation takes a tree with it for outdated.
_NO_VERSION = 0


class Training(Settings):
    kind: Kind
    files: dict[Role, list[Path]]
    pretrained: str | None = None


def _set(db: Session, actor: Actor, kind: Kind, file: str | None) -> None:
    """The old file is deleted, as it may be large and hold people's sentences."""
    project = lock(db, actor.project)
    old = home_of(db).models / project.aids[kind] if kind in project.aids else None
    project.aids = {key: name for key, name in (project.aids | {kind: file}).items() if name}
    log(db, actor, f"{'Added a' if file else 'Removed the'} {TITLES[kind]}")
    if old:
        after_commit(db, partial(old.unlink, missing_ok=True))


def add(db: Session, actor: Actor, name: str, stream: IO[bytes]) -> Kind:
    """It replaces the project's aid of the same kind. `refresh` must follow."""
    target = home_of(db).models / f"{new_key()}.safetensors"
    uploads.delete_unless_committed(db, target)
    target.parent.mkdir(exist_ok=True)
    with target.open("wb") as file:
        shutil.copyfileobj(stream, file)
    try:
        aids.load(kind := kind_of(target), target)
    except UserError as error:
        raise UserError(str(error).replace(target.name, name)) from None
    _set(db, actor, kind, target.name)
    return kind


def remove(db: Session, actor: Actor, kind: Kind) -> None:
    """`refresh` must follow."""
    if kind not in actor.project.aids:
        raise UserError(f"This project has no {TITLES[kind]}.")
    _set(db, actor, kind, None)


def refresh(db: CommittingSession, project: Project, changed: Kind, report: Report = ignore) -> str:
    """Rates every tweet again, and has new spellings pre-annotated where nobody has begun."""
    # The change of the aid must not hold the write lock while a model rates.
    commit(db)
    chunks = list(tweets.id_chunks(db, Tweet.project_id == project.id))
    scrambled = 0
    for done, ids in enumerate(chunks, 1):
        chunk = db.scalars(select(Tweet).where(Tweet.id.in_(ids)).options(undefer(Tweet.given))).all()
        rated = scrambling.stored_ratings(db, project, ids)
        if "detector" in project.aids and (others := [tweet for tweet in chunk if tweet.id not in rated]):
            detected = aids.rate(db, project, [*map(layers.bare_tree, others)])
            rated.update(zip((tweet.id for tweet in others), detected, strict=True))
        scrambled += sum(rating > SCRAMBLED_ABOVE for rating in rated.values())
        for tweet in chunk:
            tweet.scrambled = rated.get(tweet.id)
        if changed == "romanised":
            untouched = db.scalars(select(Tweet.id).where(Tweet.id.in_(ids), ~tweets.is_touched())).all()
            made = Annotation.tweet_id.in_(untouched), Annotation.layer == MODEL, Annotation.model_number.is_not(None)
            db.execute(update(Annotation).where(*made).values(model_number=_NO_VERSION), execution_options=UNSYNCED)
        commit(db)
        report(Progress("rating", done, len(chunks)))
    if changed == "romanised" and project.model_number:
        jobs.submit(db, project, jobs.PREANNOTATE)
    return f"{scrambled:,} tweets look scrambled." if "detector" in project.aids else "The tweets are up to date."


def train(db: CommittingSession, project: Project, wanted: Training, report: Report) -> str:
    """Without a treebank, the detector learns from the gold train split."""
    from treecreeper.parser.aids.texts import read_sentences
    from treecreeper.parser.romanised.training import train_romanised
    from treecreeper.parser.scrambling.detector import Detector
    from treecreeper.parser.scrambling.detector_training import train_detector
    from treecreeper.parser.scrambling.variants import Scrambling

    def files(role: Role) -> list[Path]:
        return wanted.files.get(role, [])

    def new_detector() -> Detector:
        trees = [tree for path in files("treebanks") for tree in conllu.read_file(path)]
        if not trees:
            own = exporting.export(db, project, exporting.Selection(split="train"))
            trees = list(conllu.read("".join(own).split("\n")))
        texts = [tree for path in files("texts") for tree in read_sentences(path)]
        return train_detector(
            trees, Scrambling(labels=project.scheme.clauses), texts, report=report, pretrained=wanted.pretrained
        )

    with scratch_folder(home_of(db)) as scratch:
        made = scratch / "aid"
        if wanted.kind == "detector":
            new_detector().save(made)
        else:
            sources = files("pairs"), files("tagged"), files("texts"), files("counts")
            train_romanised(project.language, *sources, report=report, pretrained=wanted.pretrained).save(made)
        with made.open("rb") as stream:
            add(db, Actor(project), made.name, stream)
    return f"Trained a {TITLES[wanted.kind]}. {refresh(db, project, wanted.kind, report)}"


def run_job(db: CommittingSession, project: Project, job: Job, report: Report) -> str:
    if "files" in job.arguments:
        return train(db, project, Training.model_validate(uploads.located(db, job.arguments)), report)
    return refresh(db, project, job.arguments["kind"], report)
