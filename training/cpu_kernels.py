"""Convolutions and matrix products in bfloat16, which double the speed of training on an Arm CPU that has it.

PyTorch's own bfloat16 backward passes are 40 times slower there, so each gradient is written as a forward operation.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class _MatrixProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor) -> Tensor:
        inputs, weight = inputs.bfloat16(), weight.bfloat16()
        context.save_for_backward(inputs, weight)
        return (inputs @ weight.T.contiguous()).float()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor]:
        (inputs, weight), gradient = context.saved_tensors, gradient.bfloat16().contiguous()
        input_gradient = (gradient @ weight).float() if context.needs_input_grad[0] else None
        return input_gradient, (gradient.T.contiguous() @ inputs).float()


def _convolve(inputs: Tensor, weight: Tensor) -> Tensor:
    return functional.conv2d(inputs, weight.contiguous(memory_format=torch.channels_last), padding=1).float()


class _Convolution(torch.autograd.Function):
    """3x3, with stride 1 and padding 1."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor) -> Tensor:
        inputs, weight = inputs.to(torch.bfloat16, memory_format=torch.channels_last), weight.bfloat16()
        context.save_for_backward(inputs, weight)
        return _convolve(inputs, weight)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        (inputs, weight), gradient = (
            context.saved_tensors,
            gradient.to(torch.bfloat16, memory_format=torch.channels_last),
        )
        # In the padded and flattened image, each of the nine taps is one shift.
        pixels = functional.pad(inputs.permute(0, 2, 3, 1), (0, 0, 1, 1, 1, 1)).flatten(0, 2)
        row_length = inputs.shape[3] + 2
        count = len(pixels) - 2 * row_length - 2
        planes = functional.pad(gradient.transpose(0, 1), (0, 2, 0, 2)).flatten(1)[:, :count].contiguous()
        taps = [planes @ pixels[y * row_length + x :][:count] for y in range(3) for x in range(3)]
        return _convolve(gradient, weight.transpose(0, 1).flip(2, 3)), torch.stack(taps, 2).view(weight.shape).float()


def _apply_linear(layer: nn.Module, inputs: Tensor) -> Tensor:
    outputs = _MatrixProduct.apply(inputs.flatten(0, -2), layer.weight.flatten(1)).unflatten(0, inputs.shape[:-1])
    return outputs if layer.bias is None else outputs + layer.bias


def _apply_convolution(layer: nn.Conv2d, inputs: Tensor) -> Tensor:
    if not layer.weight.requires_grad:
        return functional.conv2d(inputs.bfloat16(), layer.weight.bfloat16(), None, layer.stride, layer.padding).float()
    if layer.kernel_size == (3, 3) and layer.stride == (1, 1):
        return _Convolution.apply(inputs, layer.weight)
    if layer.kernel_size == layer.stride:
        cells = inputs.permute(0, 2, 3, 1).unfold(1, *layer.stride).unfold(2, *layer.stride).flatten(3)
        return _apply_linear(layer, cells).permute(0, 3, 1, 2)
    return nn.Conv2d.forward(layer, inputs)


def install_bfloat16_kernels(model: nn.Module) -> None:
    """The output heads stay in float32."""
    for name, layer in model.named_modules():
        if isinstance(layer, nn.Conv2d | nn.Linear) and "head" not in name:
            layer.forward = partial(_apply_convolution if isinstance(layer, nn.Conv2d) else _apply_linear, layer)
