"""What UD asks of a treebank's repository besides valid trees.

The rules are those of UD's release checklist, and of `check_files` and `check_metadata` in UniversalDependencies/tools.
"""

import re
from collections.abc import Collection, Iterator, Mapping

from treecreeper.annotator.releases import readme_editing, split_sizes
from treecreeper.annotator.releases.releases import CONTRIBUTING_WAYS, NO_LICENCE, SOURCES, ReleaseOptions
from treecreeper.annotator.releases.repository import CONTRIBUTING, LICENCE, READMES
from treecreeper.annotator.releases.split_sizes import Sizes
from treecreeper.annotator.releases.text_free import EXTRAS
from treecreeper.annotator.store.tables import Project

GENRES = (
    *("academic", "bible", "blog", "email", "fiction", "government", "grammar-examples", "learner-essays", "legal"),
    *("medical", "news", "nonfiction", "poetry", "reviews", "social", "spoken", "web", "wiki"),
)
SPLIT_FILE = re.compile(r"(?P<treebank>[^/]+)-ud-(?P<split>train|dev|test)(?:-[a-z0-9-]+)?\.conllu")
_TREEBANK_CODE = re.compile(r"[a-z]{2,3}_[a-z]+")
_OTHER_FILES = {
    *READMES,
    LICENCE,
    CONTRIBUTING,
    EXTRAS,
    "stats.xml",
    ".git",
    ".gitignore",
    ".gitattributes",
    ".travis.yml",
}
_CHOICES = {
    "Includes text": ("yes", "no"),
    **dict.fromkeys(("Lemmas", "UPOS", "XPOS", "Features", "Relations"), SOURCES),
    "Contributing": CONTRIBUTING_WAYS,
}
_FEWEST_SENTENCES, _FEWEST_WORDS = 20, 100
_SHORTEST_SUMMARY, _LONGEST_SUMMARY = 40, 500
_UD_LEVEL = 5


def _files(names: Collection[str]) -> Iterator[str]:
    top = {name.partition("/")[0] for name in names}
    data = [found for found in map(SPLIT_FILE.fullmatch, sorted(top)) if found]
    yield from (f"There is no {name}." for name in (LICENCE, CONTRIBUTING) if name not in top)
    if top.issuperset(READMES):
        yield f"There must not be both {' and '.join(READMES)}."
    if extra := sorted(top - _OTHER_FILES - {found[0] for found in data}):
        yield f"These belong under {EXTRAS}/: {', '.join(extra)}."
    codes = sorted({found["treebank"] for found in data})
    if len(codes) > 1 or not all(map(_TREEBANK_CODE.fullmatch, codes)):
        yield (
            f"The files' names begin with {' and '.join(codes)}. "
            "UD takes one language code, an underscore, and a treebank's name in the letters a to z."
        )
    splits = {found["split"] for found in data}
    if "test" not in splits:
        yield "There is no test file, which every treebank needs."
    if "dev" in splits and "train" not in splits:
        yield "There is a dev file but no train file."


def _sizes(sizes: Sizes) -> Iterator[str]:
    for split, lack in split_sizes.lacking(sizes.words).items():
        has, needs = sizes.words[split], split_sizes.needed(sizes.words, split)
        yield f"The {split} split has {has:,} words. A treebank of this size needs {needs:,}: {lack:,} more."
    if sizes.sentences < _FEWEST_SENTENCES or 0 < sum(sizes.words.values()) < _FEWEST_WORDS:
        yield f"A treebank needs at least {_FEWEST_SENTENCES} sentences and {_FEWEST_WORDS} words."


def _metadata(values: Mapping[str, str]) -> Iterator[str]:
    if not re.fullmatch(r"UD v\d+\.\d+", values.get("Data available since", "")):
        yield "“Data available since” must name a release of UD, in the form “UD v2.16”."
    if values.get("License", "") in ("", NO_LICENCE):
        yield "No licence is granted, so UD could not distribute the treebank."
    genres = values.get("Genre", "").split()
    if not genres or not set(genres) <= set(GENRES):
        yield f"“Genre” must be one or more of these, with spaces between: {', '.join(GENRES)}."
    for name, choices in _CHOICES.items():
        if values.get(name) not in choices:
            yield f"“{name}” must be one of these: {', '.join(choices)}."
    if not re.search(r"\w", values.get("Contributors", "")):
        yield "No contributors are named. UD writes them as “Last, First; Last, First”."
    if "@" not in values.get("Contact", ""):
        yield "The contact must be an e-mail address."


def _readme(readme: str) -> Iterator[str]:
    if values := readme_editing.metadata(readme):
        yield from _metadata(values)
    else:
        yield "The README has no block of machine-readable metadata."
    summary = readme_editing.summary(readme)
    if not _SHORTEST_SUMMARY <= len(summary) <= _LONGEST_SUMMARY:
        yield f"The README's summary has {len(summary)} characters. UD takes {_SHORTEST_SUMMARY} to {_LONGEST_SUMMARY}."
    elif "see [release checklist]" in summary:
        yield "The README's summary is still the text of UD's template."


def problems(project: Project, options: ReleaseOptions, names: Collection[str], readme: str, sizes: Sizes) -> list[str]:
    """None of them stops a release: it may not be meant for UD, and UD grants exceptions."""
    found = [*_files(names), *_sizes(sizes), *_readme(readme)]
    if (level := project.scheme.validator_level) < _UD_LEVEL:
        found.append(f"UD validates at level {_UD_LEVEL}, and the scheme {project.scheme.name} only at level {level}.")
    if options.roots == "keep" and not options.in_place:
        found.append("UD takes no tree with several roots.")
    return found
