"""Renders whole boards with their right readings: `python -m training.stills MOSAIC DIRECTORY --count 500`."""

import json
import multiprocessing
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import click
import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from training.scenes.backgrounds import load_backgrounds
from training.scenes.camera import Camera, draw_camera, make_similarity
from training.scenes.deck import UInt8Array
from training.scenes.scene import compose_scene
from training.scenes.stage import EMPTY, Position, Stage, draw_stage, place_pegs, trim_extra_rows
from training.scenes.style import Style, draw_style
from training.scenes.tracer import Renderer, Scene, cast_rays
from vision.color_sampling import make_disc

STILLS_STREAM, EDITIONS_STREAM = 1, 2
"""Not the training stream, so neither these scenes nor their board styles were trained on."""
LIGHT_GAINS = {"neutral": (1, 1, 1), "warm": (1.2, 0.98, 0.66), "cool": (0.85, 1, 1.22), "dim": (0.27, 0.25, 0.21)}
FAULTS = ("none", "none", "lens distortion", "motion blur", "clipped highlights", "hard shadow", "heavy JPEG", "small")
MIN_VISIBLE_FRACTION = 0.5
"""A peg can be seen when this much of its head is unoccluded."""


@dataclass(frozen=True, slots=True)
class Still:
    name: str
    scene: Scene
    truth: dict[str, object]
    light: str
    fault: str
    pitch: float


def _make_game(rng: Generator, style: Style, played_count: int, direction: int) -> tuple[Position, dict[str, object]]:
    """A fair game. Play starts at row 0 if `direction` is 1, and beside the shield if it is -1."""
    names, hole_count = np.array([plastic.name for plastic in style.code_plastics]), style.hole_count
    slots, secret = np.full((style.row_count, 2 * hole_count), EMPTY), rng.integers(len(names), size=hole_count)
    rows = []
    for number, row in enumerate(slots[::direction][:played_count], 1):
        guess = secret if number == style.row_count else rng.integers(len(names), size=hole_count)
        exact = int((guess == secret).sum())
        misplaced = (Counter(guess.tolist()) & Counter(secret.tolist())).total() - exact
        keys = np.repeat([0, 1, EMPTY], [exact, misplaced, hole_count - exact - misplaced])
        row[:] = *guess[::direction], *(rng.permutation(keys) if rng.random() < 0.5 else keys)
        rows.append({"guess": names[guess].tolist(), "exact": exact, "misplaced": misplaced})
    placed_secret = secret[::direction][: hole_count * (style.secret_mount != "none")]
    return Position(slots, placed_secret), {"rows": rows, "secret": names[secret].tolist(), "fair": True}


def _make_calibration(style: Style) -> tuple[Position, dict[str, object]]:
    """One peg of each color from row 1's first hole on, and one key peg of each kind."""
    codes = np.full(style.row_count * style.hole_count, EMPTY)
    keys = np.full((style.row_count, style.hole_count), EMPTY)
    codes[: len(style.code_plastics)], keys[0, :2] = range(len(style.code_plastics)), (0, 1)
    return Position(np.hstack([codes.reshape(keys.shape), keys]), np.zeros(0, np.int64)), {}


def frame_board(rng: Generator, camera: Camera, style: Style, size: tuple[int, int], fill: float) -> Camera:
    (x0, y0), (x1, y1) = style.play_area
    corners = np.array([(x, y, z) for x in (x0, x1) for y in (y0, y1) for z in (0, 1)])
    camera = replace(camera, to_pixels=make_similarity(np.zeros(2), np.zeros(2), np.radians(rng.normal(0, 4)), 1))
    points = camera.project_points(corners)
    scale, center = fill * (size / np.ptp(points, axis=0)).min(), (points.min(axis=0) + points.max(axis=0)) / 2
    return replace(
        camera, to_pixels=np.column_stack([camera.to_pixels[:, :2] * scale, np.array(size) / 2 - center * scale])
    )


def measure_visibility(stage: Stage, scene: Scene, camera: Camera) -> NDArray[np.float64]:
    """For each slot, the unoccluded fraction of the disc where its peg's head is or would be."""
    disc = 0.85 * make_disc(24)
    targets = trim_extra_rows(stage.heads)[:, :, None] + stage.radii[:, None, None] * (disc @ camera.axes[:2])
    clearances = np.linalg.norm(targets - camera.origin, axis=-1) - 1.4 * stage.radii[:, None]
    return np.asarray((cast_rays(scene, targets) > clearances).mean(axis=-1))


_get_backgrounds = cache(load_backgrounds)


def draw_still(mosaic_path: Path, edition_seed: int | None, seed: int) -> Still:
    """With an `edition_seed`, stills show one set with 3 or more rows played, and seed 0 is its calibration."""
    cv2.setNumThreads(0)
    backgrounds, is_edition = _get_backgrounds(mosaic_path), edition_seed is not None
    rng = np.random.default_rng([STILLS_STREAM, seed, 1 + edition_seed if edition_seed is not None else 0])
    board_rng = rng if edition_seed is None else np.random.default_rng([EDITIONS_STREAM, edition_seed])
    style = draw_style(board_rng, everyday_only=True)
    stage = draw_stage(board_rng, rng, style, backgrounds)
    fault, light = str(rng.choice(FAULTS)), str(rng.choice(list(LIGHT_GAINS), p=[0.4, 0.25, 0.15, 0.2]))
    played_count = int(rng.integers(3 if is_edition else 1, style.row_count + 1))
    position, truth = _make_game(rng, style, played_count, int(rng.choice([1, -1], p=[0.8, 0.2])))
    name, tilt = f"still{seed}", rng.uniform(0, 65)
    if is_edition and seed == 0:
        (position, truth), name, fault, light, tilt = _make_calibration(style), "calibrate", "none", "neutral", tilt / 2
    size = (1280, 720) if fault == "small" else (960, 540) if rng.random() < 0.5 else (640, 480)
    camera = draw_camera(rng, style, tilt, rng.uniform(0.1, 0.3) * (fault == "lens distortion"))
    camera = frame_board(rng, camera, style, size, rng.uniform(0.45, 0.6) if fault == "small" else rng.uniform(0.85, 1))
    world = place_pegs(rng, stage, position)
    scene = compose_scene(rng, stage, world, camera, size, len(backgrounds), has_shadow=fault == "hard shadow")
    visibility, pitch = measure_visibility(stage, scene, camera), float(np.median(camera.get_pitches(stage.grid)))
    truth |= {
        "holes": style.hole_count,
        "row_count": style.row_count,
        "colors": [plastic.name for plastic in style.code_plastics],
        "key_colors": [plastic.name for plastic in style.key_plastics],
        "pegs_visible": bool((visibility[position.slots != EMPTY] >= MIN_VISIBLE_FRACTION).all()),
        "holes_visible": bool((visibility >= MIN_VISIBLE_FRACTION).all()),
        "tilt": round(tilt),
        "peg_pixels": round(2 * style.code_peg.radius * pitch),
        "peg_shape": style.code_peg.name,
        "light": light,
        "fault": fault,
        "slots": position.slots.tolist(),
        "hole_points": camera.project_points(trim_extra_rows(stage.grid)).round(1).tolist(),
        "head_points": camera.project_points(trim_extra_rows(stage.heads)).round(1).tolist(),
    }
    return Still(name, scene, truth, light, fault, pitch)


def develop_image(rng: Generator, light: NDArray[np.float32], still: Still) -> UInt8Array:
    """From linear RGB to the BGR image of a webcam with the still's light and fault."""
    exposure = rng.uniform(1.7, 2.2) if still.fault == "clipped highlights" else rng.uniform(0.8, 1.15)
    encoded = np.clip(light * np.array(LIGHT_GAINS[still.light], np.float32) * exposure, 0, 1) ** (1 / 2.2)
    image = cv2.GaussianBlur(encoded[..., ::-1] * 255, (0, 0), 0.55)
    if still.fault == "motion blur":
        length, angle = still.pitch * rng.uniform(0.08, 0.16), rng.uniform(0, np.pi)
        radius = int(length / 2) + 1
        kernel = np.zeros((2 * radius + 1,) * 2, np.float32)
        for offset in np.linspace(-length / 2, length / 2, 15):
            kernel[radius + round(offset * np.sin(angle)), radius + round(offset * np.cos(angle))] += 1 / 15
        image = cv2.filter2D(image, -1, kernel)
    noise = rng.standard_normal(image.shape, np.float32) * (3 if still.light == "dim" else 1.5)
    return np.asarray(np.clip(image + noise + 0.5, 0, 255), np.uint8)


@click.command()
@click.argument("mosaic_path", type=click.Path(exists=True, path_type=Path))
@click.argument("output_directory", type=click.Path(path_type=Path))
@click.option("--first", "first_seed", default=0, help="The first seed.")
@click.option("--count", default=500)
@click.option("--edition", "edition_seed", type=int, help="Show one set in every still. Seed 0 is its calibration.")
@click.option("--samples", "sample_count", default=6, help="Paths per pixel.")
@click.option("--gpu", "use_gpu", is_flag=True, help="Render with CuPy.")
def render_stills(
    mosaic_path: Path,
    output_directory: Path,
    first_seed: int,
    count: int,
    edition_seed: int | None,
    sample_count: int,
    use_gpu: bool,
) -> None:
    """Writes a JPEG and its truth as JSON for each seed."""
    output_directory.mkdir(parents=True, exist_ok=True)
    seeds = range(first_seed, first_seed + count)
    with multiprocessing.Pool() as workers:
        renderer = Renderer(_get_backgrounds(mosaic_path), use_gpu=use_gpu)
        for seed, still in zip(seeds, workers.imap(partial(draw_still, mosaic_path, edition_seed), seeds), strict=True):
            rng = np.random.default_rng(seed)
            image = develop_image(rng, renderer.render_image(still.scene, sample_count)[..., :3], still)
            quality = int(rng.uniform(28, 45)) if still.fault == "heavy JPEG" else 85
            cv2.imwrite(str(output_directory / f"{still.name}.jpg"), image, [cv2.IMWRITE_JPEG_QUALITY, quality])
            (output_directory / f"{still.name}.json").write_text(json.dumps(still.truth) + "\n")


if __name__ == "__main__":
    render_stills()
