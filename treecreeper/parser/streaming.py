"""Parses any number of posts in flat memory, on all cores, in the order given."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from more_itertools import chunked

import treecreeper
from treecreeper.errors import UserError
from treecreeper.process import tune_for_parsing
from treecreeper.ud import conllu
from treecreeper.ud.conventions.scheme import Scheme
from treecreeper.ud.editing.roots import in_form
from treecreeper.ud.text import in_lines, is_storable
from treecreeper.ud.tree import Tree

if TYPE_CHECKING:
    from concurrent.futures import Future

    from treecreeper.parser.pipeline import Pipeline

Item = TypeVar("Item")
Result = TypeVar("Result")
# Each batch has a fixed cost, and a large chunk makes full batches of every length.
_CHUNK = 4000
# Starting a worker takes as long as parsing this many chunks.
_CHUNKS_BEFORE_WORKERS = 1


def tokenize_posts(model: "Pipeline", posts: Iterable[tuple[int | str, str]]) -> list[Tree]:
    """A tree for each text that is not blank, with the post's name as its `sent_id`."""
    named = [(name, lines) for name, text in posts if (lines := in_lines(text))]
    for name, lines in named:
        if not is_storable(lines):
            raise UserError(f"Post {name} holds a NUL or half of a surrogate pair.")
    trees = model.tokenize([lines for _, lines in named])
    for (name, _), tree in zip(named, trees, strict=True):
        tree.comments.insert(0, f"# sent_id = {name}")
    return trees


def _written(trees: Iterable[Tree], *, split: bool) -> str:
    return "".join(conllu.write(block) for tree in trees for block in in_form(tree, "split" if split else "keep"))


def write_posts(model: "Pipeline", posts: list[tuple[int | str, str]], *, split: bool = False) -> str:
    return _written(model.annotate(tokenize_posts(model, posts)), split=split)


def write_tokenized(model: "Pipeline", trees: list[Tree], *, split: bool = False) -> str:
    return _written(
        model.annotate([tree.without_annotation(model.vocabulary.attribute_names) for tree in trees]), split=split
    )


@cache
def _worker_model(folder: Path) -> "Pipeline":
    return treecreeper.load(folder)


def _in_worker(
    folder: Path, scheme: Scheme | None, work: Callable[["Pipeline", list[Item]], Result], chunk: list[Item]
) -> Result:
    model = _worker_model(folder)
    model.scheme = scheme
    with model.using_threads(1):
        return work(model, chunk)


def run(
    model: "Pipeline", work: Callable[["Pipeline", list[Item]], Result], items: Iterable[Item], threads: int | None
) -> Iterator[Result]:
    """Apply `work` to chunks of the items."""
    chunks = chunked(items, _CHUNK)
    workers = threads or os.cpu_count() or 1
    shared = model.wants_processes and workers > 1 and model.folder is not None
    for chunk in islice(chunks, _CHUNKS_BEFORE_WORKERS if shared else None):
        with model.using_threads(threads):
            result = work(model, chunk)
        yield result
    pending: deque[Future[Result]] = deque()
    for chunk in chunks:
        # Unlike multiprocessing's workers, these do not run the caller's script again.
        from loky import get_reusable_executor

        pool = get_reusable_executor(workers, initializer=tune_for_parsing)
        pending.append(pool.submit(_in_worker, model.folder, model.scheme, work, chunk))
        if len(pending) > 2 * workers:
            yield pending.popleft().result()
    yield from (future.result() for future in pending)
