"""What stands on and around the deck: ribs, the shield, spare pegs and clutter."""

import numpy as np
from numpy.random import Generator

from training.scenes import plastics
from training.scenes.meshes import Mesh, add_height, make_arc, make_block, make_shell, merge_meshes
from training.scenes.style import Style
from training.scenes.world import ObjectClass, World

MAX_TRAY_PEG_COUNT = 350


def add_ribs(rng: Generator, world: World, style: Style, material: int) -> None:
    """Raised bars between the rows, joining each row's holes, and beside the code holes."""
    height, width = rng.uniform(0.03, 0.12), rng.uniform(0.02, 0.06)
    between_rows, between_holes, beside_holes, has_knobs = rng.random(4) < [0.3, 0.18, 0.25, 0.3]
    xs = np.append(style.key_offsets[:, 0], [-0.1, style.hole_count - 0.9])
    key_xs = xs[: max(1, len(xs) - 2)]
    spans = [(xs.min() - 0.4, xs.max() + 0.4), (-0.5, style.hole_count - 0.5), (key_xs.min() - 0.3, key_xs.max() + 0.3)]
    x0, x1 = spans[rng.choice(3, p=[0.5, 0.3, 0.2])]
    ys, rim = style.code_holes[:, 0, 1], style.code_hole.rim * 0.9
    edges = ys + style.row_pitch / 2
    bars: list[Mesh] = []
    if between_rows:
        bars += [make_block((x0, y - width, -0.01), (x1, y + width, height)) for y in edges]
    for x in range(style.hole_count - 1) if between_holes else ():
        bars += [make_block((x + rim, y - width, -0.01), (x + 1 - rim, y + width, height)) for y in ys]
    for side_x in (-0.52, style.hole_count - 0.48) if beside_holes else ():
        bars.append(make_block((side_x - width, -0.5, -0.01), (side_x + width, ys[-1] + 0.5, height)))
    if bars:
        world.add_mesh(merge_meshes(bars), style.body_color, material)
    if between_rows and has_knobs:
        positions = [(x, y, 0.02) for x in (x0, x1) for y in edges]
        world.add_revolved(make_arc(width * 2, 0, 0, steps=4), positions, style.body_color, material)


def add_shield(rng: Generator, world: World, style: Style, material: int, secret_height: float) -> None:
    y, (x0, x1) = style.secret_holes[0, 1], style.secret_holes[[0, -1], 0] + rng.uniform(0.6, 0.9) * np.array([-1, 1])
    if rng.random() < 0.15:
        x0, x1 = style.bounds[:, 0]
    front, back = y - rng.uniform(0.6, 0.9), y + rng.uniform(0.3, 0.7)
    top = secret_height + style.code_peg.head_height + style.code_peg.radius + rng.uniform(0.15, 0.8)
    kind = str(rng.choice(["lid", "hood", "wall", "none"], p=[0.25, 0.35, 0.25, 0.15]))
    parts = [make_block((x0, front, 0), (x1, y + 0.6, secret_height), 0.1)] if secret_height else []
    if kind == "lid":
        parts.append(make_block((x0, front, 0), (x1, y + 0.65, top), rng.uniform(0.03, 0.5)))
    elif kind == "hood":
        parts.append(make_block((x0, front, 0), (x1, front + 0.12, top)))
        parts.append(make_block((x0, front, top - 0.1), (x1, back - rng.uniform(0, 0.8), top + 0.01), 0.1))
        parts += [make_block((x, front, 0), (x + 0.12, back, top)) for x in (x0, x1 - 0.12)]
    elif kind == "wall":
        wall = make_block((x0, -0.06, 0), (x1, 0.06, top + rng.uniform(0.1, 0.9)), 0.05)
        parts.append(wall.rotate((rng.uniform(-0.5, 0.1), 0, 0)).translate((0, front, 0)))
    color = style.body_color if rng.random() < 0.6 else plastics.draw_any_color(rng)
    if parts:
        world.add_mesh(merge_meshes(parts), color, material, ObjectClass.SHIELD)
    if kind in ("lid", "hood") and rng.random() < 0.15:  # dimples that resemble one more row
        ring = [(0.3, 0), (0.27, 0.05), (0.18, 0.05), (0.15, 0.015), (0, 0.015)]
        positions = add_height(style.secret_holes - (0, 0.4), top + 0.01)
        shades = [0, 0, 0, 1, 1]
        world.add_revolved(
            ring, positions, color, material, ObjectClass.SHIELD, shades=shades, inner_color=color * 0.15
        )


def add_spare_pegs(rng: Generator, world: World, style: Style, tray_material: int, peg_material: int) -> None:
    """On each side of the board: a heaped tray, pegs spilled on the table, pegs standing in lines, or nothing."""
    ((x0, y0), (x1, y1)), table_z, radius = style.bounds, -style.thickness, style.code_peg.radius
    depth = rng.uniform(1.8, 4)
    areas = [((x0 - 0.2, y0 - depth), (x1 + 0.2, y0)), ((x0 - 0.2, y1), (x1 + 0.2, y1 + depth))]
    areas += [((x0 - depth, y0 + 0.5), (x0, y1 - 2)), ((x1, y0 + 0.5), (x1 + depth, y1 - 2))]
    tray_probabilities = (0.45, 0.2 * (style.secret_mount != "end"), 0.22, 0.22)
    for (low, high), tray_probability in zip(areas, tray_probabilities, strict=True):
        start, end = np.array(low) + 0.4, np.array(high) - 0.4
        z, count, is_standing = table_z + radius, int(rng.choice([0, 0, 4, 14, 35])), rng.random() < 0.12
        if rng.random() < tray_probability:
            z = rng.uniform(-0.7, 0.05)
            steps = [(0, table_z), (0, -0.03), (0.03, 0), (0.12, 0), (0.15, -0.03), (0.15, -0.85), (99, -0.86)]
            world.add_mesh(make_shell(low, high, 0.25, steps), style.body_color, tray_material)
            count = min(MAX_TRAY_PEG_COUNT, int(np.prod(end - start) / radius**2 * rng.uniform(0.15, 0.9)))
        points = rng.uniform(start, end, (count, 2))
        if is_standing and count:
            step = radius * rng.uniform(2.1, 3.2)
            points = np.mgrid[start[0] : end[0] : step, start[1] : end[1] : step].reshape(2, -1).T
            points = points[rng.random(len(points)) < rng.uniform(0.3, 1)]
        heights = z + rng.uniform(0, radius * (count > 30 and not is_standing), len(points))
        is_key = rng.random(len(points)) < rng.choice([0, 0.25, 0.9], p=[0.4, 0.45, 0.15])
        kinds = (style.code_peg, style.code_plastics, ~is_key), (style.key_peg, style.key_plastics, is_key)
        for peg, peg_plastics, selected in kinds:
            if len(positions := np.column_stack([points, heights])[selected]):
                mean, sigma = ((0, 0, 1), (0.02, 0.02, 0)) if is_standing else ((0, 0, 0.2), (1, 1, 0.45))
                profile = [(peg_radius, height - peg.head_height) for peg_radius, height in peg.profile]
                colors = rng.choice(np.array([plastic.color for plastic in peg_plastics]), len(positions))
                axes = rng.normal(mean, sigma, positions.shape)
                world.add_revolved(profile, positions, colors, peg_material, axes=axes)


def add_clutter(rng: Generator, world: World, style: Style, background_count: int) -> None:
    """Cups, studded bricks, and boxes with a photograph on the lid."""
    center, half_size = style.bounds.mean(axis=0), np.ptp(style.bounds, axis=0) / 2
    for _ in range(rng.integers(7)):
        offset, axis, kind = rng.uniform(-1, 1, 2) * (half_size + 9), rng.integers(2), rng.random()
        offset[axis] = rng.choice([-1, 1]) * (half_size[axis] + rng.uniform(3, 11) + 3 * (kind > 0.6))
        position, color = np.append(center + offset, -style.thickness), plastics.draw_any_color(rng)
        material = world.add_material(rng.uniform(0.2, 0.7), 0.4)
        if kind < 0.25:
            size = rng.uniform(0.6, 2.2)
            cup = [(size, 0), (size, size), (size * 0.9, size), (size * 0.9, 0.1), (0, 0.1)]
            world.add_revolved(cup, position, color, material, ObjectClass.CLUTTER)
        elif kind < 0.6:
            studs = add_height(np.mgrid[-rng.integers(1, 4) : 3, -rng.integers(2) : 2].reshape(2, -1).T * 0.66)
            brick = make_block(studs.min(0) - 0.33, studs.max(0) + np.array([0.33, 0.33, 0.5]))
            world.add_mesh(brick.translate(position), color, material, ObjectClass.CLUTTER)
            stud = [(0.2, 0.5), (0.2, 0.68), (0.18, 0.7), (0, 0.7)]
            world.add_revolved(stud, studs + position, color, material, ObjectClass.CLUTTER)
        else:
            mapping = (0.12, 0, rng.random(), 0, 0.12, rng.random())
            lid = world.add_material(0.35, 0.4, 0, int(rng.integers(background_count)), mapping)
            box = make_block((-4, -3, 0), (4, 3, rng.uniform(0.2, 1.8))).rotate((0, 0, rng.uniform(0, 6.3)))
            world.add_mesh(box.translate(position), np.ones(3), lid, ObjectClass.CLUTTER)
