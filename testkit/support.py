"""What the tests share: the cases, the corpora, and a team at work in a project."""

import io
import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from sqlalchemy import select

from treecreeper.annotator.auth import accounts
from treecreeper.annotator.auth.access import Actor, Role
from treecreeper.annotator.conventions import checking
from treecreeper.annotator.editor import presentation, saving
from treecreeper.annotator.editor.operations import Operation
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.imports import importing
from treecreeper.annotator.imports.import_reports import ImportOptions
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.tables import Base, Tweet, new_key
from treecreeper.annotator.team import people
from treecreeper.annotator.treebank import exporting, projects
from treecreeper.annotator.treebank.tweets import refresh_all, visible
from treecreeper.annotator.workers import job_runner
from treecreeper.cli import main
from treecreeper.ud import conllu
from treecreeper.ud.conventions.scheme import scheme_source
from treecreeper.ud.shorthand import read_shorthand
from treecreeper.ud.tree import Tree

CHECKOUT = Path(__file__).parents[1]
CASES = CHECKOUT / "tests" / "cases"
CORPORA = Path(os.environ.get("TREECREEPER_CORPORA", CHECKOUT.parent / "shared" / "data"))
SAMPLE_POSTS = (CHECKOUT / "treecreeper" / "annotator" / "demo_tweets.txt").read_text(encoding="utf-8").splitlines()
PASSWORD = "correct horse"
# How many times as long the state machines run.
ROUNDS = int(os.environ.get("TREECREEPER_TEST_ROUNDS", 1))
TINY_RECIPE = Path(__file__).with_name("tiny.toml")
TINY_LIU2018 = Path(__file__).with_name("tiny_liu2018.toml")


def case(name):
    return next(CASES.glob(f"{name}*"))


def case_text(name):
    return case(name).read_text(encoding="utf-8")


def case_tree(name, index=0):
    return conllu.read_file(case(name))[index]


def corpus(name):
    if not (CORPORA / name).exists():
        pytest.skip("needs the public corpora; set TREECREEPER_CORPORA")
    return CORPORA / name


def missing(reason):
    """What a user's machine may lack, CI must have."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def run(*arguments, status=0, **options):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


def tree_of(spec):
    """From words written as form/UPOS/head/deprel."""
    return read_shorthand(spec)


def everything_stored(db):
    return repr([db.execute(select(table)).all() for table in Base.metadata.sorted_tables])


def run_jobs(home):
    """Does all that waits for a worker."""
    while True:
        with home.session() as db:
            job = jobs.most_urgent(db, [jobs.SHARD])
        if not job:
            return
        job_runner.run(home, job.id, lambda _: None)


def signed_in_client(app, user):
    client = app.test_client()
    if user:
        with client.session_transaction() as session:
            session["_user_id"] = user.session_key
    return client


def heads(tree):
    return [word.head for word in tree.words]


def forms(tree):
    return [word.form for word in tree.words]


class Team:
    def __init__(self, db, name="birds", scheme="tweebank", language="en"):
        self.db = db
        user = accounts.find_user(db, "lead") or accounts.add_user(db, "lead", None)
        self.project = projects.create_project(db, name, scheme_source(scheme), language, user)
        self.lead = Actor(self.project, user)
        db.commit()

    def member(self, name, role=Role.ANNOTATOR):
        user = accounts.find_user(self.db, name) or accounts.add_user(self.db, name, None)
        people.enrol(self.db, self.project, user, role)
        self.db.commit()
        return Actor(self.project, user, role)

    def configure(self, **changes):
        if projects.change_policy(self.db, self.lead, changes):
            refresh_all(self.db, self.project)
        self.db.commit()

    def declare(self, *attributes):
        """Add MISC attributes to the scheme, each given by the fields of its declaration."""
        tables = ("".join(f"{key} = {json.dumps(value)}\n" for key, value in each.items()) for each in attributes)
        self.project.scheme_source += "".join(f"\n[[attributes]]\n{table}" for table in tables)
        self.db.commit()

    def load(self, source, name="posts.txt", **options):
        if isinstance(source, Path):
            source, name = source.read_bytes(), source.name
        elif isinstance(source, list):
            source = "".join(conllu.write(item) if isinstance(item, Tree) else f"{item}\n" for item in source)
        stream = io.BytesIO(source.encode() if isinstance(source, str) else source)
        return importing.import_files(self.db, self.lead, [(name, stream)], ImportOptions(**options))

    @property
    def tweets(self):
        query = select(Tweet).where(visible(self.project)).order_by(Tweet.position)
        return self.db.scalars(query, execution_options={"populate_existing": True}).all()

    def export(self, layer="gold", **selection):
        return "".join(exporting.export(self.db, self.project, exporting.Selection(layer, **selection)))

    def view(self, actor, tweet, layer=None):
        return presentation.present(Workspace(self.db, actor, tweet, layer or actor.own_layer))

    def tree(self, actor, tweet, layer=None):
        return Workspace(self.db, actor, tweet, layer or actor.own_layer).draft().tree

    def edit(self, actor, tweet, type, layer=None, operation=None, **change):
        """Words are given by number. `operation` overrides the fields that a browser would send."""
        space = Workspace(self.db, actor, tweet, layer or actor.own_layer)
        anchors = ["root", *space.draft().tree.anchors()]
        change |= {key: anchors[change[key]] for key in ("word", "head", "last") if isinstance(change.get(key), int)}
        if "spans" in change:
            change["spans"] = [(anchors[first], anchors[last], label) for first, last, label in change["spans"]]
        if type == "submit":
            change.setdefault("reviewed", {each.id: each.revision for each, _ in space.rivals})
        seen = space.annotation.revision if space.annotation else 0
        fields = {"id": new_key(), "tab": "tab", "seen": seen, "start": "" if seen else space.start_digest}
        try:
            sent = Operation(**fields | (operation or {}), change={"type": type, **change})
            saving.apply(self.db, actor, tweet, space.layer, sent)
            self.db.commit()
        except Exception:
            self.db.rollback()
            raise
        return self.tree(actor, tweet, layer)

    def hand_in(self, actor, tweet, tree, layer=None, **operation):
        self.edit(actor, tweet, "replace", layer, conllu=conllu.write(tree))
        self.waive_all(actor, tweet, layer)
        return self.edit(actor, tweet, "submit", layer, operation)

    def waive_all(self, actor, tweet, layer=None):
        for flag in checking.flags_of(self.project, self.tree(actor, tweet, layer)):
            if flag.severity == "error":
                self.edit(actor, tweet, "waive", layer, word=flag.word, rule=flag.rule, reason="as intended")
