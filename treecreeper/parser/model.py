"""A whole pipeline, from raw posts to trees, and its folder on disk."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import torch
from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from treecreeper.errors import UserError
from treecreeper.parser import hardware, streaming
from treecreeper.parser.card import ARCHITECTURE, CARD, VOCABULARY, WEIGHTS, Card, read_card
from treecreeper.parser.encoders import Encoder, HashedEncoder
from treecreeper.parser.network import Network
from treecreeper.parser.prediction import Predictor
from treecreeper.parser.recipe import HashedSettings
from treecreeper.parser.tokenizer import Tokenizer
from treecreeper.parser.transformer import TransformerEncoder
from treecreeper.parser.vocabulary import Vocabulary
from treecreeper.ud.tree import Tree


class Model(nn.Module):
    def __init__(self, card: Card, vocabulary: Vocabulary, folder: Path | None = None) -> None:
        """An untrained model. `folder` holds a transformer's architecture; without it, the hub's weights are used."""
        super().__init__()
        self.card, self.vocabulary, self.folder = card, vocabulary, folder
        settings = card.recipe.encoder
        encoder: Encoder
        if isinstance(settings, HashedSettings):
            encoder = HashedEncoder(settings)
        else:
            source = folder / ARCHITECTURE if folder else settings.name_for(card.language)
            encoder = TransformerEncoder(settings, source, pretrained=folder is None)
        self.tokenizer = Tokenizer(card.recipe.tokenizer)
        self.network = Network(encoder, card.recipe.heads, vocabulary)
        self.predictor = Predictor(self.network, vocabulary, card)

    @classmethod
    def load(cls, folder: Path) -> "Model":
        card = read_card(folder)
        try:
            model = cls(card, Vocabulary.model_validate_json((folder / VOCABULARY).read_bytes()), folder)
            model.load_state_dict(load_file(folder / WEIGHTS))
        except (OSError, ValidationError, SafetensorError, RuntimeError) as error:
            raise UserError(f"The model {folder.name} is damaged: {error}") from None
        return model.to(hardware.device(), hardware.precision()).eval()

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        # The card comes last, so that a folder with a card is whole.
        (folder / CARD).unlink(missing_ok=True)
        weights = {name: value.to("cpu", torch.float16).contiguous() for name, value in self.state_dict().items()}
        (folder / WEIGHTS).write_bytes(save(weights))
        (folder / VOCABULARY).write_text(self.vocabulary.model_dump_json(), encoding="utf-8")
        if isinstance(self.network.encoder, TransformerEncoder):
            self.network.encoder.save_architecture(folder / ARCHITECTURE)
        (folder / CARD).write_text(self.card.model_dump_json(indent=2, exclude_none=True) + "\n", encoding="utf-8")
        self.folder = folder

    def tokenize(self, texts: Sequence[str]) -> list[Tree]:
        """Unannotated trees for texts that are single lines, none of them empty."""
        return self.tokenizer.tokenize(texts, self.vocabulary.expansions) if texts else []

    def annotate(self, trees: Sequence[Tree]) -> Sequence[Tree]:
        """Fill the blank cells in place. Given tokens, tags and arcs stay as they are."""
        self.predictor.fill(trees, single_root=self.card.single_root)
        return trees

    def parse(self, texts: Iterable[str], *, threads: int | None = None) -> Iterator[Tree]:
        """A tree for each text that is not blank, in order. `# sent_id` is the text's position, from 1."""
        if isinstance(texts, str):
            raise UserError("parse() takes a list or a stream of texts. Put a single text in a list.")
        for trees in streaming.run(self, streaming.parse_posts, enumerate(texts, 1), threads):
            yield from trees
