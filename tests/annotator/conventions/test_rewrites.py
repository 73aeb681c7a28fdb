import pytest

from testkit.support import run, tree_of
from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.conventions import rewrites
from treecreeper.errors import ForbiddenError, UserError

pytestmark = pytest.mark.on_servers
TO_INTJ = "pattern { X [form=lol, upos=X] } commands { X.upos = INTJ }"
TO_LEMMA = "pattern { X [form=lol] } commands { X.lemma = laugh }"


@pytest.fixture
def trees(team):
    made = [tree_of(f"lol/X/0/root w{number}/X/1/dep") for number in range(4)]
    team.load(made)
    return made


def tags(team, layer="gold"):
    return [team.tree(team.lead, tweet, layer).words[0].upos for tweet in team.tweets]


def carry_out(*requests):
    for number, request in enumerate(requests, 1):
        run("rewrite", "preview", "birds", request)
        run("rewrite", "apply", "birds", number)


def test_a_rewrite_spares_what_is_unticked_or_edited_and_is_undone_whole(team, trees):
    team.load(trees, layer="first")
    assert "lol: UPOS X → INTJ" in run("rewrite", "preview", "birds", TO_INTJ)
    team.edit(team.lead, team.tweets[1], "set", "gold", word=2, cells={"lemma": "mine"})
    assert "t2 gold, left alone" in run("rewrite", "apply", "birds", 1, "--except", 1)
    assert (tags(team), tags(team, team.member("first").own_layer)) == (["X", "X", "INTJ", "INTJ"], ["X"] * 4)
    team.edit(team.lead, team.tweets[3], "set", "gold", word=2, cells={"lemma": "later"})
    assert "t4 gold, not undone" in run("rewrite", "undo", "birds", 1)
    assert tags(team) == ["X", "X", "X", "INTJ"]


def test_only_the_lead_rewrites_peoples_trees(team, trees):
    team.load(trees, layer="first")
    judge, theirs = team.member("judge", Role.ADJUDICATOR), [team.member("first").own_layer]
    with pytest.raises(ForbiddenError):
        rewrites.preview(team.db, judge, TO_INTJ, theirs)
    made = rewrites.preview(team.db, team.lead, TO_INTJ, theirs)
    with pytest.raises(ForbiddenError):
        rewrites.apply(team.db, judge, made)
    assert made.state == "preview"


@pytest.mark.parametrize("order", [(2, 1), (1, 2, 1)])
def test_rewrites_are_undone_one_after_the_other(team, trees, order):
    before = team.export()
    carry_out(TO_INTJ, TO_LEMMA)
    assert team.export().count("laugh\tINTJ") == 4
    printed = [run("rewrite", "undo", "birds", number) for number in order]
    assert (printed[-1], team.export()) == ("Rewrite 1: 4 undone.\n", before)


def test_an_edit_that_was_undone_stands_in_the_way_of_nothing(team, trees):
    before = team.export()
    run("rewrite", "preview", "birds", TO_INTJ)
    for step, outcome in (("apply", "4 changed"), ("undo", "4 undone")):
        team.edit(team.lead, team.tweets[0], "set", "gold", word=2, cells={"lemma": "oops"})
        team.edit(team.lead, team.tweets[0], "undo", "gold")
        assert outcome in run("rewrite", step, "birds", 1)
    assert team.export() == before


def test_a_new_preview_leaves_the_earlier_ones(team, trees):
    waiting, open_elsewhere = (rewrites.preview(team.db, team.lead, TO_INTJ) for _ in range(2))
    rewrites.confirm(team.db, team.lead, waiting)
    rewrites.preview(team.db, team.lead, TO_LEMMA)
    with pytest.raises(UserError, match="ticks can no longer be changed"):
        rewrites.tick(team.db, waiting, [1], [])
    rewrites.apply(team.db, team.lead, rewrites.get_rewrite(team.db, team.project, waiting.id))
    assert (tags(team), rewrites.fates(team.db, open_elsewhere)) == (["INTJ"] * 4, {"ticked": 4})


def test_a_rewrite_keeps_to_its_split_and_batch(team):
    for name, split in (("a", "train"), ("b", "dev"), ("c", "dev")):
        team.load([tree_of(f"lol/X/0/root {name * 9}/X/1/dep")], f"{name}.conllu", split=split)
    assert "Rewrite 1: 2 ticked" in run("rewrite", "preview", "birds", TO_INTJ, "--split", "dev")
    assert "Rewrite 2: 1 ticked" in run("rewrite", "preview", "birds", TO_INTJ, "--batch", "c.conllu")
    assert "has no row 3" in run("rewrite", "apply", "birds", 1, "--except", 3, status=1)
    run("rewrite", "apply", "birds", 1)
    assert tags(team) == ["X", "INTJ", "INTJ"]


def test_a_preview_shows_the_errors_that_it_would_add_and_not_the_old_ones(team):
    team.load([tree_of("owls/NOUN/2/nsubj hoot/ODD/0/root"), tree_of("bats/NOUN/2/nsubjjj fly/VERB/0/root")])
    printed = run("rewrite", "preview", "birds", "pattern { X [upos=NOUN] } commands { X.deprel = nsubjj }")
    assert printed.count("New error") == 1
    assert "New error: The tweebank scheme has no relation nsubjj." in printed
    assert printed.endswith("\nTrees with a new error unknown-relation: 1\nRewrite 1: 2 ticked.\n")
    run("rewrite", "apply", "birds", 1, "--except-harmful")
    assert [team.tree(team.lead, tweet, "gold").words[0].deprel for tweet in team.tweets] == ["nsubj", "nsubjj"]
    printed = run("rewrite", "preview", "birds", "pattern { X [form=bats] } commands { X.Number = plural }")
    assert "Trees with a new error ud:invalid-feature: 1" in printed


@pytest.mark.parametrize("command", ["del_edge e", "del_feat X.upos"])
def test_a_preview_shows_the_trees_that_would_stop_being_finished(team, trees, command):
    before = team.export()
    printed = run("rewrite", "preview", "birds", f"pattern {{ e: H -> X; X [form=w2] }} commands {{ {command} }}")
    assert "Trees that stop being finished, and leave exports and releases: 1" in printed
    run("rewrite", "apply", "birds", 1)
    assert "w2" not in team.export()
    run("rewrite", "undo", "birds", 1)
    assert team.export() == before


def test_a_partly_annotated_import_stays_in_the_export(team):
    team.load([tree_of("lol/X/0/root hm/X/_/_")])
    before = team.export()
    carry_out(TO_INTJ)
    assert team.export() == before.replace("X", "INTJ", 1)
    run("rewrite", "undo", "birds", 1)
    assert team.export() == before
