"""Finds the trees of the same tweet in several annotators' files."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from treecreeper.errors import UserError
from treecreeper.ud.attributes import Attribute
from treecreeper.ud.scoring.agreement import Panel
from treecreeper.ud.scoring.comparison import compare
from treecreeper.ud.synthetic import refuse_synthetic
from treecreeper.ud.tree import Tree, squeeze


def pair_files(files: Mapping[str, Sequence[Tree]], attributes: Sequence[Attribute] = ()) -> list[Panel]:
    """Trees are matched in order where that pairs the same texts or ids are lacking, else by id and occurrence."""
    for name, trees in files.items():
        refuse_synthetic(name, trees, "for agreement")
    texts = {tuple(squeeze(tree.spelling()) for tree in trees) for trees in files.values()}
    by_id = len(texts) > 1 and all(tree.source_id for trees in files.values() for tree in trees)
    if not by_id and len({len(trees) for trees in files.values()}) > 1:
        counts = ", ".join(f"{name} has {len(trees)}" for name, trees in files.items())
        raise UserError(f"Files without ids are compared in order, so they need as many trees each: {counts}.")
    tweets: dict[tuple[str, int], dict[str, Tree]] = defaultdict(dict)
    for name, trees in files.items():
        seen: dict[str, int] = defaultdict(int)
        for position, tree in enumerate(trees, 1):
            key = (by_id and tree.source_id) or f"number {position}"
            seen[key] += 1
            tweets[key, seen[key]][name] = tree
    panels = []
    for index, ((key, _), rivals) in enumerate(tweets.items()):
        if len({squeeze(tree.spelling()) for tree in rivals.values()}) > 1:
            raise UserError(f"The tree {key} does not spell the same text in {' and '.join(rivals)}.")
        if len(rivals) > 1:
            coded = compare(list(rivals.values()), attributes)
            panels.append(Panel(index, dict(zip(rivals, coded, strict=True)), rivals))
    return panels
