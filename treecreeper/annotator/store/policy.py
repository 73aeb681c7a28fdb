"""How a project's campaign is run. The lead sets all of it."""

from typing import Annotated, Literal

from pydantic import Field

from treecreeper.settings import Settings

LAYER_PATTERN = r"^(model|gold|user:[0-9]{1,9})$"
Percent = Annotated[int, Field(ge=0, le=100)]


class Policy(Settings):
    # With "gold", annotators edit the gold tree itself.
    work_on: Literal["own", "gold"] = "own"
    blind: bool = True
    # The layer that an annotator's tree starts as a copy of.
    start_layer: Annotated[str, Field(pattern=LAYER_PATTERN)] = "model"
    annotators: Annotated[int, Field(ge=1, le=50)] = 2
    overlap_percent: Percent = 100
    unaided_percent: Percent = 0
    order: Literal["imported", "random", "useful", "scrambled"] = "imported"
    # Only this batch is handed out.
    batch_id: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    idle_hours: Annotated[int, Field(ge=1, le=24 * 365)] = 48
    unanimous_to_gold: bool = False
    single_to_gold: bool = False
    # Of UD's validator, while annotating: 0 for none, and None for the scheme's.
    validator_level: Annotated[int, Field(ge=0, le=5)] | None = None
    dev_percent: Annotated[int, Field(ge=0, le=50)] = 10
    test_percent: Annotated[int, Field(ge=0, le=50)] = 10
    # New gold train tweets between two trainings that start by themselves; 0 for never.
    retrain_every: Annotated[int, Field(ge=0, le=10**7)] = 0
