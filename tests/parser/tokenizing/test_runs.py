import pytest

import treecreeper
from testkit.support import SAMPLE_POSTS, forms
from treecreeper.parser.tokenizing import runs
from treecreeper.parser.tokenizing.possessives import with_possessives
from treecreeper.ud.text import in_lines

POSTS = [*map(in_lines, SAMPLE_POSTS), "its a pity", "the end of its own", "No. 5 said No.", "a\xa0b\nMr. c  d"]


@pytest.mark.parametrize("scheme", ["tweebank", "ud"])
def test_a_post_gets_the_same_tokens_whatever_came_before(scheme, monkeypatch):
    model = treecreeper.load(scheme=scheme)
    monkeypatch.setattr(runs, "_MOST_REMEMBERED", 0)
    alone = [model.tokenize([post])[0] for post in POSTS]
    assert not model._tokenizer._remembered
    monkeypatch.undo()
    assert model.tokenize(POSTS) == alone
    assert model.tokenize(POSTS[::-1]) == alone[::-1]


def test_neighbours_settle_a_run_that_can_be_read_in_two_ways():
    verb, pronoun = treecreeper.load(scheme="ud").tokenize(["its a pity", "a life of its own"])
    assert forms(verb) == ["it", "s", "a", "pity"]
    assert forms(pronoun) == ["a", "life", "of", "its", "own"]


@pytest.mark.parametrize(
    ("post", "words", "ranges"),
    [
        ("the boys' toys", "the boys ' toys", [(2, 3)]),
        ("the girls’ team and James' dog", "the girls ’ team and James ' dog", [(2, 3), (6, 7)]),
        ("the patients' rights", "the patients ' rights", [(2, 3)]),
        ("he said 'the boys' and took the kids' toys", "he said ' the boys ' and took the kids ' toys", [(10, 11)]),
    ],
)
def test_a_plural_possessive_is_one_token_of_two_words(post, words, ranges):
    (tree,) = treecreeper.load(scheme="ud").tokenize([post])
    assert forms(tree) == words.split()
    assert [(token.first, token.last) for token in tree.multiwords] == ranges
    assert tree.spelling() == post


def test_a_final_s_is_never_cut_off_before_an_apostrophe():
    misread = [("idiots", False, ("idiot", "s")), ("'", True, ())]
    assert with_possessives(misread) == [("idiots'", True, ("idiots", "'"))]
    assert with_possessives([("'", False, ()), *misread])[1:] == [("idiots", False, ()), ("'", True, ())]
