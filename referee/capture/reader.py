"""Reads frames into named pegs, in board coordinates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration.classifier import ClassifiedBoard, classify_board
from calibration.edition import Edition, Keys
from engine.scoring import BLANK, UNSURE, Code
from engine.verdict import Row
from referee.capture.marking import Marking
from referee.capture.peg_names import PegNameMemory, locate_known_names, withhold_renamed_pegs
from referee.capture.peg_styles import PegStyle, create_style_getter
from referee.capture.sources import Frame
from vision.advice import diagnose_view
from vision.arrays import BgrImage, Flags, Floats
from vision.board import BoardDetection
from vision.failures import DetectionFailure
from vision.geometry import get_scale, transform_points
from vision.reader import detect_board
from vision.track import PooledBoard, TrackedBoard
from vision.tracker import BoardTracker
from vision.visibility import VisibilityMask, compute_visibility, get_peg_radii

MIN_SINGLE_LOOK_CONFIDENCE = 0.98
"""Under this, new key pegs get a second pass. It comes within their debouncing, so it delays no call."""
MAX_UNSURE_FRACTION = 0.5
"""Of the code holes in played rows. Above this, even the grid of a photo may be mistaken."""
MIN_MISMATCH_LOOK_COUNT = 3
"""Consecutive passes of a video that must not fit the edition before it is given up for everyday names."""
MIN_FOREIGN_NAME_COUNT = 2
"""Called names that the edition lacks. One may be a correction; more mean that the game began in everyday names."""


@dataclass(frozen=True, slots=True, eq=False)
class BoardReading:
    hole_count: int
    rows: tuple[Row, ...]
    """Every physical row in view. Hidden or moving holes are UNSURE, and their key pegs None."""
    occupied_rows: tuple[bool, ...]
    """Whether each row holds a peg, named or not."""
    confidences: tuple[tuple[float, ...], ...]
    """Per row: each code hole, then its key pegs as a whole."""
    has_key_holes: bool
    open_ends: tuple[bool, bool]
    """Whether more rows may be out of sight beyond end 0 and end 1."""
    shield_end: int | None
    secret: Code | None
    keys: Keys
    is_busy: bool
    """A hand is over the board."""
    advice: DetectionFailure | None
    """Why some holes are UNSURE."""
    fits_edition: bool
    peg_points: Floats
    """Head centers in frame pixels, indexed by (row, code holes then key holes, xy)."""
    peg_radii: Floats
    detection: BoardDetection | None = None
    """The evidence behind this reading. In a video, its coordinates are those of the frame that was last read."""
    visibility_masks: tuple[VisibilityMask, ...] = ()
    """A pixel of this frame may be shown as far as every mask allows. With none, no pixel may."""


def _has_unread_pegs(classified: ClassifiedBoard, board: BoardDetection) -> bool:
    has_key_holes = bool(len(board.layout.key_offsets))
    return any(UNSURE in row.guess or (row.keys is None and has_key_holes) for row in classified.rows)


def _is_mostly_unsure(board: ClassifiedBoard) -> bool:
    guesses = [row.guess for row, is_occupied in zip(board.rows, board.occupied_rows, strict=True) if is_occupied]
    return len(guesses) > 2 and float(np.mean(np.array(guesses, object) == UNSURE)) > MAX_UNSURE_FRACTION


def _create_reading(image: BgrImage, board: BoardDetection, classified: ClassifiedBoard) -> BoardReading:
    layout = board.layout
    return BoardReading(
        hole_count=layout.hole_count,
        rows=classified.rows,
        occupied_rows=classified.occupied_rows,
        confidences=classified.confidences,
        has_key_holes=bool(len(layout.key_offsets)),
        open_ends=board.open_ends,
        shield_end=board.shield_end,
        secret=classified.secret,
        keys=classified.keys,
        is_busy=False,
        advice=diagnose_view(image, board) if _has_unread_pegs(classified, board) else None,
        fits_edition=classified.fits_edition,
        peg_points=board.heads[layout.slot_indices],
        peg_radii=get_peg_radii(board)[layout.slot_indices],
        detection=board,
    )


def _mask_rows(rows: Sequence[Row], is_clear: Flags) -> tuple[Row, ...]:
    return tuple(
        row
        if all(flags)
        else Row(
            tuple(name if flag else UNSURE for name, flag in zip(row.guess, flags, strict=False)),
            row.keys if all(flags[len(row.guess) :]) else None,
        )
        for row, flags in zip(rows, is_clear.reshape(len(rows), -1).tolist(), strict=True)
    )


def _needs_another_look(board: ClassifiedBoard, pooled: PooledBoard, known_rows: Mapping[int, Code]) -> bool:
    """Whether a row in play has a doubt that a hand does not explain, or a doubtful key peg seen once."""
    layout, evidence = pooled.detection.layout, pooled.detection.evidence
    for row_index, (row, slots) in enumerate(zip(board.rows, layout.slot_indices, strict=True)):
        is_peg = (evidence.filled[slots] > 0.5) & pooled.is_read[slots]
        code_slots, key_slots = np.split(slots, [layout.hole_count])
        has_code_doubt = UNSURE in row.guess and pooled.is_read[code_slots].all()
        is_new_key = is_peg[layout.hole_count :] & (pooled.look_counts[key_slots] < 2)
        is_new_key &= board.confidences[row_index][-1] < MIN_SINGLE_LOOK_CONFIDENCE
        has_key_doubt = len(key_slots) and pooled.is_read[key_slots].all() and (row.keys is None or is_new_key.any())
        if (is_peg.any() or row_index in known_rows) and (has_code_doubt or has_key_doubt):
            return True
    return False


class BoardReader:
    def __init__(self, edition: Edition, color_hints: Sequence[str] = ()) -> None:
        self._tracker, self._color_hints = BoardTracker(), tuple(color_hints)
        self._marking: Marking | None = None
        self._is_marking_pending = False
        self._known_rows: Mapping[int, Code] = {}
        self._still: tuple[BgrImage, BoardDetection | DetectionFailure] | None = None
        self.set_edition(edition)

    def set_edition(self, edition: Edition) -> None:
        self._edition, self._memory, self._get_style = edition, PegNameMemory(), create_style_getter(edition)
        self._secret_names: Code = ()
        self._mismatch_count = 0
        self._taught_names: dict[int, str] = {}
        self._pass: tuple[PooledBoard, BoardReading] | None = None
        self._frame: tuple[TrackedBoard, BoardReading] | None = None

    def set_known_rows(self, rows: Mapping[int, Code]) -> None:
        """The game's called guesses by row index. They keep names stable, and lock the layout."""
        self._known_rows, self._tracker.is_layout_locked = dict(rows), bool(rows)
        if not rows:
            self._memory, self._secret_names = PegNameMemory(), ()
        elif self._pass:
            pooled, reading = self._pass
            self._memory.reconcile_names(reading.rows, pooled, rows)

    def teach_color(self, row_index: int, hole_index: int, name: str) -> None:
        """Later pegs of that peg's color take `name`, unless the color is already known by another."""
        if self._pass:
            pooled = self._pass[0]
            self._taught_names[int(pooled.peg_ids[pooled.detection.layout.slot_indices[row_index, hole_index]])] = name

    def set_marking(self, marking: Marking | None) -> None:
        self._marking, self._is_marking_pending, self._still = marking, marking is not None, None
        self._tracker, self._memory, self._taught_names = BoardTracker(), PegNameMemory(), {}
        self._tracker.is_layout_locked = bool(self._known_rows)

    def get_peg_style(self, name: str) -> PegStyle:
        return self._get_style(name)

    def read_frame(self, frame: Frame) -> BoardReading | DetectionFailure:
        """Returns the same object for as long as nothing changes in a video."""
        return self._read_still(frame.image) if frame.is_still else self._read_video_frame(frame)

    def _has_left_edition(self) -> bool:
        """Whether this video's game is played in everyday names, which a pass that happens to fit must not change."""
        called_names = {name for guess in self._known_rows.values() for name in guess} - {BLANK}
        foreign_count = len(called_names - set(self._edition.color_names)) if self._edition.colors else 0
        has_mismatch = self._mismatch_count >= MIN_MISMATCH_LOOK_COUNT
        return bool(called_names) and (has_mismatch or foreign_count >= MIN_FOREIGN_NAME_COUNT)

    def _classify_board(
        self, board: BoardDetection, edition: Edition, known_names: Mapping[int, str]
    ) -> ClassifiedBoard:
        called_names = [name for guess in self._known_rows.values() for name in guess if name != BLANK]
        color_hints = (*self._color_hints, *self._secret_names, *called_names)
        return classify_board(board, edition, color_hints, known_names)

    def _read_still(self, image: BgrImage) -> BoardReading | DetectionFailure:
        if self._still is None or self._still[0] is not image:
            self._still = image, self._marking.detect_board(image) if self._marking else detect_board(image)
        self._pass = self._frame = None
        if isinstance(board := self._still[1], DetectionFailure):
            return board
        classified = self._classify_board(
            board, self._edition, known_names := locate_known_names(board, self._known_rows)
        )
        if _is_mostly_unsure(classified):
            return diagnose_view(image, board)
        rows = withhold_renamed_pegs(classified.rows, board, known_names)
        reading = _create_reading(image, board, replace(classified, rows=rows))
        return replace(reading, visibility_masks=(compute_visibility(board),))

    def _read_pass(self, image: BgrImage, pooled: PooledBoard) -> BoardReading:
        peg_ids = pooled.peg_ids.tolist()
        taught_names = {slot: self._taught_names[key] for slot, key in enumerate(peg_ids) if key in self._taught_names}
        known_names = locate_known_names(pooled.detection, self._known_rows) | self._memory.get_slot_names(pooled)
        if self._has_left_edition():
            classified = self._classify_board(pooled.detection, Edition(), known_names | taught_names)
            classified, self._mismatch_count = replace(classified, fits_edition=False), MIN_MISMATCH_LOOK_COUNT
        else:
            classified = self._classify_board(pooled.detection, self._edition, known_names | taught_names)
            self._mismatch_count = 0 if classified.fits_edition else self._mismatch_count + 1
        if 0 < self._mismatch_count < MIN_MISMATCH_LOOK_COUNT:
            self._tracker.request_look()
            rows = tuple(
                Row(tuple(UNSURE if name != BLANK else name for name in row.guess), row.keys) for row in classified.rows
            )
            classified = replace(classified, rows=rows, secret=None, fits_edition=True)
        rows = self._memory.reconcile_names(classified.rows, pooled, self._known_rows)
        self._secret_names = classified.secret or self._secret_names
        if _needs_another_look(classified := replace(classified, rows=rows), pooled, self._known_rows):
            self._tracker.request_look()
        return _create_reading(image, pooled.detection, classified)

    def _read_video_frame(self, frame: Frame) -> BoardReading | DetectionFailure:
        if self._marking and self._is_marking_pending:
            self._is_marking_pending = False
            self._tracker.start_marked_track(frame.image, self._marking.detect_board(frame.image), frame.timestamp)
        tracked = self._tracker.process_frame(frame.image, frame.timestamp)
        if isinstance(tracked, DetectionFailure):
            return tracked
        if self._frame and self._frame[0] is tracked:
            return self._frame[1]
        if self._pass is None or self._pass[0] is not tracked.pooled:
            self._pass = tracked.pooled, self._read_pass(frame.image, tracked.pooled)
        reading = self._pass[1]
        reading = replace(
            reading,
            rows=_mask_rows(reading.rows, tracked.is_clear),
            is_busy=tracked.is_busy,
            peg_points=transform_points(tracked.motion, reading.peg_points),
            peg_radii=reading.peg_radii * get_scale(tracked.motion[:2]),
            visibility_masks=tracked.visibility_masks,
        )
        self._frame = tracked, reading
        return reading
