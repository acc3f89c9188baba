"""Builds and calls tracer.cu: with g++ for a CPU, and with CuPy for a GPU."""

import ctypes
import importlib
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from training.scenes.meshes import Array

SOURCE_PATH = Path(__file__).with_name("tracer.cu")
BLOCK_SIDE = 8
DENOISING_OFFSET = np.float32(0.02)
"""Added to linear light before the logarithm, in which the noise of a render is about even."""


@dataclass(frozen=True, slots=True)
class Scene:
    buffer: NDArray[np.float32]
    deck_texture: NDArray[np.uint8]
    size: tuple[int, int]
    """Width and height in pixels."""


@cache
def load_library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as build_directory:
        library_path = Path(build_directory) / "tracer.so"
        options = ["-O3", "-fno-math-errno", "-shared", "-fPIC", "-x", "c++"]
        subprocess.run(["g++", *options, SOURCE_PATH, "-o", library_path], check=True)
        return ctypes.CDLL(str(library_path))


def _get_pointer(array: Any) -> ctypes.c_void_p:
    pointer: ctypes.c_void_p = array.ctypes.data_as(ctypes.c_void_p)
    return pointer


def build_tree(boxes: Array) -> NDArray[np.float32]:
    """The bounding volume hierarchy over (low, high) boxes."""
    nodes = np.zeros((2 * len(boxes), 8), np.float32)
    load_library().build_tree(_get_pointer(np.ascontiguousarray(boxes, np.float32)), len(boxes), _get_pointer(nodes))
    return nodes


def cast_rays(scene: Scene, targets: Array) -> Array:
    """The distance from the camera to the first surface, along the ray through each target."""
    points, distances = np.ascontiguousarray(targets, np.float32), np.zeros(targets.shape[:-1], np.float32)
    inputs = map(_get_pointer, (scene.buffer, scene.deck_texture, points))
    load_library().cast_rays(*inputs, distances.size, _get_pointer(distances))
    return distances.astype(float)


def render_pixels(scene: Scene, backgrounds: NDArray[np.uint8], points: Array, sample_count: int) -> Array:
    """Linear RGB and the ObjectClass at the pixels nearest to `points`."""
    pixels, values = np.ascontiguousarray(points.round(), np.int32), np.zeros((*points.shape[:-1], 4), np.float32)
    inputs = map(_get_pointer, (scene.buffer, scene.deck_texture, backgrounds, pixels))
    load_library().render_pixels(*inputs, pixels.size // 2, sample_count, _get_pointer(values))
    return np.asarray(np.nan_to_num(values), float)


def denoise_render(image: NDArray[np.float32]) -> NDArray[np.float32]:
    """The linear RGB of a render with few samples, as smooth and yet sharp as a photo in good light."""
    encoded = np.log(np.nan_to_num(image[..., :3]).clip(0) + DENOISING_OFFSET)
    return (np.exp(np.asarray(cv2.bilateralFilter(encoded, 5, 0.8, 1.2), np.float32)) - DENOISING_OFFSET).clip(0)


class Renderer:
    """Renders (height, width, 4) images: linear RGB, and the ObjectClass."""

    def __init__(self, backgrounds: NDArray[np.uint8], *, use_gpu: bool) -> None:
        self._backgrounds = backgrounds
        self._cupy = importlib.import_module("cupy") if use_gpu else None
        if self._cupy:
            self._backgrounds = self._cupy.asarray(backgrounds)
            options = ("--use_fast_math", "-std=c++17")
            self._kernel = self._cupy.RawKernel(SOURCE_PATH.read_text(), "render", options=options)

    def render_on_device(self, scene: Scene, sample_count: int) -> Any:
        """Returns a NumPy array, or with a GPU, a CuPy array on the current CuPy stream."""
        if not (cupy := self._cupy):
            image = np.zeros((*scene.size[::-1], 4), np.float32)
            inputs = map(_get_pointer, (scene.buffer, scene.deck_texture, self._backgrounds))
            load_library().render(*inputs, *scene.size, sample_count, _get_pointer(image))
            return image
        image = cupy.empty((*scene.size[::-1], 4), np.float32)
        arrays = cupy.asarray(scene.buffer), cupy.asarray(scene.deck_texture), self._backgrounds
        grid = tuple(-(-side // BLOCK_SIDE) for side in scene.size)
        self._kernel(grid, (BLOCK_SIDE, BLOCK_SIDE), (*arrays, *map(np.int32, (*scene.size, sample_count)), image))
        return image

    def render_image(self, scene: Scene, sample_count: int) -> NDArray[np.float32]:
        image = self.render_on_device(scene, sample_count)
        return np.asarray(np.nan_to_num(image.get() if self._cupy else image))
