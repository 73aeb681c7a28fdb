"""Every command of scale.py, with its seconds and peak memory."""

import os
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click
from sqlalchemy import func, select

from benchmarks.parts.harness import Figures, command, corpus
from benchmarks.parts.sample_projects import distinct_trees, write_posts, write_trees
from testkit.git_servers import Repository
from testkit.support import PASSWORD, TINY_RECIPE, Team
from treecreeper.annotator.models import preannotation
from treecreeper.annotator.store.tables import Rewrite
from treecreeper.annotator.treebank import tweets
from treecreeper.cli import main

REWRITE = "pattern { X [form=lol, upos=INTJ] } commands { X.lemma = laugh }"
# They run until they are stopped. load.py measures them.
SERVERS = {"demo", "serve", "worker"}
DETECTOR = "small-detector"
ID_PATTERN = "tweet-{split}-{n:07}"
# Two batches of one size in every project: raw posts, and gold trees that a student has annotated too.
WEEK, LESSON = "week.txt", "lesson.conllu"
_WEEK_POSTS, _LESSON_TREES = 1000, 50
_DETECTOR_TREES = 200
# Version 1 is the bundled model, and version 2 the copy that the requests upload.
_TRAINED_VERSION = 3


def command_names(group: click.Group) -> Iterator[str]:
    for name, each in group.commands.items():
        if isinstance(each, click.Group):
            yield from (f"{name} {inner}" for inner in command_names(each))
        else:
            yield name


class Commands:
    def __init__(self, figures: Figures, team: Team, folder: Path, size: int) -> None:
        self.figures, self.team, self.folder, self.size = figures, team, folder, size
        self.gold = write_trees(folder / "gold.conllu", size // 10)
        self.posts = write_posts(folder / "posts.txt", size - size // 10)
        self.untimed = set(command_names(main)) - SERVERS

    def time(self, *words: object, typed: str = "") -> None:
        taken, memory = command(*words, typed=typed)
        shown = " ".join(word.name if isinstance(word, Path) else str(word) for word in words)
        self.figures.add(f"  {shown[:48]} ({memory:,.0f} MB), s", taken)
        self.untimed -= {str(words[0]), " ".join(map(str, words[:2]))}

    def build_project(self) -> None:
        """All that the requests need: tweets, trees, a rewrite, a release, and a detector to upload."""
        team, size = self.team, self.size
        self.time("import", "birds", self.gold)
        self.time("import", "birds", self.posts)
        for name in ("first", "second"):
            team.load(list(islice(distinct_trees(size), size // 100)), layer=name)
        team.load(write_posts(self.folder / WEEK, _WEEK_POSTS, first=2 * size))
        lesson = list(islice(distinct_trees(size), size // 10, size // 10 + _LESSON_TREES))
        team.load(lesson, LESSON)
        team.load(lesson, layer="first")
        for first in (0, size // 10):
            preannotation.preannotate(team.db, team.project, within=(first, first + 100))
        self.time("rewrite", "preview", "birds", REWRITE)
        self.time("rewrite", "apply", "birds", 1)
        self.time("rewrite", "undo", "birds", 1)
        self.time("release", "birds", "--version", "1", "--leave-out", "--text-free", "--out", self.folder / "release")
        few_trees = write_trees(self.folder / "few.conllu", _DETECTOR_TREES)
        command("aid", "train-detector", few_trees, "--out", self.folder / DETECTOR)

    def read_project(self) -> None:
        self.time("export", "birds")
        for reading in (["check"], ["search", "love", "--count"], ["statistics"], ["agreement"], ["word-order"]):
            self.time(*reading, "--project", "birds")
        self.time("releases", "compare", "birds", "1", "1")

    def work_on_files(self) -> None:
        folder, gold = self.folder, self.gold
        self.time("restore-text", folder / "release", gold, "--out", folder / "restored-text")
        self.time("evaluate", gold, gold)
        self.time("convert", gold, "--to", "postwita")
        self.time("parse", self.posts)
        self.time("scramble", gold)
        self.time("aid", "train-detector", gold, "--out", folder / "detector")
        tagged = corpus("hindi-english/hiencs-train.conllu")
        self.time("aid", "train-romanised", "--language", "hi", "--tagged", tagged, "--out", folder / "romanised")
        posts = write_posts(folder / "some-posts.txt", self.size // 10)
        self.time("transliterate", posts, "--romanised", folder / "romanised")
        self.time("detect", posts, "--detector", folder / "detector")

    def give_out_work(self) -> None:
        self.time("invite", "birds", "--places", 30)
        self.time("assign", "birds", self.posts.name, "--everyone", "--per-tweet", 1)
        self.time("assign", "birds", self.posts.name, "--everyone", "--undo")
        self.time("give-back", "birds", "random")
        self.time("practice", "birds", self.gold.name)
        self.time("scores", "birds")
        self.time("practice", "birds", self.gold.name, "--undo")

    def keep_in_git(self) -> None:
        """In a project of its own, which pulls the gold trees and pushes what a rewrite makes of them."""
        (folder := self.folder / "kept").mkdir()
        repository = Repository(folder, {"en_kept-ud-train.conllu": self.gold.read_text(encoding="utf-8")})
        first_commit = repository.head
        command("project", "create", "kept")
        self.time("git", "tie", "kept", repository.bare)
        self.time("git", "ids", "kept", ID_PATTERN)
        self.time("git", "pull", "kept")
        command("rewrite", "preview", "kept", REWRITE)
        command("rewrite", "apply", "kept", self.team.db.scalar(select(func.max(Rewrite.id))))
        self.time("git", "push", "kept")
        self.time("git", "untie", "kept")
        if repository.head == first_commit:
            sys.exit("`git push` had nothing to push.")

    def change_project(self) -> None:
        folder = self.folder
        self.time("user", "add", "third", "--password-stdin", typed=PASSWORD)
        self.time("user", "password", "third", "--password-stdin", typed=PASSWORD)
        self.time("project", "create", "third")
        self.time("releases", "list", "birds")
        self.time("releases", "get", "birds", "1", "--out", folder / "again")
        self.time("import", "birds", write_posts(folder / "more.txt", 1000, first=self.size))
        self.time("take-back", "birds", "more.txt")
        self.time("takedown", "birds", "t5")
        _, *other_words = tweets.get_tweet(self.team.db, self.team.project, 6).text.split()
        self.time("redact", "birds", "t6", " ".join(["NAME", *other_words]))
        self.time("erase")
        self.time("backup", folder / "backup.zip")
        self.time("audit", "birds")
        self.time("train", "--project", "birds", "--recipe", TINY_RECIPE)
        self.time("model", "list", "birds")
        self.time("model", "promote", "birds", _TRAINED_VERSION)
        self.time("model", "rollback", "birds")
        self.time("model", "remove", "birds", _TRAINED_VERSION, "--yes")
        self.time("preannotate", "birds")
        self.time("aid", "add", "birds", folder / "detector")
        self.time("aid", "remove", "birds", "detector")
        os.environ["TREECREEPER_HOME"] = str(folder / "restored")
        self.time("restore", folder / "backup.zip")

    def require_all_timed(self) -> None:
        if self.untimed:
            sys.exit(f"These commands were not timed: {', '.join(sorted(self.untimed))}.")
