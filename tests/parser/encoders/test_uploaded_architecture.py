"""An uploaded model's config.json describes a network, and decides nothing else."""

import json
from pathlib import Path

import pytest

from testkit.tiny_bert import tiny_bert
from treecreeper.errors import UserError
from treecreeper.parser.encoders.pretrained import Source, load_pretrained


@pytest.fixture
def load_with(tmp_path, monkeypatch):
    """Loads an architecture whose config.json has been changed. Fetching a kernel fails the test."""
    folder = tiny_bert(tmp_path / "encoder", "owls")
    from transformers import PreTrainedModel

    choose = PreTrainedModel._check_and_adjust_attn_implementation

    def choose_without_kernels(model, attn_implementation, *arguments, **options):
        if "/" in (attn_implementation or ""):
            pytest.fail(f"The kernel {attn_implementation} would be fetched.")
        return choose(model, attn_implementation, *arguments, **options)

    monkeypatch.setattr(PreTrainedModel, "_check_and_adjust_attn_implementation", choose_without_kernels)
    config = Path(folder, "config.json")
    original = json.loads(config.read_text())

    def load(**changes):
        config.write_text(json.dumps(original | changes))
        return load_pretrained(Source(folder, has_weights=False))[0]

    return load


@pytest.mark.parametrize(
    "key", ["attn_implementation", "_attn_implementation", "_attn_implementation_internal", "experts_implementation"]
)
def test_no_key_chooses_the_code_that_runs(load_with, key):
    config = load_with(**{key: "example/kernel"}).config
    assert "example/kernel" not in repr(vars(config))


def test_only_the_keys_of_the_network_are_passed_on(load_with):
    config = load_with(num_hidden_layers=3, quantization_config={"quant_method": "mxfp4"}, colour="red").config
    assert (config.num_hidden_layers, config.hidden_size) == (3, 32)
    assert {"quantization_config", "colour"}.isdisjoint(config.to_dict())


@pytest.mark.parametrize("kind", ["mra", "yoso", "rwkv", "timm_wrapper", "unheard-of", None, ["bert"]])
def test_a_kind_of_network_that_is_no_plain_encoder_is_refused(load_with, kind):
    with pytest.raises(UserError, match="not an encoder of BERT's kind"):
        load_with(model_type=kind)


def test_a_size_that_is_no_number_is_explained(load_with):
    with pytest.raises(UserError, match="hidden_size"):
        load_with(hidden_size="large")
