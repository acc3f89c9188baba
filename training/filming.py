"""Writes a video of hands that move pegs on one rendered board."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from training.scenes.camera import Camera
from training.scenes.deck import UInt8Array
from training.scenes.hands import add_hand
from training.scenes.meshes import Array
from training.scenes.scene import compose_scene
from training.scenes.stage import EMPTY, Position, Stage, place_pegs, trim_extra_rows
from training.scenes.tracer import Renderer, Scene, render_pixels
from training.scenes.world import ObjectClass, World

FRAME_SIZE, FRAME_RATE, SAMPLE_COUNT = (960, 540), 15, 5
RENDER_RADIUS_PITCHES = 1.8
"""Around a moved peg, which includes most of its shadow."""
OFFSCREEN_PIXELS = 1100
APPROACH_FRACTIONS: tuple[float, ...] = (0.7, 0.45, 0.25, 0.12, 0.04, 0.01)
"""Of OFFSCREEN_PIXELS, in successive frames."""
NOISE_MARGIN = 128

type PegChanges = Mapping[tuple[int, int], int]
"""From (row, slot) to the index of a plastic, or EMPTY."""


@dataclass(frozen=True, slots=True)
class Setting:
    """Everything about a video that stays the same throughout."""

    stage: Stage
    camera: Camera
    backgrounds: UInt8Array
    secret: NDArray[np.int64]
    seed: int
    """For the lamps, the score pegs and the hands."""

    @property
    def pitch(self) -> float:
        return float(np.median(self.camera.get_pitches(self.stage.grid)))

    def place_pegs(self, slots: NDArray[np.int64]) -> World:
        secret = self.secret[: len(self.secret) * (self.stage.style.secret_mount != "none")]
        return place_pegs(np.random.default_rng(self.seed), self.stage, Position(slots, secret))

    def compose_scene(self, world: World, scale: float = 1, margin_pixels: int = 0) -> Scene:
        camera = replace(self.camera, to_pixels=(self.camera.to_pixels + np.array([0, 0, margin_pixels])) * scale)
        width, height = (round((side + 2 * margin_pixels) * scale) for side in FRAME_SIZE)
        size, rng = (width, height), np.random.default_rng(self.seed)
        return compose_scene(rng, self.stage, world, camera, size, len(self.backgrounds), has_shadow=False)


class VideoWriter:
    """`get_gains` gives the linear RGB gains of the light at a timestamp."""

    def __init__(
        self, rng: Generator, setting: Setting, path: Path, get_gains: Callable[[float], Array], noise_sigma: float
    ) -> None:
        self._rng, self._setting, self._get_gains = rng, setting, get_gains
        self.hand_margin_pixels = 0
        """A hand is rendered this far past the frame. Beyond that its edge is smeared, which is faster."""
        self._renderer = Renderer(setting.backgrounds, use_gpu=False)
        self._slots = np.full((setting.stage.style.row_count, 2 * setting.stage.style.hole_count), EMPTY)
        render = self._renderer.render_image(setting.compose_scene(setting.place_pegs(self._slots)), SAMPLE_COUNT)
        self._light, self._is_board = render[..., :3].copy(), (render[..., 3] != ObjectClass.TABLE).astype(np.float32)
        self._gains, self._pose, self._frame_count = get_gains(0), np.eye(3), 0
        noise_shape = (FRAME_SIZE[1] + NOISE_MARGIN, FRAME_SIZE[0] + NOISE_MARGIN, 3)
        self._noise = (rng.standard_normal(noise_shape, np.float32) * noise_sigma).round().astype(np.int16)
        self._container = av.open(path, "w")
        self._stream = self._container.add_stream("libx264", FRAME_RATE, {"crf": "24", "preset": "veryfast"})
        self._stream.width, self._stream.height = FRAME_SIZE
        self._stream.codec_context.thread_count = 1
        self._update_image()

    @property
    def timestamp(self) -> float:
        return round(self._frame_count / FRAME_RATE, 2)

    def _develop_light(self, light: NDArray[np.float32], blur_sigma: float) -> UInt8Array:
        encoded = np.clip(light * self._gains.astype(np.float32), 0, 1) ** (1 / 2.2)
        return np.asarray(cv2.convertScaleAbs(cv2.GaussianBlur(encoded, (0, 0), blur_sigma), alpha=255), np.uint8)

    def _update_image(self) -> None:
        """A board that was nudged is composited over the table, which stays where it is."""
        image = self._develop_light(self._light, 0.6)
        if not np.array_equal(self._pose, np.eye(3)):
            mask = cv2.blur(cv2.dilate(self._is_board, np.ones((25, 25))), (13, 13))
            moved, weights = (
                cv2.warpAffine(plane, self._pose[:2], FRAME_SIZE, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
                for plane in (image, mask)
            )
            image = np.asarray(cv2.blendLinear(moved, image, weights, 1 - weights), np.uint8)
        self._image = image

    def _write_frame(self, image: UInt8Array) -> None:
        factors = (self._get_gains(self.timestamp) / self._gains) ** (1 / 2.2)
        top, left = self._rng.integers(NOISE_MARGIN, size=2)
        noise = self._noise[top : top + FRAME_SIZE[1], left : left + FRAME_SIZE[0]]
        noisy = np.asarray(cv2.add(cv2.transform(image, np.diag(factors)), noise, dtype=cv2.CV_8U), np.uint8)
        self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(noisy, "rgb24")))
        self._frame_count += 1

    def wait_seconds(self, seconds: float) -> None:
        for _ in range(round(seconds * FRAME_RATE)):
            self._write_frame(self._image)

    def _get_heads(self, changes: PegChanges) -> Array:
        return np.array([trim_extra_rows(self._setting.stage.heads)[index] for index in changes])

    def _apply_changes(self, changes: PegChanges) -> None:
        setting, region = self._setting, np.zeros(FRAME_SIZE[::-1], np.uint8)
        for (index, value), head in zip(changes.items(), self._get_heads(changes), strict=True):
            self._slots[index] = value
            center = setting.camera.project_points((head + head * (1, 1, 0)) / 2).astype(int).tolist()
            cv2.circle(region, center, int((RENDER_RADIUS_PITCHES + head[2] / 2) * setting.pitch), (1,), -1)
        y, x = np.nonzero(region)
        scene, points = setting.compose_scene(setting.place_pegs(self._slots)), np.column_stack([x, y]).astype(float)
        self._light[y, x] = render_pixels(scene, setting.backgrounds, points, SAMPLE_COUNT)[:, :3]
        self._update_image()

    def _render_hand(self, fingertip: Array, player_index: int) -> UInt8Array:
        """RGBA, at half the resolution, which blurs it as motion does."""
        world = self._setting.stage.world.copy()
        add_hand(np.random.default_rng([self._setting.seed, player_index]), world, fingertip + np.array([0, 0, 0.5]))
        render = self._renderer.render_image(self._setting.compose_scene(world, 0.5, self.hand_margin_pixels), 1)
        opacity = cv2.GaussianBlur((render[..., 3] == ObjectClass.HAND) * np.uint8(255), (0, 0), 0.6)
        return np.asarray(np.dstack([self._develop_light(render[..., :3], 0.8), opacity]), np.uint8)

    def _write_hand(self, sprite: UInt8Array, offset: Array) -> None:
        transform = np.column_stack([2 * self._pose[:2, :2], self._pose[:2, 2] + offset - self.hand_margin_pixels])
        moved = cv2.warpAffine(sprite, transform, FRAME_SIZE, borderMode=cv2.BORDER_REPLICATE)
        opacity = moved[..., 3].astype(np.float32) / 255
        shadow = 0.3 * cv2.blur(opacity, (81, 81))
        hand = cv2.cvtColor(moved, cv2.COLOR_RGBA2RGB)
        shaded = cv2.blendLinear(self._image, np.zeros_like(hand), 1 - shadow, shadow)
        self._write_frame(np.asarray(cv2.blendLinear(hand, shaded, opacity, 1 - opacity), np.uint8))

    def _nudge_board(self) -> None:
        center = (FRAME_SIZE[0] / 2, FRAME_SIZE[1] / 2)
        motion = np.asarray(cv2.getRotationMatrix2D(center, self._rng.normal(0, 0.4), 1), float)
        motion[:, 2] += self._rng.normal(0, 0.07 * self._setting.pitch, 2)
        self._pose = np.vstack([motion, (0, 0, 1)]) @ self._pose
        self._update_image()

    def move_pegs(self, steps: Sequence[PegChanges], player_index: int, *, nudges: bool = False) -> tuple[float, float]:
        """One reach of the hand for each of `steps`. Returns when the last is done, and when the hand is gone."""
        rng, project_points = self._rng, self._setting.camera.project_points
        targets = np.array([self._get_heads(changes).mean(axis=0) for changes in steps])
        sprite, origin = self._render_hand(targets.mean(axis=0), player_index), project_points(targets.mean(axis=0))
        direction = 2 * np.argwhere(sprite[..., 3] > 127).mean(axis=0)[::-1] - origin - self.hand_margin_pixels
        direction *= OFFSCREEN_PIXELS / np.linalg.norm(direction)
        fractions, done_at = APPROACH_FRACTIONS, self.timestamp
        for index, (changes, target) in enumerate(zip(steps, project_points(targets) - origin, strict=True)):
            for fraction in (*fractions, 0.004, 0):
                self._write_hand(sprite, target + direction * fraction)
            done_at = self.timestamp
            self._apply_changes(changes)
            for fraction in (0.005, 0.002):
                if nudges:
                    self._nudge_board()
                self._write_hand(sprite, target + direction * fraction)
            # Between two pegs, the hand lifts a little, or fetches the next one from out of sight.
            is_gone = index == len(steps) - 1 or rng.random() < 0.3
            fractions = APPROACH_FRACTIONS[0 if is_gone else rng.integers(3, 5) :]
            for fraction in fractions[::-1]:
                self._write_hand(sprite, target + direction * fraction)
            if is_gone and index < len(steps) - 1:
                self.wait_seconds(rng.uniform(0, 0.8))
        return done_at, self.timestamp

    def close(self) -> None:
        self._container.mux(self._stream.encode())
        self._container.close()
