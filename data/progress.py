"""How long work says how far it is."""

from collections.abc import Callable

# Given what is being done and the share of it that is finished. It may raise, to stop the work.
Progress = Callable[[str, float], None]


def quietly(_doing: str, _share: float) -> None:
    """A `Progress` that shows nothing."""


def part_of(progress: Progress, done: int, parts: int) -> Progress:
    """For one of several equal parts of the work."""
    return lambda doing, share: progress(doing, (done + share) / parts)
