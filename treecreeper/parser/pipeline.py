"""From raw posts to trees, whichever library runs the networks. No torch."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING

from treecreeper.errors import UserError
from treecreeper.parser import results, streaming
from treecreeper.parser.card import Card
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.parser.suggestions.rule_following import fill_by_rules
from treecreeper.parser.vocabulary import Vocabulary
from treecreeper.ud.conventions.scheme import Scheme
from treecreeper.ud.readable import ReadableTree
from treecreeper.ud.tree import BLANK, Tree

if TYPE_CHECKING:
    from treecreeper.parser.graph.prediction import Predictor
    from treecreeper.parser.transitions.prediction import TransitionPredictor


class Pipeline(ABC):
    card: Card
    vocabulary: Vocabulary
    folder: Path | None
    predictor: "Predictor | TransitionPredictor"
    # What `annotate` and `parse` follow. Without one, the card decides on roots and no rule is enforced.
    scheme: Scheme | None = None

    @property
    def wants_processes(self) -> bool:
        """A small network gains nothing from threads, so it gets a process for each core."""
        return True

    def using_threads(self, count: int | None) -> AbstractContextManager[None]:
        """Within this, it uses no more cores than that."""
        return nullcontext()

    @abstractmethod
    def tokenize(self, texts: Sequence[str]) -> list[Tree]:
        """Unannotated trees for texts that are single lines, none of them empty."""

    def annotate(self, trees: Sequence[Tree]) -> Sequence[Tree]:
        """Fill the blank cells in place. Given tokens, tags and arcs stay as they are."""
        if self.scheme:
            self.annotate_under(self.scheme, self.card.language, trees)
        else:
            self.predictor.fill(trees, single_root=self.card.single_root)
        return trees

    def annotate_under(
        self, scheme: Scheme, language: str, trees: Sequence[Tree], *, with_probabilities: bool = False
    ) -> list[Probabilities | None]:
        """Like `annotate`, with the scheme's roots, columns and attributes, and UD's rules at its level."""
        words = [word for tree in trees for word in tree.words]
        unused = [name for name in ("lemma", "xpos", "feats") if name not in scheme.columns]
        gaps = {
            column: [word for word in words if getattr(word, column) == BLANK]
            for column in unused
            if self.vocabulary.labels(column)
        }
        undeclared = set(self.vocabulary.attribute_names) - {attribute.name for attribute in scheme.attributes}
        misc_gaps = [(word, name) for name in undeclared for word in words if word.misc_value(name) is None]
        found = fill_by_rules(self.predictor, scheme, language, trees, with_probabilities=with_probabilities)
        for column, blank_words in gaps.items():
            for word in blank_words:
                setattr(word, column, BLANK)
        for word, name in misc_gaps:
            word.set_misc(name, None)
        return found

    def parse(
        self, texts: Iterable[results.Input], *, keep_blank: bool = False, threads: int | None = None
    ) -> Iterator[ReadableTree]:
        """A tree for each text or list of tokens, in order. `# sent_id` is its position, from 1.

        A blank gives no tree, or with `keep_blank` one without words.
        """
        if isinstance(texts, str):
            raise UserError("parse() takes a list or a stream of texts. Put a single text in a list.")
        for trees in streaming.run(self, results.parse_inputs, starmap(results.checked, enumerate(texts, 1)), threads):
            yield from (tree for tree in trees if tree.words or keep_blank)
