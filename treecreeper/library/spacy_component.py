"""`nlp.add_pipe("treecreeper")`. spaCy imports this whenever it makes a pipeline, so the parser is loaded late."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from more_itertools import chunked
from spacy.language import Language
from spacy.parts_of_speech import IDS as KNOWN_TAGS
from spacy.tokens import Doc, Token

import treecreeper
from treecreeper.library.noun_chunks import noun_chunks
from treecreeper.ud.tree import BLANK

if TYPE_CHECKING:
    from treecreeper.ud.readable import PlacedWord, ReadableTree


def _retokenize(doc: Doc, spans: list[tuple[int, int]]) -> None:
    """In place, so that the document keeps all else that it carries."""
    edges = {edge for span in spans for edge in span}
    with doc.retokenize() as changes:
        for token in doc:
            if cuts := [place for place in range(1, len(token)) if token.idx + place in edges]:
                pieces = [token.text[start:end] for start, end in pairwise([0, *cuts, len(token)])]
                changes.split(token, pieces, heads=[(token, 0)] * len(pieces))
    with doc.retokenize() as changes:
        for start, end in spans:
            if (span := doc.char_span(start, end)) and len(span) > 1:
                changes.merge(span)


def _describe(token: Token, word: "PlacedWord") -> None:
    if word.upos in KNOWN_TAGS:
        token.pos_ = word.upos
    token.tag_ = word.xpos if word.xpos != BLANK else token.tag_ or word.upos
    if word.lemma != BLANK:
        token.lemma_ = word.lemma
    token.set_morph(word.feats)  # type: ignore[attr-defined]


def _annotate(doc: Doc, tree: "ReadableTree", tokens: list[Token]) -> None:
    """`tokens` has each word's token. One that holds several words, as “del” does, stands for the highest."""
    sharing = defaultdict(list)
    for token, word in zip(tokens, tree.words, strict=True):
        sharing[token.i].append(word)
    arcs, previous = [], tokens[0].i
    for token in doc:
        if token.i in sharing:
            word = min(sharing[token.i], key=lambda each: len([*tree.ancestors(each.id)]))
            _describe(token, word)
            head, relation = (tokens[word.head - 1].i, word.deprel) if word.head else (token.i, "ROOT")
            previous = token.i
        else:
            # spaCy makes tokens of white space, and hangs them from a neighbour.
            token.pos_, token.lemma_, head, relation = "SPACE", token.text, previous, "dep"
        # Its arrays are unsigned, and a head to the left wraps around.
        arcs.append(((head - token.i) % 2**64, doc.vocab.strings.add(relation)))
    doc.from_array(["HEAD", "DEP"], np.array(arcs, np.uint64))  # type: ignore[arg-type]


class Component:
    def __init__(self, model: str | None, scheme: str | None, *, keep_tokens: bool) -> None:
        self.parser, self.keep_tokens = treecreeper.load(model, scheme), keep_tokens

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in chunked(docs, batch_size):
            inputs = [[t.text for t in doc if not t.is_space] if self.keep_tokens else doc.text for doc in batch]
            for doc, tree in zip(batch, self.parser.parse(inputs, keep_blank=True, threads=1), strict=True):
                if tree.words:
                    _annotate(doc, tree, self._tokens(doc, tree))
                yield doc

    def _tokens(self, doc: Doc, tree: "ReadableTree") -> list[Token]:
        if self.keep_tokens:
            return [token for token in doc if not token.is_space]
        _retokenize(doc, sorted({(word.start, word.end) for word in tree.words}))
        starting = {token.idx: token for token in doc}
        return [starting[word.start] for word in tree.words]


@Language.factory(
    "treecreeper",
    default_config={"model": None, "scheme": None, "keep_tokens": False},
    assigns=["token.pos", "token.tag", "token.lemma", "token.morph", "token.head", "token.dep", "doc.sents"],
    retokenizes=True,
)
def make_component(nlp: Language, name: str, model: str | None, scheme: str | None, keep_tokens: bool) -> Component:
    # For its other languages, spaCy has rules of its own or none.
    if nlp.lang == "en" or not nlp.Defaults.syntax_iterators:
        nlp.vocab.get_noun_chunks = noun_chunks  # type: ignore[assignment]
    return Component(model, scheme, keep_tokens=keep_tokens)
