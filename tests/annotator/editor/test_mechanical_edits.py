from functools import partial

import pytest

from testkit.support import Team, tree_of
from treecreeper.annotator.conventions.checking import flags_of
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.errors import UserError


def editing(db, spec, scheme="ud"):
    """A function that edits the gold tree, and checks that one undo takes the edit back."""
    team, tree = Team(db, scheme=scheme), tree_of(spec)
    for word in tree.words:
        word.lemma = word.form
    team.load([tree])

    def edit(kind, **change):
        before = team.tree(team.lead, team.tweets[0], "gold")
        team.edit(team.lead, team.tweets[0], kind, "gold", **change)
        assert team.edit(team.lead, team.tweets[0], "undo", "gold") == before
        return team.edit(team.lead, team.tweets[0], "redo", "gold").words

    return edit


def cells(word):
    return word.lemma, word.upos, word.feats, word.misc


WITHOUT = "with/ADP/3/case out/ADP/3/case owls/NOUN/0/root"


def test_goeswith_marks_both_parts_and_unmarks_them(db):
    edit = editing(db, WITHOUT)
    first, second, _ = edit("set", word=2, head=1, cells={"deprel": "goeswith"})
    assert cells(first) == ("without", "ADP", "Typo=Yes", "CorrectForm=without")
    assert cells(second) == ("_", "X", "_", "_")
    first, second, _ = edit("set", word=2, head=3, cells={"deprel": "case", "upos": "ADP"})
    assert (cells(first), cells(second)) == (("with", "ADP", "_", "_"), ("out", "ADP", "_", "_"))


@pytest.mark.parametrize("scheme", ["tweebank", "postwita", "anncorra"])
def test_an_older_scheme_gains_nothing_of_todays_ud(db, scheme):
    edit = editing(db, f"{WITHOUT} alot/ADV/3/advmod", scheme)
    edit("set", word=2, head=1, cells={"deprel": "fixed"})
    edit("set", word=2, head=1, cells={"deprel": "goeswith"})
    edit("split", word=4, cuts=[1])
    words = edit("respell", word=3, form="fowls")
    assert {word.feats for word in words} == {"_"}
    assert [word.misc for word in words] == ["_", "_", "CorrectForm=fowls", "SpaceAfter=No", "_"]


def test_a_typo_takes_its_correct_form_and_gives_it_back(db):
    edit = editing(db, "teh/DET/2/det owls/NOUN/0/root")
    assert cells(edit("respell", word=1, form="the")[0]) == ("the", "DET", "Typo=Yes", "CorrectForm=the")
    assert cells(edit("respell", word=1, form="teh")[0]) == ("teh", "DET", "_", "_")
    with pytest.raises(UserError, match="cannot hold"):
        edit("respell", word=1, form="a|b")


def test_the_model_analyses_the_correct_form(db):
    team = Team(db, scheme="ud")
    team.load(["the chlidren are here"])
    preannotate(db, team.project)
    word = team.edit(team.member("one"), team.tweets[0], "respell", word=2, form="children").words[1]
    assert cells(word) == ("child", "NOUN", "Number=Plur|Typo=Yes", "CorrectForm=children")


def test_a_word_that_is_written_apart_is_analysed_as_a_whole(db):
    team = Team(db, scheme="ud-social")
    team.load(["The food was over whelming and the rice was cold."])
    preannotate(db, team.project)
    edit = partial(team.edit, team.member("one"), team.tweets[0], "set")
    whole = "overwhelming", "ADJ", "Degree=Pos|Typo=Yes", "CorrectForm=overwhelming"
    assert cells(edit(word=5, head=4, cells={"deprel": "goeswith"}).words[3]) == whole
    assert cells(edit(word=6, head=4).words[3]) == whole
    assert edit(word=4, cells={"upos": "ADV"}).words[3].lemma == "overwhelming"
    assert cells(edit(word=4, cells={"upos": "ADJ"}).words[3]) == whole


def test_a_comma_stays_punctuation_wherever_it_is_attached(db):
    team = Team(db, scheme="ud-social")
    team.load(
        ["So yesterday my sister and I went to the market, and although we wanted bread, we came home with owls."]
    )
    preannotate(db, team.project)
    one = team.member("one")
    for head in (1, 3, 5, 9, 13, 15):
        comma = team.edit(one, team.tweets[0], "set", word=11, head=head).words[10]
        assert (comma.form, comma.upos, comma.deprel) == (",", "PUNCT", "punct")
        team.edit(one, team.tweets[0], "undo")


@pytest.mark.parametrize(
    ("form", "cut", "lacks_space"),
    [("alot", 1, True), ("dont", 2, False), ("5pm", 1, False), ("owl!", 3, False), ("#myowl", 3, False)],
)
def test_a_split_between_two_words_notes_the_missing_space(db, form, cut, lacks_space):
    edit = editing(db, f"{form}/NOUN/0/root")
    assert ("CorrectSpaceAfter=Yes" in edit("split", word=1, cuts=[cut])[0].misc) == lacks_space
    assert edit("merge", word=1)[0].misc == "_"


def test_a_multiword_token_lacks_no_space(db):
    edit = editing(db, "farlo/VERB/0/root")
    assert [word.misc for word in edit("split", word=1, cuts=[3], multiword=True)] == ["_", "_"]


def test_fixed_brings_extpos_where_the_relation_tells_it_and_else_asks(db):
    edit = editing(db, "of/ADP/3/advmod course/NOUN/3/obl see/VERB/0/root each/DET/3/obj other/ADJ/3/xcomp")
    assert edit("set", word=2, head=1, cells={"deprel": "fixed"})[0].feats == "ExtPos=ADV"
    assert edit("set", word=5, head=4, cells={"deprel": "fixed"})[3].feats == "_"
    assert edit("fix", word=4, rule="ud:fixed-without-extpos", choice="ExtPos=PRON")[3].feats == "ExtPos=PRON"
    assert edit("set", word=2, head=3, cells={"deprel": "obl"})[0].feats == "_"


def test_the_first_enhanced_arc_fills_the_other_words_deps(db):
    edit = editing(db, "owls/NOUN/2/nsubj hoot/VERB/0/root fly/VERB/2/conj")
    words = edit("set", word=1, cells={"deps": "2:nsubj|3:nsubj"})
    assert [word.deps for word in words] == ["2:nsubj|3:nsubj", "0:root", "2:conj"]


def test_a_word_that_loses_its_fixed_part_is_mended(db):
    team = Team(db, scheme="ud")
    team.load(["We stayed at home due to rain"])
    preannotate(db, team.project)
    one = team.member("one")
    assert team.tree(one, team.tweets[0]).words[5].deprel == "fixed"
    tree = team.edit(one, team.tweets[0], "set", word=6, head=7, cells={"deprel": "case"})
    assert "ExtPos" not in tree.words[4].feats
    assert [flag.rule for flag in flags_of(team.project, tree) if flag.severity == "error"] == []
