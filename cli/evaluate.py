"""`motion-adapter evaluate`."""

import hashlib
import tempfile
from argparse import Namespace
from pathlib import Path

from ..core.evaluation.abilities import Abilities
from ..core.evaluation.benchmark import QUICK, Benchmark, Effort
from ..core.evaluation.calibration import calibrate
from ..core.evaluation.metrics import interval
from ..core.evaluation.prompts import REPORT, TUNING
from ..core.models.bundle import Models
from ..core.models.device import best_device
from ..core.models.store import ADAPTER_FILE, BACKBONE_FILE, BUNDLED
from ..core.models.text_cache import CachedEncoder
from ..core.training.corpus import read_corpus
from .tables import print_table

_PHYSICAL = ("Skate", "Jitter", "Waist pop", "Bone stretch", "Under floor")


def run(options: Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _evaluate(
            options, (options.cache or Path(scratch)) / ("quick" if options.quick else "full")
        )


def _evaluate(options: Namespace, cache: Path) -> None:
    takes, device, weights = read_corpus(options.corpus), best_device(), options.weights or BUNDLED
    models = Models.load(CachedEncoder(cache / "texts.safetensors", device), device, weights)
    effort, wording = QUICK if options.quick else Effort(), TUNING if options.tuning else REPORT
    fingerprint = hashlib.sha256(
        b"".join((weights / file).read_bytes() for file in (BACKBONE_FILE, ADAPTER_FILE))
    )
    benchmark = Benchmark(
        models, takes, cache, cache / f"{fingerprint.hexdigest()[:12]}-{wording}", effort, wording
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
    tallies = Abilities(
        models, wording, 2 if options.quick else 10, effort.every_nth_pair
    ).tallies()
    print_table(
        ["Ours", "Share", "Of"], ([each.what, f"{each.mean:.1%}", each.count] for each in tallies)
    )
    print_table(
        ["Action test", "Real spans", "Hits", "False alarms"],
        (
            [name, c.spans, f"{c.hits:.0%}", f"{c.false_alarms:.0%}"]
            for name, c in calibrate(takes).items()
        ),
    )
    if uncaptioned := benchmark.references.uncaptioned:
        print(f"References found with no caption: {', '.join(sorted(uncaptioned))}.")


def _with_interval(values: list[float]) -> str:
    mean, margin = interval(values)
    digits = 3 if mean < 10 else 1
    return f"{mean:.{digits}f} ±{margin:.{digits}f}"
