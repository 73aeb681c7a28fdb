import shutil

import pytest
import torch

from testkit.scrambled_speech import SPELLINGS, tagged_posts, treebank, written
from testkit.support import run
from testkit.tiny_bert import tiny_bert
from treecreeper.errors import UserError
from treecreeper.parser.encoders.pretrained import Source, load_pretrained
from treecreeper.parser.recipe import Schedule
from treecreeper.parser.romanised.fluency import Gap, MaskedModel
from treecreeper.parser.romanised.model import Romanised
from treecreeper.parser.romanised.training import train_romanised
from treecreeper.parser.scrambling import detector_training
from treecreeper.parser.scrambling.detector import Detector
from treecreeper.ud.plain_tokens import plain_tree

LETTERS = "abcdefghijklmnopqrstuvwxyz[]" + "".join(SPELLINGS.values())


def test_a_spelling_is_scored_subword_by_subword_and_a_typed_mask_is_no_mask(tmp_path):
    source = Source(tiny_bert(tmp_path, LETTERS, masked=True))
    (plain, subwords), ours = load_pretrained(source, masked=True), MaskedModel(*load_pretrained(source, masked=True))

    def asked(*pieces, wanted):
        ids = subwords.convert_tokens_to_ids(["[CLS]", *"[m", "##a", "##s", "##k", "]", *pieces, "z", "[SEP]"])
        logits = plain(torch.tensor([ids])).logits[0, ids.index(subwords.mask_token_id)]
        return pytest.approx(logits.log_softmax(0)[subwords.convert_tokens_to_ids(wanted)].item(), abs=1e-5)

    assert ours.scores([Gap(["[MASK]", "?", "z"], 1, ["ab", "c"])]) == [
        [[asked("[MASK]", "[MASK]", wanted="a"), asked("a", "[MASK]", wanted="##b")], [asked("[MASK]", wanted="c")]]
    ]


@pytest.mark.parametrize("favourite", ["की", "कि"])
def test_the_language_model_decides_between_homographs_even_with_its_folder_gone(tmp_path, favourite):
    bert = tiny_bert(tmp_path / "bert", LETTERS, masked=True, favourite=favourite, words=["की", "कि"])
    pairs = [*SPELLINGS.items(), ("ki", "की"), ("ki", "कि")]
    (tmp_path / "pairs").write_text("".join(f"{typed}\t{meant}\n" for typed, meant in pairs), encoding="utf-8")
    (tmp_path / "posts.txt").write_text("ram ki mala\n")
    options = ["--language", "hi", "--pairs", tmp_path / "pairs", "--pretrained", bert]
    run("aid", "train-romanised", *options, "--out", tmp_path / "aid")
    shutil.rmtree(bert)
    assert f"Norm={favourite}" in run("transliterate", tmp_path / "posts.txt", "--romanised", tmp_path / "aid")


def test_the_pretrained_model_learns_to_tell_languages_apart(tmp_path):
    bert = tiny_bert(tmp_path / "bert", LETTERS, masked=True, words=["we", "see", "birds"])
    posts = written(tmp_path / "p.conllu", tagged_posts() * 10)
    train_romanised("hi", [], [posts], [], pretrained=bert).save(tmp_path / "aid")
    model = Romanised.load(tmp_path / "aid")
    # Leaves the decision to the probe.
    for weights in model.output.parameters():
        torch.nn.init.zeros_(weights)
    model.fill(trees := [plain_tree("ram ne kal mala ko mara"), plain_tree("we see birds")])
    assert [{word.misc_value("Lid") for word in tree.words} for tree in trees] == [{"hi"}, {"en"}]


def test_a_model_that_cannot_guess_words_is_refused(tmp_path):
    posts = written(tmp_path / "p.conllu", tagged_posts())
    with pytest.raises(UserError, match="no weights for guessing masked words"):
        train_romanised("hi", [], [posts], [], pretrained=tiny_bert(tmp_path / "bert", LETTERS))


def test_a_model_without_the_markers_of_an_encoder_is_refused(tmp_path):
    subwords = load_pretrained(Source(tiny_bert(tmp_path, LETTERS)))[1]
    subwords.cls_token = None
    subwords.save_pretrained(tmp_path)
    with pytest.raises(UserError, match="not an encoder of BERT's kind"):
        load_pretrained(Source(tmp_path))


def test_a_pretrained_detector_learns_and_rates_alike_alone_and_in_a_batch(tmp_path, monkeypatch):
    schedule = Schedule(words=20_000, epochs=20, batch_words=100, rate=0.003, pretrained_rate=0.003)
    monkeypatch.setattr(detector_training, "_FINE_TUNING", schedule)
    bert, news = tiny_bert(tmp_path / "bert", LETTERS), written(tmp_path / "news.conllu", treebank())
    run("aid", "train-detector", news, "--pretrained", bert, "--out", tmp_path / "aid")
    shutil.rmtree(bert)
    detector = Detector.load(tmp_path / "aid").float()
    trees = [*map(plain_tree, ["ram ne kal mala ko mara", "mara ram ne kal mala ko", "ramne kalmala komara"])]
    rated = detector.rate(trees)
    assert rated[0] < 0.5 < rated[1]
    assert rated == pytest.approx([detector.rate([tree])[0] for tree in trees], abs=1e-4)
