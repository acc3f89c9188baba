"""How well clusters of pegs fit color names that no calibration explains."""

from collections.abc import Sequence

import numpy as np

from calibration.editions.standard_colors import split_shade
from vision.model.channels import COLOR_NAMES
from vision.probability import compute_log_softmax, compute_sigmoid
from vision.types import Floats

SHADE_COST = 3
"""In log odds. Few boxes hold two shades of one color."""
UNLISTED_COLOR_COST = 7
NEIGHBOR_WEIGHT = 0.008
"""How readily a family calls a color by the name of its neighbor in one of these chains."""
_CHAINS = ("yellow green teal blue purple pink red orange yellow", "white grey black", "orange brown")
_NEIGHBORS = {pair for chain in map(str.split, _CHAINS) for pair in zip(chain + chain[1:], chain[1:] + chain)}  # noqa: B905


def list_standard_names(other_names: Sequence[str]) -> list[str]:
    """The candidates without a list of the box's colors. `other_names` are those that the players have used."""
    replaced = {family for name in other_names for family, shade in [split_shade(name)] if not shade}
    shades = (f"{shade} {name}" for name in COLOR_NAMES for shade in ("light", "dark"))
    return list(dict.fromkeys([*other_names, *(name for name in COLOR_NAMES if name not in replaced), *shades]))


def add_opposite_shades(names: Sequence[str], labels: Sequence[int], kept_names: Sequence[str]) -> list[str]:
    """Beside "light blue", a "blue" that nobody has been told yet is "dark blue". `labels` index the names in use."""
    renamed, used_names = list(names), {names[label] for label in labels if label < len(names)}
    for family in used_names - set(kept_names):
        if len(unused_shades := {f"light {family}", f"dark {family}"} - used_names) == 1:
            first, second = names.index(family), names.index(unused_shades.pop())
            renamed[first], renamed[second] = names[second], family
    return renamed


def score_names(log_probabilities: Floats, lightness: Floats, names: Sequence[str], *, is_listed: bool) -> Floats:
    """(cluster, each of `names` and then any other color), from the network's `log_probabilities` of COLOR_NAMES."""
    probabilities = np.exp(compute_log_softmax(log_probabilities))
    scores = np.full((len(lightness), len(names) + 1), -UNLISTED_COLOR_COST * (1 if is_listed else 3), float)
    for index, (family, shade) in enumerate(map(split_shade, names)):
        if family is None:  # A name that says nothing about its color fits only the pegs that are known by it.
            continue
        weights = [
            (other == family) + NEIGHBOR_WEIGHT * is_listed * ((family, other) in _NEIGHBORS) for other in COLOR_NAMES
        ]
        scores[:, index] = np.log(probabilities @ np.array(weights) + 1e-6)
        if shade:
            # A shade is light or dark relative to the other pegs of its family.
            shares = probabilities[:, COLOR_NAMES.index(family)] + 1e-9
            differences = lightness - (lightness @ shares + 0.04) / (shares.sum() + 0.1)
            scores[:, index] += np.log(compute_sigmoid(20 * shade * differences)) - SHADE_COST * (not is_listed)
    return scores
