"""Gives a text-free release its text back, from the original posts."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from treecreeper.annotator.sources import archives
from treecreeper.annotator.sources.formats import read_posts
from treecreeper.annotator.sources.pseudonyms import without_addresses
from treecreeper.annotator.sources.reading import FileReading
from treecreeper.annotator.store.fields import safe_name
from treecreeper.errors import UserError
from treecreeper.ud import conllu
from treecreeper.ud.sealing import SOURCE, unseal
from treecreeper.ud.text import decode_lines

# Both as `sha256sum` writes them: of the release's files, and of the treebank files once they have their text.
CHECKSUMS, RESTORED = "checksums.sha256", "restored.sha256"


def read_checksums(path: Path) -> dict[str, str]:
    with path.open("rb") as stream:
        pairs = [line.strip().partition("  ") for line in decode_lines(stream, path.name) if line.strip()]
    return {safe_name(name): digest for digest, _, name in pairs}


def restore(folder: Path, sources: Sequence[archives.Source], out: Path) -> tuple[int, list[str]]:
    """Returns the number of sentences written, and the ids of the posts that are missing or have another text."""
    if not (folder / RESTORED).is_file():
        raise UserError(f"{folder} is not a text-free release: it has no {RESTORED}.")
    if out.exists() and any(out.iterdir()):
        raise UserError(f"{out} is not empty. Name another folder.")
    sums = read_checksums(folder / RESTORED)
    files = {name: conllu.read_file(folder / name) for name in sums}
    wanted, texts = {tree.comment(SOURCE) for trees in files.values() for tree in trees}, defaultdict(list)
    for name, stream in archives.unpack(sources):
        for post in read_posts(name, stream, FileReading()):
            if post.source_id in wanted:
                texts[post.source_id].append(without_addresses(post.text, post.handles))
    count, missing = 0, dict[str, None]()
    for name, trees in files.items():
        blocks = [
            next(filter(None, (unseal(tree, text) for text in texts[tree.comment(SOURCE)])), "") for tree in trees
        ]
        missing |= {str(tree.comment(SOURCE)): None for tree, block in zip(trees, blocks, strict=True) if not block}
        restored = "".join(blocks).encode()
        if all(blocks) and hashlib.sha256(restored).hexdigest() != sums[name]:
            raise UserError(f"{name} does not have its checksum once restored. The release's files have been changed.")
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(restored)
        count += sum(map(bool, blocks))
    return count, list(missing)
