"""Ties a project to a repository: which addresses are allowed, to whom, and how the token is kept."""

import base64
import hmac
import re
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken
from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.repositories import git
from treecreeper.annotator.store.home import home_of, lock
from treecreeper.annotator.store.tables import Project
from treecreeper.annotator.store.tables.projects import Remote
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import ForbiddenError, UserError

# UD's repositories take changes on this branch.
DEFAULT_BRANCH = "dev"
_LONGEST = 1000
_URL = re.compile(r"(?P<server>https?://(?P<host>[a-zA-Z0-9.-]+|\[[0-9a-fA-F:]+\])(?::[0-9]{1,5})?)/[\w.~%+/-]*")
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_BRANCH = re.compile(r"\w[\w+-]*(?:[./]\w[\w+-]*)*")


def find(db: Session, project: Project) -> Remote | None:
    return db.scalar(select(Remote).filter_by(project_id=project.id).execution_options(populate_existing=True))


def get(db: Session, project: Project) -> Remote:
    if not (remote := find(db, project)):
        raise UserError("The project is not tied to a repository.")
    return remote


def _server_of(address: str) -> str | None:
    """None for a local path. No message repeats the address, as a token may have been pasted into it."""
    if len(address) > _LONGEST or not address.isprintable():
        raise UserError(f"The address needs 1 to {_LONGEST:,} printable characters.")
    if Path(address).is_absolute():
        return None
    if not (url := _URL.fullmatch(address)):
        raise UserError(
            "Give the repository's https address, or its full path on the server. "
            "A user name or token is no part of the address, and SSH is not supported."
        )
    if address.startswith("http:") and url["host"].lower() not in _LOOPBACK:
        raise UserError("Use https: http would send the token and the trees unencrypted.")
    return url["server"].lower()


def require_allowed(db: Session, actor: Actor, address: str) -> None:
    """Otherwise any lead could read the server's disk, or make it call hosts that only it can reach."""
    server = _server_of(address)
    if not actor.user or actor.user.is_admin:
        return
    if not server:
        raise ForbiddenError("A path on the server can be named only by an administrator.")
    if server not in map(_server_of, db.scalars(select(Remote.address))):
        raise ForbiddenError(f"No project is tied to {server} yet. An administrator must tie the first.")


def _cipher(db: Session) -> Fernet:
    """The home's secret key is in no backup."""
    key = hmac.digest(home_of(db).secret_key.encode(), b"git tokens", "sha256")
    return Fernet(base64.urlsafe_b64encode(key))


def token_of(db: Session, remote: Remote) -> str | None:
    try:
        return _cipher(db).decrypt(remote.sealed_token).decode() if remote.sealed_token else None
    except InvalidToken:
        raise UserError("The token was stored under another secret key, as after a restore. Enter it again.") from None


def tie(db: Session, actor: Actor, address: str, branch: str, token: str | None = None) -> Remote:
    """Without a new token the old one stays, but it never follows the project to another address."""
    address, branch, token = address.strip(), branch.strip(), (token or "").strip()
    require_allowed(db, actor, address)
    if len(branch) > _LONGEST or not _BRANCH.fullmatch(branch):
        raise UserError("A branch is named like dev or release/2.1.")
    if Path(address).is_absolute() and git.is_checked_out(Path(address), branch):
        raise UserError(
            f"This clone has the branch {branch} checked out, and git refuses a push to such a branch. "
            "Give the repository that it was cloned from, or a bare one (git clone --bare)."
        )
    if len(token) > _LONGEST or not token.isprintable():
        raise UserError(f"A token is one line of at most {_LONGEST:,} characters.")
    lock(db, actor.project)
    remote = find(db, actor.project)
    sealed = remote.sealed_token if remote and remote.address == address else None
    if remote and (remote.address, remote.branch) != (address, branch):
        db.delete(remote)
        db.flush()
        remote = None
    remote = remote or Remote(project_id=actor.project.id, address=address, branch=branch)
    remote.sealed_token = _cipher(db).encrypt(token.encode()).decode() if token else sealed
    db.add(remote)
    log(db, actor, f"Tied the project to the branch {branch} of {address}")
    return remote


def untie(db: Session, actor: Actor) -> None:
    """The token is forgotten. The trees stay."""
    remote = get(db, actor.project)
    db.delete(remote)
    log(db, actor, f"Untied the project from {remote.address}")
