"""The input and output layout of the locator and the slot network, shared by training and inference."""

from typing import Any

INPUT_WIDTH, INPUT_HEIGHT = 512, 320
PADDING_LEVEL = 0.45
"""The grey, from 0 to 1, of the part of a crop that lies outside the image."""
MAX_INPUT_PITCH = 52
"""Pixels between code holes in a crop. A larger scale shows no more detail, and less context."""
MASK_STRIDE = 4
"""Input pixels per cell of a mask."""
OFFSET_SCALE = 32.0
"""Pixels per unit of the vector fields."""

COLOR_NAMES = ("red", "orange", "yellow", "green", "teal", "blue", "purple", "pink", "brown", "white", "grey", "black")
KEY_COLORS = ("black", "white", "red", "yellow")
HOLE_COUNTS = (3, 4, 5, 6)
CODE, KEY, SECRET = range(3)
"""Slot kinds."""

# The locator's maps, at stride 4. HEATMAPS holds five maps at stride 2, pixel-unshuffled.
HEATMAPS, MASKS, FIELDS = slice(0, 20), slice(20, 24), slice(24, 33)
CODE_HOLES, KEY_HOLES, SECRET_HEADS, CODE_HEADS, KEY_HEADS = range(5)
ROWS_MASK, SECRET_MASK, HAND_MASK, SHIELD_MASK = range(4)
# Within FIELDS. TO_HOLE is valid at the head of a peg, and the others at a hole.
TO_HEAD, TO_HOLE, LOG_PITCH, HOLE_COUNT_LOGITS = slice(0, 2), slice(2, 4), 4, slice(5, 9)

PATCH_SIDE = 16
SLOT_OUTPUTS = ("slots", "embeddings")
SLOT_INPUTS = ("patches", "pixels", "offsets", "kinds", "shapes", "biases")

# The slot network's output, per slot. Offsets are in pitches, along the patch's axes.
IS_HOLE, IS_OCCLUDED, IS_FILLED = range(3)
KEY_COLOR_LOGITS, NAME_LOGITS, ALBEDO, ALBEDO_LOG_ERROR = slice(3, 7), slice(7, 19), slice(19, 22), 22
POINT_OFFSETS, POINT_LOG_ERRORS = slice(23, 27), slice(27, 29)
"""Of the hole, then of the head."""
ALBEDO_SCALE = 0.3
"""ALBEDO is sRGB less 0.5, in this unit."""


def convert_albedos(slots: Any) -> Any:
    """From (..., channel) slot outputs to sRGB. Accepts NumPy arrays and tensors."""
    return slots[..., ALBEDO] * ALBEDO_SCALE + 0.5


def compute_pair_logits(embeddings: Any) -> Any:
    """From (..., slot, channel) color embeddings, the log odds that two slots' pegs share a color.

    The last channel is a precision, which is low for a peg that is seen badly. Accepts NumPy arrays and tensors.
    """
    vectors, raw = embeddings[..., :-1], embeddings[..., -1:] + 1
    precisions = (raw + (raw * raw + 1) ** 0.5) / 2
    norms = (vectors * vectors).sum(-1)[..., None]
    distances = (norms + norms.mT - 2 * vectors @ vectors.mT).clip(min=1e-4) ** 0.5
    return (2.5 - distances) * 2 * precisions * precisions.mT / (precisions + precisions.mT + 1e-4) - 1
