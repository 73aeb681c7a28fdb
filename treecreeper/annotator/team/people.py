"""A project's members: invitations, roles, password resets and deactivation."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.access import Actor, Role, require_control_of
from treecreeper.annotator.auth.accounts import Purpose
from treecreeper.annotator.store.tables import Assignment, Link, Member, Project, User
from treecreeper.annotator.team import assignment
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import NotFoundError, UserError


def members(db: Session, project: Project) -> Sequence[Member]:
    query = select(Member).join(Member.user).where(Member.project_id == project.id)
    return db.scalars(query.order_by(Member.active.desc(), User.folded_name)).all()


def names(db: Session, project: Project) -> dict[int, str]:
    query = select(User.id, User.name).join(Member).where(Member.project_id == project.id)
    return {user_id: name for user_id, name in db.execute(query.order_by(Member.active.desc(), User.folded_name))}


def get_member(db: Session, project: Project, user_id: int) -> Member:
    if not (member := db.scalar(select(Member).filter_by(project_id=project.id, user_id=user_id))):
        raise NotFoundError("That person is not a member of this project.")
    return member


def enrol(db: Session, project: Project, user: User, role: Role) -> Member:
    """Someone who is a member already keeps their role."""
    member = db.scalar(select(Member).filter_by(project_id=project.id, user_id=user.id))
    if not member:
        db.add(member := Member(project_id=project.id, user=user, role=role))
        db.flush()
    return member


def add_member(db: Session, actor: Actor, name: str, role: Role) -> None:
    user = accounts.named_user(db, name)
    change_member(db, actor, enrol(db, actor.project, user, role).user_id, role, active=True)


def change_member(db: Session, actor: Actor, user_id: int, role: Role, *, active: bool) -> None:
    """A deactivated person's trees stay and still count. The tweets that they held go back to the pool."""
    member = get_member(db, actor.project, user_id)
    leads = {other.user_id for other in members(db, actor.project) if other.active and other.role == Role.LEAD}
    if leads == {user_id} and not (active and role == Role.LEAD):
        raise UserError("A project needs a lead. Make someone else a lead first.")
    member.role, member.active = role, active
    if not active or role == Role.VIEWER:
        assignment.take_back(db, actor.project, Assignment.user_id == user_id)
    log(db, actor, f"Made {member.user.name} {role if active else 'inactive'}")


def invite(db: Session, actor: Actor, role: Role) -> str:
    log(db, actor, f"Made an invitation for the role {role}")
    return accounts.issue_link(db, Purpose.INVITATION, project_id=actor.project.id, role=role)


def reset_link(db: Session, actor: Actor, user_id: int) -> str:
    user = get_member(db, actor.project, user_id).user
    require_control_of(db, actor, user)
    log(db, actor, f"Made a password link for {user.name}")
    return accounts.issue_link(db, Purpose.RESET, user_id=user_id, project_id=actor.project.id)


def redeem(db: Session, link: Link, signed_in: User | None, name: str, password: str) -> User:
    """Do what a one-time link is for, and give the user to sign in as."""
    if link.user_id:
        user = db.get_one(User, link.user_id)
        if link.purpose == Purpose.RESET:
            accounts.set_password(user, password)
    elif link.purpose == Purpose.INVITATION and signed_in:
        user = signed_in
    else:
        user = accounts.add_user(db, name, password, admin=link.purpose == Purpose.FIRST_ADMIN)
        user.invited_to_id = link.project_id
    if link.role:
        member = enrol(db, db.get_one(Project, link.project_id), user, Role(link.role))
        if not member.active:
            member.role, member.active = link.role, True
    accounts.spend_link(db, link)
    return user
