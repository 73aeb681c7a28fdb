"""How long work tells of its progress. A listener stops the work by raising."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int
    # Set at the end of an epoch: the loss, and the scores on the dev data.
    measures: dict[str, float | None] = field(default_factory=dict)


Report = Callable[[Progress], None]


def ignore(_: Progress) -> None:
    """The listener for callers who do not care."""
