"""Conversion between board coordinates and playing order.

In board coordinates the key holes lie past the last code hole. End 0 is at row index 0, and end 1 at the last index.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.rows import Row
from engine.scoring import BLANK, UNSURE


@dataclass(frozen=True, slots=True)
class Orientation:
    """Row 1 is at `first_end`. Hole order is left to right as seen from there."""

    first_end: int

    def order_rows[T](self, rows: Sequence[T]) -> list[T]:
        return list(reversed(rows) if self.first_end else rows)

    def order_holes[T](self, holes: Sequence[T]) -> tuple[T, ...]:
        """Converts board order to hole order, and back."""
        return tuple(holes if self.first_end else reversed(holes))

    def order_board(self, rows: Sequence[Row]) -> list[Row]:
        return [Row(self.order_holes(row.guess), row.keys) for row in self.order_rows(rows)]


def find_first_end(rows: Sequence[Row], occupied_rows: Sequence[bool], shield_end: int | None) -> int | None:
    """The end that the filled rows start from; on a full board, the end away from the cracked row or the shield."""
    named_rows = [bool(set(row.guess) - {BLANK, UNSURE}) for row in rows]
    for filled_indices in (
        [index for index, flag in enumerate(flags) if flag] for flags in (occupied_rows, named_rows)
    ):
        if not filled_indices:
            break
        first_gap, last_gap = filled_indices[0], len(rows) - 1 - filled_indices[-1]
        if first_gap != last_gap:
            return int(last_gap < first_gap)
        first_row, last_row = rows[filled_indices[0]], rows[filled_indices[-1]]
        if first_row.is_cracked != last_row.is_cracked:
            return int(first_row.is_cracked)
    return None if shield_end is None else 1 - shield_end
