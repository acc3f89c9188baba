"""The feature space in which peg colors are compared: two chroma axes that shading leaves alone, and a log level."""

import numpy as np

from vision.types import Floats

GAMMA = 2.2
LEVEL_FLOOR = 0.12
"""Added to the encoded level, so that a black peg's noise does not count as chroma."""
PEG_SCATTER = np.array([0.033, 0.032, 0.11])
PEG_SCATTER_SLOPES = np.array([0.02, 0.006, 0.08])
"""In saturation, hue and level: for a pale neutral peg, and its growth with chroma, chroma and darkness."""
_OPPONENT_AXES = np.array([[1, 0], [-0.5, 0.866], [-0.5, -0.866]])


def compute_features(linear: Floats) -> Floats:
    encoded = np.maximum(linear, 1e-5) ** (1 / GAMMA)
    level = encoded.max(axis=-1, keepdims=True) + LEVEL_FLOOR
    return np.concatenate([encoded @ _OPPONENT_AXES / level, np.log(level)], axis=-1)


def compute_hue_axes(features: Floats) -> Floats:
    """(..., 3, 3): the rotation from feature differences to (saturation, hue, level) at `features`."""
    angle = np.arctan2(features[..., 1], features[..., 0])
    axes = np.zeros((*angle.shape, 3, 3))
    axes[..., 0, 0] = axes[..., 1, 1] = np.cos(angle)
    axes[..., 0, 1], axes[..., 1, 0], axes[..., 2, 2] = np.sin(angle), -np.sin(angle), 1
    return axes


def compute_peg_scatter(features: Floats) -> Floats:
    """The standard deviation among pegs of one color in one image, in saturation, hue and level."""
    chroma = np.hypot(features[..., 0], features[..., 1])
    darkness = np.clip(-features[..., 2] - 0.5, 0, 1)
    return np.asarray(PEG_SCATTER + np.stack([chroma, chroma, darkness], axis=-1) * PEG_SCATTER_SLOPES)


def compute_separations(linear: Floats) -> Floats:
    """The distance between each two colors, in multiples of `compute_peg_scatter`."""
    features = compute_features(linear)
    midpoints = (features[:, None] + features) / 2
    differences = np.matvec(compute_hue_axes(midpoints), features[:, None] - features)
    return np.asarray(np.linalg.norm(differences / compute_peg_scatter(midpoints), axis=-1))


def parse_hex(text: str) -> Floats:
    """From #rrggbb to linear RGB."""
    return (np.array(list(bytes.fromhex(text.removeprefix("#")))) / 255) ** GAMMA


def format_hex(linear: Floats) -> str:
    return "#" + bytes((np.clip(linear, 0, 1) ** (1 / GAMMA) * 255).round().astype(np.uint8)).hex()
