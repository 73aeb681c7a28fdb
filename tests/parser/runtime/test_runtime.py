import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import treecreeper
from testkit.support import SAMPLE_POSTS
from treecreeper.errors import UserError
from treecreeper.parser.card import BUNDLED, BUNDLED_UD, WEIGHTS, Card, read_card
from treecreeper.parser.graph.beliefs import softmax
from treecreeper.parser.model import Model
from treecreeper.parser.recipe import load_recipe
from treecreeper.parser.runtime import export
from treecreeper.parser.runtime.model import RuntimeModel
from treecreeper.parser.runtime.quantisation import quantised, under
from treecreeper.parser.runtime.sizes import graphs_of
from treecreeper.parser.vocabulary import Vocabulary

POSTS = [*SAMPLE_POSTS[:40], "a", "so very long, and on it goes " * 20]


def beliefs(model, trees):
    """For each tree and kind of decision, the probabilities."""
    found = {}
    for batch, scores in model.predictor.scored(trees):
        heads = np.broadcast_to(np.arange(2), (len(batch), scores.lengths[0], 2)).copy()
        logits = {"head": scores.arcs(), "deprel": scores.relations(heads)}
        logits |= {column: scores.tags(column) for column in scores.columns}
        found |= {(i, name): softmax(each)[row] for name, each in logits.items() for row, i in enumerate(batch)}
    return found


def assert_both_agree(folder):
    ours, theirs = treecreeper.load(folder), Model.load(folder).float().requires_grad_(False)
    assert isinstance(ours, RuntimeModel)
    trees = ours.tokenize(POSTS)
    assert trees == theirs.tokenize(POSTS)
    rounded, exact = beliefs(ours, trees), beliefs(theirs, trees)
    assert rounded.keys() == exact.keys()
    gaps = np.concatenate([np.abs(rounded[key] - exact[key]).max(-1).ravel() for key in exact])
    assert gaps.mean() < 0.005
    assert gaps.max() < 0.25


@pytest.mark.parametrize("folder", [BUNDLED, BUNDLED_UD], ids=lambda folder: folder.name)
def test_the_bundled_models_agree_with_torch(folder):
    assert_both_agree(folder)


def test_a_new_model_of_the_recipe_needs_no_export_whatever_its_labels(tmp_path):
    card = Card(recipe=load_recipe("fast"), language="it", single_root=True, seed=1)
    Model(card, Vocabulary(deprel=["root", "dep", "obj"], upos=["X", "NOUN"], xpos=["a", "b", "c"])).save(tmp_path)
    ours, theirs = treecreeper.load(tmp_path), Model.load(tmp_path).float().requires_grad_(False)
    assert isinstance(ours, RuntimeModel)
    trees = ours.tokenize(POSTS[:3])
    rounded, exact = beliefs(ours, trees), beliefs(theirs, trees)
    assert {name for _, name in rounded} == {"head", "deprel", "upos", "xpos"}
    assert all(np.allclose(rounded[key], exact[key], atol=0.02) for key in exact)


def test_a_fresh_export_gives_what_the_shipped_graphs_give(bundled, tmp_path, monkeypatch):
    export.export(bundled.card.recipe, tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(
        path.name for path in graphs_of(bundled.card.recipe).iterdir()
    )
    monkeypatch.setattr("treecreeper.parser.runtime.model.graphs_of", lambda _: tmp_path)
    fresh, trees = RuntimeModel(BUNDLED), bundled.tokenize(POSTS[:5])
    assert fresh.tokenize(POSTS[:5]) == trees
    new, shipped = beliefs(fresh, trees), beliefs(bundled, trees)
    assert all(np.allclose(new[key], shipped[key], atol=1e-4) for key in shipped)


def test_a_post_is_read_alike_in_any_batch(bundled):
    trees = bundled.tokenize(["the owl is back", "LOL 😀 #wow !!!", "I hate my bus", "qqq zzz xxx jjj"])
    assert len({len(tree.words) for tree in trees[::2]}) == 1
    together = beliefs(bundled, trees)
    for index, tree in enumerate(trees):
        for (_, name), alone in beliefs(bundled, [tree]).items():
            assert np.allclose(alone, together[index, name], atol=1e-5)


def test_no_two_neighbouring_products_can_overflow_16_bits():
    weights = {name: value.astype(np.float32) for name, value in under("network", load_file(BUNDLED / WEIGHTS)).items()}
    rounded = quantised(weights, read_card(BUNDLED).recipe.encoder.layers)
    matrices = [each.astype(int) for name, each in rounded.items() if f"{name}_scales" in rounded]
    assert matrices
    for matrix in matrices:
        assert 255 * np.abs(matrix[..., ::2, :] + matrix[..., 1::2, :]).max() < 2**15


def test_a_graph_in_a_model_folder_is_never_run(bundled, tmp_path):
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    for graph in graphs_of(bundled.card.recipe).iterdir():
        (folder / graph.name).write_bytes(b"not a graph")
    assert list(treecreeper.load(folder).parse(POSTS[:2])) == list(bundled.parse(POSTS[:2]))


@pytest.mark.parametrize(
    "name",
    [
        "tokenizer.embedding.weight",
        "tokenizer.lstm.weight_hh_l0",
        "network.encoder.layers.1.weight_ih_l0",
        "network.encoder.norms.0.bias",
        "network.heads.relation_output.weight",
        "network.heads.tag_outputs.upos.weight",
    ],
)
def test_weights_that_are_cut_or_missing_are_refused_on_loading(name, tmp_path, capfd):
    folder = shutil.copytree(BUNDLED_UD, tmp_path / "model")
    weights = load_file(folder / WEIGHTS)
    cut = weights.pop(name)[:-1]
    for damaged in (weights, weights | {name: cut}):
        save_file(damaged, folder / WEIGHTS)
        with pytest.raises(UserError, match="The model model is damaged"):
            treecreeper.load(folder)
    assert not capfd.readouterr().err


def test_the_command_parses_without_slow_imports_and_without_telemetry(tmp_path):
    environment = os.environ | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    environment.pop("ORT_DISABLE_TELEMETRY", None)
    line = [sys.executable, "-X", "importtime", "-m", "treecreeper", "parse", "--scheme", "ud"]
    result = subprocess.run(line, input="owls hoot", capture_output=True, text=True, env=environment, check=True)
    assert "\thoot\t" in result.stdout
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "onnx", "sqlalchemy", "flask", "pyarrow", "lark"}
    # ONNX Runtime's telemetry begins by storing an id for the device.
    assert not list(tmp_path.rglob("Microsoft"))
