"""Storage locations, and atomic file writes."""

import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import platformdirs

from referee.errors import StorageError

APPLICATION_NAME = "mastermind-referee"
REPLACE_RETRY_DELAYS_SECONDS = (0.05, 0.1, 0.2, 0.3, 0.4)
"""On Windows, replacing a file fails while a virus scanner has it open."""


def get_settings_directory() -> Path:
    return Path(os.environ.get("REFEREE_HOME") or platformdirs.user_config_dir(APPLICATION_NAME, appauthor=False))


def get_matches_directory() -> Path:
    data_directory = os.environ.get("REFEREE_HOME") or platformdirs.user_data_dir(APPLICATION_NAME, appauthor=False)
    return Path(data_directory) / "matches"


def _replace_file(source: Path, target: Path) -> None:
    for delay_seconds in REPLACE_RETRY_DELAYS_SECONDS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(delay_seconds)
    source.replace(target)


def sync_directory(directory: Path) -> None:
    """Makes a new directory entry durable. Windows cannot open a directory, and some file systems refuse."""
    if sys.platform != "win32":
        with suppress(OSError):
            descriptor = os.open(directory, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def save_file(path: Path, content: bytes) -> None:
    """Replaces `path` atomically. On POSIX systems only its owner can read it."""
    temporary_name = None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, temporary_name = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _replace_file(Path(temporary_name), path)
    except OSError as error:
        if temporary_name:
            with suppress(OSError):
                Path(temporary_name).unlink()
        raise StorageError(f"Cannot save {path}: {error.strerror}.") from None


def read_file(path: Path, max_byte_count: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(max_byte_count)
    except OSError as error:
        raise StorageError(f"Cannot open {path}: {error.strerror}.") from None
