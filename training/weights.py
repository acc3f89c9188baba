"""Reads and writes checkpoints. A shipped ONNX file is one too, so that any run can continue from the release."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from safetensors.torch import load_file, save_file
from torch import Tensor

MODEL_DIRECTORY = Path(__file__).parent.parent / "vision" / "models"


def _load_shipped_weights(network: torch.nn.Module, name: str) -> None:
    initializers = onnx.load(MODEL_DIRECTORY / f"{name}.onnx").graph.initializer
    arrays = {initializer.name: numpy_helper.to_array(initializer) for initializer in initializers}
    # An export has every entry but the counters of batch normalization.
    keys = [key for key, value in network.state_dict().items() if value.is_floating_point()]
    network.load_state_dict({key: torch.from_numpy(arrays[key].astype(np.float32)) for key in keys})


def load_weights(network: torch.nn.Module, name: str, weights_path: Path | None) -> None:
    """`weights_path` holds an earlier run, or timm's ResNet-18 for the locator. None gives the shipped."""
    if weights_path is None:
        _load_shipped_weights(network, name)
    else:
        network.load_state_dict(weights := load_file(weights_path), strict="fc.weight" not in weights)


def save_weights(weights: dict[str, Tensor], output_path: Path) -> None:
    temporary_path = output_path.with_suffix(".tmp")
    save_file({name: value.half().contiguous() for name, value in weights.items()}, temporary_path)
    temporary_path.replace(output_path)
