"""The transition system and the network, untrained."""

import math
from itertools import combinations, product

import numpy as np
import pytest
import torch

from testkit.support import SAMPLE_POSTS, TINY_LIU2018, tree_of
from treecreeper.parser.encoders.character_encoder import CharacterEncoder
from treecreeper.parser.encoders.lexicon import Lexicon
from treecreeper.parser.recipe import load_recipe
from treecreeper.parser.transitions import teaching
from treecreeper.parser.transitions.arc_hybrid import ROOT, SHIFT, Configurations, oracle
from treecreeper.parser.transitions.ensemble import Ensemble, likeliest
from treecreeper.parser.transitions.examples import Derivation, TransitionExample, gold_actions
from treecreeper.parser.transitions.projective import projective
from treecreeper.parser.transitions.stack_lstm import StackLSTM
from treecreeper.ud.tree import find_cycle

RECIPE = load_recipe(str(TINY_LIU2018))
RELATIONS = 3


def all_trees(length):
    return [list(heads) for heads in product(range(length + 1), repeat=length) if not find_cycle(list(heads))]


def crosses(heads):
    arcs = sorted(sorted(arc) for arc in enumerate(heads, 1))
    return any(a < c < b < d for (a, b), (c, d) in combinations(arcs, 2))


def new_parser(seed):
    torch.manual_seed(seed)
    return StackLSTM(CharacterEncoder(RECIPE.encoder, Lexicon()), RECIPE.transitions, RELATIONS).eval()


def features(parser, texts):
    return parser.encoder.prepare([text.split() for text in texts])


def walk(members, batch, actions=None):
    """The probabilities [steps, sentences, actions] along the given actions, or along the likeliest."""
    seen = []

    def policy(probabilities):
        seen.append(probabilities)
        return likeliest(probabilities) if actions is None else actions[len(seen) - 1]

    Ensemble(members).walk(batch, policy)
    return np.stack(seen)


def random_walk(lengths, **options):
    state, chance, actions = Configurations(lengths, RELATIONS, **options), np.random.default_rng(0), []
    for _ in range(state.steps):
        actions.append(teaching.sampled(state.allowed().astype(np.float32), chance))
        state.apply(actions[-1])
    return state, np.stack(actions)


@pytest.mark.parametrize("length", range(1, 6))
def test_the_oracle_rebuilds_every_projective_tree_and_no_other(length):
    for heads in all_trees(length):
        relations = [1 + number % 2 if head else 0 for number, head in enumerate(heads)]
        actions = oracle(heads, relations)
        assert (actions is None) == crosses(heads)
        if actions:
            state = Configurations([length], RELATIONS, single_root=heads.count(0) == 1)
            for action in actions:
                assert state.allowed()[0, action]
                state.apply(np.array([action]))
            assert (state.heads[0, 1:-1].tolist(), state.relations[0, 1:-1].tolist()) == (heads, relations)


def test_lifting_changes_only_trees_that_cross():
    for heads in all_trees(5):
        lifted = projective(heads)
        assert not crosses(lifted)
        assert (lifted != heads) == crosses(heads)
    assert projective([3, 4, 0, 3]) == [3, 3, 0, 3]


def test_a_partly_annotated_tree_has_no_path():
    tree = tree_of("owls/NOUN/2/nsubj hoot/VERB/0/root")
    assert gold_actions(tree, ["root", "nsubj"]) == [SHIFT, 2, SHIFT, ROOT]
    tree.words[0].head = None
    assert gold_actions(tree, ["root", "nsubj"]) is None


@pytest.mark.parametrize("single_root", [False, True])
def test_any_allowed_actions_end_in_a_tree(single_root):
    lengths = [*range(1, 13)] * 20
    state, _ = random_walk(lengths, single_root=single_root)
    trees = [row[1 : length + 1] for row, length in zip(state.heads.tolist(), lengths, strict=True)]
    assert not state.depth.any()
    assert not any(map(find_cycle, trees))
    assert (max(heads.count(0) for heads in trees) == 1) == single_root


def test_batched_and_single_parsing_and_training_give_the_same_probabilities():
    parser = new_parser(1)
    batch = features(parser, [*SAMPLE_POSTS[:5], "one"])
    _, actions = random_walk([*map(len, batch)])
    together = walk([parser], batch, actions)
    in_training = parser(batch, (), actions, np.arange(actions.size)).softmax(-1).detach().view(together.shape)
    np.testing.assert_allclose(in_training, together, atol=1e-5)
    for column, sentence in enumerate(batch):
        alone = walk([parser], [sentence], actions[:, [column]])[:, 0]
        np.testing.assert_allclose(alone, together[: len(alone), column], atol=1e-5)


def test_an_ensemble_averages_probabilities_and_one_member_is_its_own_average():
    first, second = new_parser(1), new_parser(2)
    batch = features(first, SAMPLE_POSTS[:3])
    _, actions = random_walk([*map(len, batch)])
    own = [each(batch, (), actions, np.arange(actions.size)).softmax(-1).detach().numpy() for each in (first, second)]
    assert np.abs(own[0] - own[1]).max() > 0.01
    for members, wanted in [([first], own[0]), ([first, second], (own[0] + own[1]) / 2)]:
        np.testing.assert_allclose(walk(members, batch, actions).reshape(wanted.shape), wanted, atol=1e-5)


@pytest.mark.parametrize("alpha", [0, 0.25, 1])
def test_the_loss_equals_a_worked_example(alpha):
    """Two words have the path shift, left arc 1, shift, root. Only its second step has a choice."""
    parser = new_parser(1)
    with torch.no_grad():
        parser.output.weight.zero_()
        # Shift, root and the two left arcs are allowed there, so q is 1/10, 2/10, 3/10 and 4/10.
        parser.output.bias.copy_(torch.tensor([1.0, 2, 3, 9, 4, 9]).log())
    path = np.array([SHIFT, 2, SHIFT, ROOT], np.int16)
    choices = np.array([[SHIFT, 4], [2, 4], [SHIFT, 4], [ROOT, 4]], np.int16)
    shares = np.array([[1, 0], [0.75, 0.25], [1, 0], [1, 0]], np.float16)
    example = TransitionExample(
        features(parser, ["owls hoot"])[0], [Derivation(path, choices, shares).interpolated(alpha)], 2
    )
    distillation_loss, log_loss = -0.75 * math.log(0.3) - 0.25 * math.log(0.4), -math.log(0.3)
    assert parser.loss([example]).item() == pytest.approx(alpha * distillation_loss + (1 - alpha) * log_loss, abs=1e-4)


def test_a_teacher_follows_a_given_path_and_explores_by_its_probabilities():
    parser = new_parser(1)
    (sentence,), path = features(parser, ["owls hoot"]), [SHIFT, 2, SHIFT, ROOT]
    questions = [teaching.Question(sentence, False, path)] + [teaching.Question(sentence, False, None)] * 2000
    guided, *explored = teaching.answer_batch(Ensemble([parser]), questions, np.random.default_rng(0))
    wanted = walk([parser], [sentence])[1, 0]
    assert guided.actions.tolist() == path
    np.testing.assert_allclose(guided.weights[1], wanted[guided.choices[1]], atol=1e-3)
    drawn = np.bincount([each.actions[1] for each in explored], minlength=len(wanted)) / len(explored)
    np.testing.assert_allclose(drawn, wanted, atol=0.04)
    assert not drawn[wanted == 0].any()
