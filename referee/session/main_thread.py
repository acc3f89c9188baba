"""Serializes all changes to a session on the thread that runs its loop."""

import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress

from engine.errors import MoveError


class MainThreadQueue:
    """While no loop is running, a function runs on its caller's thread instead, under `lock`."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._tasks: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._thread: threading.Thread | None = None
        self._thread_lock = threading.Lock()

    @contextmanager
    def serve_on_current_thread(self) -> Iterator[None]:
        self._thread = threading.current_thread()
        try:
            yield
        finally:
            with self._thread_lock:
                self._thread = None
            self.run_pending_tasks()

    def call[T](self, function: Callable[[], T]) -> T:
        """Blocks until `function` has run, and returns its result or raises its exception."""
        future: Future[T] = Future()

        def run_task() -> None:
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)
            finally:
                if not future.done():
                    future.set_exception(MoveError("The referee has stopped."))

        with self._thread_lock:
            is_queued = self._thread not in (None, threading.current_thread())
            if is_queued:
                self._tasks.put(run_task)
        if is_queued:
            return future.result()
        with self.lock:
            return function()

    def post(self, function: Callable[[], None]) -> None:
        """Queues `function` without waiting for it."""
        self._tasks.put(function)

    def run_pending_tasks(self, timeout: float = 0) -> None:
        """Waits up to `timeout` seconds for the first task."""
        with suppress(queue.Empty):
            task = self._tasks.get(block=timeout > 0, timeout=timeout or None)
            while True:
                with self.lock:
                    task()
                task = self._tasks.get_nowait()
