"""Tracks which slots were disturbed, and decides when they have rested long enough to be worth a network pass."""

from math import inf

import numpy as np

from vision.board import BoardGeometry
from vision.geometry import transform_points
from vision.tracking.changes import ChangeDetector, is_near
from vision.types import BgrImage, BoolArray, Floats, UInt8Array

REST_SECONDS = 0.12
"""Two frame intervals at 15 Hz, and one at 5 Hz."""
LONG_REST_SECONDS = 0.6
"""Before a pass for a change without motion, such as of focus, or for a row that a hand only passed over."""
MOTION_RADIUS_PITCHES, CHANGE_RADIUS_PITCHES = 0.7, 0.3
"""Motion this near may be the fingers that hold a peg."""
MAX_ANCHOR_CHANGE_FRACTION = 0.15


class ActivityMonitor:
    """Its points are the slots, and then three rows past each end, which may show a secret. All are in view pixels."""

    def __init__(self, view: BgrImage, geometry: BoardGeometry, timestamp: float) -> None:
        self.changes = ChangeDetector(view)
        self._slot_count, last_row = len(geometry.holes), geometry.row_count - 1
        probe_rows = [-3, -2, -1, last_row + 1, last_row + 2, last_row + 3]
        probe_cells = np.array([(hole, row) for row in probe_rows for hole in range(geometry.hole_count)], float)
        self._probes = transform_points(geometry.homography, probe_cells).clip(-1, view.shape[1::-1])
        rows = np.append(np.repeat(np.arange(geometry.row_count), geometry.slot_indices.shape[1]), probe_cells[:, 1])
        is_key = np.pad(geometry.is_key, (0, len(self._probes)))
        self._groups = (2 * rows + is_key)[: self._slot_count].astype(np.intp)
        self._end_zones = [np.isin(rows, pair) & ~is_key for pair in ((-1, 0), (last_row, last_row + 1))]
        self._moved_at, self._is_changed = np.full(len(rows), timestamp - REST_SECONDS), np.zeros(len(rows), bool)
        self.is_touched, self._is_pending = np.zeros((2, self._slot_count), bool)
        """For each slot: whether something moved there since it was last read, and whether it awaits a pass."""
        self._read_at, self._is_static = -inf, False
        self.motion = np.zeros_like(self.changes.changed)
        self.set_geometry(geometry)

    def set_geometry(self, geometry: BoardGeometry) -> None:
        self._points = np.vstack([geometry.holes, self._probes, geometry.heads[: self._slot_count], self._probes])

    @property
    def is_changed(self) -> BoolArray:
        return self._is_changed[: self._slot_count]

    @property
    def has_unchanged_end(self) -> bool:
        """Whether either end looks as before. A grid that slipped by a row matches itself except at both ends."""
        is_changed = self.find_near_points(self.changes.changed, CHANGE_RADIUS_PITCHES)
        return any(is_changed[zone].mean() < MAX_ANCHOR_CHANGE_FRACTION for zone in self._end_zones)

    def has_lasting_end_change(self, timestamp: float) -> bool:
        is_at_rest = timestamp - self._moved_at[self._slot_count :].max() >= LONG_REST_SECONDS
        return bool(is_at_rest and self._is_changed[self._slot_count :].any())

    def get_rest_seconds(self, timestamp: float) -> Floats:
        return timestamp - self._moved_at[: self._slot_count] + 1e-6

    def find_near_points(self, mask: UInt8Array, radius_pitches: float) -> BoolArray:
        """For each point, whether `mask` is set near its hole or its head."""
        return np.asarray(is_near(mask, self._points, radius_pitches).reshape(2, -1).any(axis=0))

    def record_view(self, view: BgrImage | None, timestamp: float) -> None:
        """`view` is None if it equals the previous one."""
        previous_changes, was_changed = self.changes.changed, self.is_changed
        if view is None and self._is_static:
            return
        self._is_static = view is None
        self.motion = np.zeros_like(self.motion) if view is None else self.changes.compare_view(view)
        is_moving = self.find_near_points(self.motion, MOTION_RADIUS_PITCHES)
        # Noise rarely marks the same pixels twice.
        self._is_changed = self.find_near_points(self.changes.changed & previous_changes, CHANGE_RADIUS_PITCHES)
        self._moved_at[is_moving] = timestamp
        self.is_touched |= is_moving[: self._slot_count]
        self._is_pending |= is_moving[: self._slot_count] | (self.is_changed & ~was_changed)
        self._is_pending |= self.is_touched & was_changed & ~self.is_changed

    def record_pass(self, timestamp: float, is_read: BoolArray) -> None:
        """Call after the reference was updated. `is_read` marks the slots whose evidence was accepted."""
        self._read_at = timestamp
        self._is_pending &= self.get_rest_seconds(timestamp) < REST_SECONDS
        self.is_touched &= ~is_read
        self._is_changed = self.find_near_points(self.changes.changed, CHANGE_RADIUS_PITCHES)

    def is_at_rest(self, timestamp: float) -> bool:
        return bool(self.get_rest_seconds(timestamp).min() >= REST_SECONDS)

    def is_pass_due(self, timestamp: float) -> bool:
        if not self._is_pending.any():
            return False
        rest_seconds, idle_seconds = self.get_rest_seconds(timestamp), timestamp - self._read_at
        if self.is_at_rest(timestamp):
            return idle_seconds >= LONG_REST_SECONDS or bool((self._is_pending & self.is_touched).any())
        # While a hand works elsewhere, a row's code pegs or key pegs are read once all of them rest.
        is_disturbed = np.bincount(self._groups, rest_seconds < 2 * REST_SECONDS)[self._groups] > 0
        is_ready = self._is_pending & ~is_disturbed & (self.is_changed | (rest_seconds >= 3 * LONG_REST_SECONDS))
        return idle_seconds >= LONG_REST_SECONDS and bool(is_ready.any())
