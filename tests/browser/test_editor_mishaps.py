"""Double clicks, second tabs, second thoughts and a bad line."""

import pytest
from playwright.sync_api import expect

from testkit.served import glance, press, saved
from testkit.support import case, forms, tree_of
from treecreeper.annotator.models.preannotation import preannotate


@pytest.fixture
def editor(tab, team, site):
    team.load(case("22"))
    tab.goto(f"{site.address}/projects/1/tweets/1?layer=gold")
    expect(tab.get_by_label("lemma of 1")).to_be_visible()
    return tab


def gold(team):
    return team.tree(team.lead, team.tweets[0], "gold")


def set_line(page, line):
    page.evaluate("line => localStorage.line = line", line)


def test_a_double_click_acts_once_and_the_next_tweet_has_another_tabs_edits(tab, team, site, new_page):
    team.load(["the cat is happy", "my bike is red", "owls eat mice"])
    preannotate(team.db, team.project)
    tab.goto(f"{site.address}/projects/1/annotate")
    tab.locator(".option").first.dblclick()
    saved(tab)
    assert team.view(team.lead, team.tweets[0])["revision"] == 2
    press(tab, "Backspace")
    other = new_page(beside=tab)
    other.goto(f"{site.address}/projects/1/tweets/2")
    other.get_by_label("lemma of 2").fill("bicycle")
    press(other, "Enter")
    tab.get_by_role("button", name="Submit").dblclick(delay=80)
    expect(tab.get_by_label("lemma of 2")).to_have_value("bicycle")
    glance(tab)
    saved(tab)
    assert [team.view(team.lead, tweet)["state"] for tweet in team.tweets[:2]] == ["submitted", "draft"]


def test_typed_text_stops_submit_and_spares_later_edits(editor, team):
    press(editor, "$")
    area = editor.get_by_label("CoNLL-U")
    area.fill(area.input_value().replace("\theron\t", "\tegret\t"))
    press(editor, "Tab")
    expect(area).to_be_focused()
    press(editor, "Backspace Escape")
    editor.keyboard.type("a.propn\neb")
    press(editor, "Enter")
    expect(editor.locator("#message")).to_contain_text("First apply the text")
    expect(editor.locator("#save-state")).to_contain_text("Not saved yet")
    editor.get_by_role("button", name="Apply").click()
    expect(editor.locator("#save-state")).to_contain_text("All saved")
    words = gold(team).words
    assert (words[0].upos, words[2].lemma, words[4].head) == ("PROPN", "egret", 2)


def test_a_cell_stays_with_its_word_and_shows_only_what_is_stored(editor, team, new_page):
    other = new_page(beside=editor)
    other.goto(editor.url)
    editor.get_by_label("lemma of 3").fill("egr")
    press(other, "a +")
    expect(editor.get_by_label("lemma of 2")).to_be_focused()
    press(editor, "e t Enter")
    for cell, value, key in (("head", "77", "Tab"), ("upos", "NO UN", "Tab"), ("lemma", "oops", "Escape")):
        field = editor.get_by_label(f"{cell} of 3")
        before = field.input_value()
        field.fill(value)
        press(editor, key)
        expect(field).to_have_value(before)
    assert [word.lemma for word in gold(team).words[1:]] == ["egret", "with", "binoculars"]
    editor.get_by_label("feats of 2").focus()
    assert editor.evaluate("document.activeElement.list") is not None


def test_what_cannot_be_drawn_is_not_taken_offline(editor, team):
    editor.keyboard.type("a.propn\n")
    saved(editor)
    set_line(editor, "down")
    editor.keyboard.press("Backspace")
    expect(editor.locator("#message")).to_contain_text("“undo” was not confirmed")
    editor.keyboard.type("b+")
    expect(editor.locator("#message")).to_contain_text("was not taken")
    set_line(editor, "up")
    saved(editor)
    assert (gold(team).words[0].upos, len(forms(gold(team)))) == ("PROPN", 5)


def test_a_refused_edit_stops_the_submit_behind_it_and_blocks_nothing(editor, team):
    team.edit(team.lead, team.tweets[0], "merge", "gold", word=4)
    set_line(editor, "held")
    editor.keyboard.type("e.propn\na.propn\n\n")
    set_line(editor, "up")
    expect(editor.get_by_role("alert")).to_contain_text("The “submit” after it was stopped")
    saved(editor)
    expect(editor.get_by_role("button", name="Apply mine")).to_have_count(0)
    assert (gold(team).words[0].upos, team.view(team.lead, team.tweets[0], "gold")["revision"]) == ("PROPN", 3)


def test_with_a_word_selected_a_tag_opens_its_picker_and_a_ruling_stays_ticked(editor):
    press(editor, "a")
    editor.locator('[data-tag="3"]').click()
    expect(editor.locator("#choices h2")).to_contain_text("Tag of herons")
    press(editor, "Escape #")
    editor.get_by_label("Needs a ruling").check()
    press(editor, "e")
    expect(editor.locator("#panel")).to_contain_text("binoculars")
    expect(editor.get_by_label("Needs a ruling")).to_be_checked()


def test_replacing_gold_and_redacting_ask_first(editor, team, site):
    actor = team.member("one")
    tree = tree_of("Juno/PROPN/2/nsubj spotted/VERB/0/root herons/NOUN/2/obj with/ADP/5/case binoculars/NOUN/2/obl")
    team.hand_in(actor, team.tweets[0], tree)
    editor.goto(f"{site.address}/projects/1/tweets/1?layer={actor.own_layer}")
    editor.get_by_role("button", name="Accept as gold").click()
    expect(editor.get_by_role("dialog")).to_contain_text("nmod → obl")
    assert gold(team).words[4].deprel == "nmod"
    editor.get_by_role("button", name="Replace the gold tree").click()
    editor.wait_for_url("**layer=gold")
    editor.get_by_role("button", name="Export and more").click()
    editor.get_by_role("button", name="Redact…").click()
    editor.get_by_role("dialog").get_by_role("textbox").fill("NAME spotted herons with binoculars")
    editor.keyboard.press("Enter")
    editor.get_by_role("button", name="Redact for good").click()
    expect(editor.get_by_role("dialog")).to_contain_text("Redacted")
    assert (gold(team).words[0].form, gold(team).words[4].deprel) == ("NAME", "obl")


def test_every_skip_goes_on_to_the_next_tweet_and_stands(tab, team, site):
    team.load(["the cat is happy", "my bike is red", "owls eat mice", "herons fish"])
    preannotate(team.db, team.project)
    tab.goto(f"{site.address}/projects/1/annotate")
    for number in (1, 2, 3):
        expect(tab.locator("#title")).to_contain_text(f"Tweet {number}")
        saved(tab)
        tab.keyboard.press("!")
        tab.get_by_label("Why do you skip").fill("spam")
        tab.keyboard.press("Enter")
    expect(tab.locator("#title")).to_contain_text("Tweet 4")
    saved(tab)
    assert [team.view(team.lead, tweet)["state"] for tweet in team.tweets[:3]] == ["skipped"] * 3


def test_a_cell_that_is_refused_as_submit_is_clicked_stops_it(tab, team, site):
    team.load(["the cat is happy", "my bike is red"])
    preannotate(team.db, team.project)
    tab.goto(f"{site.address}/projects/1/annotate")
    tab.get_by_label("head of 1").fill("77")
    tab.get_by_role("button", name="Submit").click()
    expect(tab.locator("#message")).to_contain_text("Try again to go on without it")
    saved(tab)
    assert team.view(team.lead, team.tweets[0])["state"] is None
