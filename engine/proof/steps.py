"""The data types of a proof. Each step can be verified from its own rows and premises alone."""

from dataclasses import dataclass
from typing import Literal

from engine.deduction import UNSEEN_COLOR_PREFIX, Clue

UNPLAYED_COLOR = UNSEEN_COLOR_PREFIX
"""In a fact: all colors that were not played, counted together."""

type Relation = Literal["at_least", "at_most", "in_hole", "not_in_hole"]

type StepKind = Literal[
    "single_misplaced",  # All pegs but one are exact, and that one is misplaced.
    "total_maximum",  # A row must not match more colors than it has key pegs.
    "total_minimum",  # A row needs enough matching colors for its key pegs.
    "exact_minimum",
    "exact_maximum",
    "misplaced_minimum",
    "misplaced_maximum",
    "unmatched_minimum",  # The pegs of the code that a row does not match.
    "unmatched_maximum",
    "code_length_minimum",
    "code_length_maximum",
    "color_holes",  # The holes that remain for one color.
    "hole_colors",  # The colors that remain for one hole.
    "total_difference",  # The first row compared with the second.
    "exact_difference",
    "total_overlap",  # Two rows' key pegs compared with the code length.
    "exact_overlap",
    "total_remainder",  # The pegs of the code that neither of two rows matches.
    "total_cover",  # The first row compared with the other two together.
    "conflict",  # The premises contradict each other.
    "assumption",  # Opens the first case; the next contradiction closes it.
    "alternative",  # Negates the assumption.
    "enumeration",  # No code that fits the other rows fits the last one.
]
"""The rules are listed easiest first, which is the order in which the search tries them."""


@dataclass(frozen=True, slots=True)
class Fact:
    """A statement about the secret: a bound on the count of `color`, or its presence in hole number `value`."""

    color: str
    relation: Relation
    value: int


@dataclass(frozen=True, slots=True)
class ProofStep:
    """Every code that fits `row_numbers` and `premises` satisfies `conclusions`."""

    kind: StepKind
    row_numbers: tuple[int, ...] = ()
    premises: tuple[Fact, ...] = ()
    """Conclusions of earlier steps."""
    conclusions: tuple[Fact, ...] = ()
    """Empty if no code fits, which is a contradiction."""
    uses_no_repeats: bool = False
    """The rule against repeated colors is a further premise."""
    limit: int = 0
    """The bound that the premises put on the quantity that `kind` counts."""

    @property
    def is_contradiction(self) -> bool:
        return not self.conclusions


@dataclass(frozen=True, slots=True)
class Proof:
    """One or more independent arguments, each ending in a contradiction."""

    clues: tuple[tuple[int, Clue], ...]
    """The rows that the steps use, by row number."""
    steps: tuple[ProofStep, ...]

    @property
    def uses_cases(self) -> bool:
        return any(step.kind in ("assumption", "enumeration") for step in self.steps)
