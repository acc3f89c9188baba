"""One imaginary edition. Each property is drawn independently, so no real edition is modelled."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from training.scenes import plastics
from training.scenes.meshes import Array
from training.scenes.pegs import CODE_SHAPES, KEY_SHAPES, HoleShape, PegShape, draw_hole_shape, draw_peg_shape
from training.scenes.plastics import Plastic

NO_POINTS = np.zeros((0, 2))


@dataclass(frozen=True, slots=True)
class Style:
    """Code hole (row, hole) is at x = hole, y = row * row_pitch. The secret lies past the last row."""

    hole_count: int
    row_count: int
    row_pitch: float
    code_peg: PegShape
    key_peg: PegShape
    code_hole: HoleShape
    key_hole: HoleShape
    score_hole: HoleShape
    key_offsets: Array
    """From a row's first code hole to each of its key holes. Empty on a board with sliders."""
    key_spacing: float
    key_side: int
    """The sign of x from the code holes to the key holes."""
    score_holes: Array
    secret_holes: Array
    secret_mount: str
    """In the "deck", on a "raised" block, in the "end" wall, or "none"."""
    play_area: Array
    """The low and high corner of the drilled part of the deck."""
    bounds: Array
    """The low and high corner of the whole deck."""
    thickness: float
    body_color: Array
    code_plastics: list[Plastic]
    key_plastics: list[Plastic]

    @property
    def code_holes(self) -> Array:
        row, hole = np.mgrid[: self.row_count, : self.hole_count]
        return np.stack([hole, row * self.row_pitch], axis=-1)

    @property
    def key_holes(self) -> Array:
        return self.code_holes[:, :1] + self.key_offsets


def _draw_key_pattern(rng: Generator, hole_count: int, row_pitch: float) -> tuple[Array, float]:
    """A cluster of key holes that starts at x = 0, and the minimum distance between two of them."""
    index, kind = np.arange(hole_count), rng.random()
    half_height = row_pitch * rng.uniform(0.15, 0.25)
    if kind < 0.34:
        spacing = min(rng.uniform(0.33, 0.62) if rng.random() < 0.58 else rng.uniform(0.6, 0.92), row_pitch)
        points = np.stack([index * spacing, index * 0.0], axis=1)
    elif kind < 0.44 or hole_count == 3:
        side = (index % 2 * 2 - 1) * rng.choice([-1, 1])
        points = np.stack([index * rng.uniform(0.24, 0.42), side * half_height * rng.uniform(0.6, 1)], axis=1)
    elif hole_count == 5 and kind < 0.88:
        half_height = row_pitch * rng.uniform(0.22, 0.3)
        points = np.array([[0, -1], [0, 1], [1, 0], [2, -1], [2, 1]]) * (rng.uniform(1, 1.5), 1) * half_height
    else:
        step = 2 * half_height * rng.uniform(0.9, 1.25)
        points = np.stack([index // 2 * step, (index % 2 * 2 - 1) * half_height], axis=1)
    distances = np.linalg.norm(points[:, None] - np.concatenate([points, points + np.array([0, row_pitch])]), axis=-1)
    return points, float(distances[distances > 0].min())


def _draw_score_track(rng: Generator, length: float, spacing: float) -> Array:
    line_count = rng.choice([0, 1, 2, 3], p=[0.36, 0.24, 0.37, 0.03])
    steps = np.arange(40.0)
    if rng.random() < 0.3:
        steps += steps // rng.choice([5, 5, 10]) * rng.uniform(0.5, 1.2)
    ys = steps[steps * spacing < length + 0.6] * spacing - rng.uniform(0, 0.3)
    gap, stagger = spacing * rng.uniform(0.95, 1.4), rng.choice([0, 0, 0, spacing / 2])
    return np.array([(line * gap, y + line % 2 * stagger) for line in range(line_count) for y in ys]).reshape(-1, 2)


def draw_style(rng: Generator, *, everyday_only: bool = False) -> Style:
    """With `everyday_only`, the board has key holes and each color has an everyday name of its own."""
    hole_count = int(rng.choice([3, 4, 5, 6], p=[0.03, 0.6, 0.33, 0.04]))
    row_count = int(rng.choice(np.arange(6, 15), p=[0.08, 0.03, 0.15, 0.08, 0.34, 0.04, 0.25, 0.01, 0.02]))
    row_count = int(np.clip(row_count, hole_count + 2, 12 if hole_count == 6 else 14))
    row_pitch = rng.uniform(*[(0.75, 1.05), (1, 1.55), (1.5, 1.85)][rng.choice(3, p=[0.27, 0.66, 0.07])])
    length, max_rim = (row_count - 1) * row_pitch, min(1, row_pitch) * 0.47
    radius = min(1, row_pitch) * rng.uniform(0.21, 0.47)
    code_peg = draw_peg_shape(rng, CODE_SHAPES, radius, rng.choice([0.3, 1.4, 2.4], p=[0.6, 0.28, 0.12]))

    pattern, spacing = _draw_key_pattern(rng, hole_count, row_pitch)
    key_radius = min(radius * rng.uniform(0.5, 1), spacing * rng.uniform(0.3, 0.49))
    key_peg = draw_peg_shape(rng, KEY_SHAPES, key_radius, rng.choice([0.8, 2.6]))
    if rng.random() < 0.25:  # the same mold, smaller
        key_peg = code_peg.scale(min(rng.uniform(0.7, 1), spacing * 0.49 / radius))
    key_gap = rng.uniform(0.02, 0.75) + (rng.random() < 0.25) * rng.uniform(0.2, 1.1)
    key_shift = (rng.random() < 0.2) * rng.uniform(-0.15, 0.15) * row_pitch
    keys = pattern + np.array([hole_count - 1 + max_rim + spacing / 2 + key_gap, key_shift])

    track_spacing = rng.uniform(0.28, 0.58) * min(1.1, row_pitch)
    track, track_side = _draw_score_track(rng, length, track_spacing), rng.random()
    far_track = track * [-1, 1] - [max_rim + track_spacing / 2 + rng.uniform(0.05, 0.7), 0]
    key_track = track + np.array([keys[:, 0].max() + rng.uniform(0.6, 1), 0])
    track = far_track if track_side < 0.76 else key_track if track_side < 0.88 else np.vstack([far_track, key_track])
    if rng.random() < 0.04 and row_count >= 2 * hole_count and not everyday_only:
        keys = NO_POINTS
    side = int(rng.choice([-1, 1]))
    if side < 0:
        keys, track = (points * [-1, 1] + [hole_count - 1, 0] for points in (keys, track))

    mount = str(rng.choice(["deck", "raised", "end", "none"], p=[0.7, 0.12, 0.1, 0.08]))
    secret_y, center = length + rng.uniform(1.7, 2.9), (hole_count - 1) / 2
    secret_x = (np.arange(hole_count) - center) * rng.choice([1, rng.uniform(0.96, 1.2)]) + center
    secret_x += (rng.random() < 0.25 and len(keys) > 0) * (rng.uniform(-0.3, 0.3) + side * rng.uniform(0, 1))
    xs = np.concatenate([[-0.2, hole_count - 0.8], keys[:, 0], track[:, 0], secret_x])
    top = secret_y + rng.uniform(0.7, 1.4) if mount in ("deck", "raised") else length + rng.uniform(0.7, 2.2)
    low = (xs.min() - rng.uniform(0.5, 1.2), -row_pitch / 2 - rng.uniform(0.05, 1.1))
    play_area = np.array([low, (xs.max() + rng.uniform(0.5, 1.2), top)])
    margins = (rng.random((2, 2)) < 0.25) * rng.uniform(0.3, 3, (2, 2)) * [[-1, -1], [1, mount != "end"]]

    key_hole = draw_hole_shape(rng, max(key_peg.hole_radius, 0.06), spacing * 0.47)
    score_hole = draw_hole_shape(rng, max(key_peg.hole_radius, 0.06), track_spacing * rng.uniform(0.28, 0.44))
    color_count = 8 if hole_count >= 5 else int(rng.choice([5, 6, 6, 6, 8]))
    code_plastics = plastics.draw_code_plastics(rng, color_count, everyday_only=everyday_only)
    body_color = code_plastics[0].color * rng.uniform(0.5, 1) if rng.random() < 0.1 else plastics.draw_body_color(rng)
    return Style(
        hole_count=hole_count,
        row_count=row_count,
        row_pitch=row_pitch,
        code_peg=code_peg,
        key_peg=key_peg,
        code_hole=draw_hole_shape(rng, code_peg.hole_radius, max_rim),
        key_hole=key_hole,
        score_hole=key_hole if key_hole.rim < 0.46 * track_spacing and rng.random() < 0.6 else score_hole,
        key_offsets=keys,
        key_spacing=spacing,
        key_side=side,
        score_holes=track,
        secret_holes=np.stack([secret_x, np.full(hole_count, secret_y)], axis=1),
        secret_mount=mount,
        play_area=play_area,
        bounds=play_area + margins,
        thickness=rng.uniform(0.9, 2.6),
        body_color=body_color,
        code_plastics=code_plastics,
        key_plastics=plastics.draw_key_plastics(rng),
    )


def draw_pegboard_style(rng: Generator) -> Style:
    """A negative example: a peg board that is too wide for Mastermind."""
    style, hole_count, row_count = draw_style(rng), int(rng.integers(7, 12)), int(rng.integers(6, 12))
    bounds = np.array([[-0.9, -0.9], [hole_count + 0.4, row_count * style.row_pitch]])
    style = replace(style, key_offsets=NO_POINTS, score_holes=NO_POINTS, secret_mount="none")
    return replace(style, hole_count=hole_count, row_count=row_count, play_area=bounds, bounds=bounds)
