"""A teacher labels raw posts, with its probabilities, for a smaller model to learn from (Hinton et al. 2015)."""

import random
import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from more_itertools import chunked

from treecreeper.files import replacing
from treecreeper.parser.encoders.pieces import pieces_of
from treecreeper.parser.graph.prediction import WINDOW
from treecreeper.parser.graph.targets import CHOICES, Targets, TargetWriter
from treecreeper.parser.model import Model
from treecreeper.parser.optimization.checkpoints import cache_key
from treecreeper.parser.progress import Progress, Report
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.parser.vocabulary import Treebank, Vocabulary
from treecreeper.ud.text import EMOJI, addresses, one_line
from treecreeper.ud.tree import Tree

_SHARD = 4000
# What is left of an emoji when a corpus has been stripped of them.
_STRAY_SELECTOR = re.compile(r"(?<!\S)[\ufe0f\u200d]+")


def _features(text: str) -> dict[str, bool]:
    return {
        "retweet": text.startswith("RT @"),
        "url": any(address.kind == "url" for address in addresses(text)),
        "emoji": bool(EMOJI.search(text)),
    }


def dress(posts: Sequence[str], gold: Sequence[Tree], seed: int) -> list[str]:
    """Give the posts as many retweet markers, URLs and emoji as the gold tweets have. Public corpora strip them."""
    chance = random.Random(seed)
    emoji = [word.form for tree in gold for word in tree.words if EMOJI.match(word.form)]
    lines = (one_line(_STRAY_SELECTOR.sub(lambda _: chance.choice(emoji or [""]), post)) for post in posts)
    distinct = [line for line in dict.fromkeys(lines) if line]
    wanted, present = [_features(tree.text) for tree in gold], [_features(post) for post in distinct]
    missing = {}
    for name in wanted[0]:
        want, have = (sum(row[name] for row in rows) / max(1, len(rows)) for rows in (wanted, present))
        missing[name] = (want - have) / (1 - have) if want > have else 0
    dressed = []
    for post, has in zip(distinct, present, strict=True):
        add = {name for name, share in missing.items() if chance.random() < share and not has[name]}
        opening = "RT @USER1: " if "retweet" in add else ""
        picture = f" {chance.choice(emoji)}" if emoji and "emoji" in add else ""
        link = " URL1" if "url" in add else ""
        dressed.append(opening + post + picture + link)
    return dressed


def _soften(targets: Targets, probabilities: Probabilities, vocabulary: Vocabulary) -> None:
    """Replace the teacher's best heads, relations and tags by its best few, as far as the student knows them."""
    rows = np.arange(len(targets))[:, None]

    def translate(names: list[str], known: list[str]) -> np.ndarray[tuple[int], np.dtype[np.int64]]:
        return np.array([known.index(name) if name in known else -1 for name in names])

    heads = np.argsort(-probabilities.arcs)[:, :CHOICES]
    count, shares = heads.shape[1], probabilities.arcs[rows, heads]
    shares /= shares.sum(axis=1, keepdims=True)
    known_relations = translate(probabilities.relation_names, vocabulary.deprel)
    relations = known_relations.take(probabilities.relation_ids[rows, heads], mode="clip")
    targets["head"][:, :count], targets["head_weight"][:, :count] = heads, shares
    targets["deprel"][:, :count] = relations.clip(0)
    # Roots, and relations that the student lacks, teach no relation.
    teaches = (heads > 0)[..., None] & (relations > 0)
    targets["deprel_weight"][:, :count] = np.where(teaches, shares[..., None] * probabilities.relations[rows, heads], 0)
    if probabilities.tag_names:
        best = np.argsort(-probabilities.tags)[:, :CHOICES]
        tags = translate(probabilities.tag_names, vocabulary.upos)[best]
        targets["upos"][:, : best.shape[1]] = tags.clip(0)
        targets["upos_weight"][:, : best.shape[1]] = probabilities.tags[rows, best] * (tags >= 0)


def _label_shard(teacher: Model, student: Model, posts: Sequence[str], path: Path) -> None:
    trees = student.tokenize(posts)
    predicted = teacher.predictor.fill(trees, single_root=student.card.single_root, with_probabilities=True)
    writer, treebank = TargetWriter(student.vocabulary), Treebank("teacher", trees)
    pieces, rows = [], [writer.certain(Tree([]), treebank)]
    for tree, probabilities in zip(trees, predicted, strict=True):
        if len(tree.words) <= WINDOW:
            pieces.append("\t".join(pieces_of(tree)))
            rows.append(writer.certain(tree, treebank))
            # A transition parser has no probabilities, and teaches its best tree.
            if probabilities:
                _soften(rows[-1], probabilities, student.vocabulary)
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, pieces=np.frombuffer("\n".join(pieces).encode(), np.uint8), targets=np.concatenate(rows))


def label(
    teacher: Model, student: Model, posts: Sequence[str], cache: Path, report: Report
) -> list[tuple[list[str], Targets]]:
    """Each post's pieces and targets. Shards are kept in `cache`, so a run that starts again labels none twice."""
    examples = []
    models = teacher.card.model_dump_json() + student.vocabulary.model_dump_json()
    for number, shard in enumerate(chunked(posts, _SHARD)):
        report(Progress("teacher", number * _SHARD, len(posts)))
        path = cache / f"labels-{cache_key(models, shard)}.npz"
        if not path.exists():
            _label_shard(teacher, student, shard, path)
        with np.load(path) as stored:
            lines, targets = stored["pieces"].tobytes().decode().split("\n"), stored["targets"]
        sentences = [line.split("\t") for line in lines if line]
        ranges = pairwise(accumulate(map(len, sentences), initial=0))
        examples += [(pieces, targets[first:last]) for pieces, (first, last) in zip(sentences, ranges, strict=True)]
    return examples
