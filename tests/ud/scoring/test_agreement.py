import random
from collections import Counter
from itertools import combinations

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from testkit.support import case_tree, corpus, tree_of
from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.attributes import Attribute
from treecreeper.ud.scoring import disagreements
from treecreeper.ud.scoring.agreement import Agreement, Options
from treecreeper.ud.scoring.pairing import pair_files
from treecreeper.ud.scoring.reliability import bootstrap
from treecreeper.ud.scoring.scores import score
from treecreeper.ud.tree import Multiword, Tree, Word

TAGS = ["NOUN", "VERB", "ADJ", "ADV"]


def agreement_of(files, **options):
    return Agreement(pair_files(files, options.get("attributes", ())), Options(**options))


def summary(files, **options):
    return agreement_of(files, **options).summary


def percents(files, **options):
    return {measure: figure.percent for measure, figure in summary(files, **options).figures.items() if figure.total}


def test_annotators_who_tokenize_differently():
    a, b = [case_tree("21_agreement_a")], [case_tree("21_agreement_b")]
    expected = {"tokens": 72.73, "sentences": 100, "upos": 54.55, "uas": 36.36, "las": 18.18}
    assert percents({"a": a, "b": b}) == percents({"b": b, "a": a})
    assert expected.items() <= percents({"a": a, "b": b}).items()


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
    agreement = agreement_of({"a": [a], "b": [b]})
    found = {row.name: (row.tags, row.attachments) for row in disagreements.by_kind(agreement)}
    assert found == {"name": (1, 0), "hashtag": (1, 1), "word": (0, 0)}
    assert disagreements.examples(agreement, "tag", "VERB", "PROPN") == [(0, 1, ["b"], ["a"])]


def test_files_without_ids_need_as_many_trees():
    tree = tree_of("a/X/0/root")
    with pytest.raises(UserError, match="a has 1, b has 2"):
        pair_files({"a": [tree], "b": [tree, tree]})


ATTRIBUTES = [Attribute(name="ner", kind="spans", values=["PER", "LOC"]), Attribute(name="Note", kind="text")]


def random_analysis(chance, *, blanks):
    """Of the text “ab cd ef gh”, with each token whole, split in two, or a multiword token."""
    words, multiwords = [], []
    for token in ("ab", "cd", "ef", "gh"):
        way = chance.choice(["whole", "whole", "split", "multiword"])
        if way == "multiword":
            multiwords.append(Multiword(len(words) + 1, len(words) + 2, Word(token)))
        words += map(Word, [token] if way == "whole" else token)
    for number, word in enumerate(words, 1):
        if chance.random() < blanks:
            continue
        word.head, word.deprel = chance.randrange(number), chance.choice(["obj", "obl", "obl:agent"])
        word.upos, word.xpos = chance.choice(["NOUN", "PUNCT", "VERB"]), chance.choice("NV")
        word.lemma, word.feats = chance.choice("xy"), chance.choice(["_", "Number=Sing", "Number=Plur|Typo=Yes"])
        word.misc = chance.choice(["_", "ner=B-PER", "ner=I-PER", "ner=B-LOC|Note=z"])
    return Tree(words, [], multiwords)


def test_two_annotators_agree_as_the_scorer_scores_them():
    chance = random.Random(2)
    a, b = ([random_analysis(chance, blanks=0) for _ in range(60)] for _ in "ab")
    found, scores = percents({"a": a, "b": b}, attributes=ATTRIBUTES), score(a, b, ATTRIBUTES).percentages()
    assert found.pop("feats") == found["ufeats"]
    assert {"lemmas", "ufeats", "xpos", "ner", "Note"} <= found.keys()
    assert found == {measure: scores[measure] for measure in found}
    assert all(0 < percent < 100 for percent in found.values())


@pytest.mark.parametrize("options", [{}, {"punctuation": False, "subtypes": False}])
def test_a_team_counts_as_the_sum_of_its_pairs(options):
    chance = random.Random(3)
    files = {name: [random_analysis(chance, blanks=0.2) for _ in range(25)] for name in "abcde"}
    team = agreement_of(files, attributes=ATTRIBUTES, **options)
    pairs = {
        names: agreement_of({name: files[name] for name in names}, attributes=ATTRIBUTES, **options)
        for names in combinations(files, 2)
    }

    def counts(*figures):
        return {
            key: (sum(each[key].agreed for each in figures), sum(each[key].total for each in figures))
            for key in figures[0]
        }

    def breakdowns(agreement):
        found = Counter({(row.name, "words"): row.words for row in disagreements.by_feature(agreement)})
        for row in disagreements.by_feature(agreement):
            found.update({(row.name, each.one, each.other): each.count for each in row.confusions})
        for row in disagreements.by_relation(agreement):
            found.update({(row.name, 0): row.words, (row.name, 1): row.tags, (row.name, 2): row.attachments})
        return found

    assert counts(team.figures()) == counts(*(pair.figures() for pair in pairs.values()))
    assert counts(team.by_annotator()["c"].figures) == counts(*(pairs[each].figures() for each in pairs if "c" in each))
    assert team.pairs_with("c")["a", "c"].summary == team.pairs["a", "c"].summary == pairs["a", "c"].summary
    assert +breakdowns(team) == sum(map(breakdowns, pairs.values()), Counter())


def test_every_feature_counts_and_is_traced():
    a, b = (tree_of("owls/NOUN/2/nsubj hoot/VERB/0/root !/PUNCT/2/punct") for _ in "ab")
    assert percents({"a": [a], "b": [b]}).keys() == {"tokens", "sentences", "upos", "uas", "las"}
    a.words[0].feats, b.words[0].feats = "Number=Plur", "Number=Sing"
    a.words[1].feats, b.words[1].feats = "Mood=Ind|Tense=Pres", "Tense=Pres|Mood=Ind|Typo=Yes"
    found = percents({"a": [a], "b": [b]})
    assert (found["ufeats"], found["feats"]) == (66.67, 33.33)
    agreement = agreement_of({"a": [a], "b": [b]})
    confused = {
        row.name: [(each.one, each.other) for each in row.confusions] for row in disagreements.by_feature(agreement)
    }
    assert confused == {"Number": [("Plur", "Sing")], "Typo": [("Yes", "(none)")], "Mood": [], "Tense": []}
    assert disagreements.examples(agreement, "feats.Typo", "Yes", "(none)") == [(0, 2, ["b"], ["a"])]
    with pytest.raises(UserError, match="Nothing called 'unit'"):
        disagreements.examples(agreement, "unit", "1", "2")


def test_a_large_team_is_not_split_into_pairs():
    tree = tree_of("owls/NOUN/2/nsubj hoot/VERB/0/root")
    agreement = agreement_of({str(number): [tree] for number in range(11)})
    assert (len(agreement.pairs), len(agreement.by_annotator()), len(agreement.pairs_with("3"))) == (0, 11, 10)
    assert agreement.summary.figures["las"].total == 55 * 4
