"""A team and a colleague change one repository's trees in a seeded random order. Neither may lose a change.

Each change leaves a lemma that no other leaves.
"""

import itertools
import random

import pytest

from testkit.git_servers import Repository, git
from testkit.support import ROUNDS, everything_stored, run, tree_of
from treecreeper.annotator.privacy import takedown
from treecreeper.ud import conllu

BIRDS, FILE = ["herons", "egrets", "storks", "cranes"], "en_birds-ud-train.conllu"


def block(bird, lemma):
    tree = tree_of(f"{bird}/NOUN/2/nsubj hunt/VERB/0/root")
    tree.words[0].lemma = lemma
    tree.set_comment("sent_id", f"train_{BIRDS.index(bird)}", first=True)
    return conllu.write(tree)


def lemmas(text):
    return {tree.words[0].form: tree.words[0].lemma for tree in conllu.read(text.split("\n"))}


class Campaign:
    def __init__(self, team, folder, seed):
        self.team, self.chance, self.numbers = team, random.Random(seed), itertools.count()
        self.repository = Repository(folder, {FILE: "".join(block(bird, "first") for bird in BIRDS)})
        run("git", "tie", "birds", self.repository.bare)
        run("git", "pull", "birds")
        # Each side's last change of each tree, until the other side has replaced it knowingly.
        self.ours, self.theirs, self.taken_down = {}, {}, set()

    def a_tweet(self):
        tweet = self.chance.choice(self.team.tweets)
        return tweet, tweet.text.split()[0]

    def we_edit(self):
        (tweet, bird), stamp = self.a_tweet(), f"ours{next(self.numbers)}"
        if lemmas(self.team.export()).get(bird) == self.theirs.get(bird) or tweet.status == "reopened":
            self.theirs.pop(bird, None)
        self.team.edit(self.team.lead, tweet, "set", "gold", word=1, cells={"lemma": stamp})
        self.ours[bird] = stamp

    def they_edit(self):
        there = lemmas(self.repository.read(FILE))
        bird = self.chance.choice(sorted(there))
        if there[bird] == self.ours.get(bird):
            del self.ours[bird]
        there[bird] = self.theirs[bird] = f"theirs{next(self.numbers)}"
        self.repository.commit({FILE: "".join(itertools.starmap(block, there.items()))})

    def take_down(self):
        if not self.taken_down:
            tweet, bird = self.a_tweet()
            takedown.take_down(self.team.db, self.team.lead, [f"t{tweet.id}"])
            self.team.db.commit()
            self.taken_down.add(bird)

    def pull(self):
        run("git", "pull", "birds")

    def push(self):
        before = self.repository.head
        run("git", "push", "birds", "--yes")
        # This fails if the earlier commit is no longer in the branch.
        git(self.repository.bare, "merge-base", "--is-ancestor", before, "dev")
        self.team.db.expire_all()
        there, here = lemmas(self.repository.read(FILE)), lemmas(self.team.export())
        settled = [tweet.text.split()[0] for tweet in self.team.tweets if tweet.status == "gold"]
        assert {bird: there[bird] for bird in settled} == {bird: here[bird] for bird in settled}
        assert self.taken_down.isdisjoint(there)

    def check(self):
        self.team.db.expire_all()
        there, stored = lemmas(self.repository.read(FILE)), everything_stored(self.team.db)
        for tweet in self.team.tweets:
            bird, gold = tweet.text.split()[0], self.team.tree(self.team.lead, tweet, "gold").words[0].lemma
            assert gold == self.ours.get(bird, gold)
            assert there[bird] == self.theirs.get(bird, there[bird])
        assert [bird for bird in self.taken_down if bird in stored] == []
        self.team.db.rollback()


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_no_order_of_edits_pulls_and_pushes_loses_a_change(team, tmp_path, seed):
    campaign = Campaign(team, tmp_path, seed)
    steps = [campaign.we_edit, campaign.they_edit, campaign.pull, campaign.push] * 4 + [campaign.take_down]
    for step in campaign.chance.choices(steps, k=25):
        print(step.__name__)
        step()
        campaign.check()
