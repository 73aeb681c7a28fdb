"""Turns the options of `treecreeper train` into a training run."""

import hashlib
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.models import model_store, model_versions, retraining
from treecreeper.annotator.store.transactions import commit
from treecreeper.cli.common import in_project, named_scheme, percent, tell
from treecreeper.errors import UserError
from treecreeper.parser.card import model_folder, read_card
from treecreeper.parser.progress import Report
from treecreeper.parser.training import automatic
from treecreeper.parser.training.plan import PIPELINE_OPTIONS, Plan, check_data
from treecreeper.parser.training.stages import CHECKPOINTS, train, train_member
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud.conllu import read_file
from treecreeper.ud.text import decode_lines, one_line
from treecreeper.ud.tree import BLANK

_UD_FILE_NAME = re.compile(r"([a-z]{2,3})(?:_\w+)?-ud\b")


@dataclass(frozen=True)
class Options:
    treebanks: tuple[Path, ...]
    dev: Path | None
    recipe: str | None
    out: Path | None
    base: str | None
    teacher: str | None
    unlabelled: tuple[Path, ...]
    clusters: Path | None
    vectors: Path | None
    members: int
    member: int | None
    alpha: float
    explore: bool
    scramble: bool
    texts: tuple[Path, ...]
    scheme: str | None
    language: str | None
    seed: int
    licence: str | None
    credits: tuple[str, ...]

    @property
    def recipe_name(self) -> str:
        return self.recipe or automatic.AUTOMATIC

    @property
    def pipeline(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in PIPELINE_OPTIONS}


def _posts(path: Path) -> list[str]:
    with path.open("rb") as stream:
        return [post for line in decode_lines(stream, path.name) if (post := one_line(line))]


def _check_free(out: Path) -> None:
    if out.exists() and any(out.iterdir()) and not (out / CHECKPOINTS).exists():
        raise UserError(f"{out} is not empty, and holds no run to resume. Name another folder with --out.")


def from_files(options: Options, report: Report) -> str:
    if not options.treebanks:
        raise UserError("Name the training data with --train or --project.")
    out = options.out or Path("model")
    _check_free(out)
    treebanks = [Treebank(path.name, read_file(path)) for path in options.treebanks]
    scheme = named_scheme(options.scheme)
    base, teacher = (model_folder(name, scheme) if name else None for name in (options.base, options.teacher))
    parent, main = read_card(base) if base else None, treebanks[0].trees
    if options.scheme:
        single_root, xpos = scheme.single_root, "xpos" in scheme.columns
    else:
        single_root = all(len(tree.roots) < 2 for tree in main) and (not parent or parent.single_root)
        xpos = all(any(word.xpos != BLANK for word in tree.words) for tree in main)
    named = _UD_FILE_NAME.match(options.treebanks[0].name)
    plan = Plan(
        parent.recipe if parent else automatic.starting_recipe(options.recipe_name),
        treebanks,
        Treebank(options.dev.name, read_file(options.dev)) if options.dev else None,
        language=options.language or (named[1] if named else parent.language if parent else "en"),
        single_root=single_root,
        xpos=xpos,
        attributes=scheme.attributes,
        clauses=scheme.clauses,
        seed=options.seed,
        base=base,
        teacher=teacher,
        unlabelled=[post for path in options.unlabelled for post in _posts(path)],
        licence=options.licence,
        credits=options.credits,
        **options.pipeline,
    )
    plan, notes = check_data(plan)
    plan, chosen = automatic.settle(plan, options.recipe_name)
    tell(*plan.sizes(), *notes, *chosen)
    if options.member is not None:
        train_member(plan, out, options.member, report)
        return f"Member {options.member} is trained. The same command without --member finishes the model."
    card = train(plan, out, report).card
    tell(*automatic.fallback_notes(plan, card.recipe))
    lines = [
        f"From {source}: " + ", ".join(f"{name} {percent(found[name])}" for name in ("tokens", "upos", "uas", "las"))
        for source, found in card.scores.items()
    ]
    return "\n".join([*lines, f"The model is in {out}."])


def _version_number(db: Session, actor: Actor, name: str) -> int:
    """A model's folder becomes a version of the project."""
    if name.isdecimal():
        return int(name[:9])
    return model_versions.add_folder(db, actor, model_folder(name, actor.project.scheme)).number


def for_project(project: str, options: Options, report: Report) -> str:
    if options.unlabelled or options.scheme or options.language or options.licence or options.credits:
        raise UserError("With --project, the posts, scheme, language, licence and credits are the project's own.")
    if options.member is not None:
        raise UserError("--member does not go with --project. Export the gold trees, and name them with --train.")
    if options.out:
        _check_free(options.out)
    with in_project(project) as (db, actor):
        base = _version_number(db, actor, options.base) if options.base else None
        by_file = options.teacher == retraining.PREDICTIONS
        teacher = _version_number(db, actor, options.teacher) if options.teacher and not by_file else None
        commit(db)
        # The same command finds the same folder until its run has made a version, and so resumes.
        run = f"{actor.project.secret} {options} {model_versions.next_number(db, actor.project)}"
        request = retraining.Request(
            recipe=options.recipe_name,
            base=base or None,
            teacher=retraining.PREDICTIONS if by_file else teacher or None,
            treebanks=[retraining.TreebankFile(name=path.name, path=path) for path in options.treebanks],
            dev=retraining.TreebankFile(name=options.dev.name, path=options.dev) if options.dev else None,
            seed=options.seed,
            folder=hashlib.sha256(run.encode()).hexdigest()[:32],
            **options.pipeline,
        )
        request = retraining.with_base(db, actor.project, request)
        plan, notes = retraining.make_plan(db, actor.project, request)
        tell(*plan.sizes(), *notes)
        outcome = retraining.run(db, actor.project, request, report)
        if options.out:
            version = next(each for each in model_store.versions(db, actor.project) if each.folder == request.folder)
            shutil.copytree(model_store.folder_of(db, version), options.out, dirs_exist_ok=True)
    return outcome
