"""Turns a rendered scene into inputs of the slot network: under a new light and camera, with errors like the fit's."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray

from training import examples
from training.scenes.meshes import Array
from training.sensor import BatchRandom, apply_lighting, apply_tone_curve, simulate_sensor
from training.slot_scenes import MAX_LIGHT
from vision.geometry import is_inside, measure_distances
from vision.model import channels
from vision.model.patches import PatchSource, Reference, SlotPoints
from vision.types import BgrImage, BoolArray

MAX_HIT_SPACINGS, MIN_MISS_SPACINGS = 0.22, 0.38
"""From a point to the nearest hole of its kind. Between the two, it is not labelled as a hole or as none."""
SECRET_ROW = 99
EMPTY_BOARD_PROBABILITY = 0.35
"""Every game begins with one, and without a peg to compare them with, bright holes pass for pegs."""
SHARP_PROBABILITY = 0.35
"""Most photos have far more pixels than a render, and so are free of blur at its size."""

_LIGHTS = (MAX_LIGHT * (np.arange(256) / 255) ** 3).astype(np.float32)


@dataclass(frozen=True, slots=True)
class SlotSample:
    source: PatchSource
    reference: Reference | None
    covered: NDArray[np.uint8]
    """1 where a hand, another object or the image's edge hides the board."""
    labels: Array
    points: SlotPoints
    axes: Array
    is_decoy: bool
    """The points are not this board's slots."""
    is_coarse: bool
    """The points are as the locator gives them, before any refinement."""

    def find_holes(self) -> tuple[BoolArray, BoolArray]:
        """Whether each point is at a hole of its kind, and whether that is clear."""
        labels, exists = self.labels, self.labels[:, examples.EXISTS] > 0
        distances = measure_distances(self.points.holes, labels[:, examples.HOLE])
        is_candidate = exists & (self.points.kinds[:, None] == labels[:, examples.KIND])
        spacings = np.partition(measure_distances(*[labels[:, examples.HOLE]] * 2), 1, axis=1)[:, 1].clip(1)
        nearest = np.where(is_candidate, distances / spacings, np.inf).min(axis=1)
        if not self.is_decoy:
            return exists, (nearest < MAX_HIT_SPACINGS) | ~exists
        return nearest < MAX_HIT_SPACINGS, (nearest < MAX_HIT_SPACINGS) | (nearest > MIN_MISS_SPACINGS)

    def find_covered(self) -> BoolArray:
        is_peg = (self.labels[:, examples.FILLED, None] > 0) & (not self.is_decoy)
        points, size = np.where(is_peg, self.labels[:, examples.HEAD], self.points.holes), self.covered.shape[::-1]
        x, y = points.round().clip(0, np.array(size) - 1).astype(int).T
        return np.asarray((self.covered[y, x] > 0) | ~is_inside(points, (size[0], size[1])))


def _photograph_scene(rng: Generator, path: Path) -> tuple[BgrImage, NDArray[np.uint8], Array]:
    """The scene's images, their covered pixels and their labels."""
    with np.load(path) as scene:
        renders, labels = scene["images"], scene["labels"].astype(float)
    light, pitch = (
        torch.from_numpy(_LIGHTS[renders[..., :3]]).permute(0, 3, 1, 2),
        np.median(labels[..., examples.PITCH]),
    )
    random, (height, width) = BatchRandom(light, rng.choice([0.7, 0.95])), light.shape[2:]
    encoded = apply_tone_curve(apply_lighting(light.contiguous(), random), random)
    if rng.random() < SHARP_PROBABILITY:
        encoded = (encoded + torch.randn_like(encoded) * rng.uniform(0, 0.012)).clamp(0, 1)
    else:
        scales = np.exp(rng.normal(0, 0.03 + 0.17 * (rng.random() < 0.06), 2))  # seldom a wrong aspect ratio
        scales *= max(12 / pitch, rng.uniform(0.5, 1)) if rng.random() < 0.3 else 1.15
        width, height = (16 * np.maximum(2, (scales * (width, height) / 16).round())).astype(int).tolist()
        encoded = simulate_sensor(encoded, torch.tensor(float(pitch)), (height, width), random)
    images = np.ascontiguousarray((encoded.flip(1) * 255).round().byte().permute(0, 2, 3, 1).numpy())
    covered = np.array([cv2.resize(render[..., 3], (width, height)) for render in renders])
    scales = np.array([width, height]) / light.shape[:1:-1]
    labels[..., : examples.PITCH] = (labels[..., : examples.PITCH] + 0.5) * np.tile(scales, examples.PITCH // 2) - 0.5
    labels[..., examples.PITCH] *= np.sqrt(scales.prod())
    if rng.random() < 0.12:  # the image's edge
        y, x = np.indices((height, width)) / np.array([height, width])[:, None, None] - 0.5
        angle = rng.uniform(0, 6.3) if rng.random() < 0.5 else rng.integers(4) * np.pi / 2
        is_outside = x * np.cos(angle) + y * np.sin(angle) > rng.uniform(0.1, 0.45)
        images[:, is_outside], covered[:, is_outside] = round(255 * channels.PADDING_LEVEL), 1
    return images, covered, labels


def _draw_points(rng: Generator, labels: Array, *, is_coarse: bool, is_decoy: bool) -> SlotPoints:
    holes, pitches = labels[:, examples.HOLE], labels[:, examples.PITCH, None]
    kinds, rows, columns = labels[:, [examples.KIND, examples.ROW, examples.COLUMN]].astype(np.intp).T
    basis = np.column_stack([np.ones(len(holes)), (holes - holes.mean(axis=0)) / (4 * np.median(pitches))])
    leans, is_key = np.zeros_like(holes), (kinds == channels.KEY)[:, None]
    for is_kind in (kinds == channels.CODE, kinds == channels.KEY):
        # The fit is smooth, and so does not follow the tilt of single pegs.
        coefficients = np.linalg.lstsq(basis[is_kind], (labels[:, examples.HEAD] - holes)[is_kind])[0]
        factor = np.exp(rng.normal(-0.08, rng.choice([0.15, 0.35]))) if is_coarse else rng.normal(1, 0.03)
        errors = basis[is_kind] @ (rng.normal(0, 0.055 if is_coarse else 0.015, (3, 2)) * [[1], [0.6], [0.6]])
        leans[is_kind] = basis[is_kind] @ coefficients * factor + errors * pitches[is_kind]
    sigma = rng.uniform(0.01, 0.075) if is_coarse else 0.012
    errors = basis @ rng.normal(0, sigma, (3, 2)) + is_key * rng.normal(0, 0.6 * sigma, (13, 2))[columns]
    errors += rng.normal(0, 0.5 * sigma, (SECRET_ROW, 2))[rows] * (rng.random() < 0.2)
    errors += rng.normal(0, sigma, holes.shape) * (kinds == channels.SECRET)[:, None]
    if is_decoy and rng.random() < 0.6:
        errors += is_key * (rng.uniform(-0.6, 0.6, (13, 2)) * (rng.random((13, 1)) < 0.5))[columns]
    elif is_decoy:
        errors += basis @ (rng.uniform(-0.6, 0.6, (3, 2)) * [[1], *[[3 * (rng.random() < 0.4)]] * 2])
    holes = holes + errors * pitches + leans * rng.uniform(0, 0.35) * (is_coarse and rng.random() < 0.15)
    rows = np.where(kinds == channels.SECRET, SECRET_ROW, rows)
    return SlotPoints(holes, holes + leans, pitches[:, 0] * np.exp(rng.normal(0, 0.08)), kinds, rows, columns)


def draw_samples(rng: Generator, path: Path) -> list[SlotSample]:
    """One for each of the scene's positions with pegs, and at times one for its empty board."""
    images, covered, scene_labels = _photograph_scene(rng, path)
    samples = []
    for index in range(2 + (rng.random() < EMPTY_BOARD_PROBABILITY)):
        labels = scene_labels[index]
        is_queried = (labels[:, examples.COLUMN] >= 0) | (rng.random() < 0.3)
        is_queried &= (labels[:, examples.KIND] != channels.KEY) | (rng.random() < 0.98)
        labels, is_decoy = labels[is_queried], rng.random() < 0.07
        is_coarse = not is_decoy and rng.random() < 0.55
        points, reference = _draw_points(rng, labels, is_coarse=is_coarse, is_decoy=is_decoy), None
        if index < 2 and rng.random() < 0.5:
            shift = rng.normal(0, rng.choice([0.015, 0.05], p=[0.8, 0.2]), 2) * np.median(points.pitches)
            motion = np.array([[1, 0, shift[0]], [0, 1, shift[1]], [0, 0, 1]])
            # A game that the referee joins has no empty board, only an earlier position.
            reference_index = rng.choice([2, 1 - index], p=[0.88, 0.12])
            earlier = scene_labels[reference_index]
            played_rows = earlier[(earlier[:, examples.FILLED] > 0) & (earlier[:, examples.KIND] == channels.CODE)]
            empty_rows = np.setdiff1d(points.rows, [*played_rows[:, examples.ROW], SECRET_ROW])
            empty_rows = empty_rows[rng.random(len(empty_rows)) < rng.choice([1, 0.6], p=[0.85, 0.15])]
            reference = Reference(PatchSource(images[reference_index], points), motion, empty_rows)
        axes = points.get_patch_axes(is_mirrored=rng.random() < 0.5)
        source = PatchSource(images[index], points)
        samples.append(SlotSample(source, reference, covered[index], labels, points, axes, is_decoy, is_coarse))
    return samples


def replace_points(rng: Generator, sample: SlotSample, points: SlotPoints) -> SlotSample:
    """The sample of the reader's next pass."""
    return replace(sample, points=points, axes=points.get_patch_axes(is_mirrored=rng.random() < 0.5), is_coarse=False)
