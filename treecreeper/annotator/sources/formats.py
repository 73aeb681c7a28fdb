"""Tells a file's format, and reads it into posts that are within the limits."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO

from treecreeper.annotator.sources import archives, chats, encodings, platforms, spreadsheets
from treecreeper.annotator.sources.posts import LONGEST_ID, Post, limit_passed, plain_id
from treecreeper.annotator.sources.reading import FileReading
from treecreeper.errors import UserError
from treecreeper.ud import conllu, conllu_plus
from treecreeper.ud.line_breaks import text_with_breaks
from treecreeper.ud.synthetic import is_synthetic
from treecreeper.ud.text import LONGEST_LINE, WrongEncodingError, decode_lines, in_lines, is_storable, one_line

PASTED = "pasted text"
# Read as one post a line, these would give nonsense without an error.
_UNREAD = (".xls", ".ods", ".xml", ".html", ".htm", ".rtf", ".doc", ".docx", ".pdf", ".7z", ".rar", ".parquet")
_ASSIGNMENT = re.compile(r"\s*(?:window\.YTD|Grailbird)\.[\w.]+\s*=")
_JSON_START = re.compile(rf'\s*(?:\[\s*)?(?:\{{\s*"|[\[{{]\s*$)|{_ASSIGNMENT.pattern}')
_CIRCLE = re.compile(r"\s*window\.YTD\.twitter_circle_tweet\.")
_BLANKS = re.compile(r"\s*")
# Numbers stay text, so that long ids stay exact.
_decoder = json.JSONDecoder(parse_int=str)


def _from_text(lines: Iterator[str], reading: FileReading) -> Iterator[Post]:
    return (Post(number, line) for number, line in enumerate(lines, 1) if line.strip())


def _from_conllu(lines: Iterator[str], reading: FileReading) -> Iterator[Post]:
    for number, tree in conllu.scan(lines, reading.problems):
        yield Post(number, text_with_breaks(tree), tree.source_id, tree=tree)


def _not_json(error: ValueError | RecursionError) -> str:
    return f"not JSON: {getattr(error, 'msg', 'nested too deeply')}"


def _from_json_lines(lines: Iterator[str], reading: FileReading) -> Iterator[Post]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                value = _decoder.decode(line)
            except (ValueError, RecursionError) as error:
                reading.note(number, _not_json(error))
            else:
                yield from platforms.posts_in(number, value, reading)


def _from_json(lines: Iterator[str], reading: FileReading) -> Iterator[Post]:
    """One value or several, each over any number of lines."""
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        if (size := size + len(line)) > LONGEST_LINE:
            raise UserError(f"A JSON file can have {LONGEST_LINE:,} characters at most. JSON Lines has no such limit.")
    text = "".join(parts).rstrip().removesuffix(";")
    counted, number, end = 0, 1, start.end() if (start := _ASSIGNMENT.match(text)) else 0
    while (blanks := _BLANKS.match(text, end)) and blanks.end() < len(text):
        number, counted = number + text.count("\n", counted, blanks.end()), blanks.end()
        try:
            value, end = _decoder.raw_decode(text, counted)
        except (ValueError, RecursionError) as error:
            reading.note(getattr(error, "lineno", number), _not_json(error))
            return
        yield from platforms.posts_in(number, value, reading)


def _from_circle(lines: Iterator[str], reading: FileReading) -> Iterator[Post]:
    """An X archive lists these private tweets apart, and may have them among the others too."""
    ids = {post.source_id for post in _from_json(lines, FileReading(problems=reading.problems)) if post.source_id}
    reading.account.circle_ids |= ids
    return iter(())


def _is_word_line(line: str) -> bool:
    cells = line.split("\t")
    return len(cells) == len(conllu.COLUMNS) and cells[0] in ("1", "0.1", *(f"1-{n}" for n in range(2, 20)))


def _read(name: str, stream: IO[bytes], reading: FileReading) -> Iterator[Post]:
    suffix = archives.suffix_of(name)
    if suffix in _UNREAD:
        raise UserError(f"{suffix} files cannot be imported. Save it as text, CSV, xlsx, JSON or CoNLL-U.")
    if suffix == archives.WORKBOOK:
        return spreadsheets.from_workbook(stream, reading)
    # A browser sends what was pasted as UTF-8, whatever the files beside it are.
    rest = decode_lines(stream, name, reading.line_ends, encodings.UTF8 if name == PASTED else reading.encoding)
    opening = []
    # The first line that is no comment tells the format, where the name does not.
    for line in rest:
        opening.append(line)
        if (line.strip() and not line.startswith("#")) or len(opening) > 1000:
            break
    first = opening[-1] if opening else ""
    opening += islice(rest, spreadsheets.HEADER_WITHIN)
    lines = chain(opening, rest)
    is_declared = any(map(conllu_plus.DECLARATION.match, opening))
    if suffix in (*archives.TREEBANKS, *archives.PLUS_TREEBANKS) or is_declared or _is_word_line(first):
        return _from_conllu(lines, reading)
    if suffix in archives.DELIMITED:
        return spreadsheets.from_delimited(lines, reading)
    if _CIRCLE.match(first):
        return _from_circle(lines, reading)
    if suffix in (*archives.JSON, *archives.JSON_LINES) or _JSON_START.match(first):
        whole_line = first.rstrip().endswith("}") and first.lstrip().startswith("{")
        in_lines = whole_line or (suffix in archives.JSON_LINES and first.strip() not in ("{", "["))
        return (_from_json_lines if in_lines else _from_json)(lines, reading)
    if chats.is_whatsapp(opening):
        return chats.from_whatsapp(lines, reading)
    if spreadsheets.is_table(opening, reading, is_pasted=name == PASTED):
        return spreadsheets.from_delimited(lines, reading)
    return _from_text(lines, reading)


def _fault(post: Post) -> str | None:
    ids = [post.source_id or "", post.written_id or "", *post.ties.values()]
    if max(map(len, ids)) > LONGEST_ID:
        return f"an id has more than {LONGEST_ID} characters"
    if not is_storable("".join([post.text, post.written_text or "", *ids])):
        return "the post holds a NUL or half of a surrogate pair"
    words = post.tree.words if post.tree else post.text.split()
    return limit_passed(post.text, len(words), is_tree=bool(post.tree))


def _tidy(post: Post) -> None:
    if post.tree:
        post.text = in_lines(post.text)
        return
    written = one_line((post.written_text or post.text).replace("\xa0", " "))
    post.text = in_lines(post.text.replace("\xa0", " "))
    post.written_text = None if written == post.text else written
    post.ties = {kind: plain_id(key) for kind, key in post.ties.items()}
    if post.source_id and (plain := plain_id(post.source_id)) != post.source_id:
        post.source_id, post.written_id = plain, post.written_id or post.source_id


@contextmanager
def _naming_the_file(name: str) -> Iterator[None]:
    with archives.explaining_damage(name):
        try:
            yield
        except WrongEncodingError as error:
            raise UserError(f"{error} {encodings.ADVICE}") from None
        except UserError as error:
            raise UserError(str(error) if str(error).startswith(name) else f"{name}: {error}") from None


def read_unchecked(name: str, stream: IO[bytes], reading: FileReading, *, as_lines: bool = False) -> Iterator[Post]:
    """The posts as the file has them. With `as_lines` it is plain text, whatever it looks like."""
    with _naming_the_file(name):
        if as_lines:
            yield from _from_text(decode_lines(stream, name, encoding=reading.encoding), reading)
        else:
            yield from spreadsheets.unless_rounded(_read(name, stream, reading))
        if reading.has_id_column is False:
            raise UserError(f"There is no column “{reading.id_column}”.")


def read_posts(name: str, stream: IO[bytes], reading: FileReading) -> Iterator[Post]:
    """Stream the sound posts, and account for all else in `reading`."""
    for post in read_unchecked(name, stream, reading):
        _tidy(post)
        if not post.text:
            reading.passed_over["posts without text"] += 1
        elif post.tree and is_synthetic(post.tree):
            reading.passed_over["synthetic trees"] += 1
        elif cause := _fault(post):
            reading.note(post.line, cause)
        else:
            yield post
