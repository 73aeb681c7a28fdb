"""The README and the licence of a release, in the form that UD's repositories have."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from treecreeper.annotator.releases import readme_editing
from treecreeper.annotator.releases.releases import LICENCES, METADATA, ReleaseOptions
from treecreeper.annotator.reports.agreement_report import Report
from treecreeper.annotator.store.tables import Project, now
from treecreeper.ud.analysis.statistics import Statistics
from treecreeper.ud.scoring.agreement import headings

# The columns that a treebank may leave blank, by their names in the metadata.
OPTIONAL_COLUMNS = {"Lemmas": "lemma", "XPOS": "xpos", "Features": "feats"}
CONTRIBUTING_NOTE = """# Contributing

The README's `Contributing` line says where this treebank is edited, and its `Contact` line whom to ask.
In a Universal Dependencies repository, changes go to the `dev` branch: `master` holds the last release.
"""
_ABSENT, _MODEST_SOURCE = "not available", "automatic with corrections"
USUAL_METADATA = {
    "License": "",
    "Parallel": "no",
    "Genre": "social",
    "UPOS": "manual native",
    "Relations": "manual native",
    "Contributors": "",
    "Contributing": "elsewhere",
    "Contact": "",
}
_FORMS = {
    "split": "Each sentence of a tweet is a tree of its own. Sentences that interleave are joined by `parataxis`.",
    "join": "Each tweet is one tree. Its later sentences are attached to the first by `parataxis`.",
    "keep": "Each tweet is one block with a root for each sentence. It was validated with its roots joined.",
}
_TEXT_FREE = (
    "The text is not included. Get the posts that `# tweet_id` names, and run "
    "`treecreeper restore-text RELEASE POSTS --out RESTORED`."
)


@dataclass(frozen=True)
class Facts:
    project: Project
    options: ReleaseOptions
    statistics: dict[str, Statistics]
    agreement: Report | None
    # The last release's version, and the tweets that were added, changed and removed since.
    changes: tuple[str, Counter[str]] | None
    left_out: int
    unfinished: int
    # Train tweets of imported splits that are linked to dev or test tweets.
    leaks: int
    # Those of `OPTIONAL_COLUMNS` that have values.
    filled: Collection[str]
    earlier_entries: Sequence[str]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])


def truthful_sources(stated: Mapping[str, str], filled: Collection[str]) -> dict[str, str]:
    """For the columns that have values and are said to have none. Their source is unknown, so the claim is modest."""
    return {name: _MODEST_SOURCE for name in filled if stated.get(name, _ABSENT) == _ABSENT}


def _metadata(options: ReleaseOptions, filled: Collection[str]) -> str:
    values = USUAL_METADATA | options.metadata | {"Includes text": "no" if options.text_free else "yes"}
    values |= {name: _ABSENT for name in OPTIONAL_COLUMNS if name not in filled}
    return readme_editing.metadata_block(values | truthful_sources(values, filled))


def _summary(project: Project, options: ReleaseOptions) -> str:
    return options.summary or f"{project.name} is a treebank of social media posts, annotated with dependencies."


def outline(project: Project, options: ReleaseOptions) -> str:
    """The parts of the README that UD checks. They are known before the trees are read."""
    return f"# Summary\n\n{_summary(project, options)}\n\n# Changelog\n\n{_metadata(options, ())}"


def changelog_entry(options: ReleaseOptions, counted: str) -> str:
    return readme_editing.changelog_entry(now().date(), options.version, [*filter(None, [options.changes, counted])])


def _paragraphs(facts: Facts) -> Iterator[str]:
    project, options, whole = facts.project, facts.options, sum(facts.statistics.values(), Statistics())
    yield from ("# Summary", _summary(project, options), "# Introduction")
    yield (
        f"The trees follow the `{project.scheme.name}` scheme, and pass UD's validator at level "
        f"{project.scheme.validator_level}. {_FORMS[options.roots]}"
    )
    if options.text_free:
        yield _TEXT_FREE
    if facts.left_out:
        yield f"{facts.left_out:,} gold tweets did not pass the checks, and are left out."
    if facts.unfinished:
        yield f"{facts.unfinished:,} gold tweets were finished once and are drafts again, and are left out."
    if facts.leaks:
        yield f"The splits are as they were imported. {facts.leaks:,} train tweets are linked to dev or test tweets."
    yield "# Statistics"
    sizes = {**facts.statistics, "all": whole}.items()
    yield _table(["Split", "Tweets", "Sentences", "Words"], ([n, s.tweets, s.sentences, s.words] for n, s in sizes))
    shares = ([name, *(f"{share:.2f}" for share in pair)] for name, pair in whole.shares().items())
    yield _table(["Tokens, % of all words", "Syntactic", "Non-syntactic"], shares)
    yield "# Agreement"
    if facts.agreement:
        overall = facts.agreement.overall
        shown = headings(overall.figures)
        percents = [overall.figures[measure].percent for measure in shown]
        yield f"Between the first blind submissions on {overall.tweets:,} tweets, in percent:"
        yield _table([*shown.values()], [["–" if each is None else f"{each:.1f}" for each in percents]])
        yield "Trees imported under an annotator's name are taken to be blind."
    else:
        yield "No tweet was annotated blind by two people."
    since = "First release."
    if facts.changes:
        counts = ", ".join(f"{facts.changes[1][kind]:,} {kind}" for kind in ("added", "changed", "removed"))
        since = f"Tweets since {facts.changes[0]}: {counts}."
    yield from ("# Changelog", changelog_entry(options, since), *facts.earlier_entries)
    yield _metadata(options, facts.filled)


def readme(facts: Facts) -> str:
    return "\n\n".join(_paragraphs(facts)) + "\n"


def continued(edited: str, generated: str, given: ReleaseOptions) -> str:
    """A README that someone has edited keeps their words. `given` has the lines that the lead has set this time."""
    stated, made = readme_editing.metadata(edited), readme_editing.metadata(generated)
    chosen = [title for name, title in METADATA.items() if name in given.model_fields_set]
    unfit = [name for name, value in made.items() if stated.get(name, "") in ("", _ABSENT) and value]
    lines = {name: made[name] for name in (*chosen, *unfit, "Includes text")}
    return readme_editing.with_entry(readme_editing.with_metadata(edited, lines), readme_editing.entries(generated)[0])


def licence(options: ReleaseOptions) -> str:
    address = LICENCES.get(options.licence)
    return f"The annotations are licensed under {options.licence}:\n{address}\n" if address else f"{options.licence}\n"
