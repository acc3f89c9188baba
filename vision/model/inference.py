"""Runs the bundled networks with `cv2.dnn`."""

import threading
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from vision.types import Floats, Tensor

_LOCK = threading.Lock()
"""A `cv2.dnn.Net` holds its inputs between calls, and both the server and the main thread read images."""


def _enable_half_precision(network: cv2.dnn.Net) -> None:
    """Takes a third off the time. On Linux, OpenCV 4.13 logs a fallback to float32 that it never makes."""
    previous_level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    network.setPreferableTarget(cv2.dnn.DNN_TARGET_CPU_FP16)
    cv2.utils.logging.setLogLevel(previous_level)
    network.enableWinograd(True)  # on macOS, the target disables it


@cache
def _load_network(name: str) -> cv2.dnn.Net:
    content = (files("vision") / "models" / f"{name}.onnx").read_bytes()
    network = cv2.dnn.readNetFromONNX(np.frombuffer(content, np.uint8))
    if name == "locator" and {"NEON_FP16", "*NEON_FP16"} & set(cv2.getCPUFeaturesLine().split()):
        _enable_half_precision(network)
    return network


def run_network(name: str, inputs: Mapping[str, Floats | Tensor], output_names: Sequence[str] = ()) -> list[Floats]:
    """Without `output_names`, returns all outputs."""
    with _LOCK:
        network = _load_network(name)
        for input_name, values in inputs.items():
            network.setInput(np.ascontiguousarray(values, np.float32), input_name)
        return [
            np.asarray(output) for output in network.forward(output_names or network.getUnconnectedOutLayersNames())
        ]
