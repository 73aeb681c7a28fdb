"""The words of gold that may be wrong. An entry, like its dismissal, is about one analysis of one word.

So it outlives edits to the rest of the tree, and the audit that found it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import GOLD, Annotation, Project, Revision, Suspect
from treecreeper.annotator.treebank import layers, tweets
from treecreeper.errors import NotFoundError
from treecreeper.ud import conllu
from treecreeper.ud.tree import Anchor, Tree

PAGE = 50
# Each suspect with the tree that was audited.
Audited = Sequence[tuple[Suspect, Tree]]
_AS_AUDITED = (Revision.annotation_id == Suspect.annotation_id) & (Revision.number == Suspect.revision)


class _Analysis(NamedTuple):
    word: Anchor
    upos: str
    head: Anchor | None
    deprel: str


@dataclass(frozen=True)
class Case:
    """`revision`, `tree` and `word` are those of the present."""

    tweet: int
    revision: int
    tree: Tree
    word: int
    reason: str


def _analyses(tree: Tree) -> list[_Analysis]:
    anchors = tree.anchors()
    return [
        _Analysis(anchor, word.upos, anchors[word.head - 1] if word.head else None, word.deprel)
        for anchor, word in zip(anchors, tree.words, strict=True)
    ]


def _stored(db: Session, *conditions: ColumnElement[bool]) -> Iterator[tuple[Suspect, _Analysis]]:
    for suspect, block in db.execute(select(Suspect, Revision.conllu).join(Revision, _AS_AUDITED).where(*conditions)):
        # A redaction may have shortened the tree.
        for analysis in _analyses(conllu.read_tree(block))[suspect.word - 1 : suspect.word]:
            yield suspect, analysis


def refill(db: Session, project: Project, found: Audited, guesses: Audited, most_guesses: int) -> int:
    """Takes all that were `found`, and the first of the `guesses` that nobody has dismissed. Gives how many in all."""
    lock(db, project)
    db.execute(delete(Suspect).filter_by(project_id=project.id, dismissed=False))
    dismissed = {(each.annotation_id, analysis) for each, analysis in _stored(db, Suspect.project_id == project.id)}
    audited = select(Annotation).where(Annotation.id.in_({suspect.annotation_id for suspect, _ in (*found, *guesses)}))
    current = {each.id: each for each in db.scalars(audited, execution_options={"populate_existing": True})}

    def is_wanted(suspect: Suspect, tree: Tree) -> bool:
        # A reason quotes the text, which may have been redacted or taken down meanwhile.
        if not (annotation := current.get(suspect.annotation_id)):
            return False
        if annotation.revision != suspect.revision and conllu.read_tree(annotation.conllu).text != tree.text:
            return False
        return (annotation.id, _analyses(tree)[suspect.word - 1]) not in dismissed

    wanted = [suspect for suspect, tree in found if is_wanted(suspect, tree)]
    wanted += islice((suspect for suspect, tree in guesses if is_wanted(suspect, tree)), most_guesses)
    db.add_all(wanted)
    db.flush()
    return len(wanted)


def _cases(db: Session, *conditions: ColumnElement[bool]) -> Iterator[Case]:
    query = select(
        *(Suspect.word, Suspect.reason, Revision.conllu.label("audited")),
        *(Annotation.tweet_id, Annotation.revision, Annotation.conllu),
    )
    query = query.select_from(Suspect).join(Annotation).join(Revision, _AS_AUDITED)
    query = query.where(*conditions, Suspect.dismissed.is_(False))
    for row in db.execute(query.order_by(Suspect.score.desc(), Suspect.id)).all():
        tree, word = conllu.read_tree(row.conllu), row.word
        if row.conllu != row.audited:
            doubted, present = _analyses(conllu.read_tree(row.audited))[word - 1], _analyses(tree)
            if doubted not in present:
                continue
            word = present.index(doubted) + 1
        yield Case(row.tweet_id, row.revision, tree, word, row.reason)


def queue(db: Session, project: Project, start: int = 0, limit: int = PAGE) -> list[Case]:
    """Likeliest errors first. A word leaves the queue when its token, tag, head or relation is changed."""
    return list(islice(_cases(db, Suspect.project_id == project.id), start, start + limit))


def of_tweet(db: Session, tweet_id: int) -> list[Case]:
    return list(_cases(db, Annotation.tweet_id == tweet_id))


def dismiss(db: Session, project: Project, tweet_id: int, revision: int, word: int) -> None:
    """Notes that a word is right as this revision of gold has it."""
    lock(db, project)
    gold = layers.find(db, tweets.get_tweet(db, project, tweet_id), GOLD)
    shown = _analyses(conllu.read_tree(layers.revision(db, gold, revision).conllu)) if gold else []
    if not gold or not 1 <= word <= len(shown):
        raise NotFoundError("That word is no longer in the gold tree.")
    same = [each for each, analysis in _stored(db, Suspect.annotation_id == gold.id) if analysis == shown[word - 1]]
    for suspect in same:
        suspect.dismissed = True
    # A later audit has not listed it, but the next may.
    if not same:
        place = {"annotation_id": gold.id, "revision": revision, "word": word}
        db.add(Suspect(project_id=project.id, **place, score=0, reason="", dismissed=True))
