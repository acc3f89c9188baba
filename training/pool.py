"""A ring buffer of fresh renders on the training device, filled by a background thread."""

import contextlib
import importlib
import threading
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
import torch
from torch import Tensor

from training import examples
from training.augmentation import ROWS_FLAG
from training.scenes.deck import UInt8Array
from training.scenes.tracer import Renderer, denoise_render, load_library

TRAINING_STREAM = 0
MAX_RADIANCE = 20
RESERVED_SLOT_COUNT = 200
"""The oldest slots are not sampled, because the renderer may be overwriting them."""


class _ExampleDataset:
    def __init__(self, backgrounds: UInt8Array, seed: int) -> None:
        self._backgrounds, self._seed = backgrounds, seed

    def __len__(self) -> int:
        return 10**7

    def __getitem__(self, index: int) -> examples.Example:
        cv2.setNumThreads(0)
        rng = np.random.default_rng([TRAINING_STREAM, self._seed, index])
        return examples.draw_example(rng, self._backgrounds)


def _return_unchanged[T](value: T) -> T:
    return value


class RenderPool:
    def __init__(self, backgrounds: UInt8Array, seed: int, capacity: int, worker_count: int, device: str) -> None:
        load_library()  # compiled once, before the workers fork
        make_loader = partial(
            torch.utils.data.DataLoader, _ExampleDataset(backgrounds, seed), None, collate_fn=_return_unchanged
        )
        options = {"num_workers": worker_count, "prefetch_factor": 6, "multiprocessing_context": "fork"}
        self._examples: Iterator[examples.Example] = iter(make_loader(**options) if worker_count else make_loader())
        self._use_gpu = device == "cuda"
        self._renderer = Renderer(backgrounds, use_gpu=self._use_gpu)
        self.renders = torch.zeros(capacity, 4, *examples.RENDER_SIZE[::-1], dtype=torch.half, device=device)
        self.labels = torch.zeros(capacity, examples.MAX_SLOT_COUNT, examples.LABEL_LENGTH, device=device)
        self.render_count, self.requested_count = 0, 0
        self.lock = threading.Lock()
        """Held by whoever needs the device to be free of rendering."""
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._fill, daemon=True)
        if self._use_gpu:
            torch.cuda.synchronize()
        self._thread.start()

    def _fill(self) -> None:
        with contextlib.ExitStack() as stack:
            if self._use_gpu:
                stream = torch.cuda.Stream()
                stack.enter_context(torch.cuda.stream(stream))
                stack.enter_context(importlib.import_module("cupy").cuda.ExternalStream(stream.cuda_stream))
            while not self._stopped.wait(0 if self.render_count < self.requested_count else 0.003):
                if self.render_count < self.requested_count:
                    example = next(self._examples)
                    with self.lock:
                        self._store_example(example)

    def _store_example(self, example: examples.Example) -> None:
        index, device = self.render_count % len(self.renders), self.renders.device
        labels, rows_mask = (torch.from_numpy(array).to(device) for array in (example.labels, example.rows_mask))
        image = torch.from_dlpack(self._renderer.render_on_device(example.scene, 8 if self._use_gpu else 2))
        if not self._use_gpu and index % 3:
            image[..., :3] = torch.from_numpy(denoise_render(image.numpy()))
        image[..., 3] += ROWS_FLAG * rows_mask
        self.renders[index], self.labels[index] = image.nan_to_num().clamp(0, MAX_RADIANCE).permute(2, 0, 1), labels
        self.render_count += 1

    def wait_for_renders(self, count: int) -> None:
        while self.render_count < count:
            if not self._thread.is_alive():
                raise RuntimeError(f"The render thread ended at render_count={self.render_count}.")
            self._stopped.wait(0.002)

    def draw_indices(self, count: int) -> Tensor:
        """Favors newer renders, which have been seen less often. The newest two may still be in flight."""
        newest = self.render_count - 3
        ages = torch.rand(count, device=self.renders.device) ** 1.4 * min(
            newest, len(self.renders) - RESERVED_SLOT_COUNT
        )
        return (newest - ages.long()) % len(self.renders)

    def close(self) -> None:
        self._stopped.set()
        self._thread.join()
