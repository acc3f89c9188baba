"""Compares a freshly fitted grid with the tracked one."""

from dataclasses import replace

import numpy as np

from vision.board import BoardDetection, BoardGeometry
from vision.geometry import measure_distances


def renumber_slots(board: BoardDetection, geometry: BoardGeometry) -> BoardDetection | None:
    """`board` with its key holes in the order of `geometry`, or None if the two are not the same grid."""
    other, hole_count = board.geometry, geometry.hole_count
    if other.dimensions != geometry.dimensions:
        return None
    nearest = measure_distances(geometry.holes, other.holes).argmin(axis=1)[geometry.slot_indices]
    # The median ignores single holes that were located badly, such as those under a hand.
    order = np.median(nearest - geometry.slot_indices[:, :1], axis=0).astype(np.intp)
    expected = np.arange(len(order))
    if (order[:hole_count] != expected[:hole_count]).any() or (np.sort(order) != expected).any():
        return None
    slots = geometry.slot_indices[:, order].ravel()
    indices, key_offsets = np.append(slots, other.secret_indices), other.key_offsets[order[hole_count:] - hole_count]
    renumbered = replace(other, key_offsets=key_offsets, holes=other.holes[slots], heads=other.heads[indices])
    return replace(board, geometry=renumbered, evidence=board.evidence.select_slots(indices))
