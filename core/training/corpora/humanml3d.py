"""HumanML3D as its authors lay it out: lists of names, `new_joint_vecs` and `texts`."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...errors import ModelError
from ...motion.fitting import onto_skeleton
from ...motion.humanml3d import FEATURE_COUNT, recover
from ...motion.skeleton import FPS
from .take import Caption, Take

_SHORTEST = 10


def read_humanml3d(index: Path) -> list[Take]:
    """Mirrored copies are left out, since training mirrors for itself, and so are broken takes."""
    folder, takes = index.parent, []
    for split in ("train", "val", "test"):
        listed = folder / f"{split}.txt"
        names = listed.read_text("utf-8-sig").split() if listed.exists() else []
        for name in names:
            file = folder / "new_joint_vecs" / f"{name}.npy"
            if name.startswith("M") or not file.exists():
                continue
            values = np.load(file, allow_pickle=False)
            if values.shape[-1] != FEATURE_COUNT:
                raise ModelError(f"{file} does not have HumanML3D's {FEATURE_COUNT} features.")
            if values.ndim == 2 and len(values) >= _SHORTEST and np.isfinite(values).all():
                points = onto_skeleton(recover(values)).astype(np.float32)
                captions = _captions(folder / "texts" / f"{name}.txt", len(points))
                takes.append(Take(name, split, "", points, tuple(captions)))
    if not takes:
        raise ModelError(
            f"{folder} has none of its motions in new_joint_vecs. HumanML3D's repository does not "
            "include them: run its notebooks first."
        )
    return takes


def _captions(path: Path, frames: int) -> Iterator[Caption]:
    """A line is `text#tagged words#from#to`, in seconds. Zeros or NaN mean the whole take."""
    for line in filter(str.strip, path.read_text("utf-8-sig").splitlines()):
        text, *_, start, end = line.split("#")
        first, last = (0 if math.isnan(float(t)) else int(float(t) * FPS) for t in (start, end))
        yield Caption(text, first, min(last or frames, frames))
