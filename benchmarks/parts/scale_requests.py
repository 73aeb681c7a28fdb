"""Every page and API call of scale.py, each doing its real work."""

import io
import resource
import sys
from pathlib import Path

from sqlalchemy import func, select

from benchmarks.parts.harness import Figures
from benchmarks.parts.request_timer import Cost, RequestTimer, Steps
from benchmarks.parts.scale_commands import REWRITE
from testkit.support import PASSWORD, Team
from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.imports import importing
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.tables import Annotation, Rewrite, new_key
from treecreeper.annotator.team import people
from treecreeper.annotator.treebank import tweets
from treecreeper.app.charts import chart

# Searches, sweeps, reports and downloads read a whole layer by their nature.
WHOLE_LAYER = [
    *("search.page", "api.search", "rewrites.preview", "tweets.index text=zq", "word_order.page"),
    *("conventions.sweep", "conventions.statistics", "conventions.change_scheme", "models.train", "api.agreement"),
    *("exports.trees", "exports.archive", "api.export_trees", "releases.archive", "api.download_release"),
]
FILTERS = ["person=2", "mark=flagged", "mark=disputed", "mark=scrambled", "split=test&status=ready"]
# These may grow with what they count or look through, but must be as quick as an everyday page.
GROWING = [
    "projects.index",
    "projects.overview",
    "rewrites.show",
    "releases.compare",
    *(f"tweets.index {each}" for each in FILTERS),
]
QUERIES = {
    "tweets.index": ["", "status=gold", "batch=2", "text=zq", *FILTERS],
    "projects.overview": ["", "batch=1"],
    "search.page": ["q=love"],
    "api.search": ["q=love"],
    "agreement.examples": ["aspect=tag&one=NOUN&other=NOUN"],
    "releases.compare": ["old=1&new=1"],
}
TIMED_WITH_MODELS = ("models.archive", "models.curve", "aids.download")


class Requests(RequestTimer):
    def __init__(self, figures: Figures, team: Team, detector: Path) -> None:
        team.lead.user.is_admin = True
        accounts.set_password(team.lead.user, PASSWORD)
        team.db.commit()
        super().__init__(figures, team, dict.fromkeys(GROWING, Cost.GROWING))
        reports = [endpoint for endpoint in self.routes if endpoint.startswith("agreement.")]
        self.costs |= dict.fromkeys(WHOLE_LAYER + reports, Cost.WHOLE_LAYER)
        self.detector = detector
        self.path_values = dict.fromkeys(["project_id", "tweet_id", "number", "release_id", "rewrite_id"], 1)
        self.path_values |= {"layer": "gold", "kind": "json"}

    def _pages(self) -> None:
        team = self.team
        job = jobs.submit(team.db, team.project, jobs.SCORE)
        token = people.invite(team.db, team.lead, Role.VIEWER)
        team.db.commit()
        with self.app.test_request_context():
            chart_address = chart("lines", ["a", "b"], {"LAS": [80, 81]}, "%")
        batch = self.form("api.preview_import", {"pasted": "one more post"}).get_json()["batch"]
        self.path_values |= {"job_id": job.id, "batch_id": batch, "token": token, "data": chart_address.split("/")[-1]}
        for endpoint, route in self.routes.items():
            if "GET" in route.methods and endpoint not in TIMED_WITH_MODELS:
                for query in QUERIES.get(endpoint, [""]):
                    self.get(endpoint, query)

    def _editor(self) -> None:
        team = self.team
        self.json("editor_api.next_to_adjudicate", {})
        for order in ("useful", "random", "imported"):
            team.configure(order=order)
            self.sign_in(team.member(order).user)
            tree = self.json("editor_api.next_to_annotate", {}, order)["state"]
        tweet = tree["tweet"]
        own_tree = {"tweet_id": tweet["id"], "layer": tree["layer"]}
        set_lemma = {"type": "set", "word": tree["words"][0]["anchor"], "cells": {"lemma": "x"}}
        for change in (set_lemma, {"type": "skip", "reason": "x"}):
            operation = {"id": new_key(), "tab": "t", "seen": 0, "change": change}
            self.json("editor_api.edit", operation, change["type"], **own_tree)
        self.json("editor_api.comment", {"id": new_key(), "body": "why?"}, **own_tree)

        self.sign_in(team.lead.user)
        self.json("editor_api.review", {"verdict": "accept", "seen": 1}, layer=team.member("first").own_layer)
        move = {"action": "move", "split": "dev"}
        redact = {"action": "redact", "seen": tweet["text"], "text": f"NAME {tweet['text']}"}
        for action in (move, redact):
            self.json("editor_api.manage", action, action["action"], tweet_id=tweet["id"], layer="model")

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
        same_scheme = {"source": project.scheme_source, "seen": tweets.key_of(project.scheme_source)}
        self.form("conventions.change_scheme", same_scheme)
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
        self.client.post("/api/parse", json={"texts": ["the first call loads the model"]})
        self.json("api.parse", {"texts": ["owls hoot at night"]})
        self.form("parsing.page", {"text": "owls hoot at night"})
        self.form("models.train", {"start": "fast", "action": "check"}, "check")
        self.form("models.score")
        self.form("models.steer", action="cancel")
        self.get("models.curve", kind="loss")
        model = self.get("models.archive").data
        self.form("models.upload", {"model": (io.BytesIO(model), "model.zip")})
        self.form("models.promote", number=2)
        self.form("models.roll_back")
        self.form("aids.train", {"kind": "detector"})
        self.form("aids.upload", {"aid": (io.BytesIO(self.detector.read_bytes()), "detector")})
        self.get("aids.download", aid="detector")
        self.form("aids.remove", {"kind": "detector"})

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

    def run(self) -> Steps:
        for part in (self._pages, self._editor, self._imports, self._conventions, self._models, self._team):
            part()
        peak_kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        self.figures.add("  peak memory of the app so far, MB", peak_kilobytes / 1024)
        if self.untimed:
            sys.exit(f"These requests were not timed: {sorted(self.untimed)}.")
        return self.steps
