import shutil
import zipfile

from playwright.sync_api import expect

from testkit.owl_treebank import make_clone, with_entry
from testkit.support import run, run_jobs


def test_the_lead_edits_the_metadata_and_releases_in_place(team, home, site, tab, tmp_path):
    run("import", "birds", clone := make_clone(tmp_path / "UD_English-Owls"))
    tab.goto(f"{site.address}/projects/1/releases")
    tab.get_by_label("The repository's zip file").set_input_files(shutil.make_archive(clone, "zip", clone))
    tab.get_by_role("button", name="Read the repository").click()
    expect(tab.get_by_label("Contributors")).to_have_value("The owl team")
    tab.get_by_label("Version").fill("2.6")
    tab.get_by_label("Contact").fill("nobody")
    tab.get_by_role("button", name="Check it again").click()
    expect(tab.locator("#checks")).to_contain_text("must be an e-mail address")
    tab.get_by_label("Contact").fill("bats@example.org")
    tab.get_by_role("button", name="Make the release").click()
    tab.wait_for_url("**/releases/1")
    run_jobs(home)
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download").click()
    readme = zipfile.ZipFile(download.value.path()).read("README.md").decode()
    assert readme == with_entry("2.6", "No tree has changed.").replace("owls@", "bats@")
