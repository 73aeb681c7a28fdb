"""The cluster tagger's features, after Owoputi et al. (2013): spelling, neighbours and prefixes of Brown clusters."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treecreeper.parser.encoders.lexicon import Lexicon
from treecreeper.parser.encoders.pieces import normalise, number_types, shape_of, unstretched
from treecreeper.ud.kinds import kind_of_form

_CLUSTER_PREFIXES = range(2, 17, 2)
_NEIGHBOUR_PREFIXES = (4, 8, 12)
_AFFIXES = range(1, 5)


class _Type(NamedTuple):
    word: str
    own: list[str]
    # What it tells the word after it, and the word before it.
    as_previous: list[str]
    as_next: list[str]


_EDGE = _Type("", [], ["first"], ["last"])


def _describe(piece: str, lexicon: Lexicon) -> _Type:
    written = piece.lstrip(" ") or piece
    form = normalise(written)
    word, cluster, shape = unstretched(form.lower()), lexicon.cluster(form), shape_of(form).decode()
    own = ["bias", f"form={form}", f"word={word}", f"shape={shape}", f"kind={kind_of_form(written)}"]
    own += [f"prefix={word[:size]}" for size in _AFFIXES if size < len(word)]
    own += [f"suffix={word[-size:]}" for size in _AFFIXES if size < len(word)]
    own += [f"cluster={cluster[:size]}" for size in _CLUSTER_PREFIXES if size <= len(cluster) + 1] or ["unclustered"]
    if "-" in word:
        own.append("hyphen")
    if any(map(str.isdigit, word)):
        own.append("digit")
    joined = [] if piece[0] == " " else ["joined"]
    seen = [f"word={word}", f"shape={shape}", *(f"cluster{size}={cluster[:size]}" for size in _NEIGHBOUR_PREFIXES)]
    return _Type(word, own + joined, [f"-1 {name}" for name in seen], [f"+1 {name}" for name in seen + joined])


def features_of(sentences: Sequence[Sequence[str]], lexicon: Lexicon) -> Iterator[list[list[str]]]:
    """For each sentence of pieces, the names of each word's features."""
    pieces, places, ranges = number_types(sentences)
    types = [_describe(piece, lexicon) for piece in pieces]
    for start, end in ranges:
        row = [_EDGE, *(types[place] for place in places[start:end]), _EDGE, _EDGE]
        yield [
            [
                *this.own,
                *before.as_previous,
                *after.as_next,
                f"-1 0 {before.word} {this.word}",
                f"0 +1 {this.word} {after.word}",
                f"+2 {later.word}",
            ]
            for before, this, after, later in zip(row, row[1:], row[2:], row[3:], strict=False)
        ]
