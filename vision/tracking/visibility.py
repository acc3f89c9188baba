"""Which pixels of a frame may be shown without giving the secret away."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.board import BoardDetection
from vision.geometry import get_scale, to_homography
from vision.model.channels import INPUT_HEIGHT, INPUT_WIDTH
from vision.tracking.masks import fill_discs, fill_hull
from vision.tracking.registration import get_outline
from vision.types import Floats, UInt8Array

BLANKED, OUTLINED, SHOWN = range(3)
ROWS_MARGIN = 0.6
"""In grid units around the outermost holes."""
MIN_SECRET_DISTANCE_ROWS, MAX_SECRET_DISTANCE_ROWS = 1.15, 4.5
"""From the last row, a secret's pegs stand within this range."""
SECRET_HEIGHTS = (-0.5, 2.0)
"""In heights of a code peg's head: a secret may stand in a recess or on a step."""
MIN_SECRET_PROBABILITY = 0.15
SECRET_RADIUS_PITCHES = 0.65
"""Above the radius of the widest peg."""
CODE_RADIUS_PITCHES, KEY_RADIUS_PITCHES = 0.36, 0.17
"""Of a typical peg's head."""


@dataclass(frozen=True, slots=True, eq=False)
class VisibilityMask:
    levels: UInt8Array
    """BLANKED, OUTLINED or SHOWN. Everything outside it is OUTLINED."""
    transform: Floats
    """The affine 3x3 map from frame pixels to `levels`."""


def get_peg_radii(detection: BoardDetection) -> Floats:
    """Image pixels, for each slot of the rows."""
    geometry = detection.geometry
    return geometry.pitches * np.where(geometry.is_key, KEY_RADIUS_PITCHES, CODE_RADIUS_PITCHES)


def compute_visibility(detection: BoardDetection) -> VisibilityMask:
    """Shows the rows, and blanks both the detected secret and the space past each end that a secret could occupy."""
    transform = to_homography(detection.crop_transform)
    scale = get_scale(detection.crop_transform)
    geometry = detection.geometry.apply_motion(transform)
    heads = geometry.heads
    slot_count, last_row, pitches = len(geometry.holes), geometry.row_count - 1, geometry.pitches
    levels = np.full((INPUT_HEIGHT, INPUT_WIDTH), OUTLINED, np.uint8)
    rows_outline = get_outline(geometry, ROWS_MARGIN, (-ROWS_MARGIN, last_row + ROWS_MARGIN))
    fill_hull(levels, np.vstack([rows_outline, heads[:slot_count]]), SHOWN)

    for row, sign in ((0, -1), (last_row, 1)):
        slots = geometry.slot_indices[row, : geometry.hole_count]
        lift = np.median(heads[slots] - geometry.holes[slots], axis=0)
        near = get_outline(geometry, 1, (row, row + sign * MIN_SECRET_DISTANCE_ROWS))
        # Extrapolated linearly, since the homography can reach its horizon within this distance.
        far = near[[1, 0]] + (near[2:] - near[[1, 0]]) * MAX_SECRET_DISTANCE_ROWS / MIN_SECRET_DISTANCE_ROWS
        floor = np.vstack([near[2:], far])
        fill_hull(levels, np.vstack([floor + height * lift for height in SECRET_HEIGHTS]), BLANKED)

    is_peg = (detection.evidence.is_peg & (detection.evidence.fill_confidences > 0.9))[:slot_count]
    fill_discs(levels, heads[:slot_count][is_peg], scale * get_peg_radii(detection)[is_peg], SHOWN)

    secret_heads = heads[slot_count:]
    fill_discs(levels, secret_heads, SECRET_RADIUS_PITCHES * pitches.max(), BLANKED)
    is_secret = (detection.secret_mask > MIN_SECRET_PROBABILITY).astype(np.uint8)
    is_secret = np.asarray(cv2.dilate(is_secret, np.ones((3, 3), np.uint8)), np.uint8)
    levels[cv2.resize(is_secret, levels.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0] = BLANKED
    return VisibilityMask(levels, transform)
