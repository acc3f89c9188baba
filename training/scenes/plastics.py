"""The colors of pegs, boards and hands, as linear RGB reflectance."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from training.scenes.meshes import Array
from vision.model.channels import COLOR_NAMES

type HsvRanges = tuple[tuple[float, float], tuple[float, float], tuple[float, float]]
"""Ranges of sRGB hue in degrees, saturation and value."""

NAMED_RANGES: list[tuple[str, HsvRanges, float]] = [
    ("red", ((352, 365), (0.8, 0.95), (0.68, 0.9)), 6),
    ("red", ((347, 366), (0.8, 1), (0.5, 0.75)), 0.7),
    ("red", ((341, 353), (0.78, 1), (0.62, 0.92)), 1.2),
    ("red", ((0, 8), (0.78, 1), (0.88, 1)), 1.2),
    ("orange", ((13, 20), (0.85, 1), (0.93, 1)), 0.8),
    ("orange", ((19, 32), (0.8, 0.97), (0.88, 0.98)), 3.5),
    ("orange", ((15, 37), (0.65, 1), (0.92, 1)), 1),
    ("yellow", ((46, 57), (0.68, 0.95), (0.85, 0.97)), 6),
    ("yellow", ((44, 60), (0.45, 1), (0.75, 1)), 1),
    ("yellow", ((40, 47), (0.75, 1), (0.88, 1)), 1),
    ("green", ((95, 150), (0.62, 0.9), (0.48, 0.75)), 4),
    ("green", ((75, 105), (0.6, 1), (0.65, 0.88)), 1),
    ("green", ((125, 162), (0.5, 1), (0.28, 0.7)), 2),
    ("green", ((125, 166), (0.25, 0.6), (0.52, 0.88)), 1),
    ("teal", ((173, 187), (0.6, 1), (0.38, 0.68)), 1.5),
    ("teal", ((168, 182), (0.35, 0.65), (0.45, 0.68)), 0.3),
    ("blue", ((190, 203), (0.7, 1), (0.62, 0.92)), 0.9),
    ("blue", ((186, 205), (0.25, 0.55), (0.75, 0.95)), 0.8),
    ("blue", ((203, 228), (0.62, 0.92), (0.6, 0.88)), 4),
    ("blue", ((194, 215), (0.3, 0.9), (0.75, 0.98)), 1.8),
    ("blue", ((215, 238), (0.7, 1), (0.38, 0.8)), 1.3),
    ("purple", ((268, 295), (0.55, 0.8), (0.48, 0.7)), 2),
    ("purple", ((255, 290), (0.3, 0.6), (0.65, 0.9)), 0.6),
    ("purple", ((262, 310), (0.6, 0.95), (0.35, 0.75)), 1),
    ("purple", ((295, 314), (0.5, 0.8), (0.55, 0.78)), 0.5),
    ("pink", ((322, 340), (0.38, 0.7), (0.88, 0.98)), 1.5),
    ("pink", ((317, 340), (0.65, 0.92), (0.75, 1)), 1.2),
    ("pink", ((325, 356), (0.24, 0.45), (0.9, 1)), 0.5),
    ("brown", ((18, 30), (0.55, 0.75), (0.38, 0.52)), 1.3),
    ("brown", ((15, 36), (0.45, 0.8), (0.35, 0.6)), 0.4),
    ("white", ((30, 60), (0, 0.08), (0.88, 0.96)), 5),
    ("white", ((35, 55), (0.06, 0.2), (0.88, 0.97)), 0.7),
    ("grey", ((200, 260), (0, 0.06), (0.48, 0.62)), 1),
    ("black", ((0, 360), (0, 0.15), (0.07, 0.18)), 3.5),
]
"""The colors that people call by each everyday name, with a sampling weight."""
KEY_RANGES: dict[str, list[HsvRanges]] = {
    "black": [*[((0, 360), (0, 0.15), (0.05, 0.2))] * 3, ((0, 360), (0.1, 0.5), (0.1, 0.25))],
    "white": [*[((30, 60), (0, 0.08), (0.86, 0.98))] * 3, ((0, 360), (0, 0.16), (0.76, 0.96))],
    "red": [*[((350, 365), (0.8, 0.97), (0.5, 0.92))] * 2, ((3, 18), (0.75, 1), (0.8, 1))],
    "yellow": [((44, 58), (0.6, 0.97), (0.85, 0.98))],
}
BODY_RANGES: list[HsvRanges] = [
    ((5, 30), (0.35, 0.7), (0.22, 0.55)),  # brown
    ((10, 30), (0.35, 0.7), (0.25, 0.75)),
    ((18, 42), (0.2, 0.5), (0.65, 0.95)),  # tan and bare wood
    ((0, 360), (0, 0.12), (0.3, 0.92)),  # grey to white
    ((0, 360), (0, 0.3), (0.1, 0.3)),  # black
    ((200, 235), (0.6, 0.98), (0.3, 0.92)),  # saturated blue
    ((0, 360), (0.2, 0.95), (0.3, 0.9)),
]
MIN_LAB_DISTANCE = 17
"""Between two code colors of one set. A manufacturer would not ship closer ones."""
NEIGHBOR_LAB_DISTANCE, NEIGHBOR_PROBABILITY = 36, 0.2
"""Boxes often hold neighbors such as red and orange, which independent draws rarely give."""
MAX_NEIGHBOR_DRAW_COUNT = 40


@dataclass(frozen=True, slots=True)
class Plastic:
    name: str
    """Empty for a color without an everyday name."""
    color: Array

    @property
    def name_index(self) -> int:
        return COLOR_NAMES.index(self.name) if self.name else -1


def draw_color(rng: Generator, ranges: HsvRanges) -> Array:
    hue, saturation, value = (rng.uniform(*span) for span in ranges)
    return np.array(colorsys.hsv_to_rgb(hue / 360 % 1, saturation, value)) ** 2.2 + 0.004


def draw_any_color(rng: Generator) -> Array:
    return draw_color(rng, ((0, 360), (0, 0.95), (0.1, 0.95)))


def draw_body_color(rng: Generator) -> Array:
    return draw_color(rng, BODY_RANGES[rng.integers(len(BODY_RANGES))])


def draw_skin_color(rng: Generator) -> Array:
    return draw_color(rng, ((8, 28), (0.2, 0.55), (0.3, 0.95)))


def _convert_to_lab(color: Array) -> Array:
    return np.asarray(cv2.cvtColor(np.array([[color ** (1 / 2.2)]], np.float32), cv2.COLOR_RGB2Lab)[0, 0], float)


def draw_code_plastics(rng: Generator, count: int, *, everyday_only: bool) -> list[Plastic]:
    """Unless `everyday_only`, some sets hold two shades of one name, or colors without a name."""
    weights = np.array([weight for _, _, weight in NAMED_RANGES])
    allow_shades, allow_unnamed = rng.random(2) < np.array([0.25, 0.15]) * (not everyday_only)
    chosen: list[Plastic] = []
    neighbor_draw_count = 0
    while len(chosen) < count:
        name, ranges, _ = NAMED_RANGES[rng.choice(len(weights), p=weights / weights.sum())]
        plastic = Plastic(name, draw_color(rng, ranges))
        if allow_unnamed and rng.random() < 0.5:
            plastic = Plastic("", draw_any_color(rng))
        lab, neighbor_draw_count = _convert_to_lab(plastic.color), neighbor_draw_count - 1
        distance = min((np.linalg.norm(lab - _convert_to_lab(other.color)) for other in chosen), default=np.inf)
        is_spaced = distance > MIN_LAB_DISTANCE and (neighbor_draw_count < 0 or distance < NEIGHBOR_LAB_DISTANCE)
        if is_spaced and (allow_shades or not plastic.name or all(plastic.name != other.name for other in chosen)):
            chosen.append(plastic)
            neighbor_draw_count = MAX_NEIGHBOR_DRAW_COUNT * (rng.random() < NEIGHBOR_PROBABILITY)
    return chosen


def draw_named_plastics(rng: Generator, names: Sequence[str]) -> list[Plastic]:
    """From the commonest range of each name."""
    ranges = {name: one for name, one, _ in sorted(NAMED_RANGES, key=lambda entry: entry[2])}
    return [Plastic(name, draw_color(rng, ranges[name])) for name in names]


def draw_key_plastics(rng: Generator) -> list[Plastic]:
    """The exact and the misplaced key color, in that order."""
    names = ("black" if rng.random() < 0.58 else "red", "white" if rng.random() < 0.85 else "yellow")
    return [Plastic(name, draw_color(rng, KEY_RANGES[name][rng.integers(len(KEY_RANGES[name]))])) for name in names]
