"""`motion-adapter bench`."""

import tempfile
from argparse import Namespace
from pathlib import Path

from ..core.errors import RequestError
from .benches import features, goals
from .benches.timing import Bench, private_sampler


def run(options: Namespace) -> None:
    if options.repeats < 1:
        raise RequestError("--repeats must be at least 1.")
    with tempfile.TemporaryDirectory() as folder, private_sampler(Path(folder)):
        bench = Bench(Path(folder), options.repeats)
        for table in options.tables:
            {"goals": goals.print_goals, "features": features.print_features}[table](bench)
