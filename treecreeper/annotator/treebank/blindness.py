"""Whether a submission was blind.

What counts is what a person could see, not what they opened: a search, an export, a report and the editor all show
trees, and a record of each look would fail with the first way that it missed.
"""

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor, Right, Role
from treecreeper.annotator.store.policy import Policy
from treecreeper.annotator.store.tables import GOLD, MODEL, Annotation, Member, Project, Tweet, User
from treecreeper.annotator.store.tables.trees import Exposure
from treecreeper.annotator.treebank import layers

_EVERY_LAYER = None
_NEW_TREES = (layers.IMPORT, layers.START, "accept", "rule")


def _open_to_everyone(policy: Policy, *, from_scratch: bool = False) -> set[str | None]:
    found = set[str | None]()
    if not policy.blind:
        found.add(_EVERY_LAYER)
    if policy.work_on == "gold":
        found.add(GOLD)
    if policy.start_layer != MODEL and not from_scratch:
        found.add(policy.start_layer)
    return found


def before_new_policy(db: Session, project: Project, new: Policy) -> None:
    for layer in _open_to_everyone(project.policy) - _open_to_everyone(new):
        db.add(Exposure(project_id=project.id, layer=layer))


def before_new_role(db: Session, project: Project, user: User) -> None:
    """Call it before someone joins the project, changes role or is deactivated."""
    role = db.scalar(select(Member.role).filter_by(project_id=project.id, user_id=user.id, active=True))
    sees_all = Actor(project, user, Role(role)).may(Right.OVERSEE) if role else user.is_admin
    if sees_all:
        db.add(Exposure(project_id=project.id, user_id=user.id))


def _was_exposed(db: Session, tree: Annotation, exposure: Exposure) -> bool:
    if exposure.layer not in (_EVERY_LAYER, tree.layer):
        return False
    first = layers.revision(db, tree, 1)
    # A tree that came of a cut or a join is older than its first revision.
    return first.created_at <= exposure.until or first.action not in _NEW_TREES


def is_blind(db: Session, actor: Actor, tweet: Tweet) -> bool:
    """Whether this person has never been able to see another's tree of this tweet, or the gold one."""
    others = [each for each in layers.all_of(db, tweet) if each.layer not in (MODEL, actor.own_layer)]
    if not others:
        return True
    open_layers = _open_to_everyone(actor.project.policy, from_scratch=tweet.from_scratch)
    if any(actor.may_see(tweet, each.layer) or each.layer in open_layers for each in others):
        return False
    theirs = or_(Exposure.user_id.is_(None), Exposure.user_id == actor.person.id)
    exposures = db.scalars(select(Exposure).where(Exposure.project_id == actor.project.id, theirs)).all()
    return not any(_was_exposed(db, tree, exposure) for tree in others for exposure in exposures)
