"""Chooses and cuts the crops that the locator sees. A crop is a 2x3 map from image pixels to input pixels."""

import cv2
import numpy as np

from vision.geometry import get_scale, invert_transform, transform_points
from vision.model.channels import INPUT_HEIGHT, INPUT_WIDTH, MAX_INPUT_PITCH, PADDING_LEVEL
from vision.types import BgrImage, Floats, Points

INPUT_SIZE = np.array([INPUT_WIDTH, INPUT_HEIGHT])
MARGIN_PITCHES = np.array([2.6, 1.8])
"""Context around the board, along and across it, both sides together. Training crops have the same."""
PRESCALE_FACTOR = 1.3
"""An image is first reduced to this multiple of the crop's scale, so that the rotation does not alias."""


def make_crop(center: Points, angle: float, scale: float) -> Floats:
    linear = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return np.column_stack([linear, (INPUT_SIZE - 1) / 2 - linear @ center])


def frame_image(image: BgrImage) -> Floats:
    """The whole image, with its longer side along the input's width."""
    size = np.array(image.shape[1::-1])
    return make_crop((size - 1) / 2, np.pi / 2 * (size[1] > size[0]), (INPUT_SIZE / np.sort(size)[::-1]).min())


def list_tiles(image: BgrImage) -> list[Floats]:
    """Crops at twice the scale of `frame_image`, which overlap and cover the image, if they show more detail."""
    size, crop = np.array(image.shape[1::-1]), frame_image(image)
    centers = np.array([(0.5, 0.5), (0.27, 0.27), (0.73, 0.27), (0.27, 0.73), (0.73, 0.73)]) * size
    scale, angle = 1.85 * get_scale(crop), np.arctan2(crop[0, 1], crop[0, 0])
    return [make_crop(center, angle, scale) for center in centers if scale < 0.6]


def frame_points(points: Points, pitch: float) -> Floats:
    """The points' minimum rectangle with a margin, with its longer side along the input's width."""
    center, (length, width), degrees = cv2.minAreaRect(points.astype(np.float32))
    if length < width:
        length, width, degrees = width, length, degrees + 90
    scale = min(*(INPUT_SIZE / (MARGIN_PITCHES * pitch + (length, width))), MAX_INPUT_PITCH / pitch)
    return make_crop(np.array(center), np.radians((degrees + 90) % 180 - 90), scale)


def flip_crop(crop: Floats, index: int) -> Floats:
    """The same region in one of four orientations. Odd indices are mirror images."""
    signs = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)][index % 4])
    return np.column_stack([crop[:, :2] * signs[:, None], crop[:, 2] * signs + (INPUT_SIZE - 1) * (signs < 0)])


def zoom_crop(crop: Floats, factor: float) -> Floats:
    return np.column_stack([crop[:, :2] * factor, crop[:, 2] * factor + (INPUT_SIZE - 1) / 2 * (1 - factor)])


def cut_crop(image: BgrImage, crop: Floats) -> BgrImage:
    size, padding = np.array(image.shape[1::-1]), (round(255 * PADDING_LEVEL),) * 3
    if (prescale := get_scale(crop) * PRESCALE_FACTOR) < 1:
        corners = transform_points(invert_transform(crop), np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * INPUT_SIZE)
        start = np.clip(corners.min(axis=0) - 2 / prescale, 0, size - 1).astype(int)
        stop = np.clip(corners.max(axis=0) + 2 / prescale, start + 1, size).astype(int)
        reduced_size = np.maximum(1, (stop - start) * prescale).astype(int)
        region = image[start[1] : stop[1], start[0] : stop[0]]
        image = np.asarray(cv2.resize(region, reduced_size.tolist(), interpolation=cv2.INTER_AREA), np.uint8)
        factors = (stop - start) / reduced_size
        crop = np.column_stack([crop[:, :2] * factors, transform_points(crop, start + (factors - 1) / 2)])
    return np.asarray(cv2.warpAffine(image, crop, INPUT_SIZE.tolist(), borderValue=padding), np.uint8)
