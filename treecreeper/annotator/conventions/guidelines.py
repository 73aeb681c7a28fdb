"""The labels on the guidelines page: what each means, with examples from the gold that the reader may see."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlalchemy import exists, select
from sqlalchemy.orm import Session, aliased

from treecreeper.annotator.auth.access import Actor, Right
from treecreeper.annotator.store.tables import GOLD, Annotation, State, Tweet
from treecreeper.annotator.treebank import tweets
from treecreeper.ud.conventions.glossary import Kind, explain
from treecreeper.ud.conventions.inventory import Inventory, inventory_of
from treecreeper.ud.patterns.table import WordTable

# So many trees have all but the rarest labels, and the page is as quick in a project of any size.
_TREES_READ = 1000
_EXAMPLES = 2
# The words shown on each side. A tree of about this size makes the best example.
_CONTEXT = 4


class Example(NamedTuple):
    tweet: int
    forms: list[str]
    # Counted within `forms`, from 1.
    word: int
    note: str


class Entry(NamedTuple):
    label: str
    meaning: str
    link: str | None
    values: Sequence[str]
    examples: list[Example]


@dataclass(frozen=True)
class Labels:
    # By heading.
    groups: dict[str, list[Entry]]
    only_practice: bool


def _sees_all_gold(actor: Actor) -> bool:
    return actor.may(Right.OVERSEE) or actor.own_layer == GOLD


def _visible_gold(db: Session, actor: Actor) -> dict[int, str]:
    """The latest finished trees without an error, by tweet."""
    query = select(Annotation.tweet_id, Annotation.conllu).join(Tweet).where(~Annotation.flagged)
    query = query.where(Annotation.layer == GOLD, Annotation.state == State.SUBMITTED)
    if _sees_all_gold(actor):
        query = query.where(Annotation.project_id == actor.project.id, tweets.visible(actor.project, by_id=True))
        query = query.order_by(Annotation.submitted_at.desc())
    else:
        own = aliased(Annotation)
        practised = exists().where(
            own.tweet_id == Tweet.id, own.layer == actor.own_layer, own.submitted_at.is_not(None)
        )
        query = query.where(tweets.visible(actor.project), Tweet.practice, practised).order_by(Tweet.position)
    return {row.tweet_id: row.conllu for row in db.execute(query.limit(_TREES_READ))}


class _Examples:
    def __init__(self, gold: Mapping[int, str]) -> None:
        self.tweets = list(gold)
        self.table = table = WordTable(list(gold.values()), ["form", "upos", "deprel", "feats"])
        codes, forms = table.written("form")
        self.forms = [str(forms[code]) for code in codes[: table.words].tolist()]
        self.lengths = np.bincount(table.tree[: table.words])
        self.best_first = np.argsort(abs(self.lengths - 2 * _CONTEXT)[table.tree[: table.words]], kind="stable")

    def _example(self, row: int, note: str) -> Example:
        tree = self.table.tree[row]
        first = row - int(self.table.place[row]) + 1
        start, end = max(first, row - _CONTEXT), min(first + int(self.lengths[tree]), row + _CONTEXT + 1)
        return Example(self.tweets[tree], self.forms[start:end], row - start + 1, note)

    def _uses(self, cell: str) -> Iterator[tuple[str, int, str]]:
        """Each label with a row that has it and a note, the best examples first."""
        codes, values = self.table.written(cell)
        rows = self.best_first
        for row, code, head in zip(rows.tolist(), codes[rows].tolist(), self.table.head[rows].tolist(), strict=True):
            if (value := values[code]) is None:
                continue
            if cell == "feats":
                yield from ((item.partition("=")[0], row, item) for item in value.split("|"))
            elif cell == "deprel" and 0 <= head < len(self.forms):
                yield value, row, f"under “{self.forms[head]}”"
            else:
                yield value, row, ""

    def by_label(self, cell: str) -> dict[str, list[Example]]:
        """A label's examples are of different words."""
        found: dict[str, dict[str, Example]] = defaultdict(dict)
        for label, row, note in self._uses(cell):
            if len(chosen := found[label]) < _EXAMPLES and (form := self.forms[row].lower()) not in chosen:
                chosen[form] = self._example(row, note)
        return {label: list(chosen.values()) for label, chosen in found.items()}


def _feature_values(inventory: Inventory) -> dict[str, list[str]]:
    values = defaultdict[str, set[str]](set)
    for features in inventory.features.values():
        for name, allowed in features.items():
            values[name].update(allowed)
    return {name: sorted(values[name]) for name in sorted(values, key=str.lower)}


def labels_for(db: Session, actor: Actor) -> Labels:
    scheme, language = actor.project.scheme, actor.project.language
    inventory, gold = inventory_of(scheme, language), _visible_gold(db, actor)
    examples = _Examples(gold) if gold else None

    def entries(kind: Kind, cell: str, labels: Mapping[str, Sequence[str]]) -> list[Entry]:
        found = examples.by_label(cell) if examples else {}
        documented = language if inventory.is_from_validator else None
        return [
            Entry(label, *explain(scheme, kind, label, documented), values, found.get(label, []))
            for label, values in labels.items()
        ]

    tags: dict[str, Sequence[str]] = dict.fromkeys(scheme.tags, ())
    if "AUX" in tags:
        tags["AUX"] = inventory.auxiliaries or ()
    groups = {
        "Tags": entries("pos", "upos", tags),
        "Relations": entries("dep", "deprel", dict.fromkeys(inventory.relations, ())),
    }
    if "feats" in scheme.columns:
        groups["Features"] = entries("feat", "feats", _feature_values(inventory))
    if scheme.attributes:
        groups["In MISC"] = [Entry(each.name, each.guideline, None, each.values, []) for each in scheme.attributes]
    return Labels(groups, only_practice=not _sees_all_gold(actor))
