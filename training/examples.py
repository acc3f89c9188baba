"""One random training scene and its labels."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from training.scenes.camera import Camera, draw_camera, make_similarity
from training.scenes.deck import UInt8Array
from training.scenes.hands import add_hand
from training.scenes.meshes import Array
from training.scenes.scene import compose_scene
from training.scenes.stage import EMPTY, EXTRA_ROW_COUNT, Position, Stage, draw_stage, place_pegs, trim_extra_rows
from training.scenes.style import Style, draw_pegboard_style, draw_style
from training.scenes.tracer import Scene
from training.scenes.world import ObjectClass, World
from vision.geometry import measure_distances
from vision.model.channels import HOLE_COUNTS, INPUT_HEIGHT, INPUT_WIDTH, KEY, KEY_COLORS, MAX_INPUT_PITCH, SECRET

RENDER_SIZE = (INPUT_WIDTH + 32, INPUT_HEIGHT + 32)
"""Larger than the network's input, so that augmentation can shift and rotate it."""
MAX_SLOT_COUNT = 200
MAX_COORDINATE = 3000
STEM_SCENE_PROBABILITY, STEM_VIEW_COUNT, MAX_STEM_SPACINGS = 0.15, 20, 0.25
"""Few random views line a stem up with another slot's head, but a camera square to a real board often does."""
PEGBOARD_PROBABILITY, HAND_PROBABILITY = 0.04, 0.26
MIN_KEY_CONTRAST, EASY_ODDS = 0.27, 1.5
"""The second is the odds that a scene of difficulty 0 is kept."""

# The columns of a slot's label. The first five are points in the render.
HOLE, HEAD, NEXT_HOLE, NEXT_ROW, ROW_ANCHOR = (slice(2 * index, 2 * index + 2) for index in range(5))
PITCH, KIND, EXISTS, FILLED, KEY_COLOR, NAME, COLOR_INDEX, ROW, ROW_COUNT, HOLE_COUNT, SPACING, HAS_KEYS = range(10, 22)
RGB, COLUMN, LABEL_LENGTH = slice(22, 25), 25, 26


@dataclass(frozen=True, slots=True)
class Example:
    scene: Scene
    labels: NDArray[np.float32]
    """(MAX_SLOT_COUNT, LABEL_LENGTH), padded with zeros."""
    rows_mask: UInt8Array


@dataclass(frozen=True, slots=True)
class Shot:
    stage: Stage
    position: Position
    camera: Camera


def draw_position(rng: Generator, style: Style) -> Position:
    """Pegs placed with no regard for the rules, so that the networks cannot learn any."""
    shape, key_count = (style.row_count, style.hole_count), len(style.key_offsets)
    played_count = rng.integers(1, 3) if rng.random() < 0.15 else rng.integers(0, style.row_count + 3)
    is_played = np.arange(style.row_count) < played_count
    fill_rates = np.where(is_played, rng.choice([1, 0.78], p=[0.85, 0.15]), rng.choice([0, 0.03], p=[0.85, 0.15]))
    fill_rates[is_played.sum() - 1] *= rng.choice([1, 0.6])
    weights = rng.dirichlet(np.full(len(style.code_plastics), rng.choice([0.6, 4, 20])))
    codes = np.where(rng.random(shape) < fill_rates[:, None], rng.choice(len(weights), shape, p=weights), EMPTY)
    is_answered = (is_played | (rng.random(style.row_count) < 0.01)) & (rng.random() < 0.93)
    key_peg_counts = rng.integers(style.hole_count + 2, size=style.row_count) * is_answered
    has_key_peg = rng.random((style.row_count, key_count)).argsort(axis=1) < key_peg_counts[:, None]
    keys = np.where(has_key_peg, rng.random(has_key_peg.shape) < rng.uniform(0.25, 0.75), EMPTY)
    secret_length = style.hole_count * (style.secret_mount != "none" and rng.random() < 0.8)
    direction = rng.choice([1, -1], p=[0.7, 0.3])
    return Position(np.hstack([codes, keys])[::direction], rng.integers(len(weights), size=secret_length))


def add_occluders(
    rng: Generator, world: World, stage: Stage, hand_probability: float, area: Array | None = None
) -> None:
    """Hands, and sometimes a dropped peg, between the corners of `area` or anywhere on the board."""
    style, peg = stage.style, stage.style.code_peg
    area, color = style.play_area if area is None else area, style.code_plastics[0].color
    for _ in range((rng.random() < hand_probability) * rng.choice([1, 2], p=[0.9, 0.1])):
        fingertip = np.append(rng.uniform(*area), peg.head_height + rng.uniform(0.3, 2.2))
        add_hand(rng, world, fingertip)
        if rng.random() < 0.5:  # holding a peg
            base, axis = fingertip - (0, 0, 0.25 + peg.head_height), rng.normal((0, 0, 1), 0.2)
            world.add_revolved(peg.profile, base, color, stage.peg_material, ObjectClass.HAND, axis)
    if rng.random() < 0.04:
        base, axis = np.append(rng.uniform(*area), peg.radius), rng.normal(0, (1, 1, 0.1))
        world.add_revolved(peg.profile, base, color, stage.peg_material, ObjectClass.CLUTTER, axis)


def _frame_points(rng: Generator, camera: Camera, points: Array) -> Camera:
    """Mostly as the reader crops a board, with its length along the x axis; otherwise closer, or from a worse guess."""
    stretch = np.eye(2)
    if rng.random() < 0.05:  # a wrong aspect ratio
        stretch = np.diag([1, -1]) * rng.normal(0, 0.2) + np.array([[0, 1], [1, 0]]) * rng.normal(0, 0.06) + stretch
        stretch = stretch if np.linalg.det(stretch) > 0.7 else np.eye(2)
    pitch, projected = float(np.median(camera.get_pitches(points))) * 1000, camera.project_points(points) @ stretch.T
    center, (length, width), degrees = cv2.minAreaRect((projected * 1000).astype(np.float32))
    if length < width:
        length, width, degrees = width, length, degrees + 90
    scale = min(INPUT_WIDTH / (length + 2.4 * pitch), INPUT_HEIGHT / (width + 1.6 * pitch), MAX_INPUT_PITCH / pitch)
    angle, shift, kind = np.radians(degrees) + rng.normal(0, 0.04), rng.normal(0, 7, 2), rng.random()
    if kind < 0.8:
        scale *= np.exp(rng.normal(-0.02, 0.06))
    elif kind < 0.87:
        scale, angle, shift = min(scale * rng.uniform(1, 2.4), 80 / pitch), rng.uniform(0, 6.3), rng.normal(0, 70, 2)
    else:
        scale, angle, shift = scale * 0.14 ** rng.random(), rng.uniform(0, 6.3), rng.uniform(-1, 1, 2) * (120, 60)
    target = np.array(RENDER_SIZE) / 2 + shift
    similarity = make_similarity(np.array(center) / 1000, target, angle, scale * 1000)
    return replace(camera, to_pixels=np.column_stack([similarity[:, :2] @ stretch, similarity[:, 2]]))


def _get_outline(stage: Stage, position: Position) -> Array:
    """For each row, the points whose hull it is."""
    holes = trim_extra_rows(stage.grid)
    heads = np.where((position.slots != EMPTY)[..., None], trim_extra_rows(stage.heads), holes)
    return np.concatenate([holes, heads], axis=1)


def _draw_view(rng: Generator, stage: Stage, position: Position) -> Camera:
    tilt = rng.uniform(0, 50) if rng.random() < 0.58 else rng.uniform(40, 67)
    distortion = rng.choice([0, rng.uniform(-0.05, 0.25)])
    defocus = rng.choice([0, rng.uniform(0, 0.012), rng.uniform(0, 0.025)], p=[0.6, 0.3, 0.1])
    camera = draw_camera(rng, stage.style, tilt, distortion, defocus)
    outline = _get_outline(stage, position)
    framed = outline.reshape(-1, 3)
    if rng.random() < 0.22:  # a close-up of some rows
        count = int(rng.integers(2, len(outline)))
        start = int(np.clip(rng.integers(-6, len(outline) - count + 4), 0, len(outline) - count))
        framed = outline[start : start + count].reshape(-1, 3)
    elif len(position.secret) and rng.random() < 0.7:
        framed = np.vstack([framed, stage.secret_heads])
    return _frame_points(rng, camera, framed)


def make_labels(shot: Shot) -> Array:
    stage, position, camera = shot.stage, shot.position, shot.camera
    style, grid, is_key = stage.style, stage.grid, stage.is_key
    labels, secret_labels = np.zeros((*grid.shape[:2], LABEL_LENGTH)), np.zeros((len(position.secret), LABEL_LENGTH))
    next_holes = grid + np.array([style.key_side, 0, 0])
    next_rows = np.concatenate([grid[1:], grid[-1:] + np.array([0, style.row_pitch, 0])])
    anchors = grid[:, style.hole_count - 1 if style.key_side > 0 else 0, None]
    secret_heads = stage.secret_heads[: len(position.secret)]  # a secret's holes are rarely in view
    columns = HOLE, HEAD, NEXT_HOLE, NEXT_ROW, ROW_ANCHOR
    for column, points in zip(columns, (grid, stage.heads, next_holes, next_rows, anchors), strict=True):
        labels[..., column], secret_labels[:, column] = (
            camera.project_points(points),
            camera.project_points(secret_heads),
        )
    labels[..., PITCH], secret_labels[:, PITCH] = camera.get_pitches(grid), camera.get_pitches(secret_heads)
    labels[..., KIND], labels[..., ROW] = is_key, np.arange(len(grid))[:, None] - EXTRA_ROW_COUNT
    labels[..., COLUMN] = np.arange(grid.shape[1])
    rows = trim_extra_rows(labels)
    rows[..., EXISTS], rows[..., FILLED], rows[..., COLOR_INDEX] = 1, position.slots != EMPTY, position.slots.clip(0)
    secret_labels[:, [KIND, EXISTS, FILLED]], secret_labels[:, COLOR_INDEX] = (SECRET, 1, 1), position.secret

    labels = np.vstack([labels.reshape(-1, LABEL_LENGTH), secret_labels]).clip(-MAX_COORDINATE, MAX_COORDINATE)
    is_key, indices = labels[:, KIND] == 1, labels[:, COLOR_INDEX].astype(int)
    all_plastics = style.code_plastics + style.key_plastics
    colors = np.array([plastic.color for plastic in all_plastics])
    labels[:, RGB] = colors[indices + is_key * len(style.code_plastics)] ** (1 / 2.2)
    labels[:, NAME] = np.array([plastic.name_index for plastic in style.code_plastics])[indices]
    labels[:, KEY_COLOR] = np.array([KEY_COLORS.index(plastic.name) for plastic in style.key_plastics])[indices % 2]
    labels[:, SPACING] = np.where(is_key, style.key_spacing, min(1, style.row_pitch))
    labels[:, [ROW_COUNT, HOLE_COUNT, HAS_KEYS]] = style.row_count, style.hole_count, len(style.key_offsets) > 0
    return labels


def _count_decoy_stems(labels: Array) -> int:
    """The empty key slots whose head would be where another key peg's stem stands."""
    keys = labels[(labels[:, EXISTS] > 0) & (labels[:, KIND] == KEY)]
    pegs, empty = keys[keys[:, FILLED] > 0], keys[keys[:, FILLED] == 0]
    distances = measure_distances(empty[:, HEAD], 0.85 * pegs[:, HOLE] + 0.15 * pegs[:, HEAD])
    return int((distances.min(axis=1, initial=np.inf) < MAX_STEM_SPACINGS * empty[:, PITCH] * empty[:, SPACING]).sum())


def _estimate_difficulty(shot: Shot) -> float:
    """From 0 to 1. Most errors are on key pegs that lean over other holes, and on those of the board's color."""
    labels = make_labels(shot)
    if not len(pegs := labels[(labels[:, FILLED] > 0) & (labels[:, KIND] == KEY)]):
        return 0
    leans = np.linalg.norm(pegs[:, HEAD] - pegs[:, HOLE], axis=1) / (pegs[:, PITCH] * pegs[:, SPACING])
    contrast = np.abs(pegs[:, RGB] - shot.stage.style.body_color ** (1 / 2.2)).max(axis=1).min()
    return min(1, float(leans.mean()) ** 2 + 0.7 * bool(contrast < MIN_KEY_CONTRAST)) * min(1, len(pegs) / 8)


def draw_shot(rng: Generator, backgrounds: UInt8Array, pegboard_probability: float = 0) -> Shot:
    """Prefers difficult shots, and sometimes the view in which the most stems could pass for heads."""
    is_pegboard = rng.random() < pegboard_probability
    while True:
        stage = draw_stage(rng, rng, draw_pegboard_style(rng) if is_pegboard else draw_style(rng), backgrounds)
        position = draw_position(rng, stage.style)
        view_count = STEM_VIEW_COUNT if rng.random() < STEM_SCENE_PROBABILITY else 1
        shots = [Shot(stage, position, _draw_view(rng, stage, position)) for _ in range(view_count)]
        if is_pegboard:
            return shots[0]
        shot = max(shots, key=lambda shot: _count_decoy_stems(make_labels(shot)))
        if _estimate_difficulty(shot) >= rng.uniform(-EASY_ODDS, 1):
            return shot


def draw_example(rng: Generator, backgrounds: UInt8Array) -> Example:
    shot = draw_shot(rng, backgrounds, PEGBOARD_PROBABILITY)
    stage, camera = shot.stage, shot.camera
    world = place_pegs(rng, stage, shot.position)
    add_occluders(rng, world, stage, HAND_PROBABILITY)
    labels, rows_mask = np.zeros((MAX_SLOT_COUNT, LABEL_LENGTH), np.float32), np.zeros(RENDER_SIZE[::-1], np.uint8)
    if stage.style.hole_count in HOLE_COUNTS:
        slot_labels = make_labels(shot)
        labels[: len(slot_labels)] = slot_labels
        pixels = camera.project_points(_get_outline(stage, shot.position).reshape(-1, 3))
        hull = cv2.convexHull(pixels.clip(-MAX_COORDINATE, MAX_COORDINATE).astype(np.int32))
        cv2.fillConvexPoly(rows_mask, hull, (1,))
    scene = compose_scene(rng, stage, world, camera, RENDER_SIZE, len(backgrounds), has_shadow=rng.random() < 0.15)
    return Example(scene, labels, rows_mask)
