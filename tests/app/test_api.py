import io
import re
import zipfile

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error

from testkit.support import PASSWORD, case, case_text
from treecreeper.annotator.auth import accounts, api_tokens
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.workers import job_runner
from treecreeper.app import create_app

PROJECT = "/api/projects/1"


@pytest.fixture
def token(team):
    issued = api_tokens.issue(team.db, team.lead.user, "script")
    team.db.commit()
    return issued


@pytest.fixture
def script(home, token):
    """With CSRF protection on, as in real use."""
    client = create_app(home).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    return client


def test_a_script_does_the_whole_job(script, home):
    preview = script.post(f"{PROJECT}/imports", data={"files": (io.BytesIO(case("22").read_bytes()), "a.conllu")}).json
    assert (preview["new"], script.get(f"{PROJECT}/tweets").json["tweets"]) == (1, [])
    script.post(f"{PROJECT}/imports/{preview['batch']}")
    assert script.get(f"{PROJECT}/trees").text == case_text("22")
    tree = script.get(f"{PROJECT}/tweets/1/gold").json
    change = {"type": "set", "word": tree["words"][0]["anchor"], "cells": {"lemma": "juno"}}
    script.post(
        f"{PROJECT}/tweets/1/gold/edits", json={"id": "e1", "tab": "s", "seen": tree["revision"], "change": change}
    )
    found = script.get(f"{PROJECT}/search", query_string={"q": "pattern { X [lemma=juno] }"}).json
    assert [(hit["tweet"], hit["matches"]) for hit in found["hits"]] == [(1, [{"X": 1}])]
    release = script.post(f"{PROJECT}/releases", json={"version": "1"}).json
    job_runner.run(home, release["job_id"], lambda _: None)
    assert script.get(f"{PROJECT}/jobs/{release['job_id']}").json["state"] == "done"
    assert "README.md" in zipfile.ZipFile(io.BytesIO(script.get(f"{PROJECT}/releases/1/zip").data)).namelist()
    assert "\tcat\tNOUN\t" in script.post("/api/parse", json={"texts": ["the cat is happy"]}).json["trees"][0]


def test_a_script_takes_an_import_back(script, team, home):
    team.load(["owls hoot", "bats flap"])
    address = f"{PROJECT}/imports/{team.tweets[0].batch_id}/take-back"
    assert script.get(address).json["tweets"] == 2
    job_runner.run(home, script.post(address).json["id"], lambda _: None)
    assert team.tweets == []


def test_a_token_opens_only_the_api_and_ends_with_the_password(script, team):
    assert (script.get("/api/projects").status_code, script.get("/projects/1").status_code) == (200, 302)
    accounts.set_password(team.lead.user, PASSWORD)
    team.db.commit()
    assert script.get("/api/projects").status_code == 401


def test_a_wrong_token_does_not_borrow_the_cookie(client_of, team):
    assert client_of(team.lead.user).get("/api/projects", headers={"Authorization": "Bearer x"}).status_code == 401


def test_a_token_is_made_and_revoked_on_the_account_page(client_of, team, db):
    browser = client_of(team.lead.user)
    token = re.search(r"tc_[\w-]+", browser.post("/account/tokens", data={"name": "x"}, follow_redirects=True).text)[0]
    assert (api_tokens.owner(db, token).name, token in browser.get("/account").text) == ("lead", False)
    browser.post("/account/tokens/1/revoke")
    assert api_tokens.owner(db, token) is None


@pytest.mark.on_servers
def test_no_generated_request_gives_a_server_error(home, team, token):
    for layer in ("gold", "first", "second"):
        team.load(case("22"), layer=layer)
    preannotate(team.db, team.project)
    schema = schemathesis.openapi.from_wsgi("/api/openapi.json", create_app(home))
    schema.validate()
    operations, statuses = [result.ok() for result in schema.get_all_operations()], set()
    assert all(operation.definition.raw["summary"] for operation in operations)
    for operation in operations:
        for mode in schemathesis.GenerationMode:

            @settings(max_examples=12, suppress_health_check=list(HealthCheck))
            @given(operation.as_strategy(generation_mode=mode))
            def call(case):
                # Random ids would all be refused at the door.
                ours = {"project_id": 1, "tweet_id": 1, "layer": "gold"}
                case.path_parameters |= {name: value for name, value in ours.items() if name in case.path_parameters}
                reply = case.call_and_validate(
                    headers={"Authorization": f"Bearer {token}"}, checks=[not_a_server_error]
                )
                statuses.add(reply.status_code)

            if mode.is_positive or operation.body or operation.query:
                call()
    assert {200, 400, 404} <= statuses
