"""Procedural surfaces: wood, cloth, marbling, print and lettering. Linear RGB, float32."""

import string

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from training.scenes import plastics

type Texture = NDArray[np.float32]


def draw_noise(rng: Generator, shape: tuple[int, int], across: float, along: float) -> Texture:
    """Smooth noise of about unit variance, with features of the given sizes in texels."""
    coarse = rng.normal(size=(int(shape[0] / along) + 2, int(shape[1] / across) + 2)).astype(np.float32)
    return np.asarray(cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)


def draw_grain(rng: Generator, shape: tuple[int, int], kind: str) -> Texture:
    """A multiplier around 1."""
    if kind == "wood":
        streaks = draw_noise(rng, shape, rng.uniform(1.5, 5), rng.uniform(20, 200))
        field = streaks * rng.uniform(0.02, 0.16) + draw_noise(rng, shape, 25, 260) * rng.uniform(0.03, 0.2)
    elif kind == "marbled":
        size = rng.uniform(2, 30)
        field = (draw_noise(rng, shape, size, size) + draw_noise(rng, shape, 2, 2) / 2) * rng.uniform(0.03, 0.2)
    else:
        field = draw_noise(rng, shape, 60, 60) * 0.025
    return np.asarray(np.exp(field)[..., None], np.float32)


def draw_text(
    rng: Generator, mask: NDArray[np.uint8], origin: tuple[float, float], height: float, text: str = ""
) -> None:
    text = text or "".join(rng.choice(list(string.ascii_uppercase + "OOODQ0869o"), rng.integers(3, 11)))
    weight = max(1, round(height * rng.uniform(0.06, 0.2)))
    font = int(rng.choice([0, 2, 3, 4]))
    cv2.putText(mask, text, (int(origin[0]), int(origin[1])), font, height / 22, (255,), weight, cv2.LINE_AA)


def draw_print(rng: Generator, base: Texture, shape_count: int) -> Texture:
    """Scatters lettering, discs and boxes, as on a box lid, a newspaper or a patterned cloth."""
    result = base.copy()
    for _ in range(max(1, shape_count // 8)):
        mask = np.zeros(base.shape[:2], np.uint8)
        for _ in range(8):
            x, y = (int(v) for v in rng.uniform(0, base.shape[1::-1]))
            size, kind = int(rng.uniform(4, 30)), rng.random()
            if kind < 0.5:
                draw_text(rng, mask, (x, y), size)
            elif kind < 0.75:
                cv2.circle(mask, (x, y), size // 2, (255,), int(rng.choice([-1, 2])))
            else:
                cv2.rectangle(mask, (x, y), (x + 3 * size, y + int(rng.uniform(3, 80))), (255,), -1)
        result[mask > 127] = plastics.draw_any_color(rng)
    return result


def draw_table(rng: Generator, size: int) -> Texture:
    kind = str(rng.choice(["wood", "marbled", "plain", "checked", "printed"], p=[0.33, 0.17, 0.25, 0.12, 0.13]))
    color = plastics.draw_any_color(rng)
    if kind == "wood":
        color = plastics.draw_color(rng, ((15, 40), (0.3, 0.75), (0.25, 0.9)))
    elif rng.random() < 0.45:
        color = plastics.draw_color(rng, ((0, 360), (0, 0.15), (0.6, 0.95)))
    surface = (draw_grain(rng, (size, size), kind) * color).astype(np.float32)
    if rng.random() < 0.15:  # a mottled cloth
        feature_size = rng.uniform(2, 9)
        surface *= np.exp(draw_noise(rng, (size, size), feature_size, feature_size) * rng.uniform(0.1, 0.5))[..., None]
    if kind == "checked":
        stripes = 1 - rng.uniform(0.2, 0.7) * (np.arange(size) // rng.integers(3, 40) % 2)
        surface *= (stripes[:, None] * stripes)[..., None]
    return np.clip(draw_print(rng, surface, 56) if kind == "printed" else surface, 0, 0.95)
