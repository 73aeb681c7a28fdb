from itertools import product

import numpy as np
import pytest

from testkit.support import TINY_RECIPE, tree_of
from treecreeper.parser.attribute_labels import AttributeLabels
from treecreeper.parser.card import BUNDLED
from treecreeper.parser.graph.attributes import best_path, fill_attribute, transitions
from treecreeper.parser.model import Model
from treecreeper.parser.recipe import load_recipe
from treecreeper.parser.streaming import write_tokenized
from treecreeper.parser.training.plan import Plan, check_data
from treecreeper.parser.training.stages import train
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud.attributes import Attribute, Span
from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source

RECIPE = load_recipe(str(TINY_RECIPE))
LANG = Attribute(name="Lang", values=["en", "fr"])
NER = Attribute(name="ner", kind="spans", values=["LOC", "PER"])
CORRECT = Attribute(name="CorrectForm", kind="text")
ATTRIBUTES = [LANG, NER, CORRECT]
LABELS = ["", "B-LOC", "I-LOC", "B-PER", "I-PER"]


def annotated():
    tree = tree_of("u/PRON/2/nsubj love/VERB/0/root New/PROPN/4/compound York/PROPN/2/obj merci/INTJ/2/discourse")
    LANG.mark(tree, 1, 4, "en")
    LANG.mark(tree, 5, 5, "fr")
    NER.mark(tree, 3, 4, "LOC")
    CORRECT.mark(tree, 1, 1, "you")
    return tree


def plain():
    return tree_of("birds/NOUN/2/nsubj sing/VERB/0/root")


def spans(tree):
    return [attribute.spans(tree) for attribute in ATTRIBUTES]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    train(Plan(RECIPE, [Treebank("main", [annotated(), plain()] * 3)], attributes=ATTRIBUTES), folder)
    return Model.load(folder)


def test_every_kind_of_attribute_is_learned_and_reloaded(model):
    learned, other, long = model.parse([annotated().text, plain().text, f"{annotated().text} " * 70])
    assert spans(learned) == spans(annotated())
    assert not NER.spans(other)
    assert LANG.value(long.words[-1]) == "fr"


def test_a_scheme_gets_only_the_attributes_that_it_declares(model):
    scheme = parse_scheme(scheme_source("ud")).model_copy(update={"attributes": [NER]})
    trees = model.tokenize([annotated().text])
    model.annotate_under(scheme, "en", trees)
    assert spans(trees[0]) == [[], [Span(3, 4, "LOC")], []]


def test_parsing_given_tokens_does_not_copy_their_attributes(model):
    given = annotated()
    NER.mark(given, 1, 1, "PER")
    assert "PER" not in write_tokenized(model, [given])


def test_a_model_without_attributes_gains_them_by_fine_tuning(tmp_path):
    plan = Plan(RECIPE, [Treebank("main", [annotated()] * 4)], attributes=[LANG], base=BUNDLED)
    (tree,) = train(plan, tmp_path).parse([annotated().text])
    assert LANG.value(tree.words[1]) == "en"


def test_a_tree_without_values_teaches_only_an_attribute_that_few_words_have():
    treebank = Treebank("main", [annotated(), plain()])
    assert [treebank.teaches(attribute, plain()) for attribute in ATTRIBUTES] == [False, True, True]
    assert not Treebank("other", [plain()]).teaches(NER, plain())


def test_the_data_check_says_what_will_not_be_learned():
    narrow, unused = Attribute(name="Lang", values=["en"]), Attribute(name="Gloss", kind="text")
    _, notes = check_data(Plan(RECIPE, [Treebank("main", [annotated()])], attributes=[narrow, unused]))
    assert "Values of Lang that the scheme lacks are not learned: fr." in notes
    assert "No word has a value of Gloss, so nothing is learned of it." in notes


@pytest.mark.parametrize("seed", range(10))
def test_the_best_path_is_the_best_well_formed_one(seed):
    logits = np.random.default_rng(seed).normal(size=(4, len(LABELS))).astype(np.float32)

    def is_well_formed(path):
        return all(
            index not in (2, 4) or before in (index - 1, index) for before, index in zip((0, *path), path, strict=False)
        )

    paths = filter(is_well_formed, product(range(len(LABELS)), repeat=4))
    assert best_path(logits, transitions(LABELS)) == list(max(paths, key=lambda path: logits[range(4), path].sum()))


def test_a_given_span_stays_and_is_not_continued_by_another_type():
    tree = plain()
    NER.mark(tree, 1, 1, "PER")
    logits = np.array([[[0, 9, 0, 0, 0], [1, 0, 9, 0, 0]]], np.float32)
    fill_attribute(AttributeLabels(attribute=NER, labels=LABELS, outside=True), [tree], logits)
    assert [word.misc_value("ner") for word in tree.words] == ["B-PER", "O"]
