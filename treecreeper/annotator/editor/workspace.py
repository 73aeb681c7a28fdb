"""One person's view of one layer of a tweet: the tree that they have or would start from, and the help on offer."""

import hashlib
from collections.abc import Collection, Mapping
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from treecreeper.annotator.auth.access import Actor
from treecreeper.annotator.editor import inflecting, starts
from treecreeper.annotator.models import kept_rewrites, model_store
from treecreeper.annotator.store.tables import (
    GOLD,
    MODEL,
    Annotation,
    ModelVersion,
    Revision,
    State,
    StoredProbabilities,
    Tweet,
)
from treecreeper.annotator.treebank import disputes, layers, settled
from treecreeper.annotator.treebank.layers import Draft
from treecreeper.errors import ForbiddenError, NotFoundError, UserError
from treecreeper.parser.suggestions.analyses import MORPHOLOGY, Analyser, ModelAnalyses
from treecreeper.parser.suggestions.guidance import Guide
from treecreeper.parser.suggestions.leaning import leaning_to
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.parser.suggestions.rule_following import fill_by_rules
from treecreeper.ud import conllu
from treecreeper.ud.conventions.grammar import Grammar, grammar_of
from treecreeper.ud.conventions.scheme import parse_scheme
from treecreeper.ud.tree import Tree, Word


@lru_cache(maxsize=256)
def _reread(folder: Path, tokens: str, scheme_source: str, language: str) -> tuple[Tree, Probabilities | None]:
    tree, predictor = conllu.read_tree(tokens), model_store.load(folder).predictor
    return tree, fill_by_rules(predictor, parse_scheme(scheme_source), language, [tree], with_probabilities=True)[0]


@lru_cache(maxsize=128)
def _leaning(block: str, probabilities: Probabilities) -> Probabilities:
    return leaning_to(conllu.read_tree(block), probabilities)


# Each edit of a tweet reads the same probabilities twice.
_unpacked = lru_cache(maxsize=128)(Probabilities.from_bytes)
_PROBABILITIES = select(StoredProbabilities.packed).filter_by(tweet_id=bindparam("tweet"))


class Workspace:
    def __init__(self, db: Session, actor: Actor, tweet: Tweet, layer: str, seen_start: str = "") -> None:
        """`seen_start` is the `start_digest` that the person was shown, which newer gold must not change."""
        self.db, self.actor, self.project, self.tweet, self.layer = db, actor, actor.project, tweet, layer
        self.scheme, self.seen_start = self.project.scheme, seen_start
        self.annotations = {annotation.layer: annotation for annotation in layers.all_of(db, tweet)}
        # One edit asks for these several times.
        self._model_analyses = cache(self._find_model_analyses)
        self._settled_analyses = cache(partial(settled.analyses, db, tweet))
        own = self.annotations.get(actor.own_layer)
        self.practised = bool(own and own.submitted_at)
        if not actor.may_see(tweet, layer, practised=self.practised):
            raise ForbiddenError("Annotation is blind in this project, so you cannot see that tree.")
        if layer not in (*self.annotations, MODEL, GOLD, actor.own_layer):
            raise NotFoundError("This tweet has no such tree.")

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

    @cached_property
    def model_tree(self) -> Tree | None:
        if not self.has_model_help or MODEL not in self.annotations:
            return None
        return conllu.read_tree(self.annotations[MODEL].conllu)

    @cached_property
    def _unrewritten(self) -> Tree | None:
        """The model's tree before the lead's rewrites."""
        if not self.model_tree:
            return None
        block = kept_rewrites.before_rewrites(self.db, model := self.annotations[MODEL])
        return self.model_tree if block == model.conllu else conllu.read_tree(block)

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
        begun = [each for each in self.annotations.values() if each.model_number and each.layer != MODEL]
        trees = self.model_tree, self._unrewritten or self.model_tree
        return starts.from_model(self.db, self.project, self.tweet, trees, self.model_reading, begun, self.seen_start)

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

    @cached_property
    def _stored_probabilities(self) -> Probabilities | None:
        packed = self.db.scalar(_PROBABILITIES, {"tweet": self.tweet.id}) if self.model_tree else None
        return _unpacked(packed) if packed else None

    @cached_property
    def grammar(self) -> Grammar | None:
        return grammar_of(self.project.language, self.scheme.validator_level)

    def model_reading(self, tree: Tree) -> tuple[Tree, Probabilities | None] | None:
        """The model's analysis of these tokens. It runs again only for other tokens, or for another parser's tree."""
        if not self._unrewritten:
            return None
        is_as_preannotated = _tokens(tree) == _tokens(self._unrewritten)
        if self._stored_probabilities:
            return (self._unrewritten, self._stored_probabilities) if is_as_preannotated else self._read_anew(tree)
        if not self._is_from_outside or not (reading := self._read_anew(tree)) or not reading[1]:
            return None
        followed = self._unrewritten if is_as_preannotated else tree
        return self._unrewritten if is_as_preannotated else reading[0], _leaning(conllu.write(followed), reading[1])

    @cached_property
    def _is_from_outside(self) -> bool:
        """Whether the pre-annotation came from a file, or from a parser that is not ours."""
        number = self.annotations[MODEL].model_number
        outside = select(ModelVersion.id).filter_by(project_id=self.project.id, origin=model_store.OUTSIDE)
        return number is None or bool(self.db.scalar(outside.filter_by(number=number)))

    @cached_property
    def _own_model(self) -> ModelVersion | None:
        return model_store.own_model(self.db, self.project)

    def _read_anew(self, tree: Tree) -> tuple[Tree, Probabilities | None] | None:
        if not self._own_model:
            return None
        folder = model_store.folder_of(self.db, self._own_model)
        bare = Tree([Word(word.form, misc=word.misc) for word in tree.words], multiwords=tree.multiwords)
        try:
            return _reread(folder, conllu.write(bare), self.project.scheme_source, self.project.language)
        except UserError:
            # The model is damaged, which the Models page says. Editing needs none.
            return None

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
        model = self._model_analyses(reading[1]) if reading else None
        look_up = partial(self._settled_analyses, frozenset(word.form for word in tree.words))
        return Analyser(tree, open_tags, columns, self.grammar, model, look_up)

    def _find_model_analyses(self, probabilities: Probabilities | None) -> ModelAnalyses | None:
        version = self.annotations[MODEL].model_number
        if probabilities is not self._stored_probabilities:
            version = self._own_model.number if self._own_model else None
        return inflecting.model_analyses(self.db, self.project, version, self.grammar, probabilities)


def _tokens(tree: Tree) -> list[object]:
    multiwords = ((token.first, token.last, token.cells.form) for token in tree.multiwords)
    return [*multiwords, *(word.form for word in tree.words)]
