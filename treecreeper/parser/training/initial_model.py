"""The model that a training run begins with: its card, labels and lexicon, and the weights of a model to fine-tune."""

from collections.abc import Iterator
from typing import Literal

import torch

from treecreeper.errors import UserError
from treecreeper.parser.card import Card, Source, read_card
from treecreeper.parser.encoders.lexicon import Lexicon
from treecreeper.parser.model import Model
from treecreeper.parser.training.plan import Plan
from treecreeper.parser.transitions.pseudo_projective import encode
from treecreeper.parser.vocabulary import Treebank, Vocabulary
from treecreeper.ud.analysis.word_order import count_orders
from treecreeper.ud.synthetic import is_synthetic
from treecreeper.ud.tree import BLANK


def initial_model(plan: Plan, teacher: Model | None) -> Model:
    base = Model.load(plan.base) if plan.base else None
    # A transition parser numbers its actions by its relations, so a student starts from its teacher's.
    parent = base or (teacher if plan.distils_transitions else None)
    vocabulary = (parent.vocabulary if parent else Vocabulary()).extended(plan.treebanks, xpos=plan.xpos)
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
    if start := base.partner if base else plan.partner and Model.load(plan.partner):
        partner = Model(start.card, start.vocabulary.extended(plan.treebanks, xpos=False))
        _inherit(partner, start)
        vocabulary.remember(start.vocabulary.trained_on)
        model.join(partner)
    return model


def _inherit(model: Model, base: Model) -> None:
    """Some layers have grown by new labels, whose weights stay as initialised."""
    trained = base.state_dict()
    for name, grown in model.state_dict().items():
        if name in trained:
            grown[tuple(map(slice, trained[name].shape))] = trained[name]


def _sources(plan: Plan, bank: Treebank, role: Literal["main", "auxiliary"]) -> Iterator[Source]:
    """A treebank's real trees, and its synthetic ones."""
    for synthetic, name in ((False, bank.name), (True, f"{bank.name}, scrambled")):
        if trees := [tree for tree in bank.trees if is_synthetic(tree) == synthetic]:
            words, orders = Treebank(name, trees).words, count_orders(trees, plan.clauses)
            yield Source(
                name=name, role="synthetic" if synthetic else role, trees=len(trees), words=words, orders=orders
            )


def _card(plan: Plan, teacher: Model | None) -> Card:
    base = read_card(plan.base) if plan.base else None
    main, *others = plan.treebanks
    card = Card(
        recipe=base.recipe if base else plan.recipe,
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
