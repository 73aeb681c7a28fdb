"""Key presses for each error of the pre-annotation on Tweebank dev, and the editor's speed in a large project."""

import shutil

from playwright.sync_api import Page, sync_playwright

import treecreeper
from benchmarks.parts.harness import TWEEBANK_DEV, Figures, arguments, corpus, p95
from benchmarks.parts.sample_projects import fresh_team, write_posts
from benchmarks.parts.scripted_annotator import ScriptedAnnotator
from testkit.served import Server, press, saved, sign_in
from testkit.support import PASSWORD, Team
from treecreeper.annotator.auth import accounts
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.team import assignment
from treecreeper.parser.training.evaluation import own_tokens
from treecreeper.ud.conllu import read_file
from treecreeper.ud.tree import Tree

# From a key's press to the end of the frame that shows its effect. For Enter, that is the next tweet.
_STOPWATCH = """
window.times = { key: [], next: [] };
addEventListener("keydown", ({ key, timeStamp, target }) => {
  if (target.closest("dialog")) return;
  const shown = () => document.getElementById("editor").dataset.tweet, before = shown();
  const stop = () => setTimeout(() => times[key === "Enter" ? "next" : "key"].push(performance.now() - timeStamp));
  const frame = () => (key === "Enter" && shown() === before ? requestAnimationFrame(frame) : stop());
  requestAnimationFrame(frame);
}, true);
"""


def count_keys(figures: Figures, scripts: list[ScriptedAnnotator]) -> None:
    errors = sum(script.errors() for script in scripts)
    for script in scripts:
        script.correct()
    keys = sum(len(step) for script in scripts for step in script.steps) + len(scripts)
    figures.add(f"wrong attachments and tags in {len(scripts)} tweets", errors)
    figures.add("key presses for each, submit included", keys / errors, most=2.5)
    figures.add("ArboratorGrew's gestures for each, computed from its manual", (3 * errors + len(scripts)) / errors)
    figures.add("apart: waivers, where gold breaks a convention", sum(script.breaches() for script in scripts))


def count_token_fixes(figures: Figures, gold: list[Tree]) -> None:
    """A split is the word's key, `-` and a digit. A merge is the word's key and `+`."""
    ends = [
        [{token.end for token in t.tokens()} for t in pair]
        for pair in zip(gold, own_tokens(treecreeper.load(), gold), strict=True)
    ]
    splits, merges = sum(len(right - ours) for right, ours in ends), sum(len(ours - right) for right, ours in ends)
    figures.add(f"apart: keys for {splits} splits and {merges} merges, from raw text", 3 * splits + 2 * merges)


def replay(page: Page, scripts: list[ScriptedAnnotator]) -> None:
    for script in scripts:
        page.locator(f'#editor[data-tweet="{script.tweet.id}"]').wait_for()
        for step in script.steps:
            press(page, " ".join(step))
        for _ in range(script.breaches()):
            page.keyboard.type('"as in gold\n')
            page.get_by_role("dialog").wait_for(state="hidden")
            saved(page)
        press(page, "Enter")


def in_chromium(figures: Figures, team: Team, scripts: list[ScriptedAnnotator]) -> None:
    person = team.member("typist")
    assignment.assign_batch(team.db, team.lead, scripts[0].tweet.batch_id, person.user_id)
    accounts.set_password(person.user, PASSWORD)
    team.db.commit()
    with Server("serve", "--no-worker") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = sign_in(browser.new_page(viewport={"width": 1366, "height": 768}), server, "typist")
        page.goto(f"{server.address}/projects/1/annotate")
        page.evaluate(_STOPWATCH)
        replay(page, scripts)
        times = page.evaluate("times")
    right = 0
    for script in scripts:
        script.view = team.view(person, script.tweet)
        right += script.view["state"] == "submitted" and not script.wrong_words()
    figures.add("tweets replayed in Chromium and stored as gold has them", right, least=len(scripts))
    figures.add("key press to repaint, 95th percentile, ms", p95(times["key"]), most=50)
    figures.add("submit to next tweet drawn, 95th percentile, ms", p95(times["next"]), most=100)


def main() -> None:
    quick, figures = arguments(__doc__).parse_args().quick, Figures()
    gold = read_file(corpus(TWEEBANK_DEV))[: 60 if quick else None]
    with fresh_team() as (team, folder):
        team.load([tree.without_annotation() for tree in gold])
        preannotate(team.db, team.project)
        actor = team.member("script")
        scripts = [ScriptedAnnotator(team, actor, *pair) for pair in zip(team.tweets, gold, strict=True)]
        count_keys(figures, scripts)
        count_token_fixes(figures, gold)
        team.load(write_posts(folder / "posts.txt", 1000 if quick else 100_000))
        in_chromium(figures, team, scripts[: 10 if quick else 100])
    figures.exit()


if __name__ == "__main__":
    main()
