import pytest

from testkit.support import heads, tree_of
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
