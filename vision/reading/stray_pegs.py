"""Checks the slots against the locator. A peg among them that no slot holds means that some slots are misplaced."""

import numpy as np

from vision.board import BoardGeometry, SlotEvidence
from vision.fitting.grid import Grid
from vision.geometry import measure_distances
from vision.model import channels
from vision.model.encoding import Encoding
from vision.types import BoolArray

MIN_STRAY_DISTANCE, MAX_STRAY_DISTANCE = 0.3, 0.6
"""In pitches: from every peg that was read, and from the nearest column of key holes."""


def find_misplaced_slots(encoding: Encoding, geometry: BoardGeometry, evidence: SlotEvidence) -> BoolArray:
    """For each of `evidence`'s slots, whether it is a key slot in a played row with a stray key peg."""
    slots, heads = geometry.slot_indices[:, geometry.hole_count :], encoding.find_peaks(channels.KEY_HEADS)
    pegs = np.flatnonzero(evidence.filled[: len(geometry.holes)] > 0.5)
    holes = heads.points + encoding.sample_vectors(channels.TO_HOLE, heads.points)
    x, y = Grid.from_geometry(geometry).convert_to_cells(holes).T
    # The stem of a tall peg can pass for another head.
    stems = np.linspace(geometry.holes[pegs], geometry.heads[pegs], 4).reshape(-1, 2)
    is_stray = (measure_distances(heads.points, stems) > MIN_STRAY_DISTANCE * np.tile(geometry.pitches[pegs], 4)).all(
        axis=1
    )
    is_stray &= (np.abs(x[:, None] - geometry.key_offsets[:, 0]) < MAX_STRAY_DISTANCE).any(axis=1) & (
        heads.strengths > 0.5
    )
    is_misplaced = np.zeros(len(evidence.filled), bool)
    has_guess = evidence.is_peg[geometry.slot_indices[:, : geometry.hole_count]].any(axis=1)
    is_misplaced[slots[has_guess & np.isin(np.arange(geometry.row_count), y[is_stray].round())]] = True
    return is_misplaced
