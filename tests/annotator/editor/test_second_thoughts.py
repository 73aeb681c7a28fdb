"""An edit changes what was meant, and no more."""

import sqlite3
from contextlib import closing
from itertools import count

import pytest
from sqlalchemy import event, select

from testkit.support import CHECKOUT, case, case_text, signed_in_client, tree_of
from treecreeper.annotator.editor import conflicts, presentation
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.privacy import redaction, takedown
from treecreeper.annotator.store.home import DATABASE, Home
from treecreeper.annotator.store.tables import Revision
from treecreeper.app import create_app
from treecreeper.errors import ConflictError, UserError
from treecreeper.ud import conllu


@pytest.fixture
def edit(team):
    team.load(case("22"))
    return lambda type, **change: team.edit(team.lead, team.tweets[0], type, "gold", **change)


def test_typed_text_conflicts_only_in_the_cells_that_were_typed(edit):
    typed = {"base": case_text("22"), "conllu": case_text("22").replace("\theron\t", "\tegret\t")}
    edit("set", word=1, cells={"upos": "PROPN"})
    edit("set", word=3, cells={"lemma": "crane"})
    with pytest.raises(conflicts.OverwriteError, match="LEMMA of “herons”"):
        edit("replace", **typed)
    words = edit("replace", **typed, operation={"force": True}).words
    assert (words[0].upos, words[2].lemma) == ("PROPN", "egret")


def test_a_negative_head_is_refused(edit):
    with pytest.raises(UserError, match="HEAD -1 is not a word"):
        edit("replace", conllu=case_text("22").replace("\t3\tnmod", "\t-1\tnmod"))


def test_a_negative_head_that_an_earlier_release_stored_opens_as_a_blank(tmp_path):
    with closing(sqlite3.connect(tmp_path / DATABASE)) as old, old:
        old.executescript(next(CHECKOUT.glob("tests/**/0004*sqlite*")).read_text(encoding="utf-8"))
        old.execute("UPDATE revisions SET conllu = replace(conllu, '\t0\troot', '\t-1\troot')")
    home = Home(tmp_path)
    with home.session() as db:
        trees = [conllu.read_tree(block) for block in db.scalars(select(Revision.conllu))]
    home.engine.dispose()
    assert {word.head for tree in trees for word in tree.words if word.deprel == "root"} == {None}


def test_only_the_tree_that_was_shown_is_submitted(edit):
    shown = conflicts.rows_of(edit("set", word=1, cells={"upos": "PROPN"}))
    edit("undo")
    with pytest.raises(ConflictError, match="on your screen"):
        edit("submit", shown=shown, operation={"force": True})


def test_deps_is_refused_once_the_words_are_numbered_anew(edit):
    edit("merge", word=1)
    with pytest.raises(ConflictError, match="numbered anew"):
        edit("set", word=4, cells={"deps": "3:nmod"}, operation={"seen": 1})


def test_a_new_error_makes_a_finished_tree_a_draft_until_it_is_undone(edit, team):
    edit("set", word=1, cells={"deprel": "nsubjj"})
    assert team.view(team.lead, team.tweets[0], "gold")["lapsed"]
    assert team.export() == ""
    edit("undo")
    assert team.export() == case_text("22")


def test_the_model_leaves_a_set_relation_and_the_words_around_a_multiword_token(team):
    team.load(["the cat isn't happy"])
    preannotate(team.db, team.project)
    (tweet,) = team.tweets
    team.edit(team.lead, tweet, "set", word=1, cells={"deprel": "dep"})
    before = team.edit(team.lead, tweet, "set", word=1, head=5)
    assert before.words[0].deprel == "dep"
    after = team.edit(team.lead, tweet, "multiword", word=3)
    assert [(w.upos, w.head, w.deprel) for w in after.words] == [(w.upos, w.head, w.deprel) for w in before.words]


def test_the_history_shows_tokens_and_reasons(team):
    team.load([tree_of("so/ADV/2/advmod much/ADV/0/root")])
    (tweet,) = team.tweets
    team.edit(team.lead, tweet, "merge", word=1)
    team.edit(team.lead, tweet, "waive", word=1, rule="spaces", reason="one word")
    team.edit(team.lead, tweet, "skip", reason="no context")
    skip, waiver, merge, _ = presentation.history(Workspace(team.db, team.lead, tweet, team.lead.own_layer))
    assert merge["changes"] == ["tokens: so | much → so much"]
    assert (waiver["changes"], skip["note"]) == (["so much: waived spaces: one word"], "no context")


@pytest.mark.parametrize("kind", ["edits", "comments"])
def test_a_takedown_at_any_moment_of_an_edit_is_no_server_error(team, home, kind):
    app = create_app(home)
    app.config.update(WTF_CSRF_ENABLED=False)
    client = signed_in_client(app, team.lead.user)
    for moment in count():
        team.load([tree_of(f"owl{moment}/NOUN/0/root")], name=f"{moment}.conllu")
        tweet_id, reads = team.tweets[-1].id, count()

        # A takedown has to wait for the edit's own transaction, so it can come only outside that.
        def take_down(connection, *_, tweet_id=tweet_id, reads=reads, moment=moment):
            if not connection.connection.in_transaction and next(reads) == moment:
                takedown.take_down(team.db, team.lead, [f"t{tweet_id}"])

        change = {"type": "set", "word": [0, len(f"owl{moment}"), 0], "cells": {"lemma": "owl"}}
        body = {"tab": "a", "seen": 1, "change": change} if kind == "edits" else {"body": "why?"}
        event.listen(home.engine, "before_cursor_execute", take_down)
        answer = client.post(f"/api/projects/1/tweets/{tweet_id}/gold/{kind}", json={"id": str(moment), **body})
        event.remove(home.engine, "before_cursor_execute", take_down)
        assert answer.status_code in (200, 404), moment
        if next(reads) <= moment:
            break
    assert moment > 5


@pytest.mark.parametrize("change", [{"type": "submit"}, {"type": "set", "word": 1, "cells": {"lemma": "Juno"}}])
@pytest.mark.parametrize("force", [False, True])
def test_nothing_is_submitted_or_changed_across_an_unseen_redaction(team, change, force):
    team.load([tree_of("Juno/PROPN/2/nsubj sings/VERB/0/root")])
    (tweet,), one = team.tweets, team.member("one")
    team.edit(one, tweet, "replace", conllu=team.export())
    seen = team.view(one, tweet)["revision"]
    redaction.redact(team.db, team.lead, tweet, tweet.text, "NAME sings")
    with pytest.raises(ConflictError, match="redacted"):
        team.edit(one, tweet, operation={"seen": seen, "force": force}, **change)
    team.edit(one, tweet, "submit")
    assert team.view(one, tweet)["state"] == "submitted"
