"""Takes words out of texts and trees."""

import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cache

import regex

from treecreeper.parser.card import BUNDLED, VOCABULARY
from treecreeper.ud.conventions.scheme import scheme_source, shipped_schemes
from treecreeper.ud.editing import text_edits
from treecreeper.ud.editing.numbering import enhanced_arcs, nodes, set_enhanced_arcs
from treecreeper.ud.line_breaks import SPACES_AFTER, gap_after
from treecreeper.ud.text import UNSPACED, addresses
from treecreeper.ud.tree import BLANK, NO_SPACE, Tree, Word, squeeze, universal

GAP = "…"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]"
_WORD = regex.compile(rf"{_LETTER}+|{UNSPACED}+", regex.V1)
_UNIT = regex.compile(rf"{_LETTER}+|\s+|\S", regex.V1)
_IS_UNSPACED = regex.compile(UNSPACED)
_ELLIPSIS = r"\s*(?:…|\.\.\.)\s*$"
_CUT_SHORT = regex.compile(_ELLIPSIS)
_CUT_WORD = regex.compile(rf"(?<!{_LETTER}){_LETTER}{{2,}}(?={_ELLIPSIS})", regex.V1)
_GAPS = regex.compile(rf"{GAP}(?:\s*{GAP})+")
_SHORTEST_TELLING = 3
_HASHTAG = regex.compile(r"#\w+")
# A shorter word is part of many hashtags by chance.
_SHORTEST_IN_HASHTAG = 5
_KEPT_COMMENTS = ("text", "sent_id", "tweet_id")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(_folded(text)))


def _spoken_words(text: str) -> list[str]:
    """Without addresses, which differ from one copy of a post to the next."""
    for address in [match[0] for match in addresses(text)]:
        text = text.replace(address, " ")
    return _WORD.findall(_folded(text))


def letters_of(text: str) -> str:
    return "".join(_spoken_words(text))


def longest_word(text: str) -> str:
    return max(_spoken_words(text), key=len)


def is_cut_short(text: str) -> bool:
    return bool(_CUT_SHORT.search(text))


@cache
def _ordinary_words() -> set[str]:
    """Labels, and the plain English of the guidelines. They stand everywhere, and tell nothing of a post."""
    sources = [*map(scheme_source, shipped_schemes()), (BUNDLED / VOCABULARY).read_text(encoding="utf-8")]
    return words_of(" ".join(sources))


class Words:
    """A set of words, which are found whole and in any case."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = frozenset(words)
        spellings = {unicodedata.normalize(form, word) for word in self.words for form in ("NFC", "NFD")}
        unspaced = {word for word in spellings if _IS_UNSPACED.match(word)}
        self._pattern = regex.compile(
            rf"(?<!{_LETTER})\L<spaced>(?!{_LETTER})|\L<unspaced>",
            regex.V1 | regex.IGNORECASE,
            # An empty list would match everywhere, and no stored text has a NUL.
            spaced=spellings - unspaced or ["\0"],
            unspaced=unspaced or ["\0"],
        )

    def __bool__(self) -> bool:
        return bool(self.words)

    def found_in(self, text: str) -> set[str]:
        folded = _folded(text)
        inside = {word for word in self.words if word in folded}
        whole = words_of(folded) if inside else set()
        return {word for word in inside if word in whole or _IS_UNSPACED.match(word)}

    def in_hashtags(self, text: str) -> set[str]:
        hashtags = _folded(" ".join(_HASHTAG.findall(text)))
        return {word for word in self.words if len(word) >= _SHORTEST_IN_HASHTAG and word in hashtags}

    def not_in(self, text: str) -> "Words":
        found = self.found_in(text)
        return Words(self.words - found) if found else self

    def unspaced(self) -> "Words":
        return Words(filter(_IS_UNSPACED.match, self.words))

    def telling(self) -> "Words":
        """Those that could give the post away where they stand alone."""
        long_enough = {word for word in self.words if len(word) >= _SHORTEST_TELLING or not word.isascii()}
        return Words({word for word in long_enough if len(word) > 1} - _ordinary_words())

    def scrub(self, text: str, gap: str = GAP) -> str:
        return self._pattern.sub(gap, text)

    def scrub_with_hashtags(self, text: str) -> str:
        return self.scrub(_HASHTAG.sub(lambda tag: GAP if self.in_hashtags(tag[0]) else tag[0], text))


def _scrub_comment(line: str, gone: Words) -> str:
    key, equals, value = line.partition("=")
    if not equals:
        return gone.scrub(line)
    return line if key.strip("# ") in _KEPT_COMMENTS else f"{gone.telling().scrub(key)}={gone.scrub(value)}"


def _scrub_cells(node: Word, gone: Words, telling: Words) -> None:
    def scrub_item(item: str) -> str:
        key, equals, value = item.rpartition("=")
        # The letters of `\s\n` are no words.
        is_spacing = item == NO_SPACE or (key == SPACES_AFTER and gap_after(node) not in ("", " "))
        return item if is_spacing else f"{telling.scrub(key)}{equals}{gone.scrub(value)}"

    def scrub_relation(deprel: str) -> str:
        return universal(deprel) if telling.found_in(deprel) else deprel

    node.misc = "|".join(map(scrub_item, node.misc.split("|")))
    node.feats = "|".join(item for item in node.feats.split("|") if not telling.found_in(item)) or BLANK
    node.deprel = scrub_relation(node.deprel)
    if telling.found_in(node.deps):
        set_enhanced_arcs(node, [(head, scrub_relation(deprel)) for head, deprel in enhanced_arcs(node)])
    for column in ("lemma", "xpos", "deps"):
        if telling.found_in(getattr(node, column)):
            setattr(node, column, BLANK)


class Rewording:
    """The change from one text to another, for all else that holds the first or a part of it."""

    def __init__(self, old: str, new: str, also_gone: Iterable[str] = ()) -> None:
        self.old, self.new = old, new
        before, after = _UNIT.findall(old), _UNIT.findall(new)
        steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        # Each run of the old text's units that has changed, and what takes its place.
        self.edits = [(i, j, "".join(after[k:m])) for action, i, j, k, m in steps if action != "equal"]
        removed = " ".join("".join(before[start:end]) for start, end, _ in self.edits)
        self.gone = Words({*words_of(removed), *also_gone}).not_in(new)
        self.removes_anything = bool(removed.strip() or self.gone)
        self._units = [*map(_folded, before)]

    def _edited(self, text: str) -> str:
        """Each edit is made where the text has the same words, with a neighbour to show that it is the same place."""
        units = _UNIT.findall(text)
        blocks = SequenceMatcher(None, self._units, [*map(_folded, units)], autojunk=False).get_matching_blocks()
        for start, end, wording in reversed(self.edits):
            for ours, theirs, size in blocks:
                if ours <= start and end <= ours + size and size >= end - start + 2:
                    units[theirs + start - ours : theirs + end - ours] = [wording]
                    break
        return "".join(units)

    def text(self, text: str) -> str:
        if squeeze(text) == squeeze(self.old):
            return self.new

        def unless_gone(start: regex.Match[str]) -> str:
            return "" if any(word.startswith(_folded(start[0])) for word in self.gone.words) else start[0]

        scrubbed = _CUT_WORD.sub(unless_gone, self.gone.scrub(self._edited(text)))
        return text if scrubbed == text else _GAPS.sub(GAP, scrubbed).strip() or GAP

    def tree(self, tree: Tree, text: str) -> Tree:
        """The tree for its new text, without the words in any cell or comment. Those that the text still has stay."""
        result = tree.copy() if squeeze(text) == squeeze(tree.text) else text_edits.reword(tree, text)
        if result.comment("text") not in (None, result.text):
            result.set_comment("text", result.text)
        gone = self.gone.not_in(text)
        telling = gone.telling()
        result.comments = [_scrub_comment(line, gone) for line in result.comments]
        for token in result.multiwords:
            _scrub_cells(token.cells, gone, telling)
        unseen = {f"{number}" for token in result.multiwords for number in range(token.first, token.last + 1)}
        for name, node in nodes(result):
            _scrub_cells(node, gone, telling)
            # The forms of an empty node, and of a multiword token's words, are no part of the text.
            if "." in name or name in unseen:
                node.form = telling.scrub(node.form)
        return result
