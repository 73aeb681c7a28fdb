"""A pipeline of torch modules, which can be trained, and its folder on disk."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from treecreeper.errors import UserError
from treecreeper.parser import hardware
from treecreeper.parser.card import ARCHITECTURE, CARD, TAGGER, VOCABULARY, WEIGHTS, Card, read_card
from treecreeper.parser.encoders.character_encoder import CharacterEncoder
from treecreeper.parser.encoders.encoder import Encoder, HashedEncoder
from treecreeper.parser.encoders.lexicon import Lexicon
from treecreeper.parser.encoders.pretrained import Source, load_pretrained
from treecreeper.parser.encoders.transformer import TransformerEncoder
from treecreeper.parser.graph.network import Network
from treecreeper.parser.graph.torch_prediction import TorchPredictor
from treecreeper.parser.graph.voting import Partner
from treecreeper.parser.pipeline import Pipeline
from treecreeper.parser.recipe import ArcEagerSettings, CharacterSettings, HashedSettings, NeuralTaggerSettings
from treecreeper.parser.tagging.cluster_tagger import ClusterTagger, Weights
from treecreeper.parser.tagging.neural_tagger import NeuralTagger
from treecreeper.parser.tagging.training import Tagger
from treecreeper.parser.tokenizing.tokenizer import Tokenizer
from treecreeper.parser.transitions.ensemble import Ensemble
from treecreeper.parser.transitions.feature_parser import FeatureParser
from treecreeper.parser.transitions.prediction import TransitionPredictor
from treecreeper.parser.transitions.stack_lstm import StackLSTM
from treecreeper.parser.vocabulary import Vocabulary
from treecreeper.ud.tree import Tree

# Most of a small model. A byte for each number, scaled by row, is enough for it.
_WORD_TABLE, _WORD_SCALES = "network.encoder.embedding.weight", "network.encoder.embedding.scales"


def _compacted(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    table = weights[_WORD_TABLE].float()
    scales = table.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
    return weights | {_WORD_TABLE: (table / scales).round().to(torch.int8), _WORD_SCALES: scales}


def _expanded(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    if _WORD_TABLE in weights and _WORD_SCALES in weights:
        weights[_WORD_TABLE] = weights[_WORD_TABLE] * weights.pop(_WORD_SCALES)
    return weights


class Model(nn.Module, Pipeline):
    def __init__(
        self, card: Card, vocabulary: Vocabulary, folder: Path | None = None, lexicon: Lexicon | None = None
    ) -> None:
        """An untrained model. `folder` holds a transformer's architecture; without it, the hub's weights are used."""
        super().__init__()
        self.card, self.vocabulary, self.folder, self.lexicon = card, vocabulary, folder, lexicon or Lexicon()
        recipe = card.recipe
        self.tokenizer = Tokenizer(recipe.tokenizer)
        self.tagger: Tagger | None = None
        if isinstance(recipe.tagger, NeuralTaggerSettings):
            self.tagger = NeuralTagger(recipe.tagger, self.lexicon, vocabulary.upos)
        elif recipe.tagger and folder:
            weights = Weights.model_validate_json((folder / TAGGER).read_bytes())
            self.tagger = ClusterTagger(recipe.tagger, self.lexicon, weights)
        self.network: Network | Ensemble
        self.predictor: TorchPredictor | TransitionPredictor
        if recipe.heads:
            self.network = Network(self._new_encoder(), recipe.heads, vocabulary)
            self.predictor = TorchPredictor(self.network, vocabulary, card)
        else:
            self.network = Ensemble(self._new_member() for _ in range(card.members))
            self.predictor = TransitionPredictor(self.network, self.tag, vocabulary.arc_labels)
        self.partner: Model | None = None
        if card.partner and vocabulary.partner:
            if not card.partner.recipe.can_be_partner:
                raise ValueError("its partner is not a small graph parser")
            self.join(Model(card.partner, vocabulary.partner))

    def join(self, partner: "Model | None") -> None:
        """Let a partner vote from now on, or none."""
        assert isinstance(self.predictor, TorchPredictor)
        self.partner, self.card.partner, self.vocabulary.partner, self.predictor.partner = partner, None, None, None
        if partner and (settings := self.card.recipe.partner):
            assert isinstance(partner.network, Network)
            self.card.partner, self.vocabulary.partner = partner.card, partner.vocabulary
            self.predictor.partner = Partner(partner.network, partner.vocabulary, self.vocabulary, settings.weight)

    def _new_encoder(self) -> Encoder:
        settings = self.card.recipe.encoder
        if isinstance(settings, HashedSettings):
            return HashedEncoder(settings)
        if isinstance(settings, CharacterSettings):
            return CharacterEncoder(settings, self.lexicon, self.vocabulary.upos, self.tag)
        place = self.folder / ARCHITECTURE if self.folder else settings.name_for(self.card.language)
        source = Source(place, has_weights=self.folder is None, depth=settings.depth)
        return TransformerEncoder(settings, *load_pretrained(source))

    def _new_member(self) -> StackLSTM | FeatureParser:
        encoder, settings = self._new_encoder(), self.card.recipe.transitions
        assert isinstance(encoder, CharacterEncoder)
        assert settings
        if isinstance(settings, ArcEagerSettings):
            return FeatureParser(encoder, settings, len(self.vocabulary.arc_labels))
        return StackLSTM(encoder, settings, len(self.vocabulary.deprel))

    @classmethod
    def load(cls, folder: Path) -> "Model":
        card = read_card(folder)
        try:
            vocabulary = Vocabulary.model_validate_json((folder / VOCABULARY).read_bytes())
            model = cls(card, vocabulary, folder, Lexicon.load(folder) if card.recipe.tagger else None)
            model.load_state_dict(_expanded(load_file(folder / WEIGHTS)))
        except (OSError, ValueError, SafetensorError, RuntimeError) as error:
            raise UserError(f"The model {folder.name} is damaged: {error}") from None
        return model.to(hardware.device(), hardware.precision()).eval()

    def save(self, folder: Path, *, compact: bool = False) -> None:
        """A `compact` model stores its table of hashed word features in bytes."""
        folder.mkdir(parents=True, exist_ok=True)
        # The card comes last, so that a folder with a card is whole.
        (folder / CARD).unlink(missing_ok=True)
        weights = {name: value.to("cpu", torch.float16).contiguous() for name, value in self.state_dict().items()}
        (folder / WEIGHTS).write_bytes(save(_compacted(weights) if compact else weights))
        (folder / VOCABULARY).write_text(self.vocabulary.model_dump_json(exclude_none=True), encoding="utf-8")
        if isinstance(self.network.encoder, TransformerEncoder):
            self.network.encoder.save_architecture(folder / ARCHITECTURE)
        if self.tagger:
            self.lexicon.save(folder)
        if isinstance(self.tagger, ClusterTagger):
            (folder / TAGGER).write_text(self.tagger.weights.model_dump_json(), encoding="utf-8")
        (folder / CARD).write_text(self.card.model_dump_json(indent=2, exclude_none=True) + "\n", encoding="utf-8")
        self.folder = folder

    @property
    def wants_processes(self) -> bool:
        return self.network.encoder.threads == 1 and hardware.device().type == "cpu"

    def using_threads(self, count: int | None) -> AbstractContextManager[None]:
        return hardware.threads(1 if self.wants_processes else count)

    def tokenize(self, texts: Sequence[str]) -> list[Tree]:
        return self.tokenizer.tokenize(texts, self.vocabulary.expansions) if texts else []

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """The tags that the parser reads, for sentences of pieces. Only for recipes with a tagger."""
        assert self.tagger
        return self.tagger.tag(sentences) if sentences else []
