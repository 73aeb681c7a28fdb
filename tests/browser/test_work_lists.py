import pytest
from playwright.sync_api import expect

from testkit.served import glance, press
from testkit.support import tree_of
from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.team import discussion

TREES = [f"we/PRON/2/nsubj saw/VERB/0/root {bird}/ADJ/2/obj" for bird in ("owls", "larks", "wrens")]


@pytest.fixture
def project(team, site):
    return f"{site.address}/projects/{team.project.id}"


def is_at(page, place, form):
    expect(page.locator("#list-place")).to_have_text(place)
    expect(page.locator("#drawing [data-word].current .form")).to_have_text(form)


def test_a_search_is_worked_through_with_enter(tab, team, project):
    team.load([tree_of("hello/INTJ/0/root"), *map(tree_of, TREES)])
    tab.goto(f"{project}/search?q=pattern {{ X [upos=ADJ] }}")
    tab.get_by_role("button", name="Work through these").click()
    is_at(tab, "1 of 3", "owls")
    # The last Enter comes before the edit is confirmed.
    for key in [".", *"NOUN", "Enter", "Enter"]:
        tab.keyboard.press(key)
    is_at(tab, "2 of 3", "larks")
    press(tab, ">")
    is_at(tab, "3 of 3", "wrens")
    tab.go_back()
    is_at(tab, "2 of 3", "larks")
    press(tab, ">")
    is_at(tab, "3 of 3", "wrens")
    press(tab, "Enter")
    expect(tab.locator("#finished")).to_contain_text("2 of 3 are done")
    tab.get_by_role("link", name="Back to the list").click()
    tab.get_by_role("link", name="Continue").click()
    is_at(tab, "2 of 3", "larks")
    assert [line.split("\t")[3] for line in team.export().splitlines() if line.startswith("3")] == [
        "NOUN",
        "ADJ",
        "ADJ",
    ]


def test_an_edit_that_breaks_a_listed_tree_stops_the_way_on(tab, team, project):
    team.configure(validator_level=3)
    team.load([tree_of(each) for each in TREES])
    tab.goto(f"{project}/search?q=pattern {{ X [upos=ADJ] }}")
    tab.get_by_role("button", name="Work through these").click()
    is_at(tab, "1 of 3", "owls")
    glance(tab)
    for key in [".", *"PUNCT", "Enter", "Enter"]:
        tab.keyboard.press(key)
    expect(tab.locator("#layers")).to_contain_text("✎ gold")
    expect(tab.locator("#message")).not_to_contain_text("Handing in")
    is_at(tab, "1 of 3", "owls")


def test_an_assigned_list_and_an_answer_wait_on_the_first_page(tab, new_page, site, team, project):
    team.load([tree_of(each) for each in TREES])
    judge, last = team.member("judge", Role.ADJUDICATOR), team.tweets[2]
    question = discussion.Remark(id="q", body="An adjective?", word=(5, 10, 0), needs_ruling=True)
    discussion.remark(team.db, judge, last, question, "gold")
    team.db.commit()
    tab.goto(project)
    tab.get_by_role("link", name="we saw wrens").click()
    expect(tab.locator("#drawing [data-word].current .form")).to_have_text("wrens")
    discussion.remark(team.db, team.lead, last, discussion.Remark(id="a", thread=1, body="A noun."))
    team.db.commit()
    tab.goto(f"{project}/tweets?text=larks")
    tab.get_by_role("button", name="Save, assign or download").click()
    tab.get_by_label("Name").fill("For Monday")
    tab.get_by_label("Assign to").select_option(label="judge")
    tab.get_by_role("button", name="Save").click()
    expect(tab.get_by_text("assigned to judge")).to_be_visible()

    theirs = new_page()
    theirs.context.add_cookies([site.cookie_of(judge.user) | {"url": site.address}])
    theirs.goto(project)
    theirs.get_by_role("button", name="Read").click()
    expect(theirs.locator("#panel")).to_contain_text("A noun.")
    theirs.goto(project)
    expect(theirs.locator("#inbox")).not_to_contain_text("A noun.")
    theirs.get_by_role("link", name="For Monday").click()
    is_at(theirs, "1 of 1", "we")
    press(theirs, "Enter")
    expect(theirs.locator("#finished")).to_contain_text("1 of 1 are done")
