"""Walks every route as every role.

The files in `access/` say who may use each endpoint. They are written by hand and never read from the product, so that
loosening a rule there fails here. A new route needs one line, in any of those files:

    imports.take_down = ["lead"]

Beside the four roles, "nobody" is not signed in, "outsider" is not in the project, and "admin" is an administrator.
"""

import io
import tomllib
import zipfile
from contextlib import suppress
from itertools import product
from pathlib import Path

import pytest

from testkit.support import Team, case_text
from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.conventions import rewrites
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.store import jobs
from treecreeper.annotator.team import discussion

VISITORS = ["nobody", "outsider", "admin", *Role]
SECRETS = ("RIVALTAG", "GOLDTAG", "rival comment", "source-id-77")


@pytest.fixture(scope="module")
def allowed():
    table = {}
    for path in Path(__file__).with_name("access").glob("*.toml"):
        for blueprint, views in tomllib.loads(path.read_text(encoding="utf-8")).items():
            for view, visitors in views.items():
                endpoint = f"{blueprint}.{view}"
                assert endpoint not in table, f"{endpoint} is listed twice"
                assert set(visitors) <= set(VISITORS), f"{endpoint} names an unknown role"
                table[endpoint] = set(visitors)
    return table


@pytest.fixture
def scene(team):
    text = case_text("22").replace("c22", "source-id-77")
    team.load(text.replace("VERB", "GOLDTAG"))
    for name in ("rival", "second"):
        team.load(text.replace("VERB", "RIVALTAG"), layer=name)
    preannotate(team.db, team.project)
    rival, (tweet,) = team.member("rival"), team.tweets
    discussion.remark(team.db, rival, tweet, discussion.Remark(id="c", body="rival comment", needs_ruling=True))
    job = jobs.submit(team.db, team.project, jobs.PREANNOTATE)
    job.message = "The id source-id-77 is here with another text."
    rewrites.preview(team.db, team.lead, "pattern { X [upos=GOLDTAG] } commands { X.upos = VERB }")
    team.db.commit()
    return {
        "project_id": [team.project.id],
        "tweet_id": [tweet.id],
        "user_id": [rival.user_id],
        "job_id": [job.id],
        "action": ["cancel"],
        "aid": ["detector"],
        "layer": ["gold", "model", rival.own_layer],
        "kind": ["html", "json", "csv", "tex", "loss"],
    }


def routes(app, scene):
    """Each rule with every address that the scene gives it. An argument that the scene lacks is 1."""
    adapter = app.url_map.bind("localhost")
    for rule in app.url_map.iter_rules():
        if rule.endpoint == "static":
            continue
        names = sorted(rule.arguments)
        addresses = []
        for values in product(*(scene.get(name, [1]) for name in names)):
            for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
                # A route takes only some of the scene's kinds.
                with suppress(ValueError):
                    address = adapter.build(rule.endpoint, dict(zip(names, values, strict=True)), method)
                    addresses.append((rule.endpoint, method, address))
        assert addresses, f"The scene has no values for {rule}"
        yield from addresses


def test_the_table_lists_every_route_and_no_other(app, allowed):
    assert set(allowed) == set(app.view_functions) - {"static"}


def test_no_route_of_a_project_is_open_to_those_outside_it(app, allowed):
    for rule in app.url_map.iter_rules():
        if "project_id" in rule.arguments:
            assert allowed[rule.endpoint] <= set(Role), rule


def test_a_route_without_a_rule_is_refused(app):
    app.add_url_rule("/forgotten", view_func=lambda: "open")
    assert app.test_client().get("/forgotten").status_code == 403


def is_refusal(reply):
    reasons = (b"not a member of it", b"does not allow this", b"Only an administrator", b"has no access rule")
    return reply.status_code == 401 or any(reason in reply.get_data() for reason in reasons)


@pytest.mark.parametrize("who", VISITORS)
def test_each_role_reaches_what_the_table_allows(app, team, scene, allowed, who):
    user = team.member("walker", who).user if who in list(Role) else accounts.add_user(team.db, who, None)
    user.is_admin = who == "admin"
    team.db.commit()
    # An administrator leads the projects in which they have no other role.
    counts_as = {"admin", "lead"} if who == "admin" else {who}
    for endpoint, method, address in routes(app, scene):
        client = app.test_client()
        if who != "nobody":
            # A sign-in of its own, as one of the routes ends it.
            with client.session_transaction() as session:
                session["_user_id"] = accounts.new_sign_in(user)
        reply = client.open(address, method=method, headers={"Accept": "application/json"})
        assert is_refusal(reply) == counts_as.isdisjoint(allowed[endpoint]), (endpoint, method, address)
        assert reply.status_code < 500, (endpoint, method, address)


def unpacked(reply):
    if reply.mimetype != "application/zip":
        return reply.get_data()
    archive = zipfile.ZipFile(io.BytesIO(reply.get_data()))
    return b"".join(name.encode() + archive.read(name) for name in archive.namelist())


def everything_shown(app, client, scene):
    shown = []
    bodies = [{}, {"id": "q", "body": "hello"}, {"id": "e", "tab": "t", "seen": 1, "change": {"type": "submit"}}]
    for _, method, address in routes(app, scene):
        if method == "GET":
            queries = [
                {},
                {"mark": "question"},
                {"submissions": "latest"},
                {"q": "herons"},
                {"by": "source", "roots": "split"},
                *({"layer": layer, "q": "herons", "group": "X.upos"} for layer in scene["layer"]),
            ]
            shown += [unpacked(client.get(address, query_string=query)) for query in queries]
        elif address.startswith("/api"):
            shown += [client.post(address, json=body).get_data() for body in bodies]
    return b"".join(shown).decode(errors="ignore")


def test_no_route_shows_a_blind_annotator_anothers_work(app, client_of, team, scene):
    blind = everything_shown(app, client_of(team.member("blind").user), scene)
    assert [secret for secret in SECRETS if secret in blind] == []
    assert "herons" in blind
    # The same walk does find them for someone who may see them.
    open_to_the_lead = everything_shown(app, client_of(team.lead.user), scene)
    assert all(secret in open_to_the_lead for secret in SECRETS)


@pytest.mark.parametrize("role", [Role.VIEWER, Role.ADJUDICATOR])
def test_no_route_shows_a_source_id_to_another_role_than_the_lead(app, client_of, team, scene, role):
    shown = everything_shown(app, client_of(team.member("reader", role).user), scene)
    assert "source-id-77" not in shown
    assert "# sent_id = t1\n" in shown


def test_a_lead_cannot_reach_into_another_project(client_of, team, scene):
    other = Team(team.db, "other")
    client = client_of(other.member("stranger", Role.LEAD).user)
    assert client.get(f"/api/projects/{other.project.id}/tweets/{scene['tweet_id'][0]}/gold").status_code == 404
    # Adding someone's account to one's own project does not bring the right to reset its password.
    client.post(f"/projects/{other.project.id}/people", data={"name": "rival", "role": "viewer"})
    assert client.post(f"/projects/{other.project.id}/people/{scene['user_id'][0]}/reset").status_code == 403
