from playwright.sync_api import expect

from testkit.served import press
from testkit.support import PASSWORD, run, tree_of


def test_a_class_joins_practises_and_is_scored(page, new_page, team, server):
    team.load([tree_of("owls/NOUN/2/nsubj hoot/VERB/0/root")], "week1.conllu", batch_name="week1")
    team.load(["bats fly", "wrens sing"], batch_name="project")
    run("preannotate", "birds")
    page.goto(f"{server.address}/projects/{team.project.id}/people")
    page.get_by_label("Places").fill("2")
    page.get_by_role("button", name="Make an invitation link").click()
    link = page.get_by_label("Copy this").input_value()
    for name in ("first", "second"):
        student = new_page()
        student.goto(link)
        student.get_by_label("Name").fill(name)
        student.get_by_label("Password").fill(PASSWORD)
        student.get_by_role("button", name="Create the account").click()
        student.wait_for_url(f"**/projects/{team.project.id}*")

    page.get_by_role("link", name="Assignments").click()
    page.get_by_label("People for each tweet").fill("1")
    page.get_by_label("Batch").select_option(label="project")
    page.get_by_role("button", name="Assign 2 tweets to 2 people").click()
    expect(page.get_by_role("button", name="Take back project from all 2")).to_be_visible()
    page.get_by_role("link", name="Practice and scores").click()
    page.get_by_label("Batch").select_option(label="week1")
    page.get_by_role("button", name="Make 1 tweets practice").click()
    expect(page.get_by_role("button", name="End the practice")).to_be_visible()

    student.get_by_role("link", name="Annotate", exact=True).first.click()
    expect(student.locator('[data-word="1"] .form').first).to_have_text("owls")
    press(student, "Enter")
    page.reload()
    expect(page.get_by_role("row", name="second").get_by_role("cell").nth(1)).to_have_text("1")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert "\nsecond,1,1,100.0," in download.value.path().read_text(encoding="utf-8")
