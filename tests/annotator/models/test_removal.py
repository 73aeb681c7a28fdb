"""Rolling back and removing a version, and living with one that is damaged."""

import io
import re
import shutil
import zipfile

import pytest
from sqlalchemy import select

from testkit.support import SAMPLE_POSTS, TINY_RECIPE, run, run_jobs
from treecreeper.annotator.models import model_removal, model_store, model_versions, preannotation, retraining
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.tables import MODEL, Annotation, Project
from treecreeper.errors import ConflictError, NotFoundError, UserError
from treecreeper.parser.card import BUNDLED, CARD, VOCABULARY, WEIGHTS

PAGE = "/projects/1/models"
DAMAGE = {
    "deleted": shutil.rmtree,
    "truncated": lambda folder: (folder / WEIGHTS).write_bytes((BUNDLED / WEIGHTS).read_bytes()[:-9]),
    "no card": lambda folder: (folder / CARD).write_text("{"),
}


def numbers(team):
    return [version.number for version in model_store.versions(team.db, team.project)]


def remove(team, number):
    model_removal.remove(team.db, team.lead, number, model_removal.preview(team.db, team.project, number).key)
    team.db.commit()


def promote(team, *versions):
    for number in versions:
        model_versions.promote(team.db, team.lead, number)
    team.db.commit()


@pytest.mark.on_servers
def test_the_page_shows_what_a_removal_touches_and_then_does_that(team, home, lead, add_version):
    folder, other = add_version(), add_version()
    team.load(SAMPLE_POSTS[:2])
    promote(team, 2)
    run_jobs(home)
    preview = lead.get(f"{PAGE}/2/remove").text
    assert "Version 1 is put in use again" in preview
    assert "2 tweets have its tree" in preview
    assert folder.exists()
    shown = re.search(r'name="shown" value="([^"]*)', preview)[1]
    assert lead.post(f"{PAGE}/2/remove", data={"shown": shown}).status_code == 303
    run_jobs(home)
    assert (folder.exists(), other.exists(), numbers(team)) == (False, True, [1, 3])
    assert team.db.scalars(select(Annotation.model_number).filter_by(layer=MODEL)).all() == [1, 1]
    assert lead.post(f"{PAGE}/2/promote").status_code == 404


def test_the_command_asks_first(team, add_version):
    folder = add_version()
    assert "files of version 2" in run("model", "remove", "birds", 2, "--dry-run")
    run("model", "remove", "birds", 2, input="n\n", status=1)
    assert folder.exists()
    run("model", "remove", "birds", 2, input="y\n")
    assert not folder.exists()
    assert "no model version 2" in run("model", "remove", "birds", 2, "--yes", status=1)
    assert "cannot be removed" in run("model", "remove", "birds", 1, "--yes", status=1)


def test_a_removal_that_would_do_more_than_was_shown_is_refused(team, add_version):
    add_version()
    shown = model_removal.preview(team.db, team.project, 2)
    promote(team, 2)
    with pytest.raises(ConflictError):
        model_removal.remove(team.db, team.lead, 2, shown.key)


def test_a_removed_number_is_not_given_again(team, add_version):
    add_version()
    remove(team, 2)
    add_version()
    assert numbers(team) == [1, 3]


@pytest.mark.on_servers
def test_rolling_back_passes_over_a_removed_version(team, add_version):
    add_version(), add_version()
    promote(team, 2, 3)
    remove(team, 2)
    assert model_versions.roll_back(team.db, team.lead) == 1
    promote(team, 3, 1)
    remove(team, 3)
    with pytest.raises(UserError, match="No other version"):
        model_versions.roll_back(team.db, team.lead)


def test_a_stale_page_rolls_back_to_no_other_version_than_it_names(team, lead, add_version):
    add_version(), add_version()
    promote(team, 2, 3)
    replies = [lead.post(f"{PAGE}/roll-back?to={number}").status_code for number in (1, 2, 2)]
    team.db.refresh(team.project)
    assert (replies, team.project.model_number) == ([409, 303, 303], 2)


def test_a_training_that_needs_the_version_is_cancelled_and_not_repeated(team, add_version, sample_trees):
    add_version()
    team.configure(retrain_every=1)
    job = retraining.start(team.db, team.project, retraining.Request(base=2, folder="run"))
    assert "training that needs it" in " ".join(model_removal.preview(team.db, team.project, 2).lines())
    remove(team, 2)
    assert job.state == "cancelled"
    with pytest.raises(NotFoundError):
        model_store.get_version(team.db, team.project, 2)
    team.load(sample_trees[:1], split="train")
    retraining.start_if_due(team.db, team.project)
    assert [job.arguments["base"] for job in jobs.active(team.db, team.project)] == [1]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_version_is_named_and_harms_nothing_else(team, home, lead, add_version, sample_trees, damage):
    team.load(sample_trees[:2], split="train")
    team.load(sample_trees[2:3], split="dev")
    DAMAGE[damage](add_version())
    page = lead.get(PAGE)
    assert (page.status_code, "Model version 2 is damaged" in page.text) == (200, True)
    for refusal in lead.post(f"{PAGE}/2/promote"), lead.get(f"{PAGE}/2.zip"), lead.post(PAGE, data={"start": 2}):
        assert (refusal.status_code, "Model version 2 is damaged" in refusal.text) == (400, True)
    add_version()
    rows = [line.split() for line in run("model", "list", "birds").splitlines()[1:]]
    assert [row[-2] == "–" for row in rows] == [False, True, False]
    run("model", "remove", "birds", 2, "--yes")
    assert "damaged" not in lead.get(PAGE).text


def test_a_new_model_takes_the_place_of_a_damaged_one(team, home, add_version, sample_trees):
    team.load(sample_trees[:2], split="train")
    team.load(sample_trees[2:3], split="dev")
    folder = add_version()
    promote(team, 2)
    run_jobs(home)
    shutil.rmtree(folder)
    assert "version 2, which is damaged. It is now in use" in run(
        "train", "--project", "birds", "--recipe", TINY_RECIPE
    )


def test_no_error_about_a_model_names_a_place_on_the_server(team, home, lead, add_version, tmp_path):
    replies = []
    for left_out in WEIGHTS, VOCABULARY:
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name in {CARD, WEIGHTS, VOCABULARY} - {left_out}:
                archive.write(BUNDLED / name, name)
        packed.seek(0)
        replies.append(
            lead.post(f"{PAGE}/upload", data={"model": (packed, "m.zip")}, headers={"Accept": "application/json"})
        )
        assert left_out in replies[-1].json["error"]
    assert list(home.models.iterdir()) == []
    (add_version() / VOCABULARY).write_text("{")
    model_store.load.cache_clear()
    replies.append(lead.post(f"{PAGE}/2/promote", headers={"Accept": "application/json"}))
    for reply in replies:
        assert not re.search(f"{tmp_path.name}|[0-9a-f]{{32}}", reply.json["error"])


def test_editing_auditing_and_reports_go_on_when_the_model_in_use_is_deleted(
    team, home, lead, add_version, sample_trees
):
    team.load(["owls hoot loudly"])
    team.load(sample_trees[:2], split="train")
    folder = add_version()
    promote(team, 2)
    run_jobs(home)
    shutil.rmtree(folder)
    model_store.load.cache_clear()
    annotator, tweet = team.member("a"), team.tweets[0]
    assert len(team.edit(annotator, tweet, "split", word=3, cuts=[4]).words) == 4
    assert not team.view(annotator, tweet)["guided"]
    assert lead.get("/projects/1/conventions/word-order").status_code == 200
    team.load(["wrens sing"])
    audit, refresh = (jobs.submit(team.db, team.project, kind) for kind in (jobs.AUDIT, jobs.PREANNOTATE))
    team.db.commit()
    run_jobs(home)
    team.db.expire_all()
    assert audit.state == "done"
    assert refresh.message.startswith("Model version 2 is damaged")


def test_a_roll_back_overtakes_the_job_of_the_promotion(team, home, add_version, monkeypatch):
    monkeypatch.setattr(preannotation, "_CHUNK", 2)
    add_version()
    team.load(SAMPLE_POSTS[:6])
    promote(team, 2)

    def roll_back_midway(progress):
        if progress.done == 2 and team.project.model_number == 2:
            model_versions.roll_back(team.db, team.lead)
            team.db.commit()
            run_jobs(home)

    with home.session() as worker:
        preannotation.preannotate(worker, worker.get(Project, 1), roll_back_midway)
    assert team.db.scalars(select(Annotation.model_number).filter_by(layer=MODEL)).all() == [1] * 6
