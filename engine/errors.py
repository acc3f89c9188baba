"""Exception types for invalid input. Each message is shown to the players."""


class RefereeError(Exception):
    """Base class for input that cannot be used."""


class CodeError(RefereeError):
    """A code, color list or typed game that cannot be parsed or has the wrong size."""


class RulesError(RefereeError):
    """A rule value outside its valid range."""


class MoveError(RefereeError):
    """A command that is invalid in the current game state."""
