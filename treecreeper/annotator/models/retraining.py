"""Trains on a project's gold train split, and promotes the result when it is better."""

import json
import shutil
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Final, Literal

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session, aliased

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.models import model_store, model_versions, one_button, unfinished_runs
from treecreeper.annotator.models.unfinished_runs import DATA
from treecreeper.annotator.store import jobs, uploads
from treecreeper.annotator.store.home import home_of, lock
from treecreeper.annotator.store.tables import (
    GOLD,
    MODEL,
    Annotation,
    Job,
    ModelVersion,
    Project,
    Status,
    Tweet,
    new_key,
)
from treecreeper.annotator.store.transactions import CommittingSession, commit
from treecreeper.annotator.treebank import layers, tweets
from treecreeper.errors import UserError
from treecreeper.files import replacing
from treecreeper.parser.card import read_card
from treecreeper.parser.progress import Progress, Report
from treecreeper.parser.recipe import TransformerSettings
from treecreeper.parser.training import automatic
from treecreeper.parser.training.plan import PIPELINE_OPTIONS, Plan, check_data
from treecreeper.parser.vocabulary import Treebank
from treecreeper.settings import Settings
from treecreeper.ud import conllu
from treecreeper.ud.copies import copy_key
from treecreeper.ud.synthetic import original_text

Helpers = Callable[[], AbstractContextManager[None]]
_HELD_OUT_ONE_IN = 10
_FEW_DEV_TREES = 20
_MOST_UNLABELLED, _MOST_OUTSIDE_TREES = 200_000, 50_000
# In the place of a teacher's number: the trees that were imported into the model's layer.
PREDICTIONS: Final = "predictions"


class TreebankFile(Settings):
    name: str
    path: Path

    @classmethod
    def uploaded(cls, db: Session, name: str, stream: IO[bytes]) -> "TreebankFile":
        return cls(name=name, path=uploads.keep(db, name, stream))

    def read(self) -> Treebank:
        return Treebank(self.name, conllu.read_file(self.path))


class Request(Settings):
    recipe: str = automatic.AUTOMATIC
    # Version numbers: the model to fine-tune, and the one that labels the project's unannotated tweets.
    base: int | None = None
    teacher: int | Literal["predictions"] | None = None
    treebanks: list[TreebankFile] = []
    dev: TreebankFile | None = None
    # The address of a UD repository to learn from. The job puts its files and its credit in its place.
    repository: str | None = None
    credits: list[str] = []
    # To score on while the project has no gold trees.
    spare_dev: TreebankFile | None = None
    seed: int = 1
    # As in `Plan`.
    clusters: Path | None = None
    vectors: Path | None = None
    members: int = 1
    alpha: float = 1
    explore: bool = False
    scramble: bool = False
    texts: list[Path] = []
    # The folder that the run works in, so that it can be resumed.
    folder: str
    gold_tweets: int = 0

    @classmethod
    def of(cls, db: Session, job: Job) -> "Request":
        return cls.model_validate(uploads.located(db, job.arguments))


def _gold(project: Project, split: str) -> Select[int, str]:
    """Submitted trees, and partly annotated ones as they were imported."""
    query = select(Tweet.copy_key, Annotation.conllu).join(Annotation).order_by(Tweet.position)
    usable = Annotation.layer == GOLD, layers.SUBMITTED_OR_IMPORTED, ~Tweet.held_back
    return query.where(tweets.visible(project), Tweet.split == split, *usable)


def _without_held_out_copies(project: Project) -> ColumnElement[bool]:
    other = aliased(Tweet)
    copies = select(other.id).where(
        other.project_id == project.id, other.copy_key == Tweet.copy_key, other.split != "train"
    )
    return ~copies.exists()


def yardstick(db: Session, project: Project, named: TreebankFile | None) -> Treebank | None:
    """The named file, else the gold dev split, else the slice of train that no version ever trains on without one."""
    if named:
        return named.read()
    for name, split, one_in in ("the dev split", "dev", 1), ("a held-out tenth of train", "train", _HELD_OUT_ONE_IN):
        trees = (conllu.read_tree(block) for key, block in db.execute(_gold(project, split)) if key % one_in == 0)
        if complete := [tree for tree in trees if tree.is_complete]:
            return Treebank(name, complete)
    return None


def _other_treebanks(db: Session, project: Project, files: list[TreebankFile]) -> tuple[list[Treebank], list[str]]:
    """Without copies of the project's dev and test tweets, and with a note on each that had some."""
    texts = select(Tweet.text).where(tweets.visible(project), Tweet.split != "train")
    held_out = {copy_key(text) for text in db.scalars(texts)} if files else set()
    treebanks, notes = [], []
    for file in files:
        trees = file.read().trees
        kept = [tree for tree in trees if copy_key(original_text(tree)) not in held_out]
        treebanks.append(Treebank(file.name, kept))
        if copies := len(trees) - len(kept):
            notes.append(
                f"{file.name}: {copies} trees are copies of the project's dev or test tweets and are left out."
            )
    return treebanks, notes


def _sound_folder(db: Session, project: Project, number: int) -> Path:
    version = model_store.get_version(db, project, number)
    model_store.card_of(db, version)
    return model_store.folder_of(db, version)


def make_plan(db: Session, project: Project, request: Request) -> tuple[Plan, list[str]]:
    """What would be trained on, and the data check's notes. Dev and test tweets are kept out of every source."""
    scheme = project.scheme
    treebanks, notes = _other_treebanks(db, project, request.treebanks)
    rows = db.execute(_gold(project, "train").where(_without_held_out_copies(project)))
    if own := [conllu.read_tree(block) for _, block in rows]:
        treebanks.insert(0, Treebank(project.name + one_button.OWN_TREES, own))
    recipe, teacher_number = request.recipe, request.teacher
    if (taught := _outside_trees(db, project, teacher_number)) is not None:
        treebanks.append(_outside_treebank(db, taught))
        recipe, teacher_number = "fast" if recipe == automatic.AUTOMATIC else recipe, None
    if not treebanks:
        raise UserError("The project has no gold trees in its train split yet. Finish some, or add a treebank.")
    base, teacher = (
        _sound_folder(db, project, number) if isinstance(number, int) else None
        for number in (request.base, teacher_number)
    )
    plan = Plan(
        read_card(base).recipe if base else automatic.starting_recipe(recipe),
        treebanks,
        yardstick(db, project, request.dev) or (request.spare_dev.read() if request.spare_dev else None),
        language=project.language,
        single_root=scheme.single_root,
        xpos="xpos" in scheme.columns,
        attributes=scheme.attributes,
        clauses=scheme.clauses,
        seed=request.seed,
        base=base,
        teacher=teacher,
        credits=request.credits,
        unlabelled=_unlabelled(db, project) if teacher else (),
        **request.model_dump(include=PIPELINE_OPTIONS),
    )
    if request.recipe == automatic.AUTOMATIC and not request.teacher:
        plan = replace(plan, unlabelled=_unannotated(db, project, automatic.MOST_POSTS), self_training=True)
    plan, found = check_data(plan)
    plan, chosen = automatic.settle(plan, recipe)
    if plan.dev and len(plan.dev.trees) < _FEW_DEV_TREES:
        found.append(f"Scores on fewer than {_FEW_DEV_TREES} trees say little about which version is better.")
    return plan, chosen + notes + found


def _open_to_teachers(project: Project) -> list[ColumnElement[bool]]:
    unfinished = Tweet.status.not_in([Status.GOLD, Status.REOPENED])
    in_train = Tweet.split == "train", ~Tweet.held_back, _without_held_out_copies(project)
    return [tweets.visible(project), unfinished, *in_train]


def _unannotated(db: Session, project: Project, most: int) -> Sequence[str]:
    query = select(Tweet.text).where(*_open_to_teachers(project)).order_by(Tweet.lot)
    return db.scalars(query.limit(most)).all()


def _unlabelled(db: Session, project: Project) -> Sequence[str]:
    if not (texts := _unannotated(db, project, _MOST_UNLABELLED)):
        raise UserError("The project has no unannotated train tweets for the teacher to label.")
    return texts


def _outside_trees(db: Session, project: Project, teacher: int | str | None) -> Select[str] | None:
    """A teacher that is not ours teaches by the pre-annotation that it has made. None for any other."""
    number = teacher if isinstance(teacher, int) else None
    if not teacher or (number and model_store.get_version(db, project, number).origin != model_store.OUTSIDE):
        return None
    query = select(Annotation.conllu).join(Tweet).where(*_open_to_teachers(project)).order_by(Tweet.lot)
    return query.where(Annotation.layer == MODEL, Annotation.model_number == number)


def _outside_treebank(db: Session, trees: Select[str]) -> Treebank:
    if not (blocks := db.scalars(trees.limit(_MOST_OUTSIDE_TREES)).all()):
        raise UserError("No unannotated train tweet has that teacher's tree. Let it pre-annotate them first.")
    return Treebank("tweets model-labelled by an outside parser", [*map(conllu.read_tree, blocks)])


def gold_count(db: Session, project: Project, most: int | None = None) -> int:
    gold = Tweet.status.in_([Status.GOLD, Status.REOPENED])
    found = select(Tweet.id).where(tweets.visible(project), gold, Tweet.split == "train").limit(most)
    return db.scalar(select(func.count()).select_from(found.subquery())) or 0


def with_base(db: Session, project: Project, request: Request) -> Request:
    """A request that names no recipe, model or treebank may go on from the version in use."""
    names_more = request.base or request.teacher or request.treebanks or request.repository
    if request.recipe != automatic.AUTOMATIC or names_more:
        return request
    return request.model_copy(update={"base": one_button.base_to_keep(db, project)})


def start(db: Session, project: Project, request: Request) -> Job:
    stamped = request.model_copy(update={"gold_tweets": gold_count(db, project)})
    return jobs.submit(db, project, jobs.TRAIN, stamped.model_dump(mode="json"))


def _next_request(db: Session, project: Project, last: Job | None) -> Request:
    """The last run's settings, if its uploads and versions are still there. Else those of the one button."""
    sound = {version.number for version in model_store.versions(db, project) if not model_store.damage(db, version)}
    if last:
        request = Request.of(db, last)
        has_uploads = all((home_of(db).uploads / name).exists() for name in uploads.named_in(last.arguments))
        if has_uploads and {request.base, request.teacher} <= {None, PREDICTIONS, *sound}:
            taught = _outside_trees(db, project, request.teacher)
            if taught is None or db.scalar(taught.limit(1)):
                return request.model_copy(update={"folder": new_key()})
    return with_base(db, project, Request(folder=new_key()))


def start_if_due(db: Session, project: Project) -> None:
    """Trains again after every N new gold train tweets."""
    if not (every := project.policy.retrain_every):
        return
    gold = gold_count(db, project)
    # Each worker comes here, and only the first may start a run.
    lock(db, project)
    last = next(iter(jobs.recent(db, project, 1, jobs.TRAIN)), None)
    is_training = any(job.kind == jobs.TRAIN for job in jobs.active(db, project))
    if not is_training and gold >= (Request.of(db, last).gold_tweets if last else 0) + every:
        start(db, project, _next_request(db, project, last))


def run_member(db: Session, project: Project, request: Request, number: int, report: Report) -> None:
    """Train one member of an ensemble that another worker's `run` is training."""
    from treecreeper.parser.training.stages import train_member

    folder = home_of(db).models / request.folder
    train_member(_frozen(make_plan(db, project, request)[0], folder / DATA), folder, number, report)


def _train_version(
    db: CommittingSession, project: Project, request: Request, report: Report, helpers: Helpers
) -> tuple[ModelVersion, Plan]:
    from treecreeper.parser.training.stages import train

    folder = home_of(db).models / request.folder

    def report_unless_stale(progress: Progress) -> None:
        report(progress)
        unfinished_runs.stop_if_stale(folder)

    with unfinished_runs.working_in(db, project, folder, report):
        plan = _frozen(make_plan(db, project, request)[0], folder / DATA)
        # Again, as a schedule that counted the trees finished since could not be resumed.
        plan, _ = automatic.settle(plan, request.recipe)
        version = next((each for each in model_store.versions(db, project) if each.folder == folder.name), None)
        if not version:
            if isinstance(plan.recipe.encoder, TransformerSettings) and not plan.base:
                report(Progress("loading the pretrained encoder, which is downloaded the first time", 0, 0))
            with helpers():
                train(plan, folder, report_unless_stale)
            lock(db, project)
            unfinished_runs.stop_if_stale(folder)
            version = model_versions.register(db, project, folder, "fine-tuned" if request.base else "trained")
            commit(db)
        shutil.rmtree(folder / DATA, ignore_errors=True)
    return version, plan


def run(
    db: CommittingSession, project: Project, request: Request, report: Report, helpers: Helpers = nullcontext
) -> str:
    """`helpers` is entered once the data is fixed. Returns what came of it, in words."""
    version = None
    while not version:
        with suppress(unfinished_runs.StaleRunError):
            version, plan = _train_version(db, project, request, report, helpers)
    if plan.dev:
        model_versions.score_all(db, project, plan.dev, report)
    verdict, better = _compare(db, lock(db, project), version)
    if better:
        model_versions.put_in_use(db, Actor(project), version.number)
    outcome = f"Version {version.number} {verdict}. It {'is now' if better else 'is not'} in use."
    notes = automatic.fallback_notes(plan, model_store.card_of(db, version).recipe)
    if notes and request.treebanks:
        notes.append("Give the treebank again then, as the Train button would only fine-tune the small model.")
    return " ".join([outcome, *notes])


def _compare(db: Session, project: Project, version: ModelVersion) -> tuple[str, bool]:
    """How it compares with the version in use, in words, and whether it should take its place."""
    if project.model_number in (None, version.number):
        return "is trained", True
    current = model_store.get_version(db, project, project.model_number)
    if model_store.damage(db, current):
        return f"takes the place of version {current.number}, which is damaged", True
    if not version.scored_on:
        return "cannot be compared without dev trees", False
    if version.scored_on != current.scored_on:
        return f"cannot be compared with version {current.number}, which has no score on the same trees", False
    new, old = (each.scores["raw text"]["las"] for each in (version, current))
    return f"has LAS {new} from raw text, against {old} for version {current.number}", new > old


def forget_texts(db: Session, project: Project) -> None:
    """Has every unfinished run start afresh, without its copies of tweets. The caller holds the project's lock."""
    unfinished_runs.make_stale(db, project)


def _frozen(plan: Plan, folder: Path) -> Plan:
    """The plan with the data that the run began with. Annotation goes on, and other data could not be resumed on."""
    gold, posts = folder / "gold.conllu", folder / "posts.json"
    if not (gold.exists() and posts.exists()):
        folder.mkdir(parents=True, exist_ok=True)
        posts.write_text(json.dumps(list(plan.unlabelled), ensure_ascii=False), encoding="utf-8")
        with replacing(gold) as draft:
            draft.write_text("".join(map(conllu.write, plan.treebanks[0].trees)), encoding="utf-8")
    # Whatever has since moved to dev or test is dropped all the same.
    allowed = {tree.text for tree in plan.treebanks[0].trees} | set(plan.unlabelled)
    main = Treebank(plan.treebanks[0].name, [tree for tree in conllu.read_file(gold) if tree.text in allowed])
    unlabelled = [post for post in json.loads(posts.read_bytes()) if post in allowed]
    return replace(plan, treebanks=[main, *plan.treebanks[1:]], unlabelled=unlabelled)
