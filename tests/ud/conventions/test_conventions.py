import pytest

from testkit.support import forms, tree_of
from treecreeper.errors import UserError
from treecreeper.ud.analysis.statistics import Statistics
from treecreeper.ud.conventions.conversion import convert
from treecreeper.ud.conventions.flags import apply_fix, check, check_scheme
from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source, shipped_schemes
from treecreeper.ud.conventions.validation import validate
from treecreeper.ud.kinds import kinds, non_syntactic

TWEEBANK, POSTWITA = (parse_scheme(scheme_source(name)) for name in ("tweebank", "postwita"))
RETWEET = (
    "RT/X/5/discourse @wren/X/1/discourse+ :/PUNCT/1/punct @owl/PROPN/5/vocative look/VERB/0/root "
    ":)/SYM/5/discourse #birds/X/5/discourse URL1/X/5/list"
)


@pytest.mark.parametrize("name", shipped_schemes())
def test_a_shipped_scheme_agrees_with_its_examples(name):
    check_scheme(scheme := parse_scheme(scheme_source(name)))
    for rule in scheme.rules:
        assert rule.good
        assert rule.bad or not rule.patterns
        assert [flags for flags in check([*map(tree_of, rule.good)], scheme) if flags] == []


@pytest.mark.parametrize(
    ("spec", "outside"),
    [
        ("RT/VERB/0/root if/SCONJ/4/mark you/PRON/4/nsubj agree/VERB/1/advcl", []),
        ("I/PRON/2/nsubj love/VERB/0/root #Paris/PROPN/2/obj", []),
        ("I/PRON/2/nsubj ❤/VERB/0/root owls/NOUN/2/obj", []),
        ("saw/VERB/0/root thr/X/1/discourse+ …/PUNCT/1/punct", ["thr"]),
        (RETWEET, ["RT", "@wren", ":)", "#birds", "URL1"]),
    ],
)
def test_context_decides_what_is_syntactic(spec, outside):
    tree = tree_of(spec)
    assert [form for form, out in zip(forms(tree), non_syntactic(tree, kinds(tree)), strict=True) if out] == outside
    assert check([tree], TWEEBANK) == [[]]


def test_a_flag_explains_itself_and_its_fix_mends_the_tree():
    tree = tree_of("I/PRON/3/nsubj don't/AUX/3/aux know/VERB/0/root")
    ((flag,),) = check([tree], TWEEBANK)
    assert (flag.word, flag.severity, flag.message) == (2, "error", "“don't” is a contraction of two words. Split it.")
    apply_fix(tree, flag)
    assert tree == tree_of("I/PRON/4/nsubj do/AUX/4/aux+ n't/PART/4/advmod know/VERB/0/root")


def test_the_shares_of_table_one():
    (counted := Statistics()).add(tree_of(RETWEET))
    counted.add(tree_of("love/VERB/0/root #Paris/PROPN/1/obj"))
    assert counted.shares() == {
        "emoticons": (0, 10),
        "RT": (0, 10),
        "hashtags": (10, 10),
        "URLs": (0, 10),
        "truncated words": (0, 0),
        "total": (10, 40),
    }


def test_conversion_to_postwita_and_back():
    (italian,) = convert([tree_of(RETWEET)], TWEEBANK, POSTWITA)
    assert [word.deprel for word in italian.words[3:]] == [
        "vocative:mention",
        "root",
        "discourse:emo",
        "parataxis:hashtag",
        "dep",
    ]
    assert check([italian], POSTWITA) == [[]]
    assert convert([italian], POSTWITA, TWEEBANK) == [tree_of(RETWEET)]


def test_a_rule_that_contradicts_its_example_is_refused():
    with pytest.raises(UserError, match="Rule emoticon-tag: It flags its good example"):
        check_scheme(parse_scheme(scheme_source("tweebank").replace("syntactic=no, upos<>SYM]", "upos<>SYM]")))


def test_the_validator_names_the_word_at_the_level_asked_for():
    tree = tree_of("hi/INTJ/0/root the/VERB/3/det owl/NOUN/0/root")
    assert validate(tree, "en", 2) == []
    assert [(flag.word, flag.rule) for flag in validate(tree, "en", 3)] == [(2, "ud:rel-upos-det")]
