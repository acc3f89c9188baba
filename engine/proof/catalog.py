"""Instantiates the inference rules for a set of rows, in tiers of increasing difficulty for the reader."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, permutations
from operator import or_

from engine.deduction import Clue
from engine.proof.inferences import (
    ColorHolesInference,
    ExactMinimumInference,
    Inference,
    MisplacedMaximumInference,
    MisplacedMinimumInference,
)
from engine.proof.literals import VariableLayout, Variables
from engine.scoring import Code, Feedback


@dataclass(frozen=True, slots=True)
class EncodedRow:
    number: int
    guess: Code
    keys: Feedback
    total: int
    counts: Variables
    positions: Variables


def encode_rows(layout: VariableLayout, clues: Mapping[int, Clue]) -> list[EncodedRow]:
    return [
        EncodedRow(number, guess, keys, keys.total, layout.encode_counts(guess), layout.encode_positions(guess))
        for number, (guess, keys) in clues.items()
    ]


def _list_row_inferences(layout: VariableLayout, row: EncodedRow) -> Iterator[Inference]:
    numbers, keys, unmatched_count = (row.number,), row.keys, layout.hole_count - row.total
    colors = tuple(
        (color, row.counts & layout.count_masks[color], row.positions & layout.position_masks[color])
        for color in dict.fromkeys(row.guess)
    )
    max_slack = max(map(row.guess.count, row.guess)) - 1
    if keys == Feedback(layout.hole_count - 1, 1):
        yield Inference("single_misplaced", numbers, minimum=1)
    yield Inference("total_maximum", numbers, 0, row.counts, -row.total, max_slack)
    yield Inference("total_minimum", numbers, row.counts, 0, row.total, max_slack)
    yield Inference("exact_maximum", numbers, 0, row.positions, -keys.exact)
    if keys.exact:
        yield ExactMinimumInference("exact_minimum", numbers, key_count=keys.exact, colors=colors)
    if row.total:
        yield Inference("unmatched_maximum", numbers, 0, layout.all_counts ^ row.counts, -unmatched_count, 1)
        yield MisplacedMaximumInference("misplaced_maximum", numbers, key_count=keys.misplaced, colors=colors)
        yield Inference("unmatched_minimum", numbers, layout.all_counts ^ row.counts, 0, unmatched_count, 3)
    if keys.misplaced:
        yield MisplacedMinimumInference("misplaced_minimum", numbers, key_count=keys.misplaced, colors=colors)


def list_single_row_inferences(layout: VariableLayout, rows: list[EncodedRow]) -> Iterator[Inference]:
    # One sentence can cover all rows without key pegs, and one all rows without exact key pegs.
    bare_rows = {row.number: row.counts for row in rows if not row.total}
    inexact_rows = {row.number: row.positions for row in rows if not row.keys.exact}
    if len(bare_rows) > 1:
        yield Inference("total_maximum", tuple(bare_rows), 0, reduce(or_, bare_rows.values()), 0)
    if len(inexact_rows) > 1:
        yield Inference("exact_maximum", tuple(inexact_rows), 0, reduce(or_, inexact_rows.values()), 0)
    for row in rows:
        yield from _list_row_inferences(layout, row)
    yield Inference("code_length_maximum", (), 0, layout.all_counts, -layout.hole_count, 1)
    yield Inference("code_length_minimum", (), layout.all_counts, 0, layout.hole_count, layout.hole_count - 1)
    for color in layout.color_names:
        yield ColorHolesInference("color_holes", (), color=color)
    for hole_mask in layout.hole_masks:
        yield Inference("hole_colors", (), hole_mask, 0, 1)


def list_row_pair_inferences(layout: VariableLayout, rows: list[EncodedRow]) -> Iterator[Inference]:
    """Pairs with nothing in common are omitted where the two rows alone give the same result."""
    for first, second in permutations(rows, 2):
        numbers = (first.number, second.number)
        if shared := first.counts & second.counts:
            difference = first.total - second.total
            yield Inference("total_difference", numbers, first.counts ^ shared, second.counts ^ shared, difference, 1)
        if shared := first.positions & second.positions:
            difference = first.keys.exact - second.keys.exact
            yield Inference(
                "exact_difference", numbers, first.positions ^ shared, second.positions ^ shared, difference
            )
    for first, second in combinations(rows, 2):
        numbers = (first.number, second.number)
        excess = first.total + second.total - layout.hole_count
        shared, outside = first.counts & second.counts, layout.all_counts & ~(first.counts | second.counts)
        if excess >= 0:
            yield Inference("total_overlap", numbers, shared, outside, excess)
        else:
            yield Inference("total_remainder", numbers, outside, shared, -excess, layout.hole_count - 1)
        if (excess := first.keys.exact + second.keys.exact - layout.hole_count) >= 0:
            outside = layout.all_positions & ~(first.positions | second.positions)
            yield Inference("exact_overlap", numbers, first.positions & second.positions, outside, excess)


def list_row_triple_inferences(rows: list[EncodedRow]) -> Iterator[Inference]:
    for row in rows:
        others = [other for other in rows if other is not row and other.counts & row.counts]
        for first, second in combinations(others, 2):
            if (excess := row.total - first.total - second.total) >= 0:
                union = first.counts | second.counts
                negative = union & ~row.counts | first.counts & second.counts
                yield Inference(
                    "total_cover", (row.number, first.number, second.number), row.counts & ~union, negative, excess
                )
