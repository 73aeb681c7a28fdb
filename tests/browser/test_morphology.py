"""Lemmas and features by keyboard, with the bundled model for today's UD."""

import pytest
from playwright.sync_api import expect

from testkit.served import press
from testkit.support import Team, tree_of
from treecreeper.annotator.models.preannotation import preannotate


@pytest.fixture
def team(db):
    team = Team(db, scheme="ud")
    team.load(["She cooked the mice and they left"])
    preannotate(db, team.project)
    return team


@pytest.fixture
def editor(team, site, tab):
    tab.goto(f"{site.address}/projects/1/tweets/{team.tweets[0].id}?layer={team.lead.own_layer}")
    tab.locator("#drawing svg").wait_for()
    return tab


def stored(team, number):
    team.db.commit()
    word = team.tree(team.lead, team.tweets[0]).words[number - 1]
    return word.lemma, word.upos, word.feats


def test_whole_analyses_and_single_features_are_a_few_keys_away(team, editor):
    press(editor, "d \\")
    expect(editor.locator("#present")).to_have_text("NOUN “mouse” Number=Plur")
    options = editor.locator("#choices .option").all_inner_texts()
    press(editor, str(next(n for n, text in enumerate(options, 1) if text.split()[1:] == ["NOUN", "“mouse”", "Sing"])))
    assert stored(team, 4) == ("mouse", "NOUN", "Number=Sing")

    press(editor, "\\ p l 1 \\ t y 1")
    assert stored(team, 4) == ("mouse", "NOUN", "Number=Plur|Typo=Yes")
    press(editor, "\\ t y 1")
    assert stored(team, 4) == ("mouse", "NOUN", "Number=Plur")

    # A noun has no mood.
    press(editor, "\\ m o o d")
    expect(editor.locator("#choices .option")).to_have_count(0)
    expect(editor.locator("#choices")).to_contain_text("No feature of NOUN begins so.")
    press(editor, "Escape \\ , m i c e Enter")
    assert stored(team, 4) == ("mice", "NOUN", "Number=Plur")


def test_a_foreign_word_is_offered_the_features_of_its_own_language(team, editor):
    team.edit(team.lead, team.tweets[0], "set", word=4, cells={"misc": "Lang=de"})
    editor.reload()
    editor.locator("#drawing svg").wait_for()
    press(editor, "d \\ d a t 1")
    assert stored(team, 4)[2] == "Case=Dat|Number=Plur"


def test_the_rows_show_what_changed_then_all_then_nothing(team, editor):
    lemmas = editor.locator('[data-row="lemma"] text')
    press(editor, "b . a d j Enter")
    assert stored(team, 2) == ("cooked", "ADJ", "Degree=Pos")
    expect(editor.locator('[data-row="feats"][data-cell="2"] text')).to_have_text(["Degree=Pos"])
    expect(lemmas.filter(has_text="mouse")).to_have_count(0)
    press(editor, "|")
    expect(lemmas.filter(has_text="mouse")).to_have_count(1)
    editor.locator('[data-row="lemma"][data-cell="4"]').click()
    expect(editor.locator("#choices h2")).to_contain_text("Analysis of mice")
    press(editor, "Escape |")
    expect(editor.locator("[data-row]")).to_have_count(0)


def test_corrections_that_were_passed_over_make_room_for_others(editor):
    def listed():
        return [text.split(None, 1)[1] for text in editor.locator("#choices .option").all_inner_texts()]

    before = listed()
    press(editor, "a \\ t y 1")
    assert len(listed()) == 9
    assert len(set(listed()) & set(before)) < 6


def test_a_value_of_two_features_is_named_and_the_table_shows_all_features(team, editor):
    feats = "Mood=Ind|Number=Sing|Person=3|Tense=Past|Typo=Yes|VerbForm=Fin"
    team.edit(team.lead, team.tweets[0], "set", word=2, cells={"feats": feats})
    team.edit(team.lead, team.tweets[0], "set", word=3, cells={"feats": "Definite=Ind|PronType=Ind"})
    editor.reload()
    expect(editor.locator('[data-row="feats"][data-cell="3"] text')).to_have_text(["Definite=Ind", "PronType=Ind"])
    expect(editor.locator('[data-row="feats"][data-cell="2"]')).to_contain_text("Sing 3")
    cell = editor.get_by_label("feats of 2")
    cell.scroll_into_view_if_needed()
    expect(cell).to_have_value(feats)
    drawn = cell.evaluate("input => getComputedStyle(input.parentNode, '::before').content")
    assert feats in drawn.replace("\u200b", "")
    assert cell.bounding_box()["height"] > editor.get_by_label("lemma of 2").bounding_box()["height"]
    assert editor.locator("#panel").evaluate("panel => panel.scrollWidth <= panel.clientWidth")
    cell.click()
    press(editor, "Home Delete Delete Delete Delete Delete Delete Delete Delete Delete Enter")
    assert stored(team, 2)[2] == feats.removeprefix("Mood=Ind|")


def test_a_split_that_gold_settled_later_stays_on_offer_until_it_is_taken(team, editor):
    team.edit(team.lead, team.tweets[0], "set", word=1, cells={"xpos": "PRP"})
    team.load([tree_of("cook/VERB/0/root+ ed/X/1/dep")], "gold.conllu", split="train")
    editor.reload()
    first = editor.locator("#choices .option").first
    expect(first).to_contain_text("cook | ed")
    press(editor, "d \\ t y 1")
    assert "Typo=Yes" in stored(team, 4)[2]
    expect(editor.locator('[data-row="feats"][data-cell="4"]')).to_contain_text("Typo")
    press(editor, "Escape 1")
    expect(editor.get_by_label("form of 3")).to_have_value("ed")
    expect(editor.locator("#choices")).not_to_contain_text("as in gold")
