"""UD's official validator. No other module imports it."""

import threading
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from treecreeper.ud import conllu
from treecreeper.ud.editing.repair import repaired
from treecreeper.ud.editing.roots import in_form
from treecreeper.ud.tree import Tree

if TYPE_CHECKING:
    from treecreeper.ud.conventions.flags import Flag

PREFIX = "ud:"
DEPS_ONLY_SOMETIMES, DEPS_ONLY_COPIED = f"{PREFIX}edeps-only-sometimes", f"{PREFIX}edeps-identical-to-basic-trees"
_NO_MOOD = "verbform-fin-without-mood"
_ENGLISH_MODALS = frozenset("can could may might must ought shall should will would".split())  # noqa: SIM905
# The validator keeps defaults on its classes.
_lock = threading.Lock()


@cache
def _validator(language: str, level: int) -> Any:
    from udtools import Validator

    return Validator(lang=language, level=level, output=None)


def language_data(language: str) -> Any:
    """The validator's lists of the relations, features and auxiliaries that each language permits."""
    return _validator(language, 5).data


def _is_english_modal(language: str, line: str) -> bool:
    """UD English gives a modal `VerbForm=Fin` and no `Mood`, although the validator warns of that."""
    cells = dict(zip(conllu.CELLS, line.split("\t"), strict=False))
    return language == "en" and cells.get("upos") == "AUX" and cells.get("lemma") in _ENGLISH_MODALS


class Validation:
    """One run over the sentences of a treebank. Some checks, such as that ids are unique, span all of them."""

    def __init__(self, language: str, level: int, *, has_features: bool = False) -> None:
        """A treebank with any FEATS must have certain ones. Unless told, the validator learns that only on its way."""
        from udtools.state import State

        self.validator, self.state = _validator(language, level), State()
        self.language = language
        self.state.seen_morpho_feature = has_features

    def check(self, sentence: Tree) -> list["Flag"]:
        lines, state = conllu.write(sentence).split("\n")[:-1], self.state
        first = state.comment_start_line = state.current_line + 1
        state.current_line += len(lines)
        with _lock:
            self.validator.validate_sentence(lines, state)
        # The validator says this once, of a tree that may well be right. So `finish` says it of the treebank.
        return [flag for flag in self._flags(lines, first) if flag.rule != DEPS_ONLY_SOMETIMES]

    def check_tweet(self, tree: Tree) -> list["Flag"]:
        """The findings on a tweet as a release would have it. An unfinished tree has none yet."""
        if not tree.is_complete:
            return []
        whole = repaired(tree)
        # Joined, the words keep their numbers in the messages. But what only joining causes is no fault.
        found = self._check_bare(in_form(whole, "join")[0])
        later_roots = whole.roots[1:]
        if any(flag.word in later_roots for flag in found):
            when_split = set(self._found_when_split(whole))
            found = [flag for flag in found if flag.word not in later_roots or (flag.word, flag.rule) in when_split]
        return found

    def _found_when_split(self, tree: Tree) -> Iterator[tuple[int, str]]:
        before = 0
        for sentence in in_form(tree, "split"):
            yield from ((before + flag.word, flag.rule) for flag in self._check_bare(sentence))
            before += len(sentence.words)

    def _check_bare(self, sentence: Tree) -> list["Flag"]:
        # A release sees to the ids, and some comments would speak of the source.
        sentence.comments = [f"# sent_id = {self.state.current_line}", f"# text = {sentence.comment('text')}"]
        return self.check(sentence)

    def finish(self) -> list["Flag"]:
        """What is wrong with the treebank as a whole. That concerns DEPS, so it is best shown at a tree with some."""
        from treecreeper.ud.conventions.flags import Flag

        with _lock:
            self.validator.validate_end(self.state)
        found = list(self._flags([], 0))
        if self.state.seen_enhanced_graph and self.state.seen_tree_without_enhanced_graph:
            message = "Some trees have enhanced arcs in DEPS and others have none. UD asks for them in all or none."
            found.append(Flag(1, DEPS_ONLY_SOMETIMES, "error", message))
        return found

    def _flags(self, lines: Sequence[str], first: int) -> Iterator["Flag"]:
        # It brings the patterns with it, which take long to import. The parser needs only the lists.
        from treecreeper.ud.conventions.flags import Flag

        incidents, self.state.error_tracker = self.state.error_tracker, []
        for incident in incidents:
            line = lines[incident.lineno - first] if 0 <= incident.lineno - first < len(lines) else ""
            if incident.testid == _NO_MOOD and _is_english_modal(self.language, line):
                continue
            written = str(incident.nodeid or line.partition("\t")[0]).replace("-", ".").partition(".")[0]
            word = max(1, int(written)) if written.isdecimal() else 1
            yield Flag(word, PREFIX + incident.testid, "error" if incident.is_error() else "hint", incident.message)


def validate(tree: Tree, language: str, level: int) -> list["Flag"]:
    """The findings on one tweet, with no regard to the rest of its treebank."""
    return Validation(language, level).check_tweet(tree) if level else []
