"""An annotator who knows the gold tree, sees only what the editor shows, and uses only its keys."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from benchmarks.parts.editor_desks import Data, Desk
from benchmarks.parts.token_keys import next_token_step
from benchmarks.parts.typing_keys import retyping, word_keys
from treecreeper.ud.conventions.inventory import inventory_of
from treecreeper.ud.tree import BLANK, Tree

# A list offers this many options by a digit.
_NUMBERED = 9
# For each column: the key that opens its picker, the word's likely labels in the view, and the scheme's labels.
_PICKERS = {"deprel": ("/", "likelyRelations", "relations"), "upos": (".", "likelyTags", "tags")}
_ATTACHMENT, _MORPHOLOGY = ("head", "deprel"), ("upos", "lemma", "feats")
_PASSED_OVER_WEIGHT = 0.02
_REASON = "gold"
# More edits than this for each word mean that the editor keeps undoing the annotator's work.
_MOST_EDITS = 12


def _narrowing(label: str, spelling: str, listing: Callable[[str], list[str]]) -> list[str] | None:
    """Type as little as brings the label among the numbered ones, and press its digit."""
    for length in range(len(spelling) + 1):
        if label in (listed := listing(spelling[:length])[:_NUMBERED]):
            return [*spelling[:length], str(listed.index(label) + 1)]
    return None


def _items(feats: str) -> set[str]:
    return set(feats.split("|")) - {BLANK}


class ScriptedAnnotator:
    """One tweet, from the model's reading of its text to a submitted tree. `columns` must be as gold has them."""

    def __init__(self, desk: Desk, gold: Tree, columns: Sequence[str], waived_rules: set[str]) -> None:
        self.desk, self.gold, self.columns = desk, gold, columns
        # The editor remembers the last reason for each rule.
        self.waived_rules = waived_rules
        self.scheme = desk.team.project.scheme
        self.inventory = inventory_of(self.scheme, desk.team.project.language)
        self.cursor, self.edits = 1, 0
        self.passed_over: set[tuple[Any, ...]] = set()
        # The keys pressed, by their purpose.
        self.keys: Counter[str] = Counter()

    def word(self, number: int) -> Data:
        word: Data = self.desk.view["words"][number - 1]
        return word

    def wanted(self, number: int, column: str) -> Any:
        return getattr(self.gold.words[number - 1], column)

    def wrong_columns(self, number: int) -> list[str]:
        return [column for column in self.columns if self.word(number)[column] != self.wanted(number, column)]

    def wrong_words(self) -> list[int]:
        return [number for number in range(1, len(self.gold.words) + 1) if self.wrong_columns(number)]

    def is_right(self) -> bool:
        return not next_token_step(self.desk.view, self.gold) and not self.wrong_words()

    def _gives(self, number: int, option: Any, columns: Sequence[str]) -> bool:
        """Whether the word would be right in these columns. An option leaves alone those that it does not name."""
        for column in (column for column in columns if column in self.columns):
            cell = getattr(option, column, None)
            if (self.word(number)[column] if cell is None else cell) != self.wanted(number, column):
                return False
        return True

    def _selecting(self, number: int) -> list[str]:
        return [] if number == self.cursor else word_keys(number)

    def _act(self, purpose: str, keys: list[str], change: Data) -> None:
        self.edits += 1
        if self.edits > _MOST_EDITS * len(self.gold.words):
            raise RuntimeError(f"The corrections of “{self.gold.text}” do not end: {change}")
        self.keys[purpose] += len(keys)
        self.desk.act(keys, change)

    def _set(self, purpose: str, keys: list[str], number: int, cells: Data, head: int | None = None) -> None:
        change = {"type": "set", "word": self.word(number)["anchor"], "cells": cells}
        if head is not None:
            change["head"] = self.word(head)["anchor"] if head else "root"
        self.cursor = number
        self._act(purpose, keys, change)

    def _morphology_of(self, number: int, option: Any) -> Data:
        """As the page sends it: all of it if any of it changes."""
        cells = {column: cell for column in _MORPHOLOGY if (cell := getattr(option, column, None)) is not None}
        return cells if any(cell != self.word(number)[column] for column, cell in cells.items()) else {}

    def _take(self, purpose: str, keys: list[str], choice: Any) -> None:
        cells = {"deprel": choice.deprel} | self._morphology_of(choice.word, choice)
        self._set(purpose, keys, choice.word, cells, choice.head)

    def _pick(self, opening: list[str], number: int, column: str) -> None:
        opening_key, likely, known = _PICKERS[column]
        word, label = self.word(number), self.wanted(number, column)
        offered = self.inventory.relations if column == "deprel" else getattr(self.scheme, known)
        labels = [each for each in dict.fromkeys([*word.get(likely, []), *offered]) if each in offered]

        def listing(typed: str) -> list[str]:
            if not typed:
                return [each for each in labels if each != word[column]]
            fitting = [each for each in labels if each.lower().startswith(typed)]
            return sorted(fitting, key=lambda each: each.lower() != typed)

        keys = _narrowing(label, label.lower(), listing) or [*label, "Enter"]
        self._set(f"picking a {column}", [*opening, opening_key, *keys], number, {column: label})

    def _type(self, opening: list[str], number: int, column: str) -> None:
        old, new = self.word(number)[column], self.wanted(number, column)
        reaching = [",", *["Tab"] * ["lemma", "upos", "xpos", "feats"].index(column)]
        typing = retyping(*("" if cell == BLANK else cell for cell in (old, new)))
        self._set("typing", [*opening, *reaching, *typing, "Enter"], number, {column: new})

    def _switch_feature(self, opening: list[str], number: int) -> None:
        word = self.word(number)
        present, wanted = _items(word["feats"]), _items(self.wanted(number, "feats"))
        item = min(wanted - present or present - wanted)
        name, _, value = item.partition("=")
        allowed = [f"{each}={v}" for each, values in self.inventory.features[word["upos"]].items() for v in values]
        labels = list(dict.fromkeys([*allowed, *sorted(present)]))

        def listing(typed: str) -> list[str]:
            by_value = [each for each in labels if each.lower().partition("=")[2].startswith(typed)]
            by_name = [each for each in labels if each.lower().startswith(typed)]
            return list(dict.fromkeys([*by_value, *by_name])) if typed else []

        keys = _narrowing(item, (name if value.isdigit() or value == "Yes" else value).lower(), listing)
        if not keys:
            return self._type(opening, number, "feats")
        others = {each for each in present if not each.startswith(f"{name}=")}
        feats = "|".join(sorted(others if item in present else {*others, item})) or BLANK
        return self._set("single features", [*opening, *keys], number, {"feats": feats})

    def _correct_morphology(self, selecting: list[str], number: int) -> None:
        wrong, opening = self.wrong_columns(number), [*selecting, "\\"]
        if "feats" not in self.columns:
            return self._pick(selecting, number, "upos")
        analyses = self.word(number).get("analyses", [])
        for goal in (_MORPHOLOGY, ("upos", "feats"), ("upos", "lemma"), ("upos",)):
            found = [each for each in analyses if self._gives(number, each, goal)]
            is_gain = set(goal) & set(wrong) and ("upos" in wrong or set(wrong) - set(goal) or goal == _MORPHOLOGY)
            if found and is_gain:
                keys = [*opening, str(analyses.index(found[0]) + 1)]
                return self._set("analyses", keys, number, self._morphology_of(number, found[0]))
        if "upos" in wrong:
            return self._pick(opening, number, "upos")
        if "feats" in wrong:
            return self._switch_feature(opening, number)
        return self._type(opening, number, "lemma")

    def _suggestions(self) -> list[Any]:
        """As the page lists them: those that the annotator has passed over sink."""

        def weight(choice: Any) -> float:
            return float(choice.probability * (_PASSED_OVER_WEIGHT if self._name(choice) in self.passed_over else 1))

        return sorted(self.desk.view["suggestions"], key=lambda choice: -weight(choice))[:_NUMBERED]

    def _name(self, choice: Any) -> tuple[Any, ...]:
        head = self.word(choice.head)["anchor"] if choice.head else None
        return self.word(choice.word)["anchor"], head, *choice._replace(word=0, head=0, probability=0)

    def _priority(self, number: int) -> tuple[bool, bool, int]:
        """The word at the cursor, then wrong heads from the root down, as decoding again mends what hangs below."""
        has_right_head = "head" not in self.wrong_columns(number)
        return number != self.cursor, has_right_head, len(list(self.gold.ancestors(number)))

    def _correct_one(self, wrong: list[int]) -> None:
        for digit, suggestion in enumerate(self._suggestions(), 1):
            if suggestion.word in wrong and self._gives(suggestion.word, suggestion, self.columns):
                return self._take("likeliest corrections", [str(digit)], suggestion)
            self.passed_over.add(self._name(suggestion))
        number = min(wrong, key=self._priority)
        columns = self.wrong_columns(number)
        # The word's own list is seen only once its key is pressed. At the cursor, a picker needs no such key.
        uses_key = number != self.cursor or "head" in columns or {"deprel", "upos"} <= set(columns)
        selecting = word_keys(number) if uses_key else []
        choices = self.word(number).get("choices", []) if uses_key else []
        helpful = [each for each in choices if self._gives(number, each, self.columns)]
        if set(columns) & set(_ATTACHMENT):
            helpful += [each for each in choices if self._gives(number, each, (*_ATTACHMENT, "upos"))]
            helpful += [each for each in choices if self._gives(number, each, _ATTACHMENT)]
        if helpful:
            return self._take("a word's choices", [*selecting, str(choices.index(helpful[0]) + 1)], helpful[0])
        if "head" in columns:
            head = self.wanted(number, "head")
            return self._set("naming a head", [*selecting, *(word_keys(head) if head else ["0"])], number, {}, head)
        if "deprel" in columns:
            return self._pick(selecting, number, "deprel")
        return self._correct_morphology(selecting, number)

    def _correct_tokens(self) -> None:
        while step := next_token_step(self.desk.view, self.gold):
            keys = [*self._selecting(step.word), *step.keys]
            self.cursor = step.word
            self._act("tokens", keys, step.change | {"word": self.word(step.word)["anchor"]})

    def _waive_errors(self) -> None:
        """The key waives the first open flag. Only a flag that gold itself raises is left by now."""
        while any(flag["severity"] == "error" for flag in self._open_flags()):
            flag = self._open_flags()[0]
            keys = ['"', *([] if flag["rule"] in self.waived_rules else _REASON), "Enter"]
            self.waived_rules.add(flag["rule"])
            change = {"type": "waive", "word": self.word(flag["word"])["anchor"], "rule": flag["rule"]}
            self._act("waivers", keys, change | {"reason": _REASON})

    def _open_flags(self) -> list[Data]:
        return [flag for flag in self.desk.view["flags"] if flag["waivable"] and not flag["waived"]]

    def finish(self) -> None:
        self._correct_tokens()
        while wrong := self.wrong_words():
            self._correct_one(wrong)
        self._waive_errors()
        self._act("submitting", ["Enter"], {"type": "submit"})
