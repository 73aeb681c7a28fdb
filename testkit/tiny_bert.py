"""A transformer with random weights, which stands in for a pretrained one."""

import pytest
import torch


def tiny_bert(folder, text, *, masked=False, favourite=None, words=()):
    """It knows the letters of `text` and the whole `words`. If `masked` it guesses words, mostly its `favourite`."""
    transformers = pytest.importorskip("transformers")
    letters = sorted(set(text.lower()) - {" "})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters), *words]
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=60 if masked else 40, **sizes)
    model = (transformers.BertForMaskedLM if masked else transformers.BertModel)(config)
    if favourite:
        model.get_output_embeddings().bias.data[pieces.index(favourite)] = 8
    model.save_pretrained(folder)
    transformers.BertTokenizer({piece: i for i, piece in enumerate(pieces)}, strip_accents=False).save_pretrained(
        folder
    )
    return str(folder)
