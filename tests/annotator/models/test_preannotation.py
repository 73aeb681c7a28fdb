from sqlalchemy import update

from testkit.support import forms
from treecreeper.annotator.models import preannotation
from treecreeper.annotator.store.tables import MODEL, Tweet


def test_a_text_that_is_corrected_after_it_was_tokenized_gets_its_own_tree(team, db, monkeypatch):
    # The second window has two tweets, and a chunk has one.
    monkeypatch.setattr(preannotation, "_CHUNK", 1)
    team.load(["owls hoot", "geese honk", "the wren sings all day"])
    last = team.tweets[-1]

    def correct_last(progress):
        if progress.done == 2:
            db.execute(update(Tweet).filter_by(id=last.id).values(text="robins sing"))

    assert preannotation.preannotate(db, team.project, correct_last) == 3
    assert forms(team.tree(team.lead, last, MODEL)) == ["robins", "sing"]
