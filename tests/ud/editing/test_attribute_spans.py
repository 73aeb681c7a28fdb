import random

import pytest

from testkit.support import tree_of
from treecreeper.errors import UserError
from treecreeper.ud.attributes import Attribute, Span
from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source
from treecreeper.ud.editing import token_edits
from treecreeper.ud.editing.attribute_spans import contested, follow_tokens

LANG = Attribute(name="Lang", values=["en", "fr"])
NER = Attribute(name="ner", kind="spans", values=["LOC", "PER"])
CORRECT = Attribute(name="CorrectForm", kind="text")


def words(text, ner=""):
    tree = tree_of(" ".join(f"{form}/X/{int(n > 0)}/{'dep' if n else 'root'}" for n, form in enumerate(text.split())))
    for word, value in zip(tree.words, ner.split(), strict=False):
        word.set_misc("ner", value)
    return tree


def tags(tree, name="ner"):
    return " ".join(word.misc_value(name) or "_" for word in tree.words)


def edited(tree, edit, *arguments):
    before = tree.copy()
    edit(tree, *arguments)
    follow_tokens([LANG, NER, CORRECT], before, tree)
    return tree


def test_spans_are_read_as_the_conll_scorer_reads_them():
    tree = words("a b c d e f", "I-PER I-PER B-PER I-LOC O I-LOC")
    assert NER.spans(tree) == [(1, 2, "PER"), (3, 3, "PER"), (4, 4, "LOC"), (6, 6, "LOC")]


def test_a_new_span_replaces_those_it_reaches_and_o_is_written_only_where_the_tree_has_it():
    with_o, without = words("a b c d", "B-PER I-PER O O"), words("a b c d", "B-PER I-PER")
    for tree in (with_o, without):
        NER.mark(tree, 2, 3, "LOC")
    assert (tags(with_o), tags(without)) == ("O B-LOC I-LOC O", "_ B-LOC I-LOC _")


def test_misc_does_not_depend_on_the_order_of_marking():
    one, other = words("a+ b"), words("a+ b")
    for tree, steps in (one, [(LANG, "en"), (NER, "PER")]), (other, [(NER, "PER"), (LANG, "en")]):
        for attribute, label in steps:
            attribute.mark(tree, 1, 1, label)
    assert one.words[0].misc == other.words[0].misc


@pytest.mark.parametrize(("attribute", "label"), [(LANG, "de"), (CORRECT, "a|b"), (CORRECT, " "), (CORRECT, "a" * 201)])
def test_a_value_that_does_not_fit_is_refused(attribute, label):
    with pytest.raises(UserError, match=attribute.name):
        attribute.mark(words("a"), 1, 1, label)


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ('name = "Zone"', "needs values"),
        ('name = "Zone"\nkind = "text"\nvalues = ["a"]', "has no values"),
        ('name = "zone"\nkind = "spans"\nvalues = ["B-PER"]', "types alone"),
        ('name = "SpaceAfter"\nvalues = ["No"]', "in use"),
        ('name = "Z"\nkind = "text"\n[[attributes]]\nname = "Z"\nkind = "text"', "same name"),
    ],
)
def test_a_bad_declaration_says_why(declared, message):
    with pytest.raises(UserError, match=message):
        parse_scheme(f"{scheme_source('ud')}\n[[attributes]]\n{declared}")


def test_the_parts_of_a_word_stay_in_its_span_but_for_outer_punctuation():
    assert tags(edited(words("in #NewYork!", "O B-LOC"), token_edits.split, 2, [1, 4, 8])) == "O O B-LOC I-LOC O"
    assert tags(edited(words("Jean-Paul ran", "B-PER"), token_edits.split, 1, [4, 5])) == "B-PER I-PER I-PER _"


def test_a_merge_keeps_the_rest_of_a_span():
    assert tags(edited(words("in New York", "O B-LOC I-LOC"), token_edits.merge, 1, 2)) == "B-LOC I-LOC"
    assert tags(edited(words("Annabel New York", "B-PER B-LOC I-LOC"), token_edits.merge, 1, 2)) == "B-PER B-LOC"


def test_labels_spread_over_a_split_and_free_text_does_not():
    tree = words("merci! alot")
    LANG.mark(tree, 1, 1, "fr")
    CORRECT.mark(tree, 2, 2, "a lot")
    edited(edited(tree, token_edits.split, 2, [1]), token_edits.split, 1, [3, 5])
    assert (tags(tree, "Lang"), CORRECT.spans(tree)) == ("fr fr _ _ _", [(4, 4, "a lot")])


def test_a_split_within_a_multiword_token_leaves_its_other_words_alone():
    tree = edited(words("lNewYork", "B-LOC"), token_edits.split, 1, [1])
    token_edits.make_multiword(tree, 1, 2)
    NER.mark(tree, 2, 2, "LOC")
    assert tags(edited(tree, token_edits.split, 2, [3])) == "_ B-LOC I-LOC"


@pytest.mark.parametrize("seed", range(20))
def test_any_splits_and_merges_leave_spans_well_formed(seed):
    chance, tree = random.Random(seed), words("aa, bb-c dddd (ee) ffff", "B-PER I-PER B-PER O B-LOC")
    for _ in range(12):
        number = chance.randint(1, len(tree.words))
        form = tree.words[number - 1].form
        if len(form) > 1 and " " not in form:
            edited(tree, token_edits.split, number, [chance.randrange(1, len(form))])
        elif number < len(tree.words):
            edited(tree, token_edits.merge, number, number + 1)
        assert [NER.value(word) for word in tree.words] == NER.cells(NER.spans(tree), len(tree.words))
        assert "_" not in tags(tree)


def test_overlapping_spans_are_contested_as_one_across_tokenizations():
    one, other = words("Ann in New York", "B-PER O B-LOC I-LOC"), words("Ann in NewYork", "B-PER B-LOC I-LOC")
    assert contested(NER, one, [one, other]) == [(2, 4, [(Span(3, 4, "LOC"),), (Span(2, 4, "LOC"),)])]


def test_a_run_in_another_language_is_contested_once():
    one, other = words("a b c d"), words("a b c d")
    LANG.mark(one, 1, 4, "en")
    LANG.mark(other, 1, 3, "fr")
    assert [stretch[:2] for stretch in contested(LANG, one, [one, other])] == [(1, 3), (4, 4)]
