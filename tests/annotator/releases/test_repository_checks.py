import hashlib
import re
import shutil
from datetime import date

import pytest

from testkit.support import CASES, Team, case, run, tree_of
from treecreeper.annotator.releases import readme_editing, releases, split_sizes
from treecreeper.ud import conllu

DETAILS = "--licence", "CC BY 4.0", "--contributors", "The owl team", "--contact", "owls@example.org"


def trees(count):
    return [
        tree_of(f"owl{n}/NOUN/2/nsubj saw/VERB/0/root a/DET/5/det big/ADJ/5/amod bat/NOUN/2/obj") for n in range(count)
    ]


def test_a_sound_release_has_nothing_to_report_and_says_what_its_data_has(db, tmp_path):
    team, sample = Team(db, "Chouettes d'été", "ud"), trees(20)
    sample[0].words[0].xpos = "NN"
    team.load(sample, split="test")
    command = "release", team.project.name, "--version", "1", "--out", tmp_path / "out"
    said = run(*command, "--check", status=1)
    assert all(part in said for part in ("No licence", "No contributors", "e-mail"))
    assert "report nothing" in run(*command, *DETAILS, "--check")
    assert not releases.listed(db, team.project)
    run(*command, *DETAILS)
    assert not releases.listed(db, team.project)[0].findings
    names = {"README.md", "LICENSE.txt", "CONTRIBUTING.md", "en_chouettesdete-ud-test.conllu", "not-to-release"}
    assert {path.name for path in (tmp_path / "out").iterdir()} == names
    metadata = readme_editing.metadata((tmp_path / "out" / "README.md").read_text(encoding="utf-8"))
    assert re.fullmatch(r"UD v2\.\d+", metadata["Data available since"])
    assert (metadata["XPOS"], metadata["Lemmas"]) == ("automatic with corrections", "not available")


def test_what_is_wrong_is_listed_with_the_release(db, tmp_path):
    team = Team(db, "owls2")
    team.load(trees(3), split="dev")
    lines = "--metadata", "Data available since: 1.0", "--metadata", "Genre: tweets", "--summary", "Owls."
    run("release", "owls2", "--version", "1", "--out", tmp_path / "out", *DETAILS, *lines)
    found = [message for _, kind, message in releases.listed(db, team.project)[0].findings if kind == "repository"]
    parts = (
        "en_owls2",
        "no test file",
        "no train file",
        "20 sentences",
        "available since",
        "Genre",
        "summary",
        "level 5",
    )
    assert all(part in message for part, message in zip(parts, found, strict=True))


@pytest.mark.parametrize(
    ("words", "lacking"),
    [
        ((8000, 1000, 1000), {}),
        ((8001, 1000, 1000), {"test": 9000}),
        ((9000, 0, 12_000), {"train": 1000}),
        ((40_000, 4999, 10_000), {"dev": 1}),
    ],
)
def test_uds_sizes(words, lacking):
    assert split_sizes.lacking(dict(zip(("train", "dev", "test"), words, strict=True))) == lacking


@pytest.mark.parametrize(("day", "number"), [("2025-04-30", 16), ("2025-05-01", 17), ("2025-11-01", 18)])
def test_a_new_treebank_names_the_next_release_of_ud(day, number):
    assert releases.next_ud_release(date.fromisoformat(day)) == f"UD v2.{number}"


def test_a_split_block_keeps_its_columns_first_and_its_speaker_in_each_sentence(team, tmp_path):
    team.load(case("37"), split="train")
    run("release", "birds", "--version", "1", "--out", tmp_path / "out")
    first, second = conllu.read_file(tmp_path / "out" / "en_birds-ud-train.conllu")
    assert first.comments[0].startswith("# global.columns")
    assert second.comments == [
        "# sent_id = s1-2",
        "# speaker_id = Sp2",
        "# sound_url = https://example.org/a.mp3",
        "# text = we left",
    ]


def test_a_folder_of_the_first_version_is_written_over(team, tmp_path):
    out = shutil.copytree(CASES / "first_text_free_release", tmp_path / "out")
    sums = (f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in sorted(out.iterdir()))
    (out / "checksums.sha256").write_text("".join(sums))
    (out / "CONTRIBUTING.md").write_text("UD's own")
    team.load(trees(1), split="test")
    for version in ("1", "2"):
        run("release", "birds", "--version", version, "--out", out)
    names = {"README.md", "LICENSE.txt", "CONTRIBUTING.md", "en_birds-ud-test.conllu", "not-to-release"}
    assert ({path.name for path in out.iterdir()}, (out / "CONTRIBUTING.md").read_text()) == (names, "UD's own")


def test_a_readme_without_a_changelog_gets_one_before_its_metadata():
    block = readme_editing.metadata_block({"Genre": "web"})
    assert readme_editing.with_entry(f"Owls.\n\n{block}\n", "* v1") == f"Owls.\n\n# Changelog\n\n* v1\n\n{block}\n"
