import pytest

from testkit.support import SAMPLE_POSTS, case
from treecreeper.annotator.conventions import rewrites
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.privacy import takedown
from treecreeper.annotator.reports import dashboard
from treecreeper.annotator.store import jobs
from treecreeper.annotator.team import handouts
from treecreeper.annotator.workers import job_runner

pytestmark = pytest.mark.on_servers


def test_a_bulk_change_is_done_by_a_worker(team, home, client_of):
    team.load(case("22"), layer="first")
    team.load(SAMPLE_POSTS[:3])
    client, (trees, posts) = client_of(team.lead.user), (tweet.batch_id for tweet in team.tweets[:2])

    def outcome(path, **form):
        before = team.export(), [tweet.open_places for tweet in team.tweets]
        page = client.post(f"/projects/{team.project.id}/{path}", data=form, follow_redirects=True).text
        waiting = jobs.active(team.db, team.project)
        assert len(waiting) == page.count("data-job=") == 1
        assert before == (team.export(), [tweet.open_places for tweet in team.tweets])
        job_runner.run(home, waiting[0].id, print)
        team.db.expire_all()
        return waiting[0].message

    assert "new settings" in outcome("settings", annotators=3)
    assert team.tweets[1].open_places == 3
    assert "Assigned 3 tweets" in outcome("assignments", batch=posts, user=team.member("first").user_id)
    assert "1 tweets became gold" in outcome("accept", kind="single", batch=trees)
    rewrite = rewrites.preview(team.db, team.lead, "pattern { X [form=herons] } commands { X.lemma = egret }")
    assert "is applied" in outcome(f"rewrites/{rewrite.id}", action="apply")
    assert "egret" in team.export()
    assert "is undone" in outcome(f"rewrites/{rewrite.id}", action="undo")
    assert "Converted into other: 1 new" in outcome("export/link", convert="postwita", name="other")
    assert "taken back" in outcome(f"import/{posts}/take-back")
    assert len(team.tweets) == 1


def test_the_dashboard_follows_every_kind_of_work(team):
    team.load(case("22"), layer="earlier")
    team.load(SAMPLE_POSTS[:4])
    preannotate(team.db, team.project)
    one, two, tweets = team.member("one"), team.member("two"), team.tweets
    handouts.assign_batch(team.db, team.lead, tweets[1].batch_id, one.user_id)
    for tweet in tweets[1:3]:
        team.waive_all(one, tweet)
        team.edit(one, tweet, "submit")
    team.edit(two, tweets[0], "skip", reason="unclear")
    team.edit(two, tweets[2], "set", word=1, cells={"lemma": "x"})
    takedown.take_down(team.db, team.lead, [f"t{tweets[2].id}"])

    def work(batch=None):
        board = dashboard.overview(team.db, team.project, batch)
        return {each.member.user.name: (each.submitted, each.skipped, each.holding) for each in board.people}

    assert work() == {"earlier": (1, 0, 0), "lead": (0, 0, 0), "one": (1, 0, 2), "two": (0, 1, 0)}
    assert work(tweets[0].batch_id)["one"] == (0, 0, 0)
    team.configure(work_on="gold")
    for actor in (one, two):
        team.waive_all(actor, tweets[3])
        team.edit(actor, tweets[3], "submit")
    assert (work()["one"], work()["two"]) == ((1, 0, 1), (0, 0, 0))
