from itertools import pairwise, product

import pytest
import torch

from treecreeper.parser.encoders.lexicon import Lexicon
from treecreeper.parser.optimization.loop import Trainer
from treecreeper.parser.progress import ignore
from treecreeper.parser.recipe import ClusterTaggerSettings, NeuralTaggerSettings
from treecreeper.parser.tagging import chains
from treecreeper.parser.tagging.sentences import Tagged
from treecreeper.parser.tagging.training import TaggerTraining

CRF = ClusterTaggerSettings(kind="clusters", decoding="crf", l1=0, l2=0.01, iterations=30)
GREEDY = CRF.model_copy(update={"decoding": "greedy"})
NEURAL = NeuralTaggerSettings(
    kind="neural",
    encoder={"kind": "characters", "spelling": "cnn", "character": 8, "spelled": 16, "word": 16}
    | {"embedding": 16, "layers": 1, "hidden": 8, "dropout": 0},
    schedule={"words": 10_000, "epochs": 40, "batch_words": 100, "rate": 0.02},
)


def tagged(spec, auxiliary=False):
    forms, tags = zip(*(item.split("/") for item in spec.split()), strict=True)
    return Tagged([f" {form}" for form in forms], list(tags), auxiliary)


def training(settings, sentences, folder, **lexicon):
    tags = sorted({tag for sentence in sentences for tag in sentence.tags})
    return TaggerTraining(settings, Lexicon(**lexicon), tags, sentences, Trainer(folder, 1, ignore))


def test_viterbi_and_the_crf_loss_agree_with_enumeration():
    torch.manual_seed(0)
    scores, transitions = torch.randn(8, 4, 3), torch.randn(3, 3)
    paths = list(product(range(3), repeat=4))
    totals = torch.stack(
        [scores[:, range(4), path].sum(1) + sum(transitions[pair] for pair in pairwise(path)) for path in paths], 1
    )
    best = chains.viterbi(scores, transitions)
    assert best.tolist() == [list(paths[index]) for index in totals.argmax(1)]
    assert chains.greedy(scores, transitions).tolist() != best.tolist()
    torch.testing.assert_close(chains.crf_loss(scores, transitions, best), -totals.log_softmax(1).amax(1).sum())


@pytest.mark.parametrize("settings", [CRF, GREEDY, NEURAL], ids=["crf", "greedy", "neural"])
def test_a_tagger_learns_from_context(settings, tmp_path):
    sentences = [*map(tagged, ["we/PRON duck/VERB", "a/DET duck/NOUN", "a/DET duck/NOUN flies/VERB", "oh/INTJ"])]
    tagger = training(settings, sentences, tmp_path).tagger()
    assert tagger.tag([each.pieces for each in sentences]) == [each.tags for each in sentences]


@pytest.mark.parametrize("settings", [CRF, GREEDY], ids=["crf", "greedy"])
def test_a_cluster_prefix_tags_an_unseen_word(settings, tmp_path):
    clusters = {"owl": "00100", "run": "11100", "kestrel": "00111", "sneeze": "11111"}
    tagger = training(settings, [tagged("owl/NOUN"), tagged("run/VERB")], tmp_path, clusters=clusters).tagger()
    assert tagger.tag([[" Kestrel"], [" sneeze"]]) == [["NOUN"], ["VERB"]]


def test_the_main_treebank_sets_the_conventions(tmp_path):
    sentences = [tagged("URL1/X")] * 2 + [tagged("URL1/PROPN", auxiliary=True)] * 4
    assert training(CRF, sentences, tmp_path).tagger().tag([[" URL1"]]) == [["X"]]


def test_jackknifing_never_shows_a_sentence_its_own_tags(tmp_path):
    sentences = [tagged(f"owl/NOUN w{number}/ONLY{number}") for number in range(10)]
    found = training(CRF, sentences, tmp_path).jackknifed()
    for number, (first, second) in enumerate(found):
        assert first == "NOUN"
        assert int(second.removeprefix("ONLY")) % CRF.folds != number % CRF.folds
    assert len(found) == len(sentences)
