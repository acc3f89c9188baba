"""Draws shapes into 8-bit masks."""

import cv2
import numpy as np

from vision.types import Floats, Points, UInt8Array


def fill_hull(mask: UInt8Array, points: Points, value: int) -> UInt8Array:
    hull = cv2.convexHull(np.nan_to_num(points).clip(-20000, 20000).round().astype(np.int32))
    cv2.fillConvexPoly(mask, hull, (value,))
    return mask


def fill_discs(mask: UInt8Array, centers: Points, radii: Floats | float, value: int) -> None:
    for center, radius in zip(centers, np.broadcast_to(radii, len(centers)), strict=True):
        cv2.circle(mask, center.round().astype(int).tolist(), round(radius), (value,), -1)
