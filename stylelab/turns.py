"""Sharing the models among threads."""

import threading
from collections import deque
from types import TracebackType


class Turns:
    """A lock that serves threads in the order they came, so a long job that takes it batch by batch starves nobody."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue: deque[int] = deque()
        self._depth, self._aside = 0, False

    def __enter__(self) -> None:
        me = threading.get_ident()
        with self._changed:
            if me not in self._queue:
                self._queue.append(me)
            try:
                self._changed.wait_for(lambda: self._queue[0] == me)
            except BaseException:
                self._queue.remove(me)
                self._changed.notify_all()
                raise
            self._depth += 1

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        with self._changed:
            if threading.get_ident() not in self._queue:  # interrupted while it gave way
                return
            self._depth -= 1
            if not self._depth:
                self._queue.popleft()
                self._changed.notify_all()

    def give_way(self) -> None:
        """Within a turn, let those who wait go first. One thread at a time does, since its batch stays in memory."""
        with self._changed:
            if self._depth != 1 or self._aside or self._queue[0] != threading.get_ident():
                return
            self._aside = True
            self.__exit__(None, None, None)
            try:
                self.__enter__()
            finally:
                self._aside = False


# One for the process. Passes keep state in the models (the active adapter), and two at once
# would only fight over the same cores.
TURN = Turns()
