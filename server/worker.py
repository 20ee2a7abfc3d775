"""The one thread that samples. Long work lets short work in between two of its passes."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

type _Job = tuple[Callable[[], Any], Future[Any]]

_SECONDS_A_TURN = 0.3


class Worker:
    """Jobs run in their order. Each is computed by itself, so no other can change its bits."""

    def __init__(self) -> None:
        self._short: deque[_Job] = deque()
        self._long: deque[_Job] = deque()
        self._wake = threading.Condition()
        self._may_pause, self._turn_began = False, 0.0
        threading.Thread(target=self._serve, daemon=True).start()

    def submit[Result](self, work: Callable[[], Result], *, short: bool) -> Future[Result]:
        with self._wake:
            (self._short if short else self._long).append((work, future := Future[Result]()))
            self._wake.notify()
        return future

    def pause(self) -> None:
        """Called by the job that is running, wherever it is safe to run others."""
        if self._may_pause and time.monotonic() - self._turn_began > _SECONDS_A_TURN:
            self._may_pause = False
            self._clear_short()
            self._may_pause, self._turn_began = True, time.monotonic()

    def _serve(self) -> None:
        while True:
            with self._wake:
                self._wake.wait_for(lambda: self._short or self._long)
            self._clear_short()
            if self._long:
                self._may_pause, self._turn_began = True, time.monotonic()
                _run(*self._long.popleft())
                self._may_pause = False

    def _clear_short(self) -> None:
        """Only those that wait now, so that a stream of them cannot starve the long work."""
        for _ in range(len(self._short)):
            _run(*self._short.popleft())


def _run(work: Callable[[], Any], future: Future[Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)
