"""Fifty annotators who each edit once a second, while a pre-annotation job and an import run."""

import http.client
import json
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

from sqlalchemy import func, select

from benchmarks.parts.harness import Figures, arguments, p95
from benchmarks.parts.sample_projects import fresh_team, write_posts
from testkit.database_servers import running_postgresql, wait_until
from testkit.served import Server
from treecreeper.annotator.auth import api_tokens
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.tables import Annotation, Revision, Tweet, new_key

ANNOTATORS, EDITS_A_TWEET = 50, 8


class Annotator:
    def __init__(self, port: int, token: str, seed: int) -> None:
        self.connection, self.chance = http.client.HTTPConnection("127.0.0.1", port, timeout=120), random.Random(seed)
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.times: list[float] = []
        self.confirmed: list[str] = []
        self.errors = 0
        self.tree: Any = None

    def post(self, path: str, body: object) -> Any:
        self.connection.request("POST", f"/api/projects/1/{path}", json.dumps(body).encode(), self.headers)
        reply = self.connection.getresponse()
        answer = json.load(reply)
        self.errors += reply.status != 200
        return answer if reply.status == 200 else None

    def take_next(self) -> None:
        self.tree = self.post("next/annotate", {})["state"]

    def edit(self, change: dict[str, Any]) -> None:
        tree, start = self.tree, time.perf_counter()
        body = {"id": new_key(), "tab": "load", "seen": tree["revision"], "start": tree["start"], "change": change}
        if answer := self.post(f"tweets/{tree['tweet']['id']}/{tree['layer']}/edits", body):
            self.tree = answer
            self.confirmed.append(body["id"])
        self.times.append(time.perf_counter() - start)

    def next_change(self) -> dict[str, Any]:
        """One of the model's suggestions that makes no cycle, or else another tag."""
        words = self.tree["words"]
        for number, head, deprel, upos, _ in self.tree["suggestions"]:
            above = head
            while above and above != number:
                above = words[above - 1]["head"]
            if not above:
                anchor = words[head - 1]["anchor"] if head else "root"
                return {
                    "type": "set",
                    "word": words[number - 1]["anchor"],
                    "head": anchor,
                    "cells": {"deprel": deprel, "upos": upos},
                }
        return {"type": "set", "word": self.chance.choice(words)["anchor"], "cells": {"upos": "NOUN"}}

    def work(self, seconds: int) -> None:
        start, turn = time.monotonic() + self.chance.random(), self.chance.randrange(EDITS_A_TWEET)
        for second in range(seconds):
            time.sleep(max(0, start + second - time.monotonic()))
            if (second + turn) % EDITS_A_TWEET:
                self.edit(self.next_change())
                continue
            clean = not any(flag["severity"] == "error" for flag in self.tree["flags"])
            self.edit({"type": "submit"} if clean else {"type": "skip", "reason": "it has errors"})
            self.take_next()


def run(figures: Figures, name: str, database_url: str, size: int, seconds: int, processes: int) -> None:
    with fresh_team(database_url) as (team, folder), ExitStack() as stack:
        team.load(write_posts(folder / "posts.txt", size))
        more = write_posts(folder / "more.txt", 3 * size, first=size)
        tokens = [api_tokens.issue(team.db, team.member(f"a{n}").user, "load") for n in range(ANNOTATORS)]
        jobs.submit(team.db, team.project, jobs.PREANNOTATE)
        team.db.commit()
        servers = [stack.enter_context(Server("serve", "--no-worker" if n else "--worker")) for n in range(processes)]

        def progress() -> tuple[int, ...]:
            counts = select(func.count(Annotation.id)).filter_by(layer="model"), select(func.max(Tweet.id))
            return tuple(team.db.scalar(count) or 0 for count in counts)

        wait_until(lambda: progress()[0] >= ANNOTATORS * (1 + seconds // EDITS_A_TWEET), seconds=600)
        people = [Annotator(servers[n % processes].port, token, n) for n, token in enumerate(tokens)]
        for person in people:
            person.take_next()
        importer = stack.enter_context(subprocess.Popen([sys.executable, "-m", "treecreeper", "import", "birds", more]))
        stack.callback(importer.kill)
        wait_until(lambda: progress()[1] > size)
        before = progress()
        with ThreadPoolExecutor(ANNOTATORS) as pool:
            list(pool.map(lambda person: person.work(seconds), people))
        times, confirmed = (
            [t for each in people for t in each.times],
            {key for each in people for key in each.confirmed},
        )
        stored = set(team.db.scalars(select(Revision.operation_id).where(Revision.operation_id.is_not(None))))
        figures.add(f"{name}: 95th percentile of {len(times):,} edits, ms", 1000 * p95(times), most=100)
        figures.add("  median, ms", 1000 * sorted(times)[len(times) // 2])
        figures.add("  errors", sum(person.errors for person in people), most=0)
        figures.add("  confirmed edits that are not in the database", len(confirmed - stored), most=0)
        for what, then, now in zip(("pre-annotated", "imported"), before, progress(), strict=True):
            figures.add(f"  tweets {what} meanwhile", now - then, least=1)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--processes", type=int, default=2, help="web processes to share the annotators among")
    options, figures = parser.parse_args(), Figures()
    shape = (10_000, 8, options.processes) if options.quick else (100_000, 40, options.processes)
    run(figures, "SQLite", "", *shape)
    with running_postgresql(durable=True) as new_database:
        run(figures, "PostgreSQL", new_database(), *shape)
    figures.exit()


if __name__ == "__main__":
    main()
