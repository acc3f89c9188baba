"""The locator, which maps a crop to heatmaps, masks and fields, and the layers that the slot network shares."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from vision.model import channels

HEAD_WIDTH = 32
FINE_WIDTH, COARSE_WIDTH = 64, 96
"""Of the features at strides 4 and 8."""


def make_conv_block(input_width: int, output_width: int, kernel_size: int = 3, stride: int = 1) -> nn.Module:
    padding = (kernel_size - 1) // 2 if stride == 1 else 0
    convolution = nn.Conv2d(input_width, output_width, kernel_size, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(output_width), nn.ReLU(inplace=True))


def _normalize_heads(vectors: Tensor) -> Tensor:
    """Without QK normalization, Muon grows the attention logits until bfloat16 training diverges."""
    exact = vectors.float()
    return (1.5 * exact / ((exact * exact).mean(-1, keepdim=True) + 1e-4).sqrt()).to(vectors.dtype)


class TransformerBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.projection = nn.LayerNorm(width), nn.Linear(width, width)
        self.query, self.key, self.value = (nn.Linear(width, width) for _ in range(3))
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.width = width

    def forward(self, tokens: Tensor, mask: Tensor | None = None) -> Tensor:
        # The token count stays -1 in each reshape, so that the exported graph accepts any count.
        batch_size, normalized = int(tokens.shape[0]), self.norm(tokens)
        query, key, value = (
            layer(normalized).reshape(batch_size, -1, self.width // HEAD_WIDTH, HEAD_WIDTH).transpose(1, 2)
            for layer in (self.query, self.key, self.value)
        )
        query, key = _normalize_heads(query), _normalize_heads(key)
        if self.training:
            attended = functional.scaled_dot_product_attention(query, key, value, mask)
        else:
            scores = query @ key.transpose(2, 3) * HEAD_WIDTH**-0.5
            attended = (scores if mask is None else scores + mask).softmax(3) @ value
        tokens = tokens + self.projection(attended.transpose(1, 2).reshape(batch_size, -1, self.width))
        return tokens + self.mlp(tokens)


class Locator(nn.Module):
    """ResNet-18 stages 1 to 3, two global attention blocks, and a feature pyramid. Input sides are multiples of 32."""

    def __init__(self, context_width: int = 192) -> None:
        super().__init__()
        resnet = timm.create_model("resnet18")
        self.conv1, self.bn1 = resnet.conv1, resnet.bn1
        self.layer1, self.layer2, self.layer3 = resnet.layer1, resnet.layer2, resnet.layer3
        self.downsample = make_conv_block(256, context_width, 2, 2)
        self.positions = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(context_width, context_width, 5, padding=2, groups=context_width, bias=False),
                nn.BatchNorm2d(context_width),
            )
            for _ in range(2)
        )
        self.blocks = nn.ModuleList(TransformerBlock(context_width) for _ in range(2))
        widths = (128, COARSE_WIDTH, FINE_WIDTH)
        self.lateral, self.top_down = (
            nn.ModuleList(make_conv_block(*pair, 1) for pair in zip(input_widths, widths, strict=True))
            for input_widths in ((256, 128, 64), (context_width, *widths[:2]))
        )
        self.refine1, self.refine2 = (
            nn.ModuleList(make_conv_block(width, width) for width in widths) for _ in range(2)
        )
        self.pixel_skip = make_conv_block(3, FINE_WIDTH, 4, 4)
        # Uncentered features make the heads oscillate, since Adam moves all of their weights in one direction.
        self.output_norms = nn.ModuleList(nn.BatchNorm2d(width, affine=False) for width in widths)
        self.head = nn.Conv2d(FINE_WIDTH, channels.FIELDS.stop, 1)
        self.head.weight.data *= 0.2
        self.head.bias.data[channels.HEATMAPS] = -4
        self.context_head = nn.Conv2d(widths[0], channels.FIELDS.stop - channels.MASKS.start, 1, bias=False)
        self.context_head.weight.data *= 0.05

    def freeze_early_stages(self) -> None:
        """Keeps the weights up to stride 8, which saves their backward pass.

        It also keeps all batch statistics, since those of a window are not those of a whole crop.
        """
        for module in (self.conv1, self.bn1, self.layer1, self.layer2):
            module.requires_grad_(False)
        for module in self.modules():
            module.training = not isinstance(module, nn.BatchNorm2d)

    def forward(self, image: Tensor) -> Tensor:
        """`image` is RGB in [0, 1]. Returns the maps of `vision.model.channels`."""
        image = (image - channels.PADDING_LEVEL) / 0.225
        stride4 = self.layer1(functional.max_pool2d(functional.relu(self.bn1(self.conv1(image))), 3, 2, 1))
        stride8 = self.layer2(stride4)
        stride16 = self.layer3(stride8)
        x = self.downsample(stride16)
        for position, block in zip(self.positions, self.blocks, strict=True):
            x = x + position(x)
            x = block(x.flatten(2).transpose(1, 2)).transpose(1, 2).reshape(x.shape)
        levels = []
        for level, skip in enumerate((stride16, stride8, stride4)):
            x = self.top_down[level](x)
            with torch.autocast("cuda", enabled=False):  # autocast would upsample in float32
                x = functional.interpolate(x, scale_factor=2)
            x = self.lateral[level](skip) + x
            if skip is stride4:
                x = x + self.pixel_skip(image)
            x = x + self.refine1[level](x)
            x = x + self.refine2[level](x)
            levels.append(self.output_norms[level](x))
        # Masks and fields vary slowly, so the coarsest level contributes to them directly.
        maps, context = (
            self.head(levels[2]),
            functional.interpolate(self.context_head(levels[0]), scale_factor=4, mode="bilinear"),
        )
        return torch.cat([maps[:, channels.HEATMAPS], maps[:, channels.MASKS.start :] + context], 1)
