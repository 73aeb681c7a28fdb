"""The teachers of the bundled models: one transformer, under each of the two conventions."""

from dataclasses import replace
from pathlib import Path

from benchmarks.parts import harness
from benchmarks.parts.bundled_training import SEED, Data, print_epochs, relabelled, save_scored, source, without_lemmas
from benchmarks.parts.todays_ud import as_posts
from treecreeper.parser.model import Model
from treecreeper.parser.optimization.loop import Dataset, Trainer
from treecreeper.parser.recipe import PartnerSettings, Schedule, load_recipe
from treecreeper.parser.training.plan import Plan
from treecreeper.parser.training.stages import gold_examples, train
from treecreeper.parser.vocabulary import UNKNOWN_FEATURES, Treebank
from treecreeper.ud.tree import BLANK, Tree

_TO_TWEEBANK = Schedule(
    words=200_000,
    epochs=5,
    batch_words=500,
    rate=0.0006,
    pretrained_rate=0.00008,
    layer_decay=0.9,
    auxiliary_share=0.07,
)
# Less than in the recipe, as a student should not be taught its own mistakes.
_PARTNER_WEIGHT = 1.0


def train_transformer(data: Data, out: Path) -> None:
    """The recipe `accurate`, for four passes. It tokenizes nothing for the student, so its tokenizer learns little."""
    recipe = load_recipe("accurate")
    longer = {"words": 1_300_000, "batch_words": 700, "auxiliary_share": 0.5, "pretrained_rate": 0.0002}
    changes = {
        "schedule": recipe.schedule.model_copy(update=longer),
        "tokenizer_schedule": recipe.tokenizer_schedule.model_copy(update={"words": 100_000, "epochs": 1}),
        "encoder": recipe.encoder.model_copy(update={"dropout": 0.0}),
        "heads": recipe.heads.model_copy(update={"morphology": 1.0, "tag": 512, "dropout": 0.15}),
        "partner": None,
    }
    trees = [*as_posts(data.ewt.trees, SEED), *data.converted.trees]
    main = Treebank("en_ewt-ud-train.conllu and Tweebank, converted", trees)
    gum = Treebank(data.gum.name, as_posts(data.gum.trees, SEED))
    dev = Treebank("ewt dev quarter", data.ewt_dev.trees[::4])
    train(Plan(recipe.model_copy(update=changes), [main, gum], dev), out, print_epochs)


def completed(teacher: Model, tweets: Treebank) -> list[Tree]:
    """Around the gold heads. The teacher's lemma and features are taken only where it agrees on the tag."""
    guesses, trees = [tree.without_annotation() for tree in tweets.trees], [tree.copy() for tree in tweets.trees]
    pairs = [
        pair for tree, guess in zip(trees, guesses, strict=True) for pair in zip(tree.words, guess.words, strict=True)
    ]
    for word, guess in pairs:
        guess.head = word.head
    teacher.predictor.fill(guesses, single_root=False)
    for word, guess in pairs:
        word.deprel = guess.deprel if word.deprel == BLANK else word.deprel
        word.upos = guess.upos if word.upos == BLANK else word.upos
        if word.upos == guess.upos:
            word.lemma = guess.lemma if word.lemma == BLANK else word.lemma
            word.feats = guess.feats if word.feats == UNKNOWN_FEATURES else word.feats
    return trees


def with_true_lemmas(transformer: Model, data: Data) -> Treebank:
    """Tweebank's trees. Their lemmas are model-labelled, or blank."""
    trees = without_lemmas(data.tweebank.trees)
    for tree, converted in zip(trees, completed(transformer, data.converted), strict=True):
        for word, other in zip(tree.words, converted.words, strict=True):
            word.lemma = other.lemma
    return Treebank(data.tweebank.name, trees)


def _with_labels_of(student: Model, transformer: Model, voting: PartnerSettings | None) -> Model:
    """It takes the student's tokenizer too, which has had far more training."""
    changes = {"tokenizer": student.card.recipe.tokenizer, "partner": voting}
    card = transformer.card.model_copy(update={"recipe": transformer.card.recipe.model_copy(update=changes)}, deep=True)
    card.take_terms_of(student.card)
    vocabulary = student.vocabulary.model_copy(deep=True)
    vocabulary.remember(transformer.vocabulary.trained_on)
    return relabelled(transformer, card, vocabulary, tokenizing=student)


def ud_teacher(transformer: Model, student: Model, data: Data, out: Path) -> None:
    """On EWT, the student is too far behind to help as a partner."""
    model = _with_labels_of(student, transformer, None)
    data.calibrate_for_ud(model)
    save_scored(model, data.ewt_dev, out)


def tweebank_teacher(transformer: Model, student: Model, data: Data, out: Path) -> None:
    voting = load_recipe("accurate").partner.model_copy(update={"weight": _PARTNER_WEIGHT})
    model = _with_labels_of(student, transformer, voting)
    tweets, older_ewt = with_true_lemmas(transformer, data), data.kept(harness.EWT_TRAIN)
    model.card.base, model.card.data = transformer.card, [source(tweets, "main"), source(older_ewt, "auxiliary")]
    others = gold_examples(model, Treebank(older_ewt.name, without_lemmas(older_ewt.trees)))
    dataset = Dataset(gold_examples(model, tweets), [replace(each, auxiliary=True) for each in others])
    trainer = Trainer(out.parent / "checkpoints" / out.name, SEED, print_epochs)
    trainer.fit("parser", model.network, model.network.loss, dataset, _TO_TWEEBANK, dict)
    model.join(student)
    data.calibrate_for_tweebank(model)
    save_scored(model, data.tweebank_dev, out)
