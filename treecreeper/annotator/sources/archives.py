"""Folders, archives and compressed files, as a stream of the plain files in them."""

import bz2
import gzip
import lzma
import re
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from treecreeper.errors import UserError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# A name, and the contents or where they are.
Source = tuple[str, IO[bytes] | Path]
MOST_BYTES = 2 * 2**30
TREEBANKS, PLUS_TREEBANKS = (".conllu", ".conll", ".conllx"), (".conllup", ".cupt")
JSON_LINES, JSON = (".jsonl", ".ndjson"), (".json", ".js")
DELIMITED, WORKBOOK = (".csv", ".tsv"), ".xlsx"
# Reddit's dumps are packed with the largest window, which a reader must ask for.
_ANY_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda stream: zstd.open(stream, options=_ANY_WINDOW),
}
_PACKED = (*_OPENERS, ".zip", ".tar", ".tgz")
_READ_INSIDE = {*TREEBANKS, *PLUS_TREEBANKS, *JSON_LINES, ".json", *DELIMITED, WORKBOOK, ".txt", *_PACKED}
_NOT_DATA = re.compile(r"(?:^|/)(?:[.~]|__MACOSX/|not-to-release/|(?:readme|licen[cs]e|changelog)[^/]*$)", re.I)
# An X archive's other .js files hold private messages and the profile.
_ACCOUNT_TWEETS = re.compile(r"(?:^|/)(?:community-)?tweets?(?:-part\d+)?\.js$", re.IGNORECASE)
_ABOUT_TWEETS = re.compile(r"(?:^|/)(?:note|twitter-circle)-tweet(?:-part\d+)?\.js$", re.IGNORECASE)
_ATTACHMENT = re.compile(r"(?:^|/)(?:assets|data/\w+_media|media_attachments)/")
_DEEPEST = 5
_DAMAGE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error, zstd.ZstdError)


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_data(name: str) -> bool:
    """Whether a file in a folder or an archive is more than a hidden file or a note about the data."""
    return not _NOT_DATA.search(name.removeprefix("./"))


def _wanted(names: Sequence[str]) -> list[str]:
    """The files to read. What an X archive says about its tweets comes before them."""
    shown = sorted(filter(is_data, names))
    if any(_ACCOUNT_TWEETS.search(name) or PurePosixPath(name).name == "outbox.json" for name in shown):
        shown = [name for name in shown if not _ATTACHMENT.search(name)]
    posts = [name for name in shown if suffix_of(name) in _READ_INSIDE or _ACCOUNT_TWEETS.search(name)]
    return [*filter(_ABOUT_TWEETS.search, shown), *posts]


@contextmanager
def explaining_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        # bz2 reports bad data as an OSError without a number.
        if isinstance(error, OSError) and error.errno:
            raise
        raise UserError(f"{name} is damaged, or is not what its name says: {error}") from None


@contextmanager
def _seekable(stream: IO[bytes], depth: int) -> Iterator[IO[bytes]]:
    if not depth:
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        while (block := stream.read(2**20)) and copy.tell() <= MOST_BYTES:
            copy.write(block)
        copy.seek(0)
        yield copy


def _inside(name: str, stream: IO[bytes], depth: int) -> Iterator[tuple[str, IO[bytes]]]:
    suffix = suffix_of(name)
    if depth > _DEEPEST:
        raise UserError(f"{name}: archives can be nested {_DEEPEST} deep at most.")
    if suffix in _OPENERS:
        yield from _inside(name[: -len(suffix)], _OPENERS[suffix](stream), depth + 1)
    elif suffix in (".tar", ".tgz"):
        with tarfile.open(fileobj=stream, mode="r:gz" if suffix == ".tgz" else "r:") as tar:
            while member := tar.next():
                if member.isfile() and _wanted([member.name]) and (contents := tar.extractfile(member)):
                    yield from _inside(member.name, contents, depth + 1)
                # tarfile would remember every member.
                tar.members.clear()  # type: ignore[attr-defined]
    elif suffix == ".zip":
        with _seekable(stream, depth) as whole, zipfile.ZipFile(whole) as archive:
            for member_name in _wanted(archive.namelist()):
                try:
                    contents = archive.open(member_name)
                except RuntimeError as error:
                    raise UserError(f"{name} cannot be unpacked: {error}") from None
                yield from _inside(member_name, contents, depth + 1)
    elif suffix == WORKBOOK:
        with _seekable(stream, depth) as whole:
            yield name, whole
    else:
        yield name, stream


def unpack(sources: Iterable[Source]) -> Iterator[tuple[str, IO[bytes]]]:
    """Each stream must be read before the next is asked for."""
    for name, source in _plain_files(sources):
        with explaining_damage(name):
            if not isinstance(source, Path):
                yield from _inside(name, source, 0)
            else:
                with source.open("rb") as stream:
                    yield from _inside(name, stream, 0)


def _plain_files(sources: Iterable[Source]) -> Iterator[Source]:
    """With each folder replaced by the files to read in it."""
    for name, source in sorted(sources, key=lambda source: not _ABOUT_TWEETS.search(source[0])):
        if isinstance(source, Path) and source.is_dir():
            names = [path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()]
            yield from ((each, source / each) for each in _wanted(names))
        else:
            yield name, source


def _is_limited(name: str, source: IO[bytes] | Path) -> bool:
    """A treebank on the server's own disk may be of any size, as an export may be. A pipe cannot be read twice."""
    return not isinstance(source, Path) or not (suffix_of(name) in TREEBANKS or source.is_fifo())


def check_size(sources: Sequence[Source]) -> None:
    """Unpacking is far quicker than importing, so a pass of its own refuses a huge input at once."""
    left = MOST_BYTES
    for name, stream in unpack(each for each in _plain_files(sources) if _is_limited(*each)):
        with explaining_damage(name):
            if suffix_of(name) == WORKBOOK:
                left -= sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            while left >= 0 and (block := stream.read(2**20)):
                left -= len(block)
        if left < 0:
            raise UserError(
                f"An import can be {MOST_BYTES // 2**30} GB at most, unpacked. "
                "Cut the input up, or draw a sample of it with `treecreeper import --sample`."
            )
    for _, source in sources:
        if not isinstance(source, Path):
            source.seek(0)
