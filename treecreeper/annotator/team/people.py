"""A project's members: invitations, roles, password resets and deactivation."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.access import Actor, Role, enter, require_control_of
from treecreeper.annotator.auth.accounts import Purpose
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import Assignment, Link, Member, Project, User, now
from treecreeper.annotator.team import assignment
from treecreeper.annotator.treebank import blindness
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import NotFoundError, UserError

MOST_PLACES = 1000


def members(db: Session, project: Project) -> Sequence[Member]:
    query = select(Member).join(Member.user).where(Member.project_id == project.id)
    return db.scalars(query.order_by(Member.active.desc(), User.folded_name)).all()


def names(db: Session, project: Project) -> dict[int, str]:
    query = select(User.id, User.name).join(Member).where(Member.project_id == project.id)
    return {user_id: name for user_id, name in db.execute(query.order_by(Member.active.desc(), User.folded_name))}


def _find_member(db: Session, project: Project, user_id: int) -> Member | None:
    return db.scalar(select(Member).filter_by(project_id=project.id, user_id=user_id))


def get_member(db: Session, project: Project, user_id: int) -> Member:
    if not (member := _find_member(db, project, user_id)):
        raise NotFoundError("That person is not a member of this project.")
    return member


def enrol(db: Session, project: Project, user: User, role: Role) -> Member:
    """Someone who is a member already keeps their role."""
    member = _find_member(db, project, user.id)
    if not member:
        blindness.before_new_role(db, project, user)
        member = Member(project_id=project.id, user=user, role=role)
        db.add(member)
        db.flush()
    return member


def _admit(db: Session, project: Project, user: User, role: Role) -> None:
    """Only `change_member` changes a role, or lets an inactive member back in."""
    lock(db, project)
    if member := _find_member(db, project, user.id):
        standing = member.role if member.active else "inactive"
        raise UserError(f"{user.name} is a member already ({standing}). A lead can change that in the list of people.")
    enrol(db, project, user, role)
    if role != Role.LEAD:
        # An administrator has led the project until now.
        db.execute(delete(Link).filter_by(project_id=project.id, issuer_id=user.id))


def add_member(db: Session, actor: Actor, name: str, role: Role) -> None:
    user = accounts.named_user(db, name)
    _admit(db, actor.project, user, role)
    log(db, actor, f"Added {user.name} as {role}")


def change_member(
    db: Session, actor: Actor, user_id: int, role: Role | None = None, *, active: bool | None = None
) -> None:
    """A deactivated person's trees stay and still count. The tweets that they held go back to the pool."""
    # Or two leads could deactivate each other at once.
    lock(db, actor.project)
    member = get_member(db, actor.project, user_id)
    role = role or Role(member.role)
    active = member.active if active is None else active
    leads = {other.user_id for other in members(db, actor.project) if other.active and other.role == Role.LEAD}
    if user_id in leads and not (active and role == Role.LEAD):
        if len(leads) == 1:
            raise UserError("A project needs a lead. Make someone else a lead first.")
        may_be_theirs = (Link.issuer_id == user_id) | Link.issuer_id.is_(None)
        db.execute(delete(Link).where(Link.project_id == actor.project.id, may_be_theirs))
    blindness.before_new_role(db, actor.project, member.user)
    member.role, member.active = role, active
    if not active or role == Role.VIEWER:
        assignment.take_back(db, actor.project, Assignment.user_id == user_id)
    log(db, actor, f"Made {member.user.name} {role if active else 'inactive'}")


def invite(db: Session, actor: Actor, role: Role, places: int = 1) -> str:
    if not 1 <= places <= MOST_PLACES:
        raise UserError(f"An invitation has from 1 to {MOST_PLACES} places.")
    log(db, actor, f"Made an invitation for the role {role}" + (f", with {places} places" if places > 1 else ""))
    return accounts.issue_link(
        db, Purpose.INVITATION, project_id=actor.project.id, role=role, issuer_id=actor.user_id, places=places
    )


def reset_link(db: Session, actor: Actor, user_id: int) -> str:
    user = get_member(db, actor.project, user_id).user
    require_control_of(db, actor, user)
    log(db, actor, f"Made a password link for {user.name}")
    return accounts.issue_link(db, Purpose.RESET, user_id=user_id, project_id=actor.project.id, issuer_id=actor.user_id)


def open_links(db: Session, project: Project) -> Sequence[Link]:
    """The invitations and password links that still work."""
    return db.scalars(
        select(Link).where(Link.project_id == project.id, Link.expires_at > now()).order_by(Link.id)
    ).all()


def revoke_link(db: Session, actor: Actor, digest: str) -> None:
    """By digest, as SQLite gives a spent link's id to the next."""
    if not db.scalar(delete(Link).filter_by(project_id=actor.project.id, digest=digest).returning(Link.id)):
        raise NotFoundError("That link has been used or revoked since you opened the page.")
    log(db, actor, "Revoked a link")


def redeem(db: Session, link: Link, signed_in: User | None, name: str, password: str) -> User:
    """Do what a one-time link is for, and give the user to sign in as."""
    # First, so that of two who use a link's last place at once, the second waits here and is refused.
    accounts.spend_link(db, link)
    if link.user_id:
        user = db.get_one(User, link.user_id)
        if link.issuer_id and link.project_id:
            # The account may have joined another project since the link was made.
            require_control_of(db, enter(db, db.get_one(User, link.issuer_id), link.project_id), user)
        if link.purpose == Purpose.RESET:
            accounts.set_password(user, password)
    elif link.purpose == Purpose.INVITATION and signed_in:
        user = signed_in
    else:
        user = accounts.add_user(db, name, password, admin=link.purpose == Purpose.FIRST_ADMIN)
        user.invited_to_id = link.project_id
    if link.role:
        _admit(db, db.get_one(Project, link.project_id), user, Role(link.role))
    return user
