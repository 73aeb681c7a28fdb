"""Exports into a folder, which may be the repository that the trees came from. No tree in it is lost."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path

from more_itertools import chunked
from sqlalchemy import select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth import accounts
from treecreeper.annotator.sources.posts import Post
from treecreeper.annotator.store.tables import GOLD, UPSTREAM, Annotation, Project, Revision, Tweet, user_layer
from treecreeper.annotator.treebank import exporting, removals, source_files
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.annotator.treebank.tweets import CHUNK
from treecreeper.errors import UserError
from treecreeper.files import replacing
from treecreeper.ud import conllu, conllu_plus
from treecreeper.ud.line_breaks import text_with_breaks
from treecreeper.ud.text import decode_lines, in_lines

_FILES_NAMED = 10


def _blocks(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each with its first line's number. Reading them as trees would take ten times as long."""
    for is_blank, group in groupby(conllu_plus.numbered_lines(lines), lambda item: item[1].isspace()):
        if not is_blank:
            numbers, block = zip(*group, strict=True)
            yield numbers[0], "".join(block).rstrip("\n") + "\n\n"


def _blocks_in(path: Path) -> Iterator[tuple[int, str]]:
    with path.open("rb") as stream:
        yield from _blocks(decode_lines(stream, str(path)))


def _superseded(db: Session, project: Project, selection: Selection) -> set[int]:
    """A hash of every version that the selected trees have had, as stored and in the export's form."""
    holder = accounts.find_user(db, UPSTREAM) if selection.layer == GOLD else None
    layers = [selection.layer, user_layer(holder.id)] if holder else [selection.layer]
    query = select(Tweet.id, Revision.conllu).select_from(Tweet).join(Annotation).join(Revision)
    query = query.where(Tweet.project_id == project.id, Annotation.layer.in_(layers), *selection.part())
    hashes = set[int]()
    for rows in db.execute(query, execution_options={"yield_per": CHUNK}).partitions():
        hashes.update(hash(block) for _, block in rows)
        if selection.changes_form:
            hashes.update(hash(f"{block}\n\n") for block in exporting.written(rows, project, selection).split("\n\n"))
    return hashes


def _as_post(line: int, block: str) -> Post:
    try:
        tree = conllu.read_tree(block)
    except UserError:
        return Post(line, block)
    return Post(line, in_lines(text_with_breaks(tree)), tree.source_id, tree=tree)


def _others(db: Session, project: Project, path: Path, superseded: set[int]) -> Iterator[tuple[int, bool]]:
    """The line of each other tree in the file, and whether it was taken down or redacted."""
    posts = (_as_post(line, block) for line, block in _blocks_in(path) if hash(block) not in superseded)
    others = (post for post in posts if not post.tree or hash(conllu.write(post.tree)) not in superseded)
    for chunk in chunked(others, CHUNK):
        yield from zip((post.line for post in chunk), removals.are_removed(db, project, chunk), strict=True)


def _refuse_to_lose(db: Session, project: Project, selection: Selection, paths: Iterable[Path]) -> None:
    existing = [path for path in paths if path.is_file()]
    superseded = _superseded(db, project, selection) if existing else set()
    losses = []
    for path in existing:
        if lines := [line for line, is_removed in _others(db, project, path, superseded) if not is_removed]:
            count = "1 tree," if len(lines) == 1 else f"{len(lines):,} trees, the first"
            losses.append(f"{path} would lose {count} at line {lines[0]:,}.")
    if losses:
        advice = "If they were added or changed since the import, import the files again first."
        if selection.part():
            advice = "This export has only a part of the project. Export it all, or into another folder."
        raise UserError("\n".join([*losses[:_FILES_NAMED], f"Nothing was written. {advice} --force overwrites them."]))


def _to_empty(db: Session, project: Project, selection: Selection, folder: Path, written: set[str]) -> list[str]:
    """The source files that have no tree left, and still hold words that were taken down."""
    names = source_files.layout(db, project, selection.layer).keys() - written
    existing = [name for name in sorted(names) if (folder / name).is_file()]
    return [name for name in existing if any(removed for _, removed in _others(db, project, folder / name, set()))]


def write(
    db: Session, project: Project, selection: Selection, folder: Path, *, by_split: bool = False, force: bool = False
) -> Iterator[Path]:
    """Gives each file once it is written. A file is replaced only when its successor is whole."""
    layout = exporting.by_split if by_split else exporting.by_source
    emptied = list[str]()
    if folder.is_dir():
        names = {name for name, _ in layout(db, project, selection)}
        if not (by_split or selection.part()):
            emptied = _to_empty(db, project, selection, folder, names)
        if not force:
            _refuse_to_lose(db, project, selection, (folder / name for name in sorted([*names, *emptied])))
    for name, parts in chain(layout(db, project, selection), ((name, []) for name in emptied)):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft, draft.open("wb") as file:
            file.writelines(map(str.encode, parts))
        yield path
