"""A `fast` model for parsing alone."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from treecreeper.errors import UserError
from treecreeper.parser.card import VOCABULARY, WEIGHTS, read_card
from treecreeper.parser.pipeline import Pipeline
from treecreeper.parser.runtime.networks import RuntimePredictor, TokenizerNetwork
from treecreeper.parser.runtime.quantisation import under
from treecreeper.parser.runtime.sizes import graphs_of
from treecreeper.parser.tokenizing.runs import RunTokenizer
from treecreeper.parser.vocabulary import Vocabulary
from treecreeper.ud.tree import Tree, Word


class RuntimeModel(Pipeline):
    def __init__(self, folder: Path) -> None:
        """For a model whose recipe `has_graphs`."""
        self.folder, self.card = folder, read_card(folder)
        graphs = graphs_of(self.card.recipe)
        assert graphs
        try:
            self.vocabulary = Vocabulary.model_validate_json((folder / VOCABULARY).read_bytes())
            weights = load_file(folder / WEIGHTS)
            network = TokenizerNetwork(graphs, self.card.recipe.tokenizer, weights)
            self._tokenizer = RunTokenizer(self.card.recipe.tokenizer, network, self.vocabulary.expansions)
            self.predictor = RuntimePredictor(graphs, self.card, self.vocabulary, under("network", weights))
            self._try_graphs(network, self.predictor)
        except KeyError as missing:
            raise UserError(f"The model {folder.name} is damaged: its {WEIGHTS} lacks {missing}.") from None
        # The errors of ONNX Runtime have no other base class.
        except Exception as error:
            raise UserError(f"The model {folder.name} is damaged: {error}") from None

    def _try_graphs(self, tokenizer: TokenizerNetwork, predictor: RuntimePredictor) -> None:
        """A graph checks the shapes of most weights only when it runs."""
        tokenizer(np.zeros((1, 1, 1), np.int32))
        for _, scores in predictor.scored([Tree([Word("a")])]):
            scores.relations(np.zeros((1, 1, 1), np.int64))
            for column in scores.columns:
                scores.tags(column)

    def tokenize(self, texts: Sequence[str]) -> list[Tree]:
        return self._tokenizer.tokenize(texts)
