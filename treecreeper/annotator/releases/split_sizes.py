"""The sizes that UD asks of train, dev and test, and how far a project is from them."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.store.tables import GOLD, SPLITS, Annotation, Project, State, Tweet
from treecreeper.annotator.treebank import tweets

# Once a treebank has more words than the first number, the split needs the second. From UD's `check_files`.
_RULES = {"test": (10_000, 10_000), "train": (20_000, 10_000), "dev": (30_000, 5_000)}
# No rule tells larger splits apart, so counting stops here.
ENOUGH = 1 + max(threshold for threshold, _ in _RULES.values())
# With more tweets than this, a page would be slow, and any usual share is large enough.
_MOST_TWEETS = 10_000
_WORD_LINE = re.compile(r"\n\d+\t")
_PLAIN_WORD = re.compile(r"[@#]?\w+|[^\w\s]+")


class Sizes(NamedTuple):
    sentences: int
    # By split. One is missing where its size is not known.
    words: Mapping[str, int]


class SplitProgress(NamedTuple):
    """In words. A count of `ENOUGH` stands for any larger one, and None for one that is not known."""

    finished: int | None
    expected: int | None
    needed: int

    @property
    def lacking(self) -> int:
        """Even when every tweet has its tree."""
        known = [count for count in (self.finished, self.expected) if count is not None]
        return max(0, self.needed - max(known, default=self.needed))


def words_in(conllu: str) -> int:
    return len(_WORD_LINE.findall(f"\n{conllu}"))


def needed(words: Mapping[str, int], split: str) -> int:
    threshold, least = _RULES[split]
    return least if sum(words.values()) > threshold else 0


def lacking(words: Mapping[str, int]) -> dict[str, int]:
    """The splits that are too small, with the words that each lacks."""
    return {split: needed(words, split) - count for split, count in words.items() if count < needed(words, split)}


def finished(db: Session, project: Project) -> Sizes:
    """Of the finished gold trees, each split up to `ENOUGH`."""
    query = select(Annotation.id, Tweet.split, Annotation.state).join(Tweet)
    query = query.where(
        Annotation.project_id == project.id, Annotation.layer == GOLD, tweets.visible(project, by_id=True)
    )
    rows = db.execute(query.limit(_MOST_TWEETS + 1)).all()
    submitted = [row for row in rows if row.state == State.SUBMITTED]
    words = dict.fromkeys(SPLITS, 0)
    for split in SPLITS:
        blocks = select(Annotation.conllu).where(Annotation.id.in_([row.id for row in submitted if row.split == split]))
        with closing(db.scalars(blocks, execution_options={"yield_per": 200})) as result:
            for block in result:
                words[split] = min(ENOUGH, words[split] + words_in(block))
                if words[split] == ENOUGH:
                    break
    is_all = len(rows) <= _MOST_TWEETS
    return Sizes(len(submitted), {split: count for split, count in words.items() if is_all or count == ENOUGH})


def expected(db: Session, project: Project) -> dict[str, int]:
    """An estimate from the texts, for the day when every tweet has its tree. Empty for a large project."""
    if db.scalar(select(Tweet.id).filter_by(project_id=project.id).offset(_MOST_TWEETS).limit(1)):
        return {}
    rows = db.execute(select(Tweet.split, Tweet.text).where(tweets.visible(project))).all()
    words = Counter[str]()
    for split, text in rows:
        if words[split] < ENOUGH:
            words[split] += len(_PLAIN_WORD.findall(text))
    return {split: min(ENOUGH, words[split]) for split in SPLITS}


def progress(db: Session, project: Project, done: Sizes) -> dict[str, SplitProgress]:
    """A split's estimate gives way to its count once that is larger, as multiword tokens can make it."""
    final = {split: max(count, done.words.get(split, 0)) for split, count in expected(db, project).items()}
    whole = final or done.words
    return {split: SplitProgress(done.words.get(split), final.get(split), needed(whole, split)) for split in SPLITS}
