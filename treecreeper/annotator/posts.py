"""Reads an uploaded file into posts, whatever its format."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePath
from typing import IO

from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.conllu import Problem
from treecreeper.ud.text import decode_lines, is_storable, one_line
from treecreeper.ud.tree import Tree

LONGEST_POST = 5000
MOST_WORDS = 1000
_LONGEST_ID = 500
_TREEBANKS = (".conllu", ".conll", ".conllx")
_JSON_LINES = (".jsonl", ".ndjson")
# Read as one post a line, these would give nonsense without an error.
_UNREAD = (".csv", ".tsv", ".xlsx", ".xls", ".json", ".js", ".xml", ".html", ".rtf", ".gz", ".zip", ".bz2", ".xz")


@dataclass(slots=True)
class Post:
    line: int
    text: str
    source_id: str | None = None
    # The source id of the post that it replies to or quotes.
    parent_id: str | None = None
    tree: Tree | None = None


def _from_text(lines: Iterable[str], problems: list[Problem]) -> Iterator[Post]:
    return (Post(number, text) for number, line in enumerate(lines, 1) if (text := one_line(line)))


def _from_conllu(lines: Iterable[str], problems: list[Problem]) -> Iterator[Post]:
    return (
        Post(number, one_line(tree.text), tree.source_id, tree=tree) for number, tree in conllu.scan(lines, problems)
    )


def _from_json_lines(lines: Iterable[str], problems: list[Problem]) -> Iterator[Post]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            # Numbers stay text, so that long ids stay exact.
            record = json.loads(line, parse_int=str)
        except (ValueError, RecursionError) as error:
            problems.append(Problem(number, f"not JSON: {getattr(error, 'msg', 'nested too deeply')}"))
            continue
        fields = {key.strip().lower(): value for key, value in record.items()} if isinstance(record, dict) else {}
        text, ids = fields.get("text"), [fields.get("id"), fields.get("reply_to") or fields.get("quote_of")]
        if not isinstance(text, str) or not text.strip():
            problems.append(Problem(number, 'expected an object with a "text" that is not empty'))
        elif not all(each is None or isinstance(each, str) for each in ids):
            problems.append(Problem(number, "an id must be a string or a whole number"))
        elif not is_storable("".join([text, *filter(None, ids)])):
            problems.append(Problem(number, "the post holds a NUL or half of a surrogate pair"))
        else:
            source_id, parent_id = ((each or "").strip() or None for each in ids)
            yield Post(number, one_line(text), source_id, parent_id)


def limit_passed(text: str, words: int) -> str | None:
    if len(text) > LONGEST_POST:
        return f"the post has {len(text):,} characters; the limit is {LONGEST_POST:,}"
    return f"the post has {words:,} words; the limit is {MOST_WORDS:,}" if words > MOST_WORDS else None


def _is_word_line(line: str) -> bool:
    return line[:1].isdigit() and line.count("\t") == len(conllu.COLUMNS) - 1


def read_posts(stream: IO[bytes], name: str, problems: list[Problem]) -> Iterator[Post]:
    """Stream the sound posts, and add every bad line to `problems`."""
    suffix = PurePath(name).suffix.lower()
    if suffix in _UNREAD:
        raise UserError(
            f"{name}: {suffix} files cannot be imported. Use text with one post a line, JSON Lines or CoNLL-U."
        )
    lines, opening = decode_lines(stream, name), []
    # A treebank is known by its first line that is no comment, whatever the file is called.
    for line in lines:
        opening.append(line)
        if line.strip() and not line.startswith("#"):
            break
    first = opening[-1] if opening else ""
    if suffix in _TREEBANKS or _is_word_line(first):
        reader = _from_conllu
    else:
        reader = _from_json_lines if suffix in _JSON_LINES or first.startswith('{"') else _from_text
    for post in reader(chain(opening, lines), problems):
        if cause := limit_passed(post.text, len(post.tree.words if post.tree else post.text.split())):
            problems.append(Problem(post.line, cause))
        elif max(len(post.source_id or ""), len(post.parent_id or "")) > _LONGEST_ID:
            problems.append(Problem(post.line, f"an id has more than {_LONGEST_ID} characters"))
        else:
            yield post
