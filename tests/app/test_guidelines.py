"""The guidelines page, and the labels that other pages offer."""

import re

import pytest

from testkit.support import Team, tree_of
from treecreeper.annotator.editor import adjudication
from treecreeper.ud.conventions.glossary import explain
from treecreeper.ud.conventions.inventory import inventory_of
from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source, shipped_schemes

PAGE = "/projects/1/conventions"
ROOKS, OWLS = (tree_of(f"{bird}/NOUN/2/nsubj sing/VERB/0/root") for bird in ("rooks", "kiwis"))


@pytest.fixture
def team(db):
    return Team(db, scheme="ud-social")


def marked(page):
    return set(re.findall("<mark>(.*?)</mark>", page))


def test_every_english_label_has_a_line_and_a_link():
    scheme = parse_scheme(scheme_source("ud-social"))
    inventory = inventory_of(scheme, "en")
    features = {name for by_name in inventory.features.values() for name in by_name}
    for kind, labels in (("pos", scheme.tags), ("dep", inventory.relations), ("feat", features)):
        assert [label for label in labels if not all(explain(scheme, kind, label, "en"))] == []
    assert explain(scheme, "dep", "aux:pass").link == "https://universaldependencies.org/u/dep/aux_.html"


def test_another_traditions_labels_get_only_the_schemes_own_lines():
    scheme = parse_scheme(scheme_source("anncorra")).model_copy(update={"glossary": {"k1": "The doer."}})
    assert explain(scheme, "dep", "k1") == ("The doer.", None)
    assert explain(scheme, "dep", "nmod") == ("", None)


@pytest.mark.on_servers
def test_examples_come_from_gold_and_keep_annotation_blind(team, client_of):
    team.load([ROOKS, OWLS])
    team.load([tree_of("jays/NOUN/0/root")], layer="model")
    assert marked(client_of(team.lead.user).get(PAGE).text) == {"rooks", "kiwis", "sing"}
    ann, practice = team.member("ann"), team.tweets[0]
    adjudication.set_practice(team.db, team.lead, practice, practice=True)
    team.db.commit()
    assert marked(client_of(ann.user).get(PAGE).text) == set()
    team.hand_in(ann, practice, ROOKS)
    assert marked(client_of(ann.user).get(PAGE).text) == {"rooks", "sing"}
    assert marked(client_of(team.member("bob").user).get(PAGE).text) == set()
    team.configure(blind=False)
    assert "kiwis" in marked(client_of(ann.user).get(PAGE).text)


def test_the_editor_gets_the_languages_relations_and_auxiliaries(team, client_of):
    team.load([ROOKS])
    page = client_of(team.lead.user).get("/projects/1/tweets/1").text
    assert '"obl:unmarked"' in page
    assert '"ought"' in page
    assert '"vocative:mention"' not in page


def test_creating_a_project_says_whom_each_scheme_suits(team, client_of):
    team.lead.user.is_admin = True
    team.db.commit()
    page = client_of(team.lead.user).get("/").text
    for name in shipped_schemes():
        suits = parse_scheme(scheme_source(name)).suits
        assert suits
        assert suits in page
