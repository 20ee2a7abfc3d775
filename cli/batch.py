"""`motion-adapter batch`."""

import sys
from argparse import Namespace

from tqdm import tqdm

from ..core.errors import MotionAdapterError
from .batching import run_batch


def run(options: Namespace) -> None:
    with tqdm(unit="clip") as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        chosen = {
            name: getattr(options, name)
            for name in ("rig", "armature", "blender", "shard", "sheet")
        }
        report = run_batch(options.jobs, options.output, options.format, progress=show, **chosen)
    remarks = [(line, note) for line, notes in report.notes.items() for note in notes]
    for line, text in sorted([*remarks, *report.errors.items()]):
        print(f"{options.jobs}, line {line}: {text}", file=sys.stderr)
    print(f"Wrote {len(report.written)} and skipped {len(report.skipped)} in {options.output}")
    if report.errors:
        raise MotionAdapterError(f"Rows that failed: {len(report.errors)}.")
