"""`motion-adapter evaluate`."""

import tempfile
from argparse import Namespace
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np

from ..core.evaluation.abilities import Abilities
from ..core.evaluation.benchmark import QUICK, Benchmark, Effort
from ..core.evaluation.calibration import calibrate
from ..core.evaluation.directing import Directing
from ..core.evaluation.gain import adapter_gain, likeness
from ..core.evaluation.metrics import Figure, interval
from ..core.evaluation.prompts import REPORT, TUNING
from ..core.models.bundle import Models
from ..core.models.device import best_device
from ..core.models.store import BUNDLED
from ..core.models.text_cache import CachedEncoder
from ..core.training.corpora.folders import read_corpus
from ..core.training.corpora.take import Take
from .tables import print_table

_PHYSICAL = ("Skate", "Jitter", "Waist pop", "Bone stretch", "Under floor")


def run(options: Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        cache = (options.cache or Path(scratch)) / ("quick" if options.quick else "full")
        tables = _Tables(options, cache)
        for name in options.tables:
            getattr(tables, name)()


class _Tables:
    """A method for each name that `--tables` takes."""

    def __init__(self, options: Namespace, cache: Path) -> None:
        self._options, self._cache, device = options, cache, best_device()
        encoder = CachedEncoder(cache / "texts.safetensors", device)
        self._models = Models.load(encoder, device, options.backbone or BUNDLED)
        self._effort = QUICK if options.quick else Effort()
        self._wording = TUNING if options.tuning else REPORT

    @cached_property
    def _takes(self) -> list[Take]:
        return read_corpus(self._options.corpus)

    def methods(self) -> None:
        results = self._cache / f"{self._models.name}-{self._wording}"
        benchmark = Benchmark(
            self._models, self._takes, self._cache, results, self._effort, self._wording
        )
        rows = {method: benchmark.row(method) for method in benchmark.methods}
        for columns in ([name for name in rows["Ours"] if name not in _PHYSICAL], _PHYSICAL):
            print_table(
                ["Method", *columns],
                (
                    [method, *(_with_interval(scores[name]) for name in columns)]
                    for method, scores in rows.items()
                ),
            )
        if uncaptioned := benchmark.references.uncaptioned:
            print(f"References found with no caption: {', '.join(sorted(uncaptioned))}.")

    def abilities(self) -> None:
        seeds = 2 if self._options.quick else 10
        tallies = Abilities(
            self._models, self._wording, seeds, self._effort.every_nth_pair
        ).tallies()
        print_table(
            ["Ours", "Share", "Of"],
            ([each.what, f"{each.mean:.1%}", each.count] for each in tallies),
        )

    def tests(self) -> None:
        print_table(
            ["Action test", "Real spans", "Hits", "False alarms"],
            (
                [name, each.spans, f"{each.hits:.0%}", f"{each.false_alarms:.0%}"]
                for name, each in calibrate(self._takes).items()
            ),
        )

    def directing(self) -> None:
        count, longest = (6, 30) if self._options.quick else (100, 600)
        _print_figures(Directing(self._models, self._takes, self._wording, count).figures(longest))

    def gain(self) -> None:
        nth = self._options.every or self._effort.every_nth_pair
        _print_figures(adapter_gain(self._models, self._wording, nth, self._options.steps))

    def likeness(self) -> None:
        _print_figures(likeness(self._models, self._takes))


def _print_figures(figures: Iterable[Figure]) -> None:
    def cells(values: list[float] | list[bool]) -> tuple[str, str]:
        if isinstance(values[0], bool):
            return f"{np.mean(values):.1%}", ""
        return f"{np.mean(values):.3f}", f"{max(values):.3f}"

    print_table(
        ["Measure", "Mean", "Worst", "Of"],
        ([each.what, *cells(each.values), len(each.values)] for each in figures if each.values),
    )


def _with_interval(values: list[float]) -> str:
    mean, margin = interval(values)
    digits = 3 if mean < 10 else 1
    return f"{mean:.{digits}f} ±{margin:.{digits}f}"
