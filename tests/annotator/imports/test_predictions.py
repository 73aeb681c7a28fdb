import json

import pytest

from testkit.support import everything_stored, tree_of
from treecreeper.annotator.models import preannotation
from treecreeper.annotator.privacy import redaction
from treecreeper.ud import conllu

POSTS = ["@heronfan owls hoot. wrens sing", "bats flap", "bats flap", "geese honk"]


def sentences(*specs):
    trees = [tree_of(spec) for spec in specs]
    for number, tree in enumerate(trees, 1):
        tree.set_comment("sent_id", f"parser-{number}")
    return trees


def predicted():
    found = sentences(
        "@/SYM/2/dep heronfan/PROPN/4/vocative owls/NOUN/4/nsubj hoot/VERB/0/root ./PUNCT/4/punct",
        "wrens/NOUN/2/nsubj sing/VERB/0/root",
        "a/DET/2/det stranger/NOUN/0/root",
        "bats/X/0/root flap/X/1/dep bats/SYM/1/dep flap/SYM/3/dep",
    )
    found[0].words[0].misc = found[0].words[3].misc = "SpaceAfter=No"
    found[0].words[1].lemma = "heronfan"
    found[3].words[1].misc = r"SpacesAfter=\n"
    return found


def model_trees(team):
    return list(conllu.read(team.export("model").split("\n")))


@pytest.mark.parametrize("preannotated", [False, True])
def test_sentences_find_their_posts_and_replace_the_preannotation(team, preannotated):
    team.load(POSTS)
    if preannotated:
        preannotation.preannotate(team.db, team.project)
    report = team.load(predicted(), "predicted.conllu", layer="model")
    assert (report.new, report.conflicts, report.updated + report.added_trees) == (0, 0, 3)
    assert report.passed_over["sentences that are in no post"] == 1
    preannotation.preannotate(team.db, team.project)
    first, second, third, _ = trees = model_trees(team)
    assert [tree.spelling() for tree in trees] == [tweet.text for tweet in team.tweets]
    assert [word.deprel for word in first.words[-5:]] == ["nsubj", "root", "punct", "nsubj", "root"]
    assert [(word.upos, word.head) for word in second.words + third.words] == [
        ("X", 0),
        ("X", 1),
        ("SYM", 0),
        ("SYM", 1),
    ]
    assert "replace the pre-annotation" in report.notes[0]
    assert "heronfan" not in str(everything_stored(team.db))
    assert team.load(predicted(), "predicted.conllu", layer="model").unchanged == 3


def test_a_later_file_replaces_an_earlier_one_except_where_someone_has_begun(team):
    team.load(POSTS[2:])
    team.load(sentences("bats/X/0/root flap/X/1/dep", "geese/X/0/root honk/X/1/dep"), "one.conllu", layer="model")
    team.edit(team.member("ann"), team.tweets[1], "set", word=1, cells={"upos": "NOUN"})
    better = sentences("bats/NOUN/2/nsubj flap/VERB/0/root", "geese/NOUN/2/nsubj honk/VERB/0/root")
    report = team.load(better, "two.conllu", layer="model")
    assert (report.updated, report.conflicts) == (1, 1)
    assert [tree.words[1].upos for tree in model_trees(team)] == ["VERB", "X"]


def test_the_editor_has_alternatives_to_predictions_and_keeps_them(team):
    team.load(["the geese honk very loudly"])
    odd = sentences("the/X/3/odd:one geese/X/1/dep honk/VERB/0/root very/ADV/5/advmod loudly/ADV/3/advmod")
    team.load(odd, "odd.conllu", layer="model")
    person, tweet = team.member("ann"), team.tweets[0]
    assert "det" in [choice.deprel for choice in team.view(person, tweet)["words"][0]["choices"]]
    edited = team.edit(person, tweet, "set", word=4, head=3)
    assert [(word.head, word.deprel) for word in edited.words[:2]] == [(3, "odd:one"), (1, "dep")]


def test_a_file_without_any_of_the_posts_brings_its_own_tweets(team, monkeypatch):
    monkeypatch.setattr("treecreeper.annotator.imports.predictions._WINDOW", 2)
    team.load(POSTS)
    strangers = sentences(*(f"stranger{number}/NOUN/0/root" for number in range(40)))
    late = team.load([*strangers, *predicted()], "late.conllu", layer="model")
    assert (late.new, late.added_trees) == (0, 3)
    assert team.load(strangers, "own.conllu", layer="model").new == 40
    assert team.export("model").endswith("".join(map(conllu.write, strangers)))


@pytest.mark.parametrize("keep_handles", [False, True])
def test_an_address_that_the_parser_cut_is_one_word(team, keep_handles):
    team.load(["@heronfan see https://owls.example/a"], keep_handles=keep_handles)
    found = sentences(
        "@/SYM/2/dep heronfan/PROPN/3/vocative see/VERB/0/root https/X/3/obj :/PUNCT/4/punct rest/X/4/dep"
    )
    found[0].words[-1].form = "//owls.example/a"
    for word in found[0].words:
        word.lemma = word.form
        word.misc = "SpaceAfter=No" if word.form in ("@", "https", ":") else "_"
    found[0].comments = []
    team.load(found, "predicted.conllu", layer="model")
    (tree,) = model_trees(team)
    assert [word.form for word in tree.words] == [word.lemma for word in tree.words] == team.tweets[0].text.split()
    assert [(word.head, word.deprel) for word in tree.words] == [(2, "vocative"), (0, "root"), (2, "obj")]


@pytest.mark.parametrize(("posted", "parsed"), [("caf\u00e9", "cafe\u0301"), ("cafe\u0301", "caf\u00e9")])
def test_a_parser_may_have_normalised_the_accents(team, posted, parsed):
    team.load([f"{posted} owls"])
    report = team.load(sentences(f"{parsed}/NOUN/2/compound owls/NOUN/0/root"), "predicted.conllu", layer="model")
    assert (report.new, report.added_trees) == (0, 1)
    assert [(word.form, word.head) for word in model_trees(team)[0].words] == [(posted, 2), ("owls", 0)]


def telegram(*texts):
    messages = [{"id": number, "type": "message", "text": text} for number, text in enumerate(texts, 1)]
    return json.dumps({"type": "public_supergroup", "id": 7, "messages": messages})


def mastodon(text, name):
    return json.dumps({"id": "111222333444", "visibility": "public", "content": text, "mentions": [{"username": name}]})


THANKS = ["thanks ", {"type": "mention_name", "text": "Wren Heron"}, ", dear. owls hoot"]
WHATSAPP = "3/4/24, 7:05 PM - tern_7: thanks @\u2068Wren Heron\u2069, dear. owls hoot\n"


def thanks(*name):
    words = " ".join(f"{form}/PROPN/{'2/flat' if place else '1/vocative'}" for place, form in enumerate(name))
    first, second = sentences(
        f"thanks/NOUN/0/root {words} ,/PUNCT/1/punct dear/ADJ/1/dep ./PUNCT/1/punct",
        "owls/NOUN/2/nsubj hoot/VERB/0/root",
    )
    for word in first.words:
        word.lemma = word.form
    first.words[-4].misc = first.words[-2].misc = "SpaceAfter=No"
    return [first, second]


@pytest.mark.parametrize(
    ("source", "file", "name"),
    [
        (telegram(THANKS), "result.json", ["Wren", "Heron"]),
        (telegram(THANKS), "result.json", ["@Wren", "Heron"]),
        (WHATSAPP, "chat.txt", ["@\u2068Wren", "Heron\u2069"]),
        (mastodon("thanks @Wren.Heron, dear. owls hoot", "Wren.Heron"), "toots.json", ["@Wren.Heron"]),
    ],
)
def test_a_post_is_found_though_only_its_platform_knew_a_name_for_a_mention(team, source, file, name):
    team.load(source, file)
    report = team.load(thanks(*name) * 2, "predicted.conllu", layer="model")
    assert (report.new, report.added_trees, report.passed_over.total()) == (0, 1, 2)
    (tree,) = model_trees(team)
    assert tree.spelling() == team.tweets[0].text
    assert [word.deprel for word in tree.words] == ["root", "vocative", "punct", "dep", "punct", "nsubj", "root"]
    assert not any(part in str(everything_stored(team.db)) for part in ("Wren", "Heron"))


def test_a_post_is_claimed_once_by_either_of_its_texts(team):
    team.load(telegram([{"type": "mention", "text": "@heronfan"}, " hoots"]), "result.json")
    report = team.load(sentences("@heronfan/PROPN/2/nsubj hoots/VERB/0/root") * 2, "twice.conllu", layer="model")
    assert (report.added_trees, report.conflicts, report.passed_over.total()) == (1, 0, 1)


def test_a_redaction_forgets_the_fingerprint_of_the_original_text(team):
    team.load(telegram(THANKS), "result.json")
    (tweet,) = team.tweets
    assert tweet.original_key
    redaction.redact(team.db, team.lead, tweet, tweet.text, tweet.text.replace("owls", "NAME"))
    assert team.tweets[0].original_key is None
