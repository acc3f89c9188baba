"""Decides which columns of a lattice are code holes, and finds the pattern of key holes beside every row."""

from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from vision.fitting.grid import Grid
from vision.model import channels
from vision.model.encoding import Encoding
from vision.probability import compute_log_softmax
from vision.types import Floats, Points

CELLS_PER_UNIT = 25
"""Of the folded heatmap, per grid unit."""
MIN_DISTANCE, MAX_DISTANCE = 0.3, 7.5
"""From the last code hole to a key hole of its row, in pitches."""
MIN_SPACING = 0.2
"""Between two key holes, in grid units."""
MIN_KEY_STRENGTH, SPARE_MODE_COUNT = 0.05, 4
# Scores are roughly log odds.
KEY_HOLE_SCORE, KEY_PEG_SCORE, IRREGULARITY_COST = 3, 1, 6
"""For a key hole of full strength, for the log of its pegs' count, and per unit of a pattern's irregularity."""
DROPPED_COLUMN_COST, MAX_FREE_HEAT = 3.75, 0.15
"""For taking a column for key holes, per unit by which its heat as code holes exceeds the second value."""
EXPECTED_COUNT_SCORE = 8
MAX_COLUMN_COUNT = 2 * channels.HOLE_COUNTS[-1] + 1


@dataclass(frozen=True, slots=True)
class Arrangement:
    grid: Grid
    key_offsets: Points
    """The key holes' grid coordinates in row 0, past the last code hole. Empty unless all are found."""
    score: float


def _fold_heatmap(encoding: Encoding, grid: Grid, channel: int, start: float, stop: float) -> Floats:
    """(y, x): the mean over the rows in view, for x from `start` to `stop`, and y from -0.5 to 0.5."""
    to_cells = np.array([[1, 0, start * CELLS_PER_UNIT], [0, 1, -CELLS_PER_UNIT / 2], [0, 0, CELLS_PER_UNIT]])
    size = round((stop - start) * CELLS_PER_UNIT) + 1, grid.row_count * CELLS_PER_UNIT
    heatmap = encoding.warp_heatmap(channel, grid.homography @ to_cells, size)
    row_count = max(1, int(encoding.is_in_view(grid.code_holes[:, -1]).sum()))
    return np.asarray(heatmap.reshape(grid.row_count, CELLS_PER_UNIT, -1).sum(axis=0) / row_count)


def _find_modes(heatmap: Floats, count: int) -> tuple[Points, Floats]:
    """The (x, y) and the strengths of the highest separate maxima, in grid units from the heatmap's corner."""
    wrapped = np.pad(heatmap, ((1, 1), (0, 0)), "wrap")
    y, x = np.nonzero((heatmap >= cv2.dilate(wrapped, np.ones((3, 3)))[1:-1]) & (heatmap > MIN_KEY_STRENGTH))
    points, candidates, modes = np.column_stack([x, y]) / CELLS_PER_UNIT, np.argsort(-heatmap[y, x]), list[int]()
    while len(candidates) and len(modes) < count:
        modes.append(candidates[0])
        across, along = (points[candidates] - points[candidates[0]]).T
        candidates = candidates[np.hypot(across, (along + 0.5) % 1 - 0.5) > MIN_SPACING]
    return points[modes], heatmap[y, x][modes]


def _count_key_pegs(encoding: Encoding, grid: Grid, offsets: Points) -> Floats:
    """For each of the `offsets` in row 0, the summed strength of the key pegs that stand there in any row."""
    heads = encoding.find_peaks(channels.KEY_HEADS)
    cells = grid.convert_to_cells(heads.points + encoding.sample_vectors(channels.TO_HOLE, heads.points))
    across, along = np.moveaxis(cells[:, None] - offsets, 2, 0)
    is_there = (np.hypot(across, along - along.round().clip(0, grid.row_count - 1))) < MIN_SPACING
    return np.asarray(heads.strengths @ is_there)


def measure_irregularities(patterns: Points) -> Floats:
    """For (pattern, hole, xy): 0 for holes that are evenly spaced, in one piece, symmetrical and level with the row."""
    distances = np.linalg.norm(patterns[:, :, None] - patterns[:, None], axis=-1)
    spacings = np.sort(distances, axis=2)[:, :, 1]
    gaps = np.diff(np.sort(patterns[..., 0]), axis=1).max(axis=1)
    centers = (patterns.max(axis=1) + patterns.min(axis=1)) / 2
    centered = patterns - centers[:, None]
    mirrored = centered[None, :, :, None] * np.array([(-1, 1), (1, -1), (-1, -1)])[:, None, None, None]
    asymmetries = np.linalg.norm(mirrored - centered[:, None], axis=-1).min(axis=3).max(axis=2).min(axis=0)
    unevenness = np.log(np.maximum(spacings.max(axis=1), gaps / 1.8) / spacings.min(axis=1))
    # The holes lie on at most three lines: the row's own, and one to each side.
    extents = np.abs(centered[..., 1])
    stagger = np.minimum(extents, extents.max(axis=1, keepdims=True) - extents).max(axis=1)
    return np.asarray(unevenness + 2 * (asymmetries + stagger) + 3 * np.maximum(0, np.abs(centers[:, 1]) - 0.15))


def find_key_pattern(encoding: Encoding, grid: Grid) -> Arrangement:
    start = grid.hole_count - 1 + MIN_DISTANCE
    heatmap = _fold_heatmap(encoding, grid, channels.KEY_HOLES, start, grid.hole_count - 1 + MAX_DISTANCE)
    modes, strengths = _find_modes(heatmap, grid.hole_count + SPARE_MODE_COUNT)
    if len(modes) >= grid.hole_count:
        modes += (start, -0.5)
        choices = np.array(list(combinations(np.argsort(modes @ (1, 0.3)), grid.hole_count)))
        peg_scores = KEY_PEG_SCORE * np.log1p(_count_key_pegs(encoding, grid, modes))
        scores = (KEY_HOLE_SCORE + np.log(strengths) + peg_scores)[choices].sum(axis=1)
        scores -= IRREGULARITY_COST * measure_irregularities(modes[choices])
        if scores.max() > 0:
            return Arrangement(grid, modes[choices[scores.argmax()]], float(scores.max()))
    return Arrangement(grid, np.zeros((0, 2)), 0)


def arrange_grid(encoding: Encoding, grid: Grid, expected_hole_count: int | None = None) -> Arrangement | None:
    """Tries each side of `grid`, and fewer columns too, since key holes in line can pass for more code holes."""
    logits = encoding.sample_fields(grid.code_holes)[..., channels.HOLE_COUNT_LOGITS].mean(axis=(0, 1))
    logits += EXPECTED_COUNT_SCORE * np.equal(channels.HOLE_COUNTS, expected_hole_count or 0)
    priors, options = dict(zip(channels.HOLE_COUNTS, compute_log_softmax(logits), strict=True)), []
    for _ in range(4):
        grid = grid.rotate_quarter_turn()
        if grid.hole_count > MAX_COLUMN_COUNT:
            continue
        strengths = encoding.sample_heatmap(channels.CODE_HOLES, grid.code_holes)
        for count in (n for n in priors if n - (n == expected_hole_count) <= grid.hole_count <= 2 * n + 1):
            option = find_key_pattern(encoding, grid.select_cells(range(count), range(grid.row_count)))
            # Columns that are left over must be explained as key holes.
            if option.key_offsets[:, 0].max(initial=count - 1) > grid.hole_count - 1.5:
                cost = DROPPED_COLUMN_COST * np.maximum(0, strengths[:, count:].mean(axis=0) - MAX_FREE_HEAT).sum()
                options.append((option.score + priors[count] - cost, option))
    return max(options, key=lambda pair: pair[0])[1] if options else None
