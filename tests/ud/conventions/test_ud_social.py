"""The scheme ud-social, from a raw post to a release."""

import pytest
from udtools import Validator

import treecreeper
from testkit.support import Team, run, tree_of
from treecreeper.annotator.conventions import checking
from treecreeper.annotator.editor.workspace import Workspace
from treecreeper.annotator.models.preannotation import preannotate
from treecreeper.ud import conllu
from treecreeper.ud.conventions.conversion import convert
from treecreeper.ud.conventions.flags import apply_fix, check, check_scheme
from treecreeper.ud.conventions.inventory import inventory_of
from treecreeper.ud.conventions.localization import in_language
from treecreeper.ud.conventions.scheme import parse_scheme, scheme_source
from treecreeper.ud.conventions.validation import validate

SOCIAL, TWEEBANK = (parse_scheme(scheme_source(name)) for name in ("ud-social", "tweebank"))
POST = "RT @wren: The owls are back. They sleep in the barn! #birds https://example.org/a"
ASIDES = (
    "RT/X/4/discourse @wren/X/1/discourse+ :/PUNCT/1/punct home/ADV/0/root :)/SYM/4/discourse "
    "#owls/X/0/root URL1/X/6/list"
)


def analysis(tree):
    return " ".join(f"{word.upos}/{word.head}/{word.deprel}" for word in tree.words)


def errors(flags):
    return [flag.rule for flag in flags if flag.severity == "error"]


@pytest.mark.parametrize("language", [None, "en", "it", "ga", "xx"])
def test_in_each_language_the_examples_hold_and_use_only_its_relations(language):
    check_scheme(scheme := in_language(SOCIAL, language))
    used = {word.deprel for rule in scheme.rules for example in rule.good for word in tree_of(example).words}
    assert used <= set(inventory_of(SOCIAL, language or "xx").relations)


@pytest.mark.parametrize(("language", "relation"), [("en", "parataxis"), ("it", "parataxis:hashtag")])
def test_a_fix_writes_a_subtype_only_where_the_validator_knows_it(db, language, relation):
    project, tree = Team(db, scheme="ud-social", language=language).project, tree_of("a/X/0/root #b/X/1/discourse")
    (flag,) = checking.flags_of(project, tree)
    apply_fix(tree, flag)
    assert tree.words[1].deprel == relation
    assert not checking.flags_of(project, tree)


def test_the_ways_of_the_italian_treebanks_pass():
    tree = tree_of(
        "RT/NOUN/4/dep @a/SYM/4/vocative:mention :/PUNCT/2/punct va/VERB/0/root "
        "#b/SYM/4/parataxis:hashtag URL1/SYM/4/dep"
    )
    assert check([tree], in_language(SOCIAL, "it")) == check([tree], in_language(SOCIAL, None)) == [[]]


def test_a_post_is_validated_as_its_sentences():
    assert not errors(validate(tree_of("rain/NOUN/0/root .../PUNCT/0/root"), "en", 5))
    found = validate(tree_of("rain/NOUN/0/root stay/VERB/0/root home/NOUN/2/advmod"), "en", 5)
    assert [(flag.word, flag.rule) for flag in found] == [(3, "ud:rel-upos-advmod")]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        (
            "en",
            "SYM/4/parataxis PROPN/4/vocative PUNCT/2/punct ADV/0/root SYM/4/discourse X/4/parataxis SYM/4/parataxis",
        ),
        (
            "it",
            "SYM/4/parataxis PROPN/4/vocative:mention PUNCT/2/punct ADV/0/root SYM/4/discourse:emo "
            "X/4/parataxis:hashtag SYM/4/parataxis",
        ),
    ],
)
def test_tweebanks_asides_are_converted(language, expected):
    assert analysis(convert([tree_of(ASIDES)], TWEEBANK, SOCIAL, language)[0]) == expected


def test_tweebanks_words_are_converted_to_valid_ud():
    tree = tree_of("it/PRON/4/nsubj+ 's/AUX/4/cop re/X/4/goeswith built/ADJ/0/root today/NOUN/4/obl:tmod |/SYM/4/punct")
    for word in tree.words:
        word.lemma = word.form
    assert errors(validate(tree, "en", 5))
    (converted,) = convert([tree], TWEEBANK, SOCIAL)
    assert analysis(converted) == "PRON/3/nsubj AUX/3/cop ADJ/0/root X/3/goeswith NOUN/3/obl:unmarked PUNCT/3/punct"
    assert [word.lemma for word in converted.words[:4]] == ["it", "be", "rebuilt", "_"]
    assert [token.cells.form for token in converted.multiwords] == ["it's"]
    assert not errors(validate(converted, "en", 5))


def test_a_project_with_an_older_copy_of_tweebank_converts_too(team):
    team.project.scheme_source = team.project.scheme_source.partition("[conversions.ud-social]")[0]
    team.load([tree_of(ASIDES)])
    team.db.commit()
    run("convert", "--project", "birds", "--to", "ud-social", "--into", "today")
    assert "\t4\tvocative\t" in run("export", "today")


def test_parsing_follows_the_rules_and_keeps_given_cells():
    model = treecreeper.load(scheme="ud-social")
    (tree,) = model.parse([POST])
    assert [(word.upos, word.deprel) for word in tree.words[:2]] == [("SYM", "parataxis"), ("PROPN", "vocative")]
    assert [(word.upos, word.deprel) for word in tree.words[-2:]] == [("X", "parataxis"), ("SYM", "parataxis")]
    given = tree.without_annotation()
    given.words[-1].upos = "X"
    assert model.annotate([given])[0].words[-1].upos == "X"


def test_a_post_goes_from_the_model_to_a_valid_release_of_its_sentences(db, tmp_path):
    team = Team(db, scheme="ud-social")
    team.configure(work_on="gold")
    team.load([POST], split="train")
    preannotate(db, team.project)
    (tweet,) = team.tweets
    start = team.tree(team.lead, tweet)
    assert len(start.roots) == 2
    assert not checking.flags_of(team.project, start)
    # What a rule has settled is likely, so it is neither doubted nor decoded away.
    _, probabilities = Workspace(db, team.lead, tweet, "gold").model_reading(start)
    last = start.words[-1]
    assert probabilities.attachment(len(start.words), last.head, last.deprel) > 0.5
    assert probabilities.tag(len(start.words), "SYM") > 0.5
    edited = team.edit(team.lead, tweet, "set", word=5, cells={"lemma": "owlet"})
    assert analysis(edited) == analysis(start)
    team.edit(team.lead, tweet, "submit")
    run("release", "birds", "--version", "1", "--out", tmp_path / "out")
    (file,) = (tmp_path / "out").rglob("*train.conllu")
    assert [len(sentence.roots) for sentence in conllu.read_file(file)] == [1, 1]
    assert Validator(lang="en", level=5, output=None).validate_files([str(file)]).passed()


def test_a_word_that_the_model_split_is_a_key_away_from_its_missing_space(db):
    team = Team(db, scheme="ud-social")
    team.load(["I like this alot :) #happy"])
    preannotate(db, team.project)
    word = team.edit(team.member("one"), team.tweets[0], "fix", word=4, rule="missing-space").words[3]
    assert (word.form, word.misc_value("CorrectSpaceAfter")) == ("a", "Yes")
