"""`motion-adapter generate`."""

import sys
from argparse import Namespace
from pathlib import Path

from ..core.motion.clip import Motion
from ..server.client import Job
from ..server.protocol import clips
from .outputs import check_output, write_clip
from .requests import typed_request

_FIELDS = ("seconds", "seed", "compose", "backbone", "steps", "loop")
_DIRECTIONS = ("actions", "path", "poses", "base")


def run(options: Namespace) -> None:
    check_output(options.output)
    for output, motion in generate(options).items():
        write_clip(motion, output)
        print(f"Wrote {output}")


def generate(options: Namespace) -> dict[Path, Motion]:
    """The takes that the options ask for, by the file for each. It says what was understood."""
    fields = {name: getattr(options, name) for name in (*_FIELDS, *_DIRECTIONS)}
    takes = clips(Job(typed_request(options.prompt, **fields).takes(options.takes)).wait(announce))
    for action in takes[0].actions:
        print(f"{action.start:g} to {action.end:g} s: {action.text} ({', '.join(action.parts)})")
    for note in takes[0].notes:
        print(note, file=sys.stderr)
    output: Path = options.output
    if len(takes) == 1:
        return {output: takes[0]}
    return {output.with_stem(f"{output.stem}-{n}"): take for n, take in enumerate(takes, start=1)}


def announce(stage: str) -> None:
    if stage.startswith(("Loading", "Downloading")):
        print(f"{stage}...", file=sys.stderr)
