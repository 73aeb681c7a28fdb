import pytest

from testkit.git_servers import Repository
from testkit.support import case_text, run, run_jobs
from treecreeper.annotator.store import jobs
from treecreeper.annotator.workers import bulk_changes


@pytest.mark.on_servers
def test_what_came_of_a_pull_or_push_stays_on_the_git_page(team, home, tmp_path, client_of):
    repository = Repository(tmp_path, {"x-ud-train.conllu": case_text("22")})
    run("git", "tie", "birds", repository.bare)
    for change in (bulk_changes.Pulling(), bulk_changes.Pushing(preview="stale", subject=None)):
        bulk_changes.submit(team.db, team.lead, change)
        team.db.commit()
        run_jobs(home)
    lead = client_of(team.lead.user)
    page = lead.get("/projects/1/git").text
    assert page.index("failed") < page.index("Pulled: 1 new")
    assert "Pulled: 1 new" not in lead.get("/projects/1/models").text


def test_other_jobs_do_not_crowd_a_training_off_the_models_page(team):
    training = jobs.submit(team.db, team.project, jobs.TRAIN)
    changes = [jobs.submit(team.db, team.project, jobs.BULK_CHANGE, {"number": number}) for number in range(6)]
    for job in changes:
        job.state = jobs.JobState.DONE
    changes[-1].state = jobs.JobState.FAILED
    assert jobs.on_models_page(team.db, team.project, 5) == [changes[-1], training]
