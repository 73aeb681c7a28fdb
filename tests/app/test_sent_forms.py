"""Forms that are sent twice. `test_every_form` walks them all."""

import io
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import requests
import time_machine
from sqlalchemy import func, select
from sqlalchemy.exc import OperationalError

from testkit.forms import form_on, send
from testkit.served import Server
from testkit.support import PASSWORD, everything_stored
from treecreeper.annotator.auth import accounts, api_tokens
from treecreeper.annotator.auth.accounts import Purpose
from treecreeper.annotator.store.tables import ApiToken, Link, User
from treecreeper.app import create_app, guard

PEOPLE = "/projects/1/people"


@pytest.fixture
def app(home):
    """With CSRF protection, which a sign-in makes stale for the second sending."""
    return create_app(home)


@pytest.fixture
def lead(client_of, team):
    return client_of(team.lead.user)


def count(db, table):
    return db.scalar(select(func.count()).select_from(table))


def twin(app, client):
    """The same browser, which has not yet taken in the reply to what is sent next."""
    name, other = app.config["SESSION_COOKIE_NAME"], app.test_client()
    other.set_cookie(name, client.get_cookie(name).value)
    return other


def shown_secret(page):
    return re.search(r'id="new-link"[^>]*value="([^"]+)', page.text)[1]


@pytest.mark.on_servers
def test_two_sendings_at_one_moment_act_once(app, lead, db, monkeypatch):
    def issue_slowly(*arguments, issue=api_tokens.issue):
        time.sleep(0.3)
        return issue(*arguments)

    monkeypatch.setattr(api_tokens, "issue", issue_slowly)
    form = form_on(lead, "/account", "Make a token", name="script")
    with ThreadPoolExecutor() as pool:
        pages = list(pool.map(lambda each: send(each, form, follow_redirects=True), [twin(app, lead) for _ in "abc"]))
    (token,) = set(map(shown_secret, pages))
    assert count(db, ApiToken) == 1
    assert api_tokens.owner(db, token).name == "lead"


@pytest.mark.on_servers
def test_two_processes_create_one_account_and_both_sign_in(db):
    with Server("serve", "--no-worker") as one:
        path = one.link().removeprefix(one.address)
        browser = requests.Session()
        form = form_on(browser, one.address + path, "Create the account", name="first", password=PASSWORD)
        # With an administrator, a server prints no link that would replace the first.
        placeholder = accounts.add_user(db, "placeholder", None, admin=True)
        db.commit()
        with Server("serve", "--no-worker") as other, ThreadPoolExecutor() as pool:
            db.delete(placeholder)
            db.commit()
            pages = list(
                pool.map(
                    lambda server: requests.post(server.address + path, form.fields, cookies=browser.cookies.copy()),
                    [one, other],
                )
            )
    assert ["New project" in page.text for page in pages] == [True, True]
    assert db.scalars(select(User.name)).all() == ["first"]


def test_a_form_whose_process_died_can_be_sent_again(app, lead, db):
    form = form_on(lead, PEOPLE, "Make an invitation link")
    cookie = lead.get_cookie(app.config["SESSION_COOKIE_NAME"])
    dying = f"""
import os
from treecreeper.annotator.store.home import Home
from treecreeper.app import create_app, guard
guard.commit = lambda db: os._exit(9)
client = create_app(Home.from_environment()).test_client()
client.set_cookie({cookie.key!r}, {cookie.value!r})
client.post({form.action!r}, data={form.fields!r})
"""
    assert subprocess.run([sys.executable, "-c", dying], check=False).returncode == 9
    assert send(lead, form).status_code == 303
    assert count(db, Link) == 1


@pytest.mark.parametrize("took_the_first_cookie", [True, False])
def test_the_second_sending_of_a_sign_up_is_signed_in(app, db, took_the_first_cookie):
    link = f"/link/{accounts.issue_link(db, Purpose.FIRST_ADMIN)}"
    db.commit()
    first = app.test_client()
    form = form_on(first, link, "Create the account", name="first", password=PASSWORD)
    second = first if took_the_first_cookie else twin(app, first)
    send(first, form)
    assert "New project" in send(second, form, follow_redirects=True).text


def test_another_browser_gets_nothing_from_a_copy_of_the_form(app, db):
    accounts.add_user(db, "reader", PASSWORD)
    db.commit()
    own, other = app.test_client(), app.test_client()
    form = form_on(own, "/sign-in", "Sign in", name="reader", password=PASSWORD)
    other.get("/sign-in")
    assert (send(own, form).status_code, send(other, form).status_code) == (303, 419)


def test_the_next_person_at_a_browser_cannot_have_a_token_shown_again(lead, db):
    form = form_on(lead, "/account", "Make a token", name="script")
    token = shown_secret(send(lead, form, follow_redirects=True))
    send(lead, form_on(lead, "/", "Sign out"))
    reply = send(lead, form, follow_redirects=True)
    assert (reply.status_code, token in reply.text, count(db, ApiToken)) == (409, False, 1)


def test_a_form_sent_again_next_day_says_so(lead, db):
    send(lead, form := form_on(lead, PEOPLE, "Make an invitation link"))
    with time_machine.travel(timedelta(days=1)):
        assert "was sent before" in send(lead, form).text
    assert count(db, Link) == 1


def test_a_reloaded_page_or_other_content_is_another_form(lead, db):
    for _ in range(2):
        send(lead, form := form_on(lead, PEOPLE, "Make an invitation link"))
    send(lead, form.filled(role="viewer"))
    assert db.scalars(select(Link.role).order_by(Link.id)).all() == ["annotator", "annotator", "viewer"]


def test_another_file_of_the_same_name_is_another_form(lead):
    form = form_on(lead, "/projects/1/import", "Preview the import")
    for post in ("owls hoot", "bats flap"):
        data = form.fields | {"files": (io.BytesIO(post.encode()), "posts.txt")}
        assert post in lead.post(form.action, data=data, follow_redirects=True).text


def test_a_refused_form_is_tried_afresh(lead, db):
    form = form_on(lead, PEOPLE, "Add", name="latecomer")
    assert send(lead, form).status_code == 404
    accounts.add_user(db, "latecomer", None)
    db.commit()
    assert send(lead, form).status_code == 303


def test_a_failed_commit_announces_nothing_and_can_be_repeated(lead, db, monkeypatch):
    def fail(_):
        raise OperationalError("COMMIT", {}, Exception("database or disk is full"))

    form = form_on(lead, PEOPLE, "Make an invitation link")
    with monkeypatch.context() as patch:
        patch.setattr(guard, "commit", fail)
        assert send(lead, form).status_code == 503
    assert "new-link" not in lead.get(PEOPLE).text
    assert (send(lead, form).status_code, count(db, Link)) == (303, 1)


def test_nothing_of_a_form_or_its_reply_is_stored_in_the_clear(lead, db):
    form = form_on(lead, PEOPLE, "Make an invitation link")
    token = shown_secret(send(lead, form, follow_redirects=True)).rpartition("/")[2]
    stored = everything_stored(db)
    assert accounts.hash_token(token) in stored
    assert [each for each in (token, form.fields["sent_once"][0], "Send this link", PEOPLE) if each in stored] == []
