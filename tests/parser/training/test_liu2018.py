"""The whole pipeline, really trained at a tiny size."""

import io
from dataclasses import replace

import pytest
from click.testing import CliRunner

import treecreeper
from testkit.support import SAMPLE_POSTS, TINY_LIU2018, TINY_RECIPE, forms, heads, tree_of
from treecreeper.annotator.models import model_store, model_versions, preannotation
from treecreeper.cli import main
from treecreeper.errors import UserError
from treecreeper.parser.card import BUNDLED, TAGGER, WEIGHTS, read_card
from treecreeper.parser.model import Model
from treecreeper.parser.recipe import Recipe, load_recipe
from treecreeper.parser.training import evaluation
from treecreeper.parser.training.plan import Plan, check_data
from treecreeper.parser.training.stages import train, train_member
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud import conllu
from treecreeper.ud.conventions.validation import validate
from treecreeper.ud.tree import BLANK, find_cycle

RECIPE, GRAPH = load_recipe(str(TINY_LIU2018)), load_recipe(str(TINY_RECIPE))
BRIEF = RECIPE.model_copy(update={"schedule": RECIPE.schedule.model_copy(update={"epochs": 3})})
SPECS = [
    "owls/NOUN/2/nsubj hoot/VERB/0/root loudly/ADV/2/advmod",
    "wow/INTJ/0/root a/DET/3/det wren/NOUN/4/nsubj sings/VERB/0/root",
    "we/PRON/2/nsubj saw/VERB/0/root a/DET/5/det small/ADJ/5/amod kestrel/NOUN/2/obj",
    "hello/INTJ/0/root",
]
# Twice in a row, so that each fold has a copy and the jackknifed tags are right.
TREES = [tree_of(spec) for spec in SPECS for _ in range(2)]
PLAN = Plan(RECIPE, [Treebank("main", TREES)])


def las(model, trees=TREES):
    return evaluation.from_gold_tokens(model, trees).percentages()["las"]


@pytest.fixture(scope="module")
def ensemble(tmp_path_factory):
    """The folder of a model whose cluster and vector files are gone."""
    folder = tmp_path_factory.mktemp("liu2018")
    (clusters := folder / "clusters").write_text("00\towls\t3\n01\thoot\t2\n")
    (vectors := folder / "vectors").write_text("owls 1 0\nhoot 0 1\n")
    train(replace(PLAN, members=2, clusters=clusters, vectors=vectors), folder / "model")
    clusters.unlink()
    vectors.unlink()
    return folder / "model"


def test_the_shipped_recipe_has_the_sizes_of_the_paper():
    recipe = load_recipe("liu2018")
    assert (recipe.tokenizer.hidden, recipe.tagger.folds) == (64, 5)
    assert (recipe.transitions.layers, recipe.transitions.hidden, recipe.schedule.epochs) == (2, 100, 10)


def test_an_ensemble_overfits_and_reloads_and_parses_alike_in_any_batch(ensemble):
    model = Model.load(ensemble).float()
    assert evaluation.evaluate(model, TREES)["raw text"]["las"] == 100
    assert (model.lexicon.cluster("Hoot"), model.lexicon.vector_row("Hoot")) == ("01", 2)
    first, second = model.network.members
    assert not first.output.weight.equal(second.output.weight)
    posts = SAMPLE_POSTS[:10]
    assert [tree.words for tree in model.parse(posts)] == [next(model.parse([post])).words for post in posts]


def test_given_cells_stay_and_one_root_can_be_asked_for(ensemble):
    model = Model.load(ensemble)
    given, long = TREES[0].without_annotation(), *model.tokenize(["wow a wren sings " * 100])
    given.words[1].head, given.words[1].deprel, given.words[2].upos = 1, "acl", "ODD"
    model.predictor.fill([given, long], single_root=True)
    assert (given.words[1].head, given.words[1].deprel, given.words[2].upos) == (1, "acl", "ODD")
    for tree in (given, long):
        assert (tree.is_complete, len(tree.roots), bool(find_cycle(heads(tree)))) == (True, 1, False)
        assert all((word.deprel == "root") == (word.head == 0) for word in tree.words)


def test_members_trained_apart_and_interrupted_make_the_same_model(tmp_path):
    plan, steps = replace(PLAN, recipe=BRIEF, members=2), []

    def interrupt(progress):
        if (progress.stage, progress.done) == ("parser 1", 2):
            raise KeyboardInterrupt

    train(plan, tmp_path / "whole")
    train_member(plan, tmp_path / "shared", 2)
    with pytest.raises(KeyboardInterrupt):
        train_member(plan, tmp_path / "shared", 1, interrupt)
    train(plan, tmp_path / "shared", steps.append)
    assert ({step.stage for step in steps}, steps[0].done) == ({"parser 1"}, 3)
    assert (tmp_path / "shared" / WEIGHTS).read_bytes() == (tmp_path / "whole" / WEIGHTS).read_bytes()


@pytest.mark.parametrize(
    ("options", "follows_teacher"),
    [({"alpha": 0.9}, True), ({"alpha": 0.1}, False), ({"explore": True, "unlabelled": ["wow owls hoot"]}, True)],
)
def test_alpha_decides_between_the_teacher_and_the_gold_trees(ensemble, tmp_path, options, follows_teacher):
    contrary = [tree.copy() for tree in TREES]
    for tree in contrary[:2]:
        tree.words[2].deprel = "obj"
    student = train(replace(PLAN, treebanks=[Treebank("main", contrary)], teacher=ensemble, **options), tmp_path)
    assert las(student, TREES if follows_teacher else contrary) == 100
    assert (student.card.members, student.card.teacher.members) == (1, 2)


def test_graph_and_transition_parsers_teach_each_other(ensemble, bundled, tmp_path):
    posts = [tree.text for tree in TREES]
    graph = train(Plan(GRAPH, [Treebank("main", TREES[:2])], teacher=ensemble, unlabelled=posts), tmp_path / "graph")
    assert heads(next(graph.parse([TREES[4].text]))) == heads(TREES[4])
    post = "we saw owls"
    greedy = train(replace(PLAN, teacher=BUNDLED, unlabelled=[post]), tmp_path / "greedy")
    assert heads(next(greedy.parse([post]))) == heads(next(bundled.parse([post])))
    assert greedy.card.data[-1].words == 3


def test_the_graph_parser_reads_the_same_inputs_after_a_neural_tagger(tmp_path):
    encoder = RECIPE.encoder.model_dump() | {"layers": 1, "hidden": 16}
    tagger = {"kind": "neural", "encoder": encoder | {"spelling": "cnn", "tag": 0}, "schedule": RECIPE.schedule}
    parts = {"encoder": encoder, "tagger": tagger | {"folds": 2}, "transitions": None, "heads": GRAPH.heads}
    train(replace(PLAN, recipe=Recipe.model_validate(RECIPE.model_dump() | parts)), tmp_path)
    model = Model.load(tmp_path)
    assert model.tag([[" owls", " hoot", " loudly"]]) == [["NOUN", "VERB", "ADV"]]
    assert las(model) == 100


def test_fine_tuning_learns_a_new_relation(ensemble, tmp_path):
    novel = [tree_of("owls/NOUN/2/k1 hoot/VERB/0/root")]
    model = train(Plan(RECIPE, [Treebank("main", novel)], base=ensemble), tmp_path)
    assert (las(Model.load(tmp_path), novel), model.card.members) == (100, 2)


def test_an_uploaded_model_preannotates_and_the_editor_works_without_alternatives(ensemble, team, db):
    model_versions.write_zip(ensemble, packed := io.BytesIO())
    model_versions.promote(db, team.lead, model_versions.add_upload(db, team.lead, packed).number)
    team.load([TREES[0].text])
    assert preannotation.preannotate(db, team.project) == 1
    (tweet,) = team.tweets
    assert heads(team.tree(team.lead, tweet)) == heads(TREES[0])
    view = team.view(team.lead, tweet)
    assert (view["guided"], view["suggestions"]) == (False, [])
    assert heads(team.edit(team.lead, tweet, "set", word=3, head=1)) == [2, 0, 1]
    assert forms(team.edit(team.lead, tweet, "split", word=3, cuts=[4])) == ["owls", "hoot", "loud", "ly"]


def test_the_command_trains_members_then_a_student_in_a_project(team, db, tmp_path):
    (data := tmp_path / "train.conllu").write_text("".join(map(conllu.write, TREES)))
    (clusters := tmp_path / "clusters").write_text("00\towls\t3\n")
    (recipe := tmp_path / "brief.toml").write_text(TINY_LIU2018.read_text().replace("epochs = 25", "epochs = 1"))

    def run(*arguments):
        common = ["train", "--train", data, "--recipe", recipe]
        return CliRunner().invoke(main, [*map(str, [*common, *arguments])], catch_exceptions=False).output

    options = ["--clusters", clusters, "--members", 2, "--out", tmp_path / "model"]
    assert "There is no member 3" in run(*options, "--member", 3)
    assert "Member 2 is trained" in run(*options, "--member", 2)
    assert "The model is in" in run(*options)
    team.load(SAMPLE_POSTS[:5], split="train")
    assert "Version 3" in run("--project", team.project.name, "--teacher", tmp_path / "model", "--alpha", 0.5)
    folder = model_store.folder_of(db, model_store.get_version(db, team.project, 3))
    assert (read_card(folder).alpha, Model.load(folder).lexicon.clusters) == (0.5, {"owls": "00"})


def test_a_damaged_tagger_is_named(ensemble, tmp_path):
    Model.load(ensemble).save(tmp_path)
    (tmp_path / TAGGER).write_text("{}")
    with pytest.raises(UserError, match="is damaged"):
        Model.load(tmp_path)


def test_options_that_do_not_fit_are_explained(ensemble):
    untagged = TREES[0].copy()
    untagged.words[0].upos = BLANK
    for options, cause in [
        ({"recipe": GRAPH, "members": 2}, "Only transition parsers form ensembles"),
        ({"recipe": GRAPH, "clusters": TINY_LIU2018}, "reads no clusters"),
        ({"members": 0}, "from 1 to 100 members"),
        ({"alpha": 0.5}, "need a teacher"),
        ({"teacher": ensemble, "alpha": float("nan")}, "from 0 to 1"),
        ({"teacher": ensemble, "alpha": 0.5, "explore": True}, "needs an alpha of 1"),
        ({"base": ensemble, "members": 3}, "which is 2"),
        ({"treebanks": [Treebank("main", [untagged])]}, "no tagger to learn"),
    ]:
        with pytest.raises(UserError, match=cause):
            check_data(replace(PLAN, **options))


def test_a_transition_parser_keeps_the_rules_of_ud_too(ensemble):
    def errors(model):
        flags = [flag for tree in model.parse(SAMPLE_POSTS) for flag in validate(tree, "en", 5)]
        return [flag.rule for flag in flags if flag.severity == "error"]

    assert errors(treecreeper.load(ensemble))
    assert errors(treecreeper.load(ensemble, "ud")) == []
