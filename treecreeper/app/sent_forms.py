"""A form that is sent twice, by a double click or a reload, acts once.

Each form on a page has a key of its own. When one ends in a redirect, that reply is stored in the transaction that
ends the action. The same form with the same content waits for it, and gets it too. A form that ends in an error or in
a page has changed nothing, and is simply run again.
"""

import base64
import hashlib
import json
from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus
from io import BufferedReader
from typing import cast

from cryptography.fernet import Fernet, InvalidToken
from filelock import FileLock
from flask import Response, g, redirect, request, session
from flask.sessions import session_json_serializer
from flask.typing import ResponseReturnValue
from sqlalchemy import delete, select
from sqlalchemy.orm import Session
from werkzeug.datastructures import FileStorage

from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.tables import new_key, now
from treecreeper.annotator.store.tables.people import SentForm
from treecreeper.errors import ConflictError

FIELD = "sent_once"
# In the cookie, where it outlasts a sign-in. Without it, another site could plant a reply that signs the visitor in.
BROWSER = "browser"
_SIGN_IN = "_user_id"
# A reply can show a token or sign someone in, so it is given again only for as long as a reload may take.
_REPLY_SECONDS = 600
_REMEMBERED = timedelta(days=90)
# Lock files cannot be deleted safely, so forms share a fixed number of them.
_LOCK_DIGITS = 3


@dataclass(frozen=True)
class _Sending:
    digest: str
    cipher: Fernet
    lock: FileLock
    sign_in: str | None


def new_form_key() -> str:
    session.setdefault(BROWSER, new_key())
    return new_key()


def _file_digest(file: FileStorage) -> str:
    digest = hashlib.file_digest(cast(BufferedReader, file.stream), "sha256").hexdigest()
    file.stream.seek(0)
    return digest


def _this_sending(db: Session) -> _Sending:
    files = [(field, file.filename, _file_digest(file)) for field, file in request.files.items(multi=True)]
    content = [session[BROWSER], request.full_path, list(request.form.items(multi=True)), files]
    secret = hashlib.sha256(json.dumps(content).encode()).digest()
    digest = hashlib.sha256(secret).hexdigest()
    # The system frees a file's lock if its process dies, and all web processes share the home folder.
    lock = FileLock(home_of(db).folder / "locks" / f"form-{digest[:_LOCK_DIGITS]}")
    return _Sending(digest, Fernet(base64.urlsafe_b64encode(secret)), lock, session.get(_SIGN_IN))


def _reply_again(sending: _Sending, stored: str) -> ResponseReturnValue:
    """With the first reply's cookie, which holds its messages and sign-in: a browser that sends again discards it."""
    too_late = ConflictError("This form was sent before, and was not carried out again. To repeat it, reload its page.")
    try:
        reply = session_json_serializer.loads(sending.cipher.decrypt(stored, _REPLY_SECONDS).decode())
    except InvalidToken:
        raise too_late from None
    if sending.sign_in not in (reply["sent_by"], reply["cookie"].get(_SIGN_IN)):
        raise too_late
    session.clear()
    session.update(reply["cookie"])
    return redirect(reply["location"], HTTPStatus.SEE_OTHER)


def earlier_reply(db: Session) -> ResponseReturnValue | None:
    """None for a form that is new. Its copies then wait until `release`."""
    if request.method != "POST" or BROWSER not in session or FIELD not in request.form:
        return None
    sending = _this_sending(db)
    sending.lock.acquire()
    g.sending = sending
    if stored := db.scalar(select(SentForm.reply).filter_by(digest=sending.digest)):
        release()
        return _reply_again(sending, stored)
    return None


def remember(db: Session, response: Response) -> None:
    if "sending" not in g or response.status_code != HTTPStatus.SEE_OTHER:
        return
    sending: _Sending = g.sending
    reply = {"location": response.location, "cookie": dict(session), "sent_by": sending.sign_in}
    encrypted = sending.cipher.encrypt(session_json_serializer.dumps(reply).encode())
    db.execute(delete(SentForm).where(SentForm.sent_at < now() - _REMEMBERED))
    db.add(SentForm(digest=sending.digest, reply=encrypted.decode()))


def release() -> None:
    if sending := g.pop("sending", None):
        sending.lock.release()
