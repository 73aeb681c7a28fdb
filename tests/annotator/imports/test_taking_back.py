import io

import pytest

from testkit.support import run, tree_of
from treecreeper.annotator.imports import importing, screening, taking_back
from treecreeper.annotator.imports.import_reports import ImportOptions
from treecreeper.annotator.treebank import counts, tweets
from treecreeper.errors import ConflictError
from treecreeper.ud import conllu

pytestmark = pytest.mark.on_servers
OWLS, BATS = (tree_of(f"{noun}/NOUN/2/nsubj hunt/VERB/0/root") for noun in ("owls", "bats"))


def texts(team):
    return [tweet.text for tweet in team.tweets]


def preview(team, text, name="later.txt"):
    return importing.preview(team.db, team.lead, [(name, io.BytesIO(text.encode()))], ImportOptions())


def take_back(team, name, shown=None):
    return taking_back.take_back(team.db, team.lead, tweets.named_batch(team.db, team.project, name).id, shown)


@pytest.mark.parametrize("own", [[], ["four"]])
def test_a_later_import_keeps_the_posts_that_it_holds_too(team, own):
    team.load(["one", "two", "three"], "a.txt", split="test")
    team.load(["two", "three", *own], "b.txt", split="train")
    told = run("take-back", "birds", "a.txt", "--dry-run")
    assert told == "Tweets to delete, with their trees: 1\nTweets that stay, as b.txt holds them too: 2\n"
    assert texts(team) == ["one", "two", "three", *own]
    take_back(team, "a.txt")
    assert [(tweet.text, tweet.split) for tweet in team.tweets] == [(text, "train") for text in ("two", "three", *own)]
    assert [batch.size for batch in tweets.batches(team.db, team.project)] == [2 + len(own)]
    take_back(team, "b.txt")
    assert texts(team) == []


def test_a_tree_stays_only_if_a_later_file_has_it_too(team):
    team.load([OWLS, BATS], "a.conllu")
    team.load(["owls hunt", "bats hunt"], "b.txt")
    team.load([BATS], "c.conllu")
    plan = take_back(team, "a.conllu")
    assert (plan.tweets, plan.trees, team.export()) == (0, 1, conllu.write(BATS))
    assert [tweet.status for tweet in team.tweets] == ["new", "gold"]
    take_back(team, "c.conllu")
    assert (team.export(), texts(team)) == ("", ["owls hunt", "bats hunt"])


def test_it_deletes_no_more_than_was_shown(team):
    team.load(["one", "two"], "a.txt")
    team.load(["two"], "b.txt")
    plan = taking_back.plan(team.db, team.lead, team.tweets[0].batch_id)
    take_back(team, "b.txt")
    with pytest.raises(ConflictError, match="has changed"):
        take_back(team, "a.txt", (plan.tweets, plan.trees))
    assert texts(team) == ["one", "two"]


def test_only_the_tweets_that_it_held_back_are_let_go(team):
    team.load(["owls hunt", "Owls hunt!", "bats hunt"], "good.txt", split="train")
    team.load(["BATS hunt"], "dev.txt", split="dev")
    team.load(["OWLS hunt", "Bats hunt!"], "mistake.txt", split="test")
    assert [tweet.held_back for tweet in team.tweets[:3]] == [True, True, True]
    take_back(team, "mistake.txt")
    assert [tweet.held_back for tweet in team.tweets[:3]] == [False, False, True]
    assert team.tweets[0].group_id == team.tweets[1].group_id is not None


def test_a_waiting_screening_goes_on_and_gains_the_posts_that_it_shared(team):
    team.load(["one", "two"], "a.txt")
    batch = preview(team, "two\nthree\nfour")
    screening.judge(team.db, batch, screening.screen(team.db, batch).candidate.id, False)
    take_back(team, "a.txt")
    screen = screening.screen(team.db, batch)
    assert (texts(team), screen.rejected, screen.candidate.text) == ([], 1, "four")
    assert importing.publish(team.db, team.lead, batch.id).new == 2
    assert texts(team) == ["four", "two"]
    assert counts.statuses(team.db, team.project)["new"] == 2


@pytest.mark.parametrize("confirmed", [True, False])
def test_a_tree_that_a_preview_has_too_waits_with_it(team, confirmed):
    team.load(["owls hunt"], "posts.txt")
    team.load([OWLS], "a.conllu")
    batch = preview(team, conllu.write(OWLS), "b.conllu")
    take_back(team, "a.conllu")
    assert (team.export(), team.tweets[0].status) == ("", "new")
    if confirmed:
        importing.publish(team.db, team.lead, batch.id)
    else:
        importing.discard(team.db, team.project, batch.id)
    assert team.export() == (conllu.write(OWLS) if confirmed else "")
