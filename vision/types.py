"""Names for the arrays that the stages pass on."""

import numpy as np
from numpy.typing import NDArray

type BgrImage = NDArray[np.uint8]
"""Height x width x 3, sRGB in OpenCV's order: blue, green, red."""

type UInt8Array = NDArray[np.uint8]
type Floats = NDArray[np.float64]
type Tensor = NDArray[np.float32]
type Points = NDArray[np.float64]
"""The last axis is (x, y). In pixels, whole numbers are pixel centers."""

type BoolArray = NDArray[np.bool_]
type Indices = NDArray[np.intp]
