import pytest

from testkit.support import tree_of
from treecreeper.errors import ConflictError, UserError
from treecreeper.ud.attributes import attribute_named

POST = "Ann/PROPN/2/nsubj saw/VERB/0/root New/PROPN/4/compound York/PROPN/2/obj"


@pytest.fixture(autouse=True)
def _attributes(team):
    team.declare({"name": "ner", "kind": "spans", "values": ["LOC", "PER"]}, {"name": "Lang", "values": ["en", "fr"]})


def marked(ner, spec=POST):
    tree = tree_of(spec)
    for word, value in zip(tree.words, ner.split(), strict=False):
        word.set_misc("ner", value)
    return tree


def spans(team, tree, name="ner"):
    return attribute_named(team.project.scheme.attributes, name).spans(tree)


def rivals(team, *trees):
    for name, tree in zip("abc", trees, strict=False):
        team.load([tree], layer=name)
    return team.tweets[-1]


def open_disputes(team, tweet):
    return [dispute for dispute in team.view(team.lead, tweet, "gold")["disputes"] if dispute["open"]]


def decide(team, tweet, dispute, option):
    run = {"attribute": dispute["attribute"], "word": dispute["first"], "last": dispute["last"]}
    return team.edit(team.lead, tweet, "mark", "gold", **run, spans=option["spans"])


def test_a_run_is_marked_shown_split_and_undone(team):
    team.load([marked("")])
    (tweet,), lead = team.tweets, team.lead
    team.edit(lead, tweet, "mark", "gold", attribute="ner", word=3, last=4, spans=[(3, 4, "LOC")])
    team.edit(lead, tweet, "mark", "gold", attribute="Lang", word=1, last=2, spans=[(1, 2, "en")])
    shown = {each["name"]: each["spans"] for each in team.view(lead, tweet, "gold")["attributes"]}
    assert shown == {"ner": [(3, 4, "LOC")], "Lang": [(1, 1, "en"), (2, 2, "en")]}
    assert spans(team, team.edit(lead, tweet, "split", "gold", word=3, cuts=[1])) == [(3, 5, "LOC")]
    assert team.edit(lead, tweet, "merge", "gold", word=2).words[1].misc_value("ner") == "B-LOC"
    for _ in range(4):
        tree = team.edit(lead, tweet, "undo", "gold")
    assert tree == marked("")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"attribute": "Gloss"}, "declares no attribute"),
        ({"spans": [(1, 2, "ORG")]}, "has no value"),
        ({"spans": [(1, 3, "LOC")]}, "within the marked words"),
        ({"spans": [(1, 2, "LOC"), (2, 2, "PER")]}, "do not overlap"),
        ({"word": 3}, "left to right"),
    ],
)
def test_a_bad_mark_is_refused(team, change, message):
    team.load([marked("")])
    with pytest.raises(UserError, match=message):
        team.edit(team.lead, team.tweets[0], "mark", "gold", **{"attribute": "ner", "word": 1, "last": 2} | change)


def test_a_mark_does_not_overwrite_another_tabs_unseen(team):
    team.load([marked("")])
    run = {"attribute": "ner", "word": 1, "last": 1}
    team.edit(team.lead, team.tweets[0], "mark", "gold", **run, spans=[(1, 1, "PER")])
    with pytest.raises(ConflictError):
        team.edit(team.lead, team.tweets[0], "mark", "gold", {"tab": "other", "seen": 1}, **run, spans=[(1, 1, "LOC")])


def test_a_span_is_one_dispute_and_gold_starts_from_the_majority(team):
    tweet = rivals(team, marked("B-PER O O B-PER"), marked("B-PER O B-LOC I-LOC"), marked("B-PER O B-LOC I-LOC"))
    (dispute,) = open_disputes(team, tweet)
    assert (dispute["attribute"], dispute["first"], dispute["last"]) == ("ner", 3, 4)
    assert spans(team, team.tree(team.lead, tweet, "gold")) == [(1, 1, "PER"), (3, 4, "LOC")]
    with pytest.raises(UserError, match="not decided"):
        team.edit(team.lead, tweet, "submit", "gold")
    decide(team, tweet, dispute, next(option for option in dispute["options"] if not option["current"]))
    assert team.edit(team.lead, tweet, "submit", "gold") == marked("B-PER O O B-PER")


def test_an_unwritten_o_is_no_dispute(team):
    assert not team.view(team.lead, rivals(team, marked("B-PER O O O"), marked("B-PER")), "gold")["disputes"]


def test_the_arc_and_the_span_of_one_word_are_decided_apart(team):
    tweet = rivals(team, marked("B-PER"), marked("", POST.replace("nsubj", "vocative")))
    _, about_span = open_disputes(team, tweet)
    decide(team, tweet, about_span, next(option for option in about_span["options"] if not option["spans"]))
    (about_word,) = open_disputes(team, tweet)
    option = next(option for option in about_word["options"] if option["deprel"] == "nsubj")
    team.edit(team.lead, tweet, "set", "gold", word=1, head=2, cells={"deprel": "nsubj", "misc": option["misc"]})
    assert team.edit(team.lead, tweet, "submit", "gold") == marked("")


def test_a_span_that_only_other_tokens_bring_out_is_asked_once_they_are_taken(team):
    whole = marked("B-PER", "Anns/PROPN/0/root")
    tweet = rivals(team, whole, whole, marked("B-PER", "Ann/PROPN/0/root+ s/PART/1/case"))
    (tokens,) = open_disputes(team, tweet)
    (apart,) = (option["rivals"][0] for option in tokens["options"] if not option["current"])
    second = team.view(team.lead, tweet, "gold")["rivals"][apart]["id"]
    team.edit(team.lead, tweet, "adopt_tokens", "gold", start=tokens["start"], end=tokens["end"], annotation=second)
    assert [dispute["last"] for dispute in open_disputes(team, tweet) if "attribute" in dispute] == [2]


def test_a_span_changed_after_gold_was_made_is_asked_again(team):
    annotator = team.member("a")
    tweet = rivals(team, marked("B-PER"), marked("B-PER"))
    team.edit(team.lead, tweet, "submit", "gold")
    team.edit(annotator, tweet, "mark", attribute="ner", word=3, last=4, spans=[(3, 4, "LOC")])
    assert [(dispute["first"], dispute["last"]) for dispute in open_disputes(team, tweet)] == [(3, 4)]
