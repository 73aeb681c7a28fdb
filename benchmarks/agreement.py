"""The agreement page, cold and after one more submission: for many tweets, and for many annotators."""

import random
import tracemalloc

from benchmarks.parts.harness import Figures, arguments, seconds
from benchmarks.parts.sample_projects import distinct_trees, fresh_team
from testkit.support import signed_in_client
from treecreeper.annotator.store.home import home_of
from treecreeper.app import create_app
from treecreeper.process import tune_own_process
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


def large_team(figures: Figures, annotators: int) -> None:
    chance = random.Random(1)
    with fresh_team() as (team, _):
        trees = list(distinct_trees(50))
        for number in range(annotators):
            team.load([second_opinion(tree, chance) for tree in trees], layer=f"student{number}")
        client = signed_in_client(create_app(home_of(team.db)), team.lead.user)

        def show() -> None:
            assert "student1 / the others" in client.get("/projects/1/agreement").text

        figures.add(f"the report for {annotators} annotators on 50 tweets, s", seconds(show), most=3)
        tracemalloc.start()
        show()
        figures.add("the memory that it takes again, MB", tracemalloc.get_traced_memory()[1] / 1e6, most=100)
        tracemalloc.stop()


def main() -> None:
    size = 1000 if arguments(__doc__).parse_args().quick else 10_000
    figures = Figures()
    # As `serve` does.
    tune_own_process()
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
    large_team(figures, 100 if size > 1000 else 20)
    figures.exit()


if __name__ == "__main__":
    main()
