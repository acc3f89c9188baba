"""Peg and hole shapes."""

from dataclasses import dataclass
from typing import Self

from numpy.random import Generator

from training.scenes.meshes import Profile, make_arc

CODE_SHAPES = {
    "dome": 6,
    "ball": 4,
    "bullet": 3,
    "mushroom": 3.5,
    "flat": 1.5,
    "pawn": 3,
    "skittle": 2,
    "marble": 1.5,
    "pin": 2,
}
KEY_SHAPES = {
    "dome": 1,
    "ball": 4,
    "mushroom": 4,
    "flat": 3,
    "dimpled": 2,
    "pawn": 2.5,
    "skittle": 1.5,
    "marble": 0.7,
    "pin": 1.3,
    "bulb": 6,
}


@dataclass(frozen=True, slots=True)
class PegShape:
    name: str
    profile: Profile
    radius: float
    head_height: float
    """Of the middle of the head, above the deck."""
    hole_radius: float

    def scale(self, factor: float) -> Self:
        profile = [(radius * factor, z * factor) for radius, z in self.profile]
        return type(self)(
            self.name, profile, self.radius * factor, self.head_height * factor, self.hole_radius * factor
        )


def draw_peg_shape(rng: Generator, shapes: dict[str, float], radius: float, max_stem: float) -> PegShape:
    """Draws a shape. `max_stem` is the longest bare stem, in head radii."""
    total = sum(shapes.values())
    name = str(rng.choice(list(shapes), p=[weight / total for weight in shapes.values()]))
    r, stem = radius, radius * rng.uniform(0.35, 0.62)
    lift = r * rng.uniform(0, max_stem)
    hole = stem * rng.uniform(1, 1.4)
    outline: Profile
    match name:
        case "dome":
            lift, squash = r * rng.uniform(0.02, 0.25), rng.uniform(0.65, 1.1)
            outline = [(stem, lift), (r, lift), *make_arc(r, lift + 0.1 * r, 0, squash)]
            head, hole = lift + 0.45 * r, r * rng.uniform(0.4, 0.85)
        case "bullet":
            side = r * rng.uniform(0.3, 1)
            outline = [(stem, 0.03), (r, 0.03), (r, 0.04), *make_arc(r, 0.04 + side, 0, rng.uniform(0.8, 1.2))]
            head = side + 0.2 * r
        case "ball":
            head = lift + 0.8 * r
            outline = [(stem, lift * 0.9), *make_arc(r, head, -55, rng.uniform(0.88, 1.05), 10)]
        case "bulb":
            head = r * rng.uniform(1.5, 3)
            outline = [
                (stem, 0.01),
                (stem * rng.uniform(1, 1.3), head - 1.3 * r),
                *make_arc(r, head, -40, rng.uniform(0.8, 1.05), 9),
            ]
        case "mushroom":
            lift += 0.3 * r
            outline = [
                (stem, lift * 0.95),
                (stem, lift),
                (r, lift),
                *make_arc(r, lift + 0.15 * r, 0, rng.uniform(0.5, 1)),
            ]
            head = lift + 0.4 * r
        case "flat" | "dimpled":
            lift += 0.2 * r
            top, taper = lift + r * rng.uniform(0.4, 1.2), rng.uniform(0.8, 1)
            outline = [(stem, lift * 0.95), (stem, lift), (r, lift), (r, lift + 0.05 * r)]
            outline += [(taper * r, top - 0.12 * r), (0.85 * taper * r, top), (0.45 * r, top)]
            outline += [(0.3 * r, top - 0.3 * r), (0, top - 0.35 * r)] if name == "dimpled" else [(0, top)]
            head = top - 0.3 * r
        case "pawn":
            head = r * rng.uniform(1.8, 4)
            body_radius, neck = r * rng.uniform(0.75, 1.05), r * rng.uniform(0.5, 0.82)
            below = head - 0.8 * r
            outline = [
                (stem, 0.01),
                (0.85 * body_radius, 0.02),
                (body_radius, 0.3 * below),
                (0.9 * body_radius, 0.6 * below),
            ]
            outline += [(neck, below), *make_arc(r, head, -28, rng.uniform(0.85, 1.15), 8)]
            hole = r * rng.uniform(0.55, 0.85)
        case "skittle":  # a smooth waist between the foot and an oval head
            head, foot, waist = r * rng.uniform(2, 4), r * rng.uniform(0.6, 1.1), r * rng.uniform(0.5, 0.8)
            below = head - 0.5 * r
            outline = [(stem, 0.01), (0.9 * foot, 0.02), (foot, 0.15 * below), ((foot + waist) / 2, 0.35 * below)]
            outline += [(waist, 0.55 * below), (0.6 * waist + 0.4 * r, 0.8 * below)]
            outline += make_arc(r, head, -15, rng.uniform(0.9, 1.3), 7)
            hole = r * rng.uniform(0.5, 0.85)
        case "pin":
            top = r * rng.uniform(1, 3.5)
            outline = [(0.8 * r, 0.01), (r, 0.02), (r, top - 0.2 * r)]
            outline += make_arc(r, top - 0.15 * r, 10, rng.uniform(0.2, 1), 5)
            head, hole = top - 0.2 * r, r * rng.uniform(0.6, 1)
        case _:
            hole = r * rng.uniform(0.55, 0.88)
            head = (r * r - hole * hole) ** 0.5
            return PegShape(name, make_arc(r, head, -90, 1, 12), r, head, hole)
    return PegShape(name, [(0, -1.3 * r), (stem, -1.3 * r), (stem, -0.02), *outline], r, head, hole)


@dataclass(frozen=True, slots=True)
class HoleShape:
    profile: Profile
    """From the rim on the deck, inwards and down to the middle of the floor."""
    shades: list[float]
    """For each point of the profile, how far its color is from the deck's towards the floor's."""

    @property
    def rim(self) -> float:
        return self.profile[0][0]


def draw_hole_shape(rng: Generator, radius: float, max_rim: float) -> HoleShape:
    """Draws a plain, countersunk, collared or ringed hole whose rim stays within `max_rim`."""
    radius = min(radius, max_rim * 0.85)
    rim = min(max_rim, radius * rng.uniform(1.3, 2.1))
    rise, middle = radius * rng.uniform(0.15, 0.55), (rim + radius) / 2
    depth = radius * (rng.uniform(0.6, 1.5) if rng.random() < 0.25 else rng.uniform(2, 5))
    plain: Profile = [(radius * 1.08, 0), (radius, -0.08 * radius)]
    mouths: list[Profile] = [
        plain,
        plain,
        [(rim, 0), (radius, -min(rim - radius, 0.5 * depth) * rng.uniform(0.4, 1))],
        [(rim, 0), (rim * 0.95, rise), (middle, rise * 1.1), (radius * 1.05, rise), (radius, 0)],
        [(rim, 0), (rim * 0.92, -rise * 0.6), (middle, -rise * 0.6), (middle * 0.92, 0), *plain],
    ]
    mouth = mouths[rng.integers(len(mouths))]
    pit: Profile = [(radius, -0.6 * depth), (radius, -depth), (radius * 0.93, -depth), (0, -depth)]
    wall = rng.choice([0, 0.9], p=[0.55, 0.45])
    return HoleShape(mouth + pit, [0.0] * len(mouth) + [wall, wall, 1, 1])
