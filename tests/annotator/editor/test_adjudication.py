import random

import pytest

from testkit.support import case, case_tree, forms, heads, tree_of
from treecreeper.annotator.editor import adjudication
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
