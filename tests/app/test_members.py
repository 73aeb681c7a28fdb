"""Who gets into a project, and what ends when someone leaves it or signs out."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from sqlalchemy import select

from testkit.forms import form_on, send
from testkit.support import PASSWORD, Team
from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.store.tables import Member
from treecreeper.annotator.team import people
from treecreeper.app import create_app
from treecreeper.errors import UserError

HOME, PEOPLE = "/projects/1", "/projects/1/people"
NEWCOMER = {"name": "newcomer", "password": PASSWORD}


@pytest.fixture
def lead(client_of, team):
    return client_of(team.lead.user)


def link_from(client, address, **form):
    return re.search(r"/link/[\w-]+", client.post(address, data=form, follow_redirects=True).text)[0]


def standing(db, user_id):
    return tuple(db.execute(select(Member.role, Member.active).filter_by(user_id=user_id, project_id=1)).one())


@pytest.mark.parametrize("change", [{"role": "lead", "active": "false"}, {"role": "viewer"}])
def test_links_end_when_their_maker_stops_being_a_lead(app, client_of, lead, team, change):
    other = team.member("other", Role.LEAD)
    app.test_client().post(link_from(lead, f"{PEOPLE}/invite", role="lead"), data=NEWCOMER)
    newcomer = accounts.named_user(team.db, "newcomer")
    theirs = [
        link_from(client_of(other.user), f"{PEOPLE}/{path}", role="lead") for path in ("invite", f"{newcomer.id}/reset")
    ]
    mine = link_from(lead, f"{PEOPLE}/invite", role="lead")
    lead.post(f"{PEOPLE}/{other.user_id}", data=change)
    assert [app.test_client().get(link).status_code for link in [*theirs, mine]] == [404, 404, 200]


def test_an_administrators_links_end_when_they_get_a_lesser_role(app, client_of, lead, db):
    admin = accounts.add_user(db, "admin", None, admin=True)
    db.commit()
    link = link_from(client_of(admin), f"{PEOPLE}/invite", role="lead")
    lead.post(PEOPLE, data={"name": "admin", "role": "viewer"})
    assert app.test_client().get(link).status_code == 404


@pytest.mark.parametrize("active", [True, False])
def test_neither_an_invitation_nor_adding_changes_a_member(app, client_of, lead, team, active):
    member = team.member("member")
    link = link_from(lead, f"{PEOPLE}/invite", role="lead")
    lead.post(f"{PEOPLE}/{member.user_id}", data={"role": "annotator", "active": active})
    replies = client_of(member.user).post(link), lead.post(PEOPLE, data={"name": "member", "role": "viewer"})
    assert ["member is a member already" in reply.text for reply in replies] == [True, True]
    assert standing(team.db, member.user_id) == ("annotator", active)
    assert app.test_client().post(link, data=NEWCOMER).status_code == 303


def test_invitations_are_listed_and_revoked(app, lead):
    first, second = (link_from(lead, f"{PEOPLE}/invite", role=role) for role in ("viewer", "lead"))
    assert re.findall(r"An invitation as (\w+)", lead.get(PEOPLE).text) == ["viewer", "lead"]
    page = send(lead, form_on(lead, PEOPLE, "Revoke"), follow_redirects=True)
    assert re.findall(r"An invitation as (\w+)", page.text) == ["lead"]
    assert [app.test_client().get(link).status_code for link in (first, second)] == [404, 200]


def test_revoking_a_link_that_was_just_used_says_so_and_spares_the_next(app, lead):
    used = link_from(lead, f"{PEOPLE}/invite", role="viewer")
    revoke = form_on(lead, PEOPLE, "Revoke")
    app.test_client().post(used, data=NEWCOMER)
    later = link_from(lead, f"{PEOPLE}/invite", role="viewer")
    assert "has been used" in send(lead, revoke).text
    assert app.test_client().get(later).status_code == 200


def test_a_password_link_does_not_reach_an_account_that_has_since_joined_another_project(app, client_of, team):
    own_lead = client_of(team.member("own lead", Role.LEAD).user)
    app.test_client().post(link_from(own_lead, f"{PEOPLE}/invite", role="viewer"), data=NEWCOMER)
    link = link_from(own_lead, f"{PEOPLE}/{accounts.named_user(team.db, 'newcomer').id}/reset")
    Team(team.db, "other").member("newcomer", Role.LEAD)
    assert app.test_client().post(link, data={"password": "another password"}).status_code == 403


def test_a_deactivated_administrator_is_shut_out(client_of, lead, team):
    admin = team.member("admin")
    admin.user.is_admin = True
    team.db.commit()
    Team(team.db, "other")
    lead.post(f"{PEOPLE}/{admin.user_id}", data={"role": "annotator", "active": "false"})
    client = client_of(admin.user)
    assert [client.get(address).status_code for address in (HOME, PEOPLE, "/projects/2/people")] == [404, 404, 200]
    assert [project["name"] for project in client.get("/api/projects").json["projects"]] == ["other"]


@pytest.mark.on_servers
def test_two_leads_cannot_deactivate_each_other_at_once(client_of, team, monkeypatch):
    leads, together = [team.lead, team.member("other", Role.LEAD)], Barrier(2)

    def change_together(*arguments, change=people.change_member, **options):
        together.wait(30)
        change(*arguments, **options)

    def deactivate(client, other):
        return client.post(f"{PEOPLE}/{other.user_id}", data={"role": "lead", "active": "false"}).status_code

    monkeypatch.setattr(people, "change_member", change_together)
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(deactivate, [client_of(each.user) for each in leads], reversed(leads))) == [303, 400]


def test_signing_out_ends_copies_of_that_cookie_and_no_other(app, db):
    accounts.add_user(db, **NEWCOMER)
    db.commit()
    laptop, phone, copy = (app.test_client() for _ in range(3))
    for client in (laptop, phone):
        client.post("/sign-in", data=NEWCOMER)
    name = app.config["SESSION_COOKIE_NAME"]
    copy.set_cookie(name, laptop.get_cookie(name).value)
    assert copy.get("/api/projects").status_code == 200
    laptop.post("/sign-out")
    assert [client.get("/api/projects").status_code for client in (laptop, copy, phone)] == [401, 401, 200]


@pytest.mark.on_servers
def test_of_two_who_use_one_link_at_once_one_gets_in(app, lead):
    link = link_from(lead, f"{PEOPLE}/invite", role="viewer")
    with ThreadPoolExecutor() as pool:
        replies = pool.map(lambda name: app.test_client().post(link, data=NEWCOMER | {"name": name}), "ab")
        assert sorted(reply.status_code for reply in replies) == [303, 404]


@pytest.mark.on_servers
def test_a_name_taken_at_the_same_moment_is_refused_in_words(db, monkeypatch):
    accounts.add_user(db, **NEWCOMER)
    monkeypatch.setattr(accounts, "find_user", lambda *_: None)
    with pytest.raises(UserError, match="is taken"):
        accounts.add_user(db, **NEWCOMER)


def test_a_sign_up_that_fails_logs_neither_link_nor_hash(home, lead, db, caplog):
    link = link_from(lead, f"{PEOPLE}/invite", role="viewer")
    db.connection().exec_driver_sql("CREATE TRIGGER broken BEFORE INSERT ON users BEGIN SELECT zeroblob(2e9); END")
    db.commit()
    client = create_app(home).test_client()
    assert send(client, form_on(client, link, "Create the account").filled(**NEWCOMER)).status_code >= 500
    assert "too big" in caplog.text
    assert [secret for secret in (link, "argon2", PASSWORD) if secret in caplog.text] == []
