"""Compares registered views: with the previous frame for motion, and with a reference for lasting change."""

import cv2
import numpy as np

from vision.tracking.registration import LEVELS_PER_LOG_UNIT, VIEW_PITCH
from vision.types import BgrImage, BoolArray, Points, UInt8Array

MIN_CHANGE = 0.13 * LEVELS_PER_LOG_UNIT
"""Below a black peg on a dark board, and above what the band-pass filter leaves of flicker."""
CHANGE_NOISE_FACTOR, MOTION_NOISE_FACTOR = 4.5, 7
"""Times the median difference between frames, in the channel that differs most and in grey. Noise stays below."""
MAX_NOISE_THRESHOLD = 0.3 * LEVELS_PER_LOG_UNIT
"""A median difference that implies more is motion of the whole view, not noise."""
EDGE_TOLERANCE = 0.22
"""The share of the local contrast that defocus and subpixel misalignment may change."""
MIN_PIXEL_COUNT = 3
"""Fewer changed view pixels around a point are noise. A key peg covers about seven."""
MIN_RECOLORING = 0.2 * LEVELS_PER_LOG_UNIT
"""In a channel's mean over a peg's head. Defocus and a new neighbor change it less than another peg does."""
NOISE_SAMPLE_STEP = 5

_KERNEL = np.ones((3, 3), np.uint8)


def sample_pixels(image: UInt8Array, points: Points) -> UInt8Array:
    """The nearest pixel of `image` for each of `points`."""
    x, y = np.clip(points.round().astype(int), 0, np.array(image.shape[1::-1]) - 1).T
    return np.asarray(image[y, x])


def is_near(mask: UInt8Array, points: Points, radius_pitches: float) -> BoolArray:
    """Whether `mask`, of zeros and ones in view pixels, is set within a square around each of `points`."""
    if not cv2.hasNonZero(mask):
        return np.zeros(len(points), bool)
    side = 2 * round(radius_pitches * VIEW_PITCH) + 1
    counts = np.asarray(cv2.boxFilter(mask, -1, (side, side), normalize=False), np.uint8)
    return sample_pixels(counts, points) >= MIN_PIXEL_COUNT


def _get_channel_maximum(image: BgrImage) -> UInt8Array:
    blue, green, red = cv2.split(image)
    return np.asarray(cv2.max(cv2.max(blue, green), red), np.uint8)


def _measure_difference(first: BgrImage, second: BgrImage) -> UInt8Array:
    return _get_channel_maximum(np.asarray(cv2.absdiff(first, second), np.uint8))


def _estimate_threshold(difference: UInt8Array, noise_factor: float) -> float:
    """The mean of the middle fifth stands in for the median, which is too coarse on whole numbers."""
    samples = np.sort(difference[:, ::NOISE_SAMPLE_STEP], axis=None)
    noise = float(samples[len(samples) * 2 // 5 : len(samples) * 3 // 5].mean())
    return min(max(MIN_CHANGE, noise_factor * noise), MAX_NOISE_THRESHOLD)


class ChangeDetector:
    def __init__(self, view: BgrImage) -> None:
        self.view, self.reference = view, view.copy()
        self.changed: UInt8Array = np.zeros(view.shape[:2], np.uint8)
        """1 where `view` differs from `reference`."""
        self._threshold = MIN_CHANGE
        self.update_reference(np.ones_like(self.changed))

    def _threshold_difference(self, difference: UInt8Array, threshold: float) -> UInt8Array:
        excess = cv2.subtract(difference, self._tolerance)
        return np.asarray(cv2.threshold(excess, threshold, 1, cv2.THRESH_BINARY)[1], np.uint8)

    def update_reference(self, mask: UInt8Array) -> None:
        """Copies the current view into the reference where `mask` is set."""
        cv2.copyTo(self.view, mask, self.reference)
        contrast = np.asarray(cv2.morphologyEx(self.reference, cv2.MORPH_GRADIENT, _KERNEL), np.uint8)
        self._tolerance = cv2.convertScaleAbs(_get_channel_maximum(contrast), alpha=EDGE_TOLERANCE)
        self.changed = self._find_changes()

    def compare_view(self, view: BgrImage) -> UInt8Array:
        """Updates `changed`, and returns a mask that is 1 where `view` differs from the previous view."""
        sparse_difference = _measure_difference(view[::NOISE_SAMPLE_STEP], self.view[::NOISE_SAMPLE_STEP])
        self._threshold = _estimate_threshold(sparse_difference, CHANGE_NOISE_FACTOR)
        # Grey has the least noise, and a hand of any color hides the holes' contrast.
        grey = cv2.cvtColor(view, cv2.COLOR_BGR2GRAY)
        difference = np.asarray(cv2.absdiff(grey, cv2.cvtColor(self.view, cv2.COLOR_BGR2GRAY)), np.uint8)
        self.view = view
        self.changed = self._find_changes()
        threshold = _estimate_threshold(difference[::NOISE_SAMPLE_STEP], MOTION_NOISE_FACTOR)
        return self._threshold_difference(difference, threshold)

    def _find_changes(self) -> UInt8Array:
        return self._threshold_difference(_measure_difference(self.view, self.reference), self._threshold)

    def is_recolored(self, points: Points) -> BoolArray:
        """Whether the mean color around each of `points` differs from the reference's."""
        current, reference = (np.asarray(cv2.blur(image, (3, 3)), np.uint8) for image in (self.view, self.reference))
        return sample_pixels(_measure_difference(current, reference), points) > MIN_RECOLORING
