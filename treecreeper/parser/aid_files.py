"""An aid is a small model beside the parser. It is one safetensors file, with its card in the header."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar, cast, get_args

from pydantic import BaseModel
from safetensors import SafetensorError, safe_open

from treecreeper.errors import UserError

if TYPE_CHECKING:
    from torch import nn

Kind = Literal["romanised", "detector"]
TITLES: dict[Kind, str] = {"romanised": "model of Romanised text", "detector": "scrambling detector"}
Network = TypeVar("Network", bound="nn.Module")


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except (SafetensorError, ValueError, KeyError, RuntimeError) as error:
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
    from safetensors.torch import save

    weights = {name: value.cpu().half() for name, value in network.state_dict().items()}
    draft = path.with_name(f"{path.name}.part")
    draft.write_bytes(save(weights, {"kind": kind, "card": card.model_dump_json()}))
    draft.replace(path)


def load_aid(path: Path, kind: Kind, build: Callable[[str], Network]) -> Network:
    """`build` makes the untrained network from the card's JSON."""
    from safetensors.torch import load_file

    if (found := kind_of(path)) != kind:
        raise UserError(f"{path.name} is a {TITLES[found]}, and not a {TITLES[kind]}.")
    with _explaining(path):
        network = build(_header(path)["card"])
        network.load_state_dict(load_file(path))
    return network.eval()
