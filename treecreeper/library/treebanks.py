"""Reading, searching, checking and comparing trees. Each call takes a CoNLL-U file's path, CoNLL-U text, or trees."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from more_itertools import chunked

from treecreeper.errors import UserError
from treecreeper.library.schemes import SchemeName, chosen_scheme
from treecreeper.ud import conllu
from treecreeper.ud.conventions import flags
from treecreeper.ud.conventions.scheme import Scheme
from treecreeper.ud.editing.numbering import has_enhanced_arcs
from treecreeper.ud.patterns import queries
from treecreeper.ud.patterns.enhanced import table_for
from treecreeper.ud.patterns.matching import Deadline, by_tree, find
from treecreeper.ud.patterns.table import WordTable
from treecreeper.ud.readable import PlacedWord, ReadableTree
from treecreeper.ud.scoring.scores import Scores, score_streams
from treecreeper.ud.tree import BLANK, Tree

if TYPE_CHECKING:
    from treecreeper.annotator.reports.agreement_report import Report, Scope

File = str | PathLike[str]
Trees = File | Tree | Iterable[Tree]
_CHUNK = 4000


def _is_text(source: Trees) -> bool:
    """CoNLL-U has tabs, and a path has none."""
    return isinstance(source, str) and "\t" in source


def _in_file(path: Path) -> Iterator[Tree]:
    try:
        yield from conllu.stream_file(path)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error


def _stream(source: Trees) -> Iterator[Tree]:
    """Without the trees of blank posts."""
    if _is_text(source):
        return conllu.read(io.StringIO(str(source), newline=None))
    if isinstance(source, str | PathLike):
        return _in_file(Path(source))
    return (tree for tree in ([source] if isinstance(source, Tree) else source) if tree.words)


def read_conllu(source: File) -> list[ReadableTree]:
    """The trees of a CoNLL-U file, or of CoNLL-U text."""
    return [ReadableTree.of(tree) for tree in _stream(source)]


@dataclass(frozen=True)
class Match:
    tree: ReadableTree
    # By the names of the pattern's nodes.
    words: dict[str, PlacedWord]


def search(pattern: str, trees: Trees) -> Iterator[Match]:
    """Each match of a pattern in Grew's syntax, or of plain words, in the order of the trees."""
    request = queries.parse_query(pattern)

    def matches() -> Iterator[Match]:
        for chunk in chunked(_stream(trees), _CHUNK):
            table = table_for(request, WordTable.of(chunk))
            found = (each for rows in find(table, request, Deadline()) for each in by_tree(table, rows))
            for index, group in groupby(sorted(found, key=itemgetter(0)), itemgetter(0)):
                tree = given if isinstance(given := chunk[index], ReadableTree) else ReadableTree.of(given)
                for _, numbers in group:
                    # Edges, empty nodes and the anchor above the roots are no words.
                    named = {name: at for name, at in numbers.items() if name not in request.pattern.edges}
                    words = {name: tree.words[at - 1] for name, at in named.items() if isinstance(at, int) and at}
                    yield Match(tree, words)

    return matches()


def flag_rows(found: Iterable[tuple[str, list[flags.Flag]]]) -> list[dict[str, Any]]:
    return [{"tweet": tweet, **flag.as_data()} for tweet, its_flags in found for flag in its_flags]


def _flags(source: Trees, scheme: Scheme, language: str | None) -> Iterator[tuple[str, list[flags.Flag]]]:
    from treecreeper.ud.conventions import validation
    from treecreeper.ud.conventions.localization import in_language

    scheme, run = in_language(scheme, language), None
    if language:
        # The validator asks all trees for features if any has them, so the trees are read twice.
        source = source if isinstance(source, str | PathLike) else list(_stream(source))
        has_features = any(word.feats != BLANK for tree in _stream(source) for word in tree.words)
        run = validation.Validation(language, scheme.validator_level, has_features=has_features)
    chunks = chunked(_stream(source), _CHUNK)
    pairs = (pair for trees in chunks for pair in zip(trees, flags.check(trees, scheme), strict=True))
    telling = ""
    for place, (tree, found) in enumerate(pairs, 1):
        name = tree.source_id or str(place)
        yield name, flags.with_findings(found, run.check_tweet(tree) if run else [])
        if run and (not telling or has_enhanced_arcs(tree)):
            telling = name
    if run:
        yield telling, run.finish()


def check(trees: Trees, scheme: SchemeName = None, *, validate: str | bool | None = None) -> list[dict[str, Any]]:
    """The breaches of a scheme's conventions. With a language's code in `validate`, UD's validator runs too."""
    return flag_rows(_flags(trees, chosen_scheme(scheme), "ud" if validate is True else validate or None))


def scores_of(gold: Trees, system: Trees, scheme: SchemeName) -> Scores:
    scores = score_streams(_stream(gold), _stream(system), chosen_scheme(scheme).attributes)
    if scores.percentages()["words"] is None:
        raise UserError("The files hold no trees.")
    return scores


def evaluate(gold: Trees, system: Trees, *, scheme: SchemeName = None, subtypes: bool = True) -> dict[str, Any]:
    """A system's scores against gold, in percent. A `scheme` adds its attributes in MISC."""
    scores = scores_of(gold, system, scheme)
    figures = scores.percentages()
    counts = {name: [count.correct, count.gold, count.system] for name, count in scores.counts.items()}
    return {**figures, "las": figures["las" if subtypes else "las_universal"], "subtypes": subtypes, "counts": counts}


def _named(annotators: Sequence[Trees]) -> dict[str, Trees]:
    """Files by their names, and other trees by their place."""
    paths = [Path(each) if isinstance(each, str | PathLike) and not _is_text(each) else None for each in annotators]
    names = [path.name if path else str(place) for place, path in enumerate(paths, 1)]
    if len(set(names)) < len(names):
        names = [f"{place}: {path or ''}" for place, path in enumerate(paths, 1)]
    return dict(zip(names, annotators, strict=True))


def report_of(annotators: Sequence[Trees] | Mapping[str, Trees], scheme: SchemeName, scope: "Scope") -> "Report | None":
    from treecreeper.annotator.reports import agreement_report
    from treecreeper.ud.scoring.agreement import Agreement
    from treecreeper.ud.scoring.pairing import pair_files

    if isinstance(annotators, str) or len(annotators) < 2:
        raise UserError("Agreement needs a list of two annotators or more, or a dictionary of them by name.")
    named = annotators if isinstance(annotators, Mapping) else _named(annotators)
    attributes = chosen_scheme(scheme).attributes
    panels = pair_files({name: list(_stream(trees)) for name, trees in named.items()}, attributes)
    return agreement_report.build(Agreement(panels, scope.options(attributes)), annotator=scope.annotator)


def agreement(
    annotators: Sequence[Trees] | Mapping[str, Trees],
    *,
    scheme: SchemeName = None,
    punctuation: bool = True,
    non_syntactic: bool = True,
    subtypes: bool = True,
) -> dict[str, Any]:
    """Agreement between annotators' trees of the same posts, in percent, with intervals, kappa and alpha."""
    from treecreeper.annotator.reports.agreement_report import Scope
    from treecreeper.annotator.reports.report_formats import as_json

    scope = Scope(punctuation=punctuation, non_syntactic=non_syntactic, subtypes=subtypes)
    return as_json(report_of(annotators, scheme, scope))
