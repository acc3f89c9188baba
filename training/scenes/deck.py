"""The texture of the board's top: color, relief, and a mask that cuts out the holes."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from training.scenes import meshes, plastics, textures
from training.scenes.meshes import Array
from training.scenes.pegs import HoleShape
from training.scenes.style import Style
from training.scenes.textures import Texture

TEXELS_PER_PITCH = 40
"""Equals TEXELS in tracer.cu."""
TEXTURE_MARGIN = 0.1
SUBPIXEL_BITS = 4

type UInt8Array = NDArray[np.uint8]


class _Canvas:
    """An antialiased mask over the deck, drawn in board coordinates."""

    def __init__(self, style: Style) -> None:
        self.origin = style.bounds[0] - TEXTURE_MARGIN
        width, height = ((style.bounds[1] + TEXTURE_MARGIN - self.origin) * TEXELS_PER_PITCH).astype(int)
        self.mask = np.zeros((height, width), np.uint8)

    def to_texels(self, points: ArrayLike) -> Array:
        return np.asarray((np.asarray(points) - self.origin) * TEXELS_PER_PITCH)

    def _to_fixed_point(self, points: ArrayLike) -> NDArray[np.int32]:
        return np.asarray(np.round(self.to_texels(points) * 2**SUBPIXEL_BITS), np.int32)

    def draw_ellipses(self, centers: Array, radii: ArrayLike, thickness: int, value: int = 255) -> None:
        axes = (np.broadcast_to(radii, 2) * TEXELS_PER_PITCH * 2**SUBPIXEL_BITS).astype(int).tolist()
        for center in self._to_fixed_point(centers.reshape(-1, 2)).tolist():
            cv2.ellipse(self.mask, center, axes, 0, 0, 360, (value,), thickness, cv2.LINE_AA, SUBPIXEL_BITS)

    def draw_frame(self, points: Array, margin: ArrayLike, corner_radius: float, thickness: int) -> None:
        """A rounded rectangle around `points`, filled if `thickness` is negative."""
        offset = np.asarray(margin)
        outline = meshes.make_rounded_outline(points.min(0) - offset, points.max(0) + offset, corner_radius)
        polygons = [self._to_fixed_point(outline)]
        if thickness < 0:
            cv2.fillPoly(self.mask, polygons, (255,), cv2.LINE_AA, SUBPIXEL_BITS)
        else:
            cv2.polylines(self.mask, polygons, True, (255,), thickness, cv2.LINE_AA, SUBPIXEL_BITS)


def _draw_ornament(rng: Generator, style: Style) -> Texture:
    """The coverage of rings, frames, panels, lines and numbers around the holes."""
    canvas, thickness, half_row = _Canvas(style), int(rng.integers(1, 5)), style.row_pitch / 2
    (left, bottom), (right, _) = style.play_area
    if rng.random() < 0.15:  # an outline that winds around the holes
        radius = rng.uniform(0.45, 0.62)
        canvas.draw_ellipses(style.code_holes, (radius, min(radius, style.row_pitch * 0.46)), -1)
        canvas.mask[:] = cv2.morphologyEx(canvas.mask, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
        canvas.draw_ellipses(style.code_holes, rng.uniform(style.code_hole.rim + 0.03, 0.62), thickness)
    if rng.random() < 0.2:
        canvas.draw_ellipses(style.key_holes, style.key_spacing * 0.45, 1)
    code_frame, key_frame = rng.choice([0, thickness, -1], 2, p=[0.62, 0.3, 0.08]).tolist()
    has_lines, has_numbers = rng.random(2) < 0.3
    corner_radius, frame_height = rng.choice([0.02, 0.2, 0.6]), half_row * rng.uniform(0.75, 1)
    number_x = rng.choice([-0.85, style.hole_count - 0.5, left + 0.1])
    for row, (codes, keys) in enumerate(zip(style.code_holes, style.key_holes, strict=True)):
        y = codes[0, 1]
        if code_frame:
            canvas.draw_frame(codes, (0.5, frame_height), corner_radius, code_frame)
        if key_frame and len(keys):
            margin = (style.key_spacing * 0.6, frame_height - np.ptp(keys[:, 1]) / 2)
            canvas.draw_frame(keys, margin, corner_radius, key_frame)
        if has_lines:
            canvas.draw_frame(np.array([(left, y + half_row), (right, y + half_row)]), 0.002, 0, thickness)
        if has_numbers:
            textures.draw_text(rng, canvas.mask, tuple(canvas.to_texels((number_x, y + 0.15))), 13, str(row + 1))
    for y in (bottom + 0.45, style.secret_holes[0, 1] - 0.8):
        if rng.random() < 0.4:
            origin = canvas.to_texels((rng.uniform(left, 1), y))
            textures.draw_text(rng, canvas.mask, tuple(origin), rng.uniform(10, 26))
    return np.asarray(cv2.GaussianBlur(canvas.mask.astype(np.float32) / 255, (0, 0), rng.uniform(0.6, 1.4)), np.float32)


def draw_deck_texture(
    rng: Generator,
    style: Style,
    drilled: Sequence[tuple[Array, HoleShape]],
    corner_radius: float,
    backgrounds: UInt8Array,
) -> UInt8Array:
    """Five channels: the square root of linear RGB, height, and 255 where the deck is solid."""
    ornament, solid = _draw_ornament(rng, style), _Canvas(style)
    height, width = ornament.shape
    finish = str(rng.choice(["plain", "wood", "marbled"], p=[0.55, 0.3, 0.15]))
    color = textures.draw_grain(rng, (height, width), finish) * style.body_color.astype(np.float32)
    if rng.random() < 0.2:  # wear, dust and stains
        stain = cv2.resize(backgrounds[rng.integers(len(backgrounds))][..., 1], (width, height)).astype(np.float32)
        color *= np.exp((stain / 128 - 1) * rng.uniform(0.05, 0.35))[..., None]
    if rng.random() < 0.12:
        start, end = np.sort(rng.integers(0, width, 2))
        color[:, start:end] = plastics.draw_body_color(rng)
    is_printed = rng.random() < (0.7 if finish == "wood" else 0.15)
    ink = (
        plastics.draw_any_color(rng) * rng.choice([0.1, 1]) if is_printed else style.body_color * rng.uniform(0.55, 1.1)
    )
    color += (ink.astype(np.float32) - color) * ornament[..., None]
    (x0, y0), (x1, y1) = solid.to_texels(style.play_area).astype(int)
    for margin in (color[:, :x0], color[:, x1:], color[:y0], color[y1:]):
        if min(margin.shape[:2]) > 20 and rng.random() < 0.6:  # a lid or sticker
            margin[:] = plastics.draw_any_color(rng) if rng.random() < 0.6 else style.body_color
            margin[:] = textures.draw_print(rng, margin, 8) if rng.random() < 0.7 else margin
    relief = ornament * np.float32(0 if is_printed else rng.choice([-1, 1]) * rng.uniform(0.02, 0.08))
    if rng.random() < 0.25:
        relief += textures.draw_noise(rng, (height, width), 2, 2) * rng.uniform(0.001, 0.004)
    solid.draw_frame(style.bounds, 0.02, corner_radius, -1)
    for centers, hole in drilled:
        solid.draw_ellipses(centers, hole.rim, -1, 0)
    layers = np.dstack([np.sqrt(np.clip(color, 0, 0.95)), np.clip(relief * 5 + 0.5, 0, 1)])
    return np.ascontiguousarray(np.dstack([cv2.convertScaleAbs(layers, alpha=255), solid.mask]))
