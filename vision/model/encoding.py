"""One pass of the locator over a crop. Points and vectors that enter and leave are in image pixels."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.geometry import (
    create_scaling,
    get_scale,
    invert_transform,
    is_inside,
    sample_planes,
    to_homography,
    transform_points,
)
from vision.model import channels
from vision.model.cropping import INPUT_SIZE, cut_crop
from vision.model.inference import run_network
from vision.probability import compute_sigmoid
from vision.types import BgrImage, BoolArray, Floats, Points

MIN_PEAK_STRENGTH = 0.2
HEATMAP_SMOOTHING = ((0.9, 1.4), (0.5, 1.15), (1.2, 1.6), (1.2, 1.6), (0.7, 1.4))
"""For each heatmap, a sigma in cells, and the gain that restores the height of a sharp peak."""
PEG_AREA_BONUS = 60
"""A board in play wins over a larger, empty one, such as that printed on its box."""
MAX_PEAK_COUNT = 300
"""Of one heatmap: three times the holes of the largest board."""


@dataclass(frozen=True, slots=True)
class Peaks:
    """Sorted by descending strength."""

    points: Points
    strengths: Floats


def _sample_input_points(planes: Floats, points: Points) -> Floats:
    """Samples planes of any stride at input pixels."""
    return sample_planes(planes, (points + 0.5) * planes.shape[2] / channels.INPUT_WIDTH - 0.5)


class Encoding:
    def __init__(self, image: BgrImage, crop: Floats) -> None:
        self.image, self.crop, self.scale, self._to_image = image, crop, get_scale(crop), invert_transform(crop)
        pixels = cv2.dnn.blobFromImage(cut_crop(image, crop), 1 / 255, swapRB=True)
        maps = run_network("locator", {"image": np.asarray(pixels, np.float32)}, ("maps",))[0][0]
        self.masks, self._fields = compute_sigmoid(maps[channels.MASKS]), maps[channels.FIELDS]
        height, width = maps.shape[1:]
        logits = maps[channels.HEATMAPS].reshape(-1, 2, 2, height, width).transpose(0, 3, 1, 4, 2)
        self._heatmaps = compute_sigmoid(logits.reshape(-1, 2 * height, 2 * width))
        # An uncertain peak is low and wide, and can have several maxima.
        for heatmap, (sigma, gain) in zip(self._heatmaps, HEATMAP_SMOOTHING, strict=True):
            heatmap[:] = gain * cv2.GaussianBlur(heatmap, (0, 0), sigma)
        self._peaks: dict[int, Peaks] = {}

    def is_in_view(self, points: Points) -> BoolArray:
        """Whether each point is inside both the image and the crop."""
        in_crop = is_inside(transform_points(self.crop, points), (channels.INPUT_WIDTH, channels.INPUT_HEIGHT))
        return in_crop & is_inside(points, (self.image.shape[1], self.image.shape[0]))

    def sample_masks(self, points: Points) -> Floats:
        return _sample_input_points(self.masks, transform_points(self.crop, points))

    def sample_heatmap(self, channel: int, points: Points) -> Floats:
        return _sample_input_points(self._heatmaps[channel, None], transform_points(self.crop, points))[..., 0]

    def warp_heatmap(self, channel: int, to_image: Floats, size: tuple[int, int]) -> Floats:
        """A heatmap in an array of this width and height, whose cells the homography `to_image` takes to the image."""
        transform = create_scaling(0.5) @ to_homography(self.crop) @ to_image
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpPerspective(self._heatmaps[channel], transform, size, flags=flags), float)

    def sample_fields(self, points: Points) -> Floats:
        """Outside the crop, the values at its edge."""
        return _sample_input_points(self._fields, transform_points(self.crop, points).clip(1.5, INPUT_SIZE - 2.5))

    def sample_vectors(self, field: slice, points: Points) -> Points:
        return np.asarray(self.sample_fields(points)[:, field] * channels.OFFSET_SCALE @ self._to_image[:, :2].T)

    def estimate_pitches(self, points: Points) -> Floats:
        log_pitches = self.sample_fields(points)[:, channels.LOG_PITCH].clip(-3, 3)
        return np.asarray(channels.OFFSET_SCALE * np.exp(log_pitches) / self.scale)

    def find_peaks(self, channel: int) -> Peaks:
        """The local maxima of a heatmap, to a fraction of a cell."""
        if channel not in self._peaks:
            self._peaks[channel] = self._compute_peaks(self._heatmaps[channel])
        return self._peaks[channel]

    def _compute_peaks(self, heatmap: Floats) -> Peaks:
        y, x = np.nonzero((heatmap >= cv2.dilate(heatmap, np.ones((3, 3)))) & (heatmap > MIN_PEAK_STRENGTH))
        order = np.argsort(-heatmap[y, x])[:MAX_PEAK_COUNT]
        cells = np.column_stack([x, y])[order, None] + np.mgrid[-1:2, -1:2].reshape(2, -1).T
        weights = np.pad(heatmap, 1)[cells[..., 1] + 1, cells[..., 0] + 1][..., None] ** 3
        centroids = (cells * weights).sum(axis=1) / weights.sum(axis=1) * 2 + 0.5
        return Peaks(transform_points(self._to_image, centroids), heatmap[y, x][order].astype(float))

    def find_rows_regions(self) -> list[Points]:
        """Points that cover each board's part of the rows mask. The largest is first, with a bonus for pegs."""
        components = cv2.connectedComponents((self.masks[channels.ROWS_MASK] > 0.5).astype(np.uint8))[1]
        heads = self._heatmaps[channels.CODE_HEADS, ::2, ::2]
        weights = 1 + PEG_AREA_BONUS * heads * (heads > MIN_PEAK_STRENGTH)
        areas, scores = (np.bincount(components.ravel(), values)[1:] for values in (None, weights.ravel()))
        order = np.argsort(-scores)
        cells = [np.argwhere(components == 1 + index)[:, ::-1] for index in order if 3 * areas[index] > areas[order[0]]]
        return [
            transform_points(self._to_image, (one.astype(float) + 0.5) * channels.MASK_STRIDE - 0.5) for one in cells
        ]
