"""Requests mean what Grew's documentation and source say that they mean."""

from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from testkit.support import case, case_tree, run, tree_of
from treecreeper.annotator.auth.access import Role
from treecreeper.annotator.treebank import corpus
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.errors import ForbiddenError, UserError
from treecreeper.ud import conllu
from treecreeper.ud.conventions.flags import rule_flags
from treecreeper.ud.conventions.scheme import Rule
from treecreeper.ud.patterns.queries import narrowed, parse_query, read_keys
from treecreeper.ud.patterns.search import search
from treecreeper.ud.patterns.table import WordTable

TREE = tree_of("we/PRON/2/subj@pass make/VERB/0/root it/PRON/2/comp:obj@lvc take/VERB/2/comp:aux :)/SYM/2/comp")
TREE.set_comment("sent_id", "news-7")
TREE.words[3].feats, TREE.words[3].misc = "ExtPos=ADV", "Case=Gen|Score=12"
GAPPED, CONTRACTED = case_tree("06"), case_tree("07_three_part_mwt.expected")
LEXICON = "\n#BEGIN lex\nverb\tobject\nmake\tit\ntake\twe\n#END\n"


def results(query, *trees, group=""):
    request, trees = parse_query(query), trees or [TREE]
    return search([(trees, WordTable.of(trees))], request, read_keys(group, request), range(len(trees)))


def matches(query, *trees):
    """Each as its nodes' ids in the order of their names, with spaces between them."""
    found = [match for hit in results(query, *trees).hits for match in hit.matches]
    return sorted(" ".join(str(match[node]) for node in sorted(match)) for match in found)


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("X []", "0,1,2,3,4,5"),
        ('X [form="__0__"]; X < Y', "0 1"),
        ("X [upos=VERB, !ExtPos]|[upos=SYM]", "2,5"),
        ("X.ExtPos/upos = ADV|SYM", "4,5"),
        ("X [Case]", ""),
        ("X [__MISC__Case=Gen]; X.Score >= 12", "4"),
        (r'X [form=re"make\|take"]', "2,4"),
        (r'X [form=re"\(m\|t\)ake"]', "2,4"),
        ('X [form=re"(m|t)ake"]', "2,4"),
        (r'X [form=re":\)"]', "5"),
        ('X [form=re":)"]', "5"),
        (r'X [form=re"it|:\|"]', "3"),
        ("* -[subj@pass]-> X", "1"),
        ("* -[subj]-> X", ""),
        ("* -[1=subj]-> X", "1"),
        ("* -[comp]-> X", "5"),
        ("* -[1=comp, 2=obj|obl]-> X", "3"),
        ("* -[1=comp, 2<>obj]-> X", "4"),
        ("* -[1=comp, !deep]-> X", "4,5"),
        ("* -[1=comp, 2=*]-> X", "3,4"),
        ("* -[!2]-> X", "1,2,5"),
        ("* -[^2=obj]-> X", "1,2,4,5"),
        ("e: H -> X; e.deep = lvc", "2 3"),
        ("e: H -> X; e.length > 2", "2 5"),
        ("e: H -> X; f: H -> Y; e.1 = f.1; X.__id__ < Y.__id__; X [upos=VERB]", "2 4 5"),
        ("H -> X; delta(H, X) = -1", "2 1"),
        ("H [form=make]; length(H,X) = 1", "2 1,2 3"),
        ("X << e; e: H -[comp]-> Y", "2 3 5,2 4 5"),
        ('X [form=it]; meta.sent_id = re"news.*"', "3"),
        ("X [form=it]; meta.sent_id <> news-7", ""),
        ("X [form=it]; !meta.author; global.is_projective", "3"),
        ("V [form=lex.verb]; V -> O; O.form = lex.object", "3 2"),
        ("V [upos=VERB, form<>lex.verb]", "2,4"),
    ],
)
def test_a_clause_finds_its_nodes(clauses, expected):
    assert ",".join(matches(f"pattern {{ {clauses} }} /* a comment */ {LEXICON}")) == expected


def test_a_filter_looks_in_the_rows_of_the_lexicon_that_the_pattern_left():
    assert matches("pattern { V [form=lex.verb] } without { O [form=lex.object]; V < O }" + LEXICON) == ["4"]


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("X [wordform=__EMPTY__, textform=_]", "5.1"),
        ('H -[re"E:.*subj"]-> X', "2 1,5.1 5"),
        ("H -[1=nsubj]-> X", "2 1"),
        ("H -[1=conj, enhanced=yes]-> X; A < X; X < B", "5 6 2 5.1"),
        ("X [form=rice]; H -> X; * -[E:obj]-> X", "5 6,5.1 6"),
        ("H -[E:conj:and]-> *", "2"),
    ],
)
def test_a_request_that_names_the_enhanced_graph_is_matched_in_it(clauses, expected):
    assert ",".join(matches(f"pattern {{ {clauses} }}", TREE, GAPPED)) == expected


def test_a_multiword_tokens_form_is_the_textform_of_its_first_word():
    groups = results("pattern { X [upos=AUX|PART] }", CONTRACTED, group="X.wordform, X.textform").groups
    assert set(groups) == {("should", "shouldn't've"), ("n't", "_"), ("'ve", "_")}


def crosses(one, other):
    return one[0] < other[0] < one[1] < other[1] or other[0] < one[0] < other[1] < one[1]


def covers(one, other):
    return one != other and one[0] <= other[0] and other[1] <= one[1]


@given(st.lists(st.integers(0, 9), min_size=1, max_size=6).flatmap(lambda s: st.permutations(list(enumerate(s, 1)))))
def test_relations_between_edges_equal_trying_every_pair(shuffled):
    place = {0: 0} | {number: new for new, (number, _) in enumerate(shuffled, 1)}
    arcs = {place[number]: place[seed % number] for number, seed in shuffled}
    tree = tree_of(" ".join(f"w/X/{head}/dep" for head in arcs.values()))
    pairs = [(sorted(one), sorted(other)) for one, other in permutations(arcs.items(), 2)]
    relations = {"><": crosses, "<<": lambda a, b: covers(b, a), "<>": lambda a, b: a[1] <= b[0] or b[1] <= a[0]}
    for sign, holds in relations.items():
        found = results(f"pattern {{ e: A$ -> X; f: B$ -> Y; e {sign} f }}", tree)
        assert found.matches == sum(holds(*pair) for pair in pairs), sign
    found = results("global { is_not_projective }", TREE, tree, TREE)
    assert [hit.key for hit in found.hits] == ([tree] if any(crosses(*pair) for pair in pairs) else [])


def test_a_request_without_nodes_matches_each_tree_once():
    partial = tree_of("a/X/0/root b/X/_/_")
    counts = {
        "pattern { }": 2,
        "global { is_tree }": 1,
        "global { is_forest; is_not_cyclic }": 2,
        'global { sent_id = "x" | "news-7" }': 1,
        "without { X [upos=VERB] }": 1,
    }
    assert {query: results(query, TREE, partial).matches for query in counts} == counts


@pytest.mark.parametrize("group", ["e.label", "e.2, e.delta", "delta(H, X)", "X.ExtPos/upos, meta.sent_id"])
def test_each_group_opens_its_own_matches(group):
    query = "pattern { e: H -> X }"
    groups, keys = results(query, TREE, GAPPED, group=group).groups, read_keys(group, parse_query(query))
    assert len(groups) > 3
    assert {values: results(narrowed(query, keys, values), TREE, GAPPED).matches for values in groups} == groups


@pytest.mark.parametrize(
    ("clauses", "cause"),
    [
        ("e: H -> X; e << X", "between the edge e and the node X"),
        ("e: H -> X; e [upos=NOUN]", "e is an edge"),
        ("e: H -> X; e.upos = NOUN", "an edge has no feature"),
        ("X >< Y", "between the node X and the node Y"),
        ("X.form < Y.form", "compares numbers"),
        ("X [lemma=other.noun]", "only a lexicon's column"),
        ("global.is_pretty", "no property is_pretty"),
    ],
)
def test_what_has_no_meaning_is_refused(clauses, cause):
    with pytest.raises(UserError, match=cause):
        parse_query(f"pattern {{ {clauses} }}")


@pytest.mark.parametrize(
    ("query", "words"),
    [("don't go", {2, 3, 4}), ("DON’T", {2, 3}), ("I do", {1, 2}), ("del gufo", {5, 6, 7}), ("il", {6}), ("ido", None)],
)
def test_plain_words_find_the_tokens_that_a_reader_sees(query, words):
    tree = tree_of("I/X/0/root do/X/1/dep+ n't/X/1/dep go/X/1/dep di/X/1/dep il/X/1/dep gufo/X/1/dep")
    written = conllu.write(tree).replace("5\tdi", "5-6\tdel" + "\t_" * 8 + "\n5\tdi")
    assert [hit.words for hit in results(query, TREE, conllu.read_tree(written)).hits] == ([words] if words else [])


def test_a_label_that_no_tree_has_gets_a_hint():
    assert results("pattern { H -[1=sbj]-> X; X [upos=verb|PRON] }").hints == [
        "No tree here has the relation sbj. Did you mean subj?",
        "No tree here has the tag verb. Did you mean VERB?",
    ]


def test_sud_labels_are_searched_by_command():
    counts = [
        run("search", f"pattern {{ H -[{label}]-> X }}", case("42"), "--count") for label in ("subj@pass", "1=subj")
    ]
    assert counts == ["1\n", "2\n"]
    assert run("search", "pattern { e: H -[deep=pass]-> X }", case("42"), "--group", "e.1") == "1\tsubj\n1\tcomp\n"


def test_in_a_schemes_rule_only_the_head_of_an_arc_can_be_the_anchor():
    patterns = ["pattern { X [] } without { B < X }", "pattern { H -> X; H [!form] }"]
    (flags,) = rule_flags(WordTable.of([TREE]), [Rule(id="a", title="a", message="a", patterns=patterns)])
    assert [flag.word for flag in flags] == [1, 2]


def test_only_the_lead_searches_comments_that_may_hold_source_ids(team):
    team.load([TREE])

    def count(actor, query, group=""):
        request = parse_query(query)
        return corpus.search_layer(team.db, actor, Selection(), request, read_keys(group, request), range(0)).trees

    judge = team.member("judge", Role.ADJUDICATOR)
    assert (count(team.lead, 'global { sent_id = "news-7" }'), count(judge, 'global { text = re"we.*" }')) == (1, 1)
    for query, group in (("global { sent_id = a }", ""), ("we", "meta.sent_id")):
        with pytest.raises(ForbiddenError):
            count(judge, query, group)
