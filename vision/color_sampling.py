"""Colors as the camera recorded them, in linear RGB."""

import numpy as np

from vision.types import BgrImage, Floats, Points

_LINEAR = (np.arange(256) / 255) ** 2.2


def make_disc(point_count: int) -> Points:
    """Points spread evenly over the unit disc, on a golden-angle spiral."""
    indices = np.arange(point_count)
    directions = np.column_stack([np.cos(indices * 2.4), np.sin(indices * 2.4)])
    return np.asarray(np.sqrt((indices + 0.5) / point_count)[:, None] * directions)


def sample_colors(image: BgrImage, points: Points) -> Floats:
    indices = points.round().clip(0, np.array(image.shape[1::-1]) - 1).astype(np.intp)
    return np.asarray(_LINEAR[image[indices[..., 1], indices[..., 0], ::-1]])


def measure_body_colors(image: BgrImage, centers: Points, radii: Floats) -> Floats:
    """A trimmed mean inside each disc, without its highlight and its shaded rim."""
    pixels = sample_colors(image, centers[:, None] + make_disc(48) * radii[:, None, None])
    # A highlight raises the weakest channel most.
    matte = np.take_along_axis(pixels, np.argsort(pixels.min(axis=2), axis=1)[:, :38, None], axis=1)
    lit = np.take_along_axis(matte, np.argsort(matte.sum(axis=2), axis=1)[:, 10:, None], axis=1)
    return np.asarray(np.sort(lit, axis=1)[:, 6:-6].mean(axis=1))
