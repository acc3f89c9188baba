"""Finds and reads a board in one image, by itself or from marked corners."""

from dataclasses import replace

import cv2
import numpy as np

from vision.board import BoardDetection, BoardGeometry
from vision.failures import DetectionFailure
from vision.fitting.grid import Grid
from vision.fitting.grid_matching import renumber_slots
from vision.fitting.key_pattern import find_key_pattern
from vision.geometry import measure_distances
from vision.model import channels
from vision.model.cropping import flip_crop, frame_image, frame_points, list_tiles, zoom_crop
from vision.model.encoding import Encoding
from vision.probability import compute_log_odds
from vision.reading.classification import GridClassification, classify_grid
from vision.reading.diagnosis import diagnose_image, diagnose_light
from vision.reading.dimensions import MIN_PITCH_PIXELS, compute_end_logits, find_grid
from vision.reading.framing import frame_geometry, frame_region, is_detailed_enough
from vision.reading.pooling import pool_evidence
from vision.types import BgrImage, Points

MAX_ATTEMPT_COUNT = 4
SETTLED_LOGIT = 3.5
"""The log odds of a grid that needs no other attempt."""


def _rate_grid(result: GridClassification) -> float:
    """The log odds of the least certain dimension in view, or of the typical row. Lowest without key holes."""
    board = result.board
    ends = compute_end_logits(result.row_logits)[result.is_row_visible[[0, -1]]]
    rows = board.evidence.fill_confidences[board.geometry.slot_indices[board.find_occupied_rows()]].prod(axis=1)
    logits = [*ends, *compute_end_logits(result.column_logits), *result.key_logits]
    logits += [compute_log_odds(rows).mean()] if len(rows) else []
    return float(min(logits)) if len(result.key_logits) else -np.inf


def _combine_attempts(results: list[GridClassification]) -> BoardDetection:
    """The best grid, with the evidence of every attempt that found it. The surest attempt alone is overconfident."""
    # A column of code holes can pass for key holes where those are cut off.
    hole_count = max(r.board.geometry.hole_count * (r.column_logits[1:-1].min() > SETTLED_LOGIT) for r in results)
    best = max((result for result in results if result.board.geometry.hole_count >= hole_count), key=_rate_grid).board
    matches = [match for result in results if (match := renumber_slots(result.board, best.geometry))]
    evidence = pool_evidence([match.evidence.resize_slots(len(best.geometry.heads)) for match in matches])
    has_more_rows = any(result.board.geometry.row_count > best.geometry.row_count for result in results)
    first, last = np.logical_or(best.open_ends, has_more_rows and not any(best.open_ends)).tolist()
    return replace(best, evidence=evidence, open_ends=(first, last))


def _search_grid(overview: Encoding, expected_hole_count: int | None) -> BoardDetection | DetectionFailure:
    """Each pass of the locator chooses the next one's crop."""
    results, failure, encoding = [], DetectionFailure.NO_BOARD, overview
    has_other_board = len(overview.find_rows_regions()) > 1
    for attempt in range(MAX_ATTEMPT_COUNT):
        if (crop := frame_region(encoding)) is None:
            break
        if attempt or has_other_board or not is_detailed_enough(overview.crop, crop):
            encoding = Encoding(overview.image, flip_crop(zoom_crop(crop, 0.8 if attempt == 2 else 1), attempt))
        if isinstance(result := find_grid(encoding, expected_hole_count), DetectionFailure):
            failure = result if failure is DetectionFailure.NO_BOARD else failure
            continue
        results.append(result)
        if _rate_grid(result) > SETTLED_LOGIT:
            break
    return replace(_combine_attempts(results), has_other_board=has_other_board) if results else failure


def detect_board(
    image: BgrImage, expected_hole_count: int | None = None, *, searches_tiles: bool = True
) -> BoardDetection | DetectionFailure:
    """With `searches_tiles`, a board that is too small for the first pass is looked for in parts of the image."""
    if failure := diagnose_image(image):
        return failure
    board = _search_grid(Encoding(image, frame_image(image)), expected_hole_count)
    for crop in list_tiles(image) if searches_tiles and board is DetectionFailure.NO_BOARD else ():
        if isinstance(tile_board := _search_grid(Encoding(image, crop), expected_hole_count), BoardDetection):
            return tile_board
    is_dark = board is DetectionFailure.NO_BOARD and diagnose_light(image) is DetectionFailure.DARK
    return DetectionFailure.DARK if is_dark else board


def redetect_board(image: BgrImage, geometry: BoardGeometry) -> BoardDetection | DetectionFailure:
    """Fits the grid and its ends afresh, in one pass over the region of `geometry`."""
    result = diagnose_image(image) or find_grid(Encoding(image, frame_geometry(geometry)), geometry.hole_count)
    return result if isinstance(result, DetectionFailure) else result.board


def detect_marked_board(image: BgrImage, corners: Points, hole_count: int, row_count: int) -> BoardDetection | None:
    """`corners` are the four corner code holes, in any order. None unless there are holes where they say."""
    polygon = corners[np.argsort(np.angle((corners - corners.mean(axis=0)) @ (1, 1j)))].astype(np.float32)
    pitch = np.sqrt(cv2.contourArea(polygon) / ((hole_count - 1) * (row_count - 1)))
    if not cv2.isContourConvex(polygon) or pitch < MIN_PITCH_PIXELS / 2:
        return None
    cells = (np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (hole_count - 1, row_count - 1)).astype(np.float32)
    # Either pair of sides may be the ends, and the key holes may lie on either side.
    homographies = (cv2.getPerspectiveTransform(cells, np.roll(polygon, turn, axis=0)) for turn in range(4))
    grids = [Grid(np.asarray(homography, float), hole_count, row_count) for homography in homographies]
    overview = Encoding(image, frame_points(corners, 3.5 * pitch))
    encoding = overview if (crop := frame_region(overview)) is None else Encoding(image, crop)
    peaks = encoding.find_peaks(channels.CODE_HOLES).points
    distances = (
        measure_distances(grid.code_holes.reshape(-1, 2), peaks).min(axis=1, initial=np.inf) for grid in grids[:2]
    )
    errors = np.array([np.median(one) for one in distances]) / pitch
    if errors.min() > 0.25:
        return None
    sides = (find_key_pattern(encoding, grid) for grid in grids[errors.argmin() :: 2])
    arrangement = max(sides, key=lambda side: side.score)
    return classify_grid(encoding, arrangement.grid, arrangement.key_offsets).board
