"""Plane transforms and image resampling."""

import cv2
import numpy as np

from vision.types import BgrImage, BoolArray, Floats, Points


def transform_points(matrix: Floats, points: Points) -> Points:
    """Applies a 2x3 affine matrix or a 3x3 homography."""
    mapped: Points = points @ matrix[:, :2].T + matrix[:, 2]
    return mapped[..., :2] / mapped[..., 2:] if len(matrix) == 3 else mapped


def invert_transform(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.inv(matrix) if len(matrix) == 3 else cv2.invertAffineTransform(matrix), float)


def to_homography(affine: Floats) -> Floats:
    return np.vstack([affine, [0, 0, 1]])


def create_scaling(scale: float) -> Floats:
    """The homography of resizing an image by `scale`, with whole coordinates at pixel centers."""
    return np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2], [0, 0, 1]])


def get_scale(affine: Floats) -> float:
    return float(np.sqrt(abs(np.linalg.det(affine[:, :2]))))


def get_local_scales(homography: Floats, image_points: Points) -> Floats:
    """Pixels per grid unit at each point: along a row, or if that is foreshortened, across the rows."""
    origins = transform_points(invert_transform(homography), image_points)
    steps = transform_points(homography, origins[:, None] + np.eye(2)) - image_points[:, None]
    # Rows are up to twice as far apart as holes, so only half of a row step is sure to be within one pitch.
    return np.asarray((np.linalg.norm(steps, axis=-1) * (1, 0.6)).max(axis=1))


def is_inside(points: Points, size: tuple[int, int], margin: float | Floats = 0) -> BoolArray:
    """Whether points lie in an image of this width and height, by at least `margin`."""
    return np.asarray(np.minimum(points, np.array(size) - 1 - points).min(axis=-1) >= margin)


def downscale_image(image: BgrImage, max_side: int) -> BgrImage:
    """Fit within `max_side` pixels without aliasing. INTER_AREA is fast only for halving, so it does just that."""
    height, width = image.shape[:2]
    scale = max_side / max(height, width)
    if scale >= 1:
        return image
    while max(image.shape[:2]) >= 1.7 * max_side and min(image.shape[:2]) > 1:
        image = np.asarray(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    return np.asarray(cv2.resize(image, (max(1, round(width * scale)), max(1, round(height * scale)))), np.uint8)


def sample_planes(planes: Floats, points: Points) -> Floats:
    """Bilinear samples of (channel, y, x) at (..., xy), as (..., channel). Outside the planes, values are 0."""
    corners = np.floor(points)[..., None, :] + [(0, 0), (1, 0), (0, 1), (1, 1)]
    size = np.array(planes.shape[:0:-1])
    weights = (1 - np.abs(corners - points[..., None, :])).prod(axis=-1) * ((corners >= 0) & (corners < size)).all(-1)
    indices = corners.clip(0, size - 1).astype(np.intp)
    return np.moveaxis((planes[:, indices[..., 1], indices[..., 0]] * weights).sum(axis=-1), 0, -1)


def measure_distances(points: Points, others: Points) -> Floats:
    """(point, other)."""
    return np.asarray(np.abs((points @ (1, 1j))[:, None] - others @ (1, 1j)))


def measure_spacings(points: Points) -> Floats:
    """From each point to the nearest other."""
    return np.asarray(np.partition(measure_distances(points, points), 1, axis=1)[:, 1])
