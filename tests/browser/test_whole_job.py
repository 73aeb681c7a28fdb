"""From an empty installation to a trained model, as new users would do it."""

import subprocess
import sys
import zipfile

from playwright.sync_api import expect

from testkit.served import Server, drag, press, saved
from testkit.support import PASSWORD, TINY_RECIPE
from treecreeper.ud import conllu

POSTS = ["the cat is happy", "@a_friend we saw herons https://example.org/x", "my bike is red", "owls eat mice"]


def register(page, link, name):
    page.goto(link)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create the account").click()
    return page


def go(page, name):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=name, exact=True).click()


def submit_the_rest(page, first):
    for number in range(first, len(POSTS) + 1):
        expect(page.locator("#title")).to_contain_text(f"Tweet {number}")
        press(page, "Enter")
    expect(page.locator("#finished")).to_be_visible()


def test_raw_tweets_in_and_a_treebank_out(server, new_page, tmp_path):
    lead = register(new_page(), server.link(), "lead")
    lead.get_by_label("Name").fill("Birds")
    lead.get_by_role("button", name="Create project").click()
    (tmp_path / "posts.txt").write_text("\n".join(POSTS), encoding="utf-8")
    lead.get_by_label("Files").set_input_files(tmp_path / "posts.txt")
    lead.get_by_role("button", name="Preview the import").click()
    expect(lead.locator(".stat", has_text="new")).to_contain_text("4")
    lead.get_by_role("button", name="Import").click()
    expect(lead.locator("progress")).to_be_visible()
    expect(lead.locator(".job")).to_contain_text("Pre-annotated 4 tweets")

    for name in ("first", "second"):
        go(lead, "People")
        lead.get_by_role("button", name="Make an invitation link").click()
        annotator = register(new_page(), lead.locator("#new-link").input_value(), name)
        annotator.get_by_role("link", name="Annotate the next tweet").click()
        expect(annotator.locator("#post")).to_contain_text(POSTS[0])
        if name == "first":
            drag(annotator, 4, 1)
            annotator.locator('[data-relation="1"] text').click()
            annotator.get_by_role("button", name="advmod").click()
            annotator.locator('[data-tag="1"]').click()
            annotator.keyboard.type("adv\n")
            saved(annotator)
            annotator.reload()
            expect(annotator.locator('[data-tag="1"]')).to_have_text("ADV")
        submit_the_rest(annotator, 1)

    go(lead, "Agreement")
    # One of 16 words differs.
    for measure in ("POS", "UAS", "LAS"):
        expect(lead.locator(".stat", has_text=measure).locator("strong")).to_have_text("93.8")

    go(lead, "Adjudicate")
    expect(lead.locator(".arc.rival text")).to_have_count(2)
    expect(lead.locator("#choices")).not_to_contain_text("first")
    press(lead, lead.locator(".option", has_text="advmod").locator("kbd").inner_text())
    submit_the_rest(lead, 1)

    go(lead, "Export")
    with lead.expect_download() as download:
        lead.get_by_role("link", name="Download all three").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    files = {split: tmp_path / f"en_birds-ud-{split}.conllu" for split in ("train", "dev", "test")}
    trees = {split: conllu.read_file(path) for split, path in files.items()}
    assert [len(each) for each in trees.values()] == [2, 1, 1]
    corrected = next(tree for each in trees.values() for tree in each if tree.text == POSTS[0]).words[0]
    assert (corrected.upos, corrected.head, corrected.deprel) == ("ADV", 4, "advmod")
    options = ["--train", files["train"], "--dev", files["dev"], "--recipe", TINY_RECIPE, "--out", tmp_path / "model"]
    subprocess.run([sys.executable, "-m", "treecreeper", "train", *options], check=True)
    assert (tmp_path / "model" / "card.json").exists()


def test_the_demo_signs_in_and_trains_from_the_models_page(new_page, monkeypatch):
    monkeypatch.setenv("BROWSER", "true")
    with Server("demo") as demo:
        page = new_page()
        page.goto(demo.link())
        page.get_by_role("link", name="Sample tweets").click()
        go(page, "Models")
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_role("status").filter(has_text="Data check")).to_contain_text("8 trees")
        expect(page.locator(".job").filter(has_text="Version 2 has LAS")).to_be_visible()
        expect(page.locator("table")).to_contain_text("fine-tuned")
