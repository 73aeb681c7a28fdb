"""Replaces handles, URLs, e-mail addresses and phone numbers. A project's secret keys the names."""

import hmac
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from treecreeper.annotator.sources import first_release
from treecreeper.annotator.sources.first_release import Namer
from treecreeper.annotator.sources.posts import Post, plain_id
from treecreeper.ud.editing.numbering import nodes
from treecreeper.ud.text import Address, addresses
from treecreeper.ud.tree import BLANK, Tree, Word, squeeze
from treecreeper.ud.web_addresses import top_level_domains

_DIGITS = 8
_PATTERNS = {"handle": "@USER{}", "url": "URL{}", "email": "user{}@example.org", "phone": "PHONE{}"}
PSEUDONYM = re.compile(r"@USER\d+|URL\d+|user\d+@example\.org|PHONE\d+")
_REDDIT_START = re.compile(r"^/?u/")
_DOUBTFUL_SIGN = re.compile(r"[@＠]|\.[a-zA-Z]|dot\W+com|\d\d\W?\d")
_LOOKALIKE = re.compile(
    rf"@USER\d+\.[a-z]\w+|(?P<harmless>{PSEUDONYM.pattern}"
    r"|\b(?:\d\d?[./-]\d\d?[./-]\d{4}|(?:19|20)\d\d-(?:\d\d-|19|20)\d\d|0\.\d+)\b)"
    r"|[@＠](?!USER\d)(?u:[^\W\d_]\w+)"
    r"|(?<![\w-])[\w-]{2,}\.(?P<ending>[a-z]{2,}|[A-Z]{2,})\b|\b\w+\W{1,3}dot\W{1,3}com\b"
    r"|(?<![\w$€£#])\d(?:[ .-]?\d){6,}",
    re.ASCII,
)


def real_addresses(text: str, marked: Collection[str] = ()) -> list[Address]:
    return [each for each in addresses(text, marked, phones=True) if not PSEUDONYM.fullmatch(each.text)]


def replaced(text: str, found: Iterable[Address], name: Namer) -> str:
    parts, end = [], 0
    for address in found:
        parts += [text[end : address.start], name(address.kind, address.text)]
        end = address.end
    return "".join([*parts, text[end:]])


def _blank(_kind: str, _address: str) -> str:
    return " "


def without_addresses(text: str, marked: Collection[str] = ()) -> str:
    """The same for a post and its pseudonymised form."""
    return replaced(text, addresses(text, marked, phones=True), _blank)


def lookalikes(text: str) -> list[str]:
    """What a person should look at in a pseudonymised text: it was kept as words, but might be an address."""
    if not _DOUBTFUL_SIGN.search(text):
        return []
    return [
        match[0]
        for match in _LOOKALIKE.finditer(text)
        if not match["harmless"] and (not match["ending"] or match["ending"].lower() in top_level_domains())
    ]


def _id_in(comment: str) -> str:
    """The value of a comment such as `# sent_id = 7`. Its digits are no phone number."""
    key, _, value = comment.partition("=")
    return value.strip() if key.strip().endswith("id") else ""


def _pieces(tree: Tree) -> Iterator[tuple[Word, list[Word], list[Address]]]:
    """Each token and its words, with the parts of the text's addresses that it holds."""
    text = tree.text
    found = real_addresses(text)
    places = [place for place, character in enumerate(text) if not character.isspace()]
    for token in tree.tokens():
        form, held = token.cells.form, []
        offsets = [offset for offset, character in enumerate(form) if not character.isspace()]
        own = dict(zip(places[token.start : token.end], offsets, strict=True))
        for address in found:
            if inside := [offset for place, offset in own.items() if address.start <= place < address.end]:
                start, end = inside[0], inside[-1] + 1
                held.append(Address(form[start:end], address.kind, start, end))
        yield token.cells, tree.words[token.first - 1 : token.last], held


@dataclass(frozen=True)
class Pseudonyms:
    secret: str
    # Version 0.1.0 told @wren@mas.to from the @wren that Mastodon shows for it. Its projects keep both pseudonyms.
    by_server: bool = False

    def name(self, kind: str, address: str) -> str:
        if PSEUDONYM.fullmatch(address):
            return address
        digest = hmac.digest(self.secret.encode(), self._plain(kind, address).encode(), "sha256")
        return _PATTERNS[kind].format(int.from_bytes(digest[:8]) % 10**_DIGITS)

    def _plain(self, kind: str, address: str) -> str:
        """The same for all ways to write one address. Only a URL's case matters."""
        if kind == "url":
            return address
        if kind == "phone":
            return "".join(filter(str.isdigit, address))
        plain = _REDDIT_START.sub("@", address.lower().replace("＠", "@"))
        if kind == "handle" and not self.by_server:
            return "@".join(plain.split("@")[:2])
        return plain

    def in_text(self, text: str, marked: Collection[str] = ()) -> str:
        return replaced(text, addresses(text, marked, phones=True), self.name)

    def _in_comment(self, line: str) -> str:
        source_id = _id_in(line)
        return line.replace(source_id, plain_id(source_id)) if source_id else self.in_text(line)

    def in_tree(self, original: Tree) -> Tree:
        """Every word stays, so an address that is cut into several tokens gets a pseudonym for each."""
        tree = original.copy()
        for cells, words, held in list(_pieces(tree)):
            if held := [piece for piece in held if any(map(str.isalnum, piece.text))]:
                cells.form = replaced(cells.form, held, self.name)
                for word in words:
                    word.form = self.in_text(word.form)
                    word.lemma = word.lemma if word.lemma == BLANK else word.form
        for node in [*(node for _, node in nodes(tree)), *(token.cells for token in tree.multiwords)]:
            node.lemma = self.in_text(node.lemma)
            node.misc = "|".join(map(self.in_text, node.misc.split("|")))
        for node in (node for group in tree.empty_nodes.values() for node in group):
            node.form = self.in_text(node.form)
        tree.comments = [self._in_comment(line) for line in tree.comments]
        if (stated := tree.comment("text")) and squeeze(stated) != squeeze(tree.spelling()):
            tree.set_comment("text", tree.spelling())
        return tree


def count_in_tree(tree: Tree, text: str) -> int:
    """The real addresses in a tree's text and in its other comments."""
    count = len(real_addresses(text))
    for line in tree.comments:
        if source_id := _id_in(line):
            count += 1 if plain_id(source_id) != source_id else 0
        elif line.partition("=")[0].strip("# ") != "text":
            count += len(real_addresses(line))
    return count


def addressless_forms(post: Post) -> set[str]:
    """Each value that `without_addresses` has had for this post's stored text, now or in version 0.1.0."""
    old_texts = first_release.stored_texts(post, None) | first_release.stored_texts(post, Pseudonyms("").name)
    return {
        without_addresses(post.text, post.marked),
        *map(without_addresses, old_texts),
        *(first_release.replaced(text, (), _blank) for text in old_texts),
    }
