"""All that a model of Romanised text knows of spellings. Words are in the form that `standard` gives."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydantic import BaseModel, PositiveFloat, PositiveInt

from treecreeper.errors import UserError
from treecreeper.parser.romanised.alignment import Unit, align
from treecreeper.parser.romanised.word_files import Pairs, standard
from treecreeper.ud.text import addresses
from treecreeper.ud.tree import LANGUAGE, NORM, Tree

LONGEST_WORD = 30


class Sighting(NamedTuple):
    typed: str
    meant: str
    # Empty where it is not known.
    language: str


Post = list[Sighting]


class Evidence(BaseModel):
    # The language that is transliterated. Words of others are only looked up.
    language: str
    # By typed word, how often the lists of pairs give each spelling.
    pairs: dict[str, dict[str, PositiveInt]]
    posts: list[Post]
    # The pairs of the lists and of the posts, letter by letter.
    aligned: list[list[Unit]]
    texts: list[list[str]]
    # For each million words.
    frequencies: dict[str, PositiveFloat]


def is_word(form: str) -> bool:
    """Not a number, a mark, a hashtag or an address."""
    return form[0].isalpha() and len(form) <= LONGEST_WORD and not any(addresses(form))


def _post(tree: Tree, language: str) -> Post:
    """A word of the language that has no spelling says nothing of how to spell it."""
    tags = (word.misc_value(LANGUAGE) or "" for word in tree.words)
    return [
        Sighting(standard(word.form), standard(word.reading), tag if tag != language or word.misc_value(NORM) else "")
        for word, tag in zip(tree.words, tags, strict=True)
    ]


def gather(
    language: str, pairs: Pairs, tagged: Sequence[Tree], texts: Sequence[Tree], counts: Mapping[str, float]
) -> Evidence:
    """`tagged` are sentences that give a spelling wherever the typed one is not standard."""
    listed = defaultdict[str, dict[str, int]](dict)
    for (typed, meant), count in pairs.items():
        listed[typed][meant] = count
    posts = [_post(tree, language) for tree in tagged]
    seen = [(word.typed, word.meant) for post in posts for word in post if word.language == language]
    if not (aligned := align([pair for pair in dict.fromkeys([*pairs, *seen]) if is_word(pair[0])])):
        raise UserError(f"There is no word pair to learn from. Name a file of pairs, or CoNLL-U with {NORM}= in MISC.")
    total = sum(counts.values())
    return Evidence(
        language=language,
        pairs=listed,
        posts=posts,
        aligned=aligned,
        texts=[[standard(word.reading) for word in tree.words] for tree in texts],
        frequencies={word: 1e6 * count / total for word, count in counts.items()},
    )
