import tomllib
from importlib.metadata import EntryPoint

import pytest

from testkit.support import CHECKOUT, SAMPLE_POSTS, forms, missing


@pytest.fixture(scope="module")
def spacy():
    try:
        import spacy
    except ImportError:
        missing("needs spaCy")
    # As spaCy does with the entry points of what is installed.
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    EntryPoint("treecreeper", project["entry-points"]["spacy_factories"]["treecreeper"], "spacy_factories").load()
    return spacy


def test_a_document_gets_the_tokens_and_the_tree_of_the_parser(spacy, bundled, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("treecreeper")
    nlp.to_disk(tmp_path)
    texts = ["", " \n Owls hoot.  We love #owls\n\n:-)", *SAMPLE_POSTS]
    results = spacy.load(tmp_path).pipe(zip(texts, texts, strict=True), as_tuples=True)
    for (doc, text), tree in zip(results, bundled.parse(texts, keep_blank=True), strict=True):
        tokens = [token for token in doc if not token.is_space]
        assert (doc.text, [token.text for token in tokens]) == (text, forms(tree))
        for token, word in zip(tokens, tree.words, strict=True):
            head, relation = (tokens[word.head - 1], word.deprel) if word.head else (token, "ROOT")
            assert (token.pos_, token.lemma_, token.head, token.dep_) == (word.upos, word.lemma, head, relation)
    assert [sentence.text for sentence in nlp("Owls hoot. We sleep.").sents] == ["Owls hoot.", "We sleep."]


def test_the_tokens_of_spacy_can_be_kept(spacy):
    nlp = spacy.blank("en")
    nlp.add_pipe("treecreeper", config={"scheme": "ud", "keep_tokens": True})
    doc = nlp("We love #owls")
    assert [token.text for token in doc] == ["We", "love", "#", "owls"]
    assert (doc[0].dep_, doc[0].morph.get("Number")) == ("nsubj", ["Plur"])


@pytest.mark.parametrize("scheme", [None, "ud"])
def test_noun_chunks_include_objects_and_leave_out_prepositions(spacy, scheme):
    nlp = spacy.blank("en")
    nlp.add_pipe("treecreeper", config={"scheme": scheme})
    doc = nlp("My old friend gave Mary Smith a very big coffee cup in the park. It is a gift.")
    chunks = ["My old friend", "Mary Smith", "a very big coffee cup", "the park", "It", "a gift"]
    assert [chunk.text for chunk in doc.noun_chunks] == chunks
    assert [chunk.text for chunk in doc[-5:].noun_chunks] == chunks[-2:]
