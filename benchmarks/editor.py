"""Key presses for each error of the pre-annotation on Tweebank dev, and the editor's speed in a large project."""

import shutil
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import treecreeper
from benchmarks.parts.harness import TWEEBANK_DEV, Figures, arguments, corpus, p95
from benchmarks.parts.sample_projects import fresh_team, write_posts
from benchmarks.parts.scripted_annotator import ScriptedAnnotator
from testkit.served import Server, press, saved, sign_in
from testkit.support import PASSWORD, Team
from treecreeper.annotator.auth import accounts
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.store.tables import Assignment
from treecreeper.annotator.team import assignment
from treecreeper.parser.training.evaluation import own_tokens
from treecreeper.ud.conllu import read_file
from treecreeper.ud.tree import Tree

_STOPWATCH = Path(__file__).parent / "parts" / "editor_stopwatch.js"


def count_keys(figures: Figures, scripts: list[ScriptedAnnotator]) -> None:
    errors = sum(script.errors() for script in scripts)
    for script in scripts:
        script.correct()
    keys = sum(len(step) for script in scripts for step in script.steps) + len(scripts)
    figures.add(f"wrong attachments and tags in {len(scripts)} tweets", errors)
    figures.add("key presses for each, submit included", keys / errors, most=2.5)
    figures.add("apart: waivers, where gold breaks a convention", sum(script.breaches() for script in scripts))


def count_token_fixes(figures: Figures, gold: list[Tree]) -> None:
    """A split is the word's key, `-` and a digit. A merge is the word's key and `+`."""
    splits = merges = 0
    for right, ours in zip(gold, own_tokens(treecreeper.load(), gold), strict=True):
        right_ends = {token.end for token in right.tokens()}
        our_ends = {token.end for token in ours.tokens()}
        splits += len(right_ends - our_ends)
        merges += len(our_ends - right_ends)
    figures.add(f"apart: keys for {splits} splits and {merges} merges, from raw text", 3 * splits + 2 * merges)


def wait_for_tweet(page: Page, besides: str) -> str:
    editor = page.locator(f'#editor[data-tweet]:not([data-tweet=""]):not([data-tweet="{besides}"])')
    return str(editor.get_attribute("data-tweet"))


def replay(page: Page, scripts: list[ScriptedAnnotator], count: int) -> list[ScriptedAnnotator]:
    """Correct the tweets in the order in which the queue hands them out, and give their scripts."""
    by_id = {str(script.tweet.id): script for script in scripts}
    replayed = []
    shown = wait_for_tweet(page, besides="")
    for _ in range(count):
        script = by_id[shown]
        for step in script.steps:
            press(page, " ".join(step))
        for _ in range(script.breaches()):
            page.keyboard.type('"as in gold\n')
            page.get_by_role("dialog").wait_for(state="hidden")
            saved(page)
        press(page, "Enter")
        replayed.append(script)
        shown = wait_for_tweet(page, besides=shown)
    return replayed


def in_chromium(figures: Figures, team: Team, scripts: list[ScriptedAnnotator], count: int) -> None:
    person = team.member("typist")
    # The queue hands out tweets that another annotator holds, and then new ones. The replay gets some of each.
    middle = scripts[count // 2].tweet
    assignment.take_back(team.db, team.project, Assignment.tweet_id >= middle.id)
    accounts.set_password(person.user, PASSWORD)
    team.db.commit()
    with Server("serve", "--no-worker") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = sign_in(browser.new_page(viewport={"width": 1366, "height": 768}), server, "typist")
        page.add_init_script(path=_STOPWATCH)
        page.goto(f"{server.address}/projects/1/annotate")
        replayed = replay(page, scripts, count)
        times = page.evaluate("times")
    right = 0
    for script in replayed:
        script.view = team.view(person, script.tweet)
        if script.view["state"] == "submitted" and not script.wrong_words():
            right += 1
    figures.add("tweets replayed in Chromium and stored as gold has them", right, least=count)
    figures.add("key press to repaint, 95th percentile, ms", p95(times["key"]), most=50)
    figures.add("submit to next tweet drawn, from the queue, 95th percentile, ms", p95(times["fromQueue"]), most=100)
    figures.add("  when it was fetched ahead, ms", p95(times["fetchedAhead"]), most=100)


def main() -> None:
    quick = arguments(__doc__).parse_args().quick
    figures = Figures()
    gold = read_file(corpus(TWEEBANK_DEV))[: 60 if quick else None]
    with fresh_team() as (team, folder):
        team.load([tree.without_annotation() for tree in gold])
        preannotate(team.db, team.project)
        actor = team.member("script")
        scripts = [ScriptedAnnotator(team, actor, *pair) for pair in zip(team.tweets, gold, strict=True)]
        count_keys(figures, scripts)
        count_token_fixes(figures, gold)
        team.load(write_posts(folder / "posts.txt", 1000 if quick else 100_000))
        in_chromium(figures, team, scripts, count=10 if quick else 100)
    figures.exit()


if __name__ == "__main__":
    main()
