from playwright.sync_api import expect

from testkit.served import press
from testkit.support import tree_of

NMOD = "saw/VERB/0/root owls/NOUN/1/obj with/ADP/4/case hats/NOUN/2/nmod"
OBL = "saw/VERB/0/root owls/NOUN/1/obj with/ADP/4/case hats/NOUN/1/obl"


def test_a_batch_is_previewed_assigned_and_taken_back(page, team, server):
    team.load(["owls hoot", "bats fly"])
    team.load([tree_of(OBL)], batch_name="finished")
    team.member("a")
    page.goto(f"{server.address}/projects/{team.project.id}/assignments")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Assign 2 tweets to a").click()
    expect(page.get_by_role("button", name="Take back")).to_be_visible()
    page.get_by_label("Batch").select_option(label="finished")
    expect(page.get_by_text("1 left out: gold already.")).to_be_visible()
    page.get_by_role("button", name="Take back").click()
    expect(page.get_by_text("Nobody holds a tweet.")).to_be_visible()
    page.goto(f"{server.address}/projects/{team.project.id}/annotate")
    page.locator("[data-word]").first.wait_for()
    page.goto(f"{server.address}/projects/{team.project.id}")
    page.get_by_role("button", name="Give back the tweets that I hold").click()
    expect(page.get_by_text("free again")).to_be_visible()


def test_a_late_correction_stops_the_submit_and_accepting_asks_before_it_replaces_gold(page, team, server):
    team.load([tree_of(NMOD)], layer="a")
    (tweet,), author = team.tweets, team.member("a")
    team.edit(team.lead, tweet, "set", "gold", word=1, cells={"lemma": "see"})
    address = f"{server.address}/projects/{team.project.id}/tweets/{tweet.id}"
    team.hand_in(author, tweet, tree_of(OBL))
    page.goto(f"{address}?layer=gold")
    page.get_by_role("button", name="keep gold as it is").wait_for()
    press(page, "Enter")
    assert team.export() == ""
    press(page, "2")
    expect(page.get_by_role("button", name="keep gold as it is")).to_have_count(0)
    team.edit(team.lead, tweet, "submit", "gold")

    page.goto(f"{address}?layer={author.own_layer}")
    page.get_by_role("button", name="Accept as gold").click()
    expect(page.get_by_role("dialog")).to_contain_text("DEPREL nmod → obl")
    assert "nmod" in team.export()
    page.get_by_role("button", name="Replace the gold tree").click()
    page.wait_for_url(f"{address}?layer=gold")
    assert "obl" in team.export()
