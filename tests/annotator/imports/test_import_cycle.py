"""What happens around an import: the preview, taking back, and a treebank kept in git."""

import io
import json

import pytest

from testkit.support import SAMPLE_POSTS, everything_stored, run, tree_of
from treecreeper.annotator.imports import importing, screening
from treecreeper.annotator.imports.import_reports import ImportOptions
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.privacy import redaction
from treecreeper.annotator.treebank import counts
from treecreeper.errors import NotFoundError, UserError
from treecreeper.ud import conllu

pytestmark = pytest.mark.on_servers


def block(name, noun="owls", verb="hoot", deprel="nsubj"):
    tree = tree_of(f"{noun}/NOUN/2/{deprel} {verb}/VERB/0/root")
    tree.set_comment("sent_id", name, first=True)
    return conllu.write(tree)


A, B, C = block("a"), block("b", "bats", "flit"), block("c", "frogs", "leap")


def preview(team, text, name="posts.txt"):
    return importing.preview(team.db, team.lead, [(name, io.BytesIO(text.encode()))], ImportOptions())


def test_a_preview_shows_nothing_until_it_is_screened_and_confirmed(team):
    stale, batch = preview(team, "one").id, preview(team, "one\ntwo\nthree\nfour")
    assert (importing.report_of(batch).new, team.tweets) == (4, [])
    assert not any(counts.statuses(team.db, team.project).values())
    with pytest.raises(NotFoundError, match="replaced"):
        importing.publish(team.db, team.lead, stale)
    for kept in (True, False, True):
        screening.judge(team.db, batch, screening.screen(team.db, batch).candidate.id, kept)
    assert importing.publish(team.db, team.lead, batch.id, only_kept=True).new == 2
    assert [tweet.text for tweet in team.tweets] == ["one", "three"]
    assert counts.statuses(team.db, team.project)["new"] == 2


def test_a_batch_has_its_own_ratios_and_a_document_one_split(team):
    team.load([f"post {n}x" for n in range(100)], dev_percent=30, test_percent=0)
    assert [sum(tweet.split == split for tweet in team.tweets) for split in ("dev", "test")] == [30, 0]
    team.load("".join("# newdoc\n" * (n % 5 == 0) + block(f"s{n}", f"owls{n}") for n in range(100)), dev_percent=50)
    splits = [tweet.split for tweet in team.tweets[100:]]
    assert len(set(splits)) > 1
    assert all(len(set(splits[start : start + 5])) == 1 for start in range(0, 100, 5))


def test_a_post_that_a_file_repeats_is_imported_once(team):
    line = json.dumps({"id": "123456789", "text": "hi"})
    assert team.load([line, line]).summary() == "1 new, 1 already there, 0 conflicts"
    assert team.load([line, line]).summary() == "0 new, 2 already there, 0 conflicts"


def test_an_import_is_taken_back_until_someone_works_on_it(team):
    team.load(SAMPLE_POSTS[:3], "first.txt")
    preannotate(team.db, team.project)
    team.load(team.export("model"), "trees.conllu")
    assert "A later import" in run("take-back", "birds", "first.txt", status=1)
    run("take-back", "birds", "trees.conllu")
    assert (team.export(), {tweet.status for tweet in team.tweets}) == ("", {"new"})
    run("take-back", "birds", "first.txt")
    assert team.tweets == []
    team.load(A, "a.conllu")
    team.edit(team.lead, team.tweets[0], "set", "gold", word=1, cells={"lemma": "owl"})
    assert "Someone has worked on it" in run("take-back", "birds", "a.conllu", status=1)


def exported(tmp_path):
    run("export", "birds", "--out", tmp_path / "repo")
    return {path.name: path.read_text(encoding="utf-8") for path in (tmp_path / "repo").iterdir()}


def test_one_edited_word_is_one_changed_line(team, tmp_path):
    team.load(A + B, "../x.conllu")
    team.load(C, "y.conllu")
    team.edit(team.lead, team.tweets[1], "set", "gold", word=1, cells={"deprel": "obj"})
    assert exported(tmp_path) == {"x.conllu": A + B.replace("nsubj", "obj"), "y.conllu": C}


def test_upstream_changes_become_revisions_and_deletions_are_listed(team, tmp_path):
    team.load(A + B + C, "x.conllu")
    upstream = block("d", "newts") + block("b", "bats", "fly") + A.replace("nsubj", "obj")
    report = team.load(upstream, "x.conllu")
    assert (report.new, report.updated, report.conflicts) == (1, 2, 0)
    assert report.notes == ["Tweet 3 is no longer in x.conllu. It stays in the project."]
    assert exported(tmp_path) == {"x.conllu": upstream, "x.deleted.conllu": C}
    assert (team.view(team.lead, team.tweets[0], "gold")["revision"], team.tweets[1].text) == (2, "bats fly")
    assert team.load(upstream, "x.conllu").summary() == "0 new, 3 already there, 0 conflicts"


def test_changes_on_both_sides_go_to_adjudication_once(team):
    team.load(A, "x.conllu")
    team.edit(team.lead, team.tweets[0], "set", "gold", word=1, cells={"deprel": "obl"})
    assert team.load(A, "x.conllu").unchanged == 1
    assert "goes to adjudication" in team.load(A.replace("nsubj", "obj"), "x.conllu").notes[0]
    assert (team.export(), team.tweets[0].status) == (A.replace("nsubj", "obl"), "reopened")
    (dispute,) = team.view(team.lead, team.tweets[0], "gold")["disputes"]
    assert [(option["deprel"], option["current"]) for option in dispute["options"]] == [("obj", False), ("obl", True)]
    team.edit(team.lead, team.tweets[0], "submit", "gold")
    assert (team.load(A.replace("nsubj", "obj"), "x.conllu").conflicts, team.tweets[0].status) == (0, "gold")


def test_an_export_that_comes_back_is_the_new_base(team):
    team.load(A, "x.conllu")
    team.edit(team.lead, team.tweets[0], "set", "gold", word=1, cells={"deprel": "obl"})
    team.load(team.export(), "x.conllu")
    assert team.load(A.replace("nsubj", "obj"), "x.conllu").updated == 1


def test_no_import_overwrites_an_edit_or_undoes_a_redaction(team):
    team.load(A + B, "x.conllu")
    assert team.load(A.replace("nsubj", "obj"), "other.conllu").conflicts == 1
    batch = preview(team, A.replace("nsubj", "obj") + B, "x.conllu")
    team.edit(team.lead, team.tweets[0], "set", "gold", word=1, cells={"deprel": "obl"})
    report = importing.publish(team.db, team.lead, batch.id)
    assert (report.updated, report.conflicts, "obl" in team.export()) == (0, 1, True)
    redaction.redact(team.db, team.lead, team.tweets[1], "bats flit", "NAME flit")
    team.db.commit()
    for layer in ("gold", "someone"):
        assert team.load(B, "x.conllu", layer=layer).conflicts == 1
    assert "bats" not in everything_stored(team.db)


def test_a_folder_without_posts_is_refused(team, tmp_path):
    with pytest.raises(UserError, match="no file of a kind"):
        importing.import_files(team.db, team.lead, [("empty", tmp_path / "home")], ImportOptions())
