"""Share one engine, with people who are waiting ahead of background work."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class PriorityLock:
    """A lock that background work takes only while no other caller wants it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._busy, self._urgent = False, 0

    @contextmanager
    def take(self, in_background: bool) -> Iterator[None]:
        with self._changed:
            self._urgent += not in_background
            self._changed.wait_for(lambda: not self._busy and not (in_background and self._urgent))
            self._urgent -= not in_background
            self._busy = True
        try:
            yield
        finally:
            with self._changed:
                self._busy = False
                self._changed.notify_all()
