"""What to train on, and the check of it that comes before any training."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from treecreeper.errors import UserError
from treecreeper.parser.card import MOST_MEMBERS, model_folder, read_card
from treecreeper.parser.recipe import Recipe, Schedule, TransitionSettings
from treecreeper.parser.scrambling.projections import can_scramble
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud.attributes import Attribute
from treecreeper.ud.conventions.scheme import Clauses
from treecreeper.ud.copies import copy_key
from treecreeper.ud.synthetic import original_text, refuse_synthetic
from treecreeper.ud.tree import BLANK

_FEW_TREES = 100
# The fields of a plan that commands and jobs hand on unchanged.
PIPELINE_OPTIONS = {"clusters", "vectors", "members", "alpha", "explore", "scramble", "texts"}


def count_of(treebank: Treebank) -> str:
    return "1 tree" if len(treebank.trees) == 1 else f"{len(treebank.trees):,} trees"


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    # The model follows the conventions of the first treebank. The others help.
    treebanks: Sequence[Treebank]
    dev: Treebank | None = None
    language: str = "en"
    single_root: bool = False
    xpos: bool = False
    # What to learn of MISC.
    attributes: Sequence[Attribute] = ()
    seed: int = 1
    # A model to fine-tune, whose recipe then holds.
    base: Path | None = None
    # A model that labels `unlabelled` for this one to learn from.
    teacher: Path | None = None
    unlabelled: Sequence[str] = ()
    # Whether, without a teacher, the model may label those posts for itself.
    self_training: bool = False
    licence: str | None = None
    credits: Sequence[str] = ()
    # For recipes with a tagger: files of Brown clusters and of word vectors.
    clusters: Path | None = None
    vectors: Path | None = None
    # For transition parsers: how many to train.
    members: int = 1
    # Where one teaches another: the teacher's share of the loss, and whether the teacher's samples lead the way.
    alpha: float = 1
    explore: bool = False
    # Whether to add scrambled variants of the trees, and more text for the language model that chooses them.
    scramble: bool = False
    texts: Sequence[Path] = ()
    clauses: Clauses = field(default_factory=Clauses)
    # In the place of the base's own schedule.
    fine_tuning: Schedule | None = None
    # The recipe to follow if the first one's pretrained encoder cannot be had.
    fallback: Recipe | None = None

    @property
    def distils_transitions(self) -> bool:
        """Whether teacher and student are both stack LSTMs. The teacher then teaches on the gold trees too."""
        if not self.teacher or not isinstance(self.recipe.transitions, TransitionSettings):
            return False
        return isinstance(read_card(self.teacher).recipe.transitions, TransitionSettings)

    @property
    def partner(self) -> Path | None:
        """The model that a new one starts its partner from. Only dev trees can show that a partner helps."""
        name = self.recipe.partner and self.recipe.partner.models.get(self.language)
        return model_folder(name) if name and self.dev and self.dev.trees and not self.base else None

    def sizes(self) -> list[str]:
        lines = [f"Training on {bank.name}: {count_of(bank)}, {bank.words:,} words." for bank in self.treebanks]
        if self.unlabelled:
            lines.append(f"The {'teacher' if self.teacher else 'model itself'} labels {len(self.unlabelled):,} posts.")
        if self.scramble:
            lines.append("Scrambled variants of the trees are added.")
        if self.members > 1:
            lines.append(f"The ensemble has {self.members} members.")
        if self.dev:
            lines.append(f"Scoring on {self.dev.name}: {count_of(self.dev)}.")
        return lines


def _check_options(plan: Plan) -> None:
    name = plan.recipe.name
    if (plan.clusters or plan.vectors) and (plan.base or not plan.recipe.tagger):
        reason = "A fine-tuned model keeps its own" if plan.base else f"The recipe {name} reads no"
        raise UserError(f"{reason} clusters and vectors. They are for a new model of a recipe such as liu2018.")
    if plan.partner and not read_card(plan.partner).recipe.can_be_partner:
        raise UserError(f"{plan.partner.name} cannot be a partner. Name a model of the recipe fast.")
    if plan.texts and not plan.scramble:
        raise UserError("Text for the language model is of use only with scrambling.")
    if plan.scramble and not any(can_scramble(bank.trees, plan.clauses) for bank in plan.treebanks):
        raise UserError("No tree has a verb with phrases to scramble. If the labels are not UD's, name their scheme.")
    if plan.dev:
        refuse_synthetic(plan.dev.name, plan.dev.trees, "as dev data")
    if not 1 <= plan.members <= MOST_MEMBERS:
        raise UserError(f"An ensemble has from 1 to {MOST_MEMBERS} members.")
    if plan.members > 1 and not plan.recipe.transitions:
        raise UserError(f"Only transition parsers form ensembles, and the recipe {name} has none. Use liu2018.")
    if plan.base and plan.members not in (1, members := read_card(plan.base).members):
        raise UserError(f"A fine-tuned model keeps its number of members, which is {members}.")
    if not 0 <= plan.alpha <= 1:
        raise UserError("Alpha is a share, from 0 to 1.")
    if (plan.alpha != 1 or plan.explore) and not plan.distils_transitions:
        raise UserError("Alpha and exploration need a teacher, and both it and the student must be stack LSTMs.")
    if plan.explore and plan.alpha != 1:
        raise UserError("Exploration leaves the oracle's path, so it needs an alpha of 1.")
    if bool(plan.teacher) != bool(plan.unlabelled) and not (plan.distils_transitions or plan.self_training):
        raise UserError("Distillation needs both a teacher and unlabelled posts.")


def _pipeline_notes(plan: Plan, treebanks: Sequence[Treebank]) -> list[str]:
    """A separate tagger and a transition parser learn from whole trees only."""
    trees = [tree for treebank in treebanks for tree in treebank.trees]
    recipe, notes = plan.recipe, []
    if recipe.tagger and plan.base:
        notes.append("The model's separate tagger is not fine-tuned. To improve its tags, train a new model.")
    elif recipe.tagger:
        if all(any(word.upos == BLANK for word in tree.words) for tree in trees):
            raise UserError(f"No tree has a UPOS on every word, so the recipe {recipe.name} has no tagger to learn.")
        if recipe.tagger.kind == "clusters" and not plan.clusters and not plan.distils_transitions:
            notes.append("Without a file of Brown clusters, the tagger is weaker on words that it has not seen.")
    if recipe.transitions and not plan.distils_transitions:
        if (partial := sum(not tree.is_complete for tree in trees)) == len(trees):
            raise UserError(
                "No tree has a head and a relation on every word, and a transition parser needs such trees."
            )
        if partial:
            notes.append(f"{partial} trees are partly annotated, and do not teach the parser.")
    return notes


def _attribute_notes(plan: Plan, treebanks: Sequence[Treebank]) -> list[str]:
    if plan.attributes and not plan.recipe.heads:
        names = ", ".join(attribute.name for attribute in plan.attributes)
        return [f"The recipe {plan.recipe.name} learns nothing of MISC. For {names}, use fast or accurate."]
    notes = []
    for attribute in plan.attributes:
        labels = {span.label for bank in treebanks for tree in bank.trees for span in attribute.spans(tree)}
        if not labels:
            notes.append(f"No word has a value of {attribute.name}, so nothing is learned of it.")
        elif attribute.values and (odd := sorted(labels - {*attribute.values})):
            notes.append(f"Values of {attribute.name} that the scheme lacks are not learned: {', '.join(odd[:10])}.")
    return notes


def check_data(plan: Plan) -> tuple[Plan, list[str]]:
    """The plan without copies of dev tweets, and what the user should know. Raises where training is pointless."""
    if not plan.treebanks:
        raise UserError("There is nothing to train on. Name a treebank, or a project with gold trees.")
    _check_options(plan)
    held_out = {copy_key(tree.text) for tree in plan.dev.trees} if plan.dev else set()
    notes, treebanks = [], []
    for treebank in plan.treebanks:
        trees = [tree for tree in treebank.trees if copy_key(original_text(tree)) not in held_out]
        kept = Treebank(treebank.name, trees)
        if copies := len(treebank.trees) - len(kept.trees):
            notes.append(f"{treebank.name}: {copies} trees are dev tweets or copies of them, and are not trained on.")
        if not kept.trees:
            raise UserError(f"{treebank.name} has no trees{' that are not in the dev data' if copies else ''}.")
        treebanks.append(kept)
        notes += _column_notes(kept)
    unlabelled = [post for post in plan.unlabelled if copy_key(post) not in held_out]
    if copies := len(plan.unlabelled) - len(unlabelled):
        notes.append(f"{copies} unlabelled posts are copies of dev tweets and are left out.")
    words = [word for treebank in treebanks for tree in treebank.trees for word in tree.words]
    if not any(word.head and word.deprel != BLANK for word in words):
        raise UserError("No word of the training data has a head and a relation, so there is no parser to learn.")
    notes += _pipeline_notes(plan, treebanks)
    notes += _attribute_notes(plan, treebanks)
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
    if plan.partner:
        licence = read_card(plan.partner).licence
        notes.append(f"The model keeps {plan.partner.name} as a partner if that helps on dev. Its licence: {licence}")
    dev = plan.dev if plan.dev and plan.dev.trees else None
    teacher = plan.teacher if unlabelled or plan.distils_transitions else None
    members = read_card(plan.base).members if plan.base else plan.members
    return replace(plan, treebanks=treebanks, unlabelled=unlabelled, dev=dev, teacher=teacher, members=members), notes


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
