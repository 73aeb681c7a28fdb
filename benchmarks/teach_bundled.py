"""Trains an `accurate` model under each of the two conventions, and lets it teach the bundled model of the same one.

It starts from the two models that train_bundled.py has made. Run it again to resume.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.parts import bundled_teachers, harness
from benchmarks.parts.bundled_training import SEED, Data, print_epochs, save_scored, source, without_lemmas
from benchmarks.parts.todays_ud import LONG_POSTS, SHORT_POSTS, as_posts, with_other_stops
from treecreeper.parser import hardware
from treecreeper.parser.card import CARD, Source
from treecreeper.parser.graph.targets import Example
from treecreeper.parser.model import Model
from treecreeper.parser.optimization.loop import Dataset, Trainer
from treecreeper.parser.recipe import Schedule
from treecreeper.parser.training import distillation
from treecreeper.parser.training.stages import gold_examples, labelled_examples
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud.tree import Tree

_LABELLED_POSTS = {"en-ud": 56_000, "en-fast": 120_000}
# Treebanks lack them, and people type them.
_DOUBLE_CONTRACTIONS = {f"{first}'ve": ["", first, "'ve"] for first in ("'d", "n't", "'ll")}
_UD = Schedule(words=9_000_000, epochs=30, batch_words=2000, rate=0.002, weight_decay=0.03, auxiliary_share=0.3)
_TWEEBANK = Schedule(words=14_000_000, epochs=30, batch_words=2000, rate=0.002, main_repeats=3, auxiliary_share=0.3)

# Averaging with the start (Wortsman et al. 2022) keeps its score on tweets, and most of the gain on long posts.
_SHARE_OF_START = 0.3


def _examples(student: Model, trees: list[Tree], *, auxiliary: bool = False) -> list[Example]:
    examples = gold_examples(student, Treebank("posts", with_other_stops(trees, SEED)))
    return [replace(each, auxiliary=auxiliary) for each in examples]


def _short_and_long_posts(sentences: Sequence[Tree]) -> list[Tree]:
    return [post for kind in (SHORT_POSTS, LONG_POSTS) for post in as_posts(sentences, SEED, kind)]


def _distil(student: Model, teacher: Model, gold: Dataset[Example], schedule: Schedule, data: Data, out: Path) -> None:
    cache, posts = out.parent / "checkpoints" / out.name, data.raw_posts(_LABELLED_POSTS[out.name])
    cache.mkdir(parents=True, exist_ok=True)
    distilled = labelled_examples(student, distillation.label(teacher, student, posts, cache, print_epochs))
    network, dataset = student.network, replace(gold, distilled=distilled)
    Trainer(cache, SEED, print_epochs).fit("parser", network, network.loss, dataset, schedule, dict)
    card, words = student.card, sum(each.words for each in distilled)
    card.teacher, card.recipe = teacher.card, card.recipe.model_copy(update={"schedule": schedule})
    card.data.append(Source(name="unlabelled posts", role="unlabelled", trees=len(distilled), words=words))


def _student(base: Path, sources: list[Source], **head_settings: float) -> Model:
    model = Model.load(base)
    recipe = model.card.recipe.model_copy(update={"heads": model.card.recipe.heads.model_copy(update=head_settings)})
    student = Model(
        model.card.model_copy(update={"base": model.card, "recipe": recipe, "data": sources}), model.vocabulary
    )
    student.load_state_dict(model.state_dict())
    # EWT has a full stop as its lemma, unlike GUM and unlike its own three dots.
    student.vocabulary.inflections["PUNCT"].pop("…", None)
    return student.eval()


def teach_ud(base: Path, teacher: Model, transformer: Model, data: Data, out: Path) -> None:
    sources = [source(data.ewt, "main"), source(data.converted, "main"), source(data.gum, "auxiliary")]
    student, tweets = _student(base, sources, morphology=1.0), bundled_teachers.completed(transformer, data.converted)
    student.vocabulary.expansions |= _DOUBLE_CONTRACTIONS
    own = _examples(student, [*_short_and_long_posts(data.ewt.trees), *tweets * 2])
    gold = Dataset(own, _examples(student, _short_and_long_posts(data.gum.trees), auxiliary=True))
    _distil(student, teacher, gold, _UD, data, out)
    data.calibrate_for_ud(student)
    save_scored(student, data.ewt_dev, out, compact=True)


def teach_tweebank(base: Path, teacher: Model, transformer: Model, data: Data, out: Path) -> None:
    tweets, older_ewt = bundled_teachers.with_true_lemmas(transformer, data), data.kept(harness.EWT_TRAIN)
    student = _student(base, [source(tweets, "main"), source(older_ewt, "auxiliary")])
    others = _examples(student, _short_and_long_posts(without_lemmas(older_ewt.trees)), auxiliary=True)
    _distil(student, teacher, Dataset(_examples(student, [*tweets.trees]), others), _TWEEBANK, data, out)
    start = Model.load(base).network.state_dict()
    for name, weights in student.network.state_dict().items():
        weights.lerp_(start[name].to(weights), _SHARE_OF_START)
    data.calibrate_for_tweebank(student)
    save_scored(student, data.tweebank_dev, out)


# For each bundled model: its teacher's folder, how that is made, and how it teaches.
_STEPS = {
    "en-fast": ("accurate", bundled_teachers.tweebank_teacher, teach_tweebank),
    "en-ud": ("accurate-ud", bundled_teachers.ud_teacher, teach_ud),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=Path, help="the folder of the two models to start from")
    parser.add_argument("out", type=Path, help="a folder for the teachers, the new models and their checkpoints")
    parser.add_argument("--only", choices=_STEPS, help="once the transformer is trained, each can take a core")
    options, data = parser.parse_args(), Data()
    out = options.out
    with hardware.threads(1):
        if not (out / "transformer" / CARD).exists():
            bundled_teachers.train_transformer(data, out / "transformer")
        transformer = Model.load(out / "transformer")
        for name in [options.only] if options.only else _STEPS:
            teacher, make_teacher, teach = _STEPS[name]
            if not (out / teacher / CARD).exists():
                make_teacher(transformer, Model.load(options.students / name), data, out / teacher)
            if not (out / name / CARD).exists():
                teach(options.students / name, Model.load(out / teacher), transformer, data, out / name)


if __name__ == "__main__":
    main()
