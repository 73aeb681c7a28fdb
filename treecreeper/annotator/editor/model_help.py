"""What the model says of one tweet: its tree, its probabilities for any tokens, and its lemmas and features."""

from functools import cache, cached_property, lru_cache, partial
from pathlib import Path

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from treecreeper.annotator.models import kept_rewrites, model_store
from treecreeper.annotator.store.tables import Annotation, ModelVersion, Project, StoredProbabilities, Tweet
from treecreeper.annotator.treebank import settled
from treecreeper.errors import NotFoundError, UserError
from treecreeper.parser.card import VOCABULARY
from treecreeper.parser.suggestions.analyses import ModelAnalyses
from treecreeper.parser.suggestions.leaning import leaning_to
from treecreeper.parser.suggestions.morphology import Morphology
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.parser.suggestions.rule_following import fill_by_rules
from treecreeper.parser.vocabulary import Vocabulary
from treecreeper.ud import conllu
from treecreeper.ud.conventions.grammar import Grammar, grammar_of
from treecreeper.ud.conventions.scheme import parse_scheme
from treecreeper.ud.tree import Tree, Word

Reading = tuple[Tree, Probabilities | None]
_PROBABILITIES = select(StoredProbabilities.packed).filter_by(tweet_id=bindparam("tweet"))


@lru_cache(maxsize=256)
def _reread(folder: Path, tokens: str, scheme_source: str, language: str) -> Reading:
    tree, predictor = conllu.read_tree(tokens), model_store.load(folder).predictor
    return tree, fill_by_rules(predictor, parse_scheme(scheme_source), language, [tree], with_probabilities=True)[0]


@lru_cache(maxsize=128)
def _leaning(block: str, probabilities: Probabilities) -> Probabilities:
    return leaning_to(conllu.read_tree(block), probabilities)


@lru_cache(maxsize=8)
def _morphology(folder: Path, grammar: Grammar | None) -> Morphology:
    """The vocabulary is enough, so no network is loaded."""
    return Morphology(Vocabulary.model_validate_json((folder / VOCABULARY).read_bytes()), grammar)


# Each edit of a tweet asks the same of the model.
_unpacked = lru_cache(maxsize=128)(Probabilities.from_bytes)
_analyses = lru_cache(maxsize=128)(ModelAnalyses)


def _tokens(tree: Tree) -> list[object]:
    multiwords = ((token.first, token.last, token.cells.form) for token in tree.multiwords)
    return [*multiwords, *(word.form for word in tree.words)]


def _version(annotation: Annotation | None) -> object:
    return annotation and (annotation.id, annotation.revision, annotation.conllu)


class ModelHelp:
    """It reads each thing once, so it serves one request. `annotation` is the model's layer, if there is one."""

    def __init__(self, db: Session, project: Project, tweet: Tweet, annotation: Annotation | None) -> None:
        self.db, self.project, self.tweet, self.annotation = db, project, tweet, annotation
        self._version = _version(annotation)
        self.analyses = cache(self._find_analyses)
        self.settled_analyses = cache(partial(settled.analyses, db, tweet))

    def describes(self, annotation: Annotation | None) -> bool:
        return self._version == _version(annotation)

    @cached_property
    def grammar(self) -> Grammar | None:
        return grammar_of(self.project.language, self.project.scheme.validator_level)

    @cached_property
    def tree(self) -> Tree | None:
        return conllu.read_tree(self.annotation.conllu) if self.annotation else None

    @cached_property
    def unrewritten(self) -> Tree | None:
        """The model's tree before the lead's rewrites."""
        if not self.annotation:
            return None
        block = kept_rewrites.before_rewrites(self.db, self.annotation)
        return self.tree if block == self.annotation.conllu else conllu.read_tree(block)

    @cached_property
    def _stored_probabilities(self) -> Probabilities | None:
        packed = self.db.scalar(_PROBABILITIES, {"tweet": self.tweet.id})
        return _unpacked(packed) if packed else None

    def reading(self, tree: Tree) -> Reading | None:
        """The model's analysis of these tokens. It runs again only for other tokens, or for another parser's tree."""
        if not self.unrewritten:
            return None
        is_as_preannotated = _tokens(tree) == _tokens(self.unrewritten)
        if self._stored_probabilities:
            return (self.unrewritten, self._stored_probabilities) if is_as_preannotated else self._read_anew(tree)
        if not self._is_from_outside or not (reading := self._read_anew(tree)) or not reading[1]:
            return None
        followed = self.unrewritten if is_as_preannotated else tree
        return self.unrewritten if is_as_preannotated else reading[0], _leaning(conllu.write(followed), reading[1])

    @property
    def _number(self) -> int | None:
        return self.annotation.model_number if self.annotation else None

    @cached_property
    def _is_from_outside(self) -> bool:
        """Whether the pre-annotation came from a file, or from a parser that is not ours."""
        outside = select(ModelVersion.id).filter_by(project_id=self.project.id, origin=model_store.OUTSIDE)
        return self._number is None or bool(self.db.scalar(outside.filter_by(number=self._number)))

    @cached_property
    def _own_model(self) -> ModelVersion | None:
        return model_store.own_model(self.db, self.project)

    def _read_anew(self, tree: Tree) -> Reading | None:
        if not self._own_model:
            return None
        folder = model_store.folder_of(self.db, self._own_model)
        bare = Tree([Word(word.form, misc=word.misc) for word in tree.words], multiwords=tree.multiwords)
        try:
            return _reread(folder, conllu.write(bare), self.project.scheme_source, self.project.language)
        except UserError:
            # The model is damaged, which the Models page says. Editing needs none.
            return None

    def _find_analyses(self, probabilities: Probabilities | None) -> ModelAnalyses | None:
        """From the version that gave the probabilities. If that is gone, the project's present one lends its tables."""
        giver = self._number
        if probabilities is not self._stored_probabilities:
            giver = self._own_model.number if self._own_model else None
        for number in filter(None, (giver, self.project.model_number)):
            try:
                folder = model_store.folder_of(self.db, model_store.get_version(self.db, self.project, number))
                return _analyses(_morphology(folder, self.grammar), probabilities)
            except (NotFoundError, OSError, ValueError):
                # The version is removed or damaged, which the Models page says. Editing needs none.
                continue
        return None
