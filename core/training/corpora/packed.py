"""The layout of our own corpus: `takes.json` beside `motions-*.npz`."""

import json
from pathlib import Path

import numpy as np

from ...motion.skeleton import PARENTS, Floats
from .take import Caption, Take


def read_packed(index: Path) -> list[Take]:
    packed: dict[str, Floats] = {}
    for file in sorted(index.parent.glob("motions-*.npz")):
        with np.load(file) as arrays:
            packed |= arrays
    return [
        Take(
            name=name,
            split=entry["split"],
            title=entry["title"] or "",
            points=_unpack(packed[name]),
            captions=tuple(Caption(c["text"], c["start"], c["end"]) for c in entry["captions"]),
            off_floor=entry["off_floor"],
            glitch_frames=tuple(entry["glitch_frames"]),
        )
        for name, entry in json.loads(index.read_bytes()).items()
    ]


def _unpack(steps: Floats) -> Floats:
    """[26, 3, frames] changes of each offset from its parent, in millimetres, to positions."""
    points = np.cumsum(steps, axis=-1, dtype=np.float32).transpose(2, 0, 1) / 1000
    for point, parent in enumerate(PARENTS[1:], start=1):
        points[:, point] += points[:, parent]
    return np.ascontiguousarray(points)
