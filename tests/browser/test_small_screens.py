"""The editor with a long post on a laptop and on a phone."""

import json
from itertools import combinations

import pytest
from playwright.sync_api import expect

from testkit.served import press, show_rows
from testkit.support import SAMPLE_POSTS, tree_of
from treecreeper.annotator.models.preannotation import preannotate

LAPTOP, PHONE = {"width": 1366, "height": 657}, {"width": 390, "height": 664}
LONG_POST = ". ".join(SAMPLE_POSTS[2:8])
ROWS = [
    {"name": "notes", "cells": [{"word": word, "text": ["lemma", "Sing 3 Past"]} for word in range(1, 61)]},
    {"name": "places", "cells": [{"word": word, "last": word + 3, "text": "LOC"} for word in range(1, 57, 7)]},
]
SMALLEST_TEXT = """texts => Math.min(...texts.map(text =>
    parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))"""
IS_ON_TOP = """cell => {
    const { x, y, width, height } = cell.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2) === cell;
}"""


@pytest.fixture
def open_long_post(team, site, tab):
    def open_it(screen):
        team.load([LONG_POST])
        preannotate(team.db, team.project)
        tab.set_viewport_size(screen)
        tab.goto(f"{site.address}/projects/1/annotate")
        expect(tab.locator("#drawing .word").nth(59)).to_be_attached()
        return tab

    return open_it


def smallest_text(page):
    return round(page.locator("#drawing text").evaluate_all(SMALLEST_TEXT), 1)


def assert_apart(parts):
    boxes = parts.evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")
    for a, b in combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]


def expect_in_view(page, *selectors):
    for selector in selectors:
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.95, timeout=10_000)


def test_a_laptop_shows_fifty_words_at_once_with_all_choices(open_long_post):
    page = open_long_post(LAPTOP)
    assert smallest_text(page) >= 11
    expect_in_view(page, '[data-word="1"]', '[data-word="50"]', "#save-state", ".option:nth-child(9)")


def test_a_laptop_shows_nine_choices_that_take_two_lines_each(open_long_post):
    page = open_long_post(LAPTOP)
    press(page, "b")
    expect(page.locator("#choices .option")).to_have_count(9)
    page.locator("#choices .option").evaluate_all("all => all.forEach(each => each.append('x'.repeat(30)))")
    expect_in_view(page, "#choices h2", "#choices .option:nth-child(9)")


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_word_its_choices_and_the_save_state_stay_in_view(open_long_post, screen):
    page = open_long_post(screen)
    show_rows(page, ROWS)
    assert smallest_text(page) >= 11
    assert_apart(page.locator("#drawing :is(.arc rect, .form, .cell rect)"))
    for keys, word in (("; h", 60), ("Escape a", 1), ("Escape D", 30), ("} } }", 30), ("1", 30)):
        press(page, keys)
        its_parts = (f'.current[data-word="{word}"]', f'[data-relation="{word}"]:has(text)')
        expect_in_view(page, *its_parts, "#choices h2", ".option:nth-child(2)", "#save-state", "#main-actions .primary")
        assert page.evaluate("document.documentElement.scrollWidth") == screen["width"]


def test_the_zoom_is_kept_and_stops_at_eleven_pixels(open_long_post):
    page = open_long_post(LAPTOP)
    press(page, "} } }")
    page.reload()
    expect(page.locator("#drawing svg")).to_be_visible()
    assert smallest_text(page) == 16.5
    press(page, "{ { { { {")
    assert smallest_text(page) == 11


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_table_clips_no_tag_and_its_rows_go_under_its_header(team, site, tab, screen):
    team.load([tree_of("and/CCONJ/0/root " + "Wren/PROPN/1/compound:prt " * 30)])
    tab.set_viewport_size(screen)
    tab.goto(f"{site.address}/projects/1/tweets/1?layer=gold")
    press(tab, "z ,")
    for name in ("upos of 1", "upos of 2", "deprel of 2"):
        assert tab.get_by_label(name, exact=True).evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    expect_in_view(tab, "#panel input:focus", "#save-state")
    tab.locator("#panel").evaluate("panel => { panel.scrollTop = 200; panel.scrollIntoView(); }")
    assert tab.locator('th[data-column="form"]').evaluate(IS_ON_TOP)


def test_the_line_breaks_of_a_post_are_shown_and_drawn(team, site, tab):
    team.load(json.dumps({"text": "owls hoot\n\nwe sleep"}).encode(), name="posts.jsonl")
    tab.goto(f"{site.address}/projects/1/annotate")
    expect(tab.locator("#drawing .line-break")).to_have_count(1)
    assert tab.locator("#post p").inner_text() == "owls hoot\n\nwe sleep"
    before, mark, after = (
        tab.locator(part).bounding_box()["x"] for part in ('[data-word="2"]', ".line-break", '[data-word="3"]')
    )
    assert before < mark < after


def test_a_notebook_s_picture_has_no_label_over_another(new_page, bundled):
    (tree,) = bundled.parse([f"{LONG_POST} WWW MMMM 日本語です"])
    page = new_page()
    page.set_content(tree._repr_html_())
    expect(page.locator(".form")).to_have_count(len(tree.words))
    assert_apart(page.locator(".arc rect, .form"))


def test_the_attributes_fields_and_the_sweep_s_messages_fit_a_phone(team, site, tab):
    team.declare({"name": "Lang", "values": ["en", "fr"]})
    tree = tree_of("owls/NOUN/0/root")
    tree.words[0].deps = "0:root"
    team.load([tree])
    team.configure(validator_level=3)
    tab.set_viewport_size(PHONE)
    tab.goto(f"{site.address}/projects/1/attributes")
    assert all(field.bounding_box()["width"] > 150 for field in tab.locator("[name=listed], [name=guideline]").all())
    tab.goto(f"{site.address}/projects/1/conventions/sweep")
    expect(tab.get_by_text("enhanced-syntax.html")).to_be_visible()
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
