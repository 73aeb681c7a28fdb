import random
import zlib
from json import dumps

import numpy as np
import pytest

from testkit.support import SAMPLE_POSTS, heads, run, tree_of
from treecreeper.parser.suggestions.guidance import Guide
from treecreeper.parser.suggestions.mending import COLUMNS, Mender
from treecreeper.parser.suggestions.probabilities import KEPT_HEADS, Probabilities
from treecreeper.ud import conllu
from treecreeper.ud.conventions.grammar import grammar_of
from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source
from treecreeper.ud.conventions.validation import validate

UD = parse_scheme(scheme_source("ud"))


def errors(tree):
    return [flag.rule for flag in validate(tree, "en", 5) if flag.severity == "error"]


def under_ud(model, posts):
    trees = model.tokenize(posts)
    return list(zip(trees, model.annotate_under(UD, "en", trees, with_probabilities=True), strict=True))


def word_salads(count):
    chance, words = random.Random(1), " ".join(SAMPLE_POSTS).split() + list(",.()-") * 8
    return [" ".join(chance.sample(words, chance.randint(1, 25))) for _ in range(count)]


def spoiled(tree, chance):
    tree = tree.copy()
    for number in chance.choices(range(1, len(tree.words) + 1), k=2):
        word, head = tree.words[number - 1], chance.randint(1, len(tree.words))
        if word.head and number not in tree.ancestors(head):
            word.head = head
            word.deprel = chance.choice([word.deprel, chance.choice([r for r in UD.relations if r != "root"])])
    return tree


def test_the_rules_object_to_the_same_trees_as_the_validator(bundled):
    chance, grammar = random.Random(1), grammar_of("en", 5)
    trees = [spoiled(tree, chance) for tree, _ in under_ud(bundled, SAMPLE_POSTS) for _ in range(12)]
    # The cells that `goeswith` calls for are written after decoding.
    trees = [tree for tree in trees if all(word.deprel != "goeswith" for word in tree.words)]
    verdicts = [bool(errors(tree)) for tree in trees]
    assert [bool(list(grammar.violations(tree.words))) for tree in trees] == verdicts
    assert 0.1 < np.mean(verdicts) < 0.9


def test_a_model_of_other_conventions_gives_valid_trees_for_any_words(bundled):
    posts = [*word_salads(120), " ".join(word_salads(40))]
    assert sum(bool(errors(tree)) for tree in bundled.parse(posts)) > 30
    assert [(tree.text, errors(tree)) for tree, _ in under_ud(bundled, posts) if errors(tree)] == []


def test_trees_are_mended_without_probabilities_too(bundled):
    chance = random.Random(2)
    for tree in (spoiled(tree, chance) for tree, _ in under_ud(bundled, SAMPLE_POSTS) for _ in range(4)):
        Mender(tree, None, dict.fromkeys(COLUMNS, range(99)), grammar_of("en", 5), single_root=True).mend()
        assert errors(tree) == [], tree.text


def test_given_cells_stay_even_where_they_break_a_rule(bundled):
    tree = tree_of("owls/NOUN/3/nsubj wrens/NOUN/3/nsubj sing/VERB/0/root")
    bundled.annotate_under(UD, "en", [tree])
    assert errors(tree) == ["ud:too-many-subjects"]


def test_later_sentences_hang_from_the_first_where_one_root_is_due(bundled):
    ((tree, probabilities),) = under_ud(bundled, ["The bus is gone. I will walk home."])
    assert (tree.roots, tree.words[7].head, tree.words[7].deprel) == ([4], 4, "parataxis")
    assert probabilities.attachment(8, 4, "parataxis") > 0.9


def test_the_editor_makes_room_for_a_subject_that_a_person_sets(bundled):
    ((tree, probabilities),) = under_ud(bundled, ["The owl saw a mouse."])
    tree.words[4].deprel = "nsubj"
    guide = Guide(tree, probabilities, dict.fromkeys(COLUMNS[:3], (1, 2, 3, 4, 6)), True, grammar_of("en", 5))
    assert (3, "nsubj") not in [(choice.head, choice.deprel) for choice in guide.choices(9)[1]]
    guide.decode()
    assert (errors(tree), heads(tree)[4], tree.words[4].deprel) == ([], 3, "nsubj")


def test_the_editor_offers_no_choice_that_is_invalid_in_itself(bundled):
    def odd_choices(grammar):
        return [
            choice
            for tree, probabilities in under_ud(bundled, SAMPLE_POSTS[:8])
            for row in Guide(tree, probabilities, dict.fromkeys(COLUMNS[:3], range(99)), True, grammar).choices(9)
            for choice in row
            if "ExtPos" not in tree.words[choice.word - 1].feats and choice.head
            if (choice.upos == "PUNCT") != (choice.deprel == "punct")
            or (choice.deprel == "conj" and choice.head > choice.word)
        ]

    assert odd_choices(None)
    assert not odd_choices(grammar_of("en", 5))


def test_stored_probabilities_grow_with_the_words(bundled):
    words = " ".join(SAMPLE_POSTS).split() * 2
    for tree, probabilities in under_ud(bundled, [" ".join(words[:20]), " ".join(words[:200])]):
        assert len(probabilities.to_bytes()) < 1000 + 60 * len(tree.words)
        stored = Probabilities.from_bytes(probabilities.to_bytes())
        assert np.allclose(*(np.sort(each.arcs)[:, -KEPT_HEADS:] for each in (stored, probabilities)), atol=0.01)
        assert (stored.relation_ids == probabilities.relation_ids).all()
        # An arc that was not kept still gets a relation, and never the root's.
        assert all(stored.relation_choices(1, head)[0][0] != "root" for head in range(2, len(tree.words) + 1))


def test_probabilities_in_the_first_format_are_read():
    arrays = [
        np.array([[0.25, 0, 0.75], [1, 0, 0]], "<f2"),
        np.array([[1], [1]], "<f2"),
        np.tile(np.array([1, 0, 0], "<u2"), (2, 3, 1)),
        np.tile(np.array([204, 0, 0], "u1"), (2, 3, 1)),
        np.array([[255], [255]], "u1"),
    ]
    header = dumps([1, ["NOUN"], ["root", "nsubj"], [array.shape for array in arrays]])
    stored = Probabilities.from_bytes(zlib.compress(b"".join([header.encode(), b"\n", *map(bytes, arrays)])))
    assert (stored.attachment(1, 2, "nsubj"), stored.tag(2, "NOUN")) == (pytest.approx(0.6), 1)


def test_the_command_writes_valid_blocks_for_posts_or_for_sentences():
    post = "The bus is gone. I will walk home.\n"
    joined, split = (run("parse", "--scheme", "ud", *more, input=post) for more in ([], ["--split"]))
    assert [tree.text for tree in conllu.read(split.split("\n"))] == ["The bus is gone.", "I will walk home."]
    assert [(len(tree.roots), errors(tree)) for tree in conllu.read((joined + split).split("\n"))] == [(1, [])] * 3
    assert "does not have the labels" in run("parse", "--scheme", "anncorra", input=post, status=1)
