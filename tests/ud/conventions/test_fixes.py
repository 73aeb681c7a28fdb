import re
from pathlib import Path

import pytest
import udtools

from testkit.support import heads, tree_of
from treecreeper.ud.conventions.bulk_edits import read_edit
from treecreeper.ud.conventions.cell_fixes import Conventions
from treecreeper.ud.conventions.fixes import FIXERS, with_fixes
from treecreeper.ud.conventions.flags import apply_fix, check, is_fixable, with_findings
from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source
from treecreeper.ud.conventions.validation import Validation
from treecreeper.ud.patterns.table import WordTable


def conventions(name="ud"):
    return Conventions(parse_scheme(scheme_source(name)), "en")


def flags(tree, name="ud"):
    found = Validation("en", 5, has_features=True).check_tweet(tree)
    return with_fixes(with_findings(check([tree], conventions(name).scheme)[0], found), tree, conventions(name))


def flag(tree, rule, name="ud"):
    return next(each for each in flags(tree, name) if each.rule == rule)


def changed(spec, number=1, **cells):
    tree = tree_of(spec)
    for column, value in cells.items():
        setattr(tree.words[number - 1], column, value)
    return tree


OWL = "owls/NOUN/0/root"
SPLIT = "with/ADP/3/case out/X/1/goeswith owls/NOUN/0/root"
CELLS = [
    ("unsorted-features", changed("go/VERB/0/root", feats="VerbForm=Fin|Mood=Imp"), "feats", "Mood=Imp|VerbForm=Fin"),
    ("invalid-feature", changed(OWL, feats="number=plur"), "feats", "Number=Plur"),
    ("repeated-feature-value", changed(OWL, feats="Number=Plur,Plur"), "feats", "Number=Plur"),
    ("feature-unknown", changed(OWL, feats="Bird=Yes|NUMBER=Plur"), "feats", "Number=Plur"),
    ("feature-value-unknown", changed(OWL, feats="Number=Many"), "feats", "_"),
    ("feature-upos-not-permitted", changed(OWL, feats="Number=Plur|Tense=Past"), "feats", "Number=Plur"),
    ("repeated-deps", changed(OWL, deps="0:root|0:root"), "deps", "0:root"),
    ("deps-self-loop", changed(OWL, deps="1:dep"), "deps", "0:root"),
    ("repeated-misc", changed(OWL, misc="Gloss=a|Gloss=a|Lid=en"), "misc", "Gloss=a|Lid=en"),
    ("misc-attr-typo", changed(OWL, misc="lang=en"), "misc", "Lang=en"),
    ("unknown-deprel", tree_of("owls/NOUN/2/nsubj:bird hoot/VERB/0/root"), "deprel", "nsubj"),
    ("rel-upos-aux", changed("is/VERB/2/aux going/VERB/0/root", lemma="be"), "upos", "AUX"),
    ("rel-upos-advmod", changed("home/NOUN/2/advmod go/VERB/0/root", feats="Number=Sing"), "feats", "_"),
    ("rel-upos-advmod", tree_of("of/ADP/3/advmod course/NOUN/1/fixed go/VERB/0/root"), "feats", "ExtPos=ADV"),
    ("upos-rel-punct", tree_of("-/PUNCT/2/dep go/VERB/0/root"), "deprel", "punct"),
    ("aux-lemma", changed("Is/AUX/2/aux going/VERB/0/root", lemma="Be"), "lemma", "be"),
    ("obl-should-be-nmod", tree_of("today/NOUN/2/obl owls/NOUN/3/nsubj hoot/VERB/0/root"), "deprel", "nmod"),
    ("goeswith-missing-typo", tree_of(SPLIT), "feats", "Typo=Yes"),
    ("goeswith-lemma", changed(SPLIT, 2, lemma="out"), "misc", "CorrectForm=without"),
    ("goeswith-nospace", tree_of(SPLIT.replace("case", "case+")), "form", "without"),
]
ARCS = [
    ("right-to-left-conj", "the/DET/4/det owls/NOUN/4/conj and/CCONJ/4/cc wrens/NOUN/0/root", [2, 0, 4, 2]),
    ("right-to-left-flat", "Ann/PROPN/3/flat B/PROPN/3/flat Lee/PROPN/0/root !/PUNCT/3/punct", [0, 1, 1, 1]),
    ("leaf-aux-cop", "owls/NOUN/2/nsubj can/AUX/3/aux hoot/VERB/0/root", [3, 3, 0]),
    ("leaf-goeswith", "un/ADJ/0/root believ/X/1/goeswith able/X/2/goeswith", [0, 1, 1]),
    ("punct-is-nonproj", "owls/NOUN/2/nsubj hoot/VERB/0/root !/PUNCT/1/punct", [2, 0, 2]),
    ("punct-causes-nonproj", "big/ADJ/3/amod ,/PUNCT/4/punct owls/NOUN/4/nsubj hoot/VERB/0/root", [3, 3, 4, 0]),
]


def fixed(tree, rule):
    errors = {each.rule for each in flags(tree) if each.severity == "error"}
    apply_fix(tree, flag(tree, rule))
    assert rule not in {each.rule for each in flags(tree)}
    assert {each.rule for each in flags(tree) if each.severity == "error"} <= errors | {"ud:goeswith-missing-typo"}
    return tree


@pytest.mark.parametrize(("rule", "tree", "column", "expected"), CELLS)
def test_a_fix_mends_a_cell(rule, tree, column, expected):
    assert getattr(fixed(tree, f"ud:{rule}").words[0], column) == expected


@pytest.mark.parametrize(("rule", "spec", "expected"), ARCS)
def test_a_fix_mends_the_arcs(rule, spec, expected):
    assert heads(fixed(tree_of(spec), f"ud:{rule}")) == expected


def test_every_fix_is_for_a_test_that_the_validator_has():
    source = "".join(path.read_text(encoding="utf-8") for path in Path(udtools.__file__).parent.glob("level*.py"))
    tests = set(re.findall(r"testid=.([\w-]+)", source))
    named = {rule.removeprefix("ud:") for rule in FIXERS if rule.startswith("ud:") and "right-to-left" not in rule}
    assert named <= tests


def test_a_flag_with_several_answers_offers_them():
    tree = tree_of("each/DET/3/obj other/ADJ/1/fixed see/VERB/0/root")
    question = flag(tree, "ud:fixed-without-extpos")
    assert not is_fixable(tree, question)
    apply_fix(tree, question, "ExtPos=PRON")
    assert tree.words[0].feats == "ExtPos=PRON"


def test_a_fix_adds_nothing_that_the_scheme_lacks():
    tree = tree_of("of/ADP/3/advmod course/NOUN/1/fixed go/VERB/0/root")
    question = flag(tree, "ud:fixed-without-extpos", "tweebank")
    assert not question.choices
    assert not is_fixable(tree, question)
    tree = tree_of("a/NN/0/main b/NN/0/main")
    assert not is_fixable(tree, flag(tree, "second-root", "anncorra"))


def test_a_rules_fix_reaches_every_match_that_is_not_waived():
    tree = tree_of("owls/NOUN/2/nsubj:a eat/VERB/0/root mice/NOUN/2/obj:b today/NOUN/2/obl:c")
    table, waived = WordTable.of([tree_of(OWL), tree]), tree.anchors()[2]
    results = read_edit("fix ud:unknown-deprel", conventions()).results(table, lambda _, word, __: word == waived)
    assert {index: [word.deprel for word in each.words] for index, each in results.items()} == {
        1: ["nsubj", "root", "obj:b", "obl"]
    }
