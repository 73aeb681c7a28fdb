import pytest

from testkit.support import case_text, case_tree, corpus, forms, heads, tree_of
from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.editing import edits, text_edits, token_edits
from treecreeper.ud.editing.roots import in_form
from treecreeper.ud.plain_tokens import plain_tree
from treecreeper.ud.text import cut_points
from treecreeper.ud.tree import squeeze


def test_an_edit_changes_only_its_line():
    tree = case_tree("02")
    edits.set_cell(tree, tree.words[0], "upos", "PROPN")
    assert conllu.write(tree) == case_text("02").replace("NOUN", "PROPN")


def test_a_word_before_the_first_moves_every_reference():
    tree = text_edits.reword(case_tree("06"), "so Mirel got soup and Dovi rice")
    assert "6.1\t_\t_\tVERB\t_\t_\t_\t_\t3:conj:and\tCopyOf=3\n" in conllu.write(tree)
    assert [word.deps for word in tree.words[4:]] == ["6.1:cc", "6.1:nsubj", "6.1:obj"]


def test_a_three_part_multiword_token():
    tree = case_tree("07_three_part_mwt.conllu")
    token_edits.split(tree, 2, [6, 9])
    token_edits.make_multiword(tree, 2, 4)
    for number, lemma, upos, deprel in ((3, "not", "PART", "advmod"), (4, "have", "AUX", "aux")):
        edits.attach(tree, number, 5, deprel)
        tree.words[number - 1].lemma, tree.words[number - 1].upos = lemma, upos
    assert conllu.write(tree) == case_text("07_three_part_mwt.expected")


@pytest.mark.parametrize(("name", "first"), [("08_merge_with_children", 2), ("09_merge_inside_mwt", 1)])
def test_merging(name, first):
    tree = case_tree(f"{name}.conllu")
    token_edits.merge(tree, first, first + 1)
    assert conllu.write(tree) == case_text(f"{name}.expected")


def test_splitting_off_a_full_stop():
    tree = case_tree("10_split_last_token.conllu")
    token_edits.split(tree, 3, [5])
    assert conllu.write(tree) == case_text("10_split_last_token.expected")


def test_a_sentence_is_cut_and_joined_again():
    tree = case_tree("11_sentence_split.conllu")
    edits.start_sentence(tree, 4)
    expected = case_text("11_sentence_split.expected").replace("c11-a", "c11-1").replace("c11-b", "c11-2")
    assert "".join(map(conllu.write, in_form(tree, "split"))) == expected
    edits.join_sentence(tree, 4)
    assert conllu.write(tree) == case_text("11_sentence_split.conllu")


def test_roots_are_joined_by_parataxis():
    (joined,) = in_form(case_tree("19_tweebank_dialect.conllu"), "join")
    assert heads(joined) == heads(case_tree("19_tweebank_dialect.expected"))
    assert joined.words[6].deprel == "parataxis"


def test_all_of_tweebank_splits_into_single_rooted_sentences():
    for tree in conllu.read_file(corpus("tweebank/en-ud-tweet-train.conllu")):
        parts = [conllu.read_tree(conllu.write(part)) for part in in_form(tree, "split")]
        assert [len(part.roots) for part in parts] == [1] * len(parts)
        assert squeeze("".join(part.comment("text") for part in parts)) == squeeze(tree.text)


@pytest.mark.parametrize("form", ["👩🏽‍🚀", "🇵🇹", "❤️", "3️⃣", "e\u0301", "कि"])
def test_no_cut_inside_a_grapheme(form):
    assert cut_points(f"{form}x") == [len(form)]
    with pytest.raises(UserError, match="whole characters"):
        token_edits.split(tree_of(f"{form}/X/0/root"), 1, [1])


def test_a_cycle_is_refused_with_the_reason():
    with pytest.raises(edits.CycleError, match="“kettle” is below “broke”"):
        edits.attach(case_tree("02"), 2, 1, "acl")


def test_the_enhanced_copy_of_an_arc_follows_it():
    tree = case_tree("06")
    edits.attach(tree, 3, 1, "nmod")
    edits.attach(tree, 6, 3, "conj")
    assert (tree.words[2].deps, tree.words[5].deps) == ("1:nmod", "5.1:obj")


def test_removing_an_empty_node_removes_its_arcs():
    tree = case_tree("06")
    edits.remove_empty_node(tree, 5, 1)
    assert "5.1" not in conllu.write(tree)


def test_rewording_keeps_the_tree_and_the_punctuation_beside_a_name():
    tree = text_edits.reword(case_tree("19_tweebank_dialect.conllu"), "RT @USER1: soup ready. come down")
    assert "quillo" not in conllu.write(tree)
    assert heads(tree) == heads(case_tree("19_tweebank_dialect.conllu"))
    assert tree.spelling() == "RT @USER1: soup ready. come down"


def test_plain_tokens():
    assert forms(plain_tree("@a_b: don't go... #now :) 3.5 👩🏽‍🚀!")) == [
        "@a_b",
        ":",
        "don't",
        "go",
        "...",
        "#now",
        ":)",
        "3.5",
        "👩🏽\u200d🚀",
        "!",
    ]
