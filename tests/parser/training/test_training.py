from dataclasses import replace

import pytest

from testkit.support import SAMPLE_POSTS, TINY_RECIPE, case_tree, forms, heads, tree_of
from testkit.tiny_bert import tiny_bert
from treecreeper.errors import UserError
from treecreeper.parser.card import BUNDLED, WEIGHTS
from treecreeper.parser.model import Model
from treecreeper.parser.recipe import PartnerSettings, TransformerSettings, load_recipe
from treecreeper.parser.tokenizing.multiwords import expand, learn_expansions
from treecreeper.parser.training import distillation, evaluation
from treecreeper.parser.training.plan import Plan, check_data
from treecreeper.parser.training.stages import train
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud.tree import Multiword, Word

RECIPE = load_recipe(str(TINY_RECIPE))


def plan_of(trees, **more):
    return Plan(more.pop("recipe", RECIPE), [Treebank("main", trees)], **more)


def italian():
    tree = tree_of("vado/VERB/0/root in/ADP/4/case il/DET/4/det bosco/NOUN/1/obl")
    tree.multiwords, tree.comments = [Multiword(2, 3, Word("nel"))], []
    return tree


def test_a_model_overfits_and_reloads_and_parses_alike_in_any_batch(sample_trees, tmp_path):
    trees = sample_trees[:12]
    train(plan_of(trees), tmp_path)
    model = Model.load(tmp_path).float()
    assert evaluation.evaluate(model, trees)["raw text"]["las"] > 90
    together = [tree.words for tree in model.parse(SAMPLE_POSTS)]
    assert together == [next(model.parse([post])).words for post in SAMPLE_POSTS]


def test_an_interrupted_run_resumes_to_the_same_weights(sample_trees, tmp_path):
    plan, steps = plan_of(sample_trees[:4]), []

    def interrupt(progress):
        if (progress.stage, progress.done) == ("parser", 20):
            raise KeyboardInterrupt

    train(plan, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(plan, tmp_path / "resumed", interrupt)
    train(plan, tmp_path / "resumed", steps.append)
    assert (steps[0].stage, steps[0].done) == ("parser", 21)
    assert (tmp_path / "resumed" / WEIGHTS).read_bytes() == (tmp_path / "whole" / WEIGHTS).read_bytes()


def test_multiword_tokens_one_root_and_crossing_arcs_are_learned(tmp_path):
    crossing = tree_of("uno/X/3/dep due/X/4/dep tre/X/0/root quattro/X/3/dep")
    model = train(plan_of([italian(), crossing] * 2, single_root=True, language="it"), tmp_path)
    learned, crossed, long = model.parse(["vado nel bosco", crossing.text, "vado nel bosco. " * 120])
    assert (forms(learned), learned.multiwords[0].cells.form) == (forms(italian()), "nel")
    assert heads(crossed) == [3, 4, 0, 3]
    assert len(long.roots) == 1


def test_an_ending_expands_unseen_tokens():
    tree = tree_of("guardando/VERB/0/root si/PRON/1/obj")
    tree.multiwords = [Multiword(1, 2, Word("guardandosi"))]
    rules = learn_expansions([tree, italian()])
    assert [expand(form, rules) for form in ("Lavandosi", "Nel", "gatto")] == [
        ["Lavando", "si"],
        ["In", "il"],
        ["gatto"],
    ]


def test_blank_cells_are_not_learned(tmp_path):
    with_feats = case_tree("10_split_last_token.expected")
    without = with_feats.copy()
    for word in without.words:
        word.feats = word.lemma = "_"
    partial = with_feats.without_annotation()
    model = train(
        Plan(RECIPE, [Treebank("main", [without, partial, partial]), Treebank("other", [with_feats])]), tmp_path
    )
    (found,) = model.annotate([with_feats.without_annotation()])
    assert found.words == with_feats.words


def test_fine_tuning_learns_a_new_label(sample_trees, tmp_path):
    train(plan_of(sample_trees[:3]), tmp_path / "base")
    novel = tree_of("owls/BIRD/2/k1 hoot/VERB/0/root")
    model = train(plan_of([novel], base=tmp_path / "base"), tmp_path / "tuned")
    assert [(word.upos, word.deprel) for word in next(model.parse(["owls hoot"])).words] == [
        ("BIRD", "k1"),
        ("VERB", "root"),
    ]
    assert model.card.base.data[0].trees == 3


def test_the_bundled_model_learns_a_new_relation_on_its_usual_schedule(sample_trees, tmp_path):
    trees = [tree.copy() for tree in sample_trees]
    for word in (word for tree in trees for word in tree.words):
        if (word.upos, word.deprel) == ("PRON", "nsubj"):
            word.deprel = "agent"
    model = train(plan_of(trees, base=BUNDLED), tmp_path)
    found = [tree.words[0].deprel for tree in model.parse(["We saw a heron.", "I like owls.", "Herons eat fish."])]
    assert found == ["agent", "agent", "nsubj"]


def test_a_student_learns_posts_that_only_the_teacher_labelled(sample_trees, tmp_path):
    gold, unseen = sample_trees[:10], sample_trees[10:20]
    alone = train(plan_of(gold), tmp_path / "alone")
    taught = train(plan_of(gold, teacher=BUNDLED, unlabelled=[tree.text for tree in unseen]), tmp_path / "taught")
    scores = [evaluation.from_gold_tokens(model, unseen).percentages()["uas"] for model in (alone, taught)]
    assert scores[1] > scores[0] + 20


def with_partner(name="bundled"):
    untouched = RECIPE.fine_tuning.model_copy(update={"epochs": 1, "rate": 1e-6})
    return RECIPE.model_copy(update={"partner": PartnerSettings(models={"en": name}, weight=5, schedule=untouched)})


def test_a_partner_votes_where_it_helps_and_stays_through_fine_tuning(sample_trees, tmp_path):
    plan = plan_of(sample_trees[:6], recipe=with_partner(), dev=Treebank("dev", sample_trees[6:]))
    assert any("CC BY-NC-SA" in note for note in check_data(plan)[1])
    train(plan, tmp_path / "base")
    train(plan_of(sample_trees[:1], base=tmp_path / "base"), tmp_path / "tuned")
    model = Model.load(tmp_path / "tuned").float()
    assert model.card.licence.count("CC BY-NC-SA") == 1
    assert {*Model.load(BUNDLED).vocabulary.trained_on} < {*model.vocabulary.trained_on}
    trees = list(model.parse(SAMPLE_POSTS))
    assert [tree.words for tree in trees] == [next(model.parse([post])).words for post in SAMPLE_POSTS]
    assert {word.deprel for tree in trees for word in tree.words} <= {
        w.deprel for t in sample_trees[:6] for w in t.words
    }
    together = evaluation.las(model, sample_trees[6:])
    model.join(None)
    assert together > evaluation.las(model, sample_trees[6:]) + 20


def test_a_partner_with_other_conventions_is_dropped_with_its_licence(tmp_path):
    def headed_by_the_article(noun):
        return tree_of(f"the/DET/0/root {noun}/NOUN/1/nmod")

    trees = [*map(headed_by_the_article, ["owl", "wren", "crow", "heron", "lark", "swan"])]
    model = train(plan_of(trees[:4], recipe=with_partner(), dev=Treebank("dev", trees[4:])), tmp_path)
    assert (model.card.partner, model.card.scores["gold tokens"]["las"]) == (None, 100)
    assert "CC BY" not in Model.load(tmp_path).card.licence


def test_stripped_posts_get_the_markers_of_the_gold_tweets():
    gold = [tree_of("RT/X/3/discourse @USER1/X/1/discourse hi/INTJ/0/root URL1/X/3/list 😀/SYM/3/discourse")]
    assert distillation.dress(["hello \ufe0f"], gold, seed=1) == ["RT @USER1: hello 😀 URL1"]


def test_copies_of_dev_tweets_are_left_out(sample_trees):
    dev = Treebank("dev", sample_trees[:1])
    retweet = f"RT @someone: {sample_trees[0].text.upper()}!! https://example.org/x"
    plan, notes = check_data(plan_of(sample_trees, dev=dev, teacher=BUNDLED, unlabelled=[retweet, "other"]))
    assert (list(plan.treebanks[0].trees), plan.unlabelled) == (sample_trees[1:], ["other"])
    assert "main: 1 trees are dev tweets or copies of them, and are not trained on." in notes


def test_data_without_arcs_is_refused():
    with pytest.raises(UserError, match="no parser to learn"):
        check_data(plan_of([case_tree("16")]))


def test_a_transformer_trains_and_reads_past_its_window(sample_trees, tmp_path):
    tiny_bert(tmp_path / "bert", "".join(SAMPLE_POSTS))
    encoder = TransformerSettings(kind="transformer", names={"default": str(tmp_path / "bert")}, word_dropout=0.01)
    schedule = RECIPE.schedule.model_copy(update={"pretrained_rate": 0.003, "epochs": 60})
    plan = plan_of(sample_trees[:2], recipe=RECIPE.model_copy(update={"encoder": encoder, "schedule": schedule}))
    train(replace(plan, language="xx"), tmp_path / "model")
    (tmp_path / "bert").rename(tmp_path / "gone")
    assert evaluation.from_gold_tokens(Model.load(tmp_path / "model"), sample_trees[:2]).percentages()["las"] > 80


def test_a_damaged_model_is_named(tmp_path):
    with pytest.raises(UserError, match="is not a model"):
        Model.load(tmp_path)
