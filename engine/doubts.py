"""The one gate for accusations: a reading that is sure enough to be stated may still be too weak to accuse anybody."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.scoring import Code

MIN_ACCUSING_CONFIDENCE, MIN_ACCUSING_KEYS_CONFIDENCE = 0.98, 0.99
MIN_NAME_CONFIDENCE = 0.8
"""Under this, a color's name is still used, but is not matched with a typed code before the players confirm it."""
KEY_PEGS = 0
"""Stands for a row's key pegs among its hole numbers."""


@dataclass(frozen=True, slots=True)
class UnsureName:
    """A color whose pegs are told from all others, but which the players may call `alternative`."""

    name: str
    alternative: str
    confidence: float
    """In `name`. It is under MIN_ACCUSING_CONFIDENCE."""
    rgb: str
    """As #rrggbb under white light, by which it is recognized in later games."""

    def swap_names(self, code: Code) -> Code:
        return tuple({self.name: self.alternative, self.alternative: self.name}.get(name, name) for name in code)


def find_doubts(confidences: Sequence[float], minimum: float | None = None) -> frozenset[int]:
    """From the confidences of a row's holes and then its key pegs, the hole numbers of those under `minimum`.

    By default, of those that are too weak to accuse anybody.
    """
    minimums = [MIN_ACCUSING_CONFIDENCE] * (len(confidences) - 1) + [MIN_ACCUSING_KEYS_CONFIDENCE]
    pairs = enumerate(zip(confidences, minimums, strict=False), 1)
    return frozenset(number % len(confidences) for number, (value, default) in pairs if value < (minimum or default))
