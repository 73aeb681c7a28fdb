"""Which trees a page or a call is about, and whether the actor may see them."""

from typing import Annotated, Any, Literal

from pydantic import Field

from treecreeper.annotator.auth.access import Right
from treecreeper.annotator.store.fields import Number
from treecreeper.annotator.store.policy import LAYER_PATTERN
from treecreeper.annotator.store.tables import GOLD
from treecreeper.annotator.team import people
from treecreeper.annotator.treebank import tweets
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.app.guard import actor, db
from treecreeper.app.inputs import InBatch

PAGE = 20


class Trees(InBatch):
    # By default gold, or a blind annotator's own.
    layer: Annotated[str, Field(pattern=LAYER_PATTERN)] | None = None
    split: Literal["train", "dev", "test"] | None = None
    drafts: bool = False

    def selection(self, **more: Any) -> Selection:
        layer = self.layer or (GOLD if actor.may(Right.OVERSEE) else actor.own_layer)
        actor.require_whole_layer(layer)
        return Selection(layer, self.split, self.batch, drafts=self.drafts, **more)


class PagedTrees(Trees):
    start: Number = 0

    @property
    def shown(self) -> range:
        return range(self.start, self.start + PAGE)


def choices(selection: Selection) -> dict[str, object]:
    """What the template's `pick_trees` needs."""
    return {
        "selection": selection,
        "members": people.members(db, actor.project),
        "batches": tweets.batches(db, actor.project),
    }
