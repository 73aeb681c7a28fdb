"""A unique word goes through every feature. Once it is removed, no byte of the home or of any output holds it."""

import io
import json
import re
import shutil
from copy import copy

import pytest
from sqlalchemy import MetaData, select

from testkit.support import SAMPLE_POSTS, TINY_RECIPE, run, run_jobs
from testkit.traces import files_holding, holds
from treecreeper.annotator.auth.access import Actor, Right, Role
from treecreeper.annotator.conventions import auditing, rewrites
from treecreeper.annotator.editor import adjudication
from treecreeper.annotator.imports import importing, text_changes
from treecreeper.annotator.imports.import_reports import ImportOptions
from treecreeper.annotator.models import retraining
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.store.home import DATABASE
from treecreeper.annotator.team import discussion, people
from treecreeper.annotator.treebank import layers, projects
from treecreeper.ud.tree import squeeze

WORD = "Quorvexley"
ID = "1910000000000000001"
TEXT = f"finally met {WORD} at the old pier today"
POSTS = [
    {"id": ID, "text": TEXT},
    {"id": "1910000000000000002", "text": f"RT @wren: finally met {WORD} at…", "retweet_of": ID},
    {"id": "1910000000000000003", "text": f"{TEXT}!! https://example.org/a"},
    {"id": "1910000000000000004", "text": "what luck", "reply_to": ID},
    *({"id": f"19200000000000000{number:02}", "text": text} for number, text in enumerate(SAMPLE_POSTS[:4])),
]
LATER = [{"id": "1910000000000000009", "text": f"RT @tern: {TEXT}"}, {"id": "1910000000000000010", "text": TEXT}]


def json_lines(posts):
    return "".join(f"{json.dumps(post)}\n" for post in posts)


def tables_holding(home):
    """As the database has them, so that a table without a model is read too."""
    tables = MetaData()
    with home.engine.connect() as connection:
        tables.reflect(connection)
        contents = {name: repr(connection.execute(select(table)).all()) for name, table in tables.tables.items()}
    return {name for name, rows in contents.items() if WORD.lower() in rows.lower()}


def annotate(team, tweet):
    db, one, two = team.db, team.member("one"), team.member("two")
    team.edit(one, tweet, "set", word=3, cells={"misc": f"Gloss={WORD}", "xpos": WORD.upper()})
    team.edit(one, tweet, "set", word=2, cells={"lemma": WORD, "deprel": "dep", "upos": "X"})
    team.edit(one, tweet, "waive", word=2, rule="any-rule", reason=f"because of {WORD}")
    team.edit(two, tweet, "skip", reason=f"who is {WORD}?")
    team.edit(two, tweet, "set", word=3, cells={"upos": "X"})
    for actor in (one, two):
        team.waive_all(actor, tweet)
        team.edit(actor, tweet, "submit")
    adjudication.send_back(db, team.lead, tweet, two.own_layer, layers.find(db, tweet, two.own_layer).revision, WORD)
    adjudication.accept(db, team.lead, tweet, one.own_layer, layers.find(db, tweet, one.own_layer).revision, replaces=1)
    for place, about in enumerate([tweet, team.tweets[3]]):
        discussion.remark(db, team.lead, about, discussion.Remark(id=f"c{place}", body=f"Is {WORD.lower()} a name?"))
    db.commit()


def train(team, home):
    """One run that ends in a model, and one that fails and keeps its files."""
    for folder in ("whole", "broken"):
        upload = retraining.TreebankFile.uploaded(team.db, "extra.conllu", io.BytesIO(team.export().encode()))
        job = retraining.start(
            team.db, team.project, retraining.Request(recipe=str(TINY_RECIPE), treebanks=[upload], folder=folder)
        )
        team.db.commit()
        if folder == "whole":
            run_jobs(home)
    with pytest.raises(ZeroDivisionError):
        retraining.run(team.db, team.project, retraining.Request.model_validate(job.arguments), lambda _: 1 / 0)
    team.db.rollback()
    job.state = "failed"
    team.db.commit()


def reshape(team):
    """In the linked project the post is a unit, which is cut, and whose second half is joined with the next."""
    linked = copy(team)
    linked.project = projects.named_project(team.db, "linked")
    lead, first = Actor(linked.project), linked.tweets[0]
    text_changes.cut(team.db, lead, first, first.text, len(squeeze("finally met")))
    half = linked.tweets[1]
    text_changes.join_with_next(team.db, lead, half, half.text)
    team.db.commit()


@pytest.fixture
def campaign(team, home, tmp_path):
    db = team.db
    team.load(json_lines(POSTS), "posts.jsonl", split="train")
    preannotate(db, team.project)
    team.load(team.export("model"), "gold.conllu")
    train(team, home)
    annotate(team, team.tweets[0])
    for request in (f'X [form="{WORD}"]', f"X [form={WORD}]"):
        rewrite = rewrites.preview(db, team.lead, f'pattern {{ {request} }} commands {{ X.lemma = "{WORD}" }}')
    rewrites.apply(db, team.lead, rewrite)
    auditing.audit(db, team.project)
    db.commit()
    run("export", "birds", "--out", tmp_path / "repo")
    run("convert", "--project", "birds", "--to", "postwita", "--into", "linked")
    people.enrol(db, projects.named_project(db, "linked"), team.lead.user, Role.LEAD)
    db.commit()
    for version, options in enumerate((["--annotator-layers"], ["--text-free"]), 1):
        run("release", "birds", "--version", version, "--leave-out", "--out", tmp_path / "released", *options)
    reshape(team)
    run("backup", tmp_path / "before.zip")
    shutil.copy(tmp_path / "before.zip", home.folder / f"{DATABASE}.schema-0004")
    waiting = io.BytesIO(f"RT @jay: {TEXT}\nowls hoot\n".encode())
    importing.preview(db, team.lead, [("waiting.txt", waiting)], ImportOptions())
    assert tables_holding(home) >= {"tweets", "annotations", "revisions", "comments", "rewrites"}
    assert {name.split("/")[0] for name in files_holding(home.folder, WORD)} >= {"models", "releases", "uploads"}
    assert files_holding(tmp_path / "repo", WORD)


def take_down(client, home):
    shown = client.post("/projects/1/takedown/preview", data={"names": f"https://x.com/wren/status/{ID}"}).text
    assert all(part in shown for part in ("of linked", "deleted: 2, 1.", "before.zip", "under Models: 2."))
    fields = dict(re.findall(r'name="(names|shown)"\s+value="([^"]*)"', shown))
    assert client.post("/projects/1/takedown", data=fields).status_code == 303
    run_jobs(home)


def redact(client, _home):
    change = {"action": "redact", "seen": TEXT, "text": TEXT.replace(WORD, "NAME")}
    answer = client.post("/api/projects/1/tweets/1/gold/manage", json=change)
    assert (answer.status_code, WORD in answer.text, "Releases withdrawn" in answer.text) == (200, False, True)


def every_page(app, client):
    values = {"project_id": [1, 2], "tweet_id": [1, 2, 4], "layer": ["gold", "model", "user:2"], "rewrite_id": [2]}
    values |= {"release_id": [1, 2, 3], "job_id": [1, 2, 3], "batch_id": [5]}
    for rule in app.url_map.iter_rules():
        in_project = isinstance(getattr(app.view_functions[rule.endpoint], "access_rule", None), Right)
        if in_project and "GET" in rule.methods and rule.arguments <= values.keys():
            paths = [rule.rule]
            for name in rule.arguments:
                paths = [re.sub(rf"<[^<]*{name}>", str(value), path) for path in paths for value in values[name]]
            yield from ((path, client.get(path)) for path in paths)


@pytest.mark.on_servers
@pytest.mark.parametrize("remove", [take_down, redact])
def test_a_removed_word_is_nowhere(team, home, app, client_of, tmp_path, campaign, remove):
    client = client_of(team.lead.user)
    remove(client, home)
    assert tables_holding(home) == set()
    assert files_holding(home.folder, WORD) == []

    team.db.expire_all()
    assert importing.publish(team.db, team.lead, importing.waiting(team.db, team.project).id).new
    assert team.load(json_lines([*POSTS, *LATER]), "again.jsonl").new == 0
    out = tmp_path / "later"
    out.mkdir()
    run("export", "birds", "--out", tmp_path / "repo")
    run("convert", "--project", "birds", "--to", "postwita", "--into", "linked")
    run("release", "birds", "--version", "3", "--annotator-layers", "--leave-out", "--out", tmp_path / "released")
    run("backup", out / "after.zip")
    (out / "compared.txt").write_text(run("releases", "compare", "birds", "1", "3"))
    for layer in ("gold", "model", "one", "two"):
        (out / f"{layer}.conllu").write_text(run("export", "birds", "--layer", layer, "--drafts"))
    (out / "linked.conllu").write_text(run("export", "linked", "--drafts"))
    for folder in (home.folder, out, tmp_path / "repo", tmp_path / "released"):
        assert files_holding(folder, WORD) == []
    pages = dict(every_page(app, client))
    assert [path for path, page in pages.items() if page.status_code >= 500 or holds(page.data, WORD)] == []
    assert sum(page.status_code == 200 for page in pages.values()) > 25
    assert "what luck" in [tweet.text for tweet in team.tweets]
