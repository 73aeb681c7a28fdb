"""What pages say of work that waits, or that was refused."""

from testkit.git_servers import Repository
from testkit.owl_treebank import README, TRAIN, block
from testkit.support import run, run_jobs, tree_of
from treecreeper.annotator.editor import adjudication


def test_the_page_of_a_refused_release_gives_the_reason_and_no_bar(team, home, client_of, tmp_path):
    run("git", "tie", "birds", Repository(tmp_path, {TRAIN: block("train_1", "owls"), "README.md": README}).bare)
    run("git", "pull", "birds")
    team.edit(team.lead, team.tweets[0], "set", "gold", word=1, cells={"misc": "Checked=Yes"})
    client = client_of(team.lead.user)
    client.post("/projects/1/releases", data={"in_place": "true", "version": "2.6"})
    run_jobs(home)
    page = client.get("/projects/1/releases/1").text
    assert ">blocked<" in page
    assert '<p class="problem">Push the trees first' in page
    assert "<progress" not in page


def test_a_students_first_page_shows_the_practice_that_waits(team, client_of):
    team.load([tree_of("rooks/NOUN/2/nsubj sing/VERB/0/root")])
    adjudication.set_practice(team.db, team.lead, team.tweets[0], practice=True)
    page = client_of(team.member("ann").user).get("/projects/1").text
    assert "Practice tweets</a>: 1 left" in page
    assert "trees left to annotate" not in page


def test_a_single_match_is_singular(team, client_of):
    team.load([tree_of("rooks/NOUN/2/nsubj sing/VERB/0/root")])
    page = client_of(team.lead.user).get("/projects/1/search?q=rooks").text
    assert "1 match in 1 of" in " ".join(page.split())
