"""Our tokenizer beside UDPipe 1's, on scripts that are unlike English. Both learn from the same train file."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.parts.harness import CACHE, Figures, corpus
from benchmarks.parts.rival_tokenizers import Tokenize, udpipe_tokenizer
from treecreeper.parser import hardware
from treecreeper.parser.recipe import load_recipe
from treecreeper.parser.training.automatic import PRETRAINED, SMALL
from treecreeper.parser.training.plan import Plan
from treecreeper.parser.training.stages import Run
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud import conllu
from treecreeper.ud.scoring.scores import score
from treecreeper.ud.tree import Tree

TREEBANKS = {"Chinese": "zh_gsd", "Hebrew": "he_htb", "Vietnamese": "vi_vtb"}
# UDPipe's own default, so that the rival is fully trained.
UDPIPE_EPOCHS = 100


def _own_tokenizer(trees: Sequence[Tree], language: str) -> Tokenize:
    """The first stage of the default training. The parser beside it stays untrained, so the small one will do."""
    default = load_recipe(PRETRAINED)
    parts = {"tokenizer": default.tokenizer, "tokenizer_schedule": default.tokenizer_schedule}
    plan = Plan(load_recipe(SMALL).model_copy(update=parts), [Treebank("train", trees)], language=language)
    with tempfile.TemporaryDirectory() as checkpoints, hardware.threads(1):
        (run := Run(plan, Path(checkpoints))).fit_tokenizer()
    return run.model.eval().tokenize


def _word_f1(tokenize: Tokenize, gold: Sequence[Tree]) -> float:
    return score(gold, tokenize([tree.text for tree in gold])).counts["words"].f1 or 0


def compare_tokenizers(figures: Figures, udpipe_epochs: int = UDPIPE_EPOCHS) -> None:
    (folder := CACHE / "scripts").mkdir(parents=True, exist_ok=True)
    for title, name in TREEBANKS.items():
        train, dev = (conllu.read_file(corpus(f"scripts/{name}-{split}.conllu")) for split in ("train", "dev"))
        rival = _word_f1(udpipe_tokenizer(train, udpipe_epochs, folder), dev)
        figures.add(f"{title}: words F1 of UDPipe 1", rival)
        ours = _word_f1(_own_tokenizer(train, name.partition("_")[0]), dev)
        # A tie is no win.
        figures.add(f"{title}: words F1", ours, least=round(rival + 0.01, 2))
