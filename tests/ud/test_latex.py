import shutil
import subprocess

import pytest

from testkit.support import case, case_tree, missing, tree_of
from treecreeper.annotator.reports import agreement_report, report_formats
from treecreeper.ud.editing.numbering import concatenate
from treecreeper.ud.latex import dependency_picture, table

SIGNS = r"""\input{x}/X/0/root 5%&$#_/X/1/dep [~^|<>]/X/1/dep "'`--,,/X/1/dep"""


@pytest.fixture
def typeset(tmp_path):
    """Gives the text of the PDF, or the log of a run that fails."""
    if not all(map(shutil.which, ("lualatex", "pdftotext"))):
        missing("needs TeX Live with LuaLaTeX and tikz-dependency, Noto Color Emoji and pdftotext")

    def run(source, engine="lualatex"):
        (tmp_path / "file.tex").write_text(source, encoding="utf-8")
        command = [engine, "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "file.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        if done.returncode:
            return "FAILED " + done.stdout.decode(errors="replace")[-2000:]
        return subprocess.check_output(["pdftotext", "file.pdf", "-"], cwd=tmp_path, encoding="utf-8")

    return run


def test_enhanced_arcs_and_empty_nodes_have_their_columns():
    picture = dependency_picture(case_tree("06"))
    assert r"Dovi \& \textcolor{gray}{5.1} \& rice \\" in picture
    assert [line.strip() for line in picture.splitlines() if line.endswith(("{orphan}", "{obj}"))] == [
        r"\depedge{2}{3}{obj}",
        r"\depedge{5}{7}{orphan}",
        r"\depedge[edge below]{6}{7}{obj}",
    ]


def test_a_whole_tree_is_typeset_with_its_signs_and_emoji(typeset, tmp_path):
    parts = [
        case_tree("06", 1),
        case_tree("07_three_part_mwt.expected"),
        tree_of(f"{SIGNS} 😂/SYM/1/dep привет/X/1/dep"),
    ]
    tree = concatenate(concatenate(*parts[:2]), parts[2])
    text = typeset(dependency_picture(tree))
    assert not text.startswith("FAILED"), text
    assert {word.form for word in tree.words} - set(text.split()) == {"😂"}
    assert "shouldn't've" in text
    # The emoji is a picture.
    assert b"/Image" in (tmp_path / "file.pdf").read_bytes()


def test_the_agreement_table_is_typeset_with_its_names(typeset, team):
    for name, side in (("a_b&c", "a"), ("Мира", "b")):
        team.load(case(f"21_agreement_{side}"), layer=name)
    report = agreement_report.project_report(team.db, team.project, agreement_report.Scope())
    text = typeset(report_formats.as_latex(report))
    assert {"a_b&c", "Мира", "LAS", "72.7"} <= set(text.split()), text


def test_another_engine_typesets_ascii_and_else_names_the_right_one(typeset, tmp_path):
    tree = tree_of("owls/NOUN/2/nsubj hoot/VERB/0/root")
    (tmp_path / "tree.tex").write_text(dependency_picture(tree), encoding="utf-8")
    paper = (
        r"\documentclass{article}\usepackage{tikz-dependency}\begin{document}Before \input{tree} after\end{document}"
    )
    assert {"Before", "owls", "nsubj", "after"} <= set(typeset(paper, "pdflatex").split())
    assert "owls" in typeset(dependency_picture(tree), "pdflatex").split()
    assert "LuaTeX is required" in typeset(dependency_picture(tree_of("😂/SYM/0/root")), "pdflatex")


def test_every_cell_of_a_table_is_typeset_as_text(typeset):
    names = [r"\input{x}", "*a&b", "[1]", "Number[psor]=Sing", "Мира"]
    text = typeset(table(["Name", "%_1"], [[name, "1,000"] for name in names]))
    assert {*names, "%_1", "1,000"} <= set(text.split()), text
