"""`motion-adapter generate`."""

import sys
from argparse import Namespace

from ..core.motion.clip import Motion
from ..core.motion.formats import check_suffix
from ..core.prompt.request import Request
from ..server.client import Job


def run(options: Namespace) -> None:
    check_suffix(options.output)
    generate(options).save(options.output)
    print(f"Wrote {options.output}")


def generate(options: Namespace) -> Motion:
    """Make the clip that the options ask for, and say what was understood."""
    motion = Job(Request(options.prompt, options.seconds, options.seed, options.compose)).wait(
        _announce
    )
    for action in motion.actions:
        print(f"{action.start:g} to {action.end:g} s: {action.text} ({', '.join(action.parts)})")
    for note in motion.notes:
        print(note, file=sys.stderr)
    return motion


def _announce(stage: str) -> None:
    if stage.startswith(("Loading", "Downloading")):
        print(f"{stage}...", file=sys.stderr)
