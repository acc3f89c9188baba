from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tests.referee.capture.films import read_demo_frames
from tests.support import load_sample
from tests.vision.test_reader import detect_sample, list_played_rows, list_true_rows
from vision import channels
from vision.advice import diagnose_view
from vision.consensus import pool_looks
from vision.dimensions import diagnose_grid, resize_grid
from vision.encoding import Encoding
from vision.failures import DetectionFailure
from vision.framing import frame_layout
from vision.grid import Grid
from vision.key_pattern import arrange_grid, find_key_pattern, measure_irregularities
from vision.lean import align_heads
from vision.look import classify_grid, verify_queries
from vision.pooling import pool_evidence
from vision.queries import query_grid
from vision.reader import detect_board
from vision.stems import discount_stems

HAND_OVER_ROWS_SECONDS = (10.8, 11.6)


@cache
def encode_sample(name):
    return Encoding(load_sample(name), frame_layout(detect_sample(name).layout))


def get_grid(name):
    return Grid.from_layout(detect_sample(name).layout)


def set_fill(board, slots, probability):
    filled = board.evidence.filled.copy()
    filled[slots] = probability
    return replace(board, evidence=replace(board.evidence, filled=filled))


@pytest.mark.parametrize(
    ("holes", "rows"),
    [(range(4), range(1, 10)), (range(4), range(9)), (range(4), range(-1, 10)), (range(4), range(11))],
    ids=["first row missed", "last row missed", "secret as a row", "tray as a row"],
)
def test_a_miscounted_grid_is_resized(holes, rows):
    encoding = encode_sample("classic")
    look = resize_grid(encoding, find_key_pattern(encoding, get_grid("classic").select_cells(holes, rows)))
    assert (look.board.layout.hole_count, look.board.layout.row_count) == (4, 10)
    assert list_played_rows(pool_looks(encoding.image, [look.board])) == list_true_rows("classic")


@pytest.mark.parametrize("turn_count", range(4))
def test_a_lattice_is_turned_towards_its_key_holes(turn_count):
    grid = expected = get_grid("super-warm")
    for _ in range(turn_count):
        grid = grid.rotate_quarter_turn()
    arrangement = arrange_grid(encode_sample("super-warm"), grid)
    assert np.allclose(arrangement.grid.code_holes, expected.code_holes)
    assert len(arrangement.key_offsets) == 5


def test_key_holes_between_the_real_ones_are_rejected():
    offsets = detect_sample("classic").layout.key_offsets + np.array([0, 0.5])
    assert diagnose_grid(classify_grid(encode_sample("classic"), get_grid("classic"), offsets)) is not None


@pytest.mark.parametrize(
    "pattern",
    [
        [(0, 0), (0.4, 0), (0.8, 0), (1.2, 0)],
        [(0, -0.2), (0, 0.2), (0.45, -0.2), (0.45, 0.2)],
        [(0, -0.15), (0.3, 0.15), (0.6, -0.15), (0.9, 0.15)],
        [(0, -0.25), (0, 0.25), (0.3, 0), (0.6, -0.25), (0.6, 0.25)],
    ],
    ids=["line", "square", "zigzag", "die"],
)
def test_a_key_pattern_is_more_regular_than_one_with_a_stray_hole(pattern):
    regular, irregular = measure_irregularities(np.array([pattern, [(-1.2, 0), *pattern[1:]]]))
    assert regular < 0.1
    assert irregular > 0.8


@pytest.mark.parametrize("kind", [channels.CODE, channels.KEY])
def test_the_lean_of_tall_pegs_is_found_from_a_prediction_of_half_of_it(kind):
    board = detect_sample("wooden-pawns")
    slots = np.flatnonzero(board.layout.is_key == kind)
    holes, heads = board.layout.holes[slots], board.heads[slots]
    upward = (heads - holes).mean(axis=0)
    aligned = align_heads(
        encode_sample("wooden-pawns"), holes, (holes + heads) / 2, kind, upward / np.linalg.norm(upward)
    )
    errors = np.linalg.norm(aligned - heads, axis=1) / board.layout.pitches[slots]
    assert errors[board.evidence.filled[slots] > 0.5].mean() < 0.12


def query_sample(name):
    return query_grid(encode_sample(name), get_grid(name), detect_sample(name).layout.key_offsets)


@pytest.mark.parametrize("name", ["classic", "wooden-pawns"])
def test_the_verifier_trusts_a_right_fit(name):
    queries = verify_queries(encode_sample(name), query_sample(name))
    assert queries.evidence.placed[queries.rows[1:-1]].min() > 0.9
    assert queries.hole_logits[queries.rows[1:-1]].min() > 0 > queries.hole_logits[queries.rows[[0, -1]]].mean()


def test_the_verifier_doubts_heads_that_lean_the_wrong_way():
    encoding, queries = encode_sample("wooden-pawns"), query_sample("wooden-pawns")
    pegs = np.flatnonzero(queries.cells.is_inner & (queries.evidence.filled[: len(queries.cells.kinds)] > 0.5))
    heads = 2 * queries.holes - queries.heads
    kinds = np.pad(queries.cells.kinds, (0, len(heads) - len(queries.cells.kinds)), constant_values=channels.SECRET)
    evidence, hole_logits = encoding.classify_slots(queries.holes, heads, kinds)
    verified = verify_queries(encoding, replace(queries, heads=heads, evidence=evidence, hole_logits=hole_logits))
    assert np.median(verified.evidence.fill_confidences[pegs]) < 0.9


def test_a_misplaced_look_does_not_outvote_a_placed_one():
    evidence = detect_sample("classic").evidence
    misplaced = replace(evidence, filled=1 - evidence.filled, placed=np.full(len(evidence.filled), 0.2))
    pooled, is_plain = pool_evidence([misplaced, evidence]), evidence.fill_confidences > 0.98
    assert np.array_equal(pooled.filled[is_plain] > 0.5, evidence.filled[is_plain] > 0.5)
    assert pooled.fill_confidences[is_plain].min() > 0.9


def test_misplaced_slots_are_unsure():
    board = detect_sample("classic")
    rows = list_played_rows(board)
    placed = np.where(board.layout.list_kinds(len(board.heads)) == channels.KEY, 0.8, 1)
    misplaced = replace(board, evidence=replace(board.evidence, placed=placed))
    assert list_played_rows(misplaced) == [(guess, None, None) for guess, *_ in rows]


def test_no_key_count_is_stated_where_every_key_slot_is_slightly_doubtful():
    board = detect_sample("classic")
    slots = np.flatnonzero(board.layout.is_key)
    doubtful = set_fill(board, slots, board.evidence.filled[slots].clip(0.005, 0.995))
    assert list_played_rows(doubtful) == [(guess, None, None) for guess, *_ in list_true_rows("classic")]


def test_no_peg_is_named_where_every_code_slot_is_slightly_doubtful():
    board = detect_sample("classic")
    doubtful = replace(board, evidence=replace(board.evidence, placed=board.evidence.placed * 0.96))
    assert list_played_rows(doubtful) == []


def test_a_head_on_a_stem_is_doubted():
    board, encoding = detect_sample("wooden-pawns"), encode_sample("wooden-pawns")
    is_peg = board.evidence.filled[: len(board.layout.holes)] > 0.5
    peg, empty = (np.flatnonzero(board.layout.is_key & flags)[0] for flags in (is_peg, ~is_peg))
    holes = board.layout.holes.copy()
    holes[peg] = board.heads[empty]
    filled = discount_stems(encoding, replace(set_fill(board, empty, 0.99), layout=replace(board.layout, holes=holes)))
    assert filled[empty] < 0.6
    assert filled[peg] > 0.9


def test_a_photo_with_a_hand_over_the_rows_blames_the_hand():
    for image in list(read_demo_frames(*HAND_OVER_ROWS_SECONDS))[::3]:
        board = detect_board(image)
        failure = board if isinstance(board, DetectionFailure) else diagnose_view(image, board)
        assert failure is DetectionFailure.COVERED
