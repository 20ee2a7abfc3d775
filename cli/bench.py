"""`motion-adapter bench`."""

import importlib.util
import statistics
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from ..core.errors import RequestError
from ..core.evaluation.prompts import PAIRS, REPORT, sentence
from ..core.evaluation.speed_baseline import mdm_50
from ..core.models.device import best_device
from ..core.motion.clip import Motion
from ..core.prompt.request import Request
from ..server.client import Job, clips
from .tables import print_table

type Work = tuple[str, Callable[[], object]]

_numbers = count()


def run(options: Namespace) -> None:
    if options.repeats < 1:
        raise RequestError("--repeats must be at least 1.")
    with tempfile.TemporaryDirectory() as folder:
        times = {name: _median(work, options.repeats) for name, work in _works(Path(folder))}
    baseline = _median(mdm_50(best_device()), min(options.repeats, 2))
    rows = [(name, f"{1000 * seconds:.0f}") for name, seconds in times.items()]
    print_table(
        ["Work, warm", "Median ms"],
        [*rows, ("MDM-50, one action of 9.8 s", f"{1000 * baseline:.0f}")],
    )
    ratio = baseline / next(iter(times.values()))
    print(f"On {best_device()}, the first row is {ratio:.0f} times as fast as MDM-50.")


def _fresh_prompt() -> str:
    """A compound that this run has not used."""
    return sentence(37 * next(_numbers) % len(PAIRS), REPORT)


def _generate(seconds: float) -> Motion:
    return clips(Job([Request(_fresh_prompt(), seconds)]).wait())[0]


def _works(folder: Path) -> Iterator[Work]:
    for seconds in (10, 2, 100):
        yield f"`ma.generate`, two actions, {seconds} s", partial(_generate, seconds)
    command = [
        sys.executable,
        "-m",
        "motion_adapter",
        "generate",
        "--seconds",
        "10",
        "-o",
        str(folder / "a.bvh"),
    ]
    yield (
        "`generate` command to BVH, 10 s",
        lambda: subprocess.run([*command, _fresh_prompt()], check=True, capture_output=True),
    )
    if importlib.util.find_spec("bpy"):
        from .bench_blender import blender_works

        yield from blender_works(_generate, _fresh_prompt)
    else:
        print(
            "Blender's rows need the bpy module: the `blender` extra, on Python 3.13.",
            file=sys.stderr,
        )


def _median(work: Callable[[], object], repeats: int) -> float:
    work()
    durations = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        durations.append(time.perf_counter() - start)
    return statistics.median(durations)
