"""Fifty annotators who each edit once a second, while a pre-annotation job and an import run."""

import http.client
import json
import random
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, NamedTuple

from sqlalchemy import func, select

from benchmarks.parts.harness import Figures, arguments, p95
from benchmarks.parts.sample_projects import fresh_team, write_posts
from testkit.database_servers import running_postgresql, wait_until
from testkit.served import Server
from testkit.support import Team
from treecreeper.annotator.auth import api_tokens
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.tables import Annotation, Revision, Tweet, new_key

ANNOTATORS = 50
EDITS_A_TWEET = 8
# Tweets a second. Edits must not be quick only because the bulk work has all but stopped.
LEAST_PREANNOTATED = 100
LEAST_IMPORTED = 1000
# The import must last the whole run, so it gets this many tweets for each second.
_TO_IMPORT_A_SECOND = 15_000


class Annotator:
    def __init__(self, port: int, token: str, seed: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.chance = random.Random(seed)
        self.edit_seconds: list[float] = []
        self.next_tweet_seconds: list[float] = []
        self.confirmed: list[str] = []
        self.errors = 0
        self.tree = self.post("next/annotate", {})["state"]

    def post(self, path: str, body: object) -> Any:
        self.connection.request("POST", f"/api/projects/1/{path}", json.dumps(body).encode(), self.headers)
        reply = self.connection.getresponse()
        answer = json.load(reply)
        if reply.status != 200:
            self.errors += 1
            return None
        return answer

    def take_next(self) -> None:
        start = time.perf_counter()
        if answer := self.post("next/annotate", {}):
            self.tree = answer["state"]
        self.next_tweet_seconds.append(time.perf_counter() - start)

    def edit(self, change: dict[str, Any]) -> None:
        tree = self.tree
        body = {"id": new_key(), "tab": "load", "seen": tree["revision"], "start": tree["start"], "change": change}
        start = time.perf_counter()
        if answer := self.post(f"tweets/{tree['tweet']['id']}/{tree['layer']}/edits", body):
            self.tree = answer
            self.confirmed.append(body["id"])
        self.edit_seconds.append(time.perf_counter() - start)

    def makes_cycle(self, number: int, head: int) -> bool:
        while head and head != number:
            head = self.tree["words"][head - 1]["head"]
        return head == number

    def next_change(self) -> dict[str, Any]:
        """One of the model's suggestions that makes no cycle, or else another tag."""
        anchors = ["root", *(word["anchor"] for word in self.tree["words"])]
        for number, head, deprel, upos, *_ in self.tree["suggestions"]:
            if not self.makes_cycle(number, head):
                cells = {"deprel": deprel, "upos": upos}
                return {"type": "set", "word": anchors[number], "head": anchors[head], "cells": cells}
        return {"type": "set", "word": self.chance.choice(anchors[1:]), "cells": {"upos": "NOUN"}}

    def work(self, seconds: int) -> None:
        # People neither edit nor finish their tweets in step with each other.
        start = time.monotonic() + self.chance.random()
        edits_before = self.chance.randrange(EDITS_A_TWEET)
        for second in range(seconds):
            time.sleep(max(0, start + second - time.monotonic()))
            if (edits_before + second) % EDITS_A_TWEET:
                self.edit(self.next_change())
                continue
            clean = not any(flag["severity"] == "error" for flag in self.tree["flags"])
            self.edit({"type": "submit"} if clean else {"type": "skip", "reason": "it has errors"})
            self.take_next()


class BulkProgress(NamedTuple):
    preannotated: int
    tweets: int
    time: float


def bulk_progress(team: Team) -> BulkProgress:
    preannotated = team.db.scalar(select(func.count(Annotation.id)).filter_by(layer="model"))
    tweets = team.db.scalar(select(func.max(Tweet.id)))
    return BulkProgress(preannotated or 0, tweets or 0, time.monotonic())


def report_annotators(figures: Figures, team: Team, people: list[Annotator]) -> None:
    edits = [taken for person in people for taken in person.edit_seconds]
    next_tweets = [taken for person in people for taken in person.next_tweet_seconds]
    confirmed = {key for person in people for key in person.confirmed}
    stored = set(team.db.scalars(select(Revision.operation_id).where(Revision.operation_id.is_not(None))))
    figures.add(f"  {len(edits):,} edits, 95th percentile, ms", 1000 * p95(edits), most=100)
    figures.add("    median, ms", 1000 * statistics.median(edits))
    figures.add(f"  {len(next_tweets):,} next tweets, 95th percentile, ms", 1000 * p95(next_tweets), most=200)
    figures.add("    median, ms", 1000 * statistics.median(next_tweets))
    figures.add("  errors", sum(person.errors for person in people), most=0)
    figures.add("  confirmed edits that are not in the database", len(confirmed - stored), most=0)


def run(figures: Figures, database_url: str, size: int, seconds: int, processes: int) -> None:
    to_import = seconds * _TO_IMPORT_A_SECOND
    with fresh_team(database_url) as (team, folder), ExitStack() as stack:
        team.load(write_posts(folder / "posts.txt", size))
        more = write_posts(folder / "more.txt", to_import, first=size)
        tokens = [api_tokens.issue(team.db, team.member(f"a{n}").user, "load") for n in range(ANNOTATORS)]
        jobs.submit(team.db, team.project, jobs.PREANNOTATE)
        team.db.commit()
        servers = [stack.enter_context(Server("serve", "--no-worker" if n else "--worker")) for n in range(processes)]
        tweets_needed = ANNOTATORS * (1 + seconds // EDITS_A_TWEET)
        wait_until(lambda: bulk_progress(team).preannotated >= tweets_needed, seconds=600)
        people = [Annotator(servers[n % processes].port, token, n) for n, token in enumerate(tokens)]
        importer = stack.enter_context(subprocess.Popen([sys.executable, "-m", "treecreeper", "import", "birds", more]))
        stack.callback(importer.kill)
        wait_until(lambda: bulk_progress(team).tweets > size)

        before = bulk_progress(team)
        with ThreadPoolExecutor(ANNOTATORS) as pool:
            list(pool.map(lambda person: person.work(seconds), people))
        after = bulk_progress(team)
        still_running = [bool(jobs.active(team.db, team.project)), importer.poll() is None]

        report_annotators(figures, team, people)
        elapsed = after.time - before.time
        preannotated, imported = after.preannotated - before.preannotated, after.tweets - before.tweets
        figures.add("  pre-annotated meanwhile, tweets a second", preannotated / elapsed, least=LEAST_PREANNOTATED)
        figures.add("  imported meanwhile, tweets a second", imported / elapsed, least=LEAST_IMPORTED)
        figures.add("  of these two, still running at the end", sum(still_running), least=2)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--processes", type=int, default=2, help="web processes to share the annotators among")
    options = parser.parse_args()
    figures = Figures()
    size, seconds = (20_000, 8) if options.quick else (100_000, 40)
    print("SQLite", flush=True)
    run(figures, "", size, seconds, options.processes)
    print("PostgreSQL", flush=True)
    with running_postgresql(durable=True) as new_database:
        run(figures, new_database(), size, seconds, options.processes)
    figures.exit()


if __name__ == "__main__":
    main()
