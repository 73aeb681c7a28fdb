import json
import time
import unicodedata

import pytest
from werkzeug import Response

from testkit import outside_parsers
from testkit.support import TINY_RECIPE, Team, run, run_jobs, tree_of
from treecreeper.annotator.models import model_store, model_versions, preannotation
from treecreeper.errors import ForbiddenError, UserError
from treecreeper.parser.outside import Description
from treecreeper.ud import conllu
from treecreeper.ud.tree import Multiword, Word

POSTS = ["owls hoot. wrens sing now.", "bats flap loudly.", unicodedata.normalize("NFD", "café owls hoot.")]


@pytest.fixture
def server():
    with outside_parsers.udpipe_server() as running:
        yield running


def model_trees(team):
    team.db.expire_all()
    return list(conllu.read(team.export("model").split("\n")))


def arcs(tree):
    return [(word.form, word.head, word.deprel) for word in tree.words]


def test_a_server_preannotates_whole_posts_and_given_tokens(team, server):
    team.load(POSTS, split="train")
    team.load([tree_of("owls/_/_/_ hoot/X/_/_ n_o_w/_/_/_")], "given.conllu")
    run("model", "add", "birds", "udpipe", server.address, "--model", "birds")
    assert not any("owls" in data for data in server.received)
    run("preannotate", "birds")
    *posts, given = model_trees(team)
    assert [tree.spelling() for tree in posts] == [tree.text for tree in posts] == [t.text for t in team.tweets[:3]]
    assert all(tree.is_complete for tree in (*posts, given))
    assert arcs(posts[1])[:2] == [("bats", 2, "nsubj"), ("flap", 0, "root")]
    assert [word.form for word in given.words] == ["owls", "hoot", "n_o_w"]
    assert [word.upos for word in given.words[:2]] == ["NOUN", "X"]
    # The scheme has no XPOS.
    assert {word.xpos for tree in posts for word in tree.words} == {"_"}
    run("model", "add", "birds", "udpipe", server.address, "--model", "birds")
    assert len(model_store.versions(team.db, team.project)) == 2


def hang(_request):
    time.sleep(1)


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (lambda _: Response("owls hoot is too long", 500), r"answered with status 500\.$"),
        (lambda _: Response("<html>"), "not CoNLL-U"),
        (lambda _: Response('{"result": "1\\tbroken"}'), "not CoNLL-U"),
        (lambda request: Response(status=307, headers={"Location": request.url}), "status 307"),
        (hang, "did not answer"),
        (lambda _: Response(time.sleep(0.1) or b" " for _ in range(20)), "did not answer"),
    ],
)
def test_a_server_that_fails_costs_no_tree(team, server, monkeypatch, trouble, cause):
    team.load(POSTS)
    run("preannotate", "birds")
    before = team.export("model")
    run("model", "add", "birds", "udpipe", server.address)
    monkeypatch.setattr("treecreeper.parser.outside.LONGEST_WAIT_SECONDS", 0.4)
    server.trouble = trouble
    team.db.expire_all()
    with pytest.raises(UserError, match=cause):
        preannotation.preannotate(team.db, team.project)
    assert team.export("model") == before


def test_a_post_that_comes_back_changed_is_left_and_the_others_are_done(team, server):
    team.load(POSTS)
    run("model", "add", "birds", "udpipe", server.address)
    server.change = lambda text: text.replace("bats", "cats")
    assert f"text of 1 tweets ({team.tweets[1].id})" in run("preannotate", "birds", status=1)
    assert [tree.text for tree in model_trees(team)] == [team.tweets[0].text, team.tweets[2].text]


def test_only_an_administrator_names_a_parser_and_only_one_that_works(team, server, tmp_path):
    description = Description(kind="udpipe", place=server.address, language="en")
    with pytest.raises(ForbiddenError):
        model_versions.add_outside(team.db, team.lead, description)
    assert not server.received
    assert "'owls' does not exist" in run(
        "model", "add", "birds", "udpipe", server.address, "--model", "owls", status=1
    )
    assert "begins with https" in run("model", "add", "birds", "udpipe", tmp_path, status=1)
    assert "spaCy" in run("model", "add", "birds", "spacy", tmp_path, status=1)
    assert len(model_store.versions(team.db, team.project)) == 1


@pytest.mark.parametrize("kind", ["spacy", "stanza"])
def test_a_pipeline_preannotates(team, tmp_path, kind):
    (folder := tmp_path / kind).mkdir()
    getattr(outside_parsers, f"train_{kind}")(folder)
    team.load(POSTS)
    team.load([tree_of("owls/_/_/_ hoot-hoot/_/_/_")], "given.conllu")
    run("model", "add", "birds", kind, folder)
    run("preannotate", "birds")
    trees = model_trees(team)
    assert [tree.spelling() for tree in trees] == [tweet.text for tweet in team.tweets]
    assert all(tree.is_complete and tree.words[tree.roots[0] - 1].deprel == "root" for tree in trees)
    assert [word.form for word in trees[-1].words] == ["owls", "hoot-hoot"]


def test_it_is_a_version_like_any_other(team, server, lead, home, tmp_path):
    team.load(outside_parsers.treebank()[:3], "dev.conllu", split="dev")
    run("model", "add", "birds", "udpipe", server.address)
    assert "100.00" in run("model", "list", "birds").splitlines()[-1]
    page = lead.get("/projects/1/models").text
    assert "Posts are sent to 127.0.0.1" in page
    assert lead.get("/projects/1/models/2.zip").status_code == 400
    run("backup", tmp_path / "backup.zip")
    run("model", "rollback", "birds")
    run("model", "promote", "birds", 2)
    run("model", "remove", "birds", 2, "--yes")
    run_jobs(home)
    team.db.expire_all()
    assert team.project.model_number == 1


def test_it_teaches_a_model_that_gives_the_editor_alternatives_to_its_trees(db, server):
    team = Team(db, "owls", language="ga")
    team.load([tree.text for tree in outside_parsers.treebank()], split="train")
    run("model", "add", "owls", "udpipe", server.address)
    assert "pre-annotate" in run("train", "--project", "owls", "--teacher", 1, "--recipe", TINY_RECIPE, status=1)
    run("preannotate", "owls")
    db.expire_all()
    person, tweet, trees = team.member("ann"), team.tweets[1], model_trees(team)
    assert not team.view(person, tweet)["guided"]
    run("train", "--project", "owls", "--teacher", 1, "--recipe", TINY_RECIPE)
    run("preannotate", "owls")
    assert model_trees(team) == trees
    assert team.view(person, tweet)["words"][0]["choices"]
    assert arcs(team.edit(person, tweet, "set", word=4, head=3))[:3] == arcs(trees[1])[:3]


def test_a_pseudonym_stays_one_word_however_the_server_cuts_it(team, server):
    team.load(["@heronfan owls hoot."])
    run("model", "add", "birds", "udpipe", server.address, "--model", "birds")
    handle = team.tweets[0].text.split()[0]
    cut = tree_of(f"@/SYM/3/dep US/X/1/dep {handle[3:]}/PROPN/5/vocative owls/NOUN/5/nsubj hoot./VERB/0/root")
    cut.multiwords = [Multiword(2, 3, Word(handle[1:]))]
    cut.words[0].misc = "SpaceAfter=No"
    server.trouble = lambda _: Response(json.dumps({"result": conllu.write(cut)}))
    run("preannotate", "birds")
    (tree,) = model_trees(team)
    assert arcs(tree) == [(handle, 3, "vocative"), ("owls", 3, "nsubj"), ("hoot.", 0, "root")]
    assert not tree.multiwords
