"""Walks every route as every role."""

from itertools import product

import pytest

from testkit.support import Team, case_text
from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.access import Right, Role
from treecreeper.annotator.conventions import rewrites
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.store import jobs
from treecreeper.annotator.team import discussion
from treecreeper.app.guard import Who

# Written out here, so that loosening a rule in the product fails a test.
ALLOWED = {
    Who.ANYONE: {"nobody", "outsider", *Role},
    Who.SIGNED_IN: {"outsider", *Role},
    Who.ADMIN: set(),
    Right.BROWSE: set(Role),
    Right.ANNOTATE: {"lead", "adjudicator", "annotator"},
    Right.OVERSEE: {"lead", "adjudicator", "viewer"},
    Right.ADJUDICATE: {"lead", "adjudicator"},
    Right.MANAGE: {"lead"},
}
SECRETS = ("RIVALTAG", "GOLDTAG", "rival comment", "source-id-77")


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
    rewrites.preview(team.db, team.lead, "pattern { X [upos=GOLDTAG] } commands { X.upos = VERB }")
    team.db.commit()
    ids = {"project_id": team.project.id, "tweet_id": tweet.id, "user_id": rival.user_id, "job_id": job.id, "number": 1}
    ids |= dict.fromkeys(["batch_id", "release_id", "rewrite_id", "suspect_id", "token_id"], 1)
    values = {name: [value] for name, value in ids.items()} | {"token": ["x"], "data": ["x"], "action": ["cancel"]}
    values["aid"] = ["detector"]
    return values | {"layer": ["gold", "model", rival.own_layer], "kind": ["html", "json", "csv", "tex", "loss"]}


def routes(app, scene):
    """Each rule with every address that the scene gives it. A rule with an unknown argument fails here."""
    addresses = app.url_map.bind("localhost")
    for rule in app.url_map.iter_rules():
        if rule.endpoint != "static":
            names = sorted(rule.arguments)
            for values, method in product(product(*(scene[name] for name in names)), rule.methods & {"GET", "POST"}):
                try:
                    yield rule, method, addresses.build(rule.endpoint, dict(zip(names, values, strict=True)), method)
                except ValueError:
                    continue


def test_every_route_has_a_rule_and_those_of_a_project_ask_for_a_right(app):
    for rule in app.url_map.iter_rules():
        if rule.endpoint != "static":
            expected = Right if "project_id" in rule.arguments else Who
            assert isinstance(getattr(app.view_functions[rule.endpoint], "access_rule", None), expected), rule


def test_a_route_without_a_rule_is_refused(app):
    app.add_url_rule("/forgotten", view_func=lambda: "open")
    assert app.test_client().get("/forgotten").status_code == 403


@pytest.mark.parametrize("who", ["nobody", "outsider", *Role])
def test_each_role_reaches_what_its_rights_allow(app, client_of, team, scene, who):
    user = team.member("walker", who).user if who in list(Role) else accounts.add_user(team.db, who, None)
    team.db.commit()
    for rule, method, address in routes(app, scene):
        client = client_of(None if who == "nobody" else user)
        reply = client.open(address, method=method, headers={"Accept": "application/json"})
        refused = reply.status_code == 401 or any(
            reason in reply.get_data().decode(errors="ignore")
            for reason in ("not a member of it", "does not allow this", "Only an administrator")
        )
        assert refused != (who in ALLOWED[app.view_functions[rule.endpoint].access_rule]), (method, address)
        assert reply.status_code < 500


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
                *({"layer": layer, "q": "herons", "group": "X.upos"} for layer in scene["layer"]),
            ]
            shown += [client.get(address, query_string=query).get_data() for query in queries]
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


def test_a_lead_cannot_reach_into_another_project(client_of, team, scene):
    other = Team(team.db, "other")
    client = client_of(other.member("stranger", Role.LEAD).user)
    assert client.get(f"/api/projects/{other.project.id}/tweets/{scene['tweet_id'][0]}/gold").status_code == 404
    # Adding someone's account to one's own project does not bring the right to reset its password.
    client.post(f"/projects/{other.project.id}/people", data={"name": "rival", "role": "viewer"})
    assert client.post(f"/projects/{other.project.id}/people/{scene['user_id'][0]}/reset").status_code == 403
