"""Training trees for a model of today's UD: sentences joined into posts, and tweets converted from Tweebank's style.

Where the two styles may differ and no rule is sure, the cell is left blank. It then teaches nothing, and EWT decides.
"""

import random
import re
from collections.abc import Sequence
from itertools import pairwise

from treecreeper.parser.vocabulary import UNKNOWN_FEATURES
from treecreeper.ud.text import addresses
from treecreeper.ud.tree import BLANK, Multiword, Tree, Word, universal

# The most words of a post, and the share of sentences that join the one before.
SHORT_POSTS, LONG_POSTS = (45, 0.4), (200, 0.9)
_OTHER_SCRIPTS = {".": "।॥。۔።", ",": "、،", "?": "؟", ";": "؛"}
_OTHER_SCRIPT_SHARE = 0.03
_RENAMED = {
    "obl:tmod": "obl:unmarked",
    "obl:npmod": "obl:unmarked",
    "nmod:tmod": "nmod:unmarked",
    "nmod:npmod": "nmod:unmarked",
    "flat:foreign": "flat",
}
_PASSIVE_AUXILIARY = re.compile(r"be|been|being|is|are|was|were|am|gets?|got|getting|['’]?(s|re|m)", re.IGNORECASE)
# Their only object may be an indirect one today.
_VERB_OF_TELLING = re.compile(
    r"(tell|told|ask|show|teach|taught|remind|allow|convinc|pay|paid|email|text|call|trust|warn|inform|urg|caus|feed)"
    r"(e|e?s|e?d|ing)?",
    re.IGNORECASE,
)
_WH_ADVERBS = {"when", "where", "why", "how", "whenever", "wherever"}
_CLITIC = re.compile(r"n['’`]?t|['’`]?(s|m|re|ve|ll|d)|['’]|na|ta|not|me", re.IGNORECASE)


def _joined(first: Tree, second: Tree) -> Tree:
    shift, second = len(first.words), second.copy()
    for word in second.words:
        word.head = word.head and word.head + shift
    later = [Multiword(token.first + shift, token.last + shift, token.cells) for token in second.multiwords]
    return Tree(first.words + second.words, [], first.multiwords + later)


def as_posts(sentences: Sequence[Tree], seed: int, kind: tuple[int, float] = SHORT_POSTS) -> list[Tree]:
    """Join some neighbouring sentences, each with its own root, so that a parser learns where sentences end."""
    chance, (longest, share) = random.Random(seed), kind
    posts = list(sentences[:1])
    for sentence in sentences[1:]:
        fits = not sentence.starts_document and len(posts[-1].words) + len(sentence.words) <= longest
        if fits and chance.random() < share:
            posts[-1] = _joined(posts[-1], sentence)
        else:
            posts.append(sentence)
    return posts


def with_other_stops(trees: Sequence[Tree], seed: int) -> list[Tree]:
    """A few of the marks become those of other scripts, which people type and English treebanks lack."""
    chance, copies = random.Random(seed), [tree.copy() for tree in trees]
    for word in (word for tree in copies for word in tree.words):
        if word.upos == "PUNCT" and word.form in _OTHER_SCRIPTS and chance.random() < _OTHER_SCRIPT_SHARE:
            word.form = word.lemma = chance.choice(_OTHER_SCRIPTS[word.form])
    return copies


def _relation_may_differ(tree: Tree, number: int) -> bool:
    word = tree.words[number - 1]
    if not word.head:
        return False
    head = tree.words[word.head - 1]
    children = [other for other in tree.words if other.head == number]
    siblings = [other for other in tree.words if other.head == word.head]
    match word.deprel:
        case "nsubj" | "aux":
            may_be_passive = head.upos == "VERB" and not head.form.lower().endswith(("ing", "in", "gon"))
            helpers = [other.form for other in siblings if universal(other.deprel) in ("aux", "cop")]
            may_be_outer = sum(universal(other.deprel) == "nsubj" for other in siblings) > 1
            return may_be_outer or (may_be_passive and any(map(_PASSIVE_AUXILIARY.fullmatch, helpers)))
        case "obl":
            return any(child.form.lower() == "by" for child in children)
        case "obj":
            return bool(_VERB_OF_TELLING.fullmatch(head.form))
        case "nummod":
            return word.head < number
        case "acl:relcl":
            return head.upos not in ("NOUN", "PROPN", "PRON")
        case "compound":
            return head.upos == "PROPN"
    return word.form.lower() in _WH_ADVERBS


def _set_morphology(word: Word) -> None:
    """Tweebank's lemmas are automatic and it has no features. Only those of uninflected tokens are certain."""
    address = next(addresses(word.form), None)
    word.lemma, word.xpos, word.feats, word.deps = BLANK, BLANK, UNKNOWN_FEATURES, BLANK
    if address and address.kind == "url":
        word.lemma, word.upos, word.feats = word.form, "PROPN", BLANK
    elif word.upos in ("X", "SYM", "PUNCT"):
        word.feats = BLANK
    if address or word.form[0] == "#" or word.form == "RT" or word.upos in ("SYM", "PUNCT"):
        word.lemma = word.form


def _multiwords(words: Sequence[Word]) -> list[Multiword]:
    tokens: list[Multiword] = []
    for number, (host, clitic) in enumerate(pairwise(words), 1):
        is_attached = not host.space_after and host.form[-1].isalnum() and not any(addresses(host.form))
        if is_attached and clitic.upos != "PUNCT" and _CLITIC.fullmatch(clitic.form):
            earlier = tokens.pop() if tokens and tokens[-1].last == number else Multiword(number, number, host)
            cells = Word(earlier.cells.form + clitic.form, misc=clitic.misc)
            tokens.append(Multiword(earlier.first, number + 1, cells))
    return tokens


def from_tweebank(tweet: Tree) -> Tree:
    converted = tweet.copy()
    for number, word in enumerate(converted.words, 1):
        word.deprel = BLANK if _relation_may_differ(tweet, number) else _RENAMED.get(word.deprel, word.deprel)
        _set_morphology(word)
        # An adjective or a verb in a name keeps its own tag today.
        is_in_name = word.upos == "PROPN" and tweet.words[number - 1].deprel in ("compound", "amod")
        if word.form.isalpha() and (is_in_name or word.form.lower() in _WH_ADVERBS):
            word.upos = BLANK
    converted.multiwords = _multiwords(converted.words)
    return converted
