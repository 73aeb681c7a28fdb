"""The `sent_id` that a tree gets when it first joins a repository's files."""

import re
from collections.abc import Iterable

from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.store.home import lock
from treecreeper.annotator.store.tables import GOLD, Tweet
from treecreeper.annotator.treebank import layers
from treecreeper.annotator.treebank.layers import Draft
from treecreeper.annotator.treebank.projects import log
from treecreeper.errors import UserError
from treecreeper.ud.editing.repair import repaired
from treecreeper.ud.tree import squeeze

NAMING = "name"
_LONGEST = 80
_AROUND = r"(?:[\w.:-]|\{split\})*"
_PATTERN = re.compile(rf"(?P<before>{_AROUND})\{{n(?::0(?P<width>[1-9]))?\}}(?P<after>{_AROUND})")


def set_pattern(db: Session, actor: Actor, pattern: str) -> None:
    """With an empty one, new trees keep our own ids."""
    pattern = pattern.strip()
    if pattern and (len(pattern) > _LONGEST or not _PATTERN.fullmatch(pattern)):
        raise UserError(
            "A pattern for ids has {n} once, or {n:04} for four digits, and may have {split}, letters, digits and "
            "the signs _ . : -, as in tweet-{split}-{n:04}."
        )
    if lock(db, actor.project).id_pattern != pattern:
        actor.project.id_pattern = pattern
        log(db, actor, f"Set the ids of new trees to {pattern or 'the default'}")


class Naming:
    """Counts on from the highest id that fits the pattern."""

    def __init__(self, pattern: str, taken: Iterable[str]) -> None:
        self.parts = _PATTERN.fullmatch(pattern)
        self.taken = set(taken)
        self.last_numbers: dict[tuple[str, str], int] = {}

    def _frame(self, tweet: Tweet) -> tuple[str, str]:
        """What stands before the number and after it."""
        if not self.parts:
            return f"t{tweet.id}-", ""
        return self.parts["before"].format(split=tweet.split), self.parts["after"].format(split=tweet.split)

    def _number_in(self, name: str, frame: tuple[str, str]) -> int | None:
        before, after = frame
        middle = name.removeprefix(before).removesuffix(after)
        fits = name == before + middle + after and middle.isdecimal() and len(middle) <= _LONGEST
        return int(middle) if fits else None

    def keeps(self, tweet: Tweet, name: str | None) -> bool:
        """Takes the id if it is free, and either came with the tree or is what the pattern asks for."""
        if not name or name in self.taken:
            return False
        if name == f"t{tweet.id}":
            suits = not self.parts
        else:
            suits = name != tweet.written_id or self._number_in(name, self._frame(tweet)) is not None
        if suits:
            self.taken.add(name)
        return suits

    def new_id(self, tweet: Tweet) -> str:
        name = f"t{tweet.id}"
        if self.parts or name in self.taken:
            frame = before, after = self._frame(tweet)
            if frame not in self.last_numbers:
                self.last_numbers[frame] = max((self._number_in(each, frame) or 0 for each in self.taken), default=0)
            self.last_numbers[frame] += 1
            width = int(self.parts["width"] or 0) if self.parts else 0
            name = before + str(self.last_numbers[frame]).zfill(width) + after
        self.taken.add(name)
        return name


def give(db: Session, actor: Actor, tweet: Tweet, name: str) -> None:
    """In the gold tree, so that every push, release and export has the same id."""
    lock(db, tweet).written_id = name
    gold = layers.find(db, tweet, GOLD)
    assert gold
    draft = Draft.of(layers.revision(db, gold))
    valid = repaired(draft.tree)
    # A tree must go on spelling its tweet, which it would not with its accents composed.
    if squeeze(valid.text) == squeeze(tweet.text):
        draft.tree = valid
    draft.tree.set_comment("sent_id", name, first=True)
    layers.append(db, actor.project, tweet, GOLD, draft, gold.state, NAMING, follows=gold, author_id=actor.user_id)
