import pytest

from testkit.support import tree_of
from treecreeper.app.pages import conventions


@pytest.mark.parametrize(("most", "query", "runs"), [(2, "", True), (1, "", False), (1, "?validator=true", True)])
def test_the_sweep_runs_the_validator_or_says_that_it_did_not(team, client_of, monkeypatch, most, query, runs):
    monkeypatch.setattr(conventions, "_MOST_VALIDATED_UNASKED", most)
    trees = [tree_of("owls/NOUN/0/root"), tree_of("bats/NOUN/0/root")]
    trees[1].words[0].feats = "odd=yes"
    team.load(trees)
    page = client_of(team.lead.user).get(f"/projects/1/conventions/sweep{query}").text
    assert ("ud:invalid-feature" in page, "validator was not run" in page) == (runs, not runs)
