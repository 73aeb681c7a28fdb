"""Invented sentences in a verb-final language, typed in Roman script and spelled in Devanagari."""

from itertools import product

from testkit.support import tree_of
from treecreeper.ud import conllu

NOUNS = {"ram": "राम", "mala": "माला", "kamal": "कमल", "nana": "नाना", "mama": "मामा"}
VERBS = {"mara": "मारा", "pala": "पाला", "lana": "लाना"}
SPELLINGS = NOUNS | VERBS | {"ne": "ने", "ko": "को", "kal": "कल"}


def clause(subject, thing, verb, spell=str):
    words = f"{subject}/NOUN/6/nsubj ne/ADP/1/case kal/ADV/6/advmod {thing}/NOUN/6/obj ko/ADP/4/case {verb}/VERB/0/root"
    tree = tree_of(f"{words} ./PUNCT/6/punct")
    for word in tree.words:
        word.form = spell(word.form)
    tree.set_comment("text", tree.spelling())
    return tree


def treebank(spell=str):
    return [clause(*words, spell) for words in product(NOUNS, NOUNS, VERBS) if words[0] != words[1]]


def in_devanagari(form):
    return SPELLINGS.get(form, form)


def tagged_posts():
    """With their languages and spellings, and some English."""
    trees = treebank() + [tree_of(f"{who}/PRON/2/nsubj see/VERB/0/root birds/NOUN/2/obj") for who in ["u", "we"] * 10]
    for word in (word for tree in trees for word in tree.words):
        word.set_misc("Lid", "hi" if word.form in SPELLINGS else "en" if word.form.isalpha() else "univ")
        word.set_misc("Norm", (SPELLINGS | {"u": "you"}).get(word.form))
    return trees


def written(path, trees):
    path.write_text("".join(map(conllu.write, trees)), encoding="utf-8")
    return path
