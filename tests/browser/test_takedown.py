from playwright.sync_api import expect

from testkit.support import case


def test_a_takedown_shows_its_reach_and_removes_what_was_not_kept(page, team, server):
    team.load(case("48_retweet_rows"))
    team.load(["<b>My sourdough habit is out of control lately</b>", "my SOURDOUGH habit is out of control lately!"])
    page.goto(f"{server.address}/projects/1/takedown")
    page.get_by_label("Source ids").fill("https://x.com/wren/status/1910000000000000001, 404")
    page.get_by_role("button", name="Show what would go").click()
    expect(page.get_by_role("alert")).to_have_text("Not in this project: 404")
    expect(page.get_by_role("row")).to_have_count(5)
    assert len(team.tweets) == 5
    page.get_by_label("Keep Tweet 5").check()
    page.get_by_role("button", name="Take down for good").click()
    expect(page.get_by_text("Removed 3 tweets.")).to_be_visible()
    assert [tweet.id for tweet in team.tweets] == [3, 5]
