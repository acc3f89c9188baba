"""Renders the slot network's training set: `python -m training.slot_scenes MOSAIC DIRECTORY`.

A scene is a few rows of one board from one camera, in three positions: two with pegs, and the empty board.
"""

import multiprocessing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import click
import cv2
import numpy as np
from numpy.random import Generator

from training import examples
from training.examples import Shot
from training.scenes import plastics
from training.scenes.backgrounds import load_backgrounds
from training.scenes.camera import make_similarity
from training.scenes.deck import UInt8Array
from training.scenes.meshes import Array
from training.scenes.scene import compose_scene
from training.scenes.stage import EMPTY, Position, place_pegs
from training.scenes.tracer import denoise_render, render_pixels
from training.scenes.world import ObjectClass
from vision.model.channels import CODE, SECRET

SLOT_SCENES_STREAM = 6
SAMPLE_COUNT = 3
MARGIN_PITCHES, MAX_SIDE_PIXELS = 0.8, 416
HAND_RADIUS_PITCHES = 0.3
"""A slot this near to a hand counts as covered, since its peg may be between the fingers."""
MAX_LIGHT = 4
"""Light is stored in 8 bits, as the cube root of its fraction of this."""

_get_backgrounds = cache(load_backgrounds)


def _draw_rows(rng: Generator, row_count: int) -> range:
    """Mostly at an end, with the row past it."""
    count, kind = int(rng.integers(3, 7)), rng.random()
    start = -1 if kind < 0.5 else row_count + 1 - count if kind < 0.8 else int(rng.integers(row_count - count + 1))
    return range(start, start + count)


def _draw_played_shot(rng: Generator, shot: Shot, rows: range) -> Shot:
    """With new plastics, and with pegs in `rows`."""
    style = shot.stage.style
    code_plastics = plastics.draw_code_plastics(rng, len(style.code_plastics), everyday_only=False)
    new_style = replace(style, code_plastics=code_plastics, key_plastics=plastics.draw_key_plastics(rng))
    stage = shot.stage if rng.random() < 0.35 else replace(shot.stage, style=new_style)
    position = examples.draw_position(rng, style)
    while (position.slots[max(0, rows.start) : rows.stop] != EMPTY).sum() < 2:
        position = examples.draw_position(rng, style)
    return Shot(stage, position, shot.camera)


def _label_rows(shot: Shot, rows: range, has_secret: bool) -> Array:
    """The slots of `rows`, a column past each side of their code holes, and the secret."""
    labels, hole_count = examples.make_labels(shot), shot.stage.style.hole_count
    is_secret = labels[:, examples.KIND] == SECRET
    slots = labels[~is_secret & np.isin(labels[:, examples.ROW], rows)]
    parts = [slots]
    for edge, neighbor in ((0, 1), (hole_count - 1, hole_count - 2)):
        outer, inner = (slots[slots[:, examples.COLUMN] == column] for column in (edge, neighbor))
        outer[:, : examples.PITCH] += np.tile((outer - inner)[:, examples.HOLE], examples.PITCH // 2)
        outer[:, [examples.KIND, examples.EXISTS, examples.FILLED, examples.COLUMN]] = CODE, 0, 0, -1
        parts.append(outer)
    return np.vstack([*parts, labels[is_secret & has_secret]])


def _frame_shots(rng: Generator, shots: list[Shot], rows: range, has_secret: bool) -> tuple[list[Shot], UInt8Array]:
    """The shots under a camera that frames `rows`, and the mask of the pixels to render."""
    camera = replace(shots[0].camera, to_pixels=np.eye(2, 3) * 1000)
    labels = _label_rows(replace(shots[0], camera=camera), rows, has_secret)
    points = np.vstack([labels[:, examples.HOLE], labels[:, examples.HEAD]])
    center, size, degrees = cv2.minAreaRect(points.astype(np.float32))
    pitch = np.median(labels[:, examples.PITCH])
    extent = np.array(size) + 2 * MARGIN_PITCHES * pitch
    scale = min(np.exp(rng.uniform(np.log(19), np.log(34))) / pitch, MAX_SIDE_PIXELS / extent.max())
    pixel_size = np.ceil(extent * scale).astype(int)
    similarity = make_similarity(np.array(center), (pixel_size - 1) / 2, np.radians(degrees), scale)
    mask, pixels = np.zeros(pixel_size[::-1], np.uint8), points @ similarity[:, :2].T + similarity[:, 2]
    hull = cv2.convexHull(pixels.astype(np.int32))
    cv2.fillConvexPoly(mask, hull, (1,))
    cv2.polylines(mask, [hull], True, (1,), round(2.3 * MARGIN_PITCHES * pitch * scale))
    camera = replace(camera, to_pixels=similarity * (1000, 1000, 1))
    return [replace(shot, camera=camera) for shot in shots], mask


def render_scene(mosaic_path: Path, output_directory: Path, seed: int) -> None:
    cv2.setNumThreads(0)
    rng, backgrounds = np.random.default_rng([SLOT_SCENES_STREAM, seed]), _get_backgrounds(mosaic_path)
    shot = examples.draw_shot(rng, backgrounds)
    style, rows = shot.stage.style, _draw_rows(rng, shot.stage.style.row_count)
    has_secret = len(shot.position.secret) > 0 and rows.stop > style.row_count and rng.random() < 0.6
    positions = [_draw_played_shot(rng, shot, rows) for _ in range(2)]
    positions.append(replace(shot, position=Position(np.full_like(shot.position.slots, EMPTY), shot.position.secret)))
    secret = shot.position.secret
    positions = [replace(other, position=Position(other.position.slots, secret)) for other in positions]
    shots, mask = _frame_shots(rng, positions, rows, has_secret)
    labels = np.array([_label_rows(shot, rows, has_secret) for shot in shots], np.float32)
    area = np.array([(-1, rows.start * style.row_pitch), (style.hole_count + 1, rows.stop * style.row_pitch)])
    (y, x), images, light_seed = np.nonzero(mask), [], int(rng.integers(1 << 30))
    has_shadow, is_denoised = rng.random() < 0.15, rng.random() < 0.75
    hand_side = 2 * round(HAND_RADIUS_PITCHES * float(np.median(labels[..., examples.PITCH]))) + 1
    for shot, hand_probability in zip(shots, (0.1, 0.22, 0.05), strict=True):
        world = place_pegs(rng, shot.stage, shot.position)
        examples.add_occluders(rng, world, shot.stage, hand_probability, area)
        light_rng, size = np.random.default_rng(light_seed + (rng.random() < 0.08)), (mask.shape[1], mask.shape[0])
        scene = compose_scene(light_rng, shot.stage, world, shot.camera, size, len(backgrounds), has_shadow=has_shadow)
        render = np.full((*mask.shape, 4), (0.15, 0.15, 0.15, ObjectClass.TABLE), np.float32)
        render[y, x] = render_pixels(scene, backgrounds, np.column_stack([x, y]).astype(float), SAMPLE_COUNT)
        light, classes = denoise_render(render) if is_denoised else render[..., :3], render[..., 3]
        is_covered = np.isin(classes, (ObjectClass.CLUTTER, ObjectClass.SHIELD)).astype(np.uint8)
        is_covered[
            cv2.dilate((classes == ObjectClass.HAND).astype(np.uint8), np.ones((hand_side,) * 2, np.uint8)) > 0
        ] = 1
        images.append(np.dstack([cv2.convertScaleAbs(np.cbrt(light / MAX_LIGHT), alpha=255), is_covered]))
    temporary_path = output_directory / f"{seed}.tmp"
    with temporary_path.open("wb") as file:
        np.savez(file, images=np.array(images), labels=labels)
    temporary_path.replace(temporary_path.with_suffix(".npz"))


@click.command()
@click.argument("mosaic_path", type=click.Path(exists=True, path_type=Path))
@click.argument("output_directory", type=click.Path(path_type=Path))
@click.option("--first", "first_seed", default=0, help="The first seed.")
@click.option("--count", default=12_000)
@click.option("--jobs", "job_count", type=int, help="By default, one for each core.")
def render_scenes(
    mosaic_path: Path, output_directory: Path, first_seed: int, count: int, job_count: int | None
) -> None:
    """Writes one .npz file for each seed."""
    output_directory.mkdir(parents=True, exist_ok=True)
    with multiprocessing.Pool(job_count) as workers:
        workers.map(partial(render_scene, mosaic_path, output_directory), range(first_seed, first_seed + count), 1)


if __name__ == "__main__":
    render_scenes()
