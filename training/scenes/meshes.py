"""Triangle meshes and outlines that scenes are built from. Lengths are in hole pitches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[np.float64]
type Profile = list[tuple[float, float]]
"""An outline to revolve about the z axis: (radius, height) pairs with the outside on their right."""


@dataclass(frozen=True, slots=True)
class Mesh:
    vertices: Array
    faces: NDArray[np.int64]

    def translate(self, offset: ArrayLike) -> Self:
        return replace(self, vertices=self.vertices + np.asarray(offset))

    def rotate(self, rotation_vector: ArrayLike) -> Self:
        matrix = cv2.Rodrigues(np.asarray(rotation_vector, float))[0]
        return replace(self, vertices=self.vertices @ np.asarray(matrix, float).T)


def merge_meshes(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]),
    )


def add_height(points: ArrayLike, z: float = 0.0) -> Array:
    flat = np.reshape(points, (-1, 2))
    return np.column_stack([flat, np.full(len(flat), z)])


def make_arc(radius: float, center: float, start: float, squash: float = 1, steps: int = 7) -> Profile:
    """A sphere's outline from latitude `start`, in degrees, up to its pole."""
    angles = np.radians(np.linspace(start, 90, steps))
    return [(radius * np.cos(angle), center + radius * squash * np.sin(angle)) for angle in angles]


def make_rounded_outline(low: ArrayLike, high: ArrayLike, radius: float) -> Array:
    (x0, y0), (x1, y1) = np.asarray(low), np.asarray(high)
    radius = max(1e-3, min(radius, (x1 - x0) / 2.01, (y1 - y0) / 2.01))
    centers = [(x1 - radius, y1 - radius), (x0 + radius, y1 - radius)]
    centers += [(x0 + radius, y0 + radius), (x1 - radius, y0 + radius)]
    angles = np.linspace(0, np.pi / 2, 6) + np.arange(4)[:, None] * np.pi / 2
    corners: Array = np.array(centers)[:, None] + radius * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    return corners.reshape(-1, 2)


def make_shell(low: ArrayLike, high: ArrayLike, radius: float, steps: Profile) -> Mesh:
    """Lofts a rounded rectangle through (inset, height) steps. An inset past its half-width closes it."""
    start, end = np.asarray(low, float), np.asarray(high, float)
    rings = []
    for inset, z in steps:
        offset = np.minimum(inset, (end - start) / 2 - 2e-3)
        rings.append(add_height(make_rounded_outline(start + offset, end - offset, radius - inset), z))
    point_count = len(rings[0])
    ring, point = np.mgrid[: len(rings) - 1, :point_count]
    current, following = ring * point_count + point, ring * point_count + (point + 1) % point_count
    above = following + point_count
    faces = np.stack([current, following, above, current, above, current + point_count], axis=-1)
    return Mesh(np.concatenate(rings), faces.reshape(-1, 3))


def make_block(low: ArrayLike, high: ArrayLike, radius: float = 0.0) -> Mesh:
    """A box of 12 triangles, or with a corner `radius`, a beveled one."""
    if not radius:
        corners = np.where(np.indices((2, 2, 2)).reshape(3, -1).T, high, low).astype(float)
        quads = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
        return Mesh(corners, np.vstack([quads[:, :3], quads[:, [0, 2, 3]]]))
    (x0, y0, z0), (x1, y1, z1) = np.sort([np.asarray(low), np.asarray(high)], axis=0)
    bevel = min(0.04, (z1 - z0) / 3)
    return make_shell((x0, y0), (x1, y1), radius, [(99, z0), (0, z0), (0, z1 - bevel), (bevel, z1), (99, z1)])
