"""A hand and forearm, built from capsules."""

import cv2
import numpy as np
from numpy.random import Generator

from training.scenes import plastics
from training.scenes.meshes import Array, make_arc
from training.scenes.world import ObjectClass, World

FINGERS = [(1.0, 1.0), (0.1, 1.08), (-0.75, 1.0), (-1.5, 0.8), (1.7, 0.85)]
"""The lateral offset and relative length of each finger, from the index finger to the thumb."""
PHALANX_LENGTHS = (1.8, 1.15, 0.9)

type Bone = tuple[Array, Array, float, float]
"""Start, end, and the radius at each."""


def _draw_bones(rng: Generator) -> list[Bone]:
    """The index finger's tip ends bone 3, and the forearm is last."""
    wrist, curl, splay = np.array([-4.2, 0.2, 1.3]), rng.uniform(0.1, 0.75), rng.uniform(0, 0.16)
    bones: list[Bone] = []
    for index, (y, length) in enumerate(FINGERS):
        is_thumb = index == len(FINGERS) - 1
        joint = np.array([-2.4, y, 0.6] if is_thumb else [0, y, 1.5])
        bones.append((wrist + np.array([0, y * 0.4, 0]), joint, 0.95, 0.58))
        flexion, radius = curl + rng.uniform(-0.1, 0.3) * (index > 0), rng.uniform(0.42, 0.52)
        yaw = rng.uniform(-0.1, 0.7) if is_thumb else y * splay
        for number, span in enumerate(PHALANX_LENGTHS, 1):
            pitch = flexion * number * (0.4 if is_thumb else 0.75)
            end = joint + span * length * np.array([np.cos(yaw) * np.cos(pitch), np.sin(yaw), -np.sin(pitch)])
            bones.append((joint, end, radius, radius * 0.9))
            joint, radius = end, radius * 0.9
    return [*bones, (wrist, wrist + np.array([-22, rng.uniform(-4, 4), rng.uniform(2, 7)]), 1.25, 2)]


def add_hand(rng: Generator, world: World, fingertip: Array) -> None:
    bones, skin_color = _draw_bones(rng), plastics.draw_skin_color(rng)
    material = world.add_material(rng.uniform(0.45, 0.7), 0.3, rng.uniform(0, 0.2))
    colors = [skin_color * rng.normal(1, 0.025, 3) for _ in bones]
    if rng.random() < 0.5:  # a sleeve
        wrist, elbow = bones[-1][:2]
        bones.append((wrist + (elbow - wrist) * rng.uniform(0.08, 0.25), elbow, 1.7, 2.4))
        colors.append(plastics.draw_any_color(rng))
    scale, tip = rng.uniform(0.65, 1.5), bones[len(PHALANX_LENGTHS)][1]
    rotation = np.asarray(cv2.Rodrigues(np.array([0, 0, rng.uniform(0, 6.3)]))[0], float)
    transform = rotation * scale * (1, rng.choice([-1, 1]), 1)
    for (start, end, start_radius, end_radius), color in zip(bones, colors, strict=True):
        axis = transform @ (end - start)
        profile = [(radius, -z) for radius, z in reversed(make_arc(start_radius * scale, 0, 0, steps=4))]
        profile += make_arc(end_radius * scale, float(np.linalg.norm(axis)), 0, steps=4)
        world.add_revolved(profile, transform @ (start - tip) + fingertip, color, material, ObjectClass.HAND, axis)
