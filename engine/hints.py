"""Suggests a next guess by Knuth's minimax strategy, from public information only."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.deduction import MAX_CODE_COUNT, UNSEEN_COLOR_PREFIX, build_code_space
from engine.errors import MoveError
from engine.rows import Row, classify_rows
from engine.rules import Rules
from engine.scoring import BLANK, Code


@dataclass(frozen=True, slots=True)
class Hint:
    code_count: int
    """The number of codes that fit the final answers."""
    guess: Code | None = None
    """Uses known colors only. None if no code fits, or if only an unplayed color can give new information."""
    may_be_secret: bool = False
    """`guess` is one of the codes that fit."""
    assumed_color_count: int | None = None
    """The box size that `code_count` assumes, if the colors of the box are unknown."""

    @property
    def is_only_code(self) -> bool:
        """Naming `guess` would disclose the secret."""
        return self.code_count == 1 and self.may_be_secret


def compute_hint(rows: Sequence[Row], hole_count: int, rules: Rules, color_names: Sequence[str] = ()) -> Hint:
    """Uses final answers only; pass a row whose key pegs may still grow as `pending`."""
    from engine.minimax import select_guess  # Deferred: it imports NumPy.

    classified = classify_rows(rows, rules.allow_blanks)
    clues = list(classified.final.values())
    guesses = [guess for guess, _ in (*clues, *classified.pending.values())]
    space = build_code_space(hole_count, color_names, guesses, rules, assume_default=True)
    if space.size > MAX_CODE_COUNT:
        raise MoveError(f"The board shows {len(space.color_names)} colors, which is too many for a hint.")
    if not (codes := space.find_codes(clues)):
        space = build_code_space(hole_count, color_names, guesses, rules)
        codes = space.find_codes(clues)
    if not codes:
        return Hint(0)
    known_colors = [name for name in space.color_names if not name.startswith(UNSEEN_COLOR_PREFIX)]
    guess_index = select_guess(space, codes, known_colors, {color for guess, _ in clues for color in guess})
    assumed_color_count = None if color_names else sum(name != BLANK for name in space.color_names)
    if guess_index is None:
        return Hint(codes.bit_count(), assumed_color_count=assumed_color_count)
    return Hint(codes.bit_count(), space.decode_index(guess_index), bool(codes >> guess_index & 1), assumed_color_count)
