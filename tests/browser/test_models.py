"""The Models page in a browser."""

import shutil

import pytest

from testkit.served import Server
from testkit.support import case, run_jobs
from treecreeper.annotator.models import model_versions, retraining
from treecreeper.annotator.store import jobs
from treecreeper.parser.card import BUNDLED

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def server(browser):
    with Server("serve", "--no-worker") as running:
        yield running


def test_train_runs_what_was_checked(team, server, page):
    page.goto(f"{server.address}/projects/1/models")
    page.get_by_text("Options for experts").click()
    check, result = page.get_by_role("button", name="Only check the data"), page.locator("details .data-check")
    check.click()
    expect(result).to_contain_text("no gold trees")
    page.get_by_label("Start from").select_option("fast")
    page.get_by_label("Other treebanks").set_input_files(case("22"))
    page.get_by_role("checkbox", name="other word orders").check()
    expect(result).to_be_empty()
    check.click()
    expect(result).to_contain_text(case("22").name)
    page.get_by_role("button", name="Train with these options").click()
    expect(page.locator(".job")).to_have_count(1)
    page.reload()
    (job,) = jobs.recent(team.db, team.project, 9)
    request = retraining.Request.of(team.db, job)
    assert (request.base, request.recipe, request.scramble) == (None, "fast", True)
    assert [file.path.read_bytes() for file in request.treebanks] == [case("22").read_bytes()]


def test_a_damaged_version_is_removed_after_a_look_at_what_that_touches(team, home, server, page):
    folder = shutil.copytree(BUNDLED, home.models / "own", ignore=shutil.ignore_patterns("vocabulary.json"))
    model_versions.put_in_use(
        team.db, team.lead, model_versions.register(team.db, team.project, folder, "trained").number
    )
    team.db.commit()
    page.goto(f"{server.address}/projects/1/models")
    expect(page.get_by_role("alert")).to_contain_text("it has no vocabulary.json")
    page.get_by_role("link", name="Remove…").click()
    expect(page.get_by_text("Version 1 is put in use again")).to_be_visible()
    page.get_by_role("button", name="Remove for good").click()
    expect(page.get_by_text("Version 2 is removed.")).to_be_visible()
    assert not folder.exists()


@pytest.mark.parametrize("has_typed", [False, True])
def test_a_finished_job_shows_its_result_unless_that_would_lose_what_was_typed(team, home, server, page, has_typed):
    team.load(["owls hoot"])
    jobs.submit(team.db, team.project, jobs.PREANNOTATE)
    team.db.commit()
    page.goto(f"{server.address}/projects/1/models")
    page.get_by_text("Other ways to a model").click()
    address = page.get_by_label("Its git address")
    if has_typed:
        address.fill("https://")
    run_jobs(home)
    expect(page.locator(".job")).to_contain_text("Pre-annotated 1")
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    expect(address).to_be_visible(visible=has_typed)
    expect(page.get_by_role("link", name="Show the result")).to_have_count(int(has_typed))
