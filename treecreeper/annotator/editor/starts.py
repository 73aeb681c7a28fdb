"""The tree that a person starts from: the model's, with the lead's rewrites and what gold has settled.

Settled forms are put in when a tweet is opened, and never stored with the model's tree. So a new gold tree costs no
work in other tweets, and the model's layer goes on showing what the model can do.
"""

import hashlib
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treecreeper.annotator.store.tables import Annotation, Project, Revision, Tweet
from treecreeper.annotator.treebank import settled
from treecreeper.annotator.treebank.layers import START, Draft
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.parser.suggestions.settling import Settling
from treecreeper.ud import conllu
from treecreeper.ud.conventions.cell_fixes import Conventions
from treecreeper.ud.editing.changes import Cell, cells, changed_cells
from treecreeper.ud.tree import BLANK, Tree

_HORIZON = re.compile(r"\.([0-9]{1,9})$")


class Start(NamedTuple):
    draft: Draft
    # Of the gold that went into it. 0 if none did.
    horizon: int


def digest(tree: Tree, horizon: int) -> str:
    """It comes back with the first edit, and tells which gold to build the same start from."""
    return hashlib.sha256(conllu.write(tree).encode()).hexdigest()[:16] + (f".{horizon}" if horizon else "")


def _horizon(db: Session, others: Sequence[Annotation], seen_start: str) -> int | None:
    """None for the present. Once someone has begun a tweet, the others start as they did."""
    if seen_start:
        return int(found[1]) if (found := _HORIZON.search(seen_start)) else 0
    first = select(func.min(Revision.id)).filter_by(number=1, action=START)
    return db.scalar(first.where(Revision.annotation_id.in_([each.id for each in others]))) if others else None


def _given_cells(tweet: Tweet) -> set[Cell]:
    given = cells(conllu.read_tree(tweet.given)) if tweet.given else {}
    return {cell for cell, value in given.items() if value not in (None, BLANK)}


def from_model(
    db: Session,
    project: Project,
    tweet: Tweet,
    trees: tuple[Tree, Tree],
    read: Callable[[Tree], tuple[Tree, Probabilities | None] | None],
    others: Sequence[Annotation],
    seen_start: str,
) -> Start:
    """`trees` are the model's layer, and the same before any rewrite. `others` are the tweet's other layers."""
    rewritten, unrewritten = trees
    tree, until = rewritten.copy(), _horizon(db, others, seen_start)
    # Else the model would suggest, and decode, its own answers back.
    locked = changed_cells(unrewritten, rewritten) if unrewritten is not rewritten else set()
    look_up = partial(settled.precedents, db, tweet, until=until)
    settling = Settling(
        tree, locked | _given_cells(tweet), Conventions(project.scheme, project.language), look_up, read
    )
    settling.settle(tokens=not tweet.given)
    draft = Draft.open(tree)
    draft.unlocked -= locked | settling.overruled
    return Start(draft, 0 if tree == rewritten else until or settled.horizon(db))
