"""The model that a training run begins with: its card, labels and lexicon, and the weights of a model to fine-tune."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

import torch

from treecreeper.errors import UserError
from treecreeper.parser.card import Card, Source, read_card
from treecreeper.parser.encoders.lexicon import Lexicon
from treecreeper.parser.graph.network import Network
from treecreeper.parser.model import Model
from treecreeper.parser.recipe import Recipe
from treecreeper.parser.tokenizing.examples import fitted_to
from treecreeper.parser.training.plan import Plan
from treecreeper.parser.transitions.pseudo_projective import encode
from treecreeper.parser.vocabulary import Label, Treebank, Vocabulary
from treecreeper.ud.analysis.word_order import count_orders
from treecreeper.ud.synthetic import is_synthetic
from treecreeper.ud.tree import BLANK, Tree

_EXAMPLES_READ = 30
# At the usual rate of fine-tuning, a new label never parts from the one that it starts as.
_NEW_LABEL_RATE = 0.008


def initial_model(plan: Plan, teacher: Model | None) -> Model:
    base = Model.load(plan.base) if plan.base else None
    # A transition parser numbers its actions by its relations, so a student starts from its teacher's.
    parent = base or (teacher if plan.distils_transitions else None)
    vocabulary = (parent.vocabulary if parent else Vocabulary()).extended(plan.treebanks, xpos=plan.xpos)
    if (base.card.recipe if base else plan.recipe).heads:
        vocabulary.learn_attributes(plan.attributes, plan.treebanks)
    vocabulary.remember(teacher.vocabulary.trained_on if teacher else [])
    if teacher and plan.distils_transitions and vocabulary.deprel != teacher.vocabulary.deprel:
        odd = ", ".join(sorted({*vocabulary.deprel} ^ {*teacher.vocabulary.deprel})) or "their order"
        raise UserError(f"Teacher and student differ in their relations ({odd}). Train the teacher on the same data.")
    if (base.card.recipe if base else plan.recipe).is_pseudo_projective:
        labels = {word.deprel for bank in plan.treebanks for tree in bank.trees for word in encode(tree).words}
        vocabulary.lifted = list(dict.fromkeys([*vocabulary.lifted, *vocabulary.deprel, *sorted(labels - {BLANK})]))
    lexicon = (parent.lexicon if parent else Lexicon()).with_files(plan.clusters, plan.vectors)
    torch.manual_seed(plan.seed)
    model = Model(_card(plan, teacher), vocabulary, plan.base, lexicon)
    if base:
        _inherit(model, base)
        _start_new_labels(model, base, plan.treebanks)
        if _chief_labels(vocabulary) != _chief_labels(base.vocabulary):
            model.card.recipe = _for_new_labels(model.card.recipe)
    if start := base.partner if base else plan.partner and Model.load(plan.partner):
        partner = Model(start.card, start.vocabulary.extended(plan.treebanks, xpos=False))
        _inherit(partner, start)
        _start_new_labels(partner, start, plan.treebanks)
        vocabulary.remember(start.vocabulary.trained_on)
        model.join(partner)
    return model


def _chief_labels(vocabulary: Vocabulary) -> list[list[str]]:
    return [vocabulary.deprel, vocabulary.upos, *(known.labels for known in vocabulary.attributes)]


def _inherit(model: Model, base: Model) -> None:
    """Some layers have grown by new labels, whose weights stay as initialised."""
    trained = base.state_dict()
    for name, grown in model.state_dict().items():
        if name in trained:
            grown[tuple(map(slice, trained[name].shape))] = trained[name]


def _for_new_labels(recipe: Recipe) -> Recipe:
    schedule = recipe.fine_tuning
    rate = schedule.label_rate or max(schedule.rate, _NEW_LABEL_RATE)
    return recipe.model_copy(update={"fine_tuning": schedule.model_copy(update={"label_rate": rate})})


@torch.no_grad()
def _start_new_labels(model: Model, base: Model, treebanks: Sequence[Treebank]) -> None:
    """A new relation or tag starts as a copy of the one that the base gives its words most often.

    From random weights, the few steps of fine-tuning would not bring it level with the trained labels.
    """
    if not isinstance(model.network, Network):
        return
    heads = model.network.heads
    layers = {"deprel": heads.relation_output, **heads.tag_outputs}
    for column in ("deprel", "upos"):
        known, labels = base.vocabulary.labels(column), model.vocabulary.labels(column)
        for row, label in enumerate(labels[len(known) :] if known else [], len(known)):
            trees = (tree for treebank in treebanks for tree in treebank.trees)
            examples = [tree for tree in trees if any(getattr(word, column) == label for word in tree.words)]
            if (stand_in := _usual_guess(base, examples[:_EXAMPLES_READ], column, label)) is not None:
                for weights in layers[column].parameters():
                    weights[row] = weights[known.index(stand_in)]


def _usual_guess(base: Model, trees: Sequence[Tree], column: str, label: Label) -> str | None:
    bare = [tree.without_annotation() for tree in trees]
    pairs = [
        pair for tree, guess in zip(trees, bare, strict=True) for pair in zip(tree.words, guess.words, strict=True)
    ]
    for gold, guess in pairs:
        guess.head = gold.head
    base.predictor.fill(bare, single_root=False)
    guesses = Counter(getattr(guess, column) for gold, guess in pairs if getattr(gold, column) == label)
    # The roots' relation has no weights of its own.
    del guesses[base.vocabulary.deprel[0]]
    return next((guess for guess, _ in guesses.most_common() if guess in base.vocabulary.labels(column)), None)


def _sources(plan: Plan, bank: Treebank, role: Literal["main", "auxiliary"]) -> Iterator[Source]:
    """A treebank's real trees, and its synthetic ones."""
    for synthetic, name in ((False, bank.name), (True, f"{bank.name}, scrambled")):
        if trees := [tree for tree in bank.trees if is_synthetic(tree) == synthetic]:
            words, orders = Treebank(name, trees).words, count_orders(trees, plan.clauses, plan.language)
            yield Source(
                name=name, role="synthetic" if synthetic else role, trees=len(trees), words=words, orders=orders
            )


def _recipe(plan: Plan, base: Card | None) -> Recipe:
    if base:
        return base.recipe.model_copy(update={"fine_tuning": plan.fine_tuning or base.recipe.fine_tuning})
    trees = [tree for treebank in plan.treebanks for tree in treebank.trees]
    return plan.recipe.model_copy(update={"tokenizer": fitted_to(plan.recipe.tokenizer, trees)})


def _card(plan: Plan, teacher: Model | None) -> Card:
    base = read_card(plan.base) if plan.base else None
    main, *others = plan.treebanks
    card = Card(
        recipe=_recipe(plan, base),
        language=plan.language,
        single_root=plan.single_root,
        seed=plan.seed,
        members=plan.members,
        data=[*_sources(plan, main, "main"), *(each for bank in others for each in _sources(plan, bank, "auxiliary"))],
        base=base,
        teacher=teacher.card if teacher else None,
    )
    if plan.distils_transitions:
        card.alpha, card.explored = plan.alpha, plan.explore
    if parent := card.base or card.teacher:
        card.licence, card.credits = parent.licence, parent.credits
    card.licence, card.credits = plan.licence or card.licence, [*card.credits, *plan.credits]
    return card
