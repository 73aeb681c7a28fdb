"""From texts to unannotated trees. No torch.

A run is what stands between two spaces. Most runs have been seen before, and are cut alike wherever they stand. So the
network reads each one once, by itself. Only where it is in doubt does it read the run again, among its neighbours.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

from treecreeper.parser.recipe import TokenizerSettings
from treecreeper.parser.tokenizing.decoding import Cut, Cutter, Network
from treecreeper.parser.tokenizing.multiwords import Expansions
from treecreeper.parser.tokenizing.possessives import may_have_possessive, with_possessives
from treecreeper.ud.line_breaks import breaks_in_text, set_breaks
from treecreeper.ud.text import one_line
from treecreeper.ud.tree import NO_SPACE, Multiword, Tree, Word

# Without a word after it, the full stop of `No.` would read as the end of a post.
_ANY_WORD = " a"
# On the log scale. Neighbours hardly ever overturn a choice that is this clear.
_SURE = 6
_NEIGHBOURS = 2
# In characters. They take about 30 MB.
_MOST_REMEMBERED = 2**20
# A run in doubt has no tokens yet.
_IN_DOUBT = ()


class RunTokenizer:
    def __init__(self, settings: TokenizerSettings, network: Network, expansions: Expansions) -> None:
        self._cutter = Cutter(settings, network, expansions)
        self._remembered: dict[str, tuple[Cut, ...]] = {}
        self._characters = 0

    def tokenize(self, texts: Sequence[str]) -> list[Tree]:
        """For texts as `in_lines` gives them, none of them empty."""
        trees = []
        for text, tokens in zip(texts, self._cut(texts), strict=True):
            has_possessive = may_have_possessive(text, self._cutter.expansions)
            trees.append(_tree(text, with_possessives(tokens) if has_possessive else tokens))
        return trees

    def _cut(self, texts: Sequence[str]) -> Iterable[Iterable[Cut]]:
        # Under `any_script` a token can go on over a space, and a word's features include the word before.
        if self._cutter.settings.any_script:
            return self._cutter.cut([("", text, "") for text in texts])[0]
        posts = [text.split() for text in texts]
        alone = self._cut_alone({*chain.from_iterable(posts)})
        cuts = [[*map(alone.__getitem__, runs)] for runs in posts]
        self._settle_doubts(posts, cuts)
        return map(chain.from_iterable, cuts)

    def _cut_alone(self, runs: set[str]) -> dict[str, tuple[Cut, ...]]:
        # Another thread may be using the memory, so it is replaced and never emptied.
        known = self._remembered
        new = list(runs.difference(known))
        found = self._cutter.cut([("", run, "" if run[-1].isalnum() else _ANY_WORD) for run in new], padding_step=1)
        for run, tokens, margin in zip(new, *found, strict=True):
            known[run] = tokens if margin >= _SURE and not self._may_be_joined_words(run, tokens) else _IN_DOUBT
        self._characters += sum(map(len, new))
        if self._characters > _MOST_REMEMBERED:
            self._remembered, self._characters = {}, 0
        return known

    def _may_be_joined_words(self, run: str, tokens: tuple[Cut, ...]) -> bool:
        """Such as `its`, for which the network trusts the next word, whichever that is."""
        if not run.isalpha():
            return False
        return tokens != ((run, True, ()),) or f"^{run.lower()}" in self._cutter.expansions

    def _settle_doubts(self, posts: list[list[str]], cuts: list[list[tuple[Cut, ...]]]) -> None:
        places, passages = [], []
        for runs, own in zip(posts, cuts, strict=True):
            for place in [place for place, tokens in enumerate(own) if not tokens] if _IN_DOUBT in own else ():
                before, after = runs[max(0, place - _NEIGHBOURS) : place], runs[place + 1 : place + 1 + _NEIGHBOURS]
                passages.append((" ".join([*before, ""]), runs[place], " ".join(["", *after])))
                places.append((own, place))
        for (own, place), tokens in zip(places, self._cutter.cut(passages, padding_step=4)[0], strict=True):
            own[place] = tokens


def _tree(text: str, tokens: Iterable[Cut]) -> Tree:
    words: list[Word] = []
    multiwords = []
    for form, is_spaced, forms in tokens:
        cells = Word(form) if is_spaced else Word(form, misc=NO_SPACE)
        if forms:
            multiwords.append(Multiword(len(words) + 1, len(words) + len(forms), cells))
            words += map(Word, forms)
        else:
            words.append(cells)
    tree = Tree(words, [f"# text = {text}"], multiwords)
    if "\n" in text:
        tree.set_comment("text", one_line(text))
        set_breaks(tree, breaks_in_text(text))
    return tree
