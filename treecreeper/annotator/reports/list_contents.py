"""A work list with its trees as they are now: for its page, and as CoNLL-U or CSV."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from more_itertools import chunked
from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.reports.csv_tables import csv_table
from treecreeper.annotator.store.tables import Annotation, Tweet, WorkItem, WorkList
from treecreeper.annotator.team import work_lists
from treecreeper.annotator.treebank import exporting, layers, sent_ids, tweets
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.ud import conllu
from treecreeper.ud.tree import Anchor, Tree

_COLUMNS = ("sent_id", "tweet", "layer", "done", "text")
_WORD_COLUMNS = ("word", "form", "lemma", "upos", "feats", "head", "head_form", "deprel")


@dataclass(frozen=True)
class Entry:
    item: WorkItem
    tweet: Tweet
    sent_id: str
    layer: str
    # None where the layer has no tree yet, or none that the actor may see.
    block: str | None

    @cached_property
    def tree(self) -> Tree | None:
        return conllu.read_tree(self.block) if self.block else None

    @property
    def words(self) -> list[int]:
        """The numbers of the words that were found, as far as they are still words."""
        found = {Anchor(*anchor) for anchor in self.item.words}
        anchors = self.tree.anchors() if self.tree else []
        return [number for number, anchor in enumerate(anchors, 1) if anchor in found]


def entries(db: Session, actor: Actor, items: Sequence[WorkItem]) -> Iterator[Entry]:
    for chunk in chunked(items, tweets.CHUNK):
        ids = [item.tweet_id for item in chunk]
        by_id = {tweet.id: tweet for tweet in db.scalars(select(Tweet).where(Tweet.id.in_(ids)))}
        stored = select(Annotation.tweet_id, Annotation.layer, Annotation.conllu).where(Annotation.tweet_id.in_(ids))
        blocks = {(tweet_id, layer): block for tweet_id, layer, block in db.execute(stored)}
        names = sent_ids.of_tweets(db, actor, ids)
        for item in chunk:
            if tweet := by_id.get(item.tweet_id):
                layer = item.layer or work_lists.usual_layer(actor, tweet)
                block = blocks.get((tweet.id, layer)) if actor.may_see(tweet, layer) else None
                yield Entry(item, tweet, names[tweet.id], layer, block)


def _all(db: Session, actor: Actor, work: WorkList) -> Iterator[Entry]:
    return entries(db, actor, work_lists.items(db, actor, work))


def as_conllu(db: Session, actor: Actor, work: WorkList) -> str:
    """A tweet that has no tree yet comes as its bare tokens."""
    rows = [(each.tweet.id, each.block or _bare(each.tweet)) for each in _all(db, actor, work)]
    return exporting.written(rows, actor.project, Selection(comments=actor.sees_sources))


def _bare(tweet: Tweet) -> str:
    return conllu.write(layers.bare_tree(tweet).without_annotation())


def _word_cells(tree: Tree, number: int) -> list[object]:
    word = tree.words[number - 1]
    head_form = tree.words[word.head - 1].form if word.head else ""
    return [number, word.form, word.lemma, word.upos, word.feats, word.head, head_form, word.deprel]


def _csv_rows(db: Session, entry: Entry) -> list[list[object]]:
    tweet, title = entry.tweet, layers.layer_title(db, entry.layer)
    start: list[object] = [entry.sent_id, tweet.id, title, "yes" if entry.item.done else "no", tweet.text]
    words = [_word_cells(entry.tree, number) for number in entry.words] if entry.tree else []
    return [start + cells for cells in words or [[""] * len(_WORD_COLUMNS)]]


def as_csv(db: Session, actor: Actor, work: WorkList) -> str:
    """A row for each word that was found, or else one for the tweet."""
    rows = (row for entry in _all(db, actor, work) for row in _csv_rows(db, entry))
    return csv_table(_COLUMNS + _WORD_COLUMNS, rows)
