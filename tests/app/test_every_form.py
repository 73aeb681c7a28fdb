"""Finds every form by following links and buttons, and sends each twice."""

import io
import re
import shutil
import sqlite3
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from sqlalchemy import select

from testkit.forms import form_on, forms_of, send
from testkit.outside_parsers import udpipe_server
from testkit.owl_treebank import make_clone
from testkit.scrambled_speech import in_devanagari, treebank, written
from testkit.support import CHECKOUT, PASSWORD, case_text, everything_stored, run
from treecreeper.annotator.auth import access, accounts
from treecreeper.annotator.auth.accounts import Purpose
from treecreeper.annotator.demo import ensure_demo
from treecreeper.annotator.imports import importing
from treecreeper.annotator.imports.import_reports import ImportOptions
from treecreeper.annotator.models import model_versions
from treecreeper.annotator.releases import releases
from treecreeper.annotator.repositories import proposals, remotes
from treecreeper.annotator.repositories.changes import Change
from treecreeper.annotator.repositories.patching import Patch
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.home import DATABASE
from treecreeper.annotator.store.tables import GOLD, Annotation, Suspect
from treecreeper.annotator.team import assignment
from treecreeper.app import create_app
from treecreeper.parser.card import BUNDLED

# What a person would type, where the form as it comes is not enough.
TYPED = {
    "attributes.declare": {"name": "Gloss", "kind": "text"},
    "auth.sign_in": {"name": "demo", "password": PASSWORD},
    "auth.link": {"name": "newcomer", "password": PASSWORD},
    "auth.account": {"old_password": PASSWORD, "password": "another password"},
    "auth.make_token": {"name": "script"},
    "exports.link": {"name": "converted"},
    "imports.upload": {"pasted": case_text("22").replace("herons", "@heron")},
    "parsing.page": {"text": "owls hoot"},
    "people.add": {"name": "outsider"},
    "projects.create": {"name": "second"},
    "rewrites.preview": {"q": "pattern { X [upos=NOUN] } commands { X.upos = PROPN }"},
    "takedown.preview": {"names": "t1"},
}
# A script sends these, and the page stays.
NO_FORM = {"models.check", "rewrites.tick"}


class Walk:
    def __init__(self, app, client, db, database, files):
        self.files = files
        self.app, self.client, self.db, self.database = app, client, db, database
        self.seen, self.accepted = set(), set()

    def endpoint(self, address, method):
        return self.app.url_map.bind("localhost").match(urlsplit(address).path, method)[0]

    def is_new(self, *what):
        new = what not in self.seen
        self.seen.add(what)
        return new

    @contextmanager
    def undone_afterwards(self):
        cookie = self.client.get_cookie(self.app.config["SESSION_COOKIE_NAME"])
        with closing(sqlite3.connect(self.database)) as live, closing(sqlite3.connect(":memory:")) as copy:
            live.backup(copy)
            yield
            copy.backup(live)
        self.client.set_cookie(cookie.key, cookie.value)

    def visit(self, address):
        reply = self.client.get(address, follow_redirects=True)
        assert reply.status_code == 200, address
        if reply.mimetype == "text/html":
            self.explore(reply.text, reply.request.full_path)

    def explore(self, page, address):
        for form in forms_of(page, address):
            assert form.fields["sent_once"], form.action
            if self.is_new(self.endpoint(form.action, "POST"), re.sub(r"\d+", "", form.label)):
                with self.undone_afterwards():
                    self.send_twice(form)
        for link in BeautifulSoup(page, "html.parser").select("a[href^='/']:not([href*='.'])"):
            if self.is_new(self.endpoint(link["href"], "GET")):
                self.visit(link["href"])

    def send(self, form, endpoint):
        data = form.filled(**TYPED.get(endpoint, {})).fields
        if path := self.files.get(endpoint):
            data = data | {form.file_fields[0]: (io.BytesIO(path.read_bytes()), path.name)}
        return self.client.post(form.action, data=data)

    def send_twice(self, form):
        endpoint, before = self.endpoint(form.action, "POST"), everything_stored(self.db)
        first = self.send(form, endpoint)
        # A page that comes of a POST is sent again by a reload, so it must have stored nothing.
        expected = everything_stored(self.db) if first.status_code == 303 else before
        second = self.send(form, endpoint)
        assert first.status_code < 500, endpoint
        assert (second.status_code, second.location) == (first.status_code, first.location), endpoint
        unchanged = everything_stored(self.db) == expected
        assert unchanged, f"{endpoint} acted twice, or stored something and did not redirect"
        if first.status_code < 400:
            self.accepted.add(endpoint)
        if first.status_code == 303:
            self.visit(second.location)
        elif first.mimetype == "text/html":
            self.explore(second.text, form.action)


@pytest.fixture
def files(tmp_path):
    """For the forms that need an upload."""
    with (tmp_path / "model.zip").open("wb") as archive:
        model_versions.write_zip(BUNDLED, archive)
    news = written(tmp_path / "news.conllu", treebank(in_devanagari))
    run("aid", "train-detector", news, "--out", tmp_path / "detector")
    shutil.make_archive(tmp_path / "clone", "zip", make_clone(tmp_path / "clone"))
    return {
        "releases.take_repository": tmp_path / "clone.zip",
        "models.upload": tmp_path / "model.zip",
        "aids.upload": tmp_path / "detector",
        "word_order.page": news,
    }


@pytest.fixture
def hidden_pages(db, tmp_path):
    """Sets the sample project up so that every form shows, and gives the pages that no link leads to."""
    accounts.set_password(user := ensure_demo(db), PASSWORD)
    accounts.add_user(db, "outsider", None)
    lead = access.enter(db, user, 1)
    assignment.next_tweet(db, lead, [])
    gold = db.scalar(select(Annotation).filter_by(layer=GOLD))
    db.add(Suspect(project_id=1, annotation_id=gold.id, revision=gold.revision, word=1, score=1, reason="odd"))
    release = releases.submit(db, lead, releases.ReleaseOptions(version="0.1"))
    jobs.cancel(db, jobs.get_job(db, lead.project, release.job_id))
    importing.import_files(db, lead, [("more.txt", io.BytesIO(b"wrens sing"))], ImportOptions())
    importing.preview(db, lead, [("waiting.txt", io.BytesIO(b"bats flap"))], ImportOptions())
    # No git runs until a job does, and this test runs none.
    remote = remotes.tie(db, lead, str(tmp_path / "treebank.git"), remotes.DEFAULT_BRANCH)
    db.flush()
    proposals.keep(remote, Patch([Change("removed", "x.conllu", 1, "key")]))
    link = accounts.issue_link(db, Purpose.INVITATION, project_id=1, role="viewer")
    db.commit()
    handouts = "/projects/1/assignments?batch=1&user=2", "/projects/1/assignments?batch=1"
    return f"/link/{link}", (*handouts, "/projects/1/practice?batch=1")


@pytest.fixture
def outside_parser(monkeypatch):
    with udpipe_server() as server:
        monkeypatch.setitem(TYPED, "outside.add", {"place": server.address})
        yield


@pytest.mark.usefixtures("outside_parser")
@pytest.mark.timeout(300)
def test_every_form_acts_once(home, db, files, hidden_pages):
    app = create_app(home)
    walk, (link, with_previews) = Walk(app, app.test_client(), db, home.folder / DATABASE, files), hidden_pages
    send(walk.client, form_on(walk.client, "/sign-in", "Sign in", **TYPED["auth.sign_in"]))
    for address in (*with_previews, "/", "/sign-in"):
        walk.visit(address)
    walk.client = app.test_client()
    walk.visit(link)
    posted = {rule.endpoint for rule in app.url_map.iter_rules() if "POST" in rule.methods and "/api/" not in rule.rule}
    assert posted - walk.accepted == NO_FORM, sorted(posted - walk.accepted)


def test_only_one_macro_writes_a_form_that_posts():
    templates = (CHECKOUT / "treecreeper" / "app" / "templates").iterdir()
    posting = re.compile(r"""method=["']?post""", re.IGNORECASE)
    assert [path.name for path in templates if posting.search(path.read_text(encoding="utf-8"))] == ["parts.html"]
