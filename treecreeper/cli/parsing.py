"""The command that parses posts."""

import atexit
import gc
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from treecreeper.cli.common import MODEL, named_scheme, tell
from treecreeper.errors import UserError
from treecreeper.process import tune_for_parsing

if TYPE_CHECKING:
    from treecreeper.annotator.sources.archives import Source
    from treecreeper.ud.tree import Tree

_STANDARD_INPUT = "The input"


def _trees_in(sources: Sequence["Source"], encoding: str) -> Iterator["Tree"]:
    from treecreeper.annotator.sources import archives
    from treecreeper.ud import conllu
    from treecreeper.ud.text import decode_lines

    for name, stream in archives.unpack(sources):
        with archives.explaining_damage(name):
            yield from conllu.read(decode_lines(stream, name, encoding=encoding), name)


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option("--model", type=MODEL, help="A model's folder; by default the bundled English model.")
@click.option("--scheme", help="A scheme's name or file, for the trees to follow. `ud` gives valid UD.")
@click.option("--split", is_flag=True, help="Write each sentence of a post as a block of its own.")
@click.option("--tokenized", is_flag=True, help="The input is CoNLL-U. Its tokens are kept, and the rest predicted.")
@click.option("--lines", "as_lines", is_flag=True, help="Each line is a post, even if it looks like JSON or a table.")
@click.option("--text-column", help="The column or key with the text. A number, for a table without a header.")
@click.option("--id-column", help="The column or key with the id.")
@click.option("--encoding", default="utf-8", show_default=True, help="Of the text files, such as cp1252 or utf-16.")
@click.option("--threads", type=click.IntRange(1, 1024), help="Cores to use; by default all.")
def parse(
    files: tuple[Path, ...],
    model: Path | None,
    scheme: str | None,
    split: bool,
    tokenized: bool,
    threads: int | None,
    **reading: Any,
) -> None:
    """Parse posts into CoNLL-U. They can be in any format that `import` reads."""
    tune_for_parsing()
    # Python's last collections take longer than parsing a post, and this command leaves nothing for them to close.
    atexit.register(gc.freeze)
    import treecreeper
    from treecreeper.annotator.sources.texts import Texts
    from treecreeper.parser import streaming

    sources: list[Source] = [
        (_STANDARD_INPUT, sys.stdin.buffer) if str(file) == "-" else (file.resolve().name, file)
        for file in files or [Path("-")]
    ]
    texts = Texts(sources, **reading)
    followed = named_scheme(scheme) if scheme else None
    if followed and split:
        followed = followed.model_copy(update={"single_root": False})
    loaded = treecreeper.load(model, followed)
    if tokenized:
        trees = _trees_in(sources, texts.encoding)
        blocks = streaming.run(loaded, partial(streaming.write_tokenized, split=split), trees, threads)
    else:
        blocks = streaming.run(loaded, partial(streaming.write_posts, split=split), texts, threads)
    sys.stdout.writelines(blocks)
    tell(*texts.notes())
    if texts.failures:
        raise UserError("\n".join([*texts.failures, "The other posts were parsed."]))


COMMANDS = (parse,)
