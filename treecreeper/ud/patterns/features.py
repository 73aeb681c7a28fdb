"""The features that a pattern can name, and where their values are written."""

import re
from collections.abc import Mapping
from functools import lru_cache

CELLS = ("form", "lemma", "upos", "xpos", "deprel")
OF_NODES = (*CELLS, "textform", "wordform", "kind", "syntactic")
LABEL_PARTS = ("1", "2", "deep", "enhanced")
OF_EDGES = ("label", *LABEL_PARTS, "length", "delta")
# A node's place in its tree. The anchor's is 0.
PLACE = "__id__"
# Only for tests: the text that starts at a word, which may run over several.
TOKEN = "token"
# With a name after them, a comment line of the tree, and a property of its shape.
META, GLOBAL = "meta.", "global."
SHAPES = ("projective", "tree", "forest", "cyclic")
ANCHOR_FORM, EMPTY_FORM, ENHANCED = "__0__", "__EMPTY__", "E:"
_LABEL = re.compile(rf"({ENHANCED})?([^:@]*)(?::([^@]*))?(?:@(.*))?")
IN_MISC, IN_FEATS = "__MISC__", "__FEATS__"
# Grew writes `Number[psor]` as `Number__psor`.
_LAYER = re.compile(r"__(\w+)$")
# The features that the treebanks of UD 2.16 have in FEATS, and SUD's `Shared`. Grew goes by this list.
_MORPHOLOGICAL = frozenset(
    """
    Abbr Accomp AdjType AdpType AdvType Advlz Agglutination Also Analyt Animacy Aspect BasStyle Case Caus Cfm Clas Class
    Clitic Clusivity Compound Comt Conces ConjType Connegative Contrast Contv Corf Decl Definite Definitizer Degree
    Deixis DeixisRef Delib Deo Derivation Determ Detrans Dev Dialect Dist Dyn Echo Ego Emph Emphatic Evident Excl ExtPos
    Fact False Foc Focus FocusType Foreign Form Gender Gnq HebBinyan HebExistential Hon Htp Hum Hyph Imprs Incorp
    InfForm InflClass Int Intens Intense Intension LangId Language Link Modality Mood Morph Movement Mutation NCount
    NameType NegationType Neutral Nmzr Nomzr NonFoc NounBase NounClass NounType NumForm NumType NumValue Number Obl Orth
    PartForm PartType PartTypeQpm Pcl Person Polarity Polite Position Poss Possessed Pred Prefix PrepCase PrepForm Priv
    PronClass PronType Proper Prp PunctSide PunctType Purp RcpType Recip Red Redup Reflex Rel RelType Reln Report Shared
    Speech Strength Style SubGender Subcat Subord Subordinative Tense Top Trans Tv Typo Uninflect Valency Variant
    Ventive VerbClass VerbForm VerbStem VerbType Voice
    """.split()  # noqa: SIM905 - a list would take a line for each
)


def is_of_nodes(feature: str) -> bool:
    return feature in (*OF_NODES, PLACE) or feature[:1].isupper() or feature.startswith((IN_MISC, IN_FEATS))


def label_parts(label: str) -> dict[str, str | None]:
    """`E:comp:aux@pass` is enhanced, and has the parts 1, 2 and deep."""
    enhanced, first, second, deep = _LABEL.findall(label)[0]
    return {"1": first or None, "2": second or None, "deep": deep or None, "enhanced": "yes" if enhanced else None}


def joined_label(parts: Mapping[str, str | None]) -> str:
    label = ":".join(filter(None, [parts["1"], parts["2"]]))
    label = "@".join(filter(None, [label, parts["deep"]]))
    return ENHANCED + label if parts["enhanced"] else label


def item_name(feature: str) -> str:
    """As CoNLL-U writes it."""
    return _LAYER.sub(r"[\1]", feature.removeprefix(IN_MISC).removeprefix(IN_FEATS))


def cells_of(feature: str) -> tuple[str, ...]:
    """The cells to look in, in order. A word that has it in none gets it in the last."""
    if feature.startswith(IN_MISC):
        return ("misc",)
    if feature.startswith(IN_FEATS) or item_name(feature).partition("[")[0] in _MORPHOLOGICAL:
        return ("feats",)
    return "feats", "misc"


@lru_cache(maxsize=8192)
def item_value(cell: str | None, name: str) -> str | None:
    return next((item[len(name) + 1 :] for item in (cell or "").split("|") if item.startswith(f"{name}=")), None)
