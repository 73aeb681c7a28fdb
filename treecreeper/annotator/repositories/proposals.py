"""What a push will commit, kept between the preview and the confirmation. It holds ids, and no text of any tweet."""

import difflib
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.repositories import changes
from treecreeper.annotator.repositories.changes import Kind
from treecreeper.annotator.repositories.patching import Patch
from treecreeper.annotator.store.tables import Revision, new_key
from treecreeper.annotator.store.tables.projects import Remote
from treecreeper.ud import conllu

_LISTED = 200


class Row(BaseModel):
    kind: Kind
    file: str
    line: int | None
    tweet_id: int | None
    authors: list[str]
    revision_id: int | None
    base_id: int | None


class Proposal(BaseModel):
    # A confirmation sends it back, so that it confirms no later preview.
    key: str
    summary: str
    size: int
    rows: list[Row]
    held_count: int
    # The first tweets that stay as the repository has them, each with the reason.
    held: list[tuple[int, str]]
    joined: int


class Shown(NamedTuple):
    row: Row
    sent_id: str | None
    # A new tree's text, or the lines that go and come, each after its sign.
    lines: list[str]


def keep(remote: Remote, patch: Patch) -> Proposal:
    proposal = Proposal(
        key=new_key(),
        summary=changes.summary(patch.changes),
        size=len(patch.changes),
        rows=[Row.model_validate(change, from_attributes=True) for change in patch.changes[:_LISTED]],
        held_count=len(patch.held),
        held=[(each.tweet_id, each.reason) for each in patch.held[:_LISTED]],
        joined=len(patch.joined),
    )
    remote.proposal, remote.proposed_keys = proposal.model_dump(), [change.key for change in patch.changes]
    return proposal


def drop(remote: Remote) -> None:
    remote.proposal, remote.proposed_keys = None, []


def waiting(remote: Remote) -> Proposal | None:
    return Proposal.model_validate(remote.proposal) if remote.proposal else None


def _difference(old: str, new: str) -> list[str]:
    lines = [*difflib.unified_diff(old.split("\n"), new.split("\n"), n=0, lineterm="")]
    return [line for line in lines[2:] if not line.startswith("@@")]


def shown(db: Session, proposal: Proposal) -> Iterator[Shown]:
    ids = [each for row in proposal.rows for each in (row.revision_id, row.base_id) if each]
    query = select(Revision.id, Revision.conllu).where(Revision.id.in_(ids))
    blocks: dict[int | None, str] = {each: block for each, block in db.execute(query)}
    for row in proposal.rows:
        if row.kind == "removed":
            yield Shown(row, None, [])
        elif block := blocks.get(row.revision_id):
            tree, old = conllu.read_tree(block), blocks.get(row.base_id)
            yield Shown(row, tree.source_id, _difference(old, block) if old else [tree.text])
