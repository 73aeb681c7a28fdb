import json
import re

import pytest
from sqlalchemy import func, select

from testkit.support import SAMPLE_POSTS, Team, case, case_text, tree_of
from treecreeper.annotator.auth import accounts
from treecreeper.annotator.imports import importing
from treecreeper.annotator.models import retraining
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.annotator.store.tables import Annotation, Batch, Revision, Tweet
from treecreeper.annotator.treebank import splits
from treecreeper.errors import UserError
from treecreeper.ud import conllu

pytestmark = pytest.mark.on_servers


def row_counts(db):
    return [db.scalar(select(func.count(table.id))) for table in (Batch, Tweet, Annotation, Revision)]


@pytest.mark.parametrize(
    "name", ["02", "03", "06", "14", "15", "16", "19_tweebank_dialect.conllu", "24_invisible_nfd.exp"]
)
def test_round_trip(team, name):
    team.load(case(name))
    assert team.export() == case_text(name)


def test_an_empty_file_is_said_to_be_so(team):
    assert team.load("\n", "a.conllu").notes == ["a.conllu holds no posts."]


def test_a_repeated_id_is_kept_and_reported(team):
    assert "the id c03 is used again" in team.load(case("03")).notes[0]
    assert team.load(case("03")).summary() == "0 new, 2 already there, 0 conflicts"


def test_importing_again_leaves_a_corrected_tree(team):
    team.load(case("05_reimport_first"))
    team.edit(team.lead, team.tweets[0], "set", "gold", word=2, cells={"lemma": "corrected"})
    assert team.load(case("05_reimport_second")).summary() == "1 new, 0 already there, 1 conflict"
    before = row_counts(team.db)
    assert team.load(case("05_reimport_second")).summary() == "0 new, 1 already there, 1 conflict"
    assert row_counts(team.db) == before
    assert "corrected" in team.export()


def test_posts_are_matched_by_text_and_occurrence(team):
    team.load(["same", "same"])
    assert team.load(["same", "same", "same"]).summary() == "1 new, 2 already there, 0 conflicts"


def test_an_exported_tree_finds_its_post_again(team):
    team.load('{"id": "77", "text": "owls hoot"}')
    preannotate(team.db, team.project)
    assert team.load(team.export("model"), layer="newcomer").added_trees == 1
    assert accounts.named_user(team.db, "newcomer").password_hash is None


def test_a_bad_line_stores_nothing_however_late_it_comes(team):
    sound = "".join(conllu.write(tree_of(f"w{number}/X/0/root")) for number in range(2100))
    with pytest.raises(UserError, match=r"3 bad lines(.|\n)*Nothing was imported"):
        team.load(sound + case_text("17"), layer="newcomer")
    assert row_counts(team.db) == [0, 0, 0, 0]
    assert not accounts.find_user(team.db, "newcomer")
    assert (
        team.load(case("17"), skip_invalid=True).summary()
        == "1 new, 0 already there, 0 conflicts, 3 invalid lines skipped"
    )


def test_an_import_that_dies_shows_nothing_and_is_cleared_by_the_next(team, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(importing, "discard_unpublished", lambda *_: None)
        patch.setattr(splits, "settled", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            team.load(case("03"))
    assert (row_counts(team.db)[1], team.tweets, team.export()) == (2, [], "")
    assert team.load(case("03")).new == 2


def test_handles_and_links_get_keyed_pseudonyms(db):
    posts = ["@Wrenna_p see https://example.org/a, or mail w@example.com", "RT @wrenna_p: @USER7 hi"]
    first, second, kept = Team(db, "1"), Team(db, "2"), Team(db, "3")
    for team in (first, second, kept):
        team.load(posts, keep_handles=team is kept)
    handle = re.fullmatch(r"(@USER\d+) see URL\d+, or mail user\d+@example.org", first.tweets[0].text)[1]
    assert first.tweets[1].text == f"RT {handle}: @USER7 hi" != second.tweets[1].text
    assert [tweet.text for tweet in kept.tweets] == posts


def test_linked_tweets_share_a_split_and_later_ones_move_none(db):
    seen = set()
    for attempt in range(12):
        team = Team(db, str(attempt))
        team.load(case("25"))
        before = [tweet.split for tweet in team.tweets]
        assert len(set(before[:4])) == 1
        assert [tweet.source_id for tweet in team.tweets] == [f"900719925474099300{n}" for n in range(1, 6)]
        team.load([*SAMPLE_POSTS, "MY BIKE CHAIN snapped uphill!"])
        assert [tweet.split for tweet in team.tweets[:5]] == before
        assert team.tweets[-1].split == before[4]
        seen.add(before[0])
    assert len(seen) > 1


def test_a_small_file_has_all_three_splits(team):
    team.load(SAMPLE_POSTS[:4])
    assert {tweet.split for tweet in team.tweets} == {"train", "dev", "test"}


def test_a_link_between_splits_holds_back_the_train_side(team):
    trained, other = tree_of("owls/NOUN/2/nsubj hoot/VERB/0/root"), tree_of("bats/NOUN/2/nsubj flit/VERB/0/root")
    team.load([trained, other], split="train")
    team.load('{"id": "d", "text": "a dev tweet"}', split="dev")
    report = team.load(json.dumps({"id": "x", "text": "Owls hoot!", "reply_to": "d"}))
    assert report.notes == ["1 train tweets are linked to dev or test tweets, and are kept out of training."]
    assert [tweet.split for tweet in team.tweets] == ["train", "train", "dev", "dev"]
    plan, _ = retraining.make_plan(team.db, team.project, retraining.Request(folder="x"))
    assert [tree.text for tree in plan.treebanks[0].trees] == ["bats flit"]


def test_a_partial_tree_is_a_draft_whose_gaps_the_model_fills(team):
    team.load(case_text("16").replace("frog\tNOUN", "frog\tX"))
    preannotate(team.db, team.project)
    filled = list(conllu.read(team.export("model").split("\n")))
    assert [tweet.status for tweet in team.tweets] == ["new", "new"]
    assert all(tree.is_complete for tree in filled)
    assert filled[1].words[0].upos == "X"


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("x" * 5001, "a.txt", "line 1: the post has 5,001 characters; the limit is 5,000"),
        ("fine".encode("utf-16"), "a.txt", "not UTF-8"),
        ("<posts/>", "a.XML", "cannot be imported"),
        ('{"text": "a"}\n{"text": 5.5}\n{oops', "a.jsonl", "line 2: expected an object.*\nline 3: not JSON"),
    ],
)
def test_bad_input_is_refused_with_its_cause(team, content, name, cause):
    with pytest.raises(UserError, match=cause):
        team.load(content, name)
