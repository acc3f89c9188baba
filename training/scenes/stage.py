"""A board of one style on its table, and the pegs placed in it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from training.scenes import plastics, props
from training.scenes.deck import UInt8Array, draw_deck_texture
from training.scenes.meshes import Array, add_height, make_shell
from training.scenes.pegs import HoleShape, draw_hole_shape
from training.scenes.style import Style
from training.scenes.world import DECK_TEXTURE, ObjectClass, World

EXTRA_ROW_COUNT = 2
"""Grid rows past each end of the board, which are labelled as having no holes."""
EMPTY = -1


@dataclass(frozen=True, slots=True)
class Stage:
    """Slots are indexed by row, then code holes before key holes."""

    style: Style
    world: World
    deck_texture: UInt8Array
    grid: Array
    """(row, slot, xyz), with EXTRA_ROW_COUNT more rows at each end."""
    peg_axes: Array
    """The direction in which a peg would point, for each entry of `grid`."""
    secret_bases: Array
    secret_axis: Array
    peg_material: int
    key_material: int

    @property
    def is_key(self) -> NDArray[np.bool_]:
        return np.arange(self.grid.shape[1]) >= self.style.hole_count

    @property
    def heads(self) -> Array:
        heights = np.where(self.is_key, self.style.key_peg.head_height, self.style.code_peg.head_height)
        return np.asarray(self.grid + self.peg_axes * heights[:, None])

    @property
    def radii(self) -> Array:
        return np.where(self.is_key, self.style.key_peg.radius, self.style.code_peg.radius)

    @property
    def secret_heads(self) -> Array:
        return self.secret_bases + self.secret_axis * self.style.code_peg.head_height


@dataclass(frozen=True, slots=True)
class Position:
    """Indices into the style's code or key plastics, or EMPTY."""

    slots: NDArray[np.int64]
    """(row, slot), without extra rows."""
    secret: NDArray[np.int64]
    """Of length 0 if no secret is placed."""


def trim_extra_rows[T: np.generic](values: NDArray[T]) -> NDArray[T]:
    return values[EXTRA_ROW_COUNT:-EXTRA_ROW_COUNT]


def _draw_grid(rng: Generator, style: Style) -> Array:
    ys = np.arange(-EXTRA_ROW_COUNT, style.row_count + EXTRA_ROW_COUNT) * style.row_pitch
    grid: Array = np.vstack([style.code_holes[0], style.key_offsets]) + np.outer(ys, (0, 1))[:, None]
    if style.hole_count > 6 and rng.random() < 0.4:  # a hexagonal peg board
        grid[::2, :, 0] += 0.5
    if rng.random() < 0.08:  # drilled without a jig
        grid += rng.normal(0, (0.07, 0.03), (len(ys), 1, 2)) + rng.normal(0, 0.012, grid.shape)
    return grid


def _list_holes(rng: Generator, style: Style, rows: Array) -> list[tuple[Array, HoleShape]]:
    code_holes, key_holes = np.split(rows, [style.hole_count], axis=1)
    holes = [(code_holes, style.code_hole), (key_holes, style.key_hole), (style.score_holes, style.score_hole)]
    if style.secret_mount == "deck":
        holes.append((style.secret_holes, style.code_hole))
    key_gap = np.abs(style.key_offsets[:, :1] - np.arange(style.hole_count)).min() if key_holes.size else 0
    if key_gap > 1.35 and rng.random() < 0.3:  # a turn marker's hole between code and key holes
        last_holes = code_holes[:, -1 if style.key_side > 0 else 0]
        holes.append((last_holes + np.array([style.key_side * key_gap * 0.55, 0]), draw_hole_shape(rng, 0.1, 0.16)))
    return [(centers.reshape(-1, 2), shape) for centers, shape in holes if centers.size]


def draw_stage(rng: Generator, table_rng: Generator, style: Style, backgrounds: UInt8Array) -> Stage:
    """`rng` determines the board itself, and `table_rng` everything around it."""
    world, body_color = World(), style.body_color
    roughness, gloss, glow = rng.uniform(0.15, 0.7), rng.uniform(0.25, 0.6), rng.choice([0, rng.uniform(0, 0.1)])
    deck_material = world.add_material(roughness, gloss, glow, DECK_TEXTURE)
    angle, scale = table_rng.uniform(0, 6.3), np.exp(-table_rng.uniform(1.6, 3.6))
    cosine, sine, offset = np.cos(angle) * scale, np.sin(angle) * scale, table_rng.random()
    table_finish = table_rng.uniform(0.2, 0.7), table_rng.choice([0, 0.4]), 0
    table_texture = int(table_rng.integers(len(backgrounds)))
    world.add_material(*table_finish, table_texture, (cosine, sine, offset, -sine, cosine, offset))
    body_material = world.add_material(roughness, gloss, glow)
    peg_roughness = rng.uniform(0.08, 0.3) if rng.random() < 0.65 else rng.uniform(0.3, 0.6)
    peg_glow = rng.choice([0, rng.uniform(0, 0.3), rng.uniform(0.2, 0.6)], p=[0.4, 0.35, 0.25])  # translucent plastic
    peg_material = world.add_material(peg_roughness, rng.uniform(0.35, 0.75), peg_glow)

    key_material = peg_material
    if rng.random() < 0.35:  # thin plastic, which light passes through
        key_material = world.add_material(rng.uniform(0.1, 0.6), rng.uniform(0.3, 0.7), rng.uniform(0, 0.9))

    grid = _draw_grid(rng, style)
    holes = _list_holes(rng, style, trim_extra_rows(grid))
    corner_radius = rng.uniform(0.05, 0.6) if rng.random() < 0.7 else rng.uniform(0.6, 1.3)
    deck_texture = draw_deck_texture(rng, style, holes, corner_radius, backgrounds)
    floor_colors = [body_color, body_color * 0.1, body_color * 0.3, plastics.draw_any_color(rng), np.full(3, 0.9)]
    floor_color = floor_colors[rng.choice(5, p=[0.38, 0.26, 0.16, 0.07, 0.13])]
    for centers, hole in holes:
        profile, positions = [(hole.rim + 0.05, -0.003), *hole.profile], add_height(centers, -0.001)
        shades = [0, *hole.shades]
        world.add_revolved(profile, positions, body_color, deck_material, shades=shades, inner_color=floor_color)
    lip, flare = rng.choice([0, 0, rng.uniform(0.05, 0.3)]), rng.uniform(0.12, 0.4)
    base_flare = flare + rng.choice([0, 0, rng.uniform(0, 0.8)])
    wall = [(-base_flare, -style.thickness), (-flare, lip - 0.14), (0.03 - flare, lip - 0.05), (0.1 - flare, lip)]
    shell = make_shell(style.bounds[0], style.bounds[1], corner_radius, [*wall, (-0.01, lip), (0.02, -0.004)])
    world.add_mesh(shell, body_color if rng.random() < 0.85 else plastics.draw_body_color(rng), body_material)
    props.add_ribs(rng, world, style, body_material)

    secret_height = rng.uniform(0.2, 0.7) * (style.secret_mount == "raised")
    secret_bases, secret_axis = add_height(style.secret_holes, secret_height), np.array([0, 0, 1.0])
    if style.secret_mount == "end":
        wall_y = style.bounds[1, 1] + (flare + base_flare) / 2
        secret_bases[:, 1:] = wall_y - 0.4 * style.code_peg.head_height, -style.thickness / 2
        secret_axis = np.array([0, 1.0, 0])
    elif style.secret_mount != "none":
        props.add_shield(rng, world, style, body_material, secret_height)
    props.add_spare_pegs(table_rng, world, style, body_material, peg_material)
    props.add_clutter(table_rng, world, style, len(backgrounds))

    points = add_height(grid).reshape(*grid.shape[:2], 3)
    axes = rng.normal((0, 0, 1), rng.choice([0.015, 0.035, 0.07]), points.shape)
    axes /= np.linalg.norm(axes, axis=-1, keepdims=True)
    return Stage(style, world, deck_texture, points, axes, secret_bases, secret_axis, peg_material, key_material)


def place_pegs(rng: Generator, stage: Stage, position: Position) -> World:
    """A copy of the stage's world with the pegs of `position`, and up to two on the score track."""
    style, world = stage.style, stage.world.copy()
    bases, axes = trim_extra_rows(stage.grid), trim_extra_rows(stage.peg_axes)
    code_colors, key_colors = (
        np.array([p.color for p in group]) for group in (style.code_plastics, style.key_plastics)
    )
    # Drawn for every slot, so that one seed gives a peg the same color in each position of a game.
    variations = rng.normal(0, 0.04, (*bases.shape[:2], 1)) + rng.normal(0, 0.015, bases.shape)
    variations = np.exp(variations * rng.choice([1, 2], p=[0.8, 0.2]))
    for peg, colors, material, is_kind in (
        (style.code_peg, code_colors, stage.peg_material, ~stage.is_key),
        (style.key_peg, key_colors, stage.key_material, stage.is_key),
    ):
        if (selected := (position.slots != EMPTY) & is_kind).any():
            varied = np.minimum(colors[position.slots[selected]] * variations[selected], 0.97)
            world.add_revolved(peg.profile, bases[selected], varied, material, axes=axes[selected])
    if len(position.secret):
        profile, colors = style.code_peg.profile, code_colors[position.secret]
        world.add_revolved(
            profile, stage.secret_bases, colors, stage.peg_material, ObjectClass.SECRET, stage.secret_axis
        )
    if len(style.score_holes) and (count := int(rng.integers(3))):
        positions = add_height(rng.choice(style.score_holes, count))
        world.add_revolved(style.key_peg.profile, positions, key_colors[:count], stage.key_material)
    return world
