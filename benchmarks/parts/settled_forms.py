"""What settled forms do to the pre-annotation, as a treebank's trees become gold one after another."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Sequence

import treecreeper
from benchmarks.parts.harness import Figures
from treecreeper.annotator.treebank.settled import NEWEST
from treecreeper.parser.suggestions.probabilities import Probabilities
from treecreeper.parser.suggestions.settling import Settling, tag_certainties
from treecreeper.ud.conventions.cell_fixes import Conventions
from treecreeper.ud.conventions.precedents import Precedent, Precedents, precedents_in
from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source
from treecreeper.ud.editing.changes import cells
from treecreeper.ud.tree import Tree


def _wrong(gold: Tree, tree: Tree, columns: Sequence[str]) -> set[object]:
    """The gold words that the tree lacks, or has otherwise in one of these columns."""
    found = cells(tree)
    return {cell.word for cell, value in cells(gold).items() if cell.column in columns and found.get(cell) != value}


def settled_forms(figures: Figures, name: str, scheme_name: str, golds: Sequence[Tree], columns: Sequence[str]) -> None:
    scheme, model = parse_scheme(scheme_source(scheme_name)), treecreeper.load(scheme=scheme_name)
    known: dict[str, deque[Precedent]] = defaultdict(lambda: deque(maxlen=NEWEST))

    def look_up(forms: Collection[str]) -> Precedents:
        return {form: Counter(known[form]) for form in forms if form in known}

    def read(tree: Tree) -> tuple[Tree, Probabilities | None]:
        bare = tree.without_annotation()
        return bare, model.annotate_under(scheme, "en", [bare], with_probabilities=True)[0]

    counts = Counter[str]()
    proposals = model.tokenize([gold.text for gold in golds])
    found = model.annotate_under(scheme, "en", proposals, with_probabilities=True)
    for gold, proposal, probabilities in zip(golds, proposals, found, strict=True):
        tree = proposal.copy()
        Settling(tree, set(), Conventions(scheme, "en"), look_up, read).settle(tokens=True)
        before, after = _wrong(gold, proposal, columns), _wrong(gold, tree, columns)
        counts.update(wrong=len(before), mended=len(before - after), spoiled=len(after - before))
        for form, precedent in precedents_in(gold, proposal, tag_certainties(proposal, probabilities)):
            known[form].append(precedent)
    figures.add(f"{name}: words with a wrong {', '.join(columns)}", counts["wrong"])
    figures.add("  mended by settled forms", counts["mended"])
    figures.add("  spoiled by them", counts["spoiled"], most=counts["mended"])
