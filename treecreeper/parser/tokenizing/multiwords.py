"""Which words a multiword token stands for, learned from a treebank: `nel` is `in il`.

A token is first cut into pieces: each of its prefixes, and the rest. Rules on endings then give each piece's words.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from treecreeper.parser.lemmas import folded, shared_prefix
from treecreeper.ud.tree import Token, Tree

# From a token's ending to what replaces it. "^" marks the start of the token.
Expansions = dict[str, list[str]]


def pieces(form: str, words: Sequence[str]) -> list[tuple[str, list[str]]]:
    """The token's parts, each with its words. A prefix is a word that is written out before the longest one."""
    longest = max(range(len(words)), key=lambda place: len(words[place].strip("_")))
    parts: list[tuple[str, list[str]]] = []
    rest, taken = form, 0
    for word in words[:longest]:
        # Treebanks mark a word that is not written with an underscore, as Hebrew's article after a preposition.
        if parts and word.endswith("_"):
            parts[-1][1].append(word)
        elif len(word) < len(rest) and folded(rest[: len(word)]) == folded(word):
            parts.append((rest[: len(word)], [word]))
            rest = rest[len(word) :]
        else:
            break
        taken += 1
    # A piece of one word is taken as it is written, which would make `a l` of `al`.
    if len(words) == taken + 1 and folded(rest) != folded(words[-1]):
        return [(form, [*words])]
    return [*parts, (rest, [*words[taken:]])]


def forms_in(tree: Tree, token: Token) -> list[str]:
    return [word.form for word in tree.words[token.first - 1 : token.last]]


def learn_expansions(trees: Iterable[Tree]) -> Expansions:
    seen: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for tree in trees:
        for token in tree.multiwords:
            whole = folded(token.cells.form), [folded(word.form) for word in tree.words[token.first - 1 : token.last]]
            parts = pieces(*whole)
            for form, (first, *rest) in [whole, *parts] if len(parts) > 1 else [whole]:
                if not rest:
                    continue
                seen[f"^{form}"][first, *rest] += 1
                # The ending alone serves unseen tokens: `guardandosi` teaches `-si`.
                if stem := shared_prefix(form, first):
                    seen[form[stem:]][first[stem:], *rest] += 1
    return {ending: list(counts.most_common(1)[0][0]) for ending, counts in seen.items() if ending}


def expand(form: str, expansions: Expansions) -> list[str]:
    """The token's words, in its own letter case. A token that no rule fits stays one word."""
    # Older models learned each kind of apostrophe apart.
    for stem, lower in product(range(len(form)), (folded(form), form.lower())):
        if rule := expansions.get(lower[stem:] if stem else f"^{lower}"):
            words = [lower[:stem] + rule[0], *rule[1:]]
            break
    else:
        return [form]
    if "".join(words) == lower and len(lower) == len(form):
        letters = iter(form)
        return ["".join(next(letters) for _ in word) for word in words]
    if form.isupper():
        return [word.upper() for word in words]
    return [words[0].capitalize() if form[0].isupper() else words[0], *words[1:]]
