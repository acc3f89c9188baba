"""Which devices are connected to the shared page."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from starlette.requests import Request

IDLE_TIMEOUT_SECONDS = 4
"""A device with no request for this long is disconnected. It spans the page's reconnection interval."""

_NAMES_BY_USER_AGENT = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android device",
    "Macintosh": "Mac or iPad",  # Safari on iPadOS reports this too
    "Windows": "Windows computer",
}


@dataclass(frozen=True, slots=True)
class Device:
    name: str
    address: str
    is_camera: bool


@dataclass(slots=True)
class _Activity:
    name: str
    open_request_count: int = 0
    last_request_time: float = 0
    last_frame_time: float = float("-inf")


def _get_address(request: Request) -> str:
    return request.client.host if request.client else ""


class DeviceRegistry:
    def __init__(self) -> None:
        self._activities: dict[str, _Activity] = {}

    @contextmanager
    def track_request(self, request: Request) -> Iterator[None]:
        user_agent = request.headers.get("user-agent", "")
        name = next((name for token, name in _NAMES_BY_USER_AGENT.items() if token in user_agent), "Browser")
        activity = self._activities.setdefault(_get_address(request), _Activity(name))
        activity.open_request_count += 1
        try:
            yield
        finally:
            activity.open_request_count -= 1
            activity.last_request_time = time.monotonic()

    def record_frame(self, request: Request) -> None:
        if activity := self._activities.get(_get_address(request)):
            activity.last_frame_time = time.monotonic()

    def list_devices(self) -> tuple[Device, ...]:
        cutoff_time = time.monotonic() - IDLE_TIMEOUT_SECONDS
        return tuple(
            Device(activity.name, address, activity.last_frame_time > cutoff_time)
            for address, activity in list(self._activities.items())
            if activity.open_request_count or activity.last_request_time > cutoff_time
        )

    def clear(self) -> None:
        self._activities.clear()
