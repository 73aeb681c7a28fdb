import json

import pytest

from testkit.support import case, case_text, everything_stored, heads, run, tree_of
from treecreeper.annotator.conventions import checking
from treecreeper.annotator.imports import text_changes
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.privacy import redaction
from treecreeper.annotator.privacy.wording import Rewording
from treecreeper.annotator.releases import releases
from treecreeper.annotator.reports import agreement_report
from treecreeper.annotator.team import discussion
from treecreeper.annotator.treebank import layers, projects
from treecreeper.errors import ConflictError, UserError
from treecreeper.ud import conllu

REDACTED = "NAME spotted herons with binoculars"


def redact(team, tweet, text, **options):
    return redaction.redact(team.db, team.lead, tweet, tweet.text, text, **options)


def states(team):
    return {each.version: each.state for each in releases.listed(team.db, team.project)}


@pytest.mark.on_servers
def test_it_reaches_every_layer_and_the_history(team):
    team.load(case_text("22").replace("# text", "# text_fr = Juno a vu\n# text"))
    preannotate(team.db, team.project)
    (tweet,), pair = team.tweets, [team.member("one"), team.member("two")]
    for actor in pair:
        team.edit(actor, tweet, "submit")
    team.edit(pair[0], tweet, "set", word=1, cells={"misc": "CorrectForm=Juno", "xpos": "juno"})
    team.edit(pair[0], tweet, "set", word=2, cells={"lemma": "juno", "feats": "Mood=Ind|Who=Juno"})
    discussion.remark(team.db, pair[0], tweet, discussion.Remark(id="c", body="is juno a name?"))
    redact(team, tweet, REDACTED)
    assert "juno" not in everything_stored(team.db).lower()
    assert heads(conllu.read_tree(team.export())) == [2, 0, 2, 5, 3]
    assert team.tree(pair[0], tweet).words[1].feats == "Mood=Ind"
    report = agreement_report.project_report(team.db, team.project, agreement_report.Scope())
    assert report.overall.figures["las"].percent == 100
    assert projects.recent_events(team.db, team.project, 1)[0].message == f"Redacted tweet {tweet.id}"
    assert team.load(case("22")).new == 0


@pytest.mark.parametrize("named", [0, 1])
def test_retweets_change_with_it_and_later_ones_stay_out(team, named):
    text = "so glad that I finally met Juno Marsh at the pier"
    posts = [
        {"id": "1000000001", "text": text},
        {"id": "1000000002", "text": f"RT @wren: {text}"},
        {"id": "1000000003", "text": "RT @wren: so glad that I finally met Juno Mar…"},
        {"id": "1000000004", "text": "a marsh harrier"},
    ]
    team.load([*map(json.dumps, posts)], keep_handles=True)
    tweet = team.tweets[named]
    redact(team, tweet, tweet.text.replace("Juno Marsh", "NAME"))
    assert [each.text for each in team.tweets] == [
        "so glad that I finally met NAME at the pier",
        "RT @wren: so glad that I finally met NAME at the pier",
        "RT @wren: so glad that I finally met …",
        "a marsh harrier",
    ]
    later = {"id": "1000000009", "text": f"RT @tern: {text}"}
    report = team.load([*map(json.dumps, [*posts, later])], keep_handles=True)
    assert (report.new, report.unchanged) == (0, 4)


@pytest.mark.parametrize("joined", [False, True])
def test_it_reaches_the_history_of_cut_and_joined_units(team, joined):
    team.load(case("11_sentence_split.conllu"))
    (first,) = team.tweets
    text_changes.cut(team.db, team.lead, first, first.text, len("busgone."))
    if joined:
        text_changes.join_with_next(team.db, team.lead, first, first.text)
    team.db.commit()
    tweet = team.tweets[-1]
    redact(team, tweet, tweet.text.replace("walk", "VERB"))
    assert "walk" not in everything_stored(team.db)
    assert " ".join(each.text for each in team.tweets) == "bus gone. i VERB"
    history = layers.revisions(team.db, layers.find(team.db, first, "gold"))
    assert conllu.read_tree(history[0].conllu).text == "bus gone. i VERB"


def test_the_lead_is_told_of_releases_and_drafts_and_so_is_the_next_release(team, tmp_path):
    team.load(case_text("22") + case_text("02"), split="train")
    run("release", "birds", "--version", "1", "--out", tmp_path / "1")
    text = "a friend spotted herons with binoculars"
    for options in (["--dry-run"], []):
        assert states(team) == {"1": "done"}
        said = run("redact", "birds", "t1", text, *options)
        assert "Releases withdrawn, and their files deleted: 1." in said
        assert "become drafts" in said
        assert "gold of tweet 1" in said
    assert states(team) == {"1": "withdrawn"}
    assert "1 tweets, 1 left out" in run("release", "birds", "--version", "2", "--out", tmp_path / "2")
    assert "1 gold tweets were finished once" in (tmp_path / "2" / "README.md").read_text()


def test_an_unchanged_text_withdraws_only_releases_with_earlier_words(team, tmp_path):
    team.load(case("22"))
    (tweet,) = team.tweets
    run("release", "birds", "--version", "1", "--out", tmp_path / "1")
    for text in (tweet.text, f"{tweet.text} today"):
        with pytest.raises(UserError, match="removes nothing"):
            redact(team, tweet, text)
    text_changes.correct_text(team.db, team.lead, tweet, tweet.text, REDACTED)
    team.db.commit()
    run("release", "birds", "--version", "2", "--out", tmp_path / "2")
    redact(team, tweet, REDACTED)
    assert "Juno" not in everything_stored(team.db)
    assert states(team) == {"1": "withdrawn", "2": "done"}


def test_it_touches_nothing_that_the_preview_did_not_show(team, tmp_path):
    team.load(case("22"))
    (tweet,) = team.tweets
    shown = redaction.preview(team.db, team.lead, tweet, tweet.text, REDACTED).keys
    run("release", "birds", "--version", "1", "--out", tmp_path / "1")
    with pytest.raises(ConflictError, match="Preview it again"):
        redact(team, tweet, REDACTED, shown=shown)
    assert (states(team), team.tweets[0].text.split()[0]) == ({"1": "done"}, "Juno")


def test_spacing_labels_and_waivers_of_other_words_stay(team):
    tree = tree_of("No/PROPN/2/nsubj sings/VERB/0/root+ :)/X/2/discourse")
    tree.words[1].feats = "Number=Sing"
    team.load([tree])
    (tweet,) = team.tweets
    team.waive_all(team.lead, tweet, "gold")
    assert any(flag.severity == "error" for flag in checking.flags_of(team.project, tree))
    redact(team, tweet, "NAME sings:)")
    gold = layers.find(team.db, tweet, "gold")
    assert "Number=Sing\t0\troot\t_\tSpaceAfter=No" in gold.conllu
    assert (gold.state, gold.flagged) == ("submitted", False)


@pytest.mark.parametrize(
    ("old", "new", "other", "expected"),
    [
        ("今日は山田さんに会った", "今日は〇〇さんに会った", "山田って誰?", "…って誰?"),
        ("ask Ann, Ann knows", "ask NAME, Ann knows", "RT: ask Ann, Ann knows", "RT: ask NAME, Ann knows"),
        ("ask Ann", "ask NAME", "cannot find ANN_1", "cannot find …_1"),
        ("ask Zoë now", "ask now", "ZOE\u0308!", "…!"),
        ("Juno", "NAME", "juno", "…"),
    ],
)
def test_the_same_change_is_made_in_other_texts(old, new, other, expected):
    assert Rewording(old, new).text(other) == expected
