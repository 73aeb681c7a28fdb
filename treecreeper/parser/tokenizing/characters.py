"""Turns texts into the tokenizer's input, all at once and without a Python loop over characters.

A handle, a URL, the word of a hashtag or a grapheme of several code points becomes a single unit, so no cut can
fall inside it.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

from treecreeper.parser.lemmas import APOSTROPHES, OPENING_QUOTE
from treecreeper.parser.recipe import TokenizerSettings
from treecreeper.ud.text import EMOJI, GRAPHEME, UNSPACED, addresses

FEATURES = 7
# Each text is padded with spaces to a multiple of this, so that it reads the same in any batch.
PADDING_STEP = 16
_PRIVATE_USE = {"handle": 0xE000, "url": 0xE001, "email": 0xE002}
_SPACE, _EMOJI, _ADDRESS, _DIGIT, _UPPER, _LOWER = range(6)
# A letter of a script without spaces, and a word by itself to the features.
_UNSPACED = 6
_NON_ASCII = re.compile(r"[^\0-\x7f]+")
_IS_UNSPACED = regex.compile(UNSPACED)
# Its first letter stands for all.
_HASHTAG = re.compile(r"#(?=\d*([^\W\d_]))\w+")
# Runs of emoji are one token in tweet treebanks, but a flag or a keycap is a word in itself.
_STANDS_ALONE = regex.compile(r"[\p{Regional_Indicator}\u20e3]")
_MULTIPLIER = 0x9E3779B97F4A7C15


@dataclass
class Units:
    """The units of several texts, end to end. Text `i` has those from `bounds[i]` to `bounds[i + 1]`."""

    text: str
    bounds: NDArray[np.int64]
    offsets: NDArray[np.int64]
    features: NDArray[np.int32]
    is_space: NDArray[np.bool_]
    # Where a token starts whatever the network says, unless it goes on over a space.
    must_start: NDArray[np.bool_]
    # Where it can do that.
    may_join: NDArray[np.bool_]


@cache
def _describe(code: int, any_script: bool) -> tuple[int, int]:
    """A character's class, and the code that it is read as."""
    character = "’" if chr(code) in APOSTROPHES else chr(code)
    if character.isspace():
        return _SPACE, 32
    if EMOJI.match(character):
        return _EMOJI, 0x1F600
    if code in _PRIVATE_USE.values():
        return _ADDRESS, code
    if character.isdigit():
        return _DIGIT, 48
    if any_script and _IS_UNSPACED.match(character):
        return _UNSPACED, code
    if character.isalpha():
        return _UPPER if character.isupper() else _LOWER, ord(character.lower()[0])
    return 6 + sum(unicodedata.category(character).encode()), 39 if character == "’" else code


def _classes_and_codes(codes: NDArray[np.uint32], settings: TokenizerSettings) -> NDArray[np.uint64]:
    present = np.flatnonzero(np.bincount(codes))
    table = np.zeros((2, present[-1] + 1), np.uint64)
    table[:, present] = np.array([_describe(code, settings.any_script) for code in present.tolist()]).T
    return table.take(codes, axis=1)


def _hash_features(
    classes: NDArray[np.uint64], codes: NDArray[np.uint64], settings: TokenizerSettings
) -> NDArray[np.int32]:
    """Each unit with its neighbours, its class with the one before, and the parts of its word on either side of it."""
    count = len(codes)
    powers = np.full(count, _MULTIPLIER, np.uint64).cumprod()
    inverse_powers = np.full(count, pow(_MULTIPLIER, -1, 2**64), np.uint64).cumprod()
    sums = np.concatenate([np.zeros(1, np.uint64), (codes * powers).cumsum()])
    in_word = (classes >= _DIGIT) & (classes <= _LOWER) | (codes == 39)
    opens = ~in_word
    opens[1:] |= ~in_word[:-1]
    opens[0] = True
    starts, run = np.flatnonzero(opens), opens.cumsum() - 1
    first, last = starts[run], np.append(starts[1:], count)[run]
    left = (sums[:-1] - sums[first]) * inverse_powers[first]
    right = (sums[last] - sums[:-1]) * inverse_powers
    if settings.any_script:
        # At a word's start, what stands to the left is the word before, over one space at most.
        words = right[starts]
        follows_space = np.roll(classes[starts] == _SPACE, 1)
        left[starts] = np.where(follows_space, np.roll(words, 2), np.roll(words, 1)) + np.uint64(1 << 39)
        left[classes == _SPACE] = 0
    whole = left * np.uint64(31) + right
    bigram = np.concatenate([codes[-1:], codes[:-1]]) << np.uint64(21) | codes
    trigram = bigram << np.uint64(21) | np.concatenate([codes[1:], codes[:1]])
    if settings.any_script:
        # Among thousands of letters nearly every trigram is new. Those of the training text only crowd the table.
        is_unspaced = classes == _UNSPACED
        trigram[is_unspaced], right[is_unspaced] = 0, np.roll(codes, -1)[is_unspaced]
        whole[is_unspaced] = 0
    class_pair = np.concatenate([classes[-1:], classes[:-1]]) << np.uint64(21) | classes
    keys = np.stack([codes, class_pair, bigram, trigram, left, right, whole], axis=1)
    keys += np.arange(1, FEATURES + 1, dtype=np.uint64) << np.uint64(40)
    keys ^= keys >> np.uint64(29)
    keys *= np.uint64(_MULTIPLIER)
    keys >>= np.uint64(32)
    keys *= np.uint64(settings.rows)
    return (keys >> np.uint64(32)).astype(np.int32)


def read_units(texts: Sequence[str], settings: TokenizerSettings, padding_step: int = PADDING_STEP) -> Units:
    """Each text is given a space before it and at least one after it. A line break reads as a space."""
    joined = f" {'  '.join(texts)} "
    codes = np.frombuffer(joined.encode("utf-32-le"), np.uint32).copy()
    copies = np.ones(len(codes), np.int64)
    forced = np.zeros(len(codes), np.bool_)
    for run in _NON_ASCII.finditer(joined):
        if run[0] == OPENING_QUOTE and joined[run.start() - 1].isalpha() and joined[run.end()].isalpha():
            codes[run.start()] = ord("'")
        before = run.start() - (joined[run.start() - 1] != " ")
        for grapheme in GRAPHEME.finditer(joined, before, run.end() + 1):
            start, end = grapheme.span()
            if end - start > 1:
                copies[start + 1 : end] = [character.isspace() for character in grapheme[0][1:]]
                if _STANDS_ALONE.search(grapheme[0]):
                    forced[start] = forced[end] = True
                    codes[start] = ord("😀")
    for address in addresses(joined):
        start, end = address.start, address.end
        copies[start + 1 : end] = 0
        codes[start] = _PRIVATE_USE[address.kind]
        forced[start] = forced[end] = True

    for hashtag in _HASHTAG.finditer(joined):
        # Weibo closes a hashtag with a second sign, and the text runs on after it.
        if not (settings.any_script and _IS_UNSPACED.match(joined, hashtag.start() - 1)):
            copies[hashtag.start() + 2 : hashtag.end()] = 0
            codes[hashtag.start() + 1] = ord(hashtag[1])

    ends = np.cumsum([len(text) + 2 for text in texts])
    lengths = np.diff(copies.cumsum()[ends - 1], prepend=0)
    padding = -lengths % padding_step
    copies[ends - 1] += padding
    offsets = np.repeat(np.arange(len(codes)), copies)
    classes, read_as = _classes_and_codes(codes[offsets], settings)
    is_space = classes == _SPACE
    must_start = forced[offsets]
    is_emoji = classes == _EMOJI
    must_start[1:] |= is_emoji[1:] != is_emoji[:-1]
    may_join = np.zeros_like(must_start)
    if settings.any_script:
        is_plain = ~is_space & ~is_emoji & (classes != _ADDRESS)
        may_join[2:] = is_plain[:-2] & (codes[offsets[1:-1]] == ord(" ")) & is_plain[2:]
    must_start[1:] |= is_space[:-1]
    bounds = np.concatenate([[0], np.cumsum(lengths + padding)])
    features = _hash_features(classes, read_as, settings)
    return Units(joined, bounds, offsets, features, is_space, must_start & ~is_space, may_join)
