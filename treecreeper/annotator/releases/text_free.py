"""The key of a text-free release's seals, and giving such a release its text back from the original posts."""

import hashlib
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from more_itertools import powerset
from pydantic import TypeAdapter, ValidationError

from treecreeper.annotator.sources import archives, first_release, pseudonyms
from treecreeper.annotator.sources.formats import read_posts
from treecreeper.annotator.sources.posts import Post, plain_id
from treecreeper.annotator.sources.reading import FileReading
from treecreeper.annotator.store.fields import safe_name
from treecreeper.errors import UserError
from treecreeper.settings import Settings
from treecreeper.ud import conllu
from treecreeper.ud.sealing import SOURCE, unseal
from treecreeper.ud.text import decode_lines
from treecreeper.ud.tree import Tree

# The one folder in which UD allows a treebank's other files. Version 0.1.0 had the next three at the top.
EXTRAS = "not-to-release"
# Both as `sha256sum` writes them: of the release's files, and of the treebank files once they have their text.
CHECKSUMS, RESTORED = f"{EXTRAS}/checksums.sha256", f"{EXTRAS}/restored.sha256"
# The columns that the imports named, if any did.
COLUMNS = f"{EXTRAS}/columns.json"
CHECKSUM_FILES = (CHECKSUMS, Path(CHECKSUMS).name)
_MOST_ADDRESSES_COMBINED = 8


class Columns(Settings):
    text_column: str | None = None
    id_column: str | None = None


_COLUMN_LIST = TypeAdapter(list[Columns])


def columns_file(import_options: Iterable[dict[str, Any]]) -> dict[str, str]:
    chosen = [Columns(text_column=each.get("text_column"), id_column=each.get("id_column")) for each in import_options]
    named = [each for place, each in enumerate(chosen) if each != Columns() and each not in chosen[:place]]
    return {COLUMNS: f"{_COLUMN_LIST.dump_json(named).decode()}\n"} if named else {}


def key_text(stored: str) -> str:
    """All of a tweet that its original has too. A real address is part of it, so that no guess can reveal one."""
    return pseudonyms.PSEUDONYM.sub(" ", stored)


def is_anyones_guess(stored: str) -> bool:
    return not key_text(stored).strip().removeprefix("RT").strip(" :.,")


def _possible_keys(post: Post) -> Iterator[str]:
    """The likeliest first. Which of a post's addresses became pseudonyms depends on who imported it, and when."""
    yield key_text(post.text)
    stand_ins = pseudonyms.Pseudonyms("")
    found = pseudonyms.real_addresses(post.text, post.marked)
    yield key_text(pseudonyms.replaced(post.text, found, stand_ins.name))
    for name in (None, stand_ins.name):
        yield from map(key_text, first_release.stored_texts(post, name))
    # Version 0.1.0 left real addresses out of the key too.
    yield from pseudonyms.addressless_forms(post)
    for some in powerset(found[:_MOST_ADDRESSES_COMBINED]):
        yield key_text(pseudonyms.replaced(post.text, some, stand_ins.name))


def _opened(tree: Tree, posts: Iterable[Post]) -> str:
    blocks = (unseal(tree, key) for post in posts for key in _possible_keys(post))
    return next(filter(None, blocks), "")


def located(folder: Path, name: str) -> Path:
    """One of a release's other files, wherever the version that made it put them."""
    former = folder / Path(name).name
    return former if former.exists() and not (folder / name).exists() else folder / name


def read_checksums(path: Path) -> dict[str, str]:
    with path.open("rb") as stream:
        pairs = [line.strip().partition("  ") for line in decode_lines(stream, path.name) if line.strip()]
    return {safe_name(name): digest for digest, _, name in pairs}


@contextmanager
def _release_folder(release: Path) -> Iterator[Path]:
    """A zip file that someone has packed again has the folder inside it."""
    with tempfile.TemporaryDirectory() as unpacked:
        if not release.is_dir():
            with archives.explaining_damage(release.name), zipfile.ZipFile(release) as archive:
                if sum(member.file_size for member in archive.infolist()) > archives.MOST_BYTES:
                    raise UserError(f"{release.name} is very large. Unpack it, and name its folder.")
                archive.extractall(unpacked)
        top = release if release.is_dir() else Path(unpacked)
        if not (found := [folder for folder in (top, *top.glob("*")) if located(folder, RESTORED).exists()]):
            raise UserError(f"{release} is not a text-free release: it has no {RESTORED}.")
        yield found[0]


def _columns_to_try(folder: Path, named: Columns) -> list[Columns]:
    if named != Columns() or not located(folder, COLUMNS).exists():
        return [named]
    try:
        return [*_COLUMN_LIST.validate_json(located(folder, COLUMNS).read_bytes()), named]
    except ValidationError:
        raise UserError(f"The release's {COLUMNS} is damaged. Name the columns yourself.") from None


def _posts_in(source: archives.Source, choices: Sequence[Columns]) -> Iterator[Post]:
    """A file that has the columns of one choice is sound."""
    failures = []
    for columns in choices:
        try:
            reading = FileReading(columns.text_column, columns.id_column)
            for name, stream in archives.unpack([source]):
                yield from read_posts(name, stream, reading)
        except UserError as error:
            failures.append(error)
    if len(failures) == len(choices):
        raise failures[0]


def _posts_by_id(files: Sequence[Path], choices: Sequence[Columns], wanted: Collection[str]) -> dict[str, list[Post]]:
    found = defaultdict(list)
    for file in files:
        for post in _posts_in((file.name, file), choices):
            for source_id in {post.source_id, _source_of(post.tree) if post.tree else None}:
                if source_id and source_id in wanted:
                    found[source_id].append(post)
    return found


def _source_of(tree: Tree) -> str:
    return plain_id(tree.comment(SOURCE) or "")


def restore(release: Path, files: Sequence[Path], out: Path, columns: Columns) -> tuple[int, list[str]]:
    """Returns the number of sentences written, and the ids of the posts that are missing or have another text."""
    if out.exists() and any(out.iterdir()):
        raise UserError(f"{out} is not empty. Name another folder.")
    with _release_folder(release) as folder:
        sums, choices = read_checksums(located(folder, RESTORED)), _columns_to_try(folder, columns)
        sealed = {name: conllu.read_file(folder / name) for name in sums}
    posts = _posts_by_id(files, choices, {_source_of(tree) for trees in sealed.values() for tree in trees})
    count, missing = 0, list[str]()
    for name, trees in sealed.items():
        blocks = [_opened(tree, posts.get(_source_of(tree), [])) for tree in trees]
        missing += [_source_of(tree) for tree, block in zip(trees, blocks, strict=True) if not block]
        restored = "".join(blocks).encode()
        if all(blocks) and hashlib.sha256(restored).hexdigest() != sums[name]:
            raise UserError(f"{name} does not have its checksum once restored. The release's files have been changed.")
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(restored)
        count += len([block for block in blocks if block])
    return count, list(dict.fromkeys(missing))
