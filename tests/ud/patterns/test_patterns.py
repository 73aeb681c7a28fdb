from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from testkit.support import case_tree, tree_of
from treecreeper.errors import UserError
from treecreeper.ud.patterns.matching import Deadline, by_tree, find
from treecreeper.ud.patterns.queries import narrowed, parse_query, read_keys
from treecreeper.ud.patterns.rewriting import rewrite_all
from treecreeper.ud.patterns.syntax import parse_request
from treecreeper.ud.patterns.table import WordTable

TREE = tree_of("The/DET/2/det owl/NOUN/3/nsubj:pass ate/VERB/0/root mice/NOUN/3/obj+ :-//SYM/3/discourse")
TREE.words[3].feats = "Number=Plur"


def matches(query, *trees, seconds=10):
    table = WordTable.of(trees or [TREE])
    found = find(table, parse_query(query), Deadline(seconds))
    return sorted(tuple(match[node] for node in sorted(match)) for part in found for _, match in by_tree(table, part))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("pattern { X [upos=NOUN|DET, form<>owl] }", [(1,), (4,)]),
        ('pattern { X [form=re"m.*"] }', [(4,)]),
        ('pattern { X [form=re"m"] }', []),
        ("pattern { X [Number=Plur, SpaceAfter=No] }", [(4,)]),
        ("pattern { X [upos=NOUN, !Number] }", [(2,)]),
        ("pattern { H -[1=nsubj]-> X }", [(3, 2)]),
        ("pattern { H -[nsubj]-> X }", []),
        ("pattern { H [upos=VERB]; H -[^obj|discourse]-> X }", [(3, 2)]),
        ("pattern { X [upos=NOUN] } without { X -[det]-> * }", [(4,)]),
        ("pattern { X [upos=NOUN] } with { D < X; D [upos=DET] }", [(2,)]),
        ("pattern { A [upos=NOUN]; A << B; A.upos = B.upos }", [(2, 4)]),
        ("pattern { A ->> B; B [upos=DET] }", [(0, 1), (2, 1), (3, 1)]),
        ("pattern { X [kind=emoticon, syntactic=no] }", [(5,)]),
        ("the OWL", [(1, 2)]),
        (":-/", [(5,)]),
    ],
)
def test_a_query_finds_its_words(query, expected):
    assert matches(query) == expected


def test_no_match_crosses_trees_or_counts_lines_that_are_no_words():
    assert matches("pattern { A < B; A [form=x] }", tree_of("x/X/0/root"), tree_of("y/X/0/root")) == []
    for name in ("06", "07_three_part_mwt.expected"):
        assert len(matches("pattern { X [wordform] }", case_tree(name))) == len(case_tree(name).words)


@given(st.lists(st.tuples(st.sampled_from("AB"), st.integers(0, 9)), min_size=1, max_size=7))
def test_the_join_equals_trying_every_triple(words):
    tree = tree_of(" ".join(f"w/{tag}/{head % number}/dep" for number, (tag, head) in enumerate(words, 1)))
    at = dict(enumerate(tree.words, 1))
    expected = [
        (x, y, z)
        for x, y, z in permutations(at, 3)
        if at[x].upos == "A"
        and at[y].head == x
        and y < z
        and not any(word.head == z and word.upos == "B" and n not in (x, y) for n, word in at.items())
    ]
    assert matches("pattern { X [upos=A]; X -> Y; Y << Z } without { Z -> W; W [upos=B] }", tree) == expected


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("pattern { X [upos=NOUN] }\nstrat s { Onf(r) }", "line 2, column 1: “strat”"),
        ("pattern { X [colour=red] }", "column 14: there is no feature 'colour'"),
        ("pattern { X [form=/(a/] }", "column 19: .*RE2"),
        ("pattern { X [", "ends too early"),
        ("pattern { __import__('os') }", "column 21"),
    ],
)
def test_the_rest_is_refused_with_its_position(query, cause):
    with pytest.raises(UserError, match=cause):
        parse_request(query)


def test_a_slow_pattern_is_stopped_and_no_regular_expression_is_slow():
    long = tree_of(" ".join(["a" * 60 + "/X/0/root"] * 60))
    with pytest.raises(UserError, match="stopped after"):
        matches("pattern { A []; B []; C []; D []; E []; F [] } without { G [] }", long, seconds=0.05)
    assert matches('pattern { X [form=re"(a*)*b"] }', long) == []


def test_a_groups_value_stays_text_in_its_query():
    odd = tree_of('"]}\\/X/0/root b/X/1/dep')
    query = "pattern { X [] } % all"
    keys = read_keys("X.form, X.lemma", parse_request(query))
    assert matches(narrowed(query, keys, ['"]}\\', None]), odd) == [(1,)]


PIECES = (
    'pattern without commands { } [ ] ; , X Y X.upos upos = <> -> -[ ]-> < * re"a" /(/ "s" | ! e: split merge del_edge '
    "e e.2 1= E:a >< << global meta.text length(X,Y) 3 X.__id__ token multiword X.form +"
)


@given(st.lists(st.sampled_from(PIECES.split()), max_size=12).map(" ".join))
def test_any_text_is_matched_or_refused(text):
    try:
        outcome = rewrite_all([TREE], [parse_query(f"pattern {{ X []; {text} }}")])[0].spelling()
    except UserError as error:
        outcome = str(error)
    assert outcome == TREE.spelling() or outcome.startswith("The pattern, line 1, column")
