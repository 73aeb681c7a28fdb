"""Times every page, API call and command in projects of 1,000, 100,000 and 1,000,000 tweets.

A tenth of each project has gold trees, and a hundredth has two annotators.
"""

import logging
import os
import resource
import statistics
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from harness import Figures, arguments, command, seconds
from scenes import distinct_trees, fresh_team, write_posts, write_trees
from support import TINY_RECIPE, Team, signed_in_client

from treecreeper.annotator import jobs, preannotation
from treecreeper.annotator.home import home_of
from treecreeper.annotator.tables import new_key
from treecreeper.app import create_app

# These read a whole layer by their nature. Search, sweep and report have targets in their own benchmarks.
WHOLE_LAYER = ("/agreement", "/statistics", "/sweep", "/word-order", "/trees", ".zip", "/zip", "q=", "text=")
QUERIES = {
    "tweets.index": [
        "",
        "status=gold",
        "split=test&status=ready",
        "person=2",
        "batch=2",
        "mark=flagged",
        "mark=disputed",
        "text=zq",
    ],
    "projects.overview": ["", "batch=1"],
    "search.page": ["", "q=love"],
    "api.search": ["q=love"],
    "agreement.examples": ["aspect=tag&one=NOUN&other=NOUN"],
    "releases.compare": ["old=1&new=1"],
}
REQUEST = "pattern { X [form=lol, upos=INTJ] } commands { X.lemma = laugh }"


def timed_commands(figures: Figures, *lines: list[Any]) -> None:
    for words in lines:
        taken, memory = command(*words)
        shown = " ".join(word.name if isinstance(word, Path) else str(word) for word in words)
        figures.add(f"  {shown[:48]} ({memory:,.0f} MB), s", taken)


def pages(app: Any, values: dict[str, object]) -> Iterator[str]:
    """Every GET route. One with an argument that has no value here fails."""
    addresses = app.url_map.bind("localhost")
    for rule in app.url_map.iter_rules():
        if (
            "GET" in rule.methods
            and rule.endpoint not in ("static", "auth.link")
            and not rule.endpoint.startswith("charts")
        ):
            own = values | ({"kind": "loss"} if rule.endpoint == "models.curve" else {})
            path = addresses.build(rule.endpoint, {name: own[name] for name in rule.arguments}, "GET")
            yield from (f"{path}?{query}".rstrip("?") for query in QUERIES.get(rule.endpoint, [""]))


def timed_requests(figures: Figures, team: Team) -> None:
    app, job = create_app(home_of(team.db)), jobs.submit(team.db, team.project, jobs.SCORE)
    team.db.commit()
    app.config["WTF_CSRF_ENABLED"] = False
    client, answers = signed_in_client(app, team.lead.user), []

    def call(path: str, body: object = None) -> float:
        taken = seconds(lambda: answers.append(client.post(path, json=body) if body is not None else client.get(path)))
        assert answers[-1].status_code == 200, (path, answers[-1].text[:300])
        return 1000 * taken

    batch = client.post("/api/projects/1/imports", data={"pasted": "one more post"}).json["batch"]
    ids = dict.fromkeys(["project_id", "tweet_id", "number", "release_id", "rewrite_id"], 1)
    for path in pages(app, ids | {"job_id": job.id, "batch_id": batch, "layer": "gold", "kind": "json"}):
        bulk = any(sign in path for sign in WHOLE_LAYER)
        # The first call of a page also compiles its template.
        taken = call(path) if bulk else statistics.median(call(path) for _ in range(3))
        figures.add(f"  GET {path[:56]}, ms", taken, most=None if bulk else 200)
    figures.add("  POST next/adjudicate, ms", call("/api/projects/1/next/adjudicate", {}), most=200)
    lead = client
    for order in ("useful", "random", "imported"):
        team.configure(order=order)
        client = signed_in_client(app, team.member(order).user)
        figures.add(f"  POST next/annotate, {order} order, ms", call("/api/projects/1/next/annotate", {}), most=200)
    tree = answers[-1].json["state"]
    path = f"/api/projects/1/tweets/{tree['tweet']['id']}/{tree['layer']}"
    for change in (
        {"type": "set", "word": tree["words"][0]["anchor"], "cells": {"lemma": "x"}},
        {"type": "skip", "reason": "x"},
    ):
        body = {"id": new_key(), "tab": "t", "seen": 0, "change": change}
        figures.add(f"  POST edits: {change['type']}, ms", call(f"{path}/edits", body), most=200)
    figures.add("  POST comments, ms", call(f"{path}/comments", {"id": new_key(), "body": "why?"}), most=200)
    client = lead
    figures.add("  POST imports: confirm, ms", call(f"/api/projects/1/imports/{batch}", {}), most=200)
    call("/api/parse", {"texts": ["the first call loads the model"]})
    figures.add("  POST parse, ms", call("/api/parse", {"texts": ["owls hoot at night"]}), most=200)
    figures.add("  peak memory of the app so far, MB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def run(figures: Figures, size: int) -> None:
    print(f"{size:,} tweets", flush=True)
    with fresh_team() as (team, folder):
        gold, posts = (
            write_trees(folder / "gold.conllu", size // 10),
            write_posts(folder / "posts.txt", size - size // 10),
        )
        timed_commands(figures, ["import", "birds", gold], ["import", "birds", posts])
        for name in ("first", "second"):
            team.load(list(islice(distinct_trees(size), size // 100)), layer=name)
        preannotation.preannotate(team.db, team.project, within=(0, 100))
        preannotation.preannotate(team.db, team.project, within=(size // 10, size // 10 + 100))
        timed_commands(
            figures,
            ["export", "birds"],
            ["check", "--project", "birds"],
            ["search", "love", "--project", "birds", "--count"],
            ["statistics", "--project", "birds"],
            ["agreement", "--project", "birds"],
            ["rewrite", "preview", "birds", REQUEST],
            ["rewrite", "apply", "birds", 1],
            ["rewrite", "undo", "birds", 1],
            ["release", "birds", "--version", "1", "--leave-out", "--out", folder / "release"],
            ["releases", "compare", "birds", "1", "1"],
            ["evaluate", gold, gold],
            ["convert", gold, "--to", "postwita"],
        )
        timed_requests(figures, team)
        timed_commands(figures, ["takedown", "birds", "t5"], ["backup", folder / "backup.zip"])
        if size <= 100_000:
            timed_commands(
                figures,
                ["parse", posts],
                ["train", "--project", "birds", "--recipe", TINY_RECIPE],
                ["audit", "birds"] if size <= 1000 else ["model", "list", "birds"],
                ["preannotate", "birds"],
            )
        os.environ["TREECREEPER_HOME"] = str(folder / "restored")
        timed_commands(figures, ["restore", folder / "backup.zip"])


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000, 1_000_000])
    options, figures = parser.parse_args(), Figures()
    logging.disable(logging.WARNING)
    figures.add("--help, s", min(command("--help")[0] for _ in range(3)), most=0.3)
    for size in [1000] if options.quick else options.sizes:
        run(figures, size)
    figures.exit()


if __name__ == "__main__":
    main()
