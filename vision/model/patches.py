"""Runs the slot network, which sees a patch at each slot's hole and head, and the same patches in an earlier image."""

from dataclasses import dataclass, fields
from typing import Self

import cv2
import numpy as np

from vision.geometry import create_scaling, measure_distances
from vision.model import channels
from vision.model.channels import PATCH_SIDE
from vision.types import BgrImage, Floats, Indices, Points, Tensor

PATCH_PITCHES = np.array([1.35, 0.85, 1.35])
"""The side of a patch, by slot kind."""
MAX_SOURCE_PITCH = 40
"""In pixels. A larger image is halved until it is below this, which is still finer than a patch."""

_LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) / 255 + 0.04)
_PATCH_GRID = (np.mgrid[:PATCH_SIDE, :PATCH_SIDE][::-1].reshape(2, -1).T + 0.5) / PATCH_SIDE - 0.5


@dataclass(frozen=True, slots=True, eq=False)
class SlotPoints:
    """In image pixels. The first axis is the slot."""

    holes: Points
    heads: Points
    """Where a peg's head is or would be. The hole of a secret's peg is at its head."""
    pitches: Floats
    kinds: Indices
    rows: Indices
    columns: Indices

    def select_slots(self, indices: Indices) -> Self:
        return type(self)(*(getattr(self, field.name)[indices] for field in fields(self)))

    def get_patch_axes(self, *, is_mirrored: bool) -> Floats:
        """Rows: the image directions of a patch's x and y. Pegs stand upright in it."""
        down = (self.holes - self.heads).sum(axis=0) + np.array([0, 1e-6])
        x, y = down / np.linalg.norm(down)
        return np.array([(-y, x) if is_mirrored else (y, -x), (x, y)])


class PatchSource:
    """The part of an image around some slots, smoothed so that patches of either size do not alias."""

    def __init__(self, image: BgrImage, points: SlotPoints) -> None:
        pitch, size = float(np.median(points.pitches)), np.array(image.shape[1::-1])
        factor = 2 ** max(0, int(np.ceil(np.log2(pitch / MAX_SOURCE_PITCH))))
        corners, margin = np.vstack([points.holes, points.heads]), 2 * points.pitches.max()
        start = np.clip((corners.min(axis=0) - margin) // factor, 0, size // factor - 1).astype(int)
        stop = np.clip((corners.max(axis=0) + margin) // factor, start + 1, size // factor).astype(int)
        (left, top), (right, bottom) = start * factor, stop * factor
        region = image[top:bottom, left:right]
        for _ in range(factor.bit_length() - 1):
            region = np.asarray(cv2.resize(region, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
        self._transform = create_scaling(1 / factor) @ np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]])
        sigmas = 0.35 * PATCH_PITCHES[:2] * pitch / factor / PATCH_SIDE
        self._levels = [cv2.cvtColor(cv2.GaussianBlur(region, (5, 5), sigma), cv2.COLOR_BGR2RGB) for sigma in sigmas]

    def sample_patches(self, coordinates: Points, kinds: Indices, motion: Floats) -> BgrImage:
        """RGB at (slot, pixel, xy) `coordinates`, which the homography `motion` takes to this image."""
        pixels = cv2.perspectiveTransform(coordinates, self._transform @ motion)
        patches, padding = np.zeros((*pixels.shape[:2], 3), np.uint8), (round(255 * channels.PADDING_LEVEL),) * 3
        for level, is_kind in zip(self._levels, (kinds != channels.KEY, kinds == channels.KEY), strict=True):
            if is_kind.any():
                patches[is_kind] = cv2.remap(level, pixels[is_kind], None, cv2.INTER_LINEAR, borderValue=padding)  # type: ignore[call-overload]
        return patches


@dataclass(frozen=True, slots=True, eq=False)
class Reference:
    """An earlier image of the same board."""

    source: PatchSource
    motion: Floats
    """The homography from the current image to the earlier one."""
    empty_rows: Indices
    """Only these are compared."""


def _convert_to_logs(patches: BgrImage) -> Tensor:
    """(slot, hole or head, y, x, RGB), without the exposure and color cast that all holes share."""
    logs = _LOG_LEVELS[patches]
    return np.asarray(logs - np.median(logs[:, 0, ::3, ::3].reshape(-1, 3), axis=0))


def build_slot_inputs(
    source: PatchSource, points: SlotPoints, axes: Floats, reference: Reference | None
) -> dict[str, Tensor]:
    """Named as `channels.SLOT_INPUTS`."""
    count, pitches, kinds = len(points.kinds), points.pitches[:, None], points.kinds
    grids = (pitches * PATCH_PITCHES[kinds, None])[:, None, None] * (_PATCH_GRID @ axes)
    coordinates = (
        (np.stack([points.holes, points.heads], 1)[:, :, None] + grids).astype(np.float32).reshape(count, -1, 2)
    )
    shape = count, 2, PATCH_SIDE, PATCH_SIDE, 3
    patches = source.sample_patches(coordinates, kinds, np.eye(3)).reshape(shape)
    logs, differences = _convert_to_logs(patches), np.zeros(shape, np.float32)
    has_reference = np.isin(points.rows, reference.empty_rows if reference else ())
    if reference:
        earlier = reference.source.sample_patches(coordinates, kinds, reference.motion).reshape(shape)
        differences[has_reference] = (logs - _convert_to_logs(earlier))[has_reference]
    # Sorting makes a color independent of where its highlight is.
    head_pixels, deck_pixels = patches[:, 1, 6:10, 6:10], patches[:, 0, 2::11, 2::11]
    pixels = np.hstack([np.sort(part.reshape(count, -1, 3), axis=1) for part in (head_pixels, deck_pixels)])
    distances = measure_distances(points.holes, points.holes) / pitches
    spacings = np.partition(distances, 1, axis=1)[:, 1:2].clip(0.1, 2)
    leans = (points.heads - points.holes) @ axes.T / pitches
    # Of the five attention heads, one is drawn to a slot's neighbors, and one to its row.
    biases = np.zeros((1, 5, count, count), np.float32)
    biases[0, -2:] = -2 * distances, -6 * (points.rows[:, None] != points.rows)
    values = (
        np.concatenate([logs, 2 * differences], axis=-1).reshape(-1, PATCH_SIDE, PATCH_SIDE, 6).transpose(0, 3, 1, 2),
        pixels.reshape(count, -1) / 255,
        (points.holes - points.holes.mean(axis=0)) @ axes.T / np.median(pitches),
        np.eye(3)[kinds],
        np.column_stack([2 * leans, np.log(spacings), np.log(pitches.clip(5, 30) / 20), has_reference]),
        biases,
    )
    return {name: np.asarray(value, np.float32) for name, value in zip(channels.SLOT_INPUTS, values, strict=True)}
