import pytest
from playwright.sync_api import expect

from testkit.support import tree_of

POST = "u/PRON/2/nsubj saw/VERB/0/root New/PROPN/4/compound York/PROPN/2/obj merci/INTJ/2/discourse"


@pytest.fixture(autouse=True)
def _attributes(team):
    team.declare(
        {"name": "CorrectForm", "kind": "text"},
        {"name": "ner", "kind": "spans", "values": ["PER", "LOC"]},
        {"name": "Lang", "values": ["en", "fr"]},
    )


def open_gold(team, site, tab):
    tab.goto(f"{site.address}/projects/1/tweets/{team.tweets[-1].id}?layer=gold")
    tab.wait_for_selector("#drawing svg")


def press(tab, keys):
    for key in keys.split():
        tab.keyboard.press(key)


def expect_misc(tab, *cells):
    for place, cell in enumerate(cells):
        expect(tab.locator("#panel [name=misc]").nth(place)).to_have_value(cell)


def row(tab, name):
    return tab.locator(f'[data-row="{name}"] text')


def test_words_and_runs_are_marked_by_key_and_mouse(team, site, tab):
    team.load([tree_of(POST)])
    open_gold(team, site, tab)
    press(tab, "c ( d 2  a : ArrowRight e n Enter  e : 4  a : 5")
    tab.keyboard.type("<you>\n")
    expect_misc(tab, "CorrectForm=<you>|Lang=en", "Lang=en", "ner=B-LOC", "ner=I-LOC", "Lang=fr")
    expect(row(tab, "misc:Lang")).to_have_text(["en", "fr"])
    expect(row(tab, "misc:CorrectForm")).to_have_text(["→ <you>"])

    # One word of a span stands for all of it.
    press(tab, "d : 1")
    expect_misc(tab, "CorrectForm=<you>|Lang=en", "Lang=en", "ner=B-PER", "ner=I-PER")
    tab.locator('[data-row="misc:ner"]').click()
    tab.locator("#choices .option", has_text="remove").click()
    expect(row(tab, "misc:ner")).to_have_count(0)

    tab.goto(f"{site.address}/projects/1/search?q=saw")
    expect(row(tab, "misc:Lang")).to_have_text(["en", "fr"])


def test_a_disputed_span_is_decided_with_one_key(team, site, tab):
    for name, values in {"a": ["_", "_", "B-LOC", "I-LOC"], "b": ["_", "_", "_", "B-PER"]}.items():
        tree = tree_of(POST)
        for word, value in zip(tree.words, values, strict=False):
            word.set_misc("ner", None if value == "_" else value)
        team.load([tree], layer=name)
    open_gold(team, site, tab)
    expect(tab.locator("#choices h2")).to_contain_text("Decide ner of")
    first = row(tab, "option:0").text_content()
    press(tab, "2")
    expect(tab.locator("#choices h2")).to_contain_text("All disputes are decided")
    expect(row(tab, "misc:ner")).to_have_text([{"1: LOC": "PER", "1: PER": "LOC"}[first]])
