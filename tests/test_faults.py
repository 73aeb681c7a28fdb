"""Real processes are killed, or starved of disk, in the middle of their work."""

import itertools
import resource
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

import pytest
import requests
from sqlalchemy import func, select

from testkit.database_servers import wait_until
from testkit.served import Server
from testkit.support import SAMPLE_POSTS, TINY_LIU2018, case
from treecreeper.annotator.auth import api_tokens
from treecreeper.annotator.models import retraining
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.tables import MODEL, Annotation, Job, Revision, Tweet, now
from treecreeper.annotator.treebank import counts
from treecreeper.annotator.workers import sharding
from treecreeper.annotator.workers.job_queue import JobQueue
from treecreeper.annotator.workers.worker import keep_house

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")


@pytest.fixture
def script(team):
    session = requests.Session()
    session.trust_env = False
    session.headers["Authorization"] = f"Bearer {api_tokens.issue(team.db, team.lead.user, 'test')}"
    team.db.commit()
    return session


def count(team, table, *conditions):
    return team.db.scalar(select(func.count(table.id)).where(*conditions))


def edit(script, server, number):
    change = {"type": "set", "word": [0, 4, 0], "cells": {"lemma": f"lemma{number}"}}
    body = {"id": f"edit{number}", "tab": "t", "seen": 1, "change": change}
    return script.post(f"{server.address}/api/projects/1/tweets/1/gold/edits", json=body)


def stored_edits(team):
    (tree,) = team.db.execute(select(Annotation.revision, Annotation.conllu))
    history = team.db.execute(select(Revision.operation_id, Revision.conllu).order_by(Revision.number)).all()
    assert tuple(tree) == (len(history), history[-1].conllu)
    return [row.operation_id for row in history[1:]]


@pytest.mark.on_servers
def test_a_killed_server_keeps_every_confirmed_edit(team, script):
    team.load(case("22"))
    confirmed = []

    def keep_editing():
        with suppress(requests.RequestException):
            for number in itertools.count():
                edit(script, server, number).raise_for_status()
                confirmed.append(f"edit{number}")

    with Server("serve", "--no-worker") as server:
        (thread := threading.Thread(target=keep_editing)).start()
        wait_until(lambda: len(confirmed) > 20)
    thread.join()
    assert stored_edits(team)[: len(confirmed)] == confirmed
    with server:
        assert edit(script, server, len(confirmed)).ok
    assert stored_edits(team) == [*confirmed, f"edit{len(confirmed)}"]


@pytest.mark.on_servers
def test_a_server_killed_in_an_import_shows_none_of_it(team, script):
    def upload():
        with suppress(requests.RequestException):
            files = {"files": ("a.txt", "\n".join(f"post {number}" for number in range(200_000)))}
            script.post(f"{server.address}/api/projects/1/imports", files=files)

    with Server("serve", "--no-worker") as server:
        threading.Thread(target=upload).start()
        wait_until(lambda: count(team, Tweet))
    assert (team.tweets, sum(counts.statuses(team.db, team.project).values())) == ([], 0)
    assert (team.load(["post 1"]).new, count(team, Tweet)) == (1, 1)


def test_a_full_disk_refuses_edits_clearly_and_loses_none(team, script):
    team.load(case("22"))
    with Server("serve", "--no-worker") as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (2**20, resource.RLIM_INFINITY))
        number, refusal = next((n, reply) for n in range(1000) if not (reply := edit(script, server, n)).ok)
        assert (refusal.status_code, "disk is full" in refusal.json()["error"]) == (503, True)
        assert stored_edits(team) == [f"edit{n}" for n in range(number)]
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert edit(script, server, number).ok
    assert len(stored_edits(team)) == number + 1


def command_without_room(*arguments, room, output=subprocess.DEVNULL):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = [sys.executable, "-m", "treecreeper", *map(str, arguments)]
    result = subprocess.run(command, preexec_fn=limit, stdout=output, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    return result.stderr


def test_a_full_disk_gives_a_command_one_line_and_leaves_nothing(team, home, tmp_path):
    team.load(case("22"))
    (posts := tmp_path / "posts.txt").write_text("\n".join(f"post {number}" for number in range(5000)))
    home.engine.dispose()
    team.db.close()
    for arguments in ("backup", tmp_path / "backup.zip"), ("import", "birds", posts):
        told = command_without_room(*arguments, room=100_000)
        assert ("Traceback" in told, "disk is full" in told.splitlines()[-1]) == (False, True), told
    assert ([*tmp_path.glob("*backup*"), *home.folder.glob("scratch/*")], len(team.tweets)) == ([], 1)


def test_output_to_a_full_disk_is_an_error(team):
    team.load(case("22"))
    with Path("/dev/full").open("w") as full:
        told = command_without_room("export", "birds", room=resource.RLIM_INFINITY, output=full)
    assert told == "Error: No space left on device\n"


def test_what_a_killed_backup_leaves_is_in_the_home_and_is_swept(team, home, tmp_path):
    team.load(case("22"))
    code = "import os; from treecreeper.annotator import backups; "
    code += "backups._recorded = lambda *_: os.kill(os.getpid(), 9); "
    code += "from treecreeper.cli import main; main()"
    assert subprocess.run([sys.executable, "-c", code, "backup", tmp_path / "backup.zip"]).returncode == -9
    assert (list(tmp_path.iterdir()), len(list(home.folder.glob("scratch/*/backup.zip")))) == ([home.folder], 1)
    keep_house(JobQueue(home))
    assert list(home.folder.glob("scratch/*")) == []


@contextmanager
def worker():
    code = "from treecreeper.annotator.workers import sharding; sharding.SHARD_SIZE = 400; "
    code += "from treecreeper.cli import main; main()"
    with subprocess.Popen([sys.executable, "-c", code, "worker"]) as process:
        try:
            yield
        finally:
            process.kill()


def start_preannotation(team, home, size):
    team.load([f"{SAMPLE_POSTS[number % 40]} {number}" for number in range(size)])
    job = jobs.submit(team.db, team.project, jobs.PREANNOTATE)
    team.db.commit()
    jobs.wake_workers(team.db, JobQueue(home).enqueue)
    return job


def state_of(team, job):
    return team.db.scalar(select(Job.state).filter_by(id=job.id))


@pytest.mark.parametrize(
    ("_own_home", "queue"),
    [("sqlite", "sqlite"), ("postgresql", "postgresql"), ("postgresql", "redis")],
    indirect=["_own_home"],
)
def test_the_job_of_a_killed_worker_is_finished_by_the_next(request, team, home, queue, monkeypatch):
    if queue != "sqlite":
        home.queue_url = request.getfixturevalue("redis_url" if queue == "redis" else "shared_database")
        monkeypatch.setenv("TREECREEPER_QUEUE_URL", home.queue_url)
    job = start_preannotation(team, home, 1600)
    with worker():
        wait_until(lambda: count(team, Annotation))
    assert (state_of(team, job), count(team, Annotation) < 1600) == ("running", True)
    job.heartbeat_at = now() - timedelta(minutes=1)
    team.db.commit()
    with worker():
        wait_until(lambda: state_of(team, job) == "done")
    assert count(team, Annotation, Annotation.layer == MODEL) == count(team, Revision) == 1600


@pytest.mark.on_servers
def test_an_idle_worker_takes_shards_from_the_back(team, home, monkeypatch):
    monkeypatch.setattr(sharding, "SHARD_SIZE", 400)
    job = jobs.claim(team.db, start_preannotation(team, home, 1200).id)
    team.db.commit()
    first_done = []

    def wait_for_help(progress):
        if not first_done:
            first_done.append(wait_until(lambda: team.db.scalar(select(Annotation.tweet_id).order_by(Annotation.id))))

    with worker():
        done = sharding.preannotate(team.db, team.project, job, wait_for_help, JobQueue(home).enqueue)
    assert (first_done[0] > 400, 800 <= done <= 1200) == (True, True)
    assert (count(team, Revision), count(team, Job)) == (1200, 1)


def test_an_idle_worker_trains_a_member_of_an_ensemble(team, home, sample_trees):
    team.load(sample_trees[:3], split="train")
    recipe = str(TINY_LIU2018)
    job = jobs.claim(
        team.db, retraining.start(team.db, team.project, retraining.Request(recipe=recipe, members=2, folder="run")).id
    )
    team.db.commit()
    stages = set()

    def wait_for_help(progress):
        stages.add(progress.stage)
        if progress.stage == "parser 1":
            wait_until(lambda: count(team, Job, Job.kind == jobs.SHARD, Job.state == "done"))

    with worker():
        outcome = sharding.train(team.db, team.project, job, wait_for_help, JobQueue(home).enqueue)
    assert (outcome.startswith("Version 2"), "parser 1" in stages, "parser 2" in stages) == (True, True, False)
