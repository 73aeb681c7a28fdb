"""An annotator who knows the gold tree, sees only what the editor shows, and uses only its keys."""

from string import ascii_letters
from typing import Any, NamedTuple

from testkit.support import Team
from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.store.tables import Tweet
from treecreeper.ud.tree import Tree

# A picker offers this many labels by a digit.
_NUMBERED = 9
# For each column: the key that opens its picker, the word's likely labels in the view, and the scheme's labels.
_PICKERS = {"deprel": ("/", "likelyRelations", "relations"), "upos": (".", "likelyTags", "tags")}


def word_keys(number: int) -> list[str]:
    """A word's key is a letter. Each `;` before it skips as many words as there are letters."""
    skips, place = divmod(number - 1, len(ascii_letters))
    return [";"] * skips + [ascii_letters[place]]


class Analysis(NamedTuple):
    head: int | None
    deprel: str
    upos: str

    @classmethod
    def of(cls, word_or_choice: Any) -> "Analysis":
        return cls(word_or_choice.head, word_or_choice.deprel, word_or_choice.upos)

    @property
    def attachment(self) -> tuple[int | None, str]:
        return self.head, self.deprel


class ScriptedAnnotator:
    """`steps` are the keys of each edit. The page answers one edit before the next is begun."""

    def __init__(self, team: Team, actor: Actor, tweet: Tweet, gold: Tree) -> None:
        self.team, self.actor, self.tweet, self.gold = team, actor, tweet, gold
        self.steps: list[list[str]] = []
        self.cursor, self.view = 1, team.view(actor, tweet)

    def wanted(self, number: int) -> Analysis:
        word = self.gold.words[number - 1]
        return Analysis.of(word)

    def present(self, number: int) -> Analysis:
        word = self.view["words"][number - 1]
        return Analysis(word["head"], word["deprel"], word["upos"])

    def wrong_words(self) -> list[int]:
        return [number for number in range(1, len(self.gold.words) + 1) if self.present(number) != self.wanted(number)]

    def errors(self) -> int:
        """Wrong attachments and wrong tags."""
        pairs = [(self.present(number), self.wanted(number)) for number in self.wrong_words()]
        return sum((have.attachment != want.attachment) + (have.upos != want.upos) for have, want in pairs)

    def _edit(self, keys: list[str], number: int, **change: Any) -> None:
        self.team.edit(self.actor, self.tweet, "set", word=number, **change)
        self.steps.append(keys)
        self.cursor, self.view = number, self.team.view(self.actor, self.tweet)

    def _take(self, keys: list[str], choice: Any) -> None:
        tag = {"upos": choice.upos} if choice.upos != self.present(choice.word).upos else {}
        self._edit(keys, choice.word, head=choice.head, cells={"deprel": choice.deprel, **tag})

    def _pick(self, number: int, column: str, label: str) -> None:
        """Open the picker, type as little of the label as brings it among the numbered ones, and press its digit."""
        opening_key, likely, known = _PICKERS[column]
        word = self.view["words"][number - 1]
        allowed = getattr(self.team.project.scheme, known)
        labels = [each for each in dict.fromkeys([*word[likely], *allowed]) if each in allowed]
        selecting = [] if number == self.cursor else word_keys(number)
        for length in range(len(label) + 1):
            typed = label.lower()[:length]
            if typed:
                fitting = [each for each in labels if each.lower().startswith(typed)]
            else:
                fitting = [each for each in labels if each != word[column]]
            exact_first = sorted(fitting, key=lambda each: each.lower() != typed)
            if label in exact_first[:_NUMBERED]:
                digit = str(exact_first.index(label) + 1)
                return self._edit([*selecting, opening_key, *typed, digit], number, cells={column: label})
        raise ValueError(f"the scheme has no {label}")

    def _priority(self, number: int) -> tuple[bool, bool, int]:
        """The word at the cursor, then wrong heads from the root down, as decoding again mends what hangs below."""
        has_right_head = self.present(number).head == self.wanted(number).head
        return number != self.cursor, has_right_head, len(list(self.gold.ancestors(number)))

    def _correct_one(self, wrong: list[int]) -> None:
        for digit, suggestion in enumerate(self.view["suggestions"], 1):
            if Analysis.of(suggestion) == self.wanted(suggestion.word):
                return self._take([str(digit)], suggestion)
        number = min(wrong, key=self._priority)
        wanted, present = self.wanted(number), self.present(number)
        choices = self.view["words"][number - 1]["choices"]
        helpful = [choice for choice in choices if Analysis.of(choice) == wanted]
        if present.attachment != wanted.attachment:
            helpful += [choice for choice in choices if Analysis.of(choice).attachment == wanted.attachment]
        if helpful:
            return self._take([*word_keys(number), str(choices.index(helpful[0]) + 1)], helpful[0])
        if wanted.head != present.head:
            head_keys = word_keys(wanted.head) if wanted.head else ["0"]
            return self._edit([*word_keys(number), *head_keys], number, head=wanted.head)
        if wanted.deprel != present.deprel:
            return self._pick(number, "deprel", wanted.deprel)
        return self._pick(number, "upos", wanted.upos)

    def correct(self) -> None:
        while wrong := self.wrong_words():
            self._correct_one(wrong)

    def breaches(self) -> int:
        """The errors that the gold tree itself raises. Each costs a waiver."""
        return sum(flag["severity"] == "error" for flag in self.view["flags"])
