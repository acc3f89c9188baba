"""Moves all slots to the holes and heads that the slot network sees, by one smooth least-squares fit.

A single slot can be drawn to its neighbor's peg, but the pegs of one kind lean alike.
"""

from dataclasses import replace

import numpy as np

from vision.model import channels
from vision.model.patches import SlotPoints
from vision.probability import compute_sigmoid
from vision.types import Floats

PRIOR_DEVIATIONS = (0.1, 0.1, 0.012, 0.3, 0.04)
"""In pitches: of lens distortion, one key column, one row, one kind's head offset, and its change across the board."""
MIN_DEVIATION = 0.04
"""In pitches. No peg stands straighter than this."""


def refine_points(points: SlotPoints, axes: Floats, outputs: Floats) -> SlotPoints:
    """`outputs` are the slot network's, for patches at `points` along `axes`."""
    pitches, kinds = points.pitches[:, None], points.kinds
    x, y = ((points.holes - points.holes.mean(axis=0)) / (4 * np.median(pitches))).T
    is_kind = kinds[:, None] == (channels.CODE, channels.KEY)
    groups = (
        np.column_stack([x**i * y**j for i in range(4) for j in range(4 - i)]),
        (points.columns[:, None] == np.unique(points.columns)) & is_kind[:, 1:],
        points.rows[:, None] == np.unique(points.rows),
        is_kind,
        np.hstack([is_kind * x[:, None], is_kind * y[:, None]]),
    )
    is_in_rows = is_kind.any(axis=1, keepdims=True)
    bases = np.array([np.hstack([*groups[:3], 0 * groups[3], 0 * groups[4]]), np.hstack(groups)]) * is_in_rows
    ridge = np.diag(np.repeat(PRIOR_DEVIATIONS, [group.shape[1] for group in groups]) ** -2)
    offsets = outputs[:, channels.POINT_OFFSETS].reshape(-1, 2, 2).swapaxes(0, 1) @ axes
    is_hole, is_occluded, is_filled = compute_sigmoid(outputs[:, : channels.IS_FILLED + 1]).T
    variances = np.exp(2 * outputs[:, channels.POINT_LOG_ERRORS].T.clip(-9, 3)) + MIN_DEVIATION**2
    weights = robust_weights = (
        is_hole * (1 - is_occluded) * np.array([np.ones_like(is_filled), is_filled**2]) / variances
    )
    for _ in range(3):
        basis = bases.reshape(-1, len(ridge))
        weighted = basis.T * robust_weights.ravel()
        shifts = bases @ np.linalg.solve(weighted @ basis + ridge, weighted @ offsets.reshape(-1, 2))
        robust_weights = weights / (1 + np.square(shifts - offsets).sum(axis=-1) / (4 * variances))
    hole_shifts, head_shifts = np.where(is_in_rows, shifts, offsets[1]) * pitches
    return replace(points, holes=points.holes + hole_shifts, heads=points.heads + head_shifts)
