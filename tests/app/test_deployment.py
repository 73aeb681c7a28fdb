import re
import sqlite3

import pytest

from testkit.database_servers import running_redis
from testkit.support import PASSWORD
from treecreeper.annotator.auth import accounts
from treecreeper.annotator.store import jobs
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


def test_with_redis_down_people_sign_in_guesses_are_limited_and_health_says_so(home, team):
    accounts.set_password(team.lead.user, PASSWORD)
    team.db.commit()
    with running_redis() as home.queue_url:
        app = create_app(home)
        app.config.update(WTF_CSRF_ENABLED=False)
        client = app.test_client()
        assert client.get("/health").json["status"] == "ok"
    health = client.get("/health")
    assert (health.status_code, health.json["status"]) == (503, "degraded")
    assert client.post("/sign-in", data={"name": "lead", "password": PASSWORD}).status_code == 303
    assert client.post("/projects/1/models/score").status_code == 303
    assert [job.kind for job in jobs.active(team.db, team.project)] == [jobs.SCORE]
    guesses = [app.test_client().post("/sign-in", data={"name": "lead", "password": "x"}) for _ in range(11)]
    assert [reply.status_code for reply in guesses[-2:]] == [400, 429]


@pytest.mark.parametrize(
    ("moment", "error", "told"),
    [
        ("do_execute", sqlite3.OperationalError("database is locked"), "storage is busy"),
        ("do_execute", sqlite3.DatabaseError("database disk image is malformed"), "database is damaged"),
        ("do_commit", sqlite3.OperationalError("database or disk is full"), "disk is full"),
    ],
)
def test_a_failing_database_gives_people_a_page_and_programs_json(
    home, team, client_of, monkeypatch, moment, error, told
):
    def fail(*arguments):
        if moment == "do_commit":
            # As SQLite does.
            arguments[0].rollback()
        raise error

    client = client_of(team.lead.user)
    monkeypatch.setattr(home.engine.dialect, moment, fail)
    page = client.post("/projects/1/models/score", headers={"Accept": "text/html"})
    assert (page.status_code, page.mimetype, told in page.text) == (503, "text/html", True)
    call = client.post("/api/projects/1/releases", json={"version": "1"})
    assert (call.status_code, told in call.json["error"]) == (503, True)
    monkeypatch.undo()
    assert jobs.active(team.db, team.project) == []
