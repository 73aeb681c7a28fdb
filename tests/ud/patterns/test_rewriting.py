import pytest

from testkit.support import case_tree, forms, heads, tree_of
from treecreeper.ud.patterns.matching import Deadline
from treecreeper.ud.patterns.rewriting import rewritten
from treecreeper.ud.patterns.syntax import parse_request
from treecreeper.ud.patterns.table import WordTable

TREE = "saw/VERB/0/root owls/NOUN/1/obj there/NOUN/1/obl"


def after(commands, tree=None):
    request = parse_request(f"pattern {{ A -> V; V -[obj]-> O; e: V -[obl]-> N }} commands {{ {commands} }}")
    tree = tree or tree_of(TREE)
    return rewritten(WordTable.of([tree]), request, Deadline()).get(0, tree)


@pytest.mark.parametrize(
    ("commands", "head", "deprel"),
    [
        ("add_edge O -[nmod]-> N; del_edge e", 2, "nmod"),
        ("del_edge e; add_edge O -[nmod]-> N", 2, "nmod"),
        ("add_edge O -[nmod]-> N; del_edge V -[obl]-> N", 2, "nmod"),
        ("add_edge V -[nmod]-> N; del_edge e", 1, "nmod"),
        ("del_edge O -[obl]-> N", 1, "obl"),
        ("del_edge V -[obj]-> N", 1, "obl"),
        ("del_edge V -[obl]-> N", None, "obl"),
        ("e.label = dep; del_edge e", None, "dep"),
        ("add_edge O -[nmod]-> N; N.deprel = e.label", 2, "obl"),
    ],
)
def test_a_command_on_an_edge_touches_only_the_edge_that_it_names(commands, head, deprel):
    word = after(commands).words[2]
    assert (word.head, word.deprel) == (head, deprel)


def changed(request, tree):
    return rewritten(WordTable.of([tree]), parse_request(request), Deadline()).get(0, tree)


def test_the_parts_of_a_label_are_changed_one_by_one():
    assert after("e.2 = loc; e.deep = x; e.1 = comp").words[2].deprel == "comp:loc@x"
    assert after('e.label = "a:b@c"; del_feat e.2').words[2].deprel == "a@c"


def test_a_feature_of_the_anchor_is_not_written():
    tree = changed("pattern { X [!Lang] } commands { X.Lang = en }", tree_of(TREE))
    assert [word.misc for word in tree.words] == ["Lang=en"] * 3


@pytest.mark.parametrize("joining", ["multiword X Y", 'X.textform = X.form + Y.form; Y.textform = "_"'])
def test_a_rewrite_makes_a_multiword_token_and_never_changes_the_text(joining):
    tree = tree_of("del/ADP/2/case gufo/NOUN/0/root")
    request = "pattern { X [form=del]; N -> X } commands { split X before /l/ as Y; %s; add_edge N -[det]-> Y }"
    made = changed(request % f"{joining}; X.form = di; Y.form = il", tree)
    assert (forms(made), heads(made), made.spelling()) == (["di", "il", "gufo"], [3, 3, 0], "del gufo")
    assert [(token.first, token.last, token.cells.form) for token in made.multiwords] == [(1, 2, "del")]
    assert "only inside a multiword token" in str(changed(request % "X.form = di", tree))
    assert "cannot change it" in str(changed(request % f"{joining}; X.textform = dal", tree))


def test_a_lexicon_gives_the_value_of_the_row_that_matched():
    rule = "rule r { pattern { X [form=lex.form] } commands { X.lemma = lex.lemma } }\n"
    lexicon = "#BEGIN lex\nform\tlemma\n%---\nowls\towl\nsaw\tsee\n{}#END"
    assert [word.lemma for word in changed(rule + lexicon.format(""), tree_of(TREE)).words] == ["see", "owl", "_"]
    assert "gives 2 values" in str(changed(rule + lexicon.format("saw\tsaw\n"), tree_of(TREE)))


def test_enhanced_arcs_and_empty_nodes_are_rewritten_apart_from_the_basic_tree():
    request = """pattern { e: E -[E:obj]-> O; E [wordform=__EMPTY__]; V -[obj]-> * }
                 commands { E.lemma = V.lemma; e.1 = obl; add_edge V -[E:dep]-> O }"""
    tree = changed(request, case_tree("06"))
    rice = tree.words[5]
    assert (rice.head, rice.deprel, rice.deps, tree.empty_nodes[5][0].lemma) == (5, "orphan", "2:dep|5.1:obl", "get")


def test_only_a_cycle_that_is_left_at_the_end_is_refused():
    assert heads(after("add_edge N -[acl]-> V; add_edge A -[root]-> N; del_edge e")) == [3, 1, 0]
    assert "cycle of “saw”, “there”" in str(after("add_edge N -[acl]-> V"))


@pytest.mark.parametrize(
    ("commands", "feats", "misc"),
    [
        ("O.Lang = ga; O.CorrectForm = cat", "Own=A", "Case=Old|Lang=ga|CorrectForm=cat"),
        ("O.Typo = Yes; O.Number__psor = Plur", "Number[psor]=Plur|Own=A|Typo=Yes", "Case=Old"),
        ("O.Case = Acc; O.__MISC__Case = New", "Case=Acc|Own=A", "Case=New"),
        ("O.Own = B; O.__FEATS__Mine = Yes", "Mine=Yes|Own=B", "Case=Old"),
        ("del_feat O.Case; del_feat O.Own", "_", "Case=Old"),
    ],
)
def test_a_feature_goes_to_the_cell_that_grew_writes_it_in(commands, feats, misc):
    tree = tree_of(TREE)
    tree.words[1].feats, tree.words[1].misc = "Own=A", "Case=Old"
    word = after(commands, tree).words[1]
    assert (word.feats, word.misc) == (feats, misc)
