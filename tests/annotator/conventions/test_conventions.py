import json

import pytest

from testkit.support import SAMPLE_POSTS, run, tree_of
from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.conventions import auditing, checking, rewrites
from treecreeper.annotator.treebank import tweets
from treecreeper.errors import ConflictError, ForbiddenError, UserError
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


def test_a_rewrite_spares_what_is_unticked_or_edited_and_is_undone_whole(team):
    trees = [tree_of(f"lol/X/0/root w{number}/X/1/dep") for number in range(4)]
    for layer in ("gold", "first"):
        team.load(trees, layer=layer)

    def tags(layer="gold"):
        return [team.tree(team.lead, tweet, layer).words[0].upos for tweet in team.tweets]

    assert "lol: UPOS X → INTJ" in run("rewrite", "preview", "birds", TO_INTJ)
    team.edit(team.lead, team.tweets[1], "set", "gold", word=2, cells={"lemma": "mine"})
    assert "t2 gold, left alone" in run("rewrite", "apply", "birds", 1, "--except", 1)
    assert (tags(), tags(team.member("first").own_layer)) == (["X", "X", "INTJ", "INTJ"], ["X"] * 4)
    team.edit(team.lead, team.tweets[3], "set", "gold", word=2, cells={"lemma": "later"})
    assert "t4 gold, not undone" in run("rewrite", "undo", "birds", 1)
    assert tags() == ["X", "X", "X", "INTJ"]
    with pytest.raises(ForbiddenError):
        rewrites.preview(team.db, team.member("judge", Role.ADJUDICATOR), TO_INTJ, [team.member("first").own_layer])


def test_the_review_queue_puts_a_planted_error_first(team, bundled):
    trees = list(bundled.parse([*SAMPLE_POSTS[:10], "the cat is happy", "the cat is red", "the cat is old"]))
    trees[10].words[1].upos = "ADV"
    team.load(trees)
    auditing.audit(team.db, team.project)
    first = auditing.queue(team.db, team.project)[0]
    assert (first.tweet, first.suspect.word, "NOUN" in first.suspect.reason) == (11, 2, True)
    auditing.dismiss(team.db, team.project, first.suspect.id)
    auditing.audit(team.db, team.project)
    assert 11 not in [case.tweet for case in auditing.queue(team.db, team.project)]
