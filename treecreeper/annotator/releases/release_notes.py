"""The README and the licence of a release, in the form that UD's repositories have."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from treecreeper.annotator.releases.releases import LICENCES, ReleaseOptions
from treecreeper.annotator.reports.agreement_report import Report
from treecreeper.annotator.store.tables import Project, now
from treecreeper.ud.analysis.statistics import Statistics
from treecreeper.ud.scoring.agreement import MEASURES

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


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])


def _metadata(facts: Facts) -> str:
    options, columns = facts.options, facts.project.scheme.columns

    def source(column: str) -> str:
        return "automatic with corrections" if column in columns else "not available"

    fields = {
        "Data available since": options.version,
        "License": options.licence,
        "Includes text": "no" if options.text_free else "yes",
        "Parallel": "no",
        "Genre": "social",
        "Lemmas": source("lemma"),
        "UPOS": "manual native",
        "XPOS": source("xpos"),
        "Features": source("feats"),
        "Relations": "manual native",
        "Contributors": options.contributors,
        "Contributing": "elsewhere",
        "Contact": options.contact,
    }
    lines = (f"{name}: {value}" for name, value in fields.items())
    return "\n".join(
        ["<pre>", "=== Machine-readable metadata (DO NOT REMOVE!) ".ljust(79, "="), *lines, "=" * 79, "</pre>"]
    )


def _paragraphs(facts: Facts) -> Iterator[str]:
    project, options, whole = facts.project, facts.options, sum(facts.statistics.values(), Statistics())
    yield from ("# Summary", options.summary or f"{project.name} is a dependency treebank of posts.", "# Introduction")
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
        percents = [figure.percent for figure in overall.figures.values()]
        yield f"Between the first blind submissions on {overall.tweets:,} tweets, in percent:"
        yield _table([*MEASURES.values()], [["–" if each is None else f"{each:.1f}" for each in percents]])
        yield "Trees imported under an annotator's name are taken to be blind."
    else:
        yield "No tweet was annotated blind by two people."
    since = "First release."
    if facts.changes:
        counts = ", ".join(f"{facts.changes[1][kind]:,} {kind}" for kind in ("added", "changed", "removed"))
        since = f"Tweets since {facts.changes[0]}: {counts}."
    yield from ("# Changelog", f"* {now().date()} {options.version}\n  * {since}", _metadata(facts))


def readme(facts: Facts) -> str:
    return "\n\n".join(_paragraphs(facts)) + "\n"


def licence(options: ReleaseOptions) -> str:
    address = LICENCES.get(options.licence)
    return f"The annotations are licensed under {options.licence}:\n{address}\n" if address else f"{options.licence}\n"
