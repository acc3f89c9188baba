"""A camera over the board: a pinhole with radial distortion, then an affine map to pixels."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.random import Generator

from training.scenes.meshes import Array
from training.scenes.style import Style

DISTORTION_ITERATION_COUNT = 8


@dataclass(frozen=True)
class Camera:
    target: Array
    distance: float
    tilt: float
    """Degrees from straight above."""
    azimuth: float
    distortion: float = 0
    aperture: float = 0
    to_pixels: Array = field(default_factory=lambda: np.eye(2, 3))
    """From the image plane at focal length 1 to pixels, with whole numbers at pixel centers."""

    @cached_property
    def axes(self) -> Array:
        """Rows: the image plane's right, its down, and the line of sight."""
        tilt, azimuth = np.radians([self.tilt, self.azimuth])
        forward = -np.array([np.sin(tilt) * np.cos(azimuth), np.sin(tilt) * np.sin(azimuth), np.cos(tilt)])
        right = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
        return np.array([right, np.cross(forward, right), forward])

    @cached_property
    def origin(self) -> Array:
        return np.asarray(self.target - self.axes[2] * self.distance)

    def _to_camera_space(self, points: Array) -> Array:
        local: Array = (points - self.origin) @ self.axes.T
        local[..., 2] = np.maximum(local[..., 2], 0.5)
        return local

    def get_pitches(self, points: Array) -> Array:
        """The length in pixels of one hole pitch across the line of sight, at each point."""
        return np.asarray(np.sqrt(np.linalg.det(self.to_pixels[:, :2])) / self._to_camera_space(points)[..., 2])

    def project_points(self, points: Array) -> Array:
        local = self._to_camera_space(points)
        ideal = distorted = local[..., :2] / local[..., 2:]
        for _ in range(DISTORTION_ITERATION_COUNT):
            distorted = ideal / (1 + self.distortion * np.minimum(np.square(distorted).sum(-1, keepdims=True), 1))
        return np.asarray(distorted @ self.to_pixels[:, :2].T + self.to_pixels[:, 2])


def draw_camera(rng: Generator, style: Style, tilt: float, distortion: float, defocus: float = 0) -> Camera:
    """`defocus` is the aperture as a fraction of the distance, at a distance of 25 pitches."""
    min_distance = max(11, 0.8 * np.ptp(style.play_area, axis=0).max())
    distance = float(np.exp(rng.uniform(np.log(min_distance), np.log(55))))
    target = np.append(style.play_area.mean(axis=0) + np.clip(rng.normal(0, 0.1, 2), -0.2, 0.2) * distance, 0)
    return Camera(target, distance, tilt, rng.uniform(0, 360), distortion, min(0.5, defocus * distance**2 / 25))


def make_similarity(source: Array, target: Array, angle: float, scale: float) -> Array:
    """The 2x3 matrix that maps `source` to `target`, and the direction `angle` to the x axis."""
    linear = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return np.column_stack([linear, target - linear @ source])
