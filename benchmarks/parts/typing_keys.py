"""The keys that name a word, and those that change the text of a field."""

from string import ascii_letters

from treecreeper.parser.lemmas import shared_prefix


def word_keys(number: int) -> list[str]:
    """A word's key is a letter. Each `;` before it skips as many words as there are letters."""
    skips, place = divmod(number - 1, len(ascii_letters))
    return [";"] * skips + [ascii_letters[place]]


def retyping(old: str, new: str) -> list[str]:
    """The shortest way, in a field whose text is selected: typing over it, or mending it from either end."""
    start = shared_prefix(old, new)
    end = shared_prefix(old[start:][::-1], new[start:][::-1])
    removed, added = len(old) - start - end, new[start : len(new) - end]
    from_start = ["Home", *["ArrowRight"] * start, *["Delete"] * removed, *added]
    from_end = ["End", *["ArrowLeft"] * end, *["Backspace"] * removed, *added]
    return min([*new] or ["Backspace"], from_start, from_end, key=len)
