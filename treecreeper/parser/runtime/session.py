"""Runs one exported graph with a model's weights."""

import os
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treecreeper.parser.runtime.quantisation import Weights

# Errors are raised, and need not be printed too.
_FATAL_ONLY = 4
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"


def _import_runtime() -> ModuleType:
    """Unless it is told otherwise as it is imported, ONNX Runtime reports on its use to Microsoft."""
    was_set = _NO_TELEMETRY in os.environ
    os.environ.setdefault(_NO_TELEMETRY, "1")
    try:
        import onnxruntime

        # For the builds on Windows that do not read the variable.
        onnxruntime.disable_telemetry_events()
    finally:
        if not was_set:
            del os.environ[_NO_TELEMETRY]
    runtime: ModuleType = onnxruntime
    return runtime


onnxruntime = _import_runtime()


class Graph:
    """Its inputs are named as torch names the weights. The others are given to each call."""

    def __init__(self, path: Path, weights: Weights, built_in: Weights | None = None) -> None:
        """`built_in` are those that the graph declares as constants, so that they are laid out for the processor."""
        options = onnxruntime.SessionOptions()
        # A small network gains nothing from threads.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        # Memory is planned for each shape of input, and few batches have the same.
        options.enable_mem_pattern = False
        self._constants = {name: onnxruntime.OrtValue.ortvalue_from_numpy(v) for name, v in (built_in or {}).items()}
        options.add_external_initializers(list(self._constants), list(self._constants.values()))
        self._session = onnxruntime.InferenceSession(
            path.read_bytes(),
            options,
            ["CPUExecutionProvider"],
            # The fused operator is three times as slow as its parts.
            disabled_optimizers=["SkipLayerNormFusion"],
        )
        self._weights = {
            given.name: weights[given.name] for given in self._session.get_inputs() if given.name in weights
        }

    def __call__(self, **inputs: NDArray[Any]) -> list[NDArray[np.float32]]:
        outputs: list[NDArray[np.float32]] = self._session.run(None, self._weights | inputs)
        return outputs
