"""Encodes knowledge about the secret as integer bitsets of boolean variables."""

from collections.abc import Iterator, Sequence

from engine.proof.steps import UNPLAYED_COLOR, Fact
from engine.scoring import Code

type Variables = int
"""A set of variables. Each color has one per count ("more than n pegs") and one per hole ("in hole h")."""
type Literals = int
"""The variables known to be true, then, shifted by `VariableLayout.variable_count`, those known to be false."""


def iterate_bits(bitset: int) -> Iterator[int]:
    """Yields each set bit as a one-bit mask, lowest first."""
    while bitset:
        bit = bitset & -bitset
        yield bit
        bitset ^= bit


class VariableLayout:
    """Assigns a bit to each variable of one board size."""

    def __init__(self, hole_count: int, color_names: Sequence[str]) -> None:
        self.hole_count, self.color_names = hole_count, tuple(color_names)
        self._hole_offset = hole_count * len(color_names)
        self.variable_count = 2 * self._hole_offset
        self._block = (1 << hole_count) - 1
        self._shifts = {color: index * hole_count for index, color in enumerate(color_names)}
        self.count_masks = {color: self._block << shift for color, shift in self._shifts.items()}
        self.position_masks = {color: mask << self._hole_offset for color, mask in self.count_masks.items()}
        self.all_counts = (1 << self._hole_offset) - 1
        self.all_positions = self.all_counts << self._hole_offset
        self._first_bits = sum(1 << shift for shift in self._shifts.values())
        self.last_counts = self._first_bits << hole_count - 1
        self.hole_masks = [self._first_bits << self._hole_offset + index for index in range(hole_count)]
        self._closures: dict[Literals, Literals] = {}

    def encode_counts(self, guess: Code) -> Variables:
        """The variables whose sum is the total number of key pegs that `guess` earns."""
        return sum(1 << self._shifts[color] + guess[:index].count(color) for index, color in enumerate(guess))

    def encode_positions(self, guess: Code) -> Variables:
        """The variables whose sum is the number of exact key pegs that `guess` earns."""
        return sum(self.position_masks[color] & self.hole_masks[index] for index, color in enumerate(guess))

    def encode_no_repeats(self) -> Literals:
        return self.join(0, self._first_bits << 1 & ~self.count_masks.get(UNPLAYED_COLOR, 0))

    def encode_minimum(self, color: str, count: int) -> Variables:
        """The variables that are true if `color` occurs `count` times. Its other count variables are then false."""
        return (1 << count) - 1 << self._shifts[color]

    def join(self, true: Variables, false: Variables) -> Literals:
        return true | false << self.variable_count

    def split(self, literals: Literals) -> tuple[Variables, Variables]:
        return literals & (self.all_counts | self.all_positions), literals >> self.variable_count

    def compute_closure(self, literals: Literals) -> Literals:
        """Adds what needs no sentence: a hole has one color, and a color's count bounds the holes that it fills."""
        if (closure := self._closures.get(literals)) is not None:
            return closure
        true, false = self.split(literals)
        block, hole_offset = self._block, self._hole_offset
        for shift in self._shifts.values():
            filled_holes = true >> hole_offset + shift & block
            if filled_holes:
                false |= (self._first_bits ^ 1 << shift) * filled_holes << hole_offset
            if minimum := max(filled_holes.bit_count(), (true >> shift & block).bit_length()):
                true |= (1 << minimum) - 1 << shift
            if false_counts := false >> shift & block:
                maximum = (false_counts & -false_counts).bit_length() - 1
                false |= block >> maximum << maximum + shift
                if maximum == filled_holes.bit_count():
                    false |= (block ^ filled_holes) << hole_offset + shift
        self._closures[literals] = closure = self.join(true, false)
        return closure

    def decode_facts(self, literals: Literals) -> tuple[Fact, ...]:
        facts = []
        for bit in iterate_bits(literals):
            is_false, variable_index = divmod(bit.bit_length() - 1, self.variable_count)
            is_position, block_index = divmod(variable_index, self._hole_offset)
            color_index, index = divmod(block_index, self.hole_count)
            color = self.color_names[color_index]
            if is_position:
                facts.append(Fact(color, "not_in_hole" if is_false else "in_hole", index + 1))
            else:
                facts.append(Fact(color, "at_most", index) if is_false else Fact(color, "at_least", index + 1))
        return tuple(facts)
