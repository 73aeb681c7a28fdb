import csv
import random

import pytest

from testkit.support import SAMPLE_POSTS, case, corpus, signed_in_client, tree_of
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.reports import agreement_report, performance, report_formats
from treecreeper.annotator.reports.agreement_report import Scope
from treecreeper.annotator.store.home import home_of
from treecreeper.app import create_app
from treecreeper.library.treebanks import report_of
from treecreeper.ud import conllu

pytestmark = pytest.mark.on_servers


def report(team, **scope):
    return agreement_report.project_report(team.db, team.project, Scope(**scope))


def test_only_submitted_trees_count(team):
    team.load(case("23"), layer="model")
    accepted, fixed, skipped = team.tweets
    a, b = team.member("a"), team.member("b")
    team.edit(a, fixed, "set", word=1, cells={"deprel": "nsubj"})
    assert report(team) is None
    for tweet in (accepted, fixed):
        team.edit(a, tweet, "submit")
    team.edit(a, skipped, "skip", reason="unsure")
    for tweet in team.tweets:
        team.edit(b, tweet, "submit")
    assert (report(team).overall.tweets, report(team).overall.figures["las"].percent) == (2, 75)
    assert "bread" not in team.export(a.own_layer, drafts=True)


def test_later_fixes_do_not_inflate_agreement(team):
    team.load(case("22"), layer="model")
    (tweet,), a, b = team.tweets, team.member("a"), team.member("b")
    team.edit(a, tweet, "set", word=1, cells={"upos": "PROPN"})
    for actor in (a, b):
        team.edit(actor, tweet, "submit")
    team.edit(b, tweet, "set", word=1, cells={"upos": "PROPN"})
    assert report(team).overall.figures["upos"].percent == 80
    assert report(team, submissions="latest").overall.figures["upos"].percent == 100


def test_tweets_without_pre_annotation_hide_the_model_and_are_reported_apart(team, sample_trees):
    team.configure(unaided_percent=50)
    team.load(SAMPLE_POSTS, keep_handles=True)
    preannotate(team.db, team.project)
    unaided = [tweet for tweet in team.tweets if tweet.from_scratch]
    view = team.view(team.member("a"), unaided[0])
    assert {word["upos"] for word in view["words"]} == {"_"}
    assert (view["suggestions"], [layer["title"] for layer in view["layers"]]) == ([], ["mine"])
    for name in "ab":
        team.load(sample_trees, layer=name)
    by_preannotation = {name: summary.tweets for name, summary in report(team).by_preannotation.items()}
    assert by_preannotation == {"with pre-annotation": 40 - len(unaided), "without pre-annotation": len(unaided)}


def test_the_share_of_the_models_errors_that_each_person_caught(team):
    team.load(SAMPLE_POSTS[:1])
    preannotate(team.db, team.project)
    (tweet,), careful, hasty = team.tweets, team.member("careful"), team.member("hasty")
    team.edit(careful, tweet, "set", word=1, cells={"upos": "SYM"})
    team.edit(careful, tweet, "submit", operation={"seconds": 30})
    team.edit(hasty, tweet, "submit", operation={"seconds": 2})
    gold = team.tree(careful, tweet)
    gold.words[1].upos = "SYM"
    team.load([gold])
    found = performance.performances(team.db, team.project, Scope())
    assert [(each.caught_percent, each.median_seconds) for each in found] == [(50, 30), (0, 2)]


def test_names_stay_text_in_a_spreadsheet_and_in_latex(team):
    for name, side in (("=1+1", "a"), ("a_b&c", "b")):
        team.load(case(f"21_agreement_{side}"), layer=name)
    rows = list(csv.reader(report_formats.as_csv(report(team)).splitlines()))
    assert rows[1][:4] == ["'=1+1 / a_b&c", "1", "tokens", "72.73"]
    assert r"{=1+1 / a\_b{\char38}c} & 1 & 72.7 & 100.0 & 54.5 & 36.4 & 18.2 & 72.7 \\" in report_formats.as_latex(
        report(team)
    )


def with_errors(tree, rate, chance, mark):
    """Each error is this annotator's own, so that two people agree only where both are right."""
    noisy = tree.copy()
    for word in noisy.words:
        if chance.random() < rate:
            word.upos = f"WRONG{mark}"
        if chance.random() < rate:
            word.deprel = f"dep:{mark}"
    for number, word in enumerate(noisy.words, 1):
        others = [n for n in range(len(tree.words) + 1) if n != word.head and number not in noisy.ancestors(n)]
        if word.deprel.startswith("dep:") and others and chance.random() < 0.5:
            word.head = chance.choice(others)
    return noisy


def test_a_simulated_campaign_gives_back_the_error_rates(team):
    gold, chance = conllu.read_file(corpus("tweebank/en-ud-tweet-dev.conllu")), random.Random(0)
    rates = {"a": 0.02, "b": 0.05, "c": 0.1, "d": 0.15, "e": 0.25}
    team.load(gold)
    takers = [chance.sample(sorted(rates), 3) for _ in gold]
    for name, rate in rates.items():
        mine = [tree for tree, names in zip(gold, takers, strict=True) if name in names]
        team.load([with_errors(tree, rate, chance, name) for tree in mine], layer=name)
    people = performance.performances(team.db, team.project, Scope())
    assert len(people) == 5
    for each in people:
        found, rate = [each.against_gold[measure].percent for measure in ("upos", "uas", "las")], rates[each.name]
        assert found == pytest.approx([100 * (1 - rate), 100 * (1 - rate / 2), 100 * (1 - rate)], abs=1.3)
    pairs = report(team).pairs
    assert len(pairs) == 10
    for (left, right), summary in pairs.items():
        expected = 100 * (1 - rates[left]) * (1 - rates[right])
        assert [summary.figures[measure].percent for measure in ("upos", "las")] == pytest.approx(
            [expected] * 2, abs=2.2
        )


def test_lemma_disagreements_are_listed_with_their_examples(team):
    def trees(*lemmas):
        found = [tree_of(f"saw/VERB/0/root {bird}/NOUN/1/obj") for bird in ("owls", "wrens", "tits")]
        for tree, (verb, bird) in zip(found, map(str.split, lemmas), strict=True):
            tree.words[0].lemma, tree.words[1].lemma = verb, bird
        return found

    files = {"a": trees("see <owl>", "saw wren", "see _"), "b": trees("see owls", "see wren", "saw tit")}
    for name, own in files.items():
        team.load(own, layer=name)
    found = report(team).lemma_confusions
    assert (found.words, found.disagreements) == (5, 3)
    assert [(each.one, each.other, each.count) for each in found.confusions] == [
        ("saw", "see", 2),
        ("<owl>", "owls", 1),
    ]
    assert report_of(files, "ud", Scope()).lemma_confusions == found
    _, examples = agreement_report.examples(team.db, team.project, Scope(), "lemma", ("saw", "see"), slice(None))
    assert [(each.forms[1], each.left) for each in examples] == [("wrens", "a: saw"), ("tits", "b: saw")]
    page = signed_in_client(create_app(home_of(team.db)), team.lead.user).get("/projects/1/agreement").text
    assert "<bdi>&lt;owl&gt;</bdi> / <bdi>owls</bdi>" in page
