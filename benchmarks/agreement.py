"""The agreement page of a project whose tweets all have two annotators, cold and after one more submission."""

import random

from benchmarks.parts.harness import Figures, arguments, seconds
from benchmarks.parts.sample_projects import distinct_trees, fresh_team
from testkit.support import signed_in_client
from treecreeper.annotator.store.home import home_of
from treecreeper.app import create_app
from treecreeper.ud.tree import Tree

_DISAGREEMENT = 0.1


def second_opinion(tree: Tree, chance: random.Random) -> Tree:
    other = tree.copy()
    for number, word in enumerate(other.words, 1):
        if chance.random() < _DISAGREEMENT / 2:
            word.upos = chance.choice(other.words).upos
        head = chance.randint(1, len(other.words))
        if word.head and chance.random() < _DISAGREEMENT and number not in other.ancestors(head):
            word.head = head
    return other


def main() -> None:
    size = 1000 if arguments(__doc__).parse_args().quick else 10_000
    figures = Figures()
    chance = random.Random(1)
    with fresh_team() as (team, _):
        *trees, last = distinct_trees(size + 1)
        team.load([*trees, last], layer="first")
        team.load([second_opinion(tree, chance) for tree in trees], layer="second")
        client = signed_in_client(create_app(home_of(team.db)), team.lead.user)

        def show(expected: int) -> None:
            assert f"{expected:,}" in client.get("/projects/1/agreement").text

        figures.add(f"the report for {size:,} tweets, s", seconds(lambda: show(size)), most=3)
        team.hand_in(team.member("second"), team.tweets[-1], last)
        figures.add("again after one more submission, s", seconds(lambda: show(size + 1)), most=0.5)
    figures.exit()


if __name__ == "__main__":
    main()
