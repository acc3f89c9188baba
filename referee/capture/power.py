"""Sleep prevention: nobody touches the laptop during a game."""

from contextlib import AbstractContextManager


def prevent_sleep() -> AbstractContextManager[object]:
    """Keep the system and the display awake, where the platform offers a method."""
    from wakepy import keep

    return keep.presenting(on_fail="pass")
