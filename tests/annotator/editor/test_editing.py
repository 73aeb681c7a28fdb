import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from testkit.support import SAMPLE_POSTS, case, case_text, forms, heads, tree_of
from treecreeper.annotator.auth import access
from treecreeper.annotator.editor import presentation, saving
from treecreeper.annotator.editor.operations import Operation
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.store.tables import Tweet, User
from treecreeper.errors import ConflictError, ForbiddenError, UserError
from treecreeper.ud import conllu
from treecreeper.ud.editing.numbering import enhanced_arcs, nodes
from treecreeper.ud.text import cut_points

pytestmark = pytest.mark.on_servers


@pytest.fixture
def expert(team):
    team.configure(work_on="gold")
    return team.member("expert")


def preannotated(team, text):
    team.load([text])
    preannotate(team.db, team.project)
    return team.member("one"), team.tweets[-1]


def test_undo_and_redo_restore_the_bytes(team, expert):
    team.load(case("08_merge_with_children.conllu"))
    (tweet,) = team.tweets
    team.edit(expert, tweet, "merge", word=2)
    for step, expected in (("undo", "conllu"), ("redo", "expected"), ("undo", "conllu")):
        team.edit(expert, tweet, step)
        assert team.export() == case_text(f"08_merge_with_children.{expected}")
    with pytest.raises(UserError, match="nothing to undo"):
        team.edit(expert, tweet, "undo")


def test_two_tabs_both_keep_their_edits_of_different_cells(team, expert):
    team.load(case("22"))
    (tweet,) = team.tweets
    team.edit(expert, tweet, "set", word=1, cells={"upos": "PROPN"}, operation={"tab": "a", "seen": 1})
    tree = team.edit(expert, tweet, "set", word=5, head=2, cells={"deprel": "obl"}, operation={"tab": "b", "seen": 1})
    assert (tree.words[0].upos, tree.words[4].head) == ("PROPN", 2)


@pytest.mark.parametrize(
    "change", [{"type": "set", "word": 1, "cells": {"upos": "X"}}, {"type": "undo"}, {"type": "submit"}]
)
def test_a_stale_tab_gets_a_conflict_and_may_insist(team, expert, change):
    team.load(case("22"))
    (tweet,) = team.tweets
    team.edit(expert, tweet, "set", word=1, cells={"upos": "PROPN"}, operation={"tab": "a"})
    with pytest.raises(ConflictError, match="another tab"):
        team.edit(expert, tweet, **change, operation={"tab": "b", "seen": 1})
    assert "PROPN" in team.export()
    team.edit(expert, tweet, **change, operation={"tab": "b", "seen": 1, "force": True})
    assert team.view(expert, tweet)["revision"] == 3


def test_a_retry_does_nothing(team, expert):
    team.load(case("22"))
    for _ in range(2):
        tree = team.edit(expert, team.tweets[0], "merge", word=1, operation={"id": "same"})
    assert len(tree.words) == 4


def test_edits_at_the_same_moment_all_survive(team, expert, home):
    team.load([tree_of(" ".join(f"w{n}/X/0/root" for n in range(12)))])
    tweet_id, anchors = team.tweets[0].id, team.tree(expert, team.tweets[0]).anchors()

    def retag(number):
        change = {"type": "set", "word": anchors[number], "cells": {"upos": "NOUN"}}
        with home.session() as db:
            actor = access.enter(db, db.get(User, expert.user_id), team.project.id)
            saving.apply(
                db,
                actor,
                db.get(Tweet, tweet_id),
                "gold",
                Operation(id=str(number), tab=str(number), seen=1, change=change),
            )
            db.commit()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(retag, range(12)))
    assert team.export().count("NOUN") == 12


def test_without_a_model_a_cycle_is_refused(team, expert):
    team.load(case("22"))
    with pytest.raises(UserError, match="cycle: “herons” is below “spotted”"):
        team.edit(expert, team.tweets[0], "set", word=2, head=3)


def test_the_model_mends_a_cycle_and_one_undo_takes_it_all_back(team):
    actor, tweet = preannotated(team, "the cat is happy")
    start = team.tree(actor, tweet)
    assert heads(start) == [2, 4, 4, 0]
    with pytest.raises(UserError, match="cycle"):
        team.edit(actor, tweet, "set", word=4, head=3, operation={"decode": False})
    mended = team.edit(actor, tweet, "set", word=4, head=3)
    assert mended.words[3].head == 3
    assert mended.is_complete
    assert mended.words[2].head != 4
    assert team.edit(actor, tweet, "undo") == start


def test_what_a_person_set_never_moves(team):
    actor, tweet = preannotated(team, "the cat is happy")
    team.edit(actor, tweet, "set", word=1, head=4, cells={"deprel": "dep", "upos": "X"})
    word = team.edit(actor, tweet, "set", word=4, head=3).words[0]
    assert (word.head, word.deprel, word.upos) == (4, "dep", "X")
    with pytest.raises(UserError, match="cycle"):
        team.edit(actor, tweet, "set", word=4, head=1)


def test_new_words_get_suggestions(team):
    actor, tweet = preannotated(team, "i love thisbook so much")
    tree = team.edit(actor, tweet, "split", word=3, cuts=[4])
    assert [(w.form, w.upos, w.head) for w in tree.words[2:4]] == [("this", "DET", 4), ("book", "NOUN", 2)]
    assert team.view(actor, tweet)["words"][3]["choices"]


@pytest.mark.parametrize(
    "change",
    [
        {"type": "set", "word": 1, "cells": {"form": "Other"}},
        {"type": "set", "word": 1, "cells": {"misc": "SpaceAfter=No"}},
        {"type": "replace", "conllu": case_text("02")},
    ],
)
def test_an_annotator_cannot_change_the_text(team, expert, change):
    team.load(case("22"))
    with pytest.raises(UserError, match="text"):
        team.edit(expert, team.tweets[0], **change)


def test_nobody_edits_another_persons_tree(team):
    actor, tweet = preannotated(team, "owls hoot")
    team.edit(actor, tweet, "submit")
    for layer in (actor.own_layer, "model"):
        with pytest.raises(ForbiddenError):
            team.edit(team.lead, tweet, "set", layer, word=1, cells={"upos": "X"})


def test_an_unfinished_tree_cannot_be_submitted(team, expert):
    team.load(case("16"))
    with pytest.raises(UserError, match="“owls” has no head"):
        team.edit(expert, team.tweets[0], "submit")


def test_history_tells_who_changed_what_and_restores(team, expert):
    team.load(case("22"))
    (tweet,) = team.tweets
    team.edit(expert, tweet, "set", word=5, head=2, cells={"deprel": "obl"})
    latest = presentation.history(Workspace(team.db, expert, tweet, "gold"))[0]
    assert (latest["author"], latest["changes"]) == ("expert", ["binoculars: HEAD herons → spotted, DEPREL nmod → obl"])
    team.edit(expert, tweet, "restore", revision=1)
    assert team.export() == case_text("22")


def random_change(chance, tree):
    word = chance.randint(1, len(tree.words))
    cuts = cut_points(tree.words[word - 1].form)
    at_word = ["merge", "multiword", "dissolve", "start_sentence", "join_sentence", "add_empty_node"]
    return chance.choice(
        [
            *[{"type": "set", "word": word, "head": chance.randint(0, len(tree.words))}] * 3,
            {"type": "set", "word": word, "cells": {chance.choice(["lemma", "upos", "misc", "feats"]): "A=b"}},
            *[
                {
                    "type": "split",
                    "word": word,
                    "cuts": chance.sample(cuts, min(2, len(cuts))),
                    "multiword": chance.random() < 0.3,
                }
            ]
            * 2,
            *({"type": name, "word": word} for name in at_word),
            {"type": "remove_empty_node", "word": word, "index": 1},
            {"type": "undo"},
            {"type": "redo"},
        ]
    )


@pytest.mark.parametrize("seed", range(12))
def test_any_edits_keep_a_sound_tree_and_undoing_them_restores_the_bytes(team, expert, seed):
    chance = random.Random(seed)
    names = ["06", "07_three_part_mwt.exp", "12_emoji.exp", "15", "19_tweebank_dialect.conllu", "24_invisible_nfd.exp"]
    team.load(case(names[seed]) if seed < len(names) else [SAMPLE_POSTS[seed]])
    preannotate(team.db, team.project)
    tweet, applied = team.tweets[0], 0
    original = tree = team.tree(expert, tweet)
    for _ in range(60):
        try:
            tree = team.edit(expert, tweet, **random_change(chance, tree))
        except UserError:
            continue
        applied += 1
        assert tree.spelling() == original.spelling()
        assert tree.is_complete
        ids = {"0"} | {name for name, _ in nodes(tree)}
        assert all(head in ids - {name} for name, node in nodes(tree) for head, _ in enhanced_arcs(node))
        assert len(team.view(expert, tweet)["words"]) == len(forms(tree))
    assert applied > 20
    while team.view(expert, tweet)["canUndo"]:
        tree = team.edit(expert, tweet, "undo")
    assert conllu.write(tree) == conllu.write(original)
