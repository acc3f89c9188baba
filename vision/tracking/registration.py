"""Resamples frames into a small view that is fixed to the board, so that shake, drift and lighting cancel out."""

from typing import Self

import cv2
import numpy as np

from vision.board import BoardGeometry
from vision.geometry import create_scaling, to_homography, transform_points
from vision.types import BgrImage, Floats, Points, UInt8Array

VIEW_PITCH = 12
"""View pixels between code holes. A key peg still covers several, and sensor noise is averaged out."""
END_MARGIN_PITCHES, SIDE_MARGIN_PITCHES = 3.2, 1.0
"""The view includes the secret at either end."""
LEVELS_PER_LOG_UNIT = 100
BLACK_OFFSET = 24
"""Added to 8-bit values before the logarithm, which would otherwise amplify the noise of dark pixels."""
ILLUMINATION_PITCHES = 1.25
"""Variation that is smoother than this is exposure, white balance, flicker or a soft shadow."""
MAX_FEATURE_COUNT = 48
MIN_INLIER_COUNT = 10
MAX_PATCH_ERROR = 9
"""Mean absolute levels. A patch that differs more from the reference is covered."""
MAX_RESIDUAL_PITCHES = 0.04
MIN_CORRECTION_PITCHES = 0.012
"""A smaller correction is estimation noise, and is not worth resampling the frame."""
STATIC_FRAME_TOLERANCE = 5
"""Levels of 255, after reduction. Frames this similar need neither registration nor comparison."""

_LOG_TABLE = np.round(LEVELS_PER_LOG_UNIT * np.log1p(np.arange(256) / BLACK_OFFSET)).astype(np.uint8)


def get_outline(geometry: BoardGeometry, side_margin: float, row_range: tuple[float, float]) -> Points:
    """The image corners of `row_range`, from `side_margin` pitches before the code holes to as far past the keys."""
    right = np.max(geometry.key_offsets[:, 0], initial=geometry.hole_count - 1) + side_margin
    first, last = row_range
    corners = np.array([(-side_margin, first), (right, first), (right, last), (-side_margin, last)])
    return transform_points(geometry.homography, corners)


class Registration:
    """Holds the similarity `transform` from frame pixels to view pixels, and updates it for each frame."""

    def __init__(self, transform: Floats, size: tuple[int, int]) -> None:
        self.transform, self.size = transform, size
        self.is_registered = True
        self._reference = np.zeros(size[::-1], np.uint8)
        self._features = np.zeros((0, 2), np.float32)
        self._reduced: BgrImage = np.zeros((0, 0, 3), np.uint8)

    @classmethod
    def create_around(cls, geometry: BoardGeometry) -> Self:
        rows = geometry.holes[geometry.slot_indices]
        direction = rows[-1].mean(axis=0) - rows[0].mean(axis=0)
        cosine, sine = direction / np.linalg.norm(direction)
        linear = VIEW_PITCH / np.median(geometry.pitches) * np.array([[cosine, sine], [-sine, cosine]])
        points = np.vstack([geometry.holes, geometry.heads]) @ linear.T
        margin = VIEW_PITCH * np.array([END_MARGIN_PITCHES, SIDE_MARGIN_PITCHES])
        start = points.min(axis=0) - margin
        width, height = np.ceil(points.max(axis=0) + margin - start).astype(int).tolist()
        return cls(to_homography(np.column_stack([linear, -start])), (width, height))

    def set_reference(self, view: BgrImage, feature_mask: UInt8Array) -> None:
        """Later frames are aligned with `view`, by the corners in `feature_mask`."""
        self._reference = np.asarray(cv2.cvtColor(view, cv2.COLOR_BGR2GRAY), np.uint8)
        features = cv2.goodFeaturesToTrack(self._reference, MAX_FEATURE_COUNT, 0.005, VIEW_PITCH, mask=feature_mask)
        self._features = np.asarray([] if features is None else features, np.float32).reshape(-1, 2)
        self.is_registered = True

    def _reduce_image(self, image: BgrImage) -> tuple[BgrImage, Floats]:
        """The view's surroundings at under twice its resolution, and the homography from them to frame pixels."""
        corners = transform_points(
            np.linalg.inv(self.transform), np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * self.size
        )
        scale = np.sqrt(np.linalg.det(self.transform))
        factor = 2 ** int(np.clip(np.log2(1.2 / scale), 0, np.log2(min(image.shape[:2]) / 4)))
        limit = np.array(image.shape[1::-1]) // factor
        start = np.clip(corners.min(axis=0) // factor - VIEW_PITCH // 2, 0, limit - 1).astype(int)
        stop = np.clip(corners.max(axis=0) // factor + VIEW_PITCH // 2, start + 1, limit).astype(int)
        (left, top), (right, bottom) = start * factor, stop * factor
        reduced = image[top:bottom, left:right]
        for _ in range(factor.bit_length() - 1):  # OpenCV vectorizes area resizing only for a factor of 2.
            reduced = np.asarray(cv2.resize(reduced, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
        return reduced, np.array([[1, 0, left], [0, 1, top], [0, 0, 1]]) @ create_scaling(factor)

    def _render_view(self, reduced: BgrImage, to_frame: Floats) -> BgrImage:
        """Band-passed log intensities around level 128, in which a gain on any channel cancels out."""
        warped = cv2.warpAffine(reduced, (self.transform @ to_frame)[:2], self.size, borderMode=cv2.BORDER_REPLICATE)
        levels = cv2.LUT(cv2.GaussianBlur(warped, (3, 3), 0), _LOG_TABLE)
        illumination = cv2.blur(levels, (round(ILLUMINATION_PITCHES * VIEW_PITCH),) * 2)
        return np.asarray(cv2.addWeighted(levels, 1, illumination, -1, 128), np.uint8)

    def _estimate_correction(self, view: BgrImage) -> Floats | None:
        """The similarity from `view` to the reference, or None if too few features agree."""
        if len(self._features) < MIN_INLIER_COUNT:
            return None
        points, status, errors = cv2.calcOpticalFlowPyrLK(
            self._reference,
            cv2.cvtColor(view, cv2.COLOR_BGR2GRAY),
            self._features,
            self._features.copy(),
            winSize=(VIEW_PITCH + 1,) * 2,
            maxLevel=1,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
        )
        is_matched = (status.ravel() > 0) & (errors.ravel() < MAX_PATCH_ERROR)
        if is_matched.sum() < MIN_INLIER_COUNT:
            return None
        affine, inliers = cv2.estimateAffinePartial2D(
            points[is_matched], self._features[is_matched], ransacReprojThreshold=MAX_RESIDUAL_PITCHES * VIEW_PITCH
        )
        return to_homography(np.asarray(affine, float)) if np.count_nonzero(inliers) >= MIN_INLIER_COUNT else None

    def render_view(self, image: BgrImage) -> BgrImage:
        return self._render_view(*self._reduce_image(image))

    def register_frame(self, image: BgrImage) -> BgrImage | None:
        """The view of `image`, or None if no pixel is noticeably different from the last frame that had a view."""
        reduced, to_frame = self._reduce_image(image)
        previous = self._reduced
        if previous.shape == reduced.shape and cv2.norm(previous, reduced, cv2.NORM_INF) <= STATIC_FRAME_TOLERANCE:
            return None
        self._reduced, view = reduced.copy(), self._render_view(reduced, to_frame)
        correction = self._estimate_correction(view)
        self.is_registered = correction is not None
        if correction is None:
            return view
        features = self._features.astype(float)
        if np.abs(transform_points(correction, features) - features).max() < MIN_CORRECTION_PITCHES * VIEW_PITCH:
            return view
        self.transform = correction @ self.transform
        return self._render_view(reduced, to_frame)
