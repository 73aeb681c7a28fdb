"""Who may do and see what. Every rule of access is in this file."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from sqlalchemy import ColumnElement, and_, bindparam, select, true
from sqlalchemy.orm import Session

from treecreeper.annotator.store.jobs import AUDIT
from treecreeper.annotator.store.tables import GOLD, MODEL, Job, Member, Project, Thread, Tweet, User, user_layer
from treecreeper.errors import ForbiddenError, NotFoundError


class Role(StrEnum):
    LEAD = "lead"
    ADJUDICATOR = "adjudicator"
    ANNOTATOR = "annotator"
    VIEWER = "viewer"


class Right(Enum):
    BROWSE = auto()
    ANNOTATE = auto()
    # Everyone's trees, and the reports and exports made of them.
    OVERSEE = auto()
    ADJUDICATE = auto()
    MANAGE = auto()


_RIGHTS = {
    Role.LEAD: set(Right),
    Role.ADJUDICATOR: {Right.BROWSE, Right.ANNOTATE, Right.OVERSEE, Right.ADJUDICATE},
    Role.ANNOTATOR: {Right.BROWSE, Right.ANNOTATE},
    Role.VIEWER: {Right.BROWSE, Right.OVERSEE},
}
_MEMBERSHIP = and_(Member.project_id == Project.id, Member.user_id == bindparam("user"))
_PROJECT_AND_ROLE = (
    select(Project, Member.role, Member.active).outerjoin(Member, _MEMBERSHIP).where(Project.id == bindparam("project"))
)


@dataclass(frozen=True)
class Actor:
    """Someone at work in one project. A command or a job has no user, and acts as the lead."""

    project: Project
    user: User | None = None
    role: Role = Role.LEAD

    @property
    def user_id(self) -> int | None:
        return self.user.id if self.user else None

    @property
    def person(self) -> User:
        if not self.user:
            raise ForbiddenError("Only someone who is signed in can do this.")
        return self.user

    @property
    def own_layer(self) -> str:
        """The layer that this person's annotation goes to."""
        return GOLD if self.project.policy.work_on == "gold" else user_layer(self.person.id)

    def may(self, right: Right) -> bool:
        if right is Right.OVERSEE and not self.project.policy.blind:
            return True
        return right in _RIGHTS[self.role]

    def require(self, right: Right) -> None:
        if not self.may(right):
            raise ForbiddenError(f"Your role in this project, {self.role}, does not allow this.")

    @property
    def sees_sources(self) -> bool:
        """A source id leads to the post's author, and any comment of an imported tree can hold one."""
        return self.may(Right.MANAGE)

    def may_read_outcome(self, job: Job) -> bool:
        """A job's message can name source ids and files."""
        started_it = job.arguments.get("author") == self.user_id
        return self.sees_sources or started_it or (job.kind == AUDIT and self.may(Right.ADJUDICATE))

    def may_see(self, tweet: Tweet, layer: str, *, practised: bool = False) -> bool:
        """`practised` says that the person has submitted their own tree of this tweet."""
        if layer == MODEL:
            return Right.OVERSEE in _RIGHTS[self.role] or not tweet.from_scratch
        return self.may(Right.OVERSEE) or layer == self.own_layer or (layer == GOLD and tweet.practice and practised)

    def require_whole_layer(self, layer: str) -> None:
        """The model's layer holds the trees that those who annotate from scratch must not see."""
        if not self.user or layer != self.own_layer:
            self.require(Right.OVERSEE)
        if layer == MODEL and Right.OVERSEE not in _RIGHTS[self.role]:
            raise ForbiddenError("Annotators cannot read the model's trees in bulk.")

    def may_edit(self, layer: str) -> bool:
        if layer == GOLD and self.may(Right.ADJUDICATE):
            return True
        return self.may(Right.ANNOTATE) and layer == self.own_layer

    def readable_threads(self) -> ColumnElement[bool]:
        """A comment can give a tree away, so a blind annotator reads only the threads that they began."""
        shared = self.may(Right.OVERSEE) or self.own_layer == GOLD
        return true() if shared else Thread.author_id == self.user_id


def enter(db: Session, user: User, project_id: int) -> Actor:
    """An administrator leads every project of which they are no member. Deactivation holds for them too."""
    if found := db.execute(_PROJECT_AND_ROLE, {"project": project_id, "user": user.id}).first():
        project, role, active = found
        if active:
            return Actor(project, user, Role(role))
        if user.is_admin and not role:
            return Actor(project, user, Role.LEAD)
    raise NotFoundError("There is no such project, or you are not a member of it.")


def open_to(user: User) -> ColumnElement[bool]:
    """The projects that the user may enter."""
    memberships = select(Member.project_id).filter_by(user_id=user.id)
    if user.is_admin:
        return Project.id.not_in(memberships.filter_by(active=False))
    return Project.id.in_(memberships.filter_by(active=True))


def require_admin(user: User) -> None:
    if not user.is_admin:
        raise ForbiddenError("Only an administrator can do this.")


def require_control_of(db: Session, actor: Actor, user: User) -> None:
    """A password reset hands over the account, so a lead may do it only where that gains them nothing."""
    if not actor.user or actor.user.is_admin:
        return
    led = select(Member.project_id).filter_by(user_id=actor.user.id, role=Role.LEAD, active=True)
    elsewhere = db.scalar(select(Member.id).where(Member.user_id == user.id, Member.project_id.not_in(led)))
    if user.is_admin or elsewhere or user.invited_to_id not in set(db.scalars(led)):
        raise ForbiddenError(f"{user.name}'s account is not this project's alone. Ask an administrator.")
