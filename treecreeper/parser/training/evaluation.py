"""Scores a model on gold trees."""

from collections.abc import Sequence

from treecreeper.parser.pipeline import Pipeline
from treecreeper.parser.transitions.prediction import TransitionPredictor
from treecreeper.ud.line_breaks import text_with_breaks
from treecreeper.ud.scoring.scores import Scores, score
from treecreeper.ud.text import in_lines
from treecreeper.ud.tree import Tree

GOLD_TOKENS, RAW_TEXT = "gold tokens", "raw text"


def own_tokens(model: Pipeline, gold: Sequence[Tree]) -> list[Tree]:
    return model.tokenize([in_lines(text_with_breaks(tree)) for tree in gold])


def _score(model: Pipeline, gold: Sequence[Tree], predicted: Sequence[Tree]) -> Scores:
    return score(gold, predicted, [known.attribute for known in model.vocabulary.attributes])


def from_gold_tokens(model: Pipeline, gold: Sequence[Tree], member: int | None = None) -> Scores:
    """With `member`, only that member of an ensemble parses. They count from 1."""
    trees, predictor = [tree.without_annotation(model.vocabulary.attribute_names) for tree in gold], model.predictor
    if member and isinstance(predictor, TransitionPredictor):
        predictor = predictor.of_member(member)
    predictor.fill(trees, single_root=model.card.single_root)
    return _score(model, gold, trees)


def las(model: Pipeline, gold: Sequence[Tree]) -> float:
    return from_gold_tokens(model, gold).percentages()["las"] or 0


def evaluate(model: Pipeline, gold: Sequence[Tree]) -> dict[str, dict[str, float | None]]:
    return {
        GOLD_TOKENS: from_gold_tokens(model, gold).percentages(),
        RAW_TEXT: _score(model, gold, model.annotate(own_tokens(model, gold))).percentages(),
    }
