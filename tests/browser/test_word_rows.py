from playwright.sync_api import expect

from testkit.served import show_rows
from testkit.support import tree_of


def test_rows_under_the_words_take_room_only_when_used(team, site, tab):
    team.load([tree_of("in/ADP/3/case New/PROPN/3/compound York/PROPN/0/root")])
    tab.goto(f"{site.address}/projects/1/tweets/{team.tweets[-1].id}?layer=gold")
    picture = tab.locator("#drawing svg")
    bare = picture.bounding_box()
    show_rows(tab, [{"name": "unused", "cells": [{"word": 1, "text": ""}]}])
    assert picture.bounding_box() == bare

    notes = {"name": "notes", "cells": [{"word": 1, "text": ["<b>a rather wide</b>", "second"], "doubtful": True}]}
    places = {"name": "places", "cells": [{"word": 2, "last": 3, "text": "LOC"}]}
    show_rows(tab, [notes, places])
    expect(tab.locator('[data-row="notes"] text')).to_have_text(["<b>a rather wide</b>", "second?"])
    bar, note = (tab.locator(f'[data-row="{name}"]').bounding_box() for name in ("places", "notes"))
    new, york = (tab.locator(f'[data-word="{number}"] .form').bounding_box() for number in (2, 3))
    assert note["x"] + note["width"] < bar["x"] < new["x"] < york["x"] + york["width"] < bar["x"] + bar["width"]
    tab.locator('[data-row="places"]').click()
    assert tab.evaluate("window.clicked") == ["places", 2]
