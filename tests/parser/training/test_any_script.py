import random

import pytest

from testkit.support import TINY_RECIPE, forms, heads
from treecreeper.parser.model import Model
from treecreeper.parser.recipe import load_recipe
from treecreeper.parser.tokenizing.characters import read_units
from treecreeper.parser.tokenizing.multiwords import pieces
from treecreeper.parser.training.initial_model import initial_model
from treecreeper.parser.training.plan import Plan
from treecreeper.parser.training.stages import train
from treecreeper.parser.vocabulary import Treebank
from treecreeper.ud import conllu
from treecreeper.ud.scoring.scores import score
from treecreeper.ud.tree import BLANK, NO_SPACE, Multiword, Tree, Word

CHINESE = ["我们", "喜欢", "鸟", "今天", "看", "猫头鹰"]
VIETNAMESE = ["sinh viên", "đọc", "sách", "thành phố", "câu lạc bộ", "và"]
HEBREW = ["ספר", "גן", "עיר", "דרך", "חדר", "עץ", "ים", "רחוב"]


def flat_tree(tokens, misc=BLANK):
    """Each token is its form and its words. All hang from the first word."""
    tree = Tree([])
    for form, words in tokens:
        if len(words) > 1:
            tree.multiwords.append(Multiword(len(tree.words) + 1, len(tree.words) + len(words), Word(form)))
        tree.words += [Word(word, upos="NOUN", head=1, deprel="nmod", misc=misc) for word in words]
    tree.words[0].head, tree.words[0].deprel = 0, "root"
    return tree


def plain(words):
    return [(word, [word]) for word in words]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    chance, trees = random.Random(1), []
    for _ in range(25):
        trees.append(flat_tree(plain(chance.sample(CHINESE, 4)), NO_SPACE))
        trees.append(flat_tree(plain(chance.sample(VIETNAMESE, 3))))
        # The last of the nouns never has a prefix.
        prefixes, noun = chance.choice(["ב", "ו", "וב"]), chance.choice(HEBREW[:-1])
        trees.append(flat_tree([*plain(chance.sample(HEBREW, 2)), (prefixes + noun, [*prefixes, noun])]))
    recipe = load_recipe(str(TINY_RECIPE))
    changes = {
        "tokenizer": recipe.tokenizer.model_copy(update={"any_script": True, "dropout": 0.2}),
        "schedule": recipe.schedule.model_copy(update={"epochs": 5}),
    }
    folder = tmp_path_factory.mktemp("model")
    train(Plan(recipe.model_copy(update=changes), [Treebank("main", trees)], language="vi"), folder)
    return Model.load(folder)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("今天我们看猫头鹰", ["今天", "我们", "看", "猫头鹰"]),
        ("sinh viên đọc câu lạc bộ", ["sinh viên", "đọc", "câu lạc bộ"]),
        ("sinh\nviên", ["sinh", "viên"]),
        ("גן ים ובחדר", ["גן", "ים", "ו", "ב", "חדר"]),
    ],
)
def test_it_learns_each_script(model, text, words):
    [tree] = model.parse([text])
    assert forms(tree) == words
    assert tree.spelling().split() == text.split()


def test_a_word_with_a_space_is_parsed_scored_and_edited(model, team):
    [tree] = model.parse(["sinh viên đọc sách"])
    assert heads(tree) == [0, 1, 1]
    syllables = flat_tree(plain(["sinh", "viên", "đọc", "sách"]))
    assert score([syllables], [tree]).counts["words"].f1 == pytest.approx(100 * 4 / 7, abs=0.01)
    team.load([tree], "a.conllu")
    assert team.export() == conllu.write(tree)
    (tweet,) = team.tweets
    parted = team.edit(team.lead, tweet, "split", "gold", word=1, cuts=[5])
    assert [(word.form, word.misc) for word in parted.words[:2]] == [("sinh", BLANK), ("viên", BLANK)]
    assert forms(team.edit(team.lead, tweet, "merge", "gold", word=1)) == forms(tree)


@pytest.mark.parametrize(
    ("form", "words", "expected"),
    [
        ("nel", ["in", "il"], [("nel", ["in", "il"])]),
        ("al", ["a", "il"], [("al", ["a", "il"])]),
        ("don't", ["do", "n't"], [("do", ["do"]), ("n't", ["n't"])]),
        ("ובגן", ["ו", "ב", "ה_", "גן"], [("ו", ["ו"]), ("ב", ["ב", "ה_"]), ("גן", ["גן"])]),
        ("בספרו", ["ב", "ספר_", "_של_", "_הוא"], [("ב", ["ב"]), ("ספרו", ["ספר_", "_של_", "_הוא"])]),
    ],
)
def test_pieces(form, words, expected):
    assert pieces(form, words) == expected


@pytest.mark.parametrize(
    ("tokens", "is_needed"),
    [
        (plain(CHINESE), True),
        (plain(VIETNAMESE), True),
        ([("בגן", ["ב", "גן"])], True),
        ([("nel", ["in", "il"]), *plain(["bosco"] * 250), *plain(["(ツ)"])], False),
    ],
)
def test_only_trees_that_need_it_get_the_tokenizer_for_any_script(tokens, is_needed):
    plan = Plan(load_recipe("fast"), [Treebank("main", [flat_tree(tokens)])])
    assert initial_model(plan, None).card.recipe.tokenizer.any_script is is_needed


def test_a_hashtag_that_starts_with_a_digit_does_not_read_as_a_number():
    hashtag, plain_one, number = (
        read_units([text], load_recipe("fast").tokenizer).features.tolist() for text in ("#4thJuly", "#thanks", "#4")
    )
    assert hashtag == plain_one != number
