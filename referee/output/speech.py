"""Speech output. Each utterance runs in its own process, so speech never blocks frame processing.

That also avoids two pyttsx3 limitations: on Windows an engine speaks only once, and on macOS it needs the main thread.
"""

import json
import shutil
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path

UTTERANCE_TIMEOUT_SECONDS = 90
MAX_QUEUE_LENGTH = 6
"""A voice that lags further drops its oldest utterances; all of them are on the page and in the log."""
ATTEMPT_COUNT = 2
"""An audio device can be busy for a moment, as when a Bluetooth speaker connects."""

_WORKER_COMMAND = (sys.executable, "-P", str(Path(__file__).with_name("speech_worker.py")))


def get_voice_advice() -> str:
    return "No voice is available. " + {
        "win32": "Add one under Settings, Time & language, Speech.",
        "darwin": "Add one under System Settings, Accessibility, Spoken Content.",
    }.get(sys.platform, "Install the packages espeak-ng and alsa-utils.")


def _start_worker() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        _WORKER_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def _run_utterance(worker: subprocess.Popen[bytes], text: str, output_path: Path | None) -> bool:
    try:
        worker.communicate(json.dumps([text, output_path and str(output_path)]).encode(), UTTERANCE_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        worker.kill()
        worker.wait()
    return worker.returncode == 0


def _has_audio_player() -> bool:
    """On Linux, pyttsx3 runs `aplay` and ignores its absence."""
    return sys.platform in ("win32", "darwin") or shutil.which("aplay") is not None


def has_voice() -> bool:
    return _has_audio_player() and _run_utterance(_start_worker(), "", None)


class Speaker:
    def __init__(self, on_failure: Callable[[str], None], output_directory: Path | None = None) -> None:
        """`on_failure` is called on the speech thread, once per run of failures.

        With `output_directory`, utterances are written there as numbered WAV files instead of being played.
        """
        self._on_failure, self._output_directory = on_failure, output_directory
        self._queue: deque[str] = deque(maxlen=MAX_QUEUE_LENGTH)
        self._condition = threading.Condition()
        self._is_closing = False
        self._thread = threading.Thread(target=self._process_queue, name="speech", daemon=True)
        self._thread.start()

    def speak_text(self, text: str) -> None:
        with self._condition:
            self._queue.append(text)
            self._condition.notify()

    def clear_queue(self) -> None:
        with self._condition:
            self._queue.clear()

    def close(self) -> None:
        """Block until the queue has been spoken."""
        with self._condition:
            self._is_closing = True
            self._condition.notify()
        self._thread.join()

    def _wait_for_text(self) -> str | None:
        with self._condition:
            self._condition.wait_for(lambda: self._queue or self._is_closing)
            return self._queue.popleft() if self._queue else None

    def _process_queue(self) -> None:
        failure_message = f"{get_voice_advice()} I will go on in text."
        if self._output_directory is None and not _has_audio_player():
            self._on_failure(failure_message)
            return
        utterance_count, was_spoken = 0, True
        worker = _start_worker()  # in advance, so that the engine is loaded when the text arrives
        while (text := self._wait_for_text()) is not None:
            utterance_count += 1
            output_path = self._output_directory and self._output_directory / f"{utterance_count}.wav"
            for _ in range(ATTEMPT_COUNT):
                is_spoken = _run_utterance(worker, text, output_path)
                worker = _start_worker()
                if is_spoken:
                    break
            if was_spoken and not is_spoken:
                self._on_failure(failure_message)
            was_spoken = is_spoken
        worker.kill()
        worker.communicate()
