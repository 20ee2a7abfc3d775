"""Timing work on prompts that no cache has seen."""

import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...server.address import home
from ...server.client import stop_sampler
from ...server.runtime import Runtime

_GESTURES = ("waves", "claps", "punches", "points", "throws a ball", "drinks tea", "stretches")
_GAITS = ("walks", "jogs", "walks backward", "runs", "sneaks", "marches")
_MANNERS = ("calmly", "proudly", "eagerly", "steadily", "happily", "gently", "firmly", "casually")
_SORTS = ("quiet", "busy", "sunny", "dark", "narrow", "wide", "empty", "old", "cold", "bright")
_PLACES = ("park", "hall", "garden", "market", "yard", "office", "street", "forest", "station")


@contextmanager
def private_sampler(folder: Path) -> Iterator[None]:
    """Starting and stopping it disturbs nobody's Blender."""
    runtime, before = Runtime.load(), home()
    os.environ["MOTION_ADAPTER_HOME"] = str(folder)
    try:
        runtime.store()
        yield
    finally:
        stop_sampler(wait=True)
        os.environ["MOTION_ADAPTER_HOME"] = str(before)


class Bench:
    def __init__(self, folder: Path, repeats: int) -> None:
        self.folder, self.repeats = folder, repeats
        self._rng, self._used = random.Random(), set[str]()

    def action(self, *, gesture: bool) -> str:
        """Worded as no other in this run."""
        while True:
            lists = (_GESTURES if gesture else _GAITS, _MANNERS, ("in the",), _SORTS, _PLACES)
            if (text := " ".join(map(self._rng.choice, lists))) not in self._used:
                self._used.add(text)
                return text

    def prompt(self, actions: int = 2) -> str:
        """Pairs of a gait and a gesture, one pair after another."""
        texts = [self.action(gesture=bool(number % 2)) for number in range(actions)]
        links = ["", *(" while " if number % 2 else ", then " for number in range(1, actions))]
        return "".join(link + text for link, text in zip(links, texts, strict=True))

    def seconds(self, work: Callable[[], object], *, slow: bool = False) -> float:
        """The median, after one run to warm up. Slow work is timed once."""
        durations = []
        for _ in range(1 if slow else 1 + self.repeats):
            start = time.perf_counter()
            work()
            durations.append(time.perf_counter() - start)
        return statistics.median(durations[-self.repeats :])


def run_python(*arguments: object, python: str = sys.executable) -> str:
    command = [python, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def run_command(*arguments: object) -> None:
    run_python("-m", "motion_adapter", *arguments)


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{int(seconds < 0.02)}f}"
