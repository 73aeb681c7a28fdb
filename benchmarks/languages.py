"""First models in other languages, trained as the one button on the Models page trains them.

Each run is a project in a home of its own. Scores are on dev, from gold tokens. Start it again to resume it.
"""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.parts.harness import CACHE, Figures, arguments, command, corpus
from benchmarks.parts.script_tokens import UDPIPE_EPOCHS, compare_tokenizers
from treecreeper.parser.card import CARD
from treecreeper.parser.model import Model
from treecreeper.parser.training.evaluation import from_gold_tokens
from treecreeper.ud import conllu
from treecreeper.ud.tree import Tree

FEW, CORES, MOST_MINUTES = 100, 2, 15
QUICK_TREES = 5


@dataclass(frozen=True)
class Language:
    title: str
    code: str
    # Its files, up to `-train.conllu`.
    stem: str
    least_las: float
    least_lemmas: float
    least_las_from_few: float | None
    # Other treebanks of the language, for the run on the whole train file.
    others: tuple[str, ...] = ()


LANGUAGES = {
    "twittiro": Language(
        "TWITTIRO", "it", "twittiro/it_twittiro-ud", 85, 96, 73, ("postwita/it_postwita-ud-train.conllu",)
    ),
    "dantestocks": Language("DANTEStocks", "pt", "dantestocks/pt_dantestocks-ud", 91.5, 96.5, 75),
    "arabizi": Language("Arabizi", "qaf", "arabizi/qaf_arabizi-ud", 67, 56, None),
}
RUNS = [f"{name}-{size}" for size in ("few", "whole") for name in LANGUAGES] + ["twittiro-raw"]
TOKENS = "tokens"


def processor_minutes() -> float:
    """Of all the commands that have ended."""
    times = os.times()
    return (times.children_user + times.children_system) / 60


def make_project(folder: Path, language: Language, train_trees: int | None, dev_trees: int | None) -> None:
    os.environ["TREECREEPER_HOME"] = str(folder / "home")
    if (folder / "imported").exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    command("project", "create", "first", "--scheme", "ud", "--language", language.code)
    for split, count in (("dev", dev_trees), ("train", train_trees)):
        trees = conllu.read_file(corpus(f"{language.stem}-{split}.conllu"))[:count]
        (folder / f"{split}.conllu").write_text("".join(map(conllu.write, trees)), encoding="utf-8")
        command("import", "first", folder / f"{split}.conllu", "--split", split)
    (folder / "imported").touch()


def add_raw_text(folder: Path, language: Language) -> None:
    """The other train tweets, without their trees."""
    if not (folder / "raw imported").exists():
        trees = conllu.read_file(corpus(f"{language.stem}-train.conllu"))[FEW:]
        (folder / "raw.txt").write_text("\n".join(tree.text for tree in trees), encoding="utf-8")
        command("import", "first", folder / "raw.txt", "--split", "train")
        (folder / "raw imported").touch()


def apart(name: str, folder: Path) -> Path:
    """Another treebank without the tweets that mostly repeat one of dev. Training itself drops only copies."""

    def words(tree: Tree) -> set[str]:
        return {word.form.lower() for word in tree.words if word.form.isalpha()}

    dev = [*map(words, conllu.read_file(folder / "dev.conllu"))]
    trees = [(tree, words(tree)) for tree in conllu.read_file(corpus(name))]
    kept = [tree for tree, own in trees if all(2 * len(own & other) <= len(own | other) for other in dev)]
    (path := folder / Path(name).name).write_text("".join(map(conllu.write, kept)), encoding="utf-8")
    print(f"{name}: {len(trees) - len(kept)} trees are too like dev tweets and are left out.")
    return path


def train(folder: Path, *options: object) -> float:
    """Gives the processor minutes, also of starts that were interrupted."""
    spent = folder / "minutes.txt"
    if not (folder / "model" / CARD).exists():
        before = processor_minutes() - (float(spent.read_text()) if spent.exists() else 0)
        try:
            command("train", "--project", "first", "--out", folder / "model", *options)
        finally:
            spent.write_text(str(processor_minutes() - before))
    return float(spent.read_text())


def scores(folder: Path) -> dict[str, float | None]:
    model = Model.load(folder / "model")
    print(f"{folder.name}: the recipe is {model.card.recipe.name}.")
    return from_gold_tokens(model, conllu.read_file(folder / "dev.conllu")).percentages()


def measure(run: str, cache: Path, threads: int, figures: Figures) -> None:
    name, _, size = run.partition("-")
    language, folder, is_few = LANGUAGES[name], cache / run, size != "whole"
    make_project(folder, language, FEW if is_few else None, None)
    if size == "raw":
        add_raw_text(folder, language)
    others = [] if is_few else [word for other in language.others for word in ("--train", apart(other, folder))]
    minutes, found = train(folder, "--threads", threads, *others), scores(folder)
    title = f"{language.title}, {f'first {FEW} trees' if is_few else 'whole train file'}"
    title += " and raw text" if size == "raw" else ""
    least = language.least_las_from_few if is_few else language.least_las
    # The target for few trees allows raw text, so the run that has it is held to it.
    figures.add(
        f"{title}: LAS", found["las_universal"], least=None if size == "few" and f"{name}-raw" in RUNS else least
    )
    figures.add(f"{title}: lemmas", found["lemmas"], least=None if is_few else language.least_lemmas)
    figures.add(f"{title}: UPOS", found["upos"])
    # What one core does in this time, two do no more slowly.
    figures.add(f"{title}: minutes of processor time", minutes, most=MOST_MINUTES * threads if is_few else None)


def smoke(figures: Figures) -> None:
    """The same path on a few trees, as it goes where the hub cannot be reached. The targets do not apply."""
    with tempfile.TemporaryDirectory() as temporary:
        os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(Path(temporary, "hub"))}
        folder = Path(temporary, "quick")
        make_project(folder, LANGUAGES["twittiro"], QUICK_TREES, QUICK_TREES)
        train(folder, "--threads", 1)
        found = scores(folder)
    figures.add(f"TWITTIRO, first {QUICK_TREES} trees, without the hub: LAS", found["las_universal"], least=5)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--run", action="append", choices=[*RUNS, TOKENS], help="only this run; by default all")
    parser.add_argument("--udpipe-epochs", type=int, default=UDPIPE_EPOCHS, help="of the rival tokenizer")
    parser.add_argument("--cache", type=Path, default=CACHE / "languages", help="where the runs are kept")
    parser.add_argument("--threads", type=int, choices=(1, CORES), default=CORES)
    given, figures = parser.parse_args(), Figures()
    if given.quick:
        smoke(figures)
    else:
        for run in given.run or [*RUNS, TOKENS]:
            if run == TOKENS:
                compare_tokenizers(figures, given.udpipe_epochs)
            else:
                measure(run, given.cache, given.threads, figures)
    figures.exit()


if __name__ == "__main__":
    main()
