"""Writes networks as ONNX for `cv2.dnn`: `python -m training.export NAME WEIGHTS`."""

import io
from pathlib import Path

import click
import cv2
import numpy as np
import onnx
import torch
from onnx import numpy_helper
from safetensors.torch import load_file

from training.networks import Locator
from training.slot_network import PIXEL_COUNT, SHAPE_LENGTH, SlotNetwork
from training.weights import MODEL_DIRECTORY
from vision.model import channels

MIN_HALVED_SIZE = 1000
"""Weights with more elements than this are stored as float16, which OpenCV widens on loading."""
MAX_EXPORT_ERROR = 0.02
"""Relative to the largest output."""


def _export_network(
    network: torch.nn.Module, name: str, inputs: dict[str, torch.Tensor], output_names: tuple[str, ...]
) -> bytes:
    buffer = io.BytesIO()
    names = {"input_names": list(inputs), "output_names": list(output_names)}
    # Without folding, the weights keep their names, and `training.weights` can load them again.
    options = {"dynamo": False, "opset_version": 17, "do_constant_folding": False}
    torch.onnx.export(network, tuple(inputs.values()), buffer, **options, **names)
    model = onnx.load_from_string(buffer.getvalue())
    for initializer in model.graph.initializer:
        if (values := numpy_helper.to_array(initializer)).size > MIN_HALVED_SIZE:
            initializer.CopyFrom(numpy_helper.from_array(values.astype(np.float16), initializer.name))
    content: bytes = model.SerializeToString()
    (MODEL_DIRECTORY / f"{name}.onnx").write_bytes(content)
    return content


def _verify_export(
    network: torch.nn.Module, content: bytes, inputs: dict[str, torch.Tensor], output_names: tuple[str, ...]
) -> None:
    exported = cv2.dnn.readNetFromONNX(np.frombuffer(content, np.uint8))
    for name, value in inputs.items():
        exported.setInput(value.numpy(), name)
    outputs = network(*inputs.values())
    expected_outputs = outputs if isinstance(outputs, tuple) else (outputs,)
    for name, actual, expected in zip(output_names, exported.forward(output_names), expected_outputs, strict=True):
        if not (error := np.abs(actual - expected.numpy()).max() / float(expected.abs().max())) < MAX_EXPORT_ERROR:
            raise click.ClickException(f"Output {name} differs from PyTorch by {error:.3f}, over {MAX_EXPORT_ERROR}.")


def _make_slot_inputs(count: int) -> dict[str, torch.Tensor]:
    side = channels.PATCH_SIDE
    shapes = (2 * count, 6, side, side), (count, 3 * PIXEL_COUNT), (count, 2), (count, 3), (count, SHAPE_LENGTH)
    return dict(zip(channels.SLOT_INPUTS, map(torch.rand, (*shapes, (1, 5, count, count))), strict=True))


@click.command()
@click.argument("name", type=click.Choice(["locator", "slots"]))
@click.argument("weights_path", type=click.Path(exists=True, path_type=Path))
def export_model(name: str, weights_path: Path) -> None:
    """Exports WEIGHTS_PATH to vision/models, and checks OpenCV's outputs against PyTorch's."""
    network = (SlotNetwork() if name == "slots" else Locator()).eval().requires_grad_(False)
    network.load_state_dict(load_file(weights_path))
    traced = verified = {"image": torch.rand(1, 3, channels.INPUT_HEIGHT, channels.INPUT_WIDTH)}
    output_names: tuple[str, ...] = ("maps",)
    if name == "slots":  # verified with another slot count than it was traced with
        traced, verified, output_names = _make_slot_inputs(100), _make_slot_inputs(77), channels.SLOT_OUTPUTS
    _verify_export(network, _export_network(network, name, traced, output_names), verified, output_names)


if __name__ == "__main__":
    export_model()
