import random

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from testkit.support import case_tree, corpus, tree_of
from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.scoring.agreement import Agreement, Options, pair_files
from treecreeper.ud.scoring.reliability import bootstrap

TAGS = ["NOUN", "VERB", "ADJ", "ADV"]


def summary(files, **options):
    pairs = pair_files(files)
    return Agreement(pairs, Options(**options)).summary(range(len(pairs)))


def percents(files, **options):
    return {measure: figure.percent for measure, figure in summary(files, **options).figures.items()}


def test_annotators_who_tokenize_differently():
    a, b = [case_tree("21_agreement_a")], [case_tree("21_agreement_b")]
    expected = {"tokens": 72.73, "sentences": 100, "upos": 54.55, "uas": 36.36, "las": 18.18}
    assert percents({"a": a, "b": b}) == percents({"b": b, "a": a}) == expected


def test_the_norwegian_annotators():
    found = percents({path.name: conllu.read_file(path) for path in corpus("agreement").iterdir()})
    assert (found["uas"], found["las"]) == (96.75, 95.29)


def test_what_is_counted_can_be_chosen():
    a = tree_of("my/PRON/2/nmod:poss hat/NOUN/0/root !/PUNCT/2/punct #hats/X/2/discourse")
    b = tree_of("my/PRON/2/nmod hat/NOUN/0/root !/PUNCT/1/punct #hats/X/1/discourse")
    files = {"a": [a], "b": [b]}
    assert percents(files)["las"] == 25
    assert percents(files, subtypes=False)["las"] == 50
    assert percents(files, punctuation=False)["las"] == percents(files, non_syntactic=False)["las"] == 33.33
    assert percents(files, subtypes=False, punctuation=False, non_syntactic=False)["las"] == 100


def tagged(chance, truth, share):
    """Some of the tweets, with some wrong tags, and the same as a row of a reliability table."""
    trees, row = [], []
    for number, tags in enumerate(truth):
        mine = [tag if chance.random() < 0.7 else chance.randrange(len(TAGS)) for tag in tags]
        if chance.random() < share:
            trees.append(tree_of(" ".join(f"w/{TAGS[tag]}/0/root" for tag in mine)))
            trees[-1].set_comment("sent_id", str(number))
            row += mine
        else:
            row += [np.nan] * len(mine)
    return trees, row


@pytest.mark.parametrize(("annotators", "share"), [(2, 1), (4, 0.7)])
def test_coefficients_equal_those_of_the_libraries(annotators, share):
    chance = random.Random(1)
    truth = [[chance.randrange(len(TAGS)) for _ in range(6)] for _ in range(40)]
    trees, rows = zip(*(tagged(chance, truth, share) for _ in range(annotators)), strict=True)
    found = summary(dict(zip("abcd", trees, strict=False)))
    assert found.alpha["tag"] == pytest.approx(krippendorff.alpha(np.array(rows), level_of_measurement="nominal"))
    if annotators == 2:
        assert found.kappa["tag"] == pytest.approx(cohen_kappa_score(*rows))
    # Only one relation is ever used, so there is nothing to be better than chance at.
    assert found.kappa["relation"] is found.alpha["relation"] is None


def test_the_interval_is_that_of_a_proportion():
    hits = (np.arange(400) % 5 > 0).astype(float)[:, None]
    ((low, high),) = bootstrap(hits, np.ones_like(hits))
    assert (low, high) == pytest.approx((80 - 3.92, 80 + 3.92), abs=0.5)


def test_disagreement_is_traced_to_names_and_hashtags():
    a = tree_of("Fix/PROPN/0/root #you/X/1/discourse now/ADV/1/advmod")
    b = tree_of("Fix/VERB/0/root #you/PRON/1/obj now/ADV/1/advmod")
    agreement = Agreement(pair_files({"a": [a], "b": [b]}), Options())
    found = {row.name: (row.tags, row.attachments) for row in agreement.by_kind()}
    assert found == {"name": (1, 0), "hashtag": (1, 1), "word": (0, 0)}
    assert [example[1:] for example in agreement.examples("tag", "VERB", "PROPN")] == [(1, "PROPN", "VERB")]


def test_files_without_ids_need_as_many_trees():
    tree = tree_of("a/X/0/root")
    with pytest.raises(UserError, match="a has 1, b has 2"):
        pair_files({"a": [tree], "b": [tree, tree]})
