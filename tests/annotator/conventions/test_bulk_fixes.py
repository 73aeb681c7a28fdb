import pytest

from testkit.support import Team, heads, run, tree_of
from treecreeper.annotator.conventions import rewrites
from treecreeper.annotator.imports import taking_back
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.errors import ForbiddenError, UserError
from treecreeper.ud import conllu

TO_SYMBOL = "pattern { X [form=owls] } commands { X.upos = SYM }"


def model_tags(team):
    trees = map(conllu.read_tree, team.export("model").strip().split("\n\n"))
    return [word.upos for tree in trees for word in tree.words if word.form == "owls"]


def arrive(team, *posts):
    team.load(list(posts), f"{posts[0]}.txt")
    preannotate(team.db, team.project)


def test_a_validator_rule_is_fixed_everywhere_and_undone(db):
    team = Team(db, scheme="ud")
    team.load([tree_of(f"{bird}/NOUN/2/nsubj can/AUX/3/aux hoot/VERB/0/root") for bird in ("owls", "wrens", "tits")])
    team.edit(team.lead, team.tweets[2], "waive", "gold", word=2, rule="ud:leaf-aux-cop", reason="as intended")
    before = team.export()
    assert "owls: HEAD can → hoot" in run("rewrite", "preview", "birds", "fix ud:leaf-aux-cop")
    run("rewrite", "apply", "birds", 1)
    assert [heads(team.tree(team.lead, tweet, "gold"))[0] for tweet in team.tweets] == [3, 3, 2]
    run("rewrite", "undo", "birds", 1)
    assert team.export() == before
    assert "no rule ud:too-many-objects with a fix" in run(
        "rewrite", "preview", "birds", "fix ud:too-many-objects", status=1
    )


@pytest.mark.on_servers
def test_a_kept_rewrite_reaches_untouched_and_later_tweets_until_it_is_undone(team):
    arrive(team, "the owls are loud", "I saw two owls today")
    team.edit(team.member("one"), team.tweets[0], "set", word=1, cells={"lemma": "a"})
    rewrite = rewrites.preview(team.db, team.lead, TO_SYMBOL, ["model"])
    rewrites.keep(team.db, team.lead, rewrite, is_kept=True)
    rewrites.apply(team.db, team.lead, rewrite)
    arrive(team, "some owls eat mice")
    assert model_tags(team) == ["NOUN", "SYM", "SYM"]
    rewrites.undo(team.db, team.lead, rewrite)
    arrive(team, "we like the owls here")
    assert model_tags(team) == ["NOUN"] * 4


@pytest.mark.on_servers
def test_a_kept_rewrite_reaches_predictions_from_a_file_once(team):
    def predictions(*verbs):
        return [tree_of(f"owls/NOUN/2/nsubj {verb}/VERB/0/root") for verb in verbs]

    team.load(predictions("hoot"), "earlier.conllu", layer="model")
    rewrite = rewrites.preview(team.db, team.lead, TO_SYMBOL, ["model"])
    rewrites.keep(team.db, team.lead, rewrite, is_kept=True)
    rewrites.apply(team.db, team.lead, rewrite)
    team.load(predictions("stare"), "mistake.conllu", layer="model")
    assert model_tags(team) == ["SYM", "SYM"]
    taking_back.take_back(team.db, team.lead, team.tweets[1].batch_id)
    arrive(team, "owls fly", "owls sleep")
    reports = [team.load(predictions("fly", "sleep"), "other.conllu", layer="model") for _ in range(2)]
    assert (model_tags(team), [report.updated for report in reports]) == (["SYM"] * 3, [2, 0])
    assert team.tree(team.member("one"), team.tweets[1]).words[0].upos == "SYM"
    rewrites.undo(team.db, team.lead, rewrite)
    assert model_tags(team) == ["NOUN"] * 3


def test_only_the_lead_keeps_a_rewrite_and_only_of_all_the_preannotation(team):
    with pytest.raises(ForbiddenError):
        rewrites.preview(team.db, team.member("judge", "adjudicator"), TO_SYMBOL, ["model"])
    for chosen, split in ((["gold"], None), (["model"], "dev")):
        rewrite = rewrites.preview(team.db, team.lead, TO_SYMBOL, chosen, split=split)
        with pytest.raises(UserError, match="can be kept"):
            rewrites.keep(team.db, team.lead, rewrite, is_kept=True)
