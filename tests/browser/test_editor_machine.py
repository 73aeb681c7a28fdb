"""A person at two tabs on a bad line: what the screen calls saved is stored, and only what was shown is submitted."""

import os
import time
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from sqlalchemy import select

from testkit.support import Team
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.store.tables import Annotation, Revision
from treecreeper.ud import conllu
from treecreeper.ud.editing.changes import WORD_COLUMNS

ROUNDS = int(os.environ.get("TREECREEPER_TEST_ROUNDS", "1"))
POSTS = ["the cat isn't happy", "we saw two herons", "my bike is red", "owls eat mice", "i love this song"]
# Another tab hears of an answer a moment later, and a new tweet's table comes a frame after its tree.
CATCHING_UP_SECONDS = 3
tabs, words = st.integers(0, 1), st.sampled_from("abcd")
names = count()


def drawn(tree):
    return [
        [word.form, word.upos, None, "_"] if word.head is None else [word.form, word.upos, str(word.head), word.deprel]
        for word in tree.words
    ]


def tabled(tree):
    cells = [[getattr(word, column) for column in WORD_COLUMNS] for word in tree.words]
    return [["_" if cell is None else str(cell) for cell in row] for row in cells]


class TwoTabs(RuleBasedStateMachine):
    def __init__(self, db, site, pages):
        super().__init__()
        self.db, self.site, self.pages = db, site, pages
        self.team = Team(db, f"project {next(names)}")
        self.team.declare({"name": "ner", "kind": "spans", "values": ["LOC", "PER"]})

    @initialize()
    def open_both(self):
        self.team.load(POSTS)
        preannotate(self.db, self.team.project)
        self.db.commit()
        for page in self.pages:
            page.goto(f"{self.site.address}/projects/{self.team.project.id}/annotate")
            page.locator("#drawing .word").first.wait_for()

    def keys(self, tab, *keys):
        for key in ("Escape", *keys):
            self.pages[tab].keyboard.press(key)

    def click(self, tab, selector, times=1):
        """As a person does, without waiting for the thing to stay in place."""
        find = "s => { const e = document.querySelector(s); e?.scrollIntoView(); return e?.getBoundingClientRect() }"
        box = self.pages[tab].evaluate(find, selector)
        if box and box["width"]:
            self.pages[tab].mouse.click(box["x"] + 5, box["y"] + 5, click_count=times)

    @rule(line=st.sampled_from(["up", "slow", "held", "down", "deaf"]))
    def change_the_line(self, line):
        self.pages[0].evaluate("line => localStorage.line = line", line)

    @rule()
    def wait_for_a_good_line(self):
        self.change_the_line("up")
        for page in self.pages:
            page.locator("#save-state", has_not_text="Saving").filter(has_not_text="Offline").wait_for(state="attached")

    @rule(tab=tabs, word=words, head=words)
    def attach(self, tab, word, head):
        self.keys(tab, word, head)

    @rule(
        tab=tabs,
        word=words,
        keys=st.sampled_from([". 1", "/ 1", "\\ 1", "1", "+", "- 1", "=", "_", "[", "& x Enter", "'"]),
    )
    def edit_a_word(self, tab, word, keys):
        self.keys(tab, word, *keys.split())

    @rule(tab=tabs, word=words, keys=st.sampled_from([": 1", "( c 2", ": ArrowRight 1"]))
    def mark(self, tab, word, keys):
        self.keys(tab, word, *keys.split())

    @rule(tab=tabs, key=st.sampled_from(["Backspace", "Shift+Backspace", "Enter"]), times=st.integers(1, 2))
    def undo_redo_or_submit(self, tab, key, times):
        self.keys(tab, *[key] * times)

    @rule(
        tab=tabs,
        word=words,
        meanwhile=st.sampled_from(["", "a +", "Backspace"]),
        end=st.sampled_from(["Tab", "Escape"]),
    )
    def type_a_lemma(self, tab, word, meanwhile, end):
        self.keys(tab, word, ",", "x")
        self.keys(1 - tab, *meanwhile.split())
        self.pages[tab].keyboard.press(end)

    @rule(tab=tabs, selector=st.sampled_from(["#main-actions .primary", ".option", "#held button"]))
    def double_click(self, tab, selector):
        self.keys(tab)
        self.click(tab, selector, times=2)

    @rule(tab=tabs)
    def reload(self, tab):
        self.pages[tab].reload()

    def differences(self, page):
        screen = page.evaluate("onScreen()")
        if "All saved" not in screen["bar"] or not screen["words"]:
            return None
        self.db.rollback()
        (tweet,) = (each for each in self.team.tweets if each.id == screen["tweet"])
        stored = self.team.tree(self.team.lead, tweet)
        is_same = screen["words"] == drawn(stored) and screen["table"] == tabled(stored)
        return None if is_same else (screen, conllu.write(stored))

    @invariant()
    def what_is_called_saved_is_stored(self):
        for page in self.pages:
            deadline = time.monotonic() + CATCHING_UP_SECONDS
            while (found := self.differences(page)) and time.monotonic() < deadline:
                page.wait_for_timeout(50)
            assert not found

    @invariant()
    def only_what_was_shown_is_submitted(self):
        self.db.rollback()
        query = select(Annotation.tweet_id, Revision.conllu).join(Revision)
        submitted = self.db.execute(
            query.where(Annotation.project_id == self.team.project.id, Revision.action == "submit")
        )
        records = "Object.keys(localStorage).filter(k => k.startsWith('shown:')).map(k => JSON.parse(localStorage[k]))"
        for tweet_id, block in submitted.all():
            shown = [each["words"] for each in self.pages[0].evaluate(records) if each["tweet"] == tweet_id]
            assert drawn(conllu.read_tree(block)) in shown

    def teardown(self):
        self.wait_for_a_good_line()
        self.what_is_called_saved_is_stored()
        self.only_what_was_shown_is_submitted()
        self.pages[0].evaluate("localStorage.clear()")


@pytest.mark.timeout(300 * ROUNDS)
def test_the_screen_is_what_is_stored(db, site, tab, new_page):
    pages = [tab, new_page(beside=tab)]
    # Timing differs from run to run, so a failure cannot be shrunk.
    limits = settings(
        max_examples=3 * ROUNDS,
        stateful_step_count=20,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: TwoTabs(db, site, pages), settings=limits)
