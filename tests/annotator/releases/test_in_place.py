import re
import shutil

import pytest

from testkit.owl_treebank import README, TEST, TRAIN, add_post, block, contents, make_clone, with_entry
from testkit.support import Team, corpus, run
from treecreeper.annotator.releases import releases, repository, text_free
from treecreeper.annotator.store.tables import now
from treecreeper.ud import conllu


@pytest.fixture
def clone(team, tmp_path):
    run("import", "birds", make_clone(tmp_path / "UD_English-Owls"))
    return tmp_path / "UD_English-Owls"


def release(clone, *options, version="2.6", status=0):
    return run("release", "birds", "--version", version, "--out", clone, *options, status=status)


def has_true_checksums(folder):
    sums = text_free.read_checksums(folder / text_free.CHECKSUMS)
    return sums and sums == {name: releases.checksum(folder / name) for name in sums}


def tweet(team, word):
    return next(each for each in team.tweets if each.text.startswith(word))


def set_cells(team, word, **cells):
    team.edit(team.lead, tweet(team, word), "set", "gold", word=1, cells=cells)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_changed_trees_and_the_changelog_change(team, tmp_path, line_end):
    run("import", "birds", clone := make_clone(tmp_path / "clone", line_end))
    expected = contents(clone)
    set_cells(team, "tawnies", lemma="tawny")
    add_post(team, "bats/NOUN/2/nsubj flit/VERB/0/root", "test")
    release(clone, "--id-pattern", "{split}_{n}", "--changes", "Mended lemmas.")
    expected[TRAIN] = expected[TRAIN].replace(b"tawnies\t_", b"tawnies\ttawny")
    expected[TEST] += block("test_2", "bats", "flit").replace("\n", line_end).encode()
    readme = with_entry("2.6", "Mended lemmas.", "Trees: 1 added, 1 changed.")
    expected["README.md"] = readme.replace("\n", line_end).encode()
    assert contents(clone) == expected


@pytest.mark.on_servers
def test_the_release_after_that_adds_nothing_twice(team, clone):
    add_post(team, "bats/NOUN/2/nsubj flit/VERB/0/root wow/INTJ/0/root", "dev")
    release(clone, "--id-pattern", "{split}_{n}")
    trees = {name: text for name, text in contents(clone).items() if name.endswith(".conllu")}
    (added,) = conllu.read_file(clone / "en_owls-ud-dev.conllu")
    assert (added.source_id, added.roots) == ("dev_1", [2])
    release(clone, version="2.7")
    run("import", "birds", clone)
    release(clone, version="2.8")
    assert (len(team.tweets), trees.items() < contents(clone).items()) == (4, True)
    assert re.findall(r"\* \S+ v(\S+)", (clone / "README.md").read_text()) == ["2.8", "2.7", "2.6", "2.5"]


def test_metadata_changes_only_where_the_lead_or_the_data_says_so(team, clone):
    set_cells(team, "owls", xpos="NNS")
    release(clone, "--metadata", "Genre: social web", "--metadata", "parallel: no", "--licence", "CC0 1.0")
    expected = (
        with_entry("2.6", "Trees: 1 changed.").replace("social\n", "social web\n").replace("CC BY 4.0", "CC0 1.0")
    )
    expected = expected.replace("XPOS: not available", "XPOS: automatic with corrections")
    assert (clone / "README.md").read_text() == expected.replace("example.org\n", "example.org\nParallel: no\n")
    assert "CC0 1.0" in (clone / "LICENSE.txt").read_text()
    assert "Genre: social" in release(clone, "--metadata", "Colour: red", version="3", status=1)


def test_an_invalid_tree_blocks_the_release_or_stays_as_the_repository_has_it(team, clone):
    before = contents(clone)
    invalid = conllu.read_tree(block("train_2", "owls").replace("NOUN\t_\t_", "NOUN\t_\tnumber=plur"))
    team.hand_in(team.lead, tweet(team, "owls"), invalid, "gold")
    assert "invalid:" in release(clone, status=1)
    assert contents(clone) == before
    assert "3 tweets, 1 kept as the repository has them, 0 left out" in release(clone, "--leave-out")
    assert contents(clone)[TRAIN] == before[TRAIN]
    assert len(releases.holding(team.db, team.project, [tweet(team, "owls").id])) == 1


def test_a_draft_stays_as_the_repository_has_it(team, clone):
    set_cells(team, "owls", lemma="owl")
    release(clone)
    before = contents(clone)
    set_cells(team, "owls", feats="number=plur")
    assert "1 kept as the repository has them" in release(clone, version="2.7")
    assert "No tree has changed" in (clone / "README.md").read_text()
    assert contents(clone)[TRAIN] == before[TRAIN]


def test_trees_that_the_project_has_not_seen_stop_the_release(team, clone):
    with (clone / TRAIN).open("a") as file:
        file.write(block("train_3", "nightjars"))
    before = contents(clone)
    assert "Import it again first" in release(clone, status=1)
    assert contents(clone) == before


def test_a_file_that_was_not_imported_is_never_replaced(team, tmp_path):
    run("import", "birds", (clone := make_clone(tmp_path / "clone")) / TRAIN)
    assert "2 tweets" in release(clone)
    before = contents(clone)
    add_post(team, "bats/NOUN/2/nsubj flit/VERB/0/root", "test")
    assert f"{TEST}, which has not been imported" in release(clone, version="2.7", status=1)
    assert contents(clone) == before


@pytest.mark.parametrize("option", [["--text-free"], ["--no-source-ids"], ["--roots", "split"], ["--summary", "New"]])
def test_options_that_would_rewrite_the_repository_are_refused(clone, option):
    before = contents(clone)
    assert "A release in place keeps" in release(clone, *option, status=1)
    assert contents(clone) == before


def test_a_real_repository_changes_only_in_its_changelog(db, tmp_path):
    Team(db, "birds", "postwita", "it")
    clone = shutil.copytree(corpus("twittiro"), tmp_path / "clone", copy_function=shutil.copyfile)
    clone.chmod(0o755)
    expected = contents(clone)
    run("import", "birds", clone)
    release(clone, version="2.20")
    entry = f"* {now().date()} v2.20\n  * No tree has changed.\n\n* 2019"
    expected["README.md"] = expected["README.md"].replace(b"* 2019", entry.encode())
    assert contents(clone) == expected


def test_an_own_release_keeps_its_changelog_and_what_was_added_to_its_readme(team, tmp_path):
    add_post(team, "bats/NOUN/2/nsubj flit/VERB/0/root", "train")
    path = tmp_path / "out" / "README.md"
    for version in "12":
        release(path.parent, version=version)
    path.write_text("Our own words.\n" + path.read_text("utf-8").replace("Genre: social", "Genre: web"), "utf-8")
    for version in "34":
        release(path.parent, "--contact", "bats@example.org", version=version)
    readme = path.read_text("utf-8")
    assert all(part in readme for part in ("Our own words.", "Genre: web", "Contact: bats@example.org"))
    assert re.findall(r"\* \S+ v(\S+)", readme) == ["4", "3", "2", "1"]
    assert has_true_checksums(path.parent)


def test_another_projects_release_is_continued_with_true_checksums(db, team, tmp_path):
    add_post(Team(db, "bats"), "bats/NOUN/2/nsubj flit/VERB/0/root", "train")
    run("release", "bats", "--version", "1", "--out", out := tmp_path / "out")
    run("import", "birds", out)
    set_cells(team, "bats", lemma="bat")
    release(tmp_path / "separate", version="0.9")
    assert "in place" in release(out)
    assert has_true_checksums(out)


def test_a_takedown_reaches_the_release_the_kept_readme_and_the_next_release(team, home, clone):
    (clone / "README.md").write_text(README.replace("Posts about owls", "Posts such as “tawnies hoot”"), "utf-8")
    release(clone)
    run("takedown", "birds", f"t{tweet(team, 'tawnies').id}", "--yes")
    assert not repository.remembered(team.db, team.project)
    assert not list(home.releases.glob("*"))
    release(clone, version="2.7")
    assert (clone / TRAIN).read_text() == block("train_2", "owls")


@pytest.mark.parametrize("released_before", [False, True])
def test_the_changelog_counts_a_tree_that_was_taken_down_once(team, clone, released_before):
    if released_before:
        release(clone)
    run("takedown", "birds", f"t{tweet(team, 'tawnies').id}", "--yes")
    release(clone, version="2.7")
    assert "Trees: 1 removed." in (clone / "README.md").read_text("utf-8")
