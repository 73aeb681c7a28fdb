import json

import pytest
from bs4 import BeautifulSoup

from testkit.forms import form_on, send
from testkit.support import tree_of
from treecreeper.annotator.conventions import auditing

USUAL = "{}/INTJ/4/discourse the/DET/3/det cat/NOUN/4/nsubj saw/VERB/0/root =us/PRON/4/obj"


@pytest.fixture
def lead(client_of, team):
    trees = [tree_of(USUAL.format(word)) for word in ("hmm", "oh", "wow")]
    trees[1].words[2].upos = "PUNCT"
    trees[1].set_comment("sent_id", "diary-7", first=True)
    team.load(trees)
    return client_of(team.lead.user)


def opened_from(client, address):
    page = send(client, form_on(client, address, "Work through these"), follow_redirects=True).text
    return json.loads(BeautifulSoup(page, "html.parser").select_one("#setup").text)


def test_the_review_queue_opens_on_its_word_with_the_reason(lead, team, monkeypatch):
    monkeypatch.setattr(auditing, "_unbiased_models", lambda *_: [])
    auditing.audit(team.db, team.project)
    team.db.commit()
    setup = opened_from(lead, "/projects/1/conventions/review")
    assert (setup["state"]["tweet"]["sentId"], setup["words"]) == ("diary-7", [[5, 8, 0]])
    (doubt,) = setup["place"]["doubts"]
    assert doubt.startswith("cat: ")
    assert "NOUN" in doubt


def test_a_sweeps_list_has_only_the_chosen_rule(lead, team):
    team.configure(validator_level=3)
    team.load([tree_of("owls/NOUN/2/nonsense hoot/VERB/0/root")])
    assert opened_from(lead, "/projects/1/conventions/sweep")["place"]["total"] == 2
    (rule,) = {flag["rule"] for flag in team.view(team.lead, team.tweets[1], "gold")["flags"] if flag["word"] == 3}
    setup = opened_from(lead, f"/projects/1/conventions/sweep?rule={rule}")
    assert (setup["place"]["name"], setup["place"]["total"], setup["words"]) == (
        f"Sweep: {rule}",
        1,
        [[5, 8, 0]],
    )


def test_the_lexicon_downloads_whole_and_as_text(lead):
    query = {"q": "pattern { X [upos=DET|PRON|PUNCT] }", "group": "X.form, X.upos"}
    header, *rows = lead.get("/projects/1/search/groups.csv", query_string=query).text.splitlines()
    assert header == "\ufeffX.form,X.upos,matches"
    assert sorted(rows) == ["'=us,PRON,3", "cat,PUNCT,1", "the,DET,3"]
    assert lead.get("/projects/1/search/groups.csv?q=cat").status_code == 400


def test_the_search_box_finds_a_sent_id(lead):
    notice = BeautifulSoup(lead.get("/projects/1/search?q=diary-7").text, "html.parser").select_one(".notice a")
    assert notice["href"] == "/projects/1/tweets/2"
