"""The language filter. It drops only what is clearly another language."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from treecreeper.annotator.sources.posts import Post
from treecreeper.annotator.sources.pseudonyms import without_addresses

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_NOT_LANGUAGE = re.compile(r"^RT\b|#\w+")
# With Twitter's labels for a post of only links, hashtags, mentions or emoji.
_UNDETERMINED = frozenset({"und", "zxx", "mul", "mis", "art", "qam", "qct", "qht", "qme", "qst"})
_NO_LABEL = ("unknown", "none", "null", "nan", "na", "n/a")
# How many times likelier than another a language must be to count as clear. Chosen on Tweebank's train file.
_CLEARLY = 20


@lru_cache(maxsize=1024)
def code_of(label: str) -> str | None:
    """From a code or a tag such as `eng` or `pt_BR`, or a name such as `English` or `italiano`."""
    import langcodes

    if (label := unicodedata.normalize("NFKC", label).strip(" .\t")).lower() in _NO_LABEL:
        return None
    try:
        code = (langcodes.get(label) if langcodes.tag_is_valid(label) else langcodes.find(label)).language
    except (LookupError, ValueError):
        return None
    return None if code in _UNDETERMINED else code


def known(label: str) -> str:
    if not (code := code_of(label)):
        raise ValueError(f"“{label}” is not the name or the code of a language")
    return code


def name_of(code: str) -> str:
    import langcodes

    return langcodes.get(code).language_name()


@lru_cache(maxsize=1024)
def _family(label: str) -> str:
    """ISO's macrolanguage: Nynorsk is Norwegian, and Egyptian Arabic is Arabic."""
    from langcodes.data_dicts import MACROLANGUAGES

    code = code_of(label) or label
    return str(MACROLANGUAGES.get(code, code))


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def other_language(post: Post, wanted: str) -> str | None:
    """The code of the language that the post is clearly in, unless that is the wanted one or of its family."""
    family, label = _family(wanted), code_of(str(post.language or ""))
    if label and _family(label) == family:
        return None
    ranked = _identifier().rank(_NOT_LANGUAGE.sub("", without_addresses(post.text, post.marked)).lower())
    own = next((probability for code, probability in ranked if _family(code) == family), None)
    if own is None:
        # The identifier would call every post of a language that it does not know something else.
        return label
    if label:
        # Platforms know few languages, and some take the label from the author's settings.
        labelled = next((probability for code, probability in ranked if _family(code) == _family(label)), 1)
        return None if own > _CLEARLY * labelled else label
    best, highest = ranked[0]
    return code_of(best) if highest > _CLEARLY * own else None
