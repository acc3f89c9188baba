"""Why an image shows no usable board, or shows one badly."""

import numpy as np

from vision.board import BoardDetection
from vision.failures import DetectionFailure
from vision.geometry import is_inside, transform_points
from vision.types import BgrImage

COMFORTABLE_PITCH_PIXELS = 22
MIN_FORESHORTENING = 0.5
"""The grid's least scale over its greatest. Below this, the camera is so low that pegs hide each other."""
DARK_LEVEL, MIN_READABLE_LEVEL = 55, 15
"""Of 255. Under the first, darkness explains a failure. Under the second, nothing is read."""
CLIPPED_LEVEL = 250


def _subsample_image(image: BgrImage) -> BgrImage:
    step = max(1, max(image.shape) // 240)
    return image[::step, ::step]


def _measure_brightness(image: BgrImage) -> float:
    """The level of the brightest twentieth of the image."""
    blue, green, red = np.moveaxis(_subsample_image(image), 2, 0)
    return float(np.percentile(np.maximum(np.maximum(blue, green), red), 95))


def diagnose_image(image: BgrImage) -> DetectionFailure | None:
    """Why no color can be named in `image`, even where the model would find a board."""
    if _measure_brightness(image) < MIN_READABLE_LEVEL:
        return DetectionFailure.DARK
    return DetectionFailure.NO_COLOR if _is_colorless(image) else None


def _is_colorless(image: BgrImage) -> bool:
    """A lit image with no color anywhere. Even a grey board's image has more from its camera alone."""
    blue, green, red = np.moveaxis(_subsample_image(image).astype(np.int16), 2, 0)
    return bool(max(np.abs(red - green).max(), np.abs(blue - green).max()) <= 2 and np.ptp(green) > DARK_LEVEL)


def diagnose_light(image: BgrImage) -> DetectionFailure | None:
    if _measure_brightness(image) < DARK_LEVEL:
        return DetectionFailure.DARK
    blue, green, red = np.moveaxis(_subsample_image(image), 2, 0)
    return DetectionFailure.GLARE if (np.minimum(np.minimum(blue, green), red) > CLIPPED_LEVEL).mean() > 0.5 else None


def diagnose_view(image: BgrImage, board: BoardDetection) -> DetectionFailure:
    """The likeliest reason why some slots of a detected board cannot be read."""
    geometry = board.geometry
    is_in_view = is_inside(geometry.holes, image.shape[1::-1], geometry.pitches / 2)
    if (is_in_view & ~board.evidence.is_visible[: len(is_in_view)]).sum() > 2:
        return DetectionFailure.COVERED
    if not is_inside(geometry.holes, image.shape[1::-1]).all():
        return DetectionFailure.CUT_OFF
    (left, top), (right, bottom) = geometry.holes.min(axis=0).astype(int), geometry.holes.max(axis=0).astype(int)
    if failure := diagnose_light(image[top : bottom + 1, left : right + 1]):
        return failure
    if np.median(geometry.pitches) < COMFORTABLE_PITCH_PIXELS:
        return DetectionFailure.FAR
    center = np.array([geometry.hole_count - 1, geometry.row_count - 1]) / 2
    steps = transform_points(geometry.homography, center + np.eye(2)) - transform_points(geometry.homography, center)
    greatest, least = np.linalg.svd(steps, compute_uv=False)
    return DetectionFailure.LOW if least < MIN_FORESHORTENING * greatest else DetectionFailure.UNCLEAR
