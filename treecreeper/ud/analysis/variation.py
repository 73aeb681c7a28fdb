"""The same words annotated in two ways: variation n-grams (Dickinson and Meurers 2003; Boyd et al. 2008)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treecreeper.ud.kinds import kind_of_form
from treecreeper.ud.tree import Tree

_EDGE = ""


class Variant(NamedTuple):
    tree: int
    word: int
    # How lopsided the evidence against it is, from 0 to 1.
    strength: float
    message: str


def _generalised(form: str) -> str:
    kind = kind_of_form(form)
    return form.lower() if kind in ("word", "punctuation") else f"<{kind}>"


def _analyses(tree: Tree) -> Iterator[tuple[int, tuple[str, ...], tuple[str, str, int | None]]]:
    """Each word in its trigram, with its tag, and with its arc as far as that lies in the trigram."""
    forms = [_EDGE, *(_generalised(word.form) for word in tree.words), _EDGE]
    for number, word in enumerate(tree.words, 1):
        near = word.head and abs(word.head - number) == 1
        deprel, offset = (word.deprel, (word.head or 0) - number) if near else ("", None)
        yield number, tuple(forms[number - 1 : number + 2]), (word.upos, deprel, offset)


def variants(trees: Sequence[Tree]) -> Iterator[Variant]:
    """Words whose analysis is not the commonest one of the same three words."""
    seen: dict[tuple[str, ...], Counter[tuple[str, str, int | None]]] = defaultdict(Counter)
    for tree in trees:
        for _, trigram, analysis in _analyses(tree):
            seen[trigram][analysis] += 1
    for index, tree in enumerate(trees):
        for number, trigram, analysis in _analyses(tree):
            if len(counts := seen[trigram]) > 1:
                usual, times = next(pair for pair in counts.most_common() if pair[0] != analysis)
                if times >= counts[analysis]:
                    upos, deprel, offset = usual
                    arc = f"{deprel} of “{trigram[1 + offset]}”" if offset else "attached further away"
                    where = f"In “{' '.join(trigram).strip()}”, {times} other {'time' if times == 1 else 'times'}"
                    strength = (times - counts[analysis] + 1) / (counts.total() + 2)
                    yield Variant(index, number, strength, f"{where}: {upos}, {arc}.")
