import random

import pytest

from testkit.support import case, case_tree, forms, heads, tree_of
from treecreeper.annotator.editor import adjudication
from treecreeper.annotator.imports import text_changes
from treecreeper.annotator.team import assignment
from treecreeper.annotator.treebank import disputes
from treecreeper.errors import ConflictError, UserError
from treecreeper.ud import conllu
from treecreeper.ud.tree import find_cycle

pytestmark = pytest.mark.on_servers
NMOD = "saw/VERB/0/root {}/NOUN/1/obj with/ADP/4/case hats/NOUN/2/nmod"
OBL = "saw/VERB/0/root {}/NOUN/1/obj with/ADP/4/case hats/NOUN/1/obl"


def rivals(team, *specs, noun="owls"):
    for name, spec in zip("abc", specs, strict=False):
        team.load([tree_of(spec.format(noun))], layer=name)
    return team.tweets[-1]


def open_disputes(team, tweet):
    return [dispute for dispute in team.view(team.lead, tweet, "gold")["disputes"] if dispute["open"]]


def decide(team, tweet, dispute, option):
    if "word" in dispute:
        cells = {"deprel": option["deprel"], "upos": option["upos"], "lemma": option["lemma"]}
        return team.edit(team.lead, tweet, "set", "gold", word=dispute["word"], head=option["head"], cells=cells)
    annotation = team.view(team.lead, tweet, "gold")["rivals"][option["rivals"][0]]["id"]
    return team.edit(
        team.lead, tweet, "adopt_tokens", "gold", start=dispute["start"], end=dispute["end"], annotation=annotation
    )


def test_only_the_disputed_word_is_asked_and_the_ruling_is_remembered(team):
    tweet = rivals(team, NMOD, OBL, OBL)
    (dispute,) = open_disputes(team, tweet)
    assert (dispute["word"], heads(team.tree(team.lead, tweet, "gold"))) == (4, [0, 1, 4, 1])
    with pytest.raises(UserError, match="not decided"):
        team.edit(team.lead, tweet, "submit", "gold")
    decide(team, tweet, dispute, next(option for option in dispute["options"] if option["deprel"] == "nmod"))
    team.edit(team.lead, tweet, "submit", "gold")
    assert (team.export(), tweet.status) == (conllu.write(tree_of(NMOD.format("owls"))), "gold")
    (precedent,) = open_disputes(team, rivals(team, NMOD, OBL, noun="bats"))[0]["precedents"]
    assert (precedent["deprel"], precedent["head"], precedent["tweet"]) == ("nmod", "owls", tweet.id)


@pytest.mark.parametrize("side", "ab")
def test_the_token_is_asked_first_and_either_annotator_can_win(team, side):
    for name in "ab":
        team.load(case(f"21_agreement_{name}"), layer=name)
    (tweet,) = team.tweets
    assert {option["forms"] for option in open_disputes(team, tweet)[0]["options"]} == {("gon", "na"), ("gonna",)}
    place = [rival["name"] for rival in team.view(team.lead, tweet, "gold")["rivals"]].index(side)
    while waiting := open_disputes(team, tweet):
        decide(team, tweet, waiting[0], next(option for option in waiting[0]["options"] if place in option["rivals"]))
    team.waive_all(team.lead, tweet, "gold")
    assert team.edit(team.lead, tweet, "submit", "gold") == case_tree(f"21_agreement_{side}")


def test_the_merge_of_any_trees_is_a_tree():
    chance = random.Random(0)

    def random_tree():
        order = chance.sample(range(1, 7), 6)
        head_of = {word: chance.choice([0, *order[:place]]) for place, word in enumerate(order)}
        return tree_of(" ".join(f"w{n}/X/{head_of[n]}/{'dep' if head_of[n] else 'root'}" for n in range(1, 7)))

    for _ in range(100):
        merged = disputes.merge([random_tree() for _ in range(3)], single_root=False, root_relation="root").tree
        assert not find_cycle(heads(merged))
        assert all((word.head == 0) == (word.deprel == "root") for word in merged.words)


def test_a_later_change_reopens_the_tweet_and_leaves_gold(team):
    tweet = rivals(team, OBL, OBL)
    assert adjudication.accept_in_bulk(team.db, team.lead, "unanimous") == 1
    gold = team.export()
    team.edit(team.member("a"), tweet, "set", word=2, cells={"upos": "PROPN"})
    assert (team.tweets[0].status, team.export()) == ("reopened", gold)
    assert adjudication.next_to_adjudicate(team.db, team.project, None) == tweet
    assert [dispute["word"] for dispute in open_disputes(team, tweet)] == [2]
    team.edit(team.lead, tweet, "submit", "gold")
    assert team.tweets[0].status == "gold"


def test_bulk_acceptance_takes_only_what_it_is_asked_for(team):
    rivals(team, OBL, noun="one")
    rivals(team, OBL, NMOD, noun="two")
    assert adjudication.accept_in_bulk(team.db, team.lead, "unanimous") == 0
    assert adjudication.accept_in_bulk(team.db, team.lead, "single") == 1
    assert forms(conllu.read_tree(team.export()))[1] == "one"


def test_a_rule_makes_unanimous_tweets_gold(team):
    team.configure(unanimous_to_gold=True)
    tweet = rivals(team, OBL)
    assert team.export() == ""
    team.hand_in(team.member("b"), tweet, tree_of(OBL.format("owls")))
    assert team.tweets[0].status == "gold"


def test_a_reviewer_returns_and_then_accepts(team):
    team.load(["something else"])
    tweet, author = rivals(team, NMOD), team.member("a")
    adjudication.send_back(team.db, team.lead, tweet, author.own_layer, 1, "look at hats")
    assert assignment.next_tweet(team.db, author) == tweet
    assert team.view(author, tweet)["note"] == "look at hats"
    team.hand_in(author, tweet, tree_of(OBL.format("owls")))
    with pytest.raises(ConflictError):
        adjudication.accept(team.db, team.lead, tweet, author.own_layer, 1)
    adjudication.accept(team.db, team.lead, tweet, author.own_layer, team.view(author, tweet)["revision"])
    assert "obl" in team.export()


def keep_gold(team, tweet):
    (dispute,) = open_disputes(team, tweet)
    decide(team, tweet, dispute, next(option for option in dispute["options"] if option["current"]))


def test_a_correction_after_a_return_is_put_to_the_reviewer_who_had_touched_gold(team):
    tweet, author = rivals(team, NMOD), team.member("a")
    team.edit(team.lead, tweet, "set", "gold", word=1, cells={"lemma": "see"})
    adjudication.send_back(team.db, team.lead, tweet, author.own_layer, 1, "look at hats")
    team.hand_in(author, tweet, tree_of(OBL.format("owls")))
    with pytest.raises(UserError, match="not decided"):
        team.edit(team.lead, tweet, "submit", "gold")
    (dispute,) = open_disputes(team, tweet)
    decide(team, tweet, dispute, dispute["options"][0])
    gold = team.edit(team.lead, tweet, "submit", "gold")
    assert (gold.words[0].lemma, gold.words[3].deprel, team.tweets[0].status) == ("see", "obl", "gold")


def test_changes_during_an_adjudication_are_asked_about_and_undo_asks_again(team):
    tweet = rivals(team, NMOD, OBL)
    keep_gold(team, tweet)
    for name in "ab":
        team.edit(team.member(name), tweet, "set", word=2, cells={"upos": "PROPN"})
    with pytest.raises(UserError, match="not decided"):
        team.edit(team.lead, tweet, "submit", "gold")
    assert [(o["upos"], o["rivals"]) for o in open_disputes(team, tweet)[0]["options"]] == [
        ("PROPN", [0, 1]),
        ("NOUN", []),
    ]
    keep_gold(team, tweet)
    assert open_disputes(team, tweet) == []
    team.edit(team.lead, tweet, "undo", "gold")
    assert [dispute["word"] for dispute in open_disputes(team, tweet)] == [2]


def test_a_decision_does_not_settle_a_change_that_was_not_on_screen(team):
    tweet = rivals(team, NMOD, OBL)
    on_screen = {rival["id"]: rival["revision"] for rival in team.view(team.lead, tweet, "gold")["rivals"]}
    team.edit(team.lead, tweet, "set", "gold", word=1, cells={"lemma": "see"})
    team.edit(team.member("a"), tweet, "set", word=4, cells={"upos": "PROPN"})
    team.edit(team.lead, tweet, "set", "gold", {"reviewed": on_screen}, word=4, head=1, cells={"deprel": "obl"})
    assert [dispute["word"] for dispute in open_disputes(team, tweet)] == [4]


def test_a_gold_draft_from_before_the_annotators_does_not_pass_for_theirs(team):
    team.load([tree_of(NMOD.format("owls"))], layer="model")
    team.edit(team.lead, team.tweets[0], "set", "gold", word=1, cells={"upos": "VERB"})
    assert [dispute["word"] for dispute in open_disputes(team, rivals(team, OBL, OBL))] == [4]


@pytest.mark.parametrize("annotators", [1, 2])
def test_keeping_gold_closes_a_reopened_dispute_for_good(team, annotators):
    tweet, author = rivals(team, *[OBL] * annotators), team.member("a")
    team.edit(team.lead, tweet, "submit", "gold")
    gold = team.export()
    team.edit(author, tweet, "set", word=2, cells={"upos": "PROPN"})
    keep_gold(team, tweet)
    assert open_disputes(team, tweet) == []
    team.edit(author, tweet, "set", word=4, cells={"upos": "PROPN"})
    assert [dispute["word"] for dispute in open_disputes(team, tweet)] == [4]
    team.edit(team.lead, tweet, "submit", "gold")
    assert (open_disputes(team, tweet), team.tweets[0].status, team.export()) == ([], "gold", gold)


@pytest.mark.parametrize("keep", [True, False])
def test_new_tokens_are_taken_or_gold_is_kept(team, keep):
    tweet, author = rivals(team, OBL), team.member("a")
    team.edit(team.lead, tweet, "set", "gold", word=1, cells={"lemma": "see"})
    team.hand_in(author, tweet, team.edit(author, tweet, "merge", word=3))
    tokens = open_disputes(team, tweet)[0]
    assert [option["forms"] for option in tokens["options"]] == [("with hats",), ("with", "hats")]
    annotation = None if keep else team.view(team.lead, tweet, "gold")["rivals"][0]["id"]
    span = {"start": tokens["start"], "end": tokens["end"]}
    team.edit(team.lead, tweet, "adopt_tokens", "gold", **span, annotation=annotation)
    for dispute in open_disputes(team, tweet):
        (only,) = dispute["options"]
        decide(team, tweet, dispute, only)
    gold = team.edit(team.lead, tweet, "submit", "gold")
    assert heads(gold) == ([0, 1, 4, 1] if keep else [0, 1, 1])


def test_an_annotators_value_is_taken_as_it_stands(team):
    normalised = tree_of(OBL.format("owls"))
    normalised.words[1].deps = "NormType=contr|NormWord=owls"
    tweet = rivals(team, OBL, OBL)
    team.load([normalised], layer="c")
    gold = team.edit(team.lead, tweet, "set", "gold", word=2, head=1, cells={"deps": normalised.words[1].deps})
    assert (gold, open_disputes(team, tweet)) == (normalised, [])


def test_accepting_replaces_only_the_gold_tree_that_was_confirmed_and_acts_once(team):
    tweet, layer = rivals(team, NMOD, OBL, OBL), team.member("a").own_layer
    keep_gold(team, tweet)
    team.edit(team.lead, tweet, "submit", "gold")
    replaced = team.view(team.lead, tweet, layer)["replacedGold"]
    assert "DEPREL obl → nmod" in replaced["changes"][0]
    for stale in (0, replaced["revision"] - 1):
        with pytest.raises(ConflictError, match="replace another gold tree"):
            adjudication.accept(team.db, team.lead, tweet, layer, 1, stale)
    for _ in range(2):
        adjudication.accept(team.db, team.lead, tweet, layer, 1, replaced["revision"])
    assert "nmod" in team.export()
    assert team.view(team.lead, tweet, "gold")["revision"] == replaced["revision"] + 1


@pytest.mark.parametrize("edited", [True, False])
def test_both_halves_of_a_cut_count_as_the_whole_did(team, edited):
    partial = tree_of(OBL.format("owls"))
    partial.words[2].head, partial.words[2].deprel = None, "_"
    team.load([partial])
    (tweet,) = team.tweets
    if edited:
        team.edit(team.lead, tweet, "set", "gold", word=1, cells={"lemma": "see"})
    text_changes.cut(team.db, team.lead, tweet, tweet.text, len("sawowls"))
    assert team.export().count("# text") == (0 if edited else 2)


@pytest.mark.parametrize("plain_annotators", [1, 2])
@pytest.mark.parametrize("winner", "ab")
def test_one_enhanced_arc_is_one_dispute_and_the_other_deps_follow_the_decision(team, winner, plain_annotators):
    tweet = rivals(team, *[OBL] * (1 + plain_annotators))
    enhanced = team.edit(team.member("a"), tweet, "set", word=4, cells={"deps": "1:obl|2:nmod"})
    assert [word.deps for word in enhanced.words] == ["0:root", "1:obj", "4:case", "1:obl|2:nmod"]
    place = [rival["name"] for rival in team.view(team.lead, tweet, "gold")["rivals"]].index(winner)
    (dispute,) = team.view(team.lead, tweet, "gold")["disputes"]
    (option,) = [option for option in dispute["options"] if place in option["rivals"]]
    team.edit(team.lead, tweet, "set", "gold", word=4, head=1, cells={"deps": option["deps"]})
    assert team.edit(team.lead, tweet, "submit", "gold") == team.tree(team.member(winner), tweet)


@pytest.mark.parametrize("typed", [{}, {"xpos": "typed"}])
def test_a_word_that_a_decision_moves_takes_the_whole_analysis_of_whoever_has_it_there(team, typed):
    trees = [tree_of("owls/NOUN/2/nsubj hoot/VERB/0/root"), tree_of("owls/NOUN/0/root hoot/NOUN/1/appos")]
    for name, tree in zip("ab", trees, strict=True):
        for word in tree.words:
            word.lemma, word.xpos = word.form + name, name
        team.load([tree], layer=name)
    (tweet,) = team.tweets
    trees.remove(start := team.tree(team.lead, tweet, "gold"))
    root = start.roots[0]
    wanted = trees[0].words[root - 1]
    if typed:
        team.edit(team.lead, tweet, "set", "gold", word=3 - root, cells=typed)
    gold = team.edit(team.lead, tweet, "set", "gold", word=root, head=wanted.head, cells={"deprel": wanted.deprel})
    if typed:
        assert (gold.words[2 - root].head, gold.words[2 - root].xpos) == (0, "typed")
    else:
        assert gold.words[2 - root] == trees[0].words[2 - root]
