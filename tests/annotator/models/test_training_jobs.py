"""A training from its form to its end: one at a time, and with no file left over."""

import io
import os
import shutil
from contextlib import suppress
from datetime import timedelta

import pytest
from filelock import FileLock

from testkit.support import TINY_RECIPE, Team, run, run_jobs
from treecreeper.annotator import backups
from treecreeper.annotator.models import job_files, retraining
from treecreeper.annotator.store import jobs, uploads
from treecreeper.annotator.store.home import Home
from treecreeper.annotator.store.tables import Job, now
from treecreeper.annotator.workers import job_runner
from treecreeper.annotator.workers.job_queue import JobQueue
from treecreeper.errors import UserError
from treecreeper.parser.card import read_card
from treecreeper.ud import conllu

PAGE = "/projects/1/models"


@pytest.fixture
def treebank(sample_trees):
    return "".join(map(conllu.write, sample_trees[:2])).encode()


def start(team, treebank):
    other = retraining.TreebankFile.uploaded(team.db, "other.conllu", io.BytesIO(treebank))
    job = retraining.start(
        team.db, team.project, retraining.Request(recipe=str(TINY_RECIPE), treebanks=[other], folder="run")
    )
    team.db.commit()
    return job


def kept(home):
    return [path.name for path in home.uploads.rglob("*") if path.is_file()]


@pytest.mark.on_servers
def test_a_cancelled_training_is_not_resumed_beside_another(team, lead, treebank):
    def train():
        return lead.post(PAGE, data={"start": "fast", "treebanks": (io.BytesIO(treebank), "a.conllu")}).status_code

    def steer(job, action):
        return lead.post(f"{PAGE}/jobs/{job}/{action}").status_code

    assert [train(), steer(1, "cancel"), train(), steer(1, "resume"), train()] == [303, 303, 303, 409, 409]
    assert [job.id for job in jobs.active(team.db, team.project)] == [2]
    assert [steer(2, "cancel"), steer(1, "resume"), steer(1, "resume")] == [303, 303, 303]
    assert [job.id for job in jobs.active(team.db, team.project)] == [1]


def test_a_training_waits_for_one_that_has_not_stopped_yet(team, home, treebank):
    request = retraining.Request.of(team.db, start(team, treebank))

    def give_up(progress):
        raise TimeoutError(progress.stage)

    with FileLock(home.folder / "training-1.lock"), pytest.raises(TimeoutError, match="waiting for training"):
        retraining.run(team.db, team.project, request, give_up)


def test_a_check_and_a_refusal_keep_no_upload(team, home, lead, treebank):
    checked = lead.post(f"{PAGE}/check", data={"start": "fast", "treebanks": (io.BytesIO(treebank), "a.conllu")})
    assert "a.conllu" in checked.json["notes"][0]
    refused = lead.post(PAGE, data={"start": "fast", "treebanks": (io.BytesIO(b"1\tno tree"), "b.conllu")})
    assert (refused.status_code, "b.conllu" in refused.text) == (400, True)
    assert (kept(home), jobs.recent(team.db, team.project, 1)) == ([], [])


def test_a_finished_training_keeps_its_uploads_only_while_it_is_repeated(team, home, treebank, sample_trees):
    team.configure(retrain_every=1)
    start(team, treebank)
    run_jobs(home)
    assert kept(home) == ["other.conllu"]
    team.configure(retrain_every=0)
    job_files.delete_spent(team.db)
    assert (kept(home), (home.models / "run").is_dir()) == ([], True)
    team.configure(retrain_every=1)
    team.load(sample_trees[5:6], split="train")
    retraining.start_if_due(team.db, team.project)
    (job,) = jobs.active(team.db, team.project)
    assert (job.arguments["base"], job.arguments["treebanks"]) == (1, [])


def test_a_stopped_training_keeps_its_files_for_as_long_as_it_can_be_resumed(team, home, treebank):
    job = start(team, treebank)
    with pytest.raises(ZeroDivisionError):
        retraining.run(team.db, team.project, retraining.Request.of(team.db, job), lambda _: 1 / 0)
    jobs.cancel(team.db, job)
    job_files.delete_spent(team.db)
    assert (kept(home), (home.models / "run").is_dir()) == (["other.conllu"], True)
    job.heartbeat_at = now() - timedelta(days=8)
    job_files.delete_spent(team.db)
    assert (kept(home), (home.models / "run").is_dir()) == ([], False)
    with pytest.raises(UserError, match="last 7 days"):
        jobs.resume(team.db, job)


def test_the_upload_of_a_request_that_died_is_deleted_later(team, home):
    paths = [uploads.keep(team.db, name, io.BytesIO(b"x")) for name in ("old", "new")]
    team.db.commit()
    os.utime(paths[0].parent, (0, 0))
    job_files.delete_spent(team.db)
    assert kept(home) == ["new"]


@pytest.mark.parametrize("old_home", ["/srv/uploads/old home/", "C:\\Users\\wren\\home\\"])
def test_jobs_of_the_first_release_run_after_a_restore_elsewhere(team, home, treebank, tmp_path, old_home):
    def upload(content, *names):
        path = home.uploads.joinpath(*names)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return old_home + old_home[-1].join(["uploads", *names])

    treebanks = [{"name": "other.conllu", "path": upload(treebank, f"{'a' * 64}.conllu")}]
    pairs = [upload("ghar\tघर\npani\tपानी\n".encode(), "b" * 32, "pairs.tsv")]
    jobs.submit(
        team.db, team.project, jobs.TRAIN, {"recipe": str(TINY_RECIPE), "treebanks": treebanks, "folder": "run"}
    )
    jobs.submit(team.db, team.project, jobs.AID, {"kind": "romanised", "files": {"pairs": pairs}})
    team.db.commit()
    backups.back_up(home, tmp_path / "backup.zip")
    shutil.rmtree(home.uploads)
    backups.restore(elsewhere := Home(tmp_path / "elsewhere"), tmp_path / "backup.zip")
    run_jobs(elsewhere)
    with elsewhere.session() as db:
        assert [db.get(Job, number).state for number in (1, 2)] == ["done", "done"]
    assert kept(elsewhere) == []


@pytest.mark.parametrize(
    ("error", "told"),
    [
        (UserError, "cannot read config.json"),
        (KeyError, "It stopped with a KeyError. The worker's log has more."),
    ],
)
def test_a_failed_job_names_no_place_on_the_server(team, home, monkeypatch, error, told):
    def fail(*_):
        raise error(f"cannot read {home.models / 'run' / 'encoder' / 'config.json'}")

    monkeypatch.setattr(job_runner, "_work", fail)
    job = jobs.submit(team.db, team.project, jobs.SCORE)
    team.db.commit()
    run_jobs(home)
    team.db.refresh(job)
    assert job.message == told


@pytest.mark.parametrize("then", ["goes on", "is cancelled"])
def test_a_takedown_during_a_training_leaves_nothing_of_the_post(team, home, sample_trees, then):
    team.load(sample_trees[:3], split="train")
    removed = team.tweets[0]
    assert "sandwich" in removed.text

    def take_down_once(progress):
        if len(team.tweets) == 3 and progress.stage == "parser":
            run("takedown", "birds", f"t{removed.id}")
            if then == "is cancelled":
                raise InterruptedError

    with suppress(InterruptedError):
        retraining.run(team.db, team.project, retraining.Request(recipe=str(TINY_RECIPE), folder="run"), take_down_once)
    if then == "goes on":
        assert [source.trees for source in read_card(home.models / "run").data] == [2]
    else:
        assert list(home.models.iterdir()) == []


def test_a_worker_trains_one_model_at_a_time_and_does_other_jobs_meanwhile(team, home, treebank, monkeypatch):
    first, second = start(team, treebank), start(Team(team.db, "bats"), treebank)
    audit = jobs.submit(team.db, team.project, jobs.AUDIT)
    team.db.commit()
    queue, ended = JobQueue(home), []

    def work(_db, job, *_):
        # As the worker's other threads do.
        while job.id == first.id and queue.run_next():
            pass
        ended.append(job.id)
        return "Done."

    monkeypatch.setattr(job_runner, "_work", work)
    while queue.run_next():
        pass
    assert ended == [audit.id, first.id, second.id]
