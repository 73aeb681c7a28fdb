from itertools import product

import numpy as np
import pytest

from testkit.scrambled_speech import tagged_posts, treebank
from testkit.support import TINY_RECIPE, Team, run, tree_of
from treecreeper.annotator.models import aid_changes
from treecreeper.annotator.team import assignment, tweet_list
from treecreeper.errors import UserError
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.parser.suggestions.word_orders import unusual_clauses
from treecreeper.ud.analysis.word_order import ORDERS, count_orders
from treecreeper.ud.conventions.scheme import Clauses

USUAL, SCRAMBLED = "ram ne kal mala ko mara .", "mala ko kal ram ne mara ."


@pytest.mark.parametrize("usual", ORDERS)
def test_the_expected_clauses_are_those_of_every_subject_object_and_verb(usual):
    chance, size = np.random.default_rng(1), 5
    arcs = chance.random((size, size + 1)) * (1 - np.eye(size, size + 1, k=1))
    tags, relations = chance.random((size, 2)), chance.random((size, size + 1, 3))
    ids = np.broadcast_to(np.arange(3), relations.shape)
    found = Probabilities(["NOUN", "VERB"], ["root", "nsubj:pass", "obj"], arcs, tags, ids, relations, np.ones((3, 2)))
    tree = tree_of("w/X/_/_ " * size)
    tree.words[2].misc = "Lid=en"
    expected = sum(
        arcs[s, v + 1]
        * relations[s, v + 1, 1]
        * arcs[o, v + 1]
        * relations[o, v + 1, 2]
        * tags[v, 1]
        * (1 - tags[o, 1])
        for s, o, v in product(range(size), repeat=3)
        if s != o and v != 2 and "".join(role for _, role in sorted(zip((s, o, v), "SOV", strict=True))) != usual
    )
    assert unusual_clauses(tree, found, Clauses(), usual, "hi") == pytest.approx(expected)


def test_clauses_in_another_language_do_not_count_as_the_usual_order():
    assert set(count_orders(tagged_posts(), Clauses(), "hi")) == {"SOV"}


def test_a_project_orders_and_filters_by_its_own_parse(db):
    team = Team(db, "kites", language="hi")
    team.load(
        [
            *treebank(),
            *(
                tree_of(f"mama/NOUN/5/obj ko/ADP/1/case {noun}/NOUN/5/nsubj ne/ADP/3/case pala/VERB/0/root")
                for noun in ("ram", "nana", "kamal", "mala") * 5
            ),
        ],
        "gold.conllu",
        split="train",
    )
    team.load([USUAL.replace("ram", "nana ram"), SCRAMBLED], split="train")
    with pytest.raises(UserError, match="needs a scrambling detector"):
        team.configure(order="scrambled")
    db.rollback()
    run("train", "--project", "kites", "--recipe", TINY_RECIPE)
    run("preannotate", "kites")
    db.expire_all()
    for _ in range(2):
        listed = tweet_list.page(db, team.lead, tweet_list.Filter(mark="scrambled", status="new"))
        assert [tweet.text for tweet, _ in listed.rows] == [SCRAMBLED]
        # As when a detector is removed.
        aid_changes.refresh(db, team.project, "detector")
    team.configure(order="scrambled", dev_percent=0, test_percent=0)
    assert assignment.next_tweet(db, team.member("ann")).text == SCRAMBLED
