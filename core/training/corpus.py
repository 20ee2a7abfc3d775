"""Reading a corpus: folders that each hold `takes.json` and `motions-*.npz`."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import ModelError
from ..motion.skeleton import PARENTS, Floats


@dataclass(frozen=True)
class Caption:
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Take:
    """One recording. `points` is [frames, 26, 3] in metres, at 20 fps."""

    name: str
    split: str
    title: str
    points: Floats
    captions: tuple[Caption, ...]
    off_floor: bool
    glitch_frames: tuple[int, ...]

    def words_at(self, start: int, end: int) -> str:
        """The title and every caption that touches these frames, in lower case."""
        touching = (each.text for each in self.captions if each.start < end and start < each.end)
        return " | ".join([self.title, *touching]).lower()


def read_corpus(folder: Path) -> list[Take]:
    indexes = sorted(folder.glob("takes.json")) + sorted(folder.glob("*/takes.json"))
    if not indexes:
        raise ModelError(f"{folder} is no corpus: neither it nor a folder in it has a takes.json.")
    takes = []
    for index in indexes:
        try:
            takes += _read_folder(index)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"Cannot read the takes in {index.parent}: {error!r}") from error
    return takes


def _read_folder(index: Path) -> list[Take]:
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
