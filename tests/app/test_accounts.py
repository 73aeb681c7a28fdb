import re

import pytest

from testkit.support import PASSWORD
from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.accounts import Purpose


@pytest.fixture
def user(db):
    user = accounts.add_user(db, "Reader", PASSWORD)
    db.commit()
    return user


def link_made_by(client, address, **form):
    return re.search(r"/link/[\w-]+", client.post(address, data=form, follow_redirects=True).text)[0]


def test_the_first_link_makes_one_administrator(app, db):
    link = f"/link/{accounts.issue_link(db, Purpose.FIRST_ADMIN)}"
    db.commit()
    client = app.test_client()
    assert client.post(link, data={"name": "first", "password": "short"}).status_code == 400
    assert client.post(link, data={"name": "first", "password": PASSWORD}).status_code == 303
    assert app.test_client().post(link, data={"name": "second", "password": PASSWORD}).status_code == 404
    first = accounts.named_user(db, "first")
    assert first.is_admin
    assert first.password_hash.startswith("$argon2")


def test_signing_in_goes_on_only_to_our_own_pages(app, user):
    for wanted, expected in (("/account", "/account"), ("//example.org", "/"), ("/\\example.org", "/")):
        reply = app.test_client().post(
            "/sign-in", query_string={"next": wanted}, data={"name": "reader ", "password": PASSWORD}
        )
        assert reply.location == expected


def test_guessing_is_slowed(app, user):
    client = app.test_client()
    codes = [client.post("/sign-in", data={"name": "Reader", "password": "wrong"}).status_code for _ in range(11)]
    assert codes == [400] * 10 + [429]


def test_a_form_needs_its_token(app, user):
    app.config["WTF_CSRF_ENABLED"] = True
    client, form = app.test_client(), {"name": "Reader", "password": PASSWORD}
    assert client.post("/sign-in", data=form).status_code == 419
    token = re.search(r'data-token="([^"]+)"', client.get("/sign-in").text)[1]
    assert client.post("/sign-in", data=form | {"csrf_token": token}).status_code == 303


def test_an_invitation_and_then_a_reset_that_ends_the_sign_in(app, client_of, team):
    lead, newcomer, home = client_of(team.lead.user), app.test_client(), f"/projects/{team.project.id}"
    newcomer.post(
        link_made_by(lead, f"{home}/people/invite", role="viewer"), data={"name": "new", "password": PASSWORD}
    )
    assert newcomer.get(f"{home}/agreement").status_code == 200
    reset = link_made_by(lead, f"{home}/people/{accounts.named_user(team.db, 'new').id}/reset")
    assert app.test_client().post(reset, data={"password": "another password"}).status_code == 303
    assert newcomer.get(home).status_code == 302
