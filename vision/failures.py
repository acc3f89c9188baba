"""Why an image shows no usable board, or shows one badly."""

from enum import StrEnum, auto


class DetectionFailure(StrEnum):
    NO_BOARD = auto()
    NO_COLOR = auto()
    DARK = auto()
    GLARE = auto()
    FAR = auto()
    LOW = auto()
    CUT_OFF = auto()
    COVERED = auto()
    MOVING = auto()
    UNCLEAR = auto()
