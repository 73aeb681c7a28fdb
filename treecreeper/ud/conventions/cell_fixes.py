"""Fixes of a word's own cells. Each changes the tree in place, and leaves it alone where it has no answer."""

from dataclasses import dataclass

from treecreeper.ud.conventions.grammar import LANGUAGE_LEVEL, Grammar, grammar_of
from treecreeper.ud.conventions.precedents import CORRECT_FORM
from treecreeper.ud.conventions.scheme import Scheme
from treecreeper.ud.editing.feats import read_features, set_feature, write_features
from treecreeper.ud.editing.numbering import enhanced_arcs, nodes, only_copies_basic_arcs, set_enhanced_arcs
from treecreeper.ud.editing.token_edits import multiword_at
from treecreeper.ud.tree import BLANK, LANGUAGE, NO_SPACE, ROOT, Tree, Word, universal

# The tag that a word, or a fixed expression, has under a relation.
TAG_OF_RELATION = {
    "advmod": "ADV",
    "aux": "AUX",
    "case": "ADP",
    "cc": "CCONJ",
    "cop": "AUX",
    "det": "DET",
    "expl": "PRON",
    "mark": "SCONJ",
    "nummod": "NUM",
    "punct": "PUNCT",
}
_MISC_NAMES = ("SpaceAfter", "Lang", "Translit", "LTranslit", "Gloss", "LId", "LDeriv", "Ref")
# The project's own `Lid` is a word's language, and no misspelt `LId`.
_MISC_SPELLINGS = {name.lower(): name for name in _MISC_NAMES if name.lower() != LANGUAGE.lower()}


@dataclass(frozen=True)
class Conventions:
    """What a fix must keep to."""

    scheme: Scheme
    language: str

    @property
    def grammar(self) -> Grammar | None:
        """None for a scheme that is not today's UD."""
        return grammar_of(self.language, self.scheme.validator_level)

    @property
    def adds_features(self) -> bool:
        return self.grammar is not None and "feats" in self.scheme.columns

    def permitted_features(self, word: Word) -> frozenset[tuple[str, str, str]] | None:
        """Each as tag, name and value, in the word's own language. None where there is no list."""
        grammar = grammar_of(word.misc_value("Lang") or self.language, LANGUAGE_LEVEL)
        return grammar.features if grammar else None

    def add_feature(self, word: Word, name: str, value: str) -> None:
        """Only where the scheme has features, and the language has this one for the tag."""
        if not self.adds_features:
            return
        permitted = self.permitted_features(word)
        if permitted is None or (word.upos, name, value) in permitted:
            set_feature(word, name, value)


def _lines(tree: Tree, number: int) -> list[Word]:
    """A flag on a word may be about its multiword token, or an empty node beside it."""
    token = multiword_at(tree, number)
    before_all = tree.empty_nodes.get(0, []) if number == 1 else []
    return [tree.words[number - 1], *([token.cells] if token else []), *before_all, *tree.empty_nodes.get(number, [])]


def dependents(tree: Tree, head: int, relation: str | None = None) -> list[int]:
    numbered = enumerate(tree.words, 1)
    return [number for number, word in numbered if word.head == head and relation in (None, universal(word.deprel))]


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def tidy_features(tree: Tree, number: int, _: Conventions) -> None:
    """Sorted, capitalised, and with each value once."""
    for line in _lines(tree, number):
        tidy = {
            _capitalised(name): ",".join(sorted(set(map(_capitalised, values.split(","))), key=str.lower))
            for name, values in read_features(line.feats).items()
            if name
        }
        line.feats = write_features(tidy)


def drop_unfit_features(tree: Tree, number: int, conventions: Conventions) -> None:
    """Those that the language lacks for the tag. One that is only in the wrong case is put right."""
    for line in _lines(tree, number):
        if line.upos == BLANK or (permitted := conventions.permitted_features(line)) is None:
            continue
        spellings = {(name.lower(), value.lower()): (name, value) for tag, name, value in permitted if tag == line.upos}
        # The validator judges Foreign by the treebank's language, and not by the word's.
        own = conventions.permitted_features(Word(BLANK))
        if own is None or (line.upos, "Foreign", "Yes") in own:
            spellings["foreign", "yes"] = "Foreign", "Yes"
        kept = {}
        for name, values in read_features(line.feats).items():
            if fitting := list(filter(None, (spellings.get((name.lower(), v.lower())) for v in values.split(",")))):
                kept[fitting[0][0]] = ",".join(value for _, value in fitting)
        line.feats = write_features(kept)


def drop_repeated_typo(tree: Tree, number: int, _: Conventions) -> None:
    set_feature(tree.words[number - 1], "Typo", None)


def clear_multiword_token(tree: Tree, number: int, _: Conventions) -> None:
    if token := multiword_at(tree, number):
        feats = "Typo=Yes" if "Typo=Yes" in token.cells.feats else BLANK
        token.cells = Word(token.cells.form, feats=feats, misc=token.cells.misc)


def tidy_misc(tree: Tree, number: int, _: Conventions) -> None:
    """Without stray spaces, empty or repeated items, and misspelt names."""
    for line in _lines(tree, number):
        items = []
        for item in line.misc.split("|"):
            name, equals, value = (part.strip() for part in item.partition("="))
            items.append(_MISC_SPELLINGS.get(name.lower(), name) + equals + value)
        items = [NO_SPACE if item == "NoSpaceAfter=Yes" else item for item in items]
        line.misc = "|".join(dict.fromkeys(filter(None, items))) or BLANK


def unspace_empty_nodes(tree: Tree, *_: object) -> None:
    for name, node in nodes(tree):
        if "." in name:
            node.set_misc("SpaceAfter", None)


def tidy_deps(tree: Tree, *_: object) -> None:
    """Sorted, with each arc once, none that leads nowhere or to itself, and `root` from 0."""
    known = {"0", *(name for name, _ in nodes(tree))}
    for name, node in nodes(tree):
        if arcs := enhanced_arcs(node):
            kept = [(head, ROOT if head == "0" else label) for head, label in arcs if head in known and head != name]
            set_enhanced_arcs(node, kept)
    fill_deps(tree)


def fill_deps(tree: Tree, *_: object) -> None:
    """Each word without DEPS gets its basic arc."""
    for word in tree.words:
        if word.deps == BLANK and word.head is not None and word.deprel != BLANK:
            set_enhanced_arcs(word, [(str(word.head), word.deprel)])


def clear_copied_deps(tree: Tree) -> None:
    if only_copies_basic_arcs(tree):
        for word in tree.words:
            word.deps = BLANK


def tag_by_relation(tree: Tree, number: int, conventions: Conventions) -> None:
    """The first word of a fixed expression keeps its own tag, and gives the expression's in ExtPos."""
    word = tree.words[number - 1]
    if not (tag := TAG_OF_RELATION.get(universal(word.deprel))):
        return
    if dependents(tree, number, "fixed") or "ExtPos=" in word.feats:
        conventions.add_feature(word, "ExtPos", tag)
    else:
        word.upos = tag
        if word.feats != BLANK:
            drop_unfit_features(tree, number, conventions)


def mark_foreign(tree: Tree, number: int, conventions: Conventions) -> None:
    word = tree.words[number - 1]
    word.upos, word.feats = "X", BLANK
    conventions.add_feature(word, "Foreign", "Yes")


def lower_auxiliary(tree: Tree, number: int, conventions: Conventions) -> None:
    word, grammar = tree.words[number - 1], conventions.grammar
    if grammar and grammar.lemma_fits(word.lemma.lower(), word.upos, word.deprel):
        word.lemma = word.lemma.lower()


def respell_lemma(word: Word, old: str, new: str) -> None:
    """A lemma that only copied the old spelling takes the new one."""
    if word.lemma == old.lower():
        word.lemma = new.lower()
    elif word.lemma == old:
        word.lemma = new


def joined_form(tree: Tree, first: int) -> str:
    """Of a word that is written in parts."""
    return "".join(tree.words[number - 1].form for number in sorted([first, *dependents(tree, first, "goeswith")]))


def mark_split_word(tree: Tree, number: int, conventions: Conventions) -> None:
    """`number` is any part of a word that `goeswith` holds together. Only the first carries an analysis."""
    word = tree.words[number - 1]
    first_number = word.head if word.head and universal(word.deprel) == "goeswith" else number
    first = tree.words[first_number - 1]
    for part in (tree.words[each - 1] for each in dependents(tree, first_number, "goeswith")):
        part.upos, part.lemma, part.feats = "X", BLANK, BLANK
        if enhanced_arcs(part):
            set_enhanced_arcs(part, [(str(first_number), part.deprel)])
    if conventions.grammar:
        conventions.add_feature(first, "Typo", "Yes")
        if not first.misc_value(CORRECT_FORM):
            first.set_misc(CORRECT_FORM, joined_form(tree, first_number))
            respell_lemma(first, first.form, joined_form(tree, first_number))
