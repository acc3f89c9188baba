"""A board in one image: where its slots are, and what the networks see in them."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from vision import channels
from vision.arrays import Flags, Floats, Indices, Points
from vision.geometry import get_local_scales, transform_points

MIN_PLAIN_PEG_PROBABILITY = 0.9


@dataclass(frozen=True, slots=True, eq=False)
class SlotEvidence:
    """What the classifier sees in each slot. The first axis is the slot."""

    filled: Floats
    """The probability of a peg."""
    occluded: Floats
    """The probability that a hand, another object or the image's edge hides the slot."""
    placed: Floats
    """The probability that the fit put the slot on its own hole and head. The other fields assume that it did."""
    key_looks: Floats
    """Probabilities over `channels.KEY_LOOKS`, given a key peg."""
    name_log_probabilities: Floats
    """Over `channels.COLOR_NAMES`, given a code peg."""
    albedos: Floats
    """The estimated sRGB color in [0, 1] of the plastic under white light."""
    colors: Floats
    """The linear RGB of the head as the camera recorded it, without highlights."""
    pair_logits: Floats
    """(slot, slot): the log odds that two code or secret pegs share a color."""

    @property
    def fill_certainties(self) -> Floats:
        """That each slot is filled or empty as it seems, given that it is in view and placed."""
        return np.maximum(self.filled, 1 - self.filled)

    @property
    def fill_confidences(self) -> Floats:
        """That each slot is in view and placed, and is filled or empty as it seems."""
        return self.fill_certainties * (1 - self.occluded) * self.placed

    def select_slots(self, indices: Indices) -> Self:
        arrays = {field.name: getattr(self, field.name)[indices] for field in fields(self)}
        return type(self)(**arrays | {"pair_logits": arrays["pair_logits"][:, indices]})

    def resize_slots(self, slot_count: int) -> Self:
        """Drops the last slots, or appends fully occluded ones: a secret is not found in every look."""
        indices = np.arange(slot_count)
        resized = self.select_slots(indices.clip(max=len(self.filled) - 1))
        return replace(resized, occluded=np.where(indices < len(self.filled), resized.occluded, 1))


@dataclass(frozen=True, slots=True, eq=False)
class BoardLayout:
    """Grid coordinates are (hole, row), clockwise in the image, with the key holes past the last code hole.

    Slots are numbered row by row, code holes before key holes. The secret's pegs follow, in the order of the holes.
    """

    homography: Floats
    """From grid coordinates to image pixels."""
    hole_count: int
    row_count: int
    key_offsets: Points
    """The key holes' grid coordinates in row 0. Empty if the board has none, or they are out of sight."""
    holes: Points
    """Image pixels, for each slot of the rows."""

    @property
    def slot_indices(self) -> Indices:
        """(row, code holes then key holes)."""
        return np.arange(len(self.holes)).reshape(self.row_count, -1)

    @property
    def is_key(self) -> Flags:
        return np.tile(np.arange(self.hole_count + len(self.key_offsets)) >= self.hole_count, self.row_count)

    @property
    def pitches(self) -> Floats:
        """Image pixels between code holes, at each slot, in the less foreshortened direction."""
        return get_local_scales(self.homography, self.holes)

    def list_kinds(self, slot_count: int) -> Indices:
        """`channels.CODE` or `KEY` for each slot of the rows, then `SECRET` up to `slot_count`."""
        kinds = np.where(self.is_key, channels.KEY, channels.CODE)
        return np.pad(kinds, (0, slot_count - len(kinds)), constant_values=channels.SECRET)

    def apply_motion(self, motion: Floats) -> Self:
        """The layout after the 3x3 homography `motion` moved the image."""
        return replace(self, homography=motion @ self.homography, holes=transform_points(motion, self.holes))


@dataclass(frozen=True, slots=True, eq=False)
class BoardDetection:
    layout: BoardLayout
    evidence: SlotEvidence
    """For the slots of the rows, then for the secret's pegs if all of them are in view."""
    heads: Points
    """For each slot of `evidence`, where its peg's head is or would be."""
    open_ends: tuple[bool, bool]
    """Whether more rows may lie out of sight before row 0, and after the last row."""
    shield_end: int | None
    board_color: Floats
    """The linear RGB of the deck as the camera recorded it."""
    crop_transform: Floats
    """The 2x3 map from image pixels to the network's input, and so to `masks` at a quarter of that resolution."""
    masks: Floats
    """Probabilities, indexed by `channels.ROWS_MASK`, `SECRET_MASK`, `HAND_MASK` and `SHIELD_MASK`."""

    @property
    def secret_indices(self) -> Indices:
        return np.arange(len(self.layout.holes), len(self.heads))

    def find_occupied_rows(self) -> Flags:
        """Which rows hold pegs. Away from any plain code peg, a doubtful one is a blurred or shiny hole."""
        probabilities = (self.evidence.filled * (self.evidence.occluded < 0.5))[self.layout.slot_indices]
        is_plain = (probabilities[:, : self.layout.hole_count] > MIN_PLAIN_PEG_PROBABILITY).any(axis=1)
        is_likely = (probabilities > 0.5).any(axis=1)
        runs = np.cumsum(~is_likely)
        return np.asarray(is_likely & (np.isin(runs, runs[is_plain]) | ~is_plain.any()))
