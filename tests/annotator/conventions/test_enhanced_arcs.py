"""UD takes enhanced arcs in all of a treebank's trees, or in none."""

import pytest

from testkit.support import Team, run, tree_of


@pytest.mark.parametrize(
    ("deps", "rule", "with_deps"),
    [("2:nsubj|3:nsubj", "edeps-only-sometimes", 3), ("2:nsubj", "edeps-identical-to-basic-trees", 0)],
)
def test_one_tree_with_deps_blocks_the_release_until_the_sweep_s_fix(db, tmp_path, deps, rule, with_deps):
    team = Team(db, scheme="ud")
    team.load([tree_of(f"{bird}/NOUN/2/nsubj hoot/VERB/0/root fly/VERB/2/conj") for bird in ("owls", "wrens", "tits")])
    team.edit(team.lead, team.tweets[1], "set", "gold", word=1, cells={"deps": deps})
    release = "release", "birds", "--version", "1.0", "--out", tmp_path / "out", "--leave-out"
    assert "as a whole does not pass" in run(*release, status=1)
    (line,) = (line for line in run("check", "--project", "birds").splitlines() if f"ud:{rule}" in line)
    assert line.startswith("t2")

    run("rewrite", "preview", "birds", f"fix ud:{rule}")
    run("rewrite", "apply", "birds", 1)
    assert sum(team.tree(team.lead, tweet, "gold").words[1].deps == "0:root" for tweet in team.tweets) == with_deps
    run(*release)
