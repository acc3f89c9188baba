"""Adds lighting and a camera to a world, which makes it a scene for the tracer."""

import cv2
import numpy as np
from numpy.random import Generator

from training.scenes.camera import Camera
from training.scenes.deck import TEXTURE_MARGIN
from training.scenes.meshes import Array, make_block
from training.scenes.stage import Stage
from training.scenes.tracer import Scene
from training.scenes.world import ObjectClass, World

LAMP_COUNT = 3
WARMTH_AXIS = np.array([1, 0, -1])
NO_BACKDROP = -1


def _draw_lamps(rng: Generator, camera: Camera) -> tuple[Array, Array]:
    """The ambient color, and for each lamp its direction, the cosine of its radius, its color and its share."""
    ambient, lamps = rng.uniform(0.1, 0.75), np.zeros((LAMP_COUNT, 8))
    lamps[:, 2:4] = 1, 0.9
    shares = rng.dirichlet(np.full(rng.choice([1, 1, 2, 3]), 2.0))
    warmth_sigma = rng.choice([0.02, 0.12], p=[0.75, 0.25])  # daylight mixed with a lamp
    for lamp, share in zip(lamps, shares, strict=False):
        polar, azimuth = rng.uniform(0.05, 1.15), rng.uniform(0, 6.3)
        direction = np.array([np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)])
        if rng.random() < 0.14:  # a flash, or a lamp that the deck mirrors into the camera
            direction = -camera.axes[2] * ((1, 1, 1) if rng.random() < 0.6 else (-1, -1, 1)) + rng.normal(0, 0.15, 3)
            direction /= np.linalg.norm(direction)
        color = (1 - ambient) / max(0.55, direction[2]) * np.exp(rng.normal(0, warmth_sigma) * WARMTH_AXIS)
        lamp[:] = *direction, np.cos(np.exp(rng.uniform(np.log(0.04), np.log(0.6)))), *color, share
    lamps[len(shares) - 1, 7] += 1e-4
    return ambient * np.exp(rng.normal(0, warmth_sigma) * WARMTH_AXIS), lamps


def compose_scene(
    rng: Generator,
    stage: Stage,
    world: World,
    camera: Camera,
    size: tuple[int, int],
    background_count: int,
    *,
    has_shadow: bool,
) -> Scene:
    """With `has_shadow`, a distant object shades part of the board."""
    style, (ambient, lamps) = stage.style, _draw_lamps(rng, camera)
    if has_shadow:
        world = world.copy()
        bar = make_block((-30, 0, 0), (30, rng.uniform(3, 12), 0.1)).rotate((0, 0, rng.uniform(0, 6.3)))
        position = np.append(rng.uniform(*style.play_area), 0) + lamps[0, :3] * 110
        world.add_mesh(bar.translate(position), np.full(3, 0.3), world.add_material(0.5, 0), ObjectClass.CLUTTER)
    backdrop = rng.integers(background_count) if rng.random() < 0.15 else NO_BACKDROP
    cutout_level = rng.choice([NO_BACKDROP, 0, 0.9, 2], p=[0.85, 0.02, 0.04, 0.09])  # a product photo's background
    view = [*camera.origin, *camera.axes.ravel(), *cv2.invertAffineTransform(camera.to_pixels).ravel()]
    lens = [camera.distortion, camera.aperture, camera.distance]
    deck = [-style.thickness, *(style.bounds[0] - TEXTURE_MARGIN), *stage.deck_texture.shape[1::-1]]
    lighting = [*ambient, rng.integers(background_count), backdrop, cutout_level, *lamps.ravel()]
    buffer = world.pack_buffer(np.array([*view, *lens, *deck, *lighting], float), int(rng.integers(1 << 20)))
    return Scene(buffer, stage.deck_texture, size)
