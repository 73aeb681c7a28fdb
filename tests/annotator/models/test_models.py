import io
import zipfile
from datetime import timedelta

import pytest

from testkit.support import SAMPLE_POSTS, TINY_RECIPE, Team, tree_of
from treecreeper.annotator.models import model_store, model_versions, retraining
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.models.retraining import Request
from treecreeper.annotator.privacy import takedown
from treecreeper.annotator.store import jobs
from treecreeper.annotator.store.tables import now
from treecreeper.annotator.workers import job_runner
from treecreeper.errors import UserError
from treecreeper.parser.card import BUNDLED
from treecreeper.ud import conllu


def run_jobs(team, home):
    team.db.commit()
    while waiting := jobs.recover(team.db):
        team.db.commit()
        job_runner.run(home, waiting[0], lambda _: None)
    team.db.expire_all()


def start(team, **request):
    return retraining.start(team.db, team.project, Request(**{"recipe": str(TINY_RECIPE), "folder": "run"} | request))


def test_a_new_language_starts_bare_and_gets_its_first_model_from_its_first_trees(db, home):
    team = Team(db, language="it", scheme="postwita")
    team.load(["il cane dorme"], split="train")
    with pytest.raises(UserError, match="no model for its language, it"):
        preannotate(db, team.project)
    with pytest.raises(UserError, match="no gold trees"):
        retraining.make_plan(db, team.project, Request(folder="x"))
    team.load(
        [tree_of(f"il/DET/2/det {noun}/NOUN/3/nsubj dorme/VERB/0/root") for noun in ("gatto", "lupo", "topo")],
        split="train",
    )
    job = start(team)
    run_jobs(team, home)
    assert (job.state, team.project.model_number) == ("done", 1)
    assert job.curve[-1]["loss"] < 0.5
    assert team.tree(team.member("a"), team.tweets[0]).words[2].deprel == "root"


def test_a_worse_model_waits_and_promotion_spares_touched_tweets(team, home, sample_trees):
    team.load(sample_trees[:4], split="train")
    team.load(sample_trees[4:8], split="dev")
    team.load(SAMPLE_POSTS[10:12])
    preannotate(team.db, team.project)
    *_, touched, untouched = team.tweets
    team.edit(team.member("a"), touched, "set", word=1, cells={"upos": "SYM"})
    job = start(team)
    run_jobs(team, home)
    assert job.message.endswith("It is not in use.")
    assert len({version.scored_on for version in model_store.versions(team.db, team.project)}) == 1

    def model_trees():
        return [team.tree(team.lead, tweet, "model") for tweet in (touched, untouched)]

    before = model_trees()
    model_versions.promote(team.db, team.lead, 2)
    run_jobs(team, home)
    assert [old == new for old, new in zip(before, model_trees(), strict=True)] == [True, False]
    assert model_versions.roll_back(team.db, team.lead) == 1
    run_jobs(team, home)
    assert model_trees() == before


def test_dev_test_and_unsubmitted_trees_reach_no_source_of_training(team, sample_trees, tmp_path):
    for split, trees in (("train", sample_trees[:2]), ("dev", sample_trees[2:3]), ("test", sample_trees[3:4])):
        team.load(trees, split=split)
    team.load([SAMPLE_POSTS[5], f"RT @x: {SAMPLE_POSTS[3]}"], split="train")
    team.edit(team.lead, team.tweets[4], "set", "gold", word=1, head=0)
    other = retraining.TreebankFile.uploaded(
        team.db, "other", io.BytesIO("".join(map(conllu.write, sample_trees[2:5])).encode())
    )
    plan, _ = retraining.make_plan(team.db, team.project, Request(folder="x", teacher=1, treebanks=[other]))
    assert [[tree.text for tree in bank.trees] for bank in plan.treebanks] == [SAMPLE_POSTS[:2], SAMPLE_POSTS[4:5]]
    assert plan.unlabelled == [SAMPLE_POSTS[5]]


def test_a_cancelled_job_resumes_on_the_data_it_began_with(team, home, sample_trees, monkeypatch):
    team.load(sample_trees[:3], split="train")
    team.load(sample_trees[3:4], split="dev")
    job, steps, report = start(team), [], job_runner._Tracker.report

    def cancel_midway(tracker, progress):
        steps.append((progress.stage, progress.done))
        if steps[-1] == ("parser", 10):
            jobs.cancel(team.db, job)
            team.db.commit()
        report(tracker, progress)

    monkeypatch.setattr(job_runner._Tracker, "report", cancel_midway)
    run_jobs(team, home)
    assert job.state == "cancelled"
    team.load(sample_trees[5:9], split="train")
    steps.clear()
    jobs.resume(team.db, job)
    run_jobs(team, home)
    assert job.state == "done"
    assert steps[0] > ("parser", 10)
    assert steps[0][0] == "parser"


def test_a_takedown_reaches_the_data_of_an_unfinished_run(team, home, sample_trees):
    team.load(sample_trees[:3], split="train")
    job = start(team)
    with pytest.raises(ZeroDivisionError):
        retraining.run(team.db, team.project, Request.model_validate(job.arguments), lambda _: 1 / 0)

    def is_kept():
        return any(b"sandwich" in path.read_bytes() for path in home.models.rglob("*") if path.is_file())

    assert is_kept()
    takedown.take_down(team.db, team.lead, ["t1"])
    assert not is_kept()


@pytest.mark.on_servers
def test_the_job_of_a_dead_worker_is_run_again(team, home):
    team.load(SAMPLE_POSTS[:2])
    job = jobs.claim(team.db, jobs.submit(team.db, team.project, jobs.PREANNOTATE).id)
    assert jobs.claim(team.db, job.id) is None
    assert jobs.recover(team.db) == []
    job.heartbeat_at = now() - timedelta(minutes=1)
    run_jobs(team, home)
    assert (job.state, job.message) == ("done", "Pre-annotated 2 tweets.")


def test_retraining_starts_by_itself_once_for_each_n_gold_tweets(team, sample_trees):
    team.configure(retrain_every=3)
    counts = []
    for tree in sample_trees[:6]:
        team.load([tree], split="train")
        retraining.start_if_due(team.db, team.project)
        for job in jobs.active(team.db, team.project):
            job.state = "done"
        counts.append(len(jobs.recent(team.db, team.project, 9)))
    assert counts == [0, 0, 1, 1, 1, 2]


def test_corrections_are_counted_for_each_version(team):
    team.load(["the cat is happy"])
    preannotate(team.db, team.project)
    team.edit(team.member("a"), team.tweets[0], "set", word=1, cells={"upos": "X"})
    team.edit(team.member("a"), team.tweets[0], "submit")
    assert model_versions.effort_by_version(team.db, team.project)[1].corrections_per_100 == 25


def test_a_downloaded_model_uploads_and_nothing_else_is_unpacked(team, home):
    packed = io.BytesIO()
    model_versions.write_zip(BUNDLED, packed)
    with zipfile.ZipFile(packed, "a") as archive:
        archive.writestr("../stray.txt", "x")
    assert model_versions.add_upload(team.db, team.lead, packed).number == 2
    assert not list(home.folder.parent.rglob("stray.txt"))
    with pytest.raises(UserError, match="not added"):
        model_versions.add_upload(team.db, team.lead, io.BytesIO(b"no zip"))
    assert len(list(home.models.iterdir())) == 1
