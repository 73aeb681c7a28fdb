"""What each label of a scheme means, in a line, and where UD says more."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import quote

from treecreeper.ud.conventions.scheme import Scheme
from treecreeper.ud.tree import universal

# As UD's site names its folders.
Kind = Literal["pos", "dep", "feat"]
_SITE = "https://universaldependencies.org"
# Below this level of the validator, a label may be another tradition's and only look like UD's.
_UD_LEVEL = 2


class Explanation(NamedTuple):
    meaning: str
    link: str | None


@cache
def _glossary() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _from_ud(kind: Kind, label: str, language: str | None) -> Explanation:
    """A subtype or a layered feature links to the page of its general label, as its own may not exist."""
    lines = _glossary()[kind]
    general = universal(label) if kind == "dep" else label.partition("[")[0]
    if general in lines:
        # The site cannot have a file named aux, which Windows reserves.
        page = f"{general}_" if general.lower() == "aux" else general
        meaning = lines.get(label) or f"A kind of {general} that this language tells apart."
        return Explanation(meaning, f"{_SITE}/u/{kind}/{page}.html")
    if language and kind == "feat":
        return Explanation(_glossary()["other-feat"].get(label, ""), f"{_SITE}/{quote(language)}/index.html")
    return Explanation("", None)


def explain(scheme: Scheme, kind: Kind, label: str, language: str | None = None) -> Explanation:
    """`language` is given where UD has pages for it. The scheme's own line comes before UD's."""
    found = _from_ud(kind, label, language) if scheme.validator_level >= _UD_LEVEL else Explanation("", None)
    return found._replace(meaning=scheme.glossary.get(label, found.meaning))
