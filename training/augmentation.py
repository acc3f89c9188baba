"""Turns stored renders into training batches: flips, crops, occluders, and a random camera for each."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from training import examples
from training.scenes.world import ObjectClass
from training.sensor import BatchRandom, apply_lighting, apply_tone_curve, make_centered_coordinates, simulate_sensor
from vision.model.channels import INPUT_HEIGHT, INPUT_WIDTH, PADDING_LEVEL

ROWS_FLAG = 8
"""Added to a render's ObjectClass inside the hull of the board's rows."""
INPUT_SHAPE = (INPUT_HEIGHT, INPUT_WIDTH)
WINDOW_SHAPE = (192, 256)
"""A step's cost on a CPU follows its pixels, and a window around the pegs has most of what is hard."""
SENSOR_SCALES = (1, 0.66, 0.44)


class Batch(NamedTuple):
    images: Tensor
    labels: Tensor
    masks: Tensor
    """The targets of the encoder's MASKS channels."""
    occlusion: Tensor
    """1 where something other than the board and its pegs is in front."""


def _warp_renders(renders: Tensor, labels: Tensor, shape: tuple[int, int]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Returns light, object classes, the mask of pixels outside the render, and the moved labels."""
    random, (x, y) = BatchRandom(renders), make_centered_coordinates(shape, renders.device)
    angle = random.draw_normal(0.03) + random.draw_flag(0.1) * random.draw_normal(0.12)
    zoom = (random.draw_normal(0.04) - 0.01).exp()
    scale_x, scale_y = (zoom * (1 - 2 * random.draw_flag(0.5)) for _ in range(2))
    aspect, cosine, sine = random.draw_normal(0.025).exp(), angle.cos(), angle.sin()
    a, b, c, d = cosine * scale_x, -sine * scale_y, sine * scale_x * aspect, cosine * scale_y * aspect
    width, height = examples.RENDER_SIZE
    weights = labels[..., examples.FILLED, None] + 1e-3
    middles = ((labels[..., examples.HEAD] * weights).sum(1) / weights.sum(1)).T[..., None, None, None]
    center_x, center_y = (
        (middle + random.draw_normal(30)).clamp(side / 2 + 16, render_side - side / 2 - 16)
        + random.draw_uniform(-10, 10)
        for middle, side, render_side in zip(middles, shape[::-1], (width, height), strict=True)
    )
    source_x, source_y = a * x + b * y + center_x + 0.5, c * x + d * y + center_y + 0.5
    grid = torch.stack([source_x * (2 / width) - 1, source_y * (2 / height) - 1], -1)[:, 0]
    light = functional.grid_sample(renders[:, :3].float(), grid, padding_mode="border", align_corners=False)
    classes = functional.grid_sample(renders[:, 3:].float(), grid, mode="nearest", align_corners=False)

    point_end, determinant = examples.PITCH, a * d - b * c
    xs, ys = labels[:, None, :, 0:point_end:2] - center_x, labels[:, None, :, 1:point_end:2] - center_y
    moved_xs = (d * xs - b * ys) / determinant + (shape[1] - 1) / 2
    moved_ys = (a * ys - c * xs) / determinant + (shape[0] - 1) / 2
    points, pitches = torch.stack([moved_xs, moved_ys], -1)[:, 0].flatten(2), labels[..., point_end, None] / zoom[:, 0]
    labels = torch.cat([points, pitches, labels[..., point_end + 1 :]], -1)
    return light, classes, (grid.abs().amax(-1) > 1)[:, None], labels


def _draw_padding(light: Tensor) -> Tensor:
    """The part of a crop beyond the image's edges: up to four sides of a rotated rectangle."""
    random, (x, y) = BatchRandom(light), make_centered_coordinates(light.shape, light.device)
    angle = torch.where(random.draw_uniform() < 0.5, random.draw_uniform(0, 6.3), random.draw_normal(0.04))
    is_tight, is_outside = random.draw_flag(0.12), torch.zeros_like(light[:, :1], dtype=torch.bool)
    for side in range(4):
        cosine, sine = (angle + side * math.pi / 2).cos(), (angle + side * math.pi / 2).sin()
        extent = cosine.abs() * light.shape[3] / 2 + sine.abs() * light.shape[2] / 2
        fraction = torch.lerp(1 - random.draw_sometimes(0.12, 0, 0.6), random.draw_uniform(0.55, 1), is_tight)
        is_outside = is_outside | (x * cosine + y * sine > extent * fraction)
    return is_outside


def compose_batch(renders: Tensor, labels: Tensor, photos: Tensor, shape: tuple[int, int]) -> tuple[Batch, Tensor]:
    """Everything before the sensor. Returns the batch and its padding mask."""
    light, classes, is_padding, labels = _warp_renders(renders, labels, shape)
    random, (x, y) = BatchRandom(light), make_centered_coordinates(shape, light.device)
    x, y, angle = x - random.draw_normal(200), y - random.draw_normal(130), random.draw_uniform(0, 3.2)
    along = (x * angle.cos() + y * angle.sin()) / random.draw_uniform(40, 260)
    across = (y * angle.cos() - x * angle.sin()) / random.draw_uniform(18, 80)
    has_board = random.draw_flag(0.98)
    is_pasted = along**2 + across**2 < random.draw_flag(0.08) + 1e6 * (1 - has_board)
    light = torch.where(is_pasted, functional.interpolate(photos, shape, mode="bilinear"), light)
    is_padding = is_padding | _draw_padding(light)

    in_rows, classes = (classes >= ROWS_FLAG) & (has_board > 0), classes % ROWS_FLAG
    is_secret, is_hand, is_shield, is_clutter = (
        (classes == int(kind)) & ~is_pasted
        for kind in (ObjectClass.SECRET, ObjectClass.HAND, ObjectClass.SHIELD, ObjectClass.CLUTTER)
    )
    masks = torch.cat([in_rows, is_secret, is_hand, is_shield], 1) & ~is_padding
    occlusion = is_hand | is_shield | is_clutter | is_pasted | is_padding
    images = apply_tone_curve(apply_lighting(light, random), random)
    return Batch(images, labels * has_board[:, 0], masks.float(), occlusion.float()), is_padding


class Augmenter:
    def __init__(self, backgrounds: Tensor) -> None:
        self._photos = (backgrounds[: len(backgrounds) // 2].permute(0, 3, 1, 2) / 255) ** 2.2
        self.compose_batch = compose_batch

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def make_batch(self, renders: Tensor, labels: Tensor, shape: tuple[int, int]) -> Batch:
        count, device = len(renders), renders.device
        # Boards that are already small go to the sharpest sensor.
        pitches = labels[:, 20, examples.PITCH].clamp(8, 60)
        order = (pitches * (0.5 + torch.rand_like(pitches))).argsort(descending=False)
        photos = self._photos[torch.randint(len(self._photos), (count,), device=device)]
        batch, is_padding = self.compose_batch(renders[order], labels[order], photos, shape)
        splits = [count * 5 // 8, count * 7 // 8]
        groups = batch.images.tensor_split(splits), pitches[order].view(-1, 1, 1, 1).tensor_split(splits)
        parts = []
        for images, group_pitches, scale in zip(*groups, SENSOR_SCALES, strict=True):
            size = 16 * round(shape[0] * scale / 16), 16 * round(shape[1] * scale / 16)
            recorded = simulate_sensor(images, group_pitches, size, BatchRandom(images))
            parts.append(functional.interpolate(recorded, shape, mode="bilinear"))
        images = torch.cat(parts)
        return batch._replace(images=images.masked_fill(is_padding, PADDING_LEVEL))
