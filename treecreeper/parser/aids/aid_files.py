"""An aid is a model beside the parser. It is one safetensors file, with its card in the header."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar, cast, get_args

from pydantic import BaseModel
from safetensors import SafetensorError, safe_open

from treecreeper.errors import UserError
from treecreeper.files import replacing
from treecreeper.parser.encoders.pretrained import Source

if TYPE_CHECKING:
    from torch import nn

Kind = Literal["romanised", "detector"]
TITLES: dict[Kind, str] = {"romanised": "model of Romanised text", "detector": "scrambling detector"}
Network = TypeVar("Network", bound="nn.Module")
# Begins the name of a tensor that holds the bytes of a file.
_FILE = "architecture/"


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except (SafetensorError, ValueError, KeyError, TypeError, RuntimeError, IsADirectoryError) as error:
        raise UserError(f"{path.name} is not an aid, or is damaged: {str(error)[:200]}") from None


def _header(path: Path) -> dict[str, str]:
    with safe_open(path, "numpy") as file:
        return file.metadata() or {}


def kind_of(path: Path) -> Kind:
    with _explaining(path):
        if (kind := _header(path).get("kind")) not in get_args(Kind):
            raise ValueError("it names no kind of aid")
    return cast(Kind, kind)


def save_aid(path: Path, kind: Kind, card: BaseModel, network: "nn.Module") -> None:
    """With all of its pretrained model, if it has one, so that it works without the hub."""
    import torch
    from safetensors.torch import save

    from treecreeper.parser.encoders.transformer import TransformerEncoder

    # Tied weights are written once.
    distinct = {value.data_ptr(): (name, value) for name, value in network.state_dict().items()}
    tensors = {name: value.to("cpu", torch.float16).contiguous() for name, value in distinct.values()}
    with tempfile.TemporaryDirectory() as folder:
        for part in network.modules():
            if isinstance(part, TransformerEncoder):
                part.save_architecture(Path(folder))
        for file in Path(folder).iterdir():
            tensors[_FILE + file.name] = torch.frombuffer(bytearray(file.read_bytes()), dtype=torch.uint8)
    with replacing(path) as draft:
        draft.write_bytes(save(tensors, {"kind": kind, "card": card.model_dump_json()}))


def load_aid(path: Path, kind: Kind, build: Callable[[str, Source | None], Network]) -> Network:
    """`build` makes the untrained network from the card's JSON and the architecture of its pretrained model."""
    from safetensors.torch import load_file

    if (found := kind_of(path)) != kind:
        raise UserError(f"{path.name} is a {TITLES[found]}, and not a {TITLES[kind]}.")
    with _explaining(path), tempfile.TemporaryDirectory() as folder:
        tensors = load_file(path)
        files = [name for name in tensors if name.startswith(_FILE)]
        for name in files:
            tensors.pop(name).numpy().tofile(Path(folder) / Path(name).name)
        network = build(_header(path)["card"], Source(folder, has_weights=False) if files else None)
        own = network.state_dict()
        by_address = {own[name].data_ptr(): value for name, value in tensors.items()}
        network.load_state_dict({name: by_address[value.data_ptr()] for name, value in own.items()})
    return network.eval()
