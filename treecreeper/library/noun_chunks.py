"""spaCy's `noun_chunks` for UD's labels. Its own rules for English expect `dobj` and `pobj`, and so miss objects."""

from collections.abc import Iterator

from spacy.tokens import Doc, Span, Token

_NOMINAL = {"NOUN", "PROPN", "PRON"}
_BEFORE = {"det", "nummod", "amod", "compound", "nmod:poss"}
_AFTER = {"flat", "goeswith"}
_NO_PHRASE = {"fixed", "discourse", *_AFTER}


def _has(token: Token, relations: set[str]) -> bool:
    return not relations.isdisjoint((token.dep_, token.dep_.partition(":")[0]))


def noun_chunks(words: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """Each noun with its determiners and modifiers before it and the rest of its name, but no preposition or copula."""
    label, chunks = words.doc.vocab.strings.add("NP"), list[tuple[int, int, int]]()
    # From the right, so that a phrase is found before the nouns inside it.
    for noun in reversed(list(words)):
        if noun.pos_ in _NOMINAL and not _has(noun, _NO_PHRASE):
            start = min((each.left_edge.i for each in noun.lefts if _has(each, _BEFORE)), default=noun.i)
            end = 1 + max((each.i for each in noun.rights if _has(each, _AFTER)), default=noun.i)
            if not chunks or end <= chunks[-1][0]:
                chunks.append((start, end, label))
    return reversed(chunks)
