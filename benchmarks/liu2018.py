"""Repeats Tables 3 to 7 and Figure 5 of Liu et al. 2018 on Tweebank dev. Run it again to resume.

The figures in the "Paper" columns are quoted, and are on the test set. See docs/liu2018.md.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import torch

from benchmarks.parts.harness import CACHE, Figures, arguments
from benchmarks.parts.liu2018_experiments import Experiments, Parsing
from benchmarks.parts.liu2018_report import Cell, Tables, draw_alpha_curve
from benchmarks.parts.liu2018_setup import Setup

MEMBERS, SEEDS = 20, 3
# The inner points of the curve. Each has one seed.
ALPHAS = (0.3, 0.6, 0.9)
PUBLISHED_CURVE = {0: 75.7, 0.9: 77.8, 1: 77.6}
# A name, the figure, and the least that it should be.
Target = tuple[str, float, float]


def tokenizers(lab: Experiments, tables: Tables) -> list[Target]:
    ours = {names: lab.own_tokenizer(*names) for names in [("EWT",), ("Tweebank",), ("Tweebank", "EWT")]}
    f1 = {name: lab.f1(lab.tokens(each), "tokens") for name, each in [*lab.rival_tokenizers.items(), *ours.items()]}
    rows: list[list[Cell]] = [
        ["Stanford CoreNLP (quoted only)", None, 97.3],
        ["Twokenizer", f1["Twokenizer"], 94.6],
        ["UDPipe", f1["UDPipe"], 97.4],
        ["bi-LSTM, trained on EWT", f1["EWT",], None],
        ["bi-LSTM, trained on Tweebank", f1["Tweebank",], None],
        ["bi-LSTM, trained on both", f1["Tweebank", "EWT"], 98.3],
    ]
    tables.add("Table 3: tokenizers", ["System", "F1", "Paper"], rows)
    return [("Tokenizer F1", f1["Tweebank", "EWT"], 98.0)]


def taggers(lab: Experiments, tables: Tables) -> list[Target]:
    greedy, crf, neural = (
        lab.f1(lab.tagged(lab.gold_tokens(), tagger), "upos") for tagger in (lab.greedy(), lab.crf, lab.neural())
    )
    rows: list[list[Cell]] = [
        ["Stanford CoreNLP (quoted only)", None, 90.6],
        ["Clusters, greedy", greedy, 93.7],
        ["Clusters, CRF", crf, 94.6],
        ["Character CNN, bi-LSTM, CRF", neural, 92.5],
    ]
    tables.add("Table 4: taggers, on gold tokens", ["System", "Accuracy", "Paper"], rows)
    rows = [
        ["Stanford CoreNLP (quoted only)", None, 92.3],
        *([name, lab.f1(lab.tagged(lab.tokens(each)), "upos"), None] for name, each in lab.rival_tokenizers.items()),
        ["bi-LSTM", lab.f1(lab.tagged(lab.tokens(lab.own_tokenizer("Tweebank", "EWT"))), "upos"), 93.3],
    ]
    tables.add("Table 5: the CRF tagger, on automatic tokens", ["Tokenizer", "F1", "Paper"], rows)
    return [("CRF tagger accuracy", crf, 93.5)]


def parsers(lab: Experiments, tables: Tables) -> list[Target]:
    baseline, ensemble, graph = lab.baseline(), lab.ensemble(), lab.graph()
    explored = lab.students(lab.seeds, explore=True)
    # With an alpha of 0 the teacher has no say, which shows what the students' schedule gains by itself.
    inner = {alpha: lab.students(1, alpha=alpha) for alpha in (ALPHAS[-1:] if lab.setup.quick else ALPHAS)}
    by_alpha = {0: lab.students(lab.seeds, alpha=0), **inner, 1: lab.students(lab.seeds, alpha=1)}

    def row(name: str, found: Parsing, *published: Cell) -> list[Cell]:
        return [name, found.uas, found.las, lab.words_a_second(found.parser) / 1000, *published]

    rows: list[list[Cell]] = [
        ["Kong et al. 2014 (quoted only)", None, None, None, 81.4, 76.9, 0.3],
        row("Graph parser, for Dozat et al. 2017", graph, 81.8, 77.7, 1.7),
        row("Stack-LSTM baseline", baseline, 80.2, 75.7, 2.3),
        row(f"Ensemble ({lab.members})", ensemble, 83.4, 79.4, 0.2),
        row("The students' schedule, α = 0", by_alpha[0], None, None, None),
        row("Distillation, α = 1.0", by_alpha[1], 81.8, 77.6, 2.3),
        row("Distillation, α = 0.9", by_alpha[0.9], 82.0, 77.8, 2.3),
        row("Distillation with exploration", explored, 82.1, 77.9, 2.3),
    ]
    header = ["System", "UAS", "LAS", "Kt/s", "Paper UAS", "Paper LAS", "Paper Kt/s"]
    tables.add("Table 6: parsers, on gold tokens and automatic tags", header, rows)
    pipelines(lab, tables, explored, graph)
    alpha_curve(lab, tables, {alpha: found.las for alpha, found in by_alpha.items()})
    distillation_gain = mean(explored.las) - mean(by_alpha[0].las)
    return [
        ("Baseline LAS, mean of the members", mean(baseline.las), 74.8),
        ("Ensemble LAS above that mean", ensemble.las[0] - mean(baseline.las), 3),
        ("Distillation with exploration, LAS above the same schedule alone", distillation_gain, 2),
        ("Its words a second, tagger included", lab.words_a_second(explored.parser, with_tagger=True), 10_000),
    ]


def pipelines(lab: Experiments, tables: Tables, distilled: Parsing, graph: Parsing) -> None:
    ours = lab.parsed(lab.tokens(lab.own_tokenizer("Tweebank", "EWT")), distilled.parser)
    rival = lab.parsed(lab.tokens(lab.rival_tokenizers["UDPipe"]), graph.parser)
    stages = [("Tokenization", "tokens", 98.3, 97.3), ("Tagging", "upos", 93.3, 92.2), ("LAS", "las", 74.0, 71.4)]
    tables.add(
        "Table 7: whole pipelines, F1 from raw text",
        ["Stage", "bi-LSTM, CRF, distilled", "UDPipe, CRF, graph", "Paper", "Paper: CoreNLP, CRF, Dozat"],
        [[name, lab.f1(ours, metric), lab.f1(rival, metric), *published] for name, metric, *published in stages],
    )


def alpha_curve(lab: Experiments, tables: Tables, curve: dict[float, list[float]]) -> None:
    rows: list[list[Cell]] = [[f"{alpha:g}", las, PUBLISHED_CURVE.get(alpha)] for alpha, las in curve.items()]
    tables.add("Figure 5: the effect of α", ["α", "LAS", "Paper"], rows)
    draw_alpha_curve(curve, PUBLISHED_CURVE, lab.setup.folder / "alpha.svg")


def reproduce(lab: Experiments) -> Sequence[Target]:
    tables = Tables(lab.setup.folder / "tables.md")
    banks = [[bank.name, f"{len(bank.trees):,}", f"{bank.words:,}"] for bank in lab.setup.bare.treebanks]
    tables.add("Training data", ["Treebank", "Trees", "Words"], banks)
    return [target for part in (tokenizers, taggers, parsers) for target in part(lab, tables)]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--folder", type=Path, default=CACHE / "liu2018", help="for the checkpoints and the results")
    parser.add_argument("--full", action="store_true", help="all of EWT in every epoch, in place of a fifth")
    parser.add_argument("--member", type=int, choices=range(1, MEMBERS + 1), metavar="N", help="train only this one")
    given, figures = parser.parse_args(), Figures()
    torch.set_num_threads(1)
    if given.quick:
        # In a new folder, so that every stage runs. Its scores mean nothing, and have no targets.
        with tempfile.TemporaryDirectory() as folder:
            reproduce(Experiments(Setup(Path(folder), quick=True, full=False), members=2, seeds=1))
        return
    given.folder.mkdir(parents=True, exist_ok=True)
    lab = Experiments(Setup(given.folder, quick=False, full=given.full), MEMBERS, SEEDS)
    if given.member:
        lab.train_member(given.member)
        return
    for name, value, least in reproduce(lab):
        figures.add(name, value, least=least)
    print(f"tables.md and alpha.svg are in {given.folder}.")
    figures.exit()


if __name__ == "__main__":
    main()
