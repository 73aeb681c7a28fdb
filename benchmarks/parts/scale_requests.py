"""Every page and API call of scale.py, with its time and the work that it gives the database."""

import io
import resource
import statistics
import sys
from typing import Any

from sqlalchemy import event, func, select

from benchmarks.parts.harness import Figures, seconds
from benchmarks.parts.scale_commands import REWRITE
from testkit.support import PASSWORD, Team, signed_in_client
from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.imports import importing
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.home import home_of
from treecreeper.annotator.store.tables import Annotation, Rewrite, new_key
from treecreeper.annotator.team import people
from treecreeper.annotator.treebank import tweets
from treecreeper.app import create_app
from treecreeper.app.charts import chart

# For each everyday request, thousands of steps of SQLite's virtual machine. Unlike a time, this has no noise.
Work = dict[str, int]
_STEPS = 1000
# Differences among fewer thousands than this say nothing of growth.
_FEWEST = 20
# Searches, sweeps, reports and downloads read a whole layer by their nature.
WHOLE_LAYER = {
    *("search.page", "api.search", "rewrites.preview", "tweets.index text=zq", "word_order.page"),
    *("conventions.sweep", "conventions.statistics", "conventions.change_scheme", "models.train", "api.agreement"),
    *("exports.trees", "exports.archive", "api.export_trees", "releases.archive", "api.download_release"),
}
FILTERS = ["person=2", "mark=flagged", "mark=disputed", "mark=scrambled", "split=test&status=ready"]
# These searches and reports may grow with what they look through, but must be as quick as an everyday page.
GROWING = {"rewrites.show", "releases.compare", *(f"tweets.index {each}" for each in FILTERS)}
VALUES: dict[str, dict[str, Any]] = {"models.curve": {"kind": "loss"}, "aids.download": {"status": 400}}
QUERIES = {
    "tweets.index": ["", "status=gold", "batch=2", "text=zq", *FILTERS],
    "projects.overview": ["", "batch=1"],
    "search.page": ["q=love"],
    "api.search": ["q=love"],
    "agreement.examples": ["aspect=tag&one=NOUN&other=NOUN"],
    "releases.compare": ["old=1&new=1"],
}


class Requests:
    def __init__(self, figures: Figures, team: Team) -> None:
        self.figures, self.team, self.app = figures, team, create_app(home := home_of(team.db))
        self.app.config["WTF_CSRF_ENABLED"] = False
        team.lead.user.is_admin = True
        accounts.set_password(team.lead.user, PASSWORD)
        team.db.commit()
        self.client, self.work, self.steps = signed_in_client(self.app, team.lead.user), Work(), 0
        self.rules = {rule.endpoint: rule for rule in self.app.url_map.iter_rules() if rule.endpoint != "static"}
        self.untimed = {(name, verb) for name, rule in self.rules.items() for verb in {"GET", "POST"} & rule.methods}
        self.values: dict[str, Any] = dict.fromkeys(["project_id", "tweet_id", "number", "release_id", "rewrite_id"], 1)
        self.values |= {"layer": "gold", "kind": "json", "aid": "detector"}
        event.listen(
            home.engine, "checkout", lambda connection, *_: connection.set_progress_handler(self._count, _STEPS)
        )

    def _count(self) -> None:
        self.steps += 1

    def _call(
        self, verb: str, endpoint: str, values: dict[str, Any], query: str = "", note: str = "", **sent: Any
    ) -> Any:
        given = {name: (self.values | values)[name] for name in self.rules[endpoint].arguments}
        path = self.app.url_map.bind("localhost").build(endpoint, given, verb) + f"?{query}" * bool(query)
        kinds, answers, times = {endpoint, f"{endpoint} {query}"}, [], []
        bulk = bool(kinds & WHOLE_LAYER) or endpoint.startswith("agreement.")
        # The first call of a page also compiles its template.
        for _ in range(3 if verb == "GET" and not bulk else 1):
            self.steps = 0
            times.append(seconds(lambda: answers.append(self.client.open(path, method=verb, **sent))))
        if answers[-1].status_code not in ([values["status"]] if "status" in values else [200, 303]):
            sys.exit(f"{verb} {path} gave {answers[-1].status}: {answers[-1].text[-600:]}")
        name = " ".join(filter(None, [verb, endpoint, query, note]))
        self.figures.add(f"  {name[:60]}, ms", 1000 * statistics.median(times), most=None if bulk else 200)
        if not bulk and not kinds & GROWING:
            self.work[name] = max(self.steps, _FEWEST)
        self.untimed.discard((endpoint, verb))
        self.team.db.expire_all()
        return answers[-1]

    def form(self, endpoint: str, data: dict[str, Any] | None = None, note: str = "", **values: Any) -> Any:
        return self._call("POST", endpoint, values, note=note, data=data)

    def json(self, endpoint: str, body: object, note: str = "", **values: Any) -> Any:
        return self._call("POST", endpoint, values, note=note, json=body).json

    def _pages(self) -> None:
        team = self.team
        job = jobs.submit(team.db, team.project, jobs.SCORE)
        token = people.invite(team.db, team.lead, Role.VIEWER)
        team.db.commit()
        with self.app.test_request_context():
            drawing = chart("lines", ["a", "b"], {"LAS": [80, 81]}, "%").rpartition("/")[2]
        batch = self.form("api.preview_import", {"pasted": "one more post"}).json["batch"]
        self.values |= {"job_id": job.id, "batch_id": batch, "token": token, "data": drawing}
        for endpoint, rule in self.rules.items():
            for query in QUERIES.get(endpoint, [""]) if "GET" in rule.methods else ():
                self._call("GET", endpoint, VALUES.get(endpoint, {}), query)

    def _editor(self) -> None:
        team, lead = self.team, self.client
        self.json("editor_api.next_to_adjudicate", {})
        for order in ("useful", "random", "imported"):
            team.configure(order=order)
            self.client = signed_in_client(self.app, team.member(order).user)
            tree = self.json("editor_api.next_to_annotate", {}, order)["state"]
        at = {"tweet_id": tree["tweet"]["id"], "layer": tree["layer"]}
        lemma = {"type": "set", "word": tree["words"][0]["anchor"], "cells": {"lemma": "x"}}
        for change in (lemma, {"type": "skip", "reason": "x"}):
            self.json(
                "editor_api.edit", {"id": new_key(), "tab": "t", "seen": 0, "change": change}, change["type"], **at
            )
        self.json("editor_api.comment", {"id": new_key(), "body": "why?"}, **at)
        self.client = lead
        self.json("editor_api.review", {"verdict": "accept", "seen": 1}, layer=team.member("first").own_layer)
        self.json("editor_api.manage", {"action": "move", "split": "dev"}, "move", **at | {"layer": "model"})
        redaction = {"action": "redact", "seen": tree["tweet"]["text"], "text": f"NAME {tree['tweet']['text']}"}
        self.json("editor_api.manage", redaction, "redact", **at | {"layer": "model"})

    def _imports(self) -> None:
        db, project = self.team.db, self.team.project
        self.json("api.confirm_import", {})
        for ending in ("imports.discard", "imports.confirm"):
            self.form("imports.upload", {"pasted": "owls hoot\nlarks sing"})
            batch = importing.waiting(db, project).id
            self.form("imports.judge", {"tweet": 1, "verdict": "keep"}, batch_id=batch)
            self.form(ending, batch_id=batch)
        self.form("imports.take_back", note="of two posts", batch_id=batch)
        self.form("imports.take_down", {"pasted": f"t{db.scalar(select(func.max(Annotation.tweet_id)))}"})
        self.form("imports.preannotate")

    def _conventions(self) -> None:
        project = self.team.project
        self.form(
            "conventions.change_scheme", {"source": project.scheme_source, "seen": tweets.digest(project.scheme_source)}
        )
        self.form("conventions.audit")
        self.form("conventions.dismiss", suspect_id=1)
        self.form("word_order.page")
        self.form("rewrites.preview", {"q": REWRITE, "layers": "gold"})
        self.form("rewrites.act", {"action": "apply"}, rewrite_id=self.team.db.scalar(select(func.max(Rewrite.id))))
        self.form("exports.link", {"convert": "postwita", "name": "second"})
        self.form("releases.make", {"version": "2"})
        self.json("api.cancel_job", {}, job_id=jobs.recent(self.team.db, project, 1)[0].id)
        self.form("releases.try_again", {"version": "3"}, release_id=2)
        self.json("api.cancel_job", {}, job_id=jobs.recent(self.team.db, project, 1)[0].id)
        self.json("api.make_release", {"version": "4"})

    def _models(self) -> None:
        """The files that are uploaded are refused, since reading a model takes what its size demands."""
        self.client.post("/api/parse", json={"texts": ["the first call loads the model"]})
        self.json("api.parse", {"texts": ["owls hoot at night"]})
        self.form("parsing.page", {"text": "owls hoot at night"})
        self.form("models.train", {"start": "fast", "action": "check"}, "check")
        self.form("models.score")
        self.form("models.steer", action="cancel")
        self.form("models.promote")
        self.form("models.roll_back", status=400)
        self.form("models.upload", {"model": (io.BytesIO(b"x"), "x.zip")}, status=400)
        self.form("aids.train", {"kind": "detector"})
        self.form("aids.upload", {"aid": (io.BytesIO(b"x"), "x")}, status=400)
        self.form("aids.remove", {"kind": "detector"}, status=400)

    def _team(self) -> None:
        person = self.team.member("useful").user_id
        self.form("projects.create", {"name": "new"})
        self.form("projects.change_settings", {"annotators": 3})
        self.form("projects.accept_in_bulk", {"kind": "unanimous"})
        self.form("people.add", {"name": "useful", "role": "annotator"})
        self.form("people.invite", {"role": "annotator"})
        self.form("people.assign", {"batch": 1, "user": person})
        self.form("people.reset", user_id=person)
        self.form("people.change", {"role": "viewer"}, user_id=person)
        self.form("auth.make_token", {"name": "script"})
        self.form("auth.revoke_token", token_id=1)
        self.form("auth.account", {"old_password": PASSWORD, "password": PASSWORD})
        self.form("auth.link")
        self.form("auth.sign_out")
        self.form("auth.sign_in", {"name": "lead", "password": PASSWORD})

    def run(self) -> None:
        for part in (self._pages, self._editor, self._imports, self._conventions, self._models, self._team):
            part()
        self.figures.add(
            "  peak memory of the app so far, MB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        )
        if self.untimed:
            sys.exit(f"These requests were not timed: {sorted(self.untimed)}.")
