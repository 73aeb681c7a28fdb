"""Whether a name in a pattern stands for an item of FEATS or of MISC. Grew decides by a list, and so do we."""

import re
from functools import lru_cache

IN_MISC, IN_FEATS = "__MISC__", "__FEATS__"
# Grew writes `Number[psor]` as `Number__psor`.
_LAYER = re.compile(r"__(\w+)$")
# The features that the treebanks of UD 2.16 have in FEATS, and SUD's `Shared`. See grew.fr/doc/conllu.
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
