"""What lighting, lenses, sensors and codecs do to a batch of renders."""

import math

import torch
from torch import Tensor
from torch.nn import functional


class BatchRandom:
    """Draws one value per image, shaped to broadcast over (batch, channel, y, x).

    With `shared_probability`, an image repeats the first one's value, as another frame of the same video does.
    """

    def __init__(self, images: Tensor, shared_probability: float = 0) -> None:
        self._count, self._device, self._shared_probability = len(images), images.device, shared_probability

    def _share_values(self, values: Tensor) -> Tensor:
        is_shared = torch.rand_like(values[:, :1]) < self._shared_probability
        return torch.where(is_shared, values[:1], values)[..., None, None]

    def draw_uniform(self, low: float = 0.0, high: float = 1.0) -> Tensor:
        return low + (high - low) * self._share_values(torch.rand(self._count, 1, device=self._device))

    def draw_normal(self, sigma: float, channel_count: int = 1) -> Tensor:
        return self._share_values(torch.randn(self._count, channel_count, device=self._device)) * sigma

    def draw_flag(self, probability: float) -> Tensor:
        return (self.draw_uniform() < probability).float()

    def draw_sometimes(self, probability: float, low: float, high: float) -> Tensor:
        """Uniform with this probability, else 0."""
        return self.draw_flag(probability) * self.draw_uniform(low, high)


def make_centered_coordinates(shape: tuple[int, ...], device: torch.device) -> tuple[Tensor, Tensor]:
    ys, xs = (torch.arange(side, device=device) - (side - 1) / 2 for side in shape[-2:])
    return xs, ys[:, None]


def apply_lighting(light: Tensor, random: BatchRandom) -> Tensor:
    """Exposure, color cast, uneven light, mains flicker, a shadow's edge and glare."""
    x, y = make_centered_coordinates(light.shape, light.device)
    field = sum(
        torch.sin(x * random.draw_normal(0.008) + y * random.draw_normal(0.008) + random.draw_uniform(0, 6.3))
        for _ in range(2)
    )
    warm = 1 - torch.arange(3.0, device=light.device).view(1, 3, 1, 1)
    warmth = random.draw_normal(0.11) + 0.03 + random.draw_sometimes(0.2, -0.35, 0.55)
    warmth = warmth + random.draw_sometimes(0.04, 0.3, 0.8)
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


def apply_tone_curve(light: Tensor, random: BatchRandom) -> Tensor:
    """From linear light to encoded values in [0, 1]."""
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


def simulate_sensor(image: Tensor, pitch: Tensor, size: tuple[int, int], random: BatchRandom) -> Tensor:
    """Through a lens, a sensor of `size` (height, width) and a codec. Both sides of `size` are multiples of 16."""
    pitch = pitch * size[0] / image.shape[2]
    if size != image.shape[2:]:
        image = functional.interpolate(image, size, mode="bilinear", antialias=True)
    defocus = random.draw_sometimes(0.65, 0, 1) ** 2 + random.draw_sometimes(0.04, 0.5, 1.3)
    image = _apply_blur(image, 0.3 + defocus * (pitch / 20).clamp(max=2), random)
    halo = _apply_blur(image, torch.full_like(defocus, 1.4), random)
    image = image + (image - halo) * random.draw_sometimes(0.4, 0, 1.4)
    noise = torch.randn_like(image)
    noise = noise * random.draw_uniform() + noise[:, :1] * random.draw_uniform()
    image = image + noise * random.draw_sometimes(0.5, 0, 1) ** 2.5 * 0.055
    # Video codecs smear color further than brightness.
    smear = halo - image
    image = image + (smear - smear.mean(1, keepdim=True)) * random.draw_sometimes(0.25, 0.3, 1)
    compressed = _simulate_jpeg(image.clamp(0, 1), random.draw_uniform() ** 1.5 + random.draw_sometimes(0.06, 0, 1))
    return torch.lerp(image, compressed, random.draw_flag(0.6)).clamp(0, 1)
