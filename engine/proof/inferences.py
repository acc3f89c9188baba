"""Inference rules. Each is a counting or position argument that fits in one sentence."""

from dataclasses import dataclass

from engine.proof.literals import Literals, VariableLayout, Variables
from engine.proof.steps import StepKind

CONTRADICTION: Literals = -1


@dataclass(frozen=True, slots=True, eq=False)
class Inference:
    """The constraint `sum(positive) - sum(negative) >= minimum`. Subclasses use the masks in their own way."""

    kind: StepKind
    row_numbers: tuple[int, ...]
    positive: Variables = 0
    negative: Variables = 0
    minimum: int = 0
    max_slack: int = 0
    """The largest excess of the limit over `minimum` at which `derive_literals` can still derive anything."""

    def compute_limit(self, layout: VariableLayout, true: Variables, false: Variables) -> int:
        """The largest value that the left side can have."""
        return (self.positive & ~false).bit_count() - (self.negative & true).bit_count()

    def derive_literals(self, layout: VariableLayout, true: Variables, false: Variables) -> Literals:
        """The literals that follow from the closed sets `true` and `false`, or `CONTRADICTION`."""
        slack = self.compute_limit(layout, true, false) - self.minimum
        if slack < 0:
            return CONTRADICTION
        if slack > self.max_slack:
            return 0
        unknown = ~(true | false)
        new_true, new_false = self.positive & unknown, self.negative & unknown
        # A color's count variables are ordered: "more than one red" implies "more than none". So each unit of slack
        # can only spare the highest positive and the lowest negative variable of a color.
        for _ in range(slack):
            new_true &= new_true >> 1 & ~layout.last_counts
            new_false &= (new_false & ~layout.last_counts) << 1
        return layout.join(new_true, new_false)


@dataclass(frozen=True, slots=True, eq=False)
class ConflictInference(Inference):
    """A variable is both true and false."""

    def derive_literals(self, layout: VariableLayout, true: Variables, false: Variables) -> Literals:
        return CONTRADICTION if true & false else 0


@dataclass(frozen=True, slots=True, eq=False)
class ColorHolesInference(Inference):
    """A color needs one hole for each of its pegs."""

    color: str = ""

    def compute_limit(self, layout: VariableLayout, true: Variables, false: Variables) -> int:
        return (layout.position_masks[self.color] & ~false).bit_count()

    def derive_literals(self, layout: VariableLayout, true: Variables, false: Variables) -> Literals:
        open_holes, counts = layout.position_masks[self.color] & ~false, layout.count_masks[self.color]
        slack = open_holes.bit_count() - (counts & true).bit_count()
        if slack < 0:
            return CONTRADICTION
        excess_counts = counts ^ layout.encode_minimum(self.color, open_holes.bit_count())
        return layout.join(0 if slack else open_holes, excess_counts)


@dataclass(frozen=True, slots=True, eq=False)
class _PerColorInference(Inference):
    """Bounds one key peg count of a row by a sum over the row's colors."""

    key_count: int = 0
    colors: tuple[tuple[str, Variables, Variables], ...] = ()
    """Each color of the guess, with its count variables and its position variables."""


@dataclass(frozen=True, slots=True, eq=False)
class ExactMinimumInference(_PerColorInference):
    """A color earns no more exact key pegs than the code has pegs of it."""

    def compute_limit(self, layout: VariableLayout, true: Variables, false: Variables) -> int:
        return sum(min((counts & ~false).bit_count(), (holes & ~false).bit_count()) for _, counts, holes in self.colors)

    def derive_literals(self, layout: VariableLayout, true: Variables, false: Variables) -> Literals:
        slack = self.compute_limit(layout, true, false) - self.key_count
        if slack:
            return CONTRADICTION if slack < 0 else 0
        new_true = 0
        for _, counts, holes in self.colors:
            has_enough_pegs = (counts & ~false).bit_count() >= (holes & ~false).bit_count()
            new_true |= (holes if has_enough_pegs else counts) & ~false
        return new_true


@dataclass(frozen=True, slots=True, eq=False)
class MisplacedMaximumInference(_PerColorInference):
    """A color of the code that cannot be exact must earn a misplaced key peg."""

    def compute_limit(self, layout: VariableLayout, true: Variables, false: Variables) -> int:
        return sum(
            max(0, (counts & true).bit_count() - (holes & ~false).bit_count()) for _, counts, holes in self.colors
        )

    def derive_literals(self, layout: VariableLayout, true: Variables, false: Variables) -> Literals:
        slack = self.key_count - self.compute_limit(layout, true, false)
        if slack:
            return CONTRADICTION if slack < 0 else 0
        new_true = new_false = 0
        for color, counts, holes in self.colors:
            matched_count, open_count = (counts & true).bit_count(), (holes & ~false).bit_count()
            if matched_count >= open_count:
                new_true |= holes & ~false
            new_false |= counts & ~layout.encode_minimum(color, max(matched_count, open_count))
        return layout.join(new_true, new_false)


@dataclass(frozen=True, slots=True, eq=False)
class MisplacedMinimumInference(_PerColorInference):
    """A misplaced key peg needs a peg that is not exact, and another hole for its color."""

    def _compute_capacities(self, layout: VariableLayout, true: Variables, false: Variables) -> list[int]:
        return [
            min(
                (counts & ~false).bit_count() - (holes & true).bit_count(),
                (layout.position_masks[color] & ~holes & ~false).bit_count(),
            )
            for color, counts, holes in self.colors
        ]

    def compute_limit(self, layout: VariableLayout, true: Variables, false: Variables) -> int:
        return sum(self._compute_capacities(layout, true, false))

    def derive_literals(self, layout: VariableLayout, true: Variables, false: Variables) -> Literals:
        capacities = self._compute_capacities(layout, true, false)
        if slack := sum(capacities) - self.key_count:
            return CONTRADICTION if slack < 0 else 0
        new_true = new_false = 0
        for (color, counts, holes), capacity in zip(self.colors, capacities, strict=True):
            matched_count = capacity + (holes & true).bit_count()
            new_true |= layout.encode_minimum(color, matched_count)
            if matched_count == (counts & ~false).bit_count():
                new_false |= holes & ~true
        return layout.join(new_true, new_false)
