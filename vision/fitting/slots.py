"""Places the slots of a grid, for the slot network to refine."""

import numpy as np

from vision.board import BoardGeometry
from vision.fitting.grid import Grid, make_cells
from vision.fitting.secret import find_secret
from vision.geometry import transform_points
from vision.model import channels
from vision.model.encoding import Encoding
from vision.model.patches import SlotPoints
from vision.types import Indices, Points


def locate_slots(encoding: Encoding, grid: Grid, key_offsets: Points) -> BoardGeometry:
    """The locator's head offsets and pitches are smoothed over each kind of slot. Slots with a peg count most."""
    offsets = np.vstack([make_cells(range(grid.hole_count), range(1))[0], key_offsets])
    cells = (offsets + make_cells(range(1), range(grid.row_count))).reshape(-1, 2)
    holes, is_key = transform_points(grid.homography, cells), cells[:, 0] >= grid.hole_count - 0.9
    values = np.column_stack([encoding.sample_vectors(channels.TO_HEAD, holes), encoding.estimate_pitches(holes)])
    basis = np.column_stack([np.ones(len(holes)), (holes - holes.mean(axis=0)) / holes.std(axis=0).max()])
    for channel, is_kind in ((channels.CODE_HEADS, ~is_key), (channels.KEY_HEADS, is_key)):
        weights = (0.2 + encoding.sample_heatmap(channel, holes + values[:, :2])) * encoding.is_in_view(holes) + 1e-3
        weighted = basis.T * weights * is_kind
        coefficients = np.linalg.solve(weighted @ basis + np.diag([1e-9, 0.2, 0.2]), weighted @ values)
        values[is_kind] = basis[is_kind] @ coefficients
    heads = np.vstack([holes + values[:, :2], find_secret(encoding, grid)])
    pitches = values[:, 2].clip(np.median(values[:, 2]) / 3)
    return BoardGeometry(grid.homography, grid.hole_count, grid.row_count, key_offsets, holes, pitches, heads)


def list_points(geometry: BoardGeometry, *, includes_border: bool) -> SlotPoints:
    """The slots of the rows, then the secret's, then the border: a row past each end, and a column past each side."""
    slots, hole_count, secret = geometry.slot_indices, geometry.hole_count, geometry.secret_indices
    border: list[tuple[Indices, tuple[int, int]]] = [
        *((slots[0], (0, -1)), (slots[-1], (0, 1))),
        *((slots[:, 0], (-1, 0)), (slots[:, hole_count - 1], (1, 0))),
    ]
    # Each point beyond the rows is a copy of the nearest slot, moved by a step of the grid.
    nearest = np.linalg.norm(geometry.heads[secret, None] - geometry.holes, axis=-1).argmin(axis=1)
    parts = [(slots.ravel(), (0, 0)), (nearest, (0, 0)), *border * includes_border]
    indices = np.concatenate([part for part, _ in parts])
    steps = np.repeat([step for _, step in parts], [len(part) for part, _ in parts], axis=0)
    holes = geometry.holes[indices]
    moved = transform_points(geometry.homography, Grid.from_geometry(geometry).convert_to_cells(holes) + steps)
    heads, kinds = geometry.heads[indices] + moved - holes, geometry.is_key[indices].astype(np.intp)
    rows, columns = np.divmod(indices, slots.shape[1])
    moved[secret] = heads[secret] = geometry.heads[secret]
    kinds[secret], rows[secret] = channels.SECRET, geometry.row_count + 1
    return SlotPoints(moved, heads, geometry.pitches[indices], kinds, rows + steps[:, 1], columns)
