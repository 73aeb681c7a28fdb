import re

import pytest

from testkit.support import PASSWORD
from treecreeper.annotator.auth import accounts
from treecreeper.app import create_app

PUBLIC = "https://example.org/trees"


@pytest.mark.parametrize("passed_on", ["", "/trees"])
def test_behind_a_proxy_under_a_prefix(home, team, passed_on):
    accounts.set_password(team.lead.user, PASSWORD)
    team.db.commit()
    client = create_app(home, PUBLIC).test_client(use_cookies=False)
    assert client.get(f"{passed_on}/projects/1").location == "/trees/sign-in?next=/trees/projects/1"
    page = client.get(f"{passed_on}/sign-in")
    assert all(address.startswith("/trees/") for address in re.findall(r'(?:href|src)="([^"]*)', page.text))
    cookie, *marks = page.headers["Set-Cookie"].split("; ")
    assert set(marks) == {"Secure", "HttpOnly", "Path=/trees", "SameSite=Lax"}
    form = {"name": "lead", "password": PASSWORD, "csrf_token": re.search(r'data-token="([^"]*)', page.text)[1]}
    reply = client.post(f"{passed_on}/sign-in", data=form, headers={"Cookie": cookie, "Referer": f"{PUBLIC}/sign-in"})
    assert (reply.location, "max-age" in reply.headers["Strict-Transport-Security"]) == ("/trees/", True)


def test_guessing_across_names_is_limited_too(app, monkeypatch):
    monkeypatch.setattr(accounts, "_hasher", accounts.PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))
    monkeypatch.setattr(accounts, "_decoy", lambda: accounts._hasher.hash("decoy"))
    replies = [app.test_client().post("/sign-in", data={"name": f"n{n}", "password": "x"}) for n in range(101)]
    assert [reply.status_code for reply in replies[-2:]] == [400, 429]


def test_health_needs_no_sign_in_and_the_log_holds_no_link(app, caplog):
    assert app.test_client().get("/health").json == {"status": "ok", "jobs": {"queued": 0, "running": 0}}
    with caplog.at_level("INFO", "treecreeper.requests"):
        app.test_client().get("/link/secret-token")
    assert re.fullmatch(r"\S+ GET /link/<token> project None: 404 in \d+ ms", caplog.messages[0])
