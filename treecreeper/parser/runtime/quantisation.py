"""Turns the weights of torch's large layers into the 8-bit ones that the exported graphs take.

Two things are arranged so that a post gets the same tree in any batch and on any processor:

- ONNX Runtime rounds an LSTM's inputs and states to steps that it takes from the extremes of the whole batch. So each
  gets two extra columns, which always hold the extremes and which no other unit reads.
- Without VNNI, x86 adds each two neighbouring products in 16 bits. So no two neighbouring weights add up past 128.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = Mapping[str, NDArray[Any]]
PINNED = 2
# Inputs come from a layer norm, and are clipped at this many standard deviations.
_DEVIATIONS = 4
# From torch's order of gates (input, forget, cell, output) to ONNX's (input, output, forget, cell).
_GATES = [0, 3, 1, 2]
# With every gate open, a cell grows by 1 or by -1 at each step, and no other cell can keep up.
_PINNED_BIASES = 50 * np.array([[1, 1], [1, 1], [1, 1], [1, -1]], np.float32)
_DIRECTIONS = ("l0", "l0_reverse")


def _in_bytes(name: str, weights: NDArray[np.float32]) -> Weights:
    """[..., inputs, outputs], with a scale for each output."""
    pairs = weights[..., 0:-1:2, :] + weights[..., 1::2, :]
    largest = np.maximum(np.abs(weights).max(-2), np.abs(pairs).max(-2))
    scales = largest.clip(min=1e-8) / np.float32(127)
    return {
        name: np.ascontiguousarray(np.rint(weights / scales[..., None, :]), np.int8),
        f"{name}_scales": scales,
        f"{name}_zeros": np.zeros(scales.shape, np.int8),
    }


def _reach(norm: Weights) -> NDArray[np.float32]:
    return np.asarray((np.abs(norm["bias"]) + _DEVIATIONS * np.abs(norm["weight"])).max(), np.float32)


def _by_gate(lstm: Weights, kind: str) -> NDArray[np.float32]:
    """[directions, gates, units, ...]"""
    both = np.stack([lstm[f"{kind}_{direction}"] for direction in _DIRECTIONS])
    return both.reshape(len(both), len(_GATES), -1, *both.shape[2:])[:, _GATES]


def _lstm_matrices(lstm: Weights, kind: str) -> NDArray[np.float32]:
    """[directions, inputs, gates * units]"""
    padded = np.pad(_by_gate(lstm, kind), ((0, 0), (0, 0), (0, PINNED), (0, PINNED)))
    return padded.reshape(len(padded), -1, padded.shape[-1]).swapaxes(1, 2)


def _lstm(lstm: Weights, norm: Weights) -> Weights:
    biases = np.pad(_by_gate(lstm, "bias_ih") + _by_gate(lstm, "bias_hh"), ((0, 0), (0, 0), (0, PINNED)))
    biases[..., -PINNED:] = _PINNED_BIASES
    biases = biases.reshape(len(biases), -1)
    return {
        **_in_bytes("from_input", _lstm_matrices(lstm, "weight_ih")),
        **_in_bytes("from_state", _lstm_matrices(lstm, "weight_hh")),
        "bias": np.concatenate([biases, np.zeros_like(biases)], 1),
        "reach": _reach(norm),
    }


def _linear(linear: Weights, norm: Weights) -> Weights:
    return {**_in_bytes("weight", linear["weight"].T), "bias": linear["bias"], "step": np.asarray(_reach(norm) / 127)}


def under(prefix: str, weights: Weights) -> Weights:
    """One module's weights, by the names that it has for them."""
    return {name.removeprefix(f"{prefix}."): value for name, value in weights.items() if name.startswith(f"{prefix}.")}


def quantised(network: Weights, depth: int) -> Weights:
    """For the LSTMs of a `Network` and the projection above them, which hold nine tenths of its work."""
    layers = [*((f"encoder.layers.{i}", _lstm) for i in range(depth)), ("heads.project", _linear)]
    return {
        f"{layer}.{name}": value
        for i, (layer, convert) in enumerate(layers)
        for name, value in convert(under(layer, network), under(f"encoder.norms.{i}", network)).items()
    }
