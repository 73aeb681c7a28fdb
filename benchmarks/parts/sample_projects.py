"""Homes and inputs of any size, made from the public corpora."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, cycle, islice
from pathlib import Path

from benchmarks.parts.harness import TWEEBANK_DEV, TWEEBANK_TRAIN, corpus, raw_tweets
from testkit.support import Team
from treecreeper.annotator.store.home import Home
from treecreeper.ud import conllu
from treecreeper.ud.tree import Tree

_DIGITS_AS_LETTERS = str.maketrans("0123456789", "abcdefghij")


@contextmanager
def fresh_team(database_url: str = "") -> Iterator[tuple[Team, Path]]:
    """The project `birds` in a home of its own, which commands and servers use too, and a scratch folder."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(TREECREEPER_HOME=f"{folder}/home", TREECREEPER_DATABASE_URL=database_url)
        home = Home.from_environment()
        with home.session() as db:
            yield Team(db), Path(folder)
        home.engine.dispose()


def write_posts(path: Path, size: int, first: int = 0) -> Path:
    """Real tweets. When they run out they come again, each round with a first word of its own."""
    real = raw_tweets()
    posts = (f"round{lap} {post}" if lap else post for lap in count() for post in real)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{post}\n" for post in islice(posts, first, first + size))
    return path


def distinct_trees(size: int) -> Iterator[Tree]:
    """Tweebank's trees over and over, made distinct by their ids and the first ordinary word."""
    real = [tree for name in (TWEEBANK_TRAIN, TWEEBANK_DEV) for tree in conllu.read_file(corpus(name))]
    for number, source in enumerate(islice(cycle(real), size)):
        tree = source.copy()
        word = next((word for word in tree.words if word.form.isalpha() and word.form != "RT"), tree.words[0])
        word.form += str(number // len(real)).translate(_DIGITS_AS_LETTERS)
        tree.comments = [f"# sent_id = s{number}", f"# text = {tree.spelling()}"]
        yield tree


def write_trees(path: Path, size: int) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(map(conllu.write, distinct_trees(size)))
    return path
