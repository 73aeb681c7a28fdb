"""spaCy's `efficiency` tagger and parser, trained on the bundled model's gold data. Run this file to train it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import spacy
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from benchmarks.parts.harness import CACHE, EWT_TRAIN, TWEEBANK_DEV, TWEEBANK_TRAIN, corpus
from treecreeper.ud.conllu import read_file
from treecreeper.ud.tree import Tree

# Ten epochs, by which its dev score has levelled off.
_STEPS = 4000


def _tokens(vocab: Vocab, tree: Tree, **annotation: Any) -> Doc:
    forms, spaces = [word.form for word in tree.words], [word.space_after for word in tree.words]
    return Doc(vocab, forms, spaces, **annotation)


def _convert(names: list[str], path: Path) -> str:
    vocab, docs = spacy.blank("en").vocab, DocBin()
    for tree in (tree for name in names for tree in read_file(corpus(name))):
        heads = [word.head - 1 if word.head else index for index, word in enumerate(tree.words)]
        deps = [word.deprel if word.head else "ROOT" for word in tree.words]
        docs.add(_tokens(vocab, tree, tags=[word.upos for word in tree.words], heads=heads, deps=deps))
    docs.to_disk(path)
    return str(path)


def trained(*, quick: bool) -> Path:
    """The model's folder. With `quick` and no full model yet, a few steps serve: they are enough to time it."""
    folder = CACHE / "spacy"
    if quick and not (folder / "done").exists():
        folder = CACHE / "spacy-quick"
    if not (folder / "done").exists():
        folder.mkdir(parents=True, exist_ok=True)
        init_config(lang="en", pipeline=["tagger", "parser"], optimize="efficiency").to_disk(folder / "config.cfg")
        short = folder.name == "spacy-quick"
        overrides: dict[str, object] = {
            "paths.train": _convert([TWEEBANK_TRAIN] if short else [TWEEBANK_TRAIN, EWT_TRAIN], folder / "train.spacy"),
            "paths.dev": _convert([TWEEBANK_DEV], folder / "dev.spacy"),
        }
        train(folder / "config.cfg", folder, overrides=overrides | {"training.max_steps": 200 if short else _STEPS})
        (folder / "done").touch()
    return folder / "model-best"


def to_conllu(nlp: Language, texts: Iterable[str]) -> str:
    return _written(nlp.pipe((" ".join(text.split()) for text in texts), batch_size=256))


def _written(docs: Iterable[Doc]) -> str:
    lines = []
    for doc in docs:
        lines.append(f"# text = {doc.text}")
        for token in doc:
            head, deprel = (0, "root") if token.head.i == token.i else (token.head.i + 1, token.dep_)
            misc = "_" if token.whitespace_ else "SpaceAfter=No"
            lines.append(f"{token.i + 1}\t{token.text}\t_\t{token.tag_}\t_\t_\t{head}\t{deprel}\t_\t{misc}")
        lines.append("")
    return "\n".join([*lines, ""])


def from_gold_tokens(nlp: Language, gold: Iterable[Tree]) -> str:
    return _written(nlp.pipe(_tokens(nlp.vocab, tree) for tree in gold))


if __name__ == "__main__":
    print(trained(quick=False))
