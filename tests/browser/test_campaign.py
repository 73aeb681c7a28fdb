from playwright.sync_api import expect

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
