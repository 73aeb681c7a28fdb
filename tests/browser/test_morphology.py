"""Lemmas and features by keyboard, with the bundled model for today's UD."""

import pytest
from playwright.sync_api import expect

from testkit.served import press
from testkit.support import Team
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
    expect(editor.locator('[data-row="feats"][data-cell="2"] text')).to_have_text(["Pos"])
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
