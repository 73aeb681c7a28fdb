import json

import pytest

import treecreeper
from testkit.support import case, case_text, run, tree_of
from treecreeper.ud import conllu

GOLD = tree_of("the/DET/2/det owls/NOUN/3/nsubj eat/VERB/0/root mice/NOUN/3/obj")
OTHER = tree_of("the/DET/2/det owls/NOUN/3/obj eat/VERB/0/root mice/ADJ/3/obj")


@pytest.fixture
def paths(tmp_path):
    for name, tree in (("a.conllu", GOLD), ("b.conllu", OTHER)):
        (tmp_path / name).write_text(conllu.write(tree), encoding="utf-8")
    return tmp_path / "a.conllu", tmp_path / "b.conllu"


def test_a_file_and_its_text_are_read_alike_and_written_back_whole():
    trees = treecreeper.read_conllu(str(case("06")))
    assert trees == treecreeper.read_conllu(case_text("06").replace("\n", "\r\n"))
    assert "".join(tree.to_conllu() for tree in trees) == case_text("06")
    with pytest.raises(treecreeper.UserError, match="line 1: expected 10 columns"):
        treecreeper.read_conllu("1\towls\n")


def test_search_gives_every_match_in_order_with_its_words():
    many = tree_of("eat/VERB/0/root " + "mice/NOUN/1/obj " * 60)
    found = list(treecreeper.search("pattern { e: V -[obj]-> O }", [GOLD, OTHER, many]))
    assert len(found) == 63
    assert [match.words["O"].form for match in found[:3]] == ["mice", "owls", "mice"]
    assert (set(found[0].words), found[0].tree) == ({"V", "O"}, GOLD)
    with pytest.raises(treecreeper.UserError):
        treecreeper.search("pattern { X [", [])


def test_the_calls_give_what_the_commands_print(paths):
    assert treecreeper.evaluate([GOLD], [OTHER]) == json.loads(run("evaluate", *paths, "--json"))
    assert treecreeper.evaluate(*paths)["las"] == 75
    as_printed = json.loads(json.dumps(treecreeper.agreement(paths)))
    assert as_printed == json.loads(run("agreement", *paths, "--json"))
    assert treecreeper.agreement({"one": [GOLD], "other": iter([OTHER])})["upos"] == 75
    flags = treecreeper.check(iter([OTHER]), "ud", validate="en")
    assert flags == json.loads(run("check", paths[1], "--scheme", "ud", "--validate", "en", "--json"))
    assert "ud:too-many-objects" in {flag["rule"] for flag in flags}
    with pytest.raises(treecreeper.UserError, match="two annotators"):
        treecreeper.agreement([paths[0]])


@pytest.mark.parametrize("name", ["missing.conllu", "."])
def test_a_path_that_is_no_file_is_named(tmp_path, name):
    with pytest.raises(treecreeper.UserError, match="cannot be read") as raised:
        treecreeper.check(tmp_path / name)
    assert str(tmp_path / name) in str(raised.value)
