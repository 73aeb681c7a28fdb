"""Projects, their settings and their log."""

import re
from collections.abc import Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Role, open_to
from treecreeper.annotator.store.fields import clean_name, fold
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.policy import Policy
from treecreeper.annotator.store.tables import Event, Member, ModelVersion, Project, User
from treecreeper.annotator.treebank import blindness, layers, tweets
from treecreeper.errors import NotFoundError, UserError
from treecreeper.parser.card import bundled_suits
from treecreeper.settings import validated
from treecreeper.ud.conventions.flags import check_scheme
from treecreeper.ud.conventions.scheme import parse_scheme

BUNDLED_LANGUAGE = "en"
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}")


def create_project(db: Session, name: str, scheme_source: str, language: str, lead: User | None = None) -> Project:
    name, scheme, language = clean_name(name, "A project name"), parse_scheme(scheme_source), language.strip().lower()
    check_scheme(scheme)
    if not _LANGUAGE_CODE.fullmatch(language):
        raise UserError("The language is an ISO 639 code of two or three letters, such as en, it or hi.")
    if db.scalar(select(Project.id).filter_by(folded_name=fold(name))):
        raise UserError(f"There is already a project called {name!r}.")
    project = Project(name=name, folded_name=fold(name), language=language, scheme_source=scheme_source)
    db.add(project)
    db.flush()
    if lead:
        db.add(Member(project_id=project.id, user_id=lead.id, role=Role.LEAD))
    if language == BUNDLED_LANGUAGE and bundled_suits(scheme):
        db.add(ModelVersion(project_id=project.id, number=1, origin="bundled"))
        project.model_number = 1
    return project


def named_project(db: Session, name: str) -> Project:
    if not (project := db.scalar(select(Project).filter_by(folded_name=fold(name)))):
        known = ", ".join(db.scalars(select(Project.name).order_by(Project.name))) or "none"
        raise NotFoundError(f"There is no project {name!r}. Projects: {known}.")
    return project


def projects_of(db: Session, user: User) -> Sequence[Project]:
    return db.scalars(select(Project).where(open_to(user)).order_by(Project.folded_name)).all()


def change_policy(db: Session, actor: Actor, changes: Mapping[str, object]) -> bool:
    """Gives whether `tweets.refresh_all` must follow."""
    project = lock(db, actor.project)
    old = project.policy
    policy = validated(Policy, old.model_dump() | dict(changes), "The setting")
    if policy.batch_id:
        tweets.get_batch(db, project, policy.batch_id)
    if policy.order == "scrambled" and old.order != "scrambled" and not tweets.finds_scrambled(db, project):
        raise UserError(
            "Handing out scrambled tweets first needs a scrambling detector, or a trained model that has found some. "
            "Add one under Models."
        )
    if policy.blind and policy.start_layer == "gold" and policy.work_on == "own":
        raise UserError("Annotators who start from the gold tree are not blind. Turn blind annotation off first.")
    if changed := [name for name in Policy.model_fields if getattr(old, name) != getattr(policy, name)]:
        blindness.before_new_policy(db, project, policy)
        project.settings = policy.model_dump()
        log(db, actor, "Set " + ", ".join(_setting_in_words(db, project, name) for name in changed))
    return not {"work_on", "annotators", "overlap_percent", "unaided_percent"}.isdisjoint(changed)


def _setting_in_words(db: Session, project: Project, name: str) -> str:
    value = getattr(project.policy, name)
    if name == "start_layer" and (owner_id := layers.owner_id(value)):
        owner = db.get(User, owner_id)
        value = f"{owner.name}'s trees" if owner else value
    elif name == "batch_id":
        name, value = "batch", tweets.get_batch(db, project, value).name if value else "all batches"
    return f"{name} to {value}"


def log(db: Session, actor: Actor, message: str) -> None:
    db.add(Event(project_id=actor.project.id, author_id=actor.user_id, message=message))


def recent_events(db: Session, project: Project, limit: int) -> Sequence[Event]:
    return db.scalars(select(Event).filter_by(project_id=project.id).order_by(Event.id.desc()).limit(limit)).all()
