"""An annotator who knows the gold tree, sees only what the editor shows, and uses only its keys."""

from string import ascii_letters
from typing import Any

from testkit.support import Team
from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.store.tables import Tweet
from treecreeper.ud.tree import Tree

_NUMBERED = 9
_PICKERS = {"deprel": ("/", "likelyRelations", "relations"), "upos": (".", "likelyTags", "tags")}


def word_keys(number: int) -> list[str]:
    page, place = divmod(number - 1, len(ascii_letters))
    return [*";" * page, ascii_letters[place]]


class ScriptedAnnotator:
    """`steps` are the keys of each edit. The page answers one edit before the next is begun."""

    def __init__(self, team: Team, actor: Actor, tweet: Tweet, gold: Tree) -> None:
        self.team, self.actor, self.tweet, self.gold = team, actor, tweet, gold
        self.steps: list[list[str]] = []
        self.cursor, self.view = 1, team.view(actor, tweet)

    def wanted(self, number: int) -> tuple[int | None, str, str]:
        word = self.gold.words[number - 1]
        return word.head, word.deprel, word.upos

    def present(self, number: int) -> tuple[int | None, str, str]:
        word = self.view["words"][number - 1]
        return word["head"], word["deprel"], word["upos"]

    def wrong_words(self) -> list[int]:
        return [number for number in range(1, len(self.gold.words) + 1) if self.present(number) != self.wanted(number)]

    def errors(self) -> int:
        """Wrong attachments and wrong tags."""
        pairs = [(self.present(number), self.wanted(number)) for number in self.wrong_words()]
        return sum((have[:2] != want[:2]) + (have[2] != want[2]) for have, want in pairs)

    def _edit(self, keys: list[str], number: int, **change: Any) -> None:
        self.team.edit(self.actor, self.tweet, "set", word=number, **change)
        self.steps.append(keys)
        self.cursor, self.view = number, self.team.view(self.actor, self.tweet)

    def _take(self, keys: list[str], choice: Any) -> None:
        tag = {"upos": choice.upos} if choice.upos != self.present(choice.word)[2] else {}
        self._edit(keys, choice.word, head=choice.head, cells={"deprel": choice.deprel, **tag})

    def _pick(self, number: int, column: str, label: str) -> None:
        (key, likely, known), word = _PICKERS[column], self.view["words"][number - 1]
        allowed = getattr(self.team.project.scheme, known)
        labels = list(dict.fromkeys([*(each for each in word[likely] if each in allowed), *allowed]))
        for typed in (label.lower()[:length] for length in range(len(label) + 1)):
            fitting = [each for each in labels if each.lower().startswith(typed) and (typed or each != word[column])]
            if label in (shown := sorted(fitting, key=lambda each: each.lower() != typed)[:_NUMBERED]):
                keys = [*word_keys(number) * (number != self.cursor), key, *typed, str(shown.index(label) + 1)]
                return self._edit(keys, number, cells={column: label})
        raise ValueError(f"the scheme has no {label}")

    def _correct_one(self, wrong: list[int]) -> None:
        for place, choice in enumerate(self.view["suggestions"], 1):
            if choice[1:4] == self.wanted(choice.word):
                return self._take([str(place)], choice)
        # Heads first, from the root down, as decoding again then mends what hangs below.
        depth = {number: len([*self.gold.ancestors(number)]) for number in wrong}
        number = min(wrong, key=lambda n: (n != self.cursor, self.present(n)[0] == self.wanted(n)[0], depth[n]))
        (head, deprel, upos), present = self.wanted(number), self.present(number)
        choices = [choice[1:4] for choice in self.view["words"][number - 1]["choices"]]
        near = [each for each in choices if each[:2] == (head, deprel) != present[:2]]
        if best := (head, deprel, upos) if (head, deprel, upos) in choices else next(iter(near), None):
            place = choices.index(best)
            return self._take([*word_keys(number), str(place + 1)], self.view["words"][number - 1]["choices"][place])
        if head != present[0]:
            return self._edit([*word_keys(number), *(word_keys(head) if head else "0")], number, head=head)
        return self._pick(number, *(("deprel", deprel) if deprel != present[1] else ("upos", upos)))

    def correct(self) -> None:
        while wrong := self.wrong_words():
            self._correct_one(wrong)

    def breaches(self) -> int:
        """The errors that the gold tree itself raises. Each costs a waiver."""
        return sum(flag["severity"] == "error" for flag in self.view["flags"])
