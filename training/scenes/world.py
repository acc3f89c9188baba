"""Collects solids and materials, and packs them into the float32 buffer that tracer.cu reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from training.scenes import tracer
from training.scenes.meshes import Array, Mesh, Profile

NO_TEXTURE, DECK_TEXTURE = -1, -2
HEADER_LENGTH = 64
SMOOTH_COSINE = 0.72
"""Adjacent profile segments whose normals are closer than this share a normal."""


class ObjectClass(IntEnum):
    """What the tracer writes to a pixel's fourth channel."""

    BOARD = 0
    HAND = 1
    CLUTTER = 2
    SECRET = 3
    TABLE = 4
    SHIELD = 5


def _normalize_rows(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))


def _make_segments(outline: Array, shades: Array) -> Array:
    normals = _normalize_rows(np.diff(outline, axis=0)[:, ::-1] * (1, -1))
    is_smooth = ((normals[1:] * normals[:-1]).sum(axis=1) > SMOOTH_COSINE)[:, None]
    shared = _normalize_rows(normals[1:] + normals[:-1])
    starts = np.vstack([normals[:1], np.where(is_smooth, shared, normals[1:])])
    ends = np.vstack([np.where(is_smooth, shared, normals[:-1]), normals[-1:]])
    if outline[-1, 0] < 1e-3 and abs(ends[-1, 1]) > 0.8:
        ends[-1] = 0, np.sign(ends[-1, 1])
    return np.column_stack([outline[:-1], outline[1:], starts, ends, shades[:-1], shades[1:]])


@dataclass(slots=True)
class World:
    """The tracer takes material 0 for the deck and material 1 for the table."""

    solids: list[Array] = field(default_factory=list)
    boxes: list[Array] = field(default_factory=list)
    segments: list[Array] = field(default_factory=list)
    materials: list[Array] = field(default_factory=list)

    def copy(self) -> Self:
        return type(self)(list(self.solids), list(self.boxes), list(self.segments), list(self.materials))

    def add_material(
        self, roughness: float, gloss: float, glow: float = 0, texture: int = NO_TEXTURE, mapping: ArrayLike = (0,) * 6
    ) -> int:
        self.materials.append(np.append([roughness, gloss, glow, texture], mapping))
        return len(self.materials) - 1

    def add_revolved(
        self,
        profile: Profile,
        positions: ArrayLike,
        colors: ArrayLike,
        material: int,
        object_class: ObjectClass = ObjectClass.BOARD,
        axes: ArrayLike = (0, 0, 1.0),
        shades: Sequence[float] | None = None,
        inner_color: ArrayLike = (0, 0, 0),
    ) -> None:
        """Adds a copy of `profile` revolved about each axis. `shades` blends each point towards `inner_color`."""
        origins, outline = np.reshape(positions, (-1, 3)), np.array(profile, float)
        is_distinct = np.append(True, np.linalg.norm(np.diff(outline, axis=0), axis=1) > 2e-3)
        segments = _make_segments(outline[is_distinct], np.array(shades or [0] * len(outline), float)[is_distinct])
        directions = _normalize_rows(np.broadcast_to(np.asarray(axes, float), origins.shape))
        solids = np.zeros((len(origins), 20))
        solids[:, :4] = len(segments), sum(map(len, self.segments)), material, object_class
        solids[:, 4:7], solids[:, 7:10], solids[:, 10] = origins, directions, outline[:, 0].max()
        solids[:, 13:16], solids[:, 16:19] = colors, inner_color
        centers = origins[:, None] + outline[:, 1, None] * directions[:, None]
        extents = outline[:, 0, None] * np.sqrt(np.clip(1 - directions**2, 0, 1))[:, None]
        self.segments.append(segments)
        self.solids.append(solids)
        self.boxes.append(np.hstack([(centers - extents).min(axis=1), (centers + extents).max(axis=1)]))

    def add_mesh(self, mesh: Mesh, color: Array, material: int, object_class: ObjectClass = ObjectClass.BOARD) -> None:
        corners = mesh.vertices[mesh.faces]
        edges = corners[:, 1:] - corners[:, :1]
        has_area = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1) > 1e-5
        corners, solids = corners[has_area], np.zeros((has_area.sum(), 20))
        solids[:, 2:4], solids[:, 13:16] = (material, object_class), color
        solids[:, 4:7], solids[:, 7:13] = corners[:, 0], edges[has_area].reshape(-1, 6)
        self.solids.append(solids)
        self.boxes.append(np.hstack([corners.min(axis=1), corners.max(axis=1)]))

    def pack_buffer(self, header: Array, seed: int) -> NDArray[np.float32]:
        """`header` holds the fields of the tracer's Header up to its lamps."""
        nodes = tracer.build_tree(np.vstack(self.boxes) + np.repeat([-2e-3, 2e-3], 3))
        parts: list[NDArray[np.floating]] = [nodes.ravel()]
        parts += [np.vstack(part).ravel() for part in (self.solids, self.segments, self.materials)]
        offsets = HEADER_LENGTH + np.cumsum([0, *(part.size for part in parts[:-1])])
        return np.concatenate([header, offsets, [seed, 0, 0, 0], *parts]).astype(np.float32)
