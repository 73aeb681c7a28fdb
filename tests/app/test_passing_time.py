"""What depends on the clock, with the clock moved."""

import re
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from testkit.forms import form_on, send
from testkit.support import PASSWORD, signed_in_client
from treecreeper.annotator.store.tables import new_key
from treecreeper.annotator.treebank import layers
from treecreeper.annotator.workers.job_queue import JobQueue
from treecreeper.annotator.workers.worker import keep_house
from treecreeper.app import create_app

PEOPLE, API = "/projects/1/people", "/api/projects/1"
pytestmark = pytest.mark.on_servers


@pytest.fixture
def clock():
    with time_machine.travel(datetime.now(UTC)) as clock:
        yield clock


def next_tree(client):
    return client.post(f"{API}/next/annotate", json={}).json["state"]


def set_tag(client, tree, tag, seconds=0):
    change = {"type": "set", "word": tree["words"][0]["anchor"], "cells": {"upos": tag}}
    edit = {"id": new_key(), "tab": "tab", "seen": tree["revision"], "seconds": seconds, "change": change}
    return client.post(f"{API}/tweets/{tree['tweet']['id']}/{tree['layer']}/edits", json=edit).json


@pytest.mark.parametrize("button", ["Make an invitation link", "Make a password link"])
def test_a_link_works_for_seven_days(app, client_of, team, clock, button):
    team.lead.user.is_admin = True
    team.member("annotator")
    lead, visitor = client_of(team.lead.user), app.test_client()
    link = re.search(r"/link/[\w-]+", send(lead, form_on(lead, PEOPLE, button), follow_redirects=True).text)[0]
    clock.shift(timedelta(days=7, minutes=-1))
    assert (visitor.get(link).status_code, "Revoke" in lead.get(PEOPLE).text) == (200, True)
    clock.shift(timedelta(minutes=2))
    assert "has expired" in visitor.post(link, data={"name": "late", "password": PASSWORD}).text
    assert "Revoke" not in lead.get(PEOPLE).text


def test_idle_time_counts_from_the_last_edit_and_the_draft_stays(client_of, team, home, clock):
    team.configure(annotators=1)
    team.load(["owls hoot"])
    slow, other = (client_of(team.member(name).user) for name in ("slow", "other"))
    tree = set_tag(slow, next_tree(slow), "VERB")
    clock.shift(timedelta(hours=47))
    set_tag(slow, tree, "NOUN")
    clock.shift(timedelta(hours=47))
    keep_house(JobQueue(home))
    assert next_tree(other) is None
    clock.shift(timedelta(hours=2))
    keep_house(JobQueue(home))
    assert team.tweets[0].open_places == 1
    assert next_tree(other)["tweet"]["text"] == "owls hoot"
    assert slow.get(f"{API}/tweets/1/{tree['layer']}").json["words"][0]["upos"] == "NOUN"


def test_a_break_is_not_counted_as_work(client_of, team, clock):
    team.load(["owls hoot"])
    client = client_of(team.member("annotator").user)
    tree = set_tag(client, next_tree(client), "VERB", seconds=10)
    clock.shift(timedelta(hours=1))
    set_tag(client, tree, "NOUN", seconds=3600)
    assert layers.find(team.db, team.tweets[0], tree["layer"]).seconds == 10 + 180


def test_a_page_that_was_open_for_a_week_still_saves(home, team, clock):
    client = signed_in_client(create_app(home), team.lead.user)
    form = form_on(client, PEOPLE, "Make an invitation link")
    clock.shift(timedelta(days=7))
    assert send(client, form).location == PEOPLE
