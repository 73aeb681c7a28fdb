"""What to train on, and the check of it that comes before any training."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from treecreeper.errors import UserError
from treecreeper.parser.recipe import Recipe
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud.copies import copy_key
from treecreeper.ud.tree import BLANK

_FEW_TREES = 100


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    # The model follows the conventions of the first treebank. The others help.
    treebanks: Sequence[Treebank]
    dev: Treebank | None = None
    language: str = "en"
    single_root: bool = False
    xpos: bool = False
    seed: int = 1
    # A model to fine-tune, whose recipe then holds.
    base: Path | None = None
    # A model that labels `unlabelled` for this one to learn from.
    teacher: Path | None = None
    unlabelled: Sequence[str] = ()
    licence: str | None = None
    credits: Sequence[str] = ()

    def sizes(self) -> list[str]:
        lines = [
            f"Training on {bank.name}: {len(bank.trees):,} trees, {bank.words:,} words." for bank in self.treebanks
        ]
        lines += [f"The teacher labels {len(self.unlabelled):,} posts."] if self.unlabelled else []
        return lines + ([f"Scoring on {self.dev.name}: {len(self.dev.trees):,} trees."] if self.dev else [])


def check_data(plan: Plan) -> tuple[Plan, list[str]]:
    """The plan without copies of dev tweets, and what the user should know. Raises where training is pointless."""
    if not plan.treebanks:
        raise UserError("There is nothing to train on. Name a treebank, or a project with gold trees.")
    if bool(plan.teacher) != bool(plan.unlabelled):
        raise UserError("Distillation needs both a teacher and unlabelled posts.")
    held_out = {copy_key(tree.text) for tree in plan.dev.trees} if plan.dev else set()
    notes, treebanks = [], []
    for treebank in plan.treebanks:
        kept = Treebank(treebank.name, [tree for tree in treebank.trees if copy_key(tree.text) not in held_out])
        if copies := len(treebank.trees) - len(kept.trees):
            notes.append(f"{treebank.name}: {copies} trees are copies of dev tweets and are left out.")
        if not kept.trees:
            raise UserError(f"{treebank.name} has no trees{' that are not in the dev data' * bool(copies)}.")
        treebanks.append(kept)
        notes += _column_notes(kept)
    unlabelled = [post for post in plan.unlabelled if copy_key(post) not in held_out]
    if copies := len(plan.unlabelled) - len(unlabelled):
        notes.append(f"{copies} unlabelled posts are copies of dev tweets and are left out.")
    words = [word for treebank in treebanks for tree in treebank.trees for word in tree.words]
    if not any(word.head and word.deprel != BLANK for word in words):
        raise UserError("No word of the training data has a head and a relation, so there is no parser to learn.")
    if plan.single_root and (several := sum(len(tree.roots) > 1 for tree in treebanks[0].trees)):
        notes.append(f"{treebanks[0].name}: {several} trees have several roots, but the model will give only one.")
    if not plan.base and sum(len(treebank.trees) for treebank in treebanks) < _FEW_TREES:
        notes.append(f"Fewer than {_FEW_TREES} trees make a weak model. Add a treebank, or fine-tune a model.")
    if plan.dev and plan.dev.trees:
        unseen = {word.deprel for tree in plan.dev.trees for word in tree.words} - {word.deprel for word in words}
        if unseen - {BLANK} and not plan.base:
            notes.append(f"Relations in the dev data only: {', '.join(sorted(unseen - {BLANK}))}.")
    else:
        notes.append("There is no dev data, so the model will have no scores and uncalibrated probabilities.")
    dev = plan.dev if plan.dev and plan.dev.trees else None
    return replace(
        plan, treebanks=treebanks, unlabelled=unlabelled, dev=dev, teacher=plan.teacher if unlabelled else None
    ), notes


def _column_notes(treebank: Treebank) -> list[str]:
    blanks = Counter(
        column
        for tree in treebank.trees
        for word in tree.words
        for column in ("lemma", "upos", "head", "deprel")
        if getattr(word, column) in (BLANK, None) and word.form != BLANK
    )
    return [
        f"{treebank.name}: {column.upper()} is blank on {count} of {treebank.words} words, which do not teach it."
        for column, count in blanks.items()
    ]
