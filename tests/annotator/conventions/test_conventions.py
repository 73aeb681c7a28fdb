import json

import pytest

from testkit.support import Team, run, tree_of
from treecreeper.annotator.conventions import checking
from treecreeper.annotator.treebank import tweets
from treecreeper.errors import ConflictError, UserError
from treecreeper.ud import conllu

pytestmark = pytest.mark.on_servers
MISTAGGED = "so/ADV/2/advmod tired/ADJ/0/root :(/X/2/discourse"
TO_INTJ = "pattern { X [form=lol, upos=X] } commands { X.upos = INTJ }"


@pytest.fixture
def mistagged(team):
    team.load([tree_of(MISTAGGED)], layer="model")
    return team.member("first"), team.tweets[0]


def test_a_draft_may_break_rules_and_a_submission_may_not(team, mistagged):
    team.edit(*mistagged, "set", word=1, cells={"lemma": "so"})
    with pytest.raises(UserError, match="Fix or waive the errors first"):
        team.edit(*mistagged, "submit")
    assert team.edit(*mistagged, "fix", word=3, rule="emoticon-tag").words[2].upos == "SYM"
    team.edit(*mistagged, "submit")
    assert team.view(*mistagged)["state"] == "submitted"


def test_the_adjudicator_sees_a_waivers_reason(team, mistagged):
    team.edit(*mistagged, "waive", word=3, rule="emoticon-tag", reason="a typo, not a face")
    team.edit(*mistagged, "submit")
    assert [flag["waived"] for flag in team.view(team.lead, mistagged[1], "gold")["flags"]] == ["a typo, not a face"]
    assert run("check", "--project", "birds", "--layer", "first") == ""


def test_an_override_is_stored_counted_and_exported(team):
    team.load([tree_of("go/VERB/0/root #owls/X/1/discourse #bats/X/1/discourse")])
    team.edit(team.lead, team.tweets[0], "classify", "gold", word=2, syntactic=True)
    assert ["hashtags", "33.33", "33.33"] in map(str.split, run("statistics", "--project", "birds").splitlines())
    marked = conllu.read_tree(run("export", "birds", "--classes"))
    assert [word.misc for word in marked.words] == ["_", "Syntactic=Yes", "Syntactic=No"]


def test_the_project_sets_the_validators_level(team):
    team.load([tree_of("the/VERB/2/det owl/NOUN/0/root")])
    assert team.view(team.lead, team.tweets[0], "gold")["flags"] == []
    team.configure(validator_level=3)
    assert [flag["rule"] for flag in team.view(team.lead, team.tweets[0], "gold")["flags"]] == ["ud:rel-upos-det"]


def test_a_file_and_a_project_are_checked_and_searched_alike(team, tmp_path):
    (file := tmp_path / "a.conllu").write_text("# sent_id = s1\n" + conllu.write(tree_of(MISTAGGED)), encoding="utf-8")
    team.load(file)
    for where in ([file], ["--project", "birds"]):
        (flag,) = json.loads(run("check", *where, "--json"))
        assert [flag[key] for key in ("tweet", "word", "rule", "severity")] == ["s1", 3, "emoticon-tag", "error"]
        assert run("search", "pattern { H [upos]; H -> X }", *where, "--count") == "2\n"
        assert run("search", "TIRED", *where, "--group", "X.upos") == "1\tADJ\n"
        assert conllu.read_tree(run("search", "tired", *where)).comment("matches") == "X=2"


def test_a_changed_rule_shows_what_it_breaks(team):
    team.load([tree_of(MISTAGGED), tree_of("lol/X/0/root")])
    old = team.project.scheme_source
    rule = f"[[rules]]\nid = 'lol'\ntitle = 'lol'\nmessage = '{{X}} is an interjection.'\npatterns = ['{TO_INTJ}']\n"
    new = old.replace("[conversions]", f"{rule}[conversions]")
    assert [each.tweet for each in checking.newly_broken(team.db, team.project, new)] == [2]
    checking.change_scheme(team.db, team.lead, new, tweets.key_of(old))
    with pytest.raises(ConflictError):
        checking.change_scheme(team.db, team.lead, old, tweets.key_of(old))


def test_the_validator_knows_from_the_first_tree_on_that_a_treebank_has_features(db, tmp_path):
    trees = [tree_of(f"{start}/NOUN/0/root ls/X/1/goeswith") for start in ("ow", "gul", "rai")]
    trees[1].words[0].feats = "Number=Plur"
    (file := tmp_path / "a.conllu").write_text("".join(map(conllu.write, trees)), encoding="utf-8")
    team = Team(db, scheme="ud")
    team.load(file)
    team.configure(validator_level=0)
    for where in ([file, "--scheme", "ud", "--validate", "en"], ["--project", "birds"]):
        flags = json.loads(run("check", *where, "--json"))
        assert [(flag["word"], flag["rule"]) for flag in flags] == [(1, "ud:goeswith-missing-typo")] * 3
    assert run("check", "--project", "birds", "--no-validate") == ""


def test_the_sweep_tells_what_is_wrong_with_the_treebank_as_a_whole(db):
    tree = tree_of("owls/NOUN/0/root")
    tree.words[0].deps = "0:root"
    Team(db, scheme="ud").load([tree])
    assert "ud:edeps-identical-to-basic-trees" in run("check", "--project", "birds")
