"""A release in place of a project that is tied to its repository."""

import pytest
from werkzeug import Response

from testkit.git_servers import Repository, git, served
from testkit.owl_treebank import README, TEST, TRAIN, block, with_entry
from testkit.support import run, run_jobs
from treecreeper.annotator.releases import releases
from treecreeper.annotator.releases.releases import ReleaseOptions
from treecreeper.annotator.store import jobs


@pytest.fixture
def repository(team, tmp_path):
    trees = {TRAIN: block("train_1", "owls"), TEST: block("test_1", "owlets")}
    repository = Repository(tmp_path, trees | {"README.md": README, "CONTRIBUTING.md": "Ask.\n", "stats.xml": "<a/>\n"})
    run("git", "tie", "birds", repository.bare)
    run("git", "pull", "birds")
    return repository


def release(team, home):
    """Gives its state, and what its job said."""
    made = releases.submit(team.db, team.lead, ReleaseOptions(version="2.20", in_place=True))
    team.db.commit()
    run_jobs(home)
    team.db.expire_all()
    return made.state, jobs.get_job(team.db, team.project, made.job_id).message


def on_pushing(action, *, attempt):
    """The first attempt only asks whether the token may write."""
    asked = []

    def before(request):
        if request.args.get("service") == "git-receive-pack":
            asked.append(request)
            return action() if len(asked) == attempt else None
        return None

    return before


def test_trees_are_pushed_before_a_release_which_then_changes_only_the_readme(team, home, repository):
    team.edit(team.lead, team.tweets[0], "set", "gold", word=1, cells={"misc": "Checked=Yes"})
    assert release(team, home) == ("blocked", "Push the trees first, under Git: 1 tree changed.")
    run("git", "push", "birds")
    start = repository.head
    assert release(team, home)[1].endswith(f"Pushed {repository.head[:7]}.")
    assert git(repository.bare, "diff", "--name-only", start, "dev") == "README.md\n"
    assert repository.read("README.md") == with_entry("2.20", "Trees: 1 changed.")


def test_a_token_that_may_not_write_does_not_use_up_the_version(team, home, repository):
    with served(repository, "secret", on_pushing(lambda: Response(status=403), attempt=1)) as address:
        run("git", "tie", "birds", address, "--token-stdin", input="secret")
        state, message = release(team, home)
        assert (state, "403" in message) == ("blocked", True)
        assert release(team, home)[0] == "done"


@pytest.mark.parametrize(("name", "is_pushed"), [("stats.xml", True), ("README.md", False)])
def test_a_release_overwrites_nothing_that_was_committed_meanwhile(team, home, repository, name, is_pushed):
    with served(repository, "secret", on_pushing(lambda: repository.commit({name: "Theirs\n"}), attempt=2)) as address:
        run("git", "tie", "birds", address, "--token-stdin", input="secret")
        state, message = release(team, home)
    assert (state, repository.read(name)) == ("done", "Theirs\n")
    assert (repository.message == "Release 2.20", "was not pushed" not in message) == (is_pushed, is_pushed)
