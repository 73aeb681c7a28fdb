"""Loads a Hugging Face model and its subwords, without running any code that comes with them."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from treecreeper.errors import UserError

# It knows a hundred languages, and some of them in Roman script too.
MULTILINGUAL = "FacebookAI/xlm-roberta-base"
# These encoders download kernels whatever their settings.
_NEED_KERNELS = ("mra", "yoso")


class Source(NamedTuple):
    # A name on the hub, or a folder.
    place: str | Path
    # Without them it gives only the architecture and the subwords.
    has_weights: bool = True
    # How many layers to load at most. A saved architecture has its own number.
    depth: int | None = None


class UnavailableError(UserError):
    """The library or the pretrained model cannot be had."""


def _network_config(library: Any, folder: Path) -> Any:
    """From a saved model's config.json, only the keys that its kind of encoder defines.

    The file may be an upload, and other keys, such as `attn_implementation`, make the library fetch and run code.
    """
    from huggingface_hub.errors import StrictDataclassError
    from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES as ENCODERS

    given = json.loads((folder / "config.json").read_bytes())
    kind = str(given.get("model_type")) if isinstance(given, dict) else ""
    # A nested configuration would bring keys of its own.
    if kind not in ENCODERS or kind in _NEED_KERNELS or library.CONFIG_MAPPING[kind].sub_configs:
        raise ValueError("it is not an encoder of BERT's kind")
    config_class = library.CONFIG_MAPPING[kind]
    own_keys = config_class.__dataclass_fields__.keys() - library.PreTrainedConfig.__dataclass_fields__.keys()
    try:
        return config_class(**{key: value for key, value in given.items() if key in own_keys})
    except StrictDataclassError as error:
        raise ValueError(error) from None


def load_pretrained(source: Source, *, masked: bool = False) -> tuple[Any, Any]:
    """The model and its tokenizer. If `masked`, with the layers that guess masked words."""
    import torch

    try:
        import transformers
    except ImportError:
        raise UnavailableError(
            "This model needs transformers. Install Treecreeper with the extra `accurate`."
        ) from None
    library: Any = transformers
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    builder, place = library.AutoModelForMaskedLM if masked else library.AutoModel, source.place
    try:
        config = None if source.has_weights else _network_config(library, Path(place))
        subwords = library.AutoTokenizer.from_pretrained(place, config=config, trust_remote_code=False)
        if None in (subwords.cls_token_id, subwords.sep_token_id, subwords.pad_token_id, subwords.mask_token_id):
            raise ValueError("it is not an encoder of BERT's kind")
        if not source.has_weights:
            # Random weights, which the caller would only overwrite, take seconds to draw.
            with torch.device("meta"):
                outline = builder.from_config(config, trust_remote_code=False)
            blank = {name: torch.empty_like(each, device="cpu") for name, each in outline.named_parameters()}
            return type(outline).from_pretrained(None, config=config, state_dict=blank), subwords
        config = library.AutoConfig.from_pretrained(place, trust_remote_code=False)
        if source.depth:
            config.num_hidden_layers = min(config.num_hidden_layers, source.depth)
        model, found = builder.from_pretrained(
            place, config=config, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    except (OSError, ValueError) as error:
        raise UnavailableError(f"The pretrained model {place} could not be loaded: {error}") from None
    # The library would fill the gap with random weights.
    if masked and found["missing_keys"]:
        raise UserError(f"{place} has no weights for guessing masked words. Name a model such as {MULTILINGUAL}.")
    return model, subwords


def subword_ids(subwords: Any, words: list[str]) -> list[list[int]]:
    """At least one for each word. One that spells a marker, such as `<mask>`, stays a word."""
    markers, unknown = set(subwords.all_special_ids), subwords.unk_token_id
    encoded = subwords(words, add_special_tokens=False, split_special_tokens=True)["input_ids"] if words else []
    return [[unknown if each in markers else each for each in ids] or [unknown] for ids in encoded]
