"""A studio's own clips: BVH or NPZ files, and a table that says what each shows."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from ...errors import MotionAdapterError, TableError
from ...motion.clip import Motion
from ...motion.fitting import on_floor, onto_skeleton
from ...motion.signals import spline_at
from ...motion.skeleton import FPS, Floats
from ...prompt.splitter import caption
from ...retarget.bvh_reading import read_bvh
from ...tables import Row, read_table
from .take import Caption, Take

SHORTEST_FRAMES = 10


def read_studio(table: Path) -> list[Take]:
    """Columns `file` and `caption`, and for a part of a clip `start` and `end` in seconds."""
    clips: dict[Path, Floats] = {}
    captions = defaultdict(list)
    for row in read_table(table, ("file", "caption"))[1]:
        try:
            file = _find(table.parent, row.text("file"))
            if file not in clips:
                clips[file] = _points(file)
            captions[file].append(_caption(row, len(clips[file])))
        except MotionAdapterError as error:
            raise TableError(f"{table}, line {row.line}: {error}") from error
    return [Take(str(file), "train", "", clips[file], tuple(captions[file])) for file in clips]


def _find(folder: Path, name: str) -> Path:
    file = folder / name.replace("\\", "/")
    found = [path for end in ("", ".bvh", ".npz") if (path := Path(f"{file}{end}")).is_file()]
    if not found:
        raise TableError(f"There is no clip {file}.")
    return found[0]


def _points(file: Path) -> Floats:
    motion = read_bvh(file) if file.suffix.lower() == ".bvh" else Motion.load(file)
    at = np.arange(0, len(motion.joints) - 0.99, motion.fps / FPS)
    return on_floor(onto_skeleton(spline_at(motion.points, at))).astype(np.float32)


def _caption(row: Row, frames: int) -> Caption:
    start = round(row.number("start") * FPS) if "start" in row.cells else 0
    end = min(round(row.number("end") * FPS), frames) if "end" in row.cells else frames
    if not 0 <= start <= end - SHORTEST_FRAMES:
        raise TableError(
            f"A caption must cover at least {SHORTEST_FRAMES / FPS:g} s of its clip, which lasts "
            f"{frames / FPS:g} s."
        )
    return Caption(caption(row.text("caption")), start, end)
