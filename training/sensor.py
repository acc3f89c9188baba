"""What lighting, lenses, sensors and codecs do to a batch of renders."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from vision.channels import INPUT_HEIGHT, INPUT_WIDTH


class BatchRandom:
    """Draws one value per image, shaped to broadcast over (batch, channel, y, x)."""

    def __init__(self, images: Tensor) -> None:
        self._count, self._device = len(images), images.device

    def draw_uniform(self, low: float = 0.0, high: float = 1.0) -> Tensor:
        return low + (high - low) * torch.rand(self._count, 1, 1, 1, device=self._device)

    def draw_normal(self, sigma: float, channel_count: int = 1) -> Tensor:
        return torch.randn(self._count, channel_count, 1, 1, device=self._device) * sigma

    def draw_flag(self, probability: float) -> Tensor:
        return (self.draw_uniform() < probability).float()

    def draw_sometimes(self, probability: float, low: float, high: float) -> Tensor:
        """Uniform with this probability, else 0."""
        return self.draw_flag(probability) * self.draw_uniform(low, high)


def make_centered_coordinates(device: torch.device) -> tuple[Tensor, Tensor]:
    xs, ys = (torch.arange(side, device=device) - (side - 1) / 2 for side in (INPUT_WIDTH, INPUT_HEIGHT))
    return xs, ys[:, None]


def apply_lighting(light: Tensor, field: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """Exposure, color cast, uneven light by the smooth `field`, mains flicker, a shadow's edge and glare."""
    random = BatchRandom(light)
    warm = 1 - torch.arange(3.0, device=light.device).view(1, 3, 1, 1)
    warmth = random.draw_normal(0.11) + 0.03 + random.draw_sometimes(0.2, -0.35, 0.55)
    exposure = random.draw_normal(0.25) + random.draw_sometimes(0.2, -1.9, 0) + random.draw_sometimes(0.12, 0, 0.9)
    gain = torch.exp(warm * warmth + random.draw_normal(0.035, 3) + exposure)
    light = light * gain * torch.exp(field * (random.draw_sometimes(0.6, 0, 0.4) + warm * random.draw_normal(0.02)))
    bands = torch.sin(x * random.draw_normal(0.035) + y * random.draw_normal(0.035) + random.draw_uniform(0, 6.3))
    light = light * (1 + bands * random.draw_sometimes(0.11, 0.1, 0.36))
    x, y, angle = x - random.draw_normal(130), y - random.draw_normal(70), random.draw_uniform(0, 6.3)
    shadow = torch.sigmoid((x * angle.cos() + y * angle.sin()) / random.draw_uniform(1, 25)) * random.draw_flag(0.16)
    light = light * torch.exp(-shadow * (random.draw_uniform(0.3, 1.9) + warm * random.draw_normal(0.1)))
    glare = torch.exp(-((x / random.draw_uniform(12, 100)) ** 2) - (y / random.draw_uniform(12, 100)) ** 2)
    return light + glare * random.draw_sometimes(0.14, 0, 0.8) * gain * torch.exp(random.draw_normal(0.1, 3))


def apply_tone_curve(light: Tensor) -> Tensor:
    """From linear light to encoded values in [0, 1]."""
    random = BatchRandom(light)
    crosstalk = light.roll(1, 1) * random.draw_normal(0.015, 3)
    light = torch.lerp(light.mean(1, keepdim=True), light, random.draw_uniform(0.85, 1.12)) + crosstalk
    light = light.clamp(min=0) + random.draw_sometimes(0.25, 0, 0.03) * random.draw_uniform()
    light = torch.lerp(light, 1.15 * light / (1 + 0.3 * light), random.draw_flag(0.5)).clamp(1e-5, 1)
    image = light ** (random.draw_normal(0.15).exp() / 2.2)
    image = torch.lerp(image, image * image * (3 - 2 * image), random.draw_sometimes(0.65, -0.2, 0.7))
    image = torch.lerp(
        image.mean(1, keepdim=True), image, random.draw_uniform(0.8, 1.25) + random.draw_sometimes(0.15, 0, 0.35)
    )
    black_level = random.draw_normal(0.03)
    dimming = 1 - random.draw_sometimes(0.12, 0, 0.5)
    return (image * (1 - black_level) + black_level).clamp(0, 1) * dimming


def _simulate_jpeg(image: Tensor, strength: Tensor) -> Tensor:
    """Halves the chroma resolution and quantizes each 8x8 block's cosine coefficients."""
    n = torch.arange(8.0, device=image.device)
    basis = torch.cos((2 * n + 1) * n[:, None] * math.pi / 16) * (0.125 + 0.125 * (n > 0)).sqrt()[:, None]
    basis = (basis[:, None, :, None] * basis[None, :, None, :]).reshape(64, 64)
    steps = ((12 + 7 * (n + n[:, None])).flatten() / 255)[None, :, None, None] * strength + 1e-4

    def quantize_plane(plane: Tensor, step_scale: float) -> Tensor:
        coefficients = torch.einsum("oi,bihw->bohw", basis, functional.pixel_unshuffle(plane, 8))
        quantized = (coefficients / steps / step_scale).round() * steps * step_scale
        return functional.pixel_shuffle(torch.einsum("oi,bohw->bihw", basis, quantized), 8)

    red, green, blue = image.split(1, 1)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    chroma = torch.cat([quantize_plane(functional.avg_pool2d(plane - luma, 2), 2) for plane in (red, blue)], 1)
    luma, (red, blue) = (
        quantize_plane(luma, 1),
        functional.interpolate(chroma, scale_factor=2, mode="bilinear").split(1, 1),
    )
    return torch.cat([luma + red, luma - 0.509 * red - 0.194 * blue, luma + blue], 1)


def _apply_blur(image: Tensor, sigma: Tensor, random: BatchRandom) -> Tensor:
    """Gaussian, and sometimes elongated as by motion."""
    n = torch.arange(-3.0, 4, device=image.device)
    angle, stretch = random.draw_uniform(0, math.pi), 1 + random.draw_sometimes(0.2, 0, 1.8)
    u, v = n * angle.cos() + n[:, None] * angle.sin(), n[:, None] * angle.cos() - n * angle.sin()
    kernels = torch.exp(-0.5 * ((u / stretch) ** 2 + v**2) / sigma**2)
    kernels = (kernels / kernels.sum((2, 3), keepdim=True)).expand(-1, 3, -1, -1).reshape(-1, 1, 7, 7)
    planes = functional.pad(image.flatten(0, 1)[None], (3,) * 4, "replicate").contiguous()
    return functional.conv2d(planes, kernels, groups=len(kernels)).reshape(image.shape)


def simulate_sensor(image: Tensor, pitch: Tensor, size: tuple[int, int]) -> Tensor:
    """Through a lens, a sensor of `size` (height, width) and a codec, and back to the input size."""
    random, is_resized = BatchRandom(image), size != (INPUT_HEIGHT, INPUT_WIDTH)
    if is_resized:
        image = functional.interpolate(image, size, mode="bilinear", antialias=True)
    defocus = random.draw_sometimes(0.65, 0, 1) ** 2 + random.draw_sometimes(0.04, 0.5, 1.3)
    image = _apply_blur(image, 0.3 + defocus * (pitch * size[0] / INPUT_HEIGHT / 20).clamp(max=2), random)
    halo = functional.avg_pool2d(image, 5, 1, 2, count_include_pad=False)
    image = image + (image - halo) * random.draw_sometimes(0.4, 0, 1.4)
    noise = torch.randn_like(image)
    noise = noise * random.draw_uniform() + noise[:, :1] * random.draw_uniform()
    image = image + noise * random.draw_sometimes(0.5, 0, 1) ** 2.5 * 0.055
    compressed = _simulate_jpeg(image.clamp(0, 1), random.draw_uniform() ** 1.5)
    image = torch.lerp(image, compressed, random.draw_flag(0.6)).clamp(0, 1)
    return functional.interpolate(image, (INPUT_HEIGHT, INPUT_WIDTH), mode="bilinear") if is_resized else image
