"""Personal tokens for the API. One is shown once, and only its digest is kept."""

import secrets
from collections.abc import Sequence

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.accounts import hash_token
from treecreeper.annotator.store.fields import clean_name
from treecreeper.annotator.store.tables import ApiToken, User

_OWNER = select(User).join(ApiToken).where(ApiToken.digest == bindparam("digest"))


def issue(db: Session, user: User, name: str) -> str:
    token = f"tc_{secrets.token_urlsafe(32)}"
    db.add(ApiToken(user_id=user.id, name=clean_name(name, "A token's name"), digest=hash_token(token)))
    return token


def owner(db: Session, token: str) -> User | None:
    return db.scalar(_OWNER, {"digest": hash_token(token)})


def listed(db: Session, user: User) -> Sequence[ApiToken]:
    return db.scalars(select(ApiToken).filter_by(user_id=user.id).order_by(ApiToken.id)).all()


def revoke(db: Session, user: User, token_id: int) -> None:
    db.execute(delete(ApiToken).filter_by(id=token_id, user_id=user.id))
