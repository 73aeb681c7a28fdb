"""A teacher labels raw posts, with its doubts, for a smaller model to learn from (Hinton et al. 2015)."""

import hashlib
import random
import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from treecreeper.parser.encoders.encoder import pieces_of
from treecreeper.parser.graph.prediction import WINDOW
from treecreeper.parser.graph.targets import CHOICES, Targets, TargetWriter
from treecreeper.parser.model import Model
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
        "url": any(address.lastgroup == "url" for address in addresses(text)),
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
        parts = ["RT @USER1:"] * ("retweet" in add) + [post]
        parts += [chance.choice(emoji)] if emoji and "emoji" in add else []
        dressed.append(" ".join(parts + ["URL1"] * ("url" in add)))
    return dressed


def _soften(targets: Targets, doubt: Probabilities, vocabulary: Vocabulary) -> None:
    """Replace the teacher's best heads, relations and tags by its best few, as far as the student knows them."""
    rows = np.arange(len(targets))[:, None]

    def translate(names: list[str], known: list[str]) -> np.ndarray[tuple[int], np.dtype[np.int64]]:
        return np.array([known.index(name) if name in known else -1 for name in names])

    heads = np.argsort(-doubt.arcs)[:, :CHOICES]
    count, shares = heads.shape[1], doubt.arcs[rows, heads]
    shares /= shares.sum(axis=1, keepdims=True)
    relations = translate(doubt.relation_names, vocabulary.deprel).take(doubt.relation_ids[rows, heads], mode="clip")
    targets["head"][:, :count], targets["head_weight"][:, :count] = heads, shares
    targets["deprel"][:, :count] = relations.clip(0)
    targets["deprel_weight"][:, :count] = (
        (shares * (heads > 0))[..., None] * doubt.relations[rows, heads] * (relations > 0)
    )
    if doubt.tag_names:
        best = np.argsort(-doubt.tags)[:, :CHOICES]
        tags = translate(doubt.tag_names, vocabulary.upos)[best]
        targets["upos"][:, : best.shape[1]] = tags.clip(0)
        targets["upos_weight"][:, : best.shape[1]] = doubt.tags[rows, best] * (tags >= 0)


def _label_shard(teacher: Model, student: Model, posts: Sequence[str], path: Path) -> None:
    trees = student.tokenize(posts)
    doubts = teacher.predictor.fill(trees, single_root=student.card.single_root, doubts=True)
    writer, treebank = TargetWriter(student.vocabulary), Treebank("teacher", trees)
    pieces, rows = [], [writer.certain(Tree([]), treebank)]
    for tree, doubt in zip(trees, doubts, strict=True):
        if len(tree.words) <= WINDOW:
            pieces.append("\t".join(pieces_of(tree)))
            rows.append(writer.certain(tree, treebank))
            # A transition parser has no doubts, and teaches its best tree.
            if doubt:
                _soften(rows[-1], doubt, student.vocabulary)
    with path.with_suffix(".part").open("wb") as file:
        np.savez(file, pieces=np.frombuffer("\n".join(pieces).encode(), np.uint8), targets=np.concatenate(rows))
    path.with_suffix(".part").replace(path)


def label(
    teacher: Model, student: Model, posts: Sequence[str], cache: Path, report: Report
) -> list[tuple[list[str], Targets]]:
    """Each post's pieces and targets. Shards are kept in `cache`, so a run that starts again labels none twice."""
    lessons = []
    models = teacher.card.model_dump_json() + student.vocabulary.model_dump_json()
    for start in range(0, len(posts), _SHARD):
        report(Progress("teacher", start, len(posts)))
        shard = posts[start : start + _SHARD]
        key = hashlib.sha256("\n".join([models, *shard]).encode()).hexdigest()[:16]
        if not (path := cache / f"labels-{key}.npz").exists():
            _label_shard(teacher, student, shard, path)
        with np.load(path) as stored:
            lines, targets = stored["pieces"].tobytes().decode().split("\n"), stored["targets"]
        sentences = [line.split("\t") for line in lines if line]
        ranges = pairwise(accumulate(map(len, sentences), initial=0))
        lessons += [(pieces, targets[first:last]) for pieces, (first, last) in zip(sentences, ranges, strict=True)]
    return lessons
