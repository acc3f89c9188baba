"""Exception types for editions and calibration. Each message is shown to the players."""

from engine.errors import RefereeError


class EditionError(RefereeError):
    """An edition that cannot be found, read or used."""


class EditionExistsError(EditionError):
    """Saving would replace an edition, and `overwrite` was not set."""


class CalibrationError(RefereeError):
    """An image or a draft that yields no edition, or an invalid edit."""


class DraftExpiredError(CalibrationError):
    """A draft that was closed, timed out, or opened before a restart."""
