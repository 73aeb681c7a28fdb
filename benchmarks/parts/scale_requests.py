"""Every page and API call of scale.py, each doing its real work."""

import io
import resource
import sys
import zipfile
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.orm import InstrumentedAttribute

from benchmarks.parts.harness import Figures
from benchmarks.parts.request_timer import Cost, RequestTimer, Steps
from benchmarks.parts.scale_commands import DETECTOR, ID_PATTERN, LESSON, REWRITE, WEEK
from testkit import owl_treebank
from testkit.git_servers import Repository
from testkit.outside_parsers import udpipe_model, udpipe_server
from testkit.support import PASSWORD, Team
from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.imports import importing
from treecreeper.annotator.models import model_removal, model_versions
from treecreeper.annotator.privacy import takedown
from treecreeper.annotator.repositories import syncing
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.tables import Annotation, Rewrite, Thread, Tweet, WorkList, new_key
from treecreeper.annotator.store.tables.conventions import RewriteItem
from treecreeper.annotator.team import people, practice
from treecreeper.annotator.treebank import tweets
from treecreeper.app.charts import chart

# Searches, sweeps, reports and downloads read a whole layer by their nature.
WHOLE_LAYER = [
    *("search.page", "api.search", "rewrites.preview", "tweets.index text=zq", "word_order.page"),
    *("conventions.sweep", "conventions.change_scheme", "models.check", "models.train", "api.agreement"),
    *("exports.trees", "exports.archive", "api.export_trees", "releases.archive", "api.download_release"),
    *("statistics.page", "statistics.table", "statistics.everything", "search.download_groups"),
    "attributes.declare",
    # These look through every text for posts that quote the removed words.
    *("takedown.preview", "editor_api.manage redact"),
    # These go through a batch, and here it is all the gold trees, or all the raw posts.
    *("practice.page batch=1", "assignments.page batch=2", "assignments.page batch=2&user=2"),
    "imports.plan_take_back batch=2",
]
FILTERS = ["person=2", "mark=flagged", "mark=disputed", "mark=scrambled", "split=test&status=ready"]
# These may grow with what they count or look through, but must be as quick as an everyday page.
GROWING = [
    "projects.index",
    "projects.overview",
    "rewrites.show",
    "releases.compare",
    *(
        "lists.page start=500",
        "lists.create of all tweets",
        "list_api.step of all tweets",
        "lists.remove of all tweets",
    ),
    *(f"tweets.index {each}" for each in FILTERS),
]
QUERIES = {
    "tweets.index": ["", "status=gold", "batch=2", "text=zq", "order=recent", "state=skipped", *FILTERS],
    "projects.overview": ["", "batch=1"],
    "search.page": ["q=love"],
    "api.search": ["q=love"],
    "search.download_groups": ["q=pattern { X [upos] }&group=X.upos"],
    "assignments.page": ["", "batch=2", "batch=2&user=2"],
    "agreement.examples": ["aspect=tag&one=NOUN&other=NOUN"],
    "releases.compare": ["old=1&new=1"],
}
# These pages have nothing to show until other requests have made it.
TIMED_LATER = (
    *("models.archive", "models.curve", "models.preview_removal", "aids.download", "git.page"),
    *("lists.index", "lists.page", "lists.download_conllu", "lists.download_csv", "practice.page", "practice.download"),
    *("assignment_api.preview_assignment", "imports.plan_take_back", "api.preview_take_back"),
)


class Requests(RequestTimer):
    def __init__(self, figures: Figures, team: Team, folder: Path) -> None:
        team.lead.user.is_admin = True
        accounts.set_password(team.lead.user, PASSWORD)
        team.db.commit()
        super().__init__(figures, team, dict.fromkeys(GROWING, Cost.GROWING))
        reports = [endpoint for endpoint in self.routes if endpoint.startswith("agreement.")]
        self.costs |= dict.fromkeys(WHOLE_LAYER + reports, Cost.WHOLE_LAYER)
        self.folder = folder
        self.week, self.lesson = (tweets.named_batch(team.db, team.project, name).id for name in (WEEK, LESSON))
        self.path_values = dict.fromkeys(["project_id", "tweet_id", "number", "release_id", "rewrite_id"], 1)
        self.path_values |= {"layer": "gold", "kind": "csv"}

    def _latest(self, column: InstrumentedAttribute[int]) -> int:
        return self.team.db.execute(select(func.max(column))).scalar_one()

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
            if "GET" in route.methods and endpoint not in TIMED_LATER:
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
        self.form("tweets.read_answer", tweet_id=tweet["id"], thread_id=self._latest(Thread.id))

        self.sign_in(team.lead.user)
        accept = {"verdict": "accept", "seen": 1, "replaces": 1}
        self.json("editor_api.review", accept, layer=team.member("first").own_layer)
        move = {"action": "move", "split": "dev"}
        longest_word = max(tweet["text"].split(), key=len)
        redact = {"action": "redact", "seen": tweet["text"], "text": tweet["text"].replace(longest_word, "NAME")}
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
        self.form(
            "imports.upload", {"files": (io.BytesIO(owl_treebank.block("o1", "@owl").encode()), "owl.conllu")}, "trees"
        )
        batch = importing.waiting(db, project).id
        self.form("imports.replace_addresses", batch_id=batch)
        importing.discard(db, project, batch)
        self.get("imports.plan_take_back", "batch=2", batch_id=2)
        self.get("imports.plan_take_back", batch_id=self.week)
        self.get("api.preview_take_back", batch_id=self.week)
        self.form("imports.take_back", batch_id=self.week)
        self.json("api.take_back", {}, batch_id=self.week)
        name = f"t{self._latest(Annotation.tweet_id)}"
        self.form("takedown.preview", {"names": name})
        shown = takedown.preview(db, self.team.lead, [name]).plan.keys
        self.form("takedown.confirm", {"names": name, "shown": " ".join(shown)})
        self.form("imports.preannotate")

    def _assignments(self) -> None:
        first, second, useful, imported = (
            self.team.member(name).user_id for name in ("first", "second", "useful", "imported")
        )
        self.get("assignments.page", f"batch={self.week}")
        self.get("assignments.page", f"batch={self.week}&user={first}")
        self.get("assignment_api.preview_assignment", f"batch={self.week}&user={first}")
        self.form("assignments.assign", {"batch": 2, "user": first})
        self.json("assignment_api.assign_batch", {"batch": 2, "user": second})
        self.form("assignments.share", {"batch": 2, "user": [first, second], "per_tweet": 1})
        self.form("assignments.give_back", {"user": useful})
        self.json("assignment_api.give_back", {"user": imported})

    def _practice(self) -> None:
        team = self.team
        self.form("practice.change", {"batch": self.lesson})
        practice.change_batch(team.db, team.lead, self.lesson)
        team.db.commit()
        for query in ("", f"batch={self.lesson}", "batch=1"):
            self.get("practice.page", query)
        self.get("practice.download")

    def _lists(self) -> None:
        self.form("lists.create", {"source": "tweets"}, "of all tweets")
        self.path_values["list_id"] = self._latest(WorkList.id)
        self.get("lists.page", "start=500")
        self.json("list_api.step", {"tweet": 1, "step": "done"}, "of all tweets")
        self.form("lists.remove", note="of all tweets")

        self.form("lists.create", {"source": "tweets"}, query=f"batch={self.lesson}")
        self.path_values["list_id"] = self._latest(WorkList.id)
        first = self.team.db.scalar(select(func.min(Tweet.id)).filter_by(batch_id=self.lesson))
        self.json("list_api.step", {"tweet": first, "step": "done"})
        self.form("lists.save", {"name": "to look at"})
        self.get("tweets.editor", f"list={self.path_values['list_id']}", tweet_id=first)
        for endpoint in ("lists.index", "lists.page", "lists.download_conllu", "lists.download_csv"):
            self.get(endpoint)
        self.form("lists.remove")

    def _git(self) -> None:
        team = self.team
        files = {"README.md": owl_treebank.README, owl_treebank.TRAIN: owl_treebank.block("train_1", "owls")}
        self.form("git.tie", {"address": str(Repository(self.folder, files).bare)})
        self.form("git.set_ids", {"pattern": ID_PATTERN})
        self.form("git.pull")
        self.form("git.prepare")
        prepared = syncing.prepare(team.db, team.lead)
        team.db.commit()
        self.get("git.page")
        self.form("git.push", {"preview": prepared.key})
        self.form("git.untie")
        with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        self.form("releases.take_repository", {"repository": (io.BytesIO(zipped.getvalue()), "owls.zip")})
        self.get("releases.page", "separate=false")

    def _conventions(self) -> None:
        project = self.team.project
        same_scheme = {"source": project.scheme_source, "seen": tweets.key_of(project.scheme_source)}
        self.form("conventions.change_scheme", same_scheme)
        self.form("attributes.declare", {"name": "Gloss", "kind": "text"})
        self.form("conventions.audit")
        self.form("conventions.dismiss", {"tweet": 1, "revision": 1, "word": 1})
        self.form("word_order.page")
        self.form("rewrites.preview", {"q": REWRITE, "layers": "gold"})
        rewrite = self._latest(Rewrite.id)
        self.form("rewrites.tick", {"shown": self._latest(RewriteItem.id)}, rewrite_id=rewrite)
        self.form("rewrites.act", {"action": "apply"}, rewrite_id=rewrite)
        self.form("exports.link", {"convert": "postwita", "name": "second"})
        self.form("releases.make", {"version": "2", "check": "true"}, "check")
        self.form("releases.make", {"version": "2"})
        self.json("api.cancel_job", {}, job_id=jobs.recent(self.team.db, project, 1)[0].id)
        self.form("releases.try_again", {"version": "3"}, release_id=2)
        self.json("api.cancel_job", {}, job_id=jobs.recent(self.team.db, project, 1)[0].id)
        self.json("api.make_release", {"version": "4"})

    def _models(self) -> None:
        self.client.post("/api/parse", json={"texts": ["the first call loads the model"]})
        self.json("api.parse", {"texts": ["owls hoot at night"]})
        self.form("parsing.page", {"text": "owls hoot at night"})
        self.form("models.check", {"start": "fast"})
        self.form("models.train", {"start": "fast"})
        self.json("api.cancel_job", {}, job_id=jobs.recent(self.team.db, self.team.project, 1)[0].id)
        self.form("models.score")
        self.form("models.steer", action="cancel")
        self.get("models.curve", kind="loss")
        model = self.get("models.archive").data
        self.form("models.upload", {"model": (io.BytesIO(model), "model.zip")})
        self.form("models.promote", number=2)
        self.form("models.roll_back")
        self.get("models.preview_removal", number=2)
        effects = model_removal.preview(self.team.db, self.team.project, 2)
        self.form("models.remove", {"shown": effects.key}, number=2)
        # Its training is no part of the request.
        udpipe_model()
        with udpipe_server() as server:
            self.form("outside.add", {"kind": "udpipe", "place": server.address})
        model_versions.roll_back(self.team.db, self.team.lead)
        self.team.db.commit()
        self.form("aids.train", {"kind": "detector"})
        self.form("aids.upload", {"aid": (io.BytesIO((self.folder / DETECTOR).read_bytes()), "detector")})
        self.get("aids.download", aid="detector")
        self.form("aids.remove", {"kind": "detector"})

    def _team(self) -> None:
        person = self.team.member("useful").user_id
        self.form("projects.create", {"name": "new"})
        self.form("projects.change_settings", {"annotators": 3})
        self.form("projects.accept_in_bulk", {"kind": "unanimous"})
        accounts.add_user(self.team.db, "newcomer", None)
        self.team.db.commit()
        self.form("people.add", {"name": "newcomer", "role": "annotator"})
        self.form("people.invite", {"role": "annotator"})
        self.form("people.revoke", {"digest": people.open_links(self.team.db, self.team.project)[-1].digest})
        self.form("people.reset", user_id=person)
        self.form("people.change", {"role": "viewer", "drawn_with": '{"role": "annotator"}'}, user_id=person)
        self.form("auth.make_token", {"name": "script"})
        self.form("auth.revoke_token", token_id=1)
        self.form("auth.account", {"old_password": PASSWORD, "password": PASSWORD})
        self.form("auth.sign_out")
        self.form("auth.link", {"name": "invited", "password": PASSWORD})
        self.client = self.app.test_client()
        self.form("auth.sign_in", {"name": "lead", "password": PASSWORD})

    def run(self) -> Steps:
        self._pages()
        self._editor()
        self._imports()
        self._assignments()
        self._practice()
        self._lists()
        self._conventions()
        self._models()
        self._git()
        self._team()
        peak_kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        self.figures.add("  peak memory of the app so far, MB", peak_kilobytes / 1024)
        if self.untimed:
            sys.exit(f"These requests were not timed: {sorted(self.untimed)}.")
        return self.steps
