import csv
import io

import pytest

from testkit.support import tree_of
from treecreeper.annotator.auth.access import Actor, Role
from treecreeper.annotator.imports import text_changes
from treecreeper.annotator.privacy import takedown
from treecreeper.annotator.reports import list_contents, list_sources
from treecreeper.annotator.reports.agreement_report import Scope
from treecreeper.annotator.team import tweet_list, work_lists
from treecreeper.annotator.team.tweet_list import Filter
from treecreeper.annotator.treebank.exporting import Selection
from treecreeper.errors import ForbiddenError, NotFoundError, UserError
from treecreeper.ud import conllu
from treecreeper.ud.patterns.queries import parse_query

pytestmark = pytest.mark.on_servers
TREES = [
    "we/PRON/2/nsubj saw/VERB/0/root owls/NOUN/2/obj",
    "hello/INTJ/0/root",
    "=quokkas/NOUN/2/nsubj eat/VERB/0/root moths/NOUN/2/obj",
    "bats/NOUN/2/nsubj fly/VERB/0/root",
]


@pytest.fixture
def nouns(team):
    trees = [tree_of(each) for each in TREES]
    for number, tree in enumerate(trees, 1):
        tree.set_comment("sent_id", f"secret-{number}", first=True)
    team.load(trees, split="train")
    found = list_sources.search(team.db, team.lead, Selection(), parse_query("pattern { X [upos=NOUN] }"))
    work = work_lists.create(team.db, team.lead, found)
    team.db.commit()
    return work


def marked(team, work, actor=None):
    actor = actor or team.lead
    entries = list_contents.entries(team.db, actor, work_lists.items(team.db, actor, work))
    return [[each.tree.words[number - 1].form for number in each.words] for each in entries]


def filtered(team, actor, **wanted):
    return work_lists.create(team.db, actor, tweet_list.as_list(team.db, actor, Filter(**wanted)))


def test_a_list_keeps_its_trees_and_words_while_they_are_corrected(team, nouns):
    first, _, third, last = team.tweets
    team.edit(team.lead, first, "set", "gold", word=3, cells={"upos": "PROPN"})
    team.edit(team.lead, first, "split", "gold", word=1, cuts=[1])
    assert marked(team, nouns) == [["owls"], ["=quokkas", "moths"], ["bats"]]

    item = work_lists.step(team.db, team.lead, nouns, first.id, "done")
    assert (item.tweet_id, work_lists.rank(team.db, team.lead, nouns, item)) == (third.id, (2, 3))
    assert work_lists.step(team.db, team.lead, nouns, first.id, "done") == item
    assert work_lists.step(team.db, team.lead, nouns, third.id, "next").tweet_id == last.id
    assert work_lists.step(team.db, team.lead, nouns, last.id, "previous") == item
    assert work_lists.step(team.db, team.lead, nouns, last.id, "done") is None
    assert work_lists.standing(team.db, team.lead, nouns).done == 2
    assert work_lists.first_to_do(team.db, team.lead, nouns) == item


def test_a_tweet_that_is_taken_down_or_joined_leaves_the_list_and_its_name(team, nouns):
    first, second, third, _ = team.tweets
    work_lists.save(team.db, team.lead, nouns, "Like quokkas")
    team.db.commit()
    takedown.take_down(team.db, team.lead, [f"t{third.id}"])
    text_changes.join_with_next(team.db, team.lead, second, second.text)
    team.db.refresh(nouns)
    assert (marked(team, nouns), nouns.name) == ([["owls"]], "Like …")
    assert work_lists.step(team.db, team.lead, nouns, first.id, "done") is None


def test_a_sweep_and_a_confusion_cell_open_on_their_words(team):
    team.configure(validator_level=3)
    team.load([tree_of("owls/NOUN/2/nsubj hoot/VERB/0/root !/PUNCT/2/obj"), tree_of(TREES[3])])
    found = list_sources.sweep(team.db, team.lead, Selection(), None, validator=True)
    assert marked(team, work_lists.create(team.db, team.lead, found)) == [["!"]]

    team.load([tree_of(TREES[3])], layer="a")
    team.load([tree_of(TREES[3].replace("VERB", "ADJ"))], layer="b")
    found = list_sources.confusion(team.db, team.lead, Scope(), "tag", ("VERB", "ADJ"))
    assert marked(team, work_lists.create(team.db, team.lead, found)) == [["fly"]]


def test_a_list_of_gold_goes_only_to_someone_who_may_see_and_edit_gold(team, nouns):
    blind, judge = team.member("blind"), team.member("judge", Role.ADJUDICATOR)
    for person in (blind, judge):
        with pytest.raises(NotFoundError):
            work_lists.get(team.db, person, nouns.id)
    with pytest.raises(UserError, match="may not see or edit"):
        work_lists.assign(team.db, team.lead, nouns, blind.user_id)
    team.configure(work_on="gold")
    work_lists.assign(team.db, team.lead, nouns, blind.user_id)
    assert work_lists.get(team.db, blind, nouns.id) == work_lists.get(team.db, judge, nouns.id) == nouns
    with pytest.raises(ForbiddenError):
        work_lists.remove(team.db, blind, nouns)
    with pytest.raises(ForbiddenError):
        work_lists.assign(team.db, blind, nouns, None)

    work_lists.step(team.db, team.lead, nouns, team.tweets[0].id, "done")
    work_lists.step(team.db, blind, nouns, team.tweets[2].id, "done")
    assert [item.done for item in work_lists.items(team.db, blind, nouns)] == [False, True, False]
    team.configure(work_on="own")
    assert work_lists.standings(team.db, blind) == []


def test_a_list_that_tells_of_others_trees_is_closed_to_a_blind_annotator(team):
    team.load([tree_of(TREES[3])], layer="a")
    team.load([tree_of(TREES[3].replace("VERB", "ADJ"))], layer="b")
    judge, blind = team.member("judge", Role.ADJUDICATOR), team.member("blind")
    disputed = filtered(team, judge, mark="disputed")
    with pytest.raises(UserError, match="may not see or edit"):
        work_lists.assign(team.db, team.lead, disputed, blind.user_id)
    with pytest.raises(NotFoundError):
        work_lists.get(team.db, Actor(team.project, judge.user, Role.ANNOTATOR), disputed.id)

    plain = filtered(team, team.lead, text="bats")
    work_lists.assign(team.db, team.lead, plain, blind.user_id)
    assert [word.upos for word in conllu.read_tree(list_contents.as_conllu(team.db, blind, plain)).words] == ["_", "_"]


def test_downloads_have_the_present_trees_and_source_ids_only_for_the_lead(team, nouns):
    team.edit(team.lead, team.tweets[0], "set", "gold", word=3, cells={"lemma": "owl"})
    blocks = team.export().split("\n\n")
    assert list_contents.as_conllu(team.db, team.lead, nouns) == "\n\n".join([blocks[0], *blocks[2:]])
    rows = list(csv.DictReader(io.StringIO(list_contents.as_csv(team.db, team.lead, nouns).removeprefix("\ufeff"))))
    assert [(row["sent_id"], row["form"], row["head_form"], row["deprel"]) for row in rows] == [
        ("secret-1", "owls", "saw", "obj"),
        ("secret-3", "'=quokkas", "eat", "nsubj"),
        ("secret-3", "moths", "eat", "obj"),
        ("secret-4", "bats", "fly", "nsubj"),
    ]
    assert rows[0]["lemma"] == "owl"
    viewer = team.member("viewer", Role.VIEWER)
    for download in (list_contents.as_conllu, list_contents.as_csv):
        text = download(team.db, viewer, nouns)
        assert ("secret" in text, f"t{team.tweets[0].id}" in text) == (False, True)


def test_only_saved_lists_and_the_latest_others_are_kept(team, nouns, monkeypatch):
    monkeypatch.setattr(work_lists, "LONGEST", 2)
    work_lists.save(team.db, team.lead, nouns, "Nouns")
    made = [filtered(team, team.lead).id for _ in range(11)]
    *unsaved, saved = work_lists.standings(team.db, team.lead)
    assert [each.list.id for each in unsaved] == made[:0:-1]
    assert (unsaved[0].total, unsaved[0].list.cut_short, saved.list.cut_short) == (2, True, False)
    with pytest.raises(UserError, match="nothing here"):
        filtered(team, team.lead, text="zebras")


def test_a_sent_id_finds_its_tweet_for_those_who_see_it(team, nouns):
    judge, third = team.member("judge", Role.ADJUDICATOR), team.tweets[2]

    def found(actor, text):
        return tweet_list.page(team.db, actor, Filter(text=text)).sent_ids

    assert found(team.lead, "secret-3") == found(team.lead, "# sent_id = secret-3") == {third.id: "secret-3"}
    assert found(judge, "secret-3") == {}
    assert found(judge, f"t{third.id}") == {third.id: f"t{third.id}"}
    assert [team.view(each, third, "gold")["tweet"]["sentId"] for each in (team.lead, judge)] == ["secret-3", "t3"]
