"""One person's view of one layer of a tweet: the tree that they have or would start from, and the help on offer."""

import hashlib
from collections.abc import Collection, Mapping
from functools import cached_property, partial

from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.editor import starts
from treecreeper.annotator.editor.model_help import ModelHelp, Reading
from treecreeper.annotator.store.tables import (
    GOLD,
    MODEL,
    Annotation,
    Revision,
    State,
    Tweet,
)
from treecreeper.annotator.treebank import disputes, layers
from treecreeper.annotator.treebank.layers import Draft
from treecreeper.errors import ForbiddenError, NotFoundError
from treecreeper.parser.suggestions.analyses import MORPHOLOGY, Analyser
from treecreeper.parser.suggestions.guidance import Guide
from treecreeper.ud import conllu
from treecreeper.ud.conventions.grammar import Grammar
from treecreeper.ud.tree import Tree


class Workspace:
    def __init__(self, db: Session, actor: Actor, tweet: Tweet, layer: str, seen_start: str = "") -> None:
        """`seen_start` is the `start_digest` that the person was shown, which newer gold must not change."""
        self.db, self.actor, self.project, self.tweet, self.layer = db, actor, actor.project, tweet, layer
        self.scheme, self.seen_start = self.project.scheme, seen_start
        self.annotations = {annotation.layer: annotation for annotation in layers.all_of(db, tweet)}
        self.model = ModelHelp(db, self.project, tweet, self.annotations.get(MODEL))
        own = self.annotations.get(actor.own_layer)
        self.practised = bool(own and own.submitted_at)
        if not actor.may_see(tweet, layer, practised=self.practised):
            raise ForbiddenError("Annotation is blind in this project, so you cannot see that tree.")
        if layer not in (*self.annotations, MODEL, GOLD, actor.own_layer):
            raise NotFoundError("This tweet has no such tree.")

    def reopened(self) -> "Workspace":
        """As it is after a change. What the model has said is not asked for again."""
        space = Workspace(self.db, self.actor, self.tweet, self.layer)
        if self.model.describes(space.annotations.get(MODEL)):
            space.model = self.model
        return space

    @property
    def annotation(self) -> Annotation | None:
        return self.annotations.get(self.layer)

    @cached_property
    def revision(self) -> Revision | None:
        return layers.revision(self.db, self.annotation) if self.annotation else None

    @cached_property
    def rivals(self) -> list[tuple[Annotation, Tree]]:
        """For gold, the trees to adjudicate, in an order that does not tell whose they are."""
        if self.layer != GOLD or self.tweet.practice:
            return []
        shown = [each for each in layers.submissions(self.db, self.tweet) if self.actor.may_see(self.tweet, each.layer)]
        shown.sort(key=lambda each: hashlib.sha256(f"{self.tweet.lot} {each.layer}".encode()).digest())
        return [(each, conllu.read_tree(each.conllu)) for each in shown]

    @property
    def rival_trees(self) -> list[Tree]:
        return [tree for _, tree in self.rivals]

    @property
    def rival_revisions(self) -> dict[int, int]:
        return {annotation.id: annotation.revision for annotation, _ in self.rivals}

    @cached_property
    def has_model_help(self) -> bool:
        """Whether the model may help. Adjudicating a tweet that was annotated from scratch, it may."""
        return self.layer == MODEL or not self.tweet.from_scratch or bool(self.rivals)

    @property
    def model_tree(self) -> Tree | None:
        return self.model.tree if self.has_model_help else None

    @cached_property
    def source(self) -> Annotation | None:
        """The tree that this layer starts as a copy of, where it has no rivals to merge."""
        if self.rivals or not self.has_model_help:
            return None
        chosen = self.annotations.get(self.project.policy.start_layer)
        if chosen and (chosen.state == State.SUBMITTED or chosen.imported):
            return chosen
        return self.annotations.get(MODEL)

    @cached_property
    def start(self) -> Draft:
        scheme = self.scheme
        if self.rivals:
            draft = disputes.merge(
                self.rival_trees, scheme.attributes, single_root=scheme.single_root, root_relation=scheme.root_relation
            )
            # The adjudicator sees the annotators' reasons, and can withdraw them.
            for waivers in layers.waivers_of(self.db, [each.id for each, _ in self.rivals]).values():
                draft.waivers |= waivers
            draft.weighed = self.rival_revisions
            return draft
        if not self.source:
            return Draft(layers.bare_tree(self.tweet).without_annotation(), set())
        if self.source.layer == MODEL:
            return self._from_model.draft
        return Draft(conllu.read_tree(self.source.conllu), set())

    @cached_property
    def _from_model(self) -> starts.Start:
        assert self.model_tree
        others = [each for layer, each in self.annotations.items() if layer != MODEL]
        trees = self.model_tree, self.model.unrewritten or self.model_tree
        return starts.from_model(self.db, self.project, self.tweet, trees, self.model_reading, others, self.seen_start)

    @property
    def start_digest(self) -> str:
        is_from_model = self.source and self.source.layer == MODEL
        return starts.digest(self.start.tree, self._from_model.horizon if is_from_model else 0)

    def draft(self) -> Draft:
        """A copy to edit."""
        return self._present.copy()

    @cached_property
    def _present(self) -> Draft:
        if not self.revision:
            return self.start
        if self.layer == MODEL and self.model_tree:
            return Draft.open(self.model_tree)
        draft = Draft.of(self.revision)
        self.open_changes(draft, since=draft.weighed)
        draft.weighed |= self.rival_revisions
        return draft

    def open_changes(self, gold: Draft, since: Mapping[int, int]) -> None:
        """Mark for a new decision what the annotators have changed after these revisions of their trees."""
        for annotation, tree in self.rivals:
            known = max(since.get(annotation.id, 0), annotation.reviewed_revision or 0)
            if known >= annotation.revision:
                continue
            before = conllu.read_tree(layers.revision(self.db, annotation, known).conllu) if known else gold.tree
            gold.unlocked |= disputes.changed_since(gold.tree, before, tree, self.scheme.attributes)

    @property
    def grammar(self) -> Grammar | None:
        return self.model.grammar

    def model_reading(self, tree: Tree) -> Reading | None:
        return self.model.reading(tree) if self.has_model_help else None

    def guide(self, draft: Draft) -> Guide | None:
        single_root = self.scheme.single_root
        if len(self.rivals) > 1:
            # Without the grammar: it must not overrule what annotators chose.
            votes = disputes.votes(draft.tree, self.rival_trees, self.scheme.root_relation)
            return Guide(draft.tree, votes, draft.free_words(), single_root)
        _, probabilities = self.model_reading(draft.tree) or (None, None)
        if not probabilities:
            return None
        free = draft.free_words()
        return Guide(
            draft.tree, probabilities, free, single_root, self.grammar, self.analyser(draft.tree, free["upos"])
        )

    def analyser(self, tree: Tree, open_tags: Collection[int]) -> Analyser | None:
        """Without the model's help, it knows only which features fit a tag."""
        if not (columns := [column for column in MORPHOLOGY if column in self.scheme.columns]):
            return None
        if not self.has_model_help:
            return Analyser(tree, open_tags, columns, self.grammar)
        reading = self.model_reading(tree)
        model = self.model.analyses(reading[1]) if reading else None
        look_up = partial(self.model.settled_analyses, frozenset(word.form for word in tree.words))
        return Analyser(tree, open_tags, columns, self.grammar, model, look_up)
