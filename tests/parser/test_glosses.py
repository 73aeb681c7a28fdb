import numpy as np

from treecreeper.parser.glosses import UNLISTED
from treecreeper.parser.lemmas import IDENTITY
from treecreeper.parser.suggestions.morphology import Morphology
from treecreeper.parser.vocabulary import Treebank, Vocabulary
from treecreeper.ud.tree import Tree, Word

GLOSSED = "kteb/livre/NOUN dar/maison/NOUN bezzaf/beaucoup/ADV 9alb/coeur/NOUN match/match/NOUN Amel/Amel/PROPN"


def vocabulary_of(spec):
    words = [Word(form, lemma=lemma, upos=upos) for form, lemma, upos in (each.split("/") for each in spec.split())]
    return Vocabulary().extended([Treebank("words", [Tree(words)])], xpos=False)


def lemma(vocabulary, form, upos, believed):
    logits = np.zeros(len(vocabulary.lemma), np.float32)
    logits[vocabulary.lemma.index(believed)] = 5
    return Morphology(vocabulary, None).lemma(Word(form, upos=upos), logits, int(logits.argmax()))


def test_an_unseen_spelling_gets_the_gloss_of_a_seen_one():
    vocabulary = vocabulary_of(GLOSSED)
    assert lemma(vocabulary, "bzaaaf", "ADV", UNLISTED) == "beaucoup"
    assert lemma(vocabulary, "ktéb", "NOUN", UNLISTED) == "livre"
    assert lemma(vocabulary, "dar", "PROPN", UNLISTED) == "maison"


def test_a_word_that_needs_no_gloss_keeps_its_form():
    vocabulary = vocabulary_of(GLOSSED)
    assert lemma(vocabulary, "darts", "NOUN", IDENTITY) == "darts"
    assert "PROPN" not in vocabulary.glosses


def test_ordinary_lemmas_make_no_glossary():
    vocabulary = vocabulary_of(
        "went/go/VERB owls/owl/NOUN hoots/hoot/VERB gesagt/sagen/VERB wakubwa/kubwa/ADJ a/a/DET b/b/X"
    )
    assert (vocabulary.glosses, UNLISTED in vocabulary.lemma) == ({}, False)
