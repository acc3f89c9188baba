"""Writes networks as ONNX for `cv2.dnn`: `python -m training.export KIND WEIGHTS`."""

import io
from pathlib import Path

import click
import cv2
import numpy as np
import onnx
import torch
from onnx import numpy_helper
from safetensors.torch import load_file

from training.color_network import ColorNetwork
from training.color_samples import PIXEL_COUNT
from training.networks import PIXEL_LENGTH, SAMPLE_LENGTH, SHAPE_LENGTH
from training.verifier_network import Verifier
from training.weights import MODEL_DIRECTORY, load_model
from vision import channels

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
    for name, actual, expected in zip(
        output_names, exported.forward(output_names), network(*inputs.values()), strict=True
    ):
        if not (error := np.abs(actual - expected.numpy()).max() / float(expected.abs().max())) < MAX_EXPORT_ERROR:
            raise click.ClickException(f"Output {name} differs from PyTorch by {error:.3f}, over {MAX_EXPORT_ERROR}.")


def _export_transformer(network: torch.nn.Module, name: str, input_lengths: dict[str, int]) -> None:
    """Verified with another token count than it was traced with."""
    traced, verified = (
        {key: torch.rand(1, count, length) for key, length in input_lengths.items()} for count in (100, 77)
    )
    content = _export_network(network, name, traced, channels.CLASSIFIER_OUTPUTS)
    _verify_export(network, content, verified, channels.CLASSIFIER_OUTPUTS)


@click.command()
@click.argument("kind", type=click.Choice(["board", "verifier", "colors"]))
@click.argument("weights_path", type=click.Path(exists=True, path_type=Path))
def export_model(kind: str, weights_path: Path) -> None:
    """Exports WEIGHTS_PATH to vision/models, and checks OpenCV's outputs against PyTorch's."""
    if kind == "colors":
        network = ColorNetwork().eval().requires_grad_(False)
        network.load_state_dict(load_file(weights_path))
        _export_transformer(network, kind, dict(zip(channels.COLOR_INPUTS, (3 * PIXEL_COUNT, 2, 3), strict=True)))
        return
    if kind == "verifier":
        verifier = Verifier().eval().requires_grad_(False)
        verifier.load_state_dict(load_file(weights_path))
        traced, verified = ({"measures": torch.rand(count, channels.VERIFIER_INPUT_LENGTH)} for count in (100, 77))
        _verify_export(verifier, _export_network(verifier, kind, traced, ("logits",)), verified, ("logits",))
        return
    model = load_model(weights_path).eval().requires_grad_(False)
    image = {"image": torch.rand(1, 3, channels.INPUT_HEIGHT, channels.INPUT_WIDTH)}
    content = _export_network(model.encoder, "encoder", image, channels.ENCODER_OUTPUTS)
    _verify_export(model.encoder, content, image, channels.ENCODER_OUTPUTS)
    lengths = (SAMPLE_LENGTH, PIXEL_LENGTH, SHAPE_LENGTH, 2, 2, 3)
    _export_transformer(model.classifier, "classifier", dict(zip(channels.CLASSIFIER_INPUTS, lengths, strict=True)))


if __name__ == "__main__":
    export_model()
