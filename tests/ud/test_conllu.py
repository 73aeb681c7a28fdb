import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from testkit.support import CASES, case, case_text, case_tree, corpus
from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.text import decode_lines

SOUND = sorted(path.name for path in CASES.glob("*.conllu") if not path.name.startswith(("17", "18")))


def line(number, head=0, form="a"):
    return f"{number}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t_"


@pytest.mark.parametrize("name", SOUND)
def test_round_trip(name):
    assert "".join(map(conllu.write, conllu.read_file(case(name)))) == case_text(name)


def test_byte_order_mark_and_line_ends_go():
    assert "".join(map(conllu.write, conllu.read_file(case("18_bom_crlf.conllu")))) == case_text("18_bom_crlf.exp")


def test_one_report_names_every_bad_line():
    with pytest.raises(conllu.MalformedError) as caught:
        conllu.read_file(case("17"))
    assert [str(problem) for problem in caught.value.problems] == [
        "line 8: expected 10 columns separated by tabs, found 9",
        "line 13: FEATS names a feature twice: 'Number=Plur|Number=Sing'",
        "line 18: FEATS contains a space: 'Number= Plur'",
    ]


@pytest.mark.parametrize(
    ("lines", "number", "cause"),
    [
        ([line(1), line(3)], 2, "expected ID 2"),
        ([line(1, 2), line(2, 1)], 1, "cycle: 1 -> 2 -> 1"),
        ([line(1, 7)], 1, "HEAD 7 is not a word"),
        ([line(1, "x")], 1, "HEAD must be"),
        ([line(1, form="")], 1, "FORM is empty"),
        ([line("1-3", "_"), line(1), line(2)], 1, "past the last word"),
        ([line(1), line("1.2", "_")], 2, "expected the empty node 1.1"),
        ([line(1), "# late"], 2, "a comment among the words"),
        (["# only a comment"], 1, "without words"),
    ],
)
def test_malformed_lines(lines, number, cause):
    with pytest.raises(conllu.MalformedError, match=f"1 bad line:\nline {number}: .*{cause}"):
        list(conllu.read(lines))


def test_another_encoding_is_refused_with_its_line():
    with pytest.raises(UserError, match=r"f, line 2: .*UTF-8"):
        list(decode_lines(io.BytesIO("fine\ncafé".encode("latin-1")), "f"))


def test_a_tree_without_text_spells_its_own():
    tree = case_tree("19_tweebank_dialect.conllu")
    tree.set_comment("text", None)
    assert tree.text == "RT @quillo: soup ready. come down"


def test_the_official_examples_of_bad_format_are_refused():
    # These differ only in empty lines, line ends or values, which are no reason to refuse a user's file.
    tolerated = {"extra-empty-line", "missing-final-line", "non-unix-newline", "pseudo-empty-line"}
    tolerated |= {"seemingly-empty-line", "unicode-normalization"}
    accepted = set()
    for path in corpus("ud-validator/invalid-level1").iterdir():
        try:
            conllu.read_file(path)
            accepted.add(path.stem)
        except UserError:
            pass
    assert accepted <= tolerated


@given(st.lists(st.tuples(st.integers(0, 330), st.sampled_from(["", "\t", "\n", "1", "-", ".", "#", "_", " ", "٣"]))))
def test_a_damaged_file_is_refused_or_read_whole(damage):
    text = case_text("06")
    for place, replacement in damage[:4]:
        text = text[:place] + replacement + text[place + 1 :]
    try:
        trees = list(conllu.read(text.split("\n")))
    except conllu.MalformedError:
        return
    written = "".join(map(conllu.write, trees))
    assert list(filter(str.strip, written.split("\n"))) == list(filter(str.strip, text.split("\n")))


@pytest.mark.parametrize("name", SOUND)
def test_a_stored_tree_is_read_as_a_checked_one_is(name):
    trees = conllu.read_file(case(name))
    assert [conllu.read_stored(conllu.write(tree)) for tree in trees] == trees
