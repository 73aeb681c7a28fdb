"""Writes the graphs, from the torch modules. After changing a network or the sizes of the recipe `fast`, run

python -m treecreeper.parser.runtime.export
"""

import io
import shutil
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.onnx.symbolic_opset9 import unused

from treecreeper.parser.card import BUNDLED, BUNDLED_UD, read_card
from treecreeper.parser.encoders.encoder import HashedEncoder
from treecreeper.parser.graph.heads import Views
from treecreeper.parser.graph.network import Network
from treecreeper.parser.recipe import HashedSettings, Recipe, load_recipe
from treecreeper.parser.runtime.quantisation import PINNED, Weights, quantised, under
from treecreeper.parser.runtime.sizes import GRAPHS, graphs_of
from treecreeper.parser.tokenizing.tokenizer import Tokenizer
from treecreeper.parser.vocabulary import Vocabulary

_OPSET = 17
_SENTENCES, _WORDS, _CHOICES = 2, 5, 3
# These have a row for each label, and models differ in their labels.
_LABEL_LAYERS = ("tokenizer.output.", "heads.relation_output.", "layer.")


def _operator(name: str, shape: list[int], inputs: Sequence[Tensor | None], **attributes: object) -> Tensor:
    """An operator that torch lacks. Tracing needs only the shape of its result for the example."""

    class Operator(torch.autograd.Function):
        @staticmethod
        def forward(_: object, *given: Tensor) -> Tensor:
            return torch.zeros(shape)

        @staticmethod
        def symbolic(graph: Any, *given: object) -> Any:
            values = iter(given)
            operands = [unused(graph) if each is None else next(values) for each in inputs]  # type: ignore[no-untyped-call]
            result = graph.op(name, *operands, **attributes)
            if "::" in name:
                # The exporter knows the types of standard operators only.
                result.setType(result.type().with_dtype(torch.float32).with_sizes([None] * len(shape)))
            return result

    given = [each for each in inputs if each is not None]
    result: Tensor = Operator.apply(*given)  # type: ignore[no-untyped-call]
    return result


class _Quantised(nn.Module):
    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.shapes = {name: value.shape for name, value in weights.items()}
        for name, value in weights.items():
            self.register_buffer(name, torch.from_numpy(value))

    def buffers_named(self, *names: str) -> list[Tensor]:
        return [self.get_buffer(name) for name in names]


class _QuantisedLSTM(_Quantised):
    """Unlike the LSTM that it stands in for, it has the words on the first axis, as ONNX does."""

    def forward(self, inputs: Tensor) -> tuple[Tensor]:
        reach, (directions, units, _) = self.get_buffer("reach"), self.shapes["from_state"]
        words, sentences, _ = inputs.shape
        extremes = torch.stack([reach, -reach]).expand(words, sentences, PINNED)
        operands = [
            torch.cat([inputs.clamp(-reach, reach), extremes], -1),
            *self.buffers_named("from_input", "from_state", "bias"),
            # Lengths, first states, first cells and peepholes.
            *[None] * 4,
            *self.buffers_named("from_input_scales", "from_input_zeros", "from_state_scales", "from_state_zeros"),
        ]
        shape, name = [_WORDS, directions, _SENTENCES, units], "com.microsoft::DynamicQuantizeLSTM"
        states = _operator(name, shape, operands, direction_s="bidirectional", hidden_size_i=units)
        own = states[..., : units - PINNED]
        return (own.transpose(1, 2).reshape(words, sentences, directions * (units - PINNED)),)


class _QuantisedLinear(_Quantised):
    def forward(self, inputs: Tensor) -> Tensor:
        weight, scales, zeros = self.buffers_named("weight", "weight_scales", "weight_zeros")
        bias, step = self.buffers_named("bias", "step")
        zero, (width, outputs) = torch.tensor(128, dtype=torch.uint8), self.shapes["weight"]
        rounded = _operator("QuantizeLinear", [_SENTENCES, _WORDS, width], [inputs, step, zero])
        operands = rounded, weight, step, scales, zero, zeros, bias
        return _operator("com.microsoft::MatMulIntegerToFloat", [_SENTENCES, _WORDS, outputs], operands)


class _Traced(nn.Module):
    def __init__(self, function: Callable[..., Any], modules: Mapping[str, nn.Module]) -> None:
        super().__init__()
        self.forward = function
        for name, module in modules.items():
            self.add_module(name, module)


def _export(
    path: Path,
    function: Callable[..., Any],
    inputs: Mapping[str, tuple[Tensor, list[int]]],
    modules: Mapping[str, nn.Module],
    built_in: Collection[str] = (),
) -> None:
    """`inputs` have an example, and the axes that vary. The weights become inputs too, but for those `built_in`."""
    traced, written = _Traced(function, modules).eval(), io.BytesIO()
    # The exporter would take weights that are equal for one and the same.
    for weight in traced.state_dict().values():
        weight.copy_(torch.rand(weight.shape) * 100)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            traced,
            tuple(example for example, _ in inputs.values()),
            written,  # type: ignore[arg-type]
            input_names=list(inputs),
            dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
            export_params=False,
            do_constant_folding=False,
            opset_version=_OPSET,
            dynamo=False,
        )
    model = onnx.load_from_string(written.getvalue())
    graph = model.graph
    for given in list(graph.input):
        kind = given.type.tensor_type
        if given.name.startswith(_LABEL_LAYERS):
            kind.shape.dim[0].dim_param = "labels"
        if given.name in built_in:
            graph.input.remove(given)
            constant = graph.initializer.add(name=given.name, data_type=kind.elem_type)
            constant.dims.extend(axis.dim_value for axis in kind.shape.dim)
            constant.data_location = onnx.TensorProto.EXTERNAL
            constant.external_data.add(key="location", value="given-on-loading")
    # These shapes are those of the example.
    del graph.value_info[:]
    for output in graph.output:
        output.type.tensor_type.ClearField("shape")
    path.write_bytes(model.SerializeToString())


def _export_tokenizer(recipe: Recipe, folder: Path) -> None:
    tokenizer = Tokenizer(recipe.tokenizer)
    inputs = {"units": (torch.zeros(_SENTENCES, _WORDS, recipe.tokenizer.embedding), [0, 1])}
    built_in = [f"tokenizer.lstm.{name}" for name in tokenizer.lstm.state_dict()]
    _export(folder / "tokenizer.onnx", tokenizer.read, inputs, {"tokenizer": tokenizer}, built_in)


def _export_parser(recipe: Recipe, folder: Path) -> None:
    assert isinstance(recipe.encoder, HashedSettings)
    assert recipe.heads
    encoder = HashedEncoder(recipe.encoder.model_copy(update={"rows": 1}))
    network = Network(encoder, recipe.heads, Vocabulary(deprel=["root", "dep"], upos=["X"]))
    heads = network.heads
    rounded = quantised({name: value.numpy() for name, value in network.state_dict().items()}, len(encoder.layers))
    for depth in range(len(encoder.layers)):
        encoder.layers[depth] = _QuantisedLSTM(under(f"encoder.layers.{depth}", rounded))
    heads.add_module("project", _QuantisedLinear(under("heads.project", rounded)))

    def read(words: Tensor) -> tuple[Tensor, ...]:
        views = heads(encoder.in_context(words, ()).transpose(0, 1))
        return heads.arcs(views, [_WORDS]), views.relation_dependent, views.relation_head, views.tag

    def relations(as_dependent: Tensor, as_head: Tensor, chosen: Tensor) -> Tensor:
        unread = torch.zeros(0)
        return heads.relations(Views(unread, unread, as_dependent, as_head, unread), chosen)

    words = torch.zeros(_WORDS, _SENTENCES, recipe.encoder.embedding)
    _export(folder / "encoder.onnx", read, {"words": (words, [0, 1])}, dict(network.named_children()), rounded)
    inputs = {
        name: (torch.zeros(_SENTENCES, _WORDS, recipe.heads.relation), [0, 1]) for name in ("as_dependent", "as_head")
    }
    inputs["heads"] = torch.zeros(_SENTENCES, _WORDS, _CHOICES, dtype=torch.int64), [0, 1, 2]
    _export(folder / "relations.onnx", relations, inputs, {"heads": heads})
    layer = heads.tag_outputs["upos"]
    _export(
        folder / "tags.onnx", layer.forward, {"words": (torch.zeros(_WORDS, recipe.heads.tag), [0])}, {"layer": layer}
    )


def export(recipe: Recipe, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    _export_tokenizer(recipe, folder)
    _export_parser(recipe, folder)


def main() -> None:
    recipes = load_recipe("fast"), read_card(BUNDLED).recipe, read_card(BUNDLED_UD).recipe
    shutil.rmtree(GRAPHS, ignore_errors=True)
    for folder, recipe in {graphs_of(recipe): recipe for recipe in recipes}.items():
        assert folder
        export(recipe, folder)
        print(folder)


if __name__ == "__main__":
    main()
