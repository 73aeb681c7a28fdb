"""Lemmas and features in the editor, and the hard rules that its choices keep."""

import random

import pytest
from sqlalchemy import update

from testkit.support import SAMPLE_POSTS, Team, tree_of
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.store.tables import StoredProbabilities
from treecreeper.annotator.treebank import settled
from treecreeper.parser.suggestions.probabilities import Probabilities


@pytest.fixture
def team(db):
    return Team(db, scheme="ud")


def parsed(team, *texts, **options):
    team.load(list(texts), **options)
    preannotate(team.db, team.project)
    return team.tweets[-len(texts)]


def cells(word):
    return word.lemma, word.upos, word.feats


def errors(team, tweet):
    return [flag["rule"] for flag in team.view(team.lead, tweet)["flags"] if flag["severity"] == "error"]


def retagged(team, tweet, number, upos):
    return cells(team.edit(team.lead, tweet, "set", word=number, cells={"upos": upos}).words[number - 1])


def test_a_new_tag_brings_a_fitting_lemma_and_features(team):
    tweet = parsed(team, "The rice was cooked by Sam.")
    verb = cells(team.tree(team.lead, tweet).words[3])
    assert verb[:2] == ("cook", "VERB")
    assert retagged(team, tweet, 4, "ADJ") == ("cooked", "ADJ", "Degree=Pos")
    assert errors(team, tweet) == []
    assert retagged(team, tweet, 4, "VERB") == verb
    assert retagged(team, tweet, 2, "PROPN") == ("Rice", "PROPN", "Number=Sing")
    assert retagged(team, tweet, 6, "NOUN") == ("sam", "NOUN", "Number=Sing")


def test_a_typed_lemma_and_a_typo_outlast_a_new_tag(team):
    tweet = parsed(team, "The rice was cookd by Sam.")
    team.edit(
        team.lead, tweet, "set", word=4, cells={"lemma": "cooked", "upos": "VERB", "feats": "Tense=Past|Typo=Yes"}
    )
    assert retagged(team, tweet, 4, "ADJ") == ("cooked", "ADJ", "Degree=Pos|Typo=Yes")
    assert [
        each for each in team.view(team.lead, tweet)["suggestions"] if each.word == 4 and each.lemma != "cooked"
    ] == []


def test_an_unaided_tweet_gets_no_analyses_but_loses_features_that_do_not_fit(team):
    team.configure(unaided_percent=100)
    tweet = parsed(team, "The rice was cooked")
    assert retagged(team, tweet, 4, "VERB") == ("_", "VERB", "_")
    team.edit(team.lead, tweet, "set", word=4, cells={"lemma": "cook", "feats": "Tense=Past|Typo=Yes"})
    assert retagged(team, tweet, 4, "ADJ") == ("cook", "ADJ", "Typo=Yes")
    assert not team.view(team.lead, tweet)["words"][3].get("analyses")


def test_other_features_are_among_the_likeliest_corrections(team):
    view = team.view(team.lead, parsed(team, "They put it there"))
    word = view["words"][1]
    tenses = {each.feats for each in view["suggestions"][:9] if each.word == 2} | {word["feats"]}
    assert {f"Mood=Ind|Number=Plur|Person=3|Tense={tense}|VerbForm=Fin" for tense in ("Past", "Pres")} <= tenses
    assert (word["lemma"], word["upos"], word["feats"]) not in [each[:3] for each in word["analyses"]]


def test_what_gold_has_for_a_form_is_offered(team):
    gold = tree_of("yeeted/ADJ/0/root")
    gold.words[0].lemma, gold.words[0].feats = "yote", "Degree=Sup"
    team.load([gold], split="train")
    settled.catch_up(team.db)
    tweet = parsed(team, "She yeeted the ball", split="train")
    assert ("yote", "ADJ", "Degree=Sup") in [each[:3] for each in team.view(team.lead, tweet)["words"][1]["analyses"]]
    assert retagged(team, tweet, 2, "ADJ") == ("yote", "ADJ", "Degree=Sup")


@pytest.mark.parametrize("change", [{"shortlists": {}, "labels_key": None}, {"labels_key": 1}])
def test_probabilities_of_an_earlier_version_or_another_vocabulary_still_help(team, change):
    tweet = parsed(team, "The rice was cooked by Sam.")
    probabilities = Probabilities.from_bytes(team.db.query(StoredProbabilities.packed).scalar())
    vars(probabilities).update(change)
    team.db.execute(update(StoredProbabilities).values(packed=probabilities.to_bytes()))
    assert not any(word["doubtedCells"] for word in team.view(team.lead, tweet)["words"])
    assert retagged(team, tweet, 4, "ADJ") == ("cooked", "ADJ", "Degree=Pos")


def test_whichever_choices_are_taken_the_tree_stays_valid(team):
    parsed(team, *SAMPLE_POSTS[:12])
    chance, broken = random.Random(1), []
    for tweet in team.tweets:
        for _ in range(4):
            view = team.view(team.lead, tweet)
            choice = chance.choice([each for word in view["words"] for each in word["choices"]])
            taken = {column: getattr(choice, column) for column in ("deprel", "upos", "lemma", "feats")}
            team.edit(team.lead, tweet, "set", word=choice.word, head=choice.head, cells=taken)
            if found := errors(team, tweet):
                broken.append((tweet.text, choice, found))
                break
    assert broken == []
