import pytest

from testkit.support import SAMPLE_POSTS, Team, tree_of
from treecreeper.annotator.conventions import auditing, review_queue

pytestmark = pytest.mark.on_servers
USUAL = "{}/INTJ/4/discourse the/DET/3/det cat/NOUN/4/nsubj saw/VERB/0/root a/DET/6/det dog/NOUN/4/obj"


@pytest.fixture
def audited(team, monkeypatch):
    """The first tweet has two words that are tagged otherwise in the others."""
    monkeypatch.setattr(auditing, "_unbiased_models", lambda *_: [])
    trees = [tree_of(USUAL.format(word)) for word in ("hmm", "oh", "wow")]
    trees[0].words[2].upos = trees[0].words[5].upos = "ADV"
    team.load(trees)
    auditing.audit(team.db, team.project)
    team.db.commit()
    return team.tweets[0]


def doubted(team):
    return [case.tree.words[case.word - 1].form for case in review_queue.queue(team.db, team.project)]


def dismiss(team, case):
    review_queue.dismiss(team.db, team.project, case.tweet, case.revision, case.word)


def test_the_review_queue_puts_a_planted_error_first(team, bundled):
    trees = list(bundled.parse([*SAMPLE_POSTS[:10], "the cat is happy", "the cat is red", "the cat is old"]))
    trees[10].words[1].upos = "ADV"
    team.load(trees)
    auditing.audit(team.db, team.project)
    first = review_queue.queue(team.db, team.project)[0]
    assert (first.tweet, first.word, "NOUN" in first.reason) == (11, 2, True)
    dismiss(team, first)
    auditing.audit(team.db, team.project)
    assert 11 not in [case.tweet for case in review_queue.queue(team.db, team.project)]


def test_an_edit_drops_only_the_word_that_it_changes(team, audited):
    team.edit(team.lead, audited, "split", "gold", word=1, cuts=[1])
    assert doubted(team) == ["cat", "dog"]
    team.edit(team.lead, audited, "set", "gold", word=4, cells={"upos": "NOUN"})
    assert doubted(team) == ["dog"]


def test_a_dismissal_lasts_until_its_word_is_changed(team, audited):
    dismiss(team, review_queue.queue(team.db, team.project)[0])
    team.edit(team.lead, audited, "set", "gold", word=1, cells={"lemma": "hm"})
    auditing.audit(team.db, team.project)
    assert doubted(team) == ["dog"]
    team.edit(team.lead, audited, "set", "gold", word=3, cells={"upos": "ADJ"})
    auditing.audit(team.db, team.project)
    assert doubted(team) == ["cat", "dog"]


def test_a_page_from_before_an_audit_dismisses_the_word_that_it_shows(team, audited):
    cat, dog = review_queue.queue(team.db, team.project)
    team.edit(team.lead, audited, "set", "gold", word=3, cells={"upos": "NOUN"})
    auditing.audit(team.db, team.project)
    dismiss(team, cat)
    assert doubted(team) == ["dog"]
    dismiss(team, dog)
    team.edit(team.lead, audited, "undo", "gold")
    auditing.audit(team.db, team.project)
    assert doubted(team) == []


def test_the_queue_says_when_no_model_was_asked(db):
    team = Team(db, scheme="ud", language="it")
    team.load([tree_of(USUAL.format("oh"))])
    assert "No model was asked about any tree" in auditing.audit(db, team.project).message()


def test_a_model_that_objects_to_most_words_adds_few_and_is_called_weak(team, sample_trees):
    for word in (word for tree in sample_trees for word in tree.words):
        word.upos = "X"
    team.load(sample_trees)
    outcome = auditing.audit(team.db, team.project)
    assert outcome.objections > outcome.words_read / 2
    assert "too weak" in outcome.message()
    assert "No model" not in outcome.message()

    def guesses():
        return [case for case in review_queue.queue(team.db, team.project) if case.reason.startswith("A model")]

    first = guesses()
    assert len(first) == 10
    dismiss(team, first[0])
    auditing.audit(team.db, team.project)
    assert (len(guesses()), first[0] in guesses()) == (10, False)
