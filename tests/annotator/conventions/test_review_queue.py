import pytest

from testkit.support import SAMPLE_POSTS, tree_of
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
