"""The frame source interface, and the selection of a source from the user's text.

The implementations are imported on demand: `referee read` needs `Frame`, and must not pay for loading PyAV.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
from urllib.parse import urlsplit

from referee.errors import SourceError
from vision.types import BgrImage

PHONE_CHOICE = "phone"
STREAM_SCHEMES = ("http", "https", "rtsp", "rtsps")
MIN_FRAME_INTERVAL_SECONDS = 1 / 18
"""Frames closer together than this are skipped, so a 30 Hz camera is read at 15 Hz."""
MAX_FRAME_SIDE_PIXELS = 1920
"""Larger video frames cost time and show no more pegs."""

_URL_WITHOUT_SCHEME = re.compile(r"(.*@)?(\d+\.\d+\.\d+\.\d+|[\w.-]+:\d+)([:/?].*)?|[^\s:/\\]+:[^\\]*@.+")


@dataclass(frozen=True, slots=True)
class Frame:
    timestamp: float
    """Seconds on the source's own clock."""
    image: BgrImage
    is_still: bool = False
    advice: str | None = None
    """A notice about the source, set on one frame only."""


class FrameSource(Protocol):
    name: str
    """For display. It never contains a password."""

    def read_frame(self, timeout: float) -> Frame | None:
        """Return the next frame, or None after `timeout` seconds.

        Raises EOFError at the end of a file, and SourceError for a fault. A live source recovers in later calls.
        """

    def close(self) -> None: ...


def is_stream_url(choice: str) -> bool:
    """Raises SourceError for a malformed URL, without quoting it: it may contain a password."""
    if "://" not in choice:
        return False
    try:
        parts = urlsplit(choice.strip())
        is_valid = parts.scheme in STREAM_SCHEMES and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not choice.strip().isprintable():
        raise SourceError(
            "A stream address starts with http://, https://, rtsp:// or rtsps://, and names a host. "
            "In a password, write / as %2F, ? as %3F and # as %23."
        )
    return True


def is_video_file(choice: str | None) -> bool:
    if choice is None or choice == PHONE_CHOICE or is_stream_url(choice):
        return False
    # Unlike Path.exists, these exclude device nodes.
    return os.path.isfile(choice) or os.path.isdir(choice)  # noqa: PTH112, PTH113


def get_display_name(choice: str) -> str:
    """Reduce a stream URL to its host and port, since the login, path and query can each contain a password."""
    if "://" not in choice:
        return choice
    authority, remainder = re.split(r"(?=[/?#])|$", choice.strip().partition("://")[2], maxsplit=1)
    # With an "@" after the authority, the authority may be the first part of an unescaped password.
    return "network camera" if "@" in remainder else authority.rpartition("@")[2]


def resolve_choice(text: str) -> str:
    """Validate a live source, and return the text to store: a camera name, a stream URL or `PHONE_CHOICE`."""
    from referee.capture.cameras import find_camera

    text = text.strip()
    if text == PHONE_CHOICE or is_stream_url(text):
        return text
    _reject_url_without_scheme(text)
    return find_camera(text).name


def _reject_url_without_scheme(choice: str) -> None:
    if _URL_WITHOUT_SCHEME.fullmatch(choice):
        raise SourceError("A stream address starts with http:// or rtsp://, as in http://192.168.1.20:8080/video.")


def open_source(choice: str | None, *, real_time: bool, phone: FrameSource | None = None) -> FrameSource:
    """Open a video file, a stream URL, `phone`, or a camera by number or name. None selects the first camera.

    With `real_time`, a file is paced by its timestamps.
    """
    if choice == PHONE_CHOICE:
        if phone is None:
            raise SourceError("A phone connects through the page. Run `referee` without --no-page.")
        return phone
    if choice and is_stream_url(choice):
        from referee.capture.stream import StreamSource

        return StreamSource(choice.strip())
    if choice and is_video_file(choice):
        from referee.capture.video_file import VideoFileSource

        return VideoFileSource(Path(choice), real_time=real_time)
    from referee.capture.webcam import WebcamSource

    _reject_url_without_scheme(choice or "")
    return WebcamSource(choice)
