"""A treebank's own files: their splits and versions, and exporting over them."""

import io

import pytest

from testkit.support import Team, run, tree_of
from treecreeper.annotator.imports import importing
from treecreeper.annotator.imports.import_reports import ImportOptions
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.privacy import takedown
from treecreeper.annotator.sources import archives
from treecreeper.annotator.treebank import source_files, splits
from treecreeper.ud import conllu


def block(name, noun, deprel="nsubj"):
    tree = tree_of(f"{noun}/NOUN/2/{deprel} hunt/VERB/0/root")
    tree.set_comment("sent_id", name, first=True)
    return conllu.write(tree)


A, B, C = block("a", "owls"), block("b", "bats"), block("c", "frogs")


def load(team, files):
    sources = [(name, io.BytesIO(text.encode())) for name, text in files.items()]
    return importing.import_files(team.db, team.lead, sources, ImportOptions())


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in folder.rglob("*.conllu")}


@pytest.fixture
def repo(team, tmp_path):
    (folder := tmp_path / "repo").mkdir()
    (folder / "x.conllu").write_text(A + B, encoding="utf-8")
    (folder / "y.conllu").write_text(C, encoding="utf-8")
    run("import", "birds", folder, "--split", "train")
    return folder


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("x-ud-test (1).conllu", "test"),
        ("x-ud-train-a.conllu", "train"),
        ("test_set-ud-dev.conllu", "dev"),
        ("UD_X-dev/Train2.conll", "train"),
        ("dev/part1.conllu", "dev"),
        ("UD_X-dev/latest-protests.conllu", None),
    ],
)
def test_a_files_name_gives_its_split(name, split):
    assert source_files.split_in_name(name) == split


def test_the_preview_shows_the_splits_that_the_import_gives(team):
    team.load(["owls hunt"], split="dev")
    sources = [("a.txt", io.BytesIO(b"Owls hunt!")), ("x-ud-test (1).conllu", io.BytesIO((B + C).encode()))]
    batch = importing.preview(team.db, team.lead, sources, ImportOptions())
    assert importing.report_of(batch).splits == {"train": 0, "dev": 1, "test": 2}
    importing.publish(team.db, team.lead, batch.id)
    assert [tweet.split for tweet in team.tweets] == ["dev", "dev", "test", "test"]


@pytest.mark.on_servers
@pytest.mark.parametrize("together", [True, False])
def test_a_tree_follows_its_treebank_to_another_split(team, together):
    load(team, {"x-ud-train.conllu": A + B, "x-ud-dev.conllu": C})
    team.load(["Bats hunt!"])
    newer = {"x-ud-dev.conllu": C + block("b", "bats", "obj"), "x-ud-train.conllu": A}
    reports = [load(team, newer)] if together else [load(team, {name: text}) for name, text in newer.items()]
    assert [sum(getattr(each, what) for each in reports) for what in ("moved", "conflicts", "deleted")] == [1, 0, 0]
    assert team.export(split="dev") == block("b", "bats", "obj") + C
    assert (team.tweets[-1].split, team.tweets[-1].held_back) == ("train", True)
    splits.move(team.db, team.lead, team.tweets[0], "test")
    assert (load(team, newer).moved, team.tweets[0].split) == (0, "test")


@pytest.mark.parametrize("name", ["UD_X-r2.15/x.conllu", "x (1).conllu"])
def test_a_new_version_under_another_name_updates_the_trees(team, tmp_path, name):
    load(team, {"UD_X-r2.14/x.conllu": A + B + C})
    newer = block("a", "owls", "obj") + B + block("c", "toads")
    assert load(team, {name: newer}).summary() == "0 new, 1 already there, 0 conflicts, 2 updated from their file"
    run("export", "birds", "--out", tmp_path / "out")
    assert files_in(tmp_path / "out") == {name: newer}


def test_another_file_of_the_same_name_overwrites_nothing(team):
    load(team, {"2019/x.conllu": A + B})
    assert load(team, {"2020/x.conllu": block("a", "newts") + C}).summary() == "1 new, 0 already there, 1 conflict"
    load(team, {"anna/y.conllu": block("d", "eels")})
    assert load(team, {"ben/y.conllu": block("d", "eels", "obj")}).conflicts == 1


@pytest.mark.on_servers
@pytest.mark.parametrize("newer", [C + block("d", "newts"), block("c", "frogs", "obj")])
def test_an_export_never_overwrites_what_the_project_lacks(team, repo, newer):
    team.edit(team.lead, team.tweets[0], "set", "gold", word=1, cells={"lemma": "owl"})
    (repo / "y.conllu").write_text(newer, encoding="utf-8")
    assert "y.conllu would lose 1 tree" in run("export", "birds", "--out", repo, status=1)
    assert files_in(repo) == {"x.conllu": A + B, "y.conllu": newer}
    run("import", "birds", repo)
    run("export", "birds", "--out", repo)
    assert files_in(repo) == {"x.conllu": A.replace("owls\t_", "owls\towl") + B, "y.conllu": newer}


def test_an_export_of_a_part_or_of_another_layer_cuts_no_file_down(team, repo):
    splits.move(team.db, team.lead, team.tweets[0], "dev")
    team.load(block("a", "owls", "obj"), "x.conllu", layer="anna")
    for choice in (["--split", "dev"], ["--layer", "anna"]):
        assert "x.conllu would lose" in run("export", "birds", "--out", repo, *choice, status=1)
    assert files_in(repo) == {"x.conllu": A + B, "y.conllu": C}
    run("export", "birds", "--out", repo, "--split", "dev", "--force")
    assert files_in(repo) == {"x.conllu": A, "y.conllu": C}


def test_an_export_replaces_an_earlier_one_in_any_form_and_with_any_line_ends(team, repo):
    (repo / "y.conllu").write_bytes(b"\xef\xbb\xbf" + C.rstrip().replace("\n", "\r\n").encode())
    for lemma in ("owl", "owlet"):
        team.edit(team.lead, team.tweets[0], "set", "gold", word=1, cells={"lemma": lemma})
        team.edit(team.lead, team.tweets[0], "set", "gold", word=1, head=0)
        run("export", "birds", "--out", repo, "--roots", "split")
        assert f"\t{lemma}\t" in files_in(repo)["x.conllu"]


def test_an_export_takes_removed_trees_out_of_their_files(team, repo):
    takedown.take_down(team.db, team.lead, [f"t{tweet.id}" for tweet in team.tweets[1:]])
    run("export", "birds", "--out", repo)
    assert files_in(repo) == {"x.conllu": A, "y.conllu": ""}


def test_a_projects_export_is_within_the_limits_of_an_import(team, tmp_path, monkeypatch):
    team.load([" ".join(["@a,"] * 520)])
    preannotate(team.db, team.project)
    (path := tmp_path / "all.conllu").write_text(team.export("model"), encoding="utf-8")
    (tree,) = conllu.read_file(path)
    assert len(tree.text) > 5000
    assert len(tree.words) > 1000
    monkeypatch.setattr(archives, "MOST_BYTES", 1000)
    other = Team(team.db, "other")
    run("import", "other", path)
    assert other.export() == team.export("model")
