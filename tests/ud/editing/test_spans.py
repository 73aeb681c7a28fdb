import pytest
from udtools import Validator

from testkit.support import case_text, case_tree, tree_of
from treecreeper.ud import conllu
from treecreeper.ud.editing import token_edits

PLAIN = "the/DET/4/det New/PROPN/3/compound York/PROPN/4/compound zoo/NOUN/5/nsubj closed/VERB/0/root"


def annotated(*items):
    tree = tree_of(PLAIN)
    tree.comments[:0] = ["# newdoc id = d", "# global.Entity = eid-etype-head-other", "# sent_id = 1"]
    for word, item in zip(tree.words, items, strict=False):
        word.misc = item
    return tree


def coreference_faults(tree):
    validator = Validator(lang="en", level=2, check_coref=True, output=None)
    return [each.message for each in validator.validate_sentence(conllu.write(tree).splitlines()).error_tracker]


def test_a_merged_word_covers_the_mention_and_the_time_of_both():
    tree = case_tree("35_merge_entity.conllu")
    token_edits.merge(tree, 1, 2)
    assert conllu.write(tree) == case_text("35_merge_entity.expected")


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        (1, ["Entity=(e1-place-3(e2-place-2", "Entity=e2)", "Entity=e1)", "_"]),
        (2, ["Entity=(e1-place-3", "Entity=(e2-place-1)", "Entity=e1)", "_"]),
        (3, ["Entity=(e1-place-3", "Entity=(e2-place-2", "Entity=e2)e1)", "_"]),
        (4, ["Entity=(e1-place-4", "Entity=(e2-place-2", "Entity=e2)", "Entity=e1)"]),
    ],
)
def test_nested_mentions_keep_their_edges_and_heads(first, expected):
    tree = annotated("Entity=(e1-place-4", "Entity=(e2-place-2", "Entity=e2)", "Entity=e1)")
    token_edits.merge(tree, first, first + 1)
    assert ([word.misc for word in tree.words], coreference_faults(tree)) == (expected, [])


def test_a_split_word_shares_out_its_edges_and_a_merge_joins_them_again():
    tree = annotated("Entity=(e1-place-4", "_", "AlignBegin=1|AlignEnd=9|Entity=(e2-place-1)", "Entity=e1)")
    before = tree.copy()
    token_edits.split(tree, 3, [2])
    assert [word.misc for word in tree.words[:4]] == [
        "Entity=(e1-place-5",
        "_",
        "AlignBegin=1|Entity=(e2-place-1|SpaceAfter=No",
        "AlignEnd=9|Entity=e2)",
    ]
    token_edits.merge(tree, 3, 4)
    assert [set(word.misc.split("|")) for word in tree.words] == [set(word.misc.split("|")) for word in before.words]


def test_a_merge_keeps_the_start_of_a_name_and_every_link():
    tree = annotated("_", "Bridge=e1<e2|NER=B-LOC", "Bridge=e3<e4|NER=I-LOC")
    token_edits.merge(tree, 2, 3)
    assert tree.words[1].misc == "Bridge=e1<e2,e3<e4|NER=B-LOC"
