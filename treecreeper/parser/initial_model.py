"""The model that a training run begins with: its card, labels and lexicon, and the weights of a model to fine-tune."""

import torch

from treecreeper.errors import UserError
from treecreeper.parser.card import Card, Source, read_card
from treecreeper.parser.lexicon import Lexicon
from treecreeper.parser.model import Model
from treecreeper.parser.plan import Plan
from treecreeper.parser.vocabulary import Vocabulary


def initial_model(plan: Plan, teacher: Model | None) -> Model:
    base = Model.load(plan.base) if plan.base else None
    # A transition parser numbers its actions by its relations, so a student starts from its teacher's.
    parent = base or (teacher if plan.distils_transitions else None)
    vocabulary = (parent.vocabulary if parent else Vocabulary()).extended(plan.treebanks, xpos=plan.xpos)
    vocabulary.remember(teacher.vocabulary.trained_on if teacher else [])
    if teacher and plan.distils_transitions and vocabulary.deprel != teacher.vocabulary.deprel:
        odd = ", ".join(sorted({*vocabulary.deprel} ^ {*teacher.vocabulary.deprel})) or "their order"
        raise UserError(f"Teacher and student differ in their relations ({odd}). Train the teacher on the same data.")
    lexicon = (parent.lexicon if parent else Lexicon()).with_files(plan.clusters, plan.vectors)
    torch.manual_seed(plan.seed)
    model = Model(_card(plan, teacher), vocabulary, plan.base, lexicon)
    if base:
        # Some layers have grown by the new labels, whose weights stay as initialised.
        grown = model.state_dict()
        for name, trained in base.state_dict().items():
            grown[name][tuple(map(slice, trained.shape))] = trained
    return model


def _card(plan: Plan, teacher: Model | None) -> Card:
    base = read_card(plan.base) if plan.base else None
    card = Card(
        recipe=base.recipe if base else plan.recipe,
        language=plan.language,
        single_root=plan.single_root,
        seed=plan.seed,
        members=plan.members,
        data=[
            Source(name=bank.name, role="auxiliary" if index else "main", trees=len(bank.trees), words=bank.words)
            for index, bank in enumerate(plan.treebanks)
        ],
        base=base,
        teacher=teacher.card if teacher else None,
    )
    if plan.distils_transitions:
        card.alpha, card.explored = plan.alpha, plan.explore
    if parent := card.base or card.teacher:
        card.licence, card.credits = parent.licence, parent.credits
    card.licence, card.credits = plan.licence or card.licence, [*card.credits, *plan.credits]
    return card
