"""Users, passwords, sign-ins and one-time links."""

import hashlib
import secrets
from datetime import timedelta
from enum import StrEnum
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import bindparam, delete, exists, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, object_session

from treecreeper.annotator.store.fields import clean_name, fold
from treecreeper.annotator.store.tables import GOLD, MODEL, UPSTREAM, ApiToken, Link, User, new_key, now
from treecreeper.annotator.store.tables.people import EndedSignIn
from treecreeper.errors import NotFoundError, UserError
from treecreeper.ud.text import is_storable

SHORTEST_PASSWORD = 8
_LINK_LIFETIME = timedelta(days=7)
_DEAD_LINK = "This link has been used or has expired. Ask for a new one."
_SIGNED_IN = select(User).where(
    User.session_key == bindparam("key"), ~exists().where(EndedSignIn.digest == bindparam("digest"))
)
_hasher = PasswordHasher()


class Purpose(StrEnum):
    FIRST_ADMIN = "first admin"
    INVITATION = "invitation"
    RESET = "reset"
    SIGN_IN = "sign in"


def find_user(db: Session, name: str) -> User | None:
    return db.scalar(select(User).filter_by(folded_name=fold(name)))


def named_user(db: Session, name: str) -> User:
    if not (user := find_user(db, name)):
        raise NotFoundError(f"There is no user {name!r}.")
    return user


def add_user(db: Session, name: str, password: str | None, *, admin: bool = False) -> User:
    """Without a password, the user cannot sign in."""
    name = clean_name(name, "A user name")
    if fold(name) in (GOLD, MODEL) or (fold(name) == UPSTREAM and password is not None):
        raise UserError(f"{name!r} is the name of a layer. Choose another user name.")
    taken = UserError(f"The user name {name!r} is taken.")
    if find_user(db, name):
        raise taken
    user = User(name=name, folded_name=fold(name), is_admin=admin)
    if password is not None:
        set_password(user, password)
    db.add(user)
    try:
        db.flush()
    except IntegrityError:
        # Someone else took it at the same moment.
        raise taken from None
    return user


def set_password(user: User, password: str) -> None:
    """This also ends the user's sign-ins, and revokes their tokens and password links."""
    if len(password) < SHORTEST_PASSWORD or not is_storable(password):
        raise UserError(f"A password needs at least {SHORTEST_PASSWORD} characters.")
    user.password_hash, user.session_key = _hasher.hash(password), new_key()
    if db := object_session(user):
        db.execute(delete(ApiToken).filter_by(user_id=user.id))
        db.execute(delete(Link).filter_by(user_id=user.id))


@cache
def _decoy() -> str:
    return _hasher.hash(new_key())


def authenticate(db: Session, name: str, password: str) -> User:
    user = find_user(db, name)
    try:
        # An unknown name takes as long as a wrong password.
        _hasher.verify((user and user.password_hash) or _decoy(), password)
    except VerificationError:
        user = None
    if not user:
        raise UserError("The name or the password is wrong.")
    return user


def new_sign_in(user: User) -> str:
    """What the cookie holds. A new password ends all of a user's sign-ins, and signing out ends one."""
    return f"{user.session_key}:{new_key()}"


def signed_in_user(db: Session, sign_in: str) -> User | None:
    return db.scalar(_SIGNED_IN, {"key": sign_in.partition(":")[0], "digest": hash_token(sign_in)})


def end_sign_in(db: Session, sign_in: str) -> None:
    db.add(EndedSignIn(digest=hash_token(sign_in)))


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def issue_link(
    db: Session,
    purpose: Purpose,
    *,
    user_id: int | None = None,
    project_id: int | None = None,
    role: str | None = None,
    issuer_id: int | None = None,
    places: int = 1,
) -> str:
    """The token of a new link. It replaces earlier ones of its kind, invitations aside."""
    if purpose != Purpose.INVITATION:
        db.execute(delete(Link).filter_by(purpose=purpose, user_id=user_id))
    token, expiry = secrets.token_urlsafe(24), now() + _LINK_LIFETIME
    db.add(
        Link(
            digest=hash_token(token),
            purpose=purpose,
            user_id=user_id,
            project_id=project_id,
            role=role,
            expires_at=expiry,
            issuer_id=issuer_id,
            places=places,
        )
    )
    return token


def has_admin(db: Session) -> bool:
    return db.scalar(select(User.id).filter_by(is_admin=True)) is not None


def open_link(db: Session, token: str) -> Link:
    link = db.scalar(select(Link).where(Link.digest == hash_token(token), Link.expires_at > now()))
    if not link or (link.purpose == Purpose.FIRST_ADMIN and has_admin(db)):
        raise NotFoundError(_DEAD_LINK)
    return link


def spend_link(db: Session, link: Link) -> None:
    """Takes one of its places. The link goes with the last."""
    taking = update(Link).filter_by(digest=link.digest).values(places=Link.places - 1)
    left = db.scalar(taking.returning(Link.places))
    if left is None:
        raise NotFoundError(_DEAD_LINK)
    if not left:
        db.execute(delete(Link).filter_by(digest=link.digest))
