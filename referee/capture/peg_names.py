"""Keeps color names stable from one reading to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from calibration.everyday import split_shade
from engine.scoring import BLANK, UNSURE, Code
from engine.verdict import Row
from vision.board import BoardDetection
from vision.channels import COLOR_NAMES
from vision.track import PooledBoard

MIN_NAME_PROBABILITY = 0.003
"""Below this, no lighting explains the peg's having been called by that name: it is another peg."""
MIN_MATCHING_FRACTION = 0.7
"""Of the known pegs in view, for the board to hold the same game."""
MIN_CHANGE_LOOK_COUNT = 3
"""Passes that must agree before a peg in a called row is reported as another color, or as gone."""


def _is_name_plausible(board: BoardDetection, slot: int, name: str) -> bool:
    family, _ = split_shade(name)
    log_probabilities = board.evidence.name_log_probabilities[slot]
    return family is None or bool(log_probabilities[COLOR_NAMES.index(family)] > np.log(MIN_NAME_PROBABILITY))


def _list_known_pegs(board: BoardDetection, known_rows: Mapping[int, Code]) -> dict[int, str]:
    """The names of `known_rows` by slot, for the slots in which `board` shows a peg."""
    layout, slot_indices = board.layout, board.layout.slot_indices.tolist()
    is_peg = (board.evidence.filled > 0.5) & (board.evidence.occluded < 0.5)
    return {
        slot: name
        for row_index, guess in known_rows.items()
        if 0 <= row_index < layout.row_count and len(guess) == layout.hole_count
        for slot, name in zip(slot_indices[row_index], guess, strict=False)
        if name != BLANK and is_peg[slot]
    }


def _match_rows(board: BoardDetection, known_rows: Mapping[int, Code]) -> dict[int, str]:
    """The known names that fit their slots, or none if too few do for this to be the same game."""
    pegs = _list_known_pegs(board, known_rows)
    matches = {slot: name for slot, name in pegs.items() if _is_name_plausible(board, slot, name)}
    if len(matches) < MIN_MATCHING_FRACTION * len(pegs):
        return {}
    # Light changes all pegs of a color alike, while an exchanged peg no longer pairs with its former peers.
    for slot, name in pegs.items():
        peers = [other for other, other_name in pegs.items() if other_name == name and other != slot]
        if peers and board.evidence.pair_logits[slot, peers].min() > 0:
            matches[slot] = name
    return matches


def locate_known_names(board: BoardDetection, known_rows: Mapping[int, Code]) -> dict[int, str]:
    """Known names by slot, at the row offset and direction that fit best. Rows of another game contribute none."""
    row_count = board.layout.row_count
    names = _match_rows(board, known_rows)
    if len(names) >= MIN_MATCHING_FRACTION * sum(map(len, known_rows.values())):
        return names
    turned_rows = {row_count - 1 - index: guess[::-1] for index, guess in known_rows.items()}
    candidates = (
        _match_rows(board, {index + offset: guess for index, guess in rows.items()})
        for offset in sorted(range(-row_count, row_count + 1), key=abs)
        for rows in (known_rows, turned_rows)
    )
    return max(candidates, key=len)


def withhold_renamed_pegs(
    rows: Sequence[Row], board: BoardDetection, known_names: Mapping[int, str]
) -> tuple[Row, ...]:
    """A peg that reads differently, but could still be the one in `known_names` under other light, is UNSURE."""
    withheld_rows = []
    for row, slots in zip(rows, board.layout.slot_indices.tolist(), strict=True):
        pegs = zip(slots, row.guess, strict=False)
        guess = tuple(name if known_names.get(slot, name) == name else UNSURE for slot, name in pegs)
        withheld_rows.append(replace(row, guess=guess))
    return tuple(withheld_rows)


class PegNameMemory:
    """The names of the pegs in called rows of a video, by peg id."""

    def __init__(self) -> None:
        self._names: dict[int, str] = {}

    def get_slot_names(self, pooled: PooledBoard) -> dict[int, str]:
        return {slot: self._names[key] for slot, key in enumerate(pooled.peg_ids.tolist()) if key in self._names}

    def reconcile_names(
        self, read_rows: Sequence[Row], pooled: PooledBoard, known_rows: Mapping[int, Code]
    ) -> tuple[Row, ...]:
        """A peg that was not exchanged keeps its name or becomes UNSURE, but never takes another."""
        rows, names, slot_indices = list(read_rows), {}, pooled.detection.layout.slot_indices
        for row_index, known_guess in known_rows.items():
            if row_index >= len(rows) or len(known_guess) != len(rows[row_index].guess):
                continue
            guess = []
            for slot, name, known_name in zip(
                slot_indices[row_index], rows[row_index].guess, known_guess, strict=False
            ):
                peg_id, is_confirmed = int(pooled.peg_ids[slot]), pooled.look_counts[slot] >= MIN_CHANGE_LOOK_COUNT
                held_name = self._names.get(peg_id, name if name == known_name != BLANK else None)
                if held_name is None or name == BLANK:
                    guess.append(name if is_confirmed or name == known_name else UNSURE)
                else:
                    names[peg_id] = held_name
                    guess.append(held_name if name in (held_name, known_name, UNSURE) else UNSURE)
            rows[row_index] = replace(rows[row_index], guess=tuple(guess))
        self._names = names
        return tuple(rows)
