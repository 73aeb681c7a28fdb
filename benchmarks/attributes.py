"""How well `fast` learns MISC attributes: Arabizi's languages and entities, and Tweebank's entities."""

import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from benchmarks.parts.harness import TWEEBANK_DEV, TWEEBANK_TRAIN, Figures, arguments, corpus
from treecreeper.parser.card import BUNDLED, read_card
from treecreeper.parser.recipe import load_recipe
from treecreeper.parser.training import evaluation
from treecreeper.parser.training.plan import Plan
from treecreeper.parser.training.stages import train
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud.attributes import OUTSIDE, Attribute
from treecreeper.ud.conllu import read_file
from treecreeper.ud.scoring.scores import score
from treecreeper.ud.tree import Tree

LANGUAGE = Attribute(name="LangO", values=["ar_dz", "fr", "ar_msa", "msa", "en", "es", "de", "it", "pt"])
ARABIZI_ENTITIES = Attribute(
    name="ner", kind="spans", values=["PER", "PERderiv", "PERderivA", "LOC", "ORG", "COMP", "OTH"]
)
TWEEBANK_ENTITIES = Attribute(name="ner", kind="spans", values=["PER", "LOC", "ORG", "MISC"])
_QUICK_TREES = 100


def with_entities(treebank: str, entities: str) -> Treebank:
    """The BIO file has the treebank's tweets in another order, so they are matched by their words."""
    blocks = corpus(entities).read_text(encoding="utf-8").split("\n\n")
    rows = ([line.split("\t") for line in block.split("\n") if "\t" in line] for block in blocks)
    tags = {tuple(row[0] for row in tweet): [row[-1] for row in tweet] for tweet in rows}
    trees = read_file(corpus(treebank))
    for tree in trees:
        for word, tag in zip(tree.words, tags[tuple(word.form for word in tree.words)], strict=True):
            TWEEBANK_ENTITIES.set_value(word, tag)
    return Treebank(Path(treebank).name, trees)


def arabizi() -> Plan:
    own, dev = (Treebank(part, read_file(corpus(f"arabizi/qaf_arabizi-ud-{part}.conllu"))) for part in ("train", "dev"))
    recipe = load_recipe("fast")
    brief = {
        "schedule": recipe.schedule.model_copy(update={"epochs": 20, "batch_words": 500}),
        "tokenizer_schedule": recipe.tokenizer_schedule.model_copy(update={"epochs": 8}),
    }
    return Plan(
        recipe.model_copy(update=brief), [own], dev, "qaf", single_root=True, attributes=[LANGUAGE, ARABIZI_ENTITIES]
    )


def tweebank() -> Plan:
    own = with_entities(TWEEBANK_TRAIN, "tweebank-ner/train.bio")
    dev = with_entities(TWEEBANK_DEV, "tweebank-ner/dev.bio")
    return Plan(read_card(BUNDLED).recipe, [own], dev, base=BUNDLED, attributes=[TWEEBANK_ENTITIES])


def by_form(attribute: Attribute, plan: Plan, dev: list[Tree]) -> float | None:
    """The baseline: each word gets the value that its form has most often, or else the commonest of all."""
    values: dict[str, Counter[str]] = defaultdict(Counter)
    for word in (word for tree in plan.treebanks[0].trees for word in tree.words):
        for key in (word.form.lower(), ""):
            values[key][attribute.value(word) or OUTSIDE] += 1
    guesses = [tree.copy() for tree in dev]
    for word in (word for tree in guesses for word in tree.words):
        value = values.get(word.form.lower(), values[""]).most_common(1)[0][0]
        attribute.set_value(word, None if value == OUTSIDE else value)
    return score(dev, guesses, [attribute]).percentages()[attribute.name]


def measure(figures: Figures, name: str, plan: Plan, *, quick: bool) -> None:
    assert plan.dev
    if quick:
        few = Treebank(name, plan.treebanks[0].trees[:_QUICK_TREES])
        plan = replace(plan, treebanks=[few], dev=Treebank("dev", plan.dev.trees[:_QUICK_TREES]))
    assert plan.dev
    start = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        scores = train(plan, Path(folder)).card.scores
    figures.add(f"{name}: training, processor seconds", time.process_time() - start)
    figures.add(f"{name}: LAS from raw text", scores[evaluation.RAW_TEXT]["las"])
    for attribute in plan.attributes:
        baseline = by_form(attribute, plan, list(plan.dev.trees))
        figures.add(f"{name}: {attribute.name} F1, commonest value of the form", baseline)
        found = scores[evaluation.GOLD_TOKENS][attribute.name]
        figures.add(f"{name}: {attribute.name} F1 from gold tokens", found, least=None if quick else baseline)
        figures.add(f"{name}: {attribute.name} F1 from raw text", scores[evaluation.RAW_TEXT][attribute.name])


def main() -> None:
    quick = arguments(__doc__).parse_args().quick
    figures = Figures()
    measure(figures, "Tweebank dev", tweebank(), quick=quick)
    measure(figures, "Arabizi dev", arabizi(), quick=quick)
    figures.exit()


if __name__ == "__main__":
    main()
