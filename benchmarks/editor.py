"""Keys from raw text to a submitted tree, on Tweebank dev and EWT dev, and the editor's speed in a large project."""

import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Page, sync_playwright

from benchmarks.parts.editor_desks import BrowserDesk, Desk, DirectDesk
from benchmarks.parts.harness import TODAYS_EWT_DEV, TWEEBANK_DEV, Figures, arguments, corpus, p95
from benchmarks.parts.sample_projects import fresh_team, write_posts
from benchmarks.parts.scripted_annotator import ScriptedAnnotator
from benchmarks.parts.token_keys import cuts_a_character
from testkit.served import Server, sign_in
from testkit.support import PASSWORD, Team
from treecreeper.annotator.auth import accounts
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.store.tables import Tweet
from treecreeper.errors import UserError
from treecreeper.ud.conllu import read_file

_STOPWATCH = Path(__file__).parent / "parts" / "editor_stopwatch.js"


class Task(NamedTuple):
    name: str
    file: str
    scheme: str
    # Beside the tokens, these must be as gold has them.
    columns: tuple[str, ...]
    most_keys: int


TASKS = (
    Task("EWT 2.16 dev", TODAYS_EWT_DEV, "ud", ("head", "deprel", "upos", "lemma", "feats"), 45),
    Task("Tweebank dev", TWEEBANK_DEV, "tweebank", ("head", "deprel", "upos"), 30),
)


class Campaign:
    """A project with a corpus's raw texts. No tree becomes gold in it, so the editor learns nothing from the corpus."""

    def __init__(self, team: Team, task: Task, every: int) -> None:
        self.team, self.task = team, task
        chosen = read_file(corpus(task.file))[::every]
        trees = [tree for tree in chosen if not cuts_a_character(tree)]
        self.left_out, self.unfinished = len(chosen) - len(trees), 0
        team.load([tree.text for tree in trees], keep_handles=True)
        preannotate(team.db, team.project)
        self.tweets = list(team.tweets)
        self.gold = {tweet.id: tree for tweet, tree in zip(self.tweets, trees, strict=True)}
        self.script, self.typist = team.member("script"), team.member("typist")
        self.waived_rules: dict[str, set[str]] = {"script": set(), "typist": set()}

    def finish(self, desk: Desk) -> ScriptedAnnotator:
        waived_rules = self.waived_rules[desk.actor.person.name]
        annotator = ScriptedAnnotator(desk, self.gold[desk.tweet.id], self.task.columns, waived_rules)
        try:
            annotator.finish()
        except (UserError, RuntimeError, ValueError) as error:
            self.team.db.rollback()
            self.unfinished += 1
            print(f"Not finished: {desk.tweet.text}\n  {error}", file=sys.stderr)
        return annotator

    def count_keys(self, tweets: list[Tweet]) -> Counter[str]:
        keys: Counter[str] = Counter()
        for tweet in tweets:
            keys += self.finish(DirectDesk(self.team, self.script, tweet)).keys
        return keys

    def replay(self, page: Page, count: int) -> int:
        """Finish tweets as the queue hands them out. Gives the number that are stored as gold has them."""
        by_id, shown, right = {str(tweet.id): tweet for tweet in self.tweets}, "", 0
        for _ in range(count):
            editor = page.locator(f'#editor[data-tweet]:not([data-tweet=""]):not([data-tweet="{shown}"])')
            shown = str(editor.get_attribute("data-tweet"))
            annotator = self.finish(BrowserDesk(self.team, self.typist, by_id[shown], page))
            right += annotator.is_right() and annotator.desk.view["state"] == "submitted"
        return right


@contextmanager
def editor_in_chromium(campaign: Campaign) -> Iterator[Page]:
    accounts.set_password(campaign.typist.person, PASSWORD)
    campaign.team.db.commit()
    with Server("serve", "--no-worker") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        sign_in(page, server, "typist")
        page.add_init_script(path=_STOPWATCH)
        page.goto(f"{server.address}/projects/{campaign.team.project.id}/annotate")
        yield page


def replay(figures: Figures, campaign: Campaign, count: int) -> None:
    with editor_in_chromium(campaign) as page:
        right = campaign.replay(page, count)
        # The last tweet's time is taken once the next one is drawn.
        page.wait_for_function("count => times.fetchedAhead.length + times.fromQueue.length >= count", arg=count)
        times = page.evaluate("times")
    figures.add("  replayed in Chromium and stored as gold has them", right, least=count)
    figures.add("  key press to repaint, 95th percentile, ms", p95(times["key"]), most=50)
    figures.add("  submit to next tweet drawn, from the queue, 95th percentile, ms", p95(times["fromQueue"]), most=100)
    figures.add("    when it was fetched ahead, ms", p95(times["fetchedAhead"]), most=100)


def measure(figures: Figures, task: Task, *, every: int, replayed: int, posts: int) -> None:
    with fresh_team() as (first, folder):
        campaign = Campaign(Team(first.db, task.scheme, task.scheme), task, every)
        words = sum(len(tree.words) for tree in campaign.gold.values())
        figures.add(f"{task.name} under `{task.scheme}`: words in {len(campaign.tweets):,} trees", words)
        # The queue hands out tweets that another annotator has done, and then new ones. The replay gets some of each.
        keys = campaign.count_keys(campaign.tweets[: replayed // 2])
        if replayed:
            campaign.team.load(write_posts(folder / "posts.txt", posts))
            replay(figures, campaign, replayed)
        keys += campaign.count_keys(campaign.tweets[replayed // 2 :])
    figures.add("  trees left out, as gold cuts a character in two", campaign.left_out)
    figures.add("  trees that the keys did not finish", campaign.unfinished, most=0)
    figures.add("  keys for 100 words", 100 * keys.total() / words, most=task.most_keys)
    for purpose, count in keys.most_common():
        figures.add(f"    {purpose}", 100 * count / words)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--every", type=int, help="take only every so many trees")
    parser.add_argument("--replay", type=int, help="how many trees to replay in Chromium: 4 or more, or 0")
    parser.add_argument("--scheme", choices=[task.scheme for task in TASKS], help="only this one")
    options, figures = parser.parse_args(), Figures()
    every, replayed, posts = (40, 4, 200) if options.quick else (1, 100, 100_000)
    for task in (task for task in TASKS if options.scheme in (None, task.scheme)):
        count = replayed if options.replay is None else options.replay
        measure(figures, task, every=options.every or every, replayed=count, posts=posts)
    figures.exit()


if __name__ == "__main__":
    main()
