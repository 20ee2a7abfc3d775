"""Saving and loading clips. Nothing is unpickled."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import MotionError
from ..files import replacing
from .bvh import to_bvh
from .clip import Action, Motion
from .skeleton import FPS, JOINT_COUNT

_NPZ_VERSION = 1
_LARGEST_CLIP = 200_000_000


def save(motion: Motion, path: Path) -> None:
    if path.suffix.lower() not in (".bvh", ".npz"):
        raise MotionError(f"Cannot save a clip as {path.name}: the name must end in .bvh or .npz.")
    with replacing(path) as partial:
        if path.suffix.lower() == ".bvh":
            partial.write_bytes(to_bvh(motion).encode())
        else:
            write_npz(motion, partial)


def write_npz(motion: Motion, path: Path) -> None:
    """Whatever the file's name."""
    with path.open("wb") as file:
        np.savez(file, **_arrays(motion))


def _arrays(motion: Motion) -> dict[str, Any]:
    arrays = {
        "version": _NPZ_VERSION,
        "joints": motion.joints,
        "fps": motion.fps,
        "actions": json.dumps([asdict(action) for action in motion.actions]),
        "notes": json.dumps(motion.notes),
        "loops": motion.loops,
        "placed": motion.placed,
        "model": motion.model,
    }
    return arrays if motion.markers is None else arrays | {"markers": motion.markers}


def load(path: Path) -> Motion:
    try:
        with path.open("rb") as file:
            stored = np.load(file, allow_pickle=False)
            packed = [] if isinstance(stored, np.ndarray) else stored.zip.infolist()
            if sum(member.file_size for member in packed) > _LARGEST_CLIP:
                raise MotionError(f"It holds more than {_LARGEST_CLIP // 10**6} MB.")
            arrays = {"joints": stored} if isinstance(stored, np.ndarray) else stored
            return _from_arrays(arrays)
    except OSError as error:
        raise MotionError(f"Cannot read {path}: {error.strerror or error}.") from error
    except MotionError as error:
        raise MotionError(f"{path}: {error}") from error
    # A damaged header or archive fails in any of NumPy's and zipfile's many ways.
    except Exception as error:
        if "pickle" in str(error):
            raise MotionError(
                f"{path} is no plain NumPy array. If it is pickled, as MDM's results.npy is, "
                "opening it could run code: save its 'motion' entry by itself with numpy.save."
            ) from error
        raise MotionError(f"{path} is damaged, or no .npy or .npz file: {error}") from error


def _from_arrays(arrays: Any) -> Motion:
    if arrays.get("version", 1) > _NPZ_VERSION:
        raise MotionError("It was saved by a newer Motion Adapter.")
    name = next((name for name in ("joints", "motion") if name in arrays), None)
    if name is None and len(arrays) != 1:
        raise MotionError(f"It has no array named joints, only {', '.join(arrays) or 'nothing'}.")
    return Motion(
        _frames_first(arrays[name or next(iter(arrays))]),
        float(arrays.get("fps", FPS)),
        arrays.get("markers"),
        tuple(Action(**action) for action in json.loads(str(arrays.get("actions", "[]")))),
        tuple(json.loads(str(arrays.get("notes", "[]")))),
        bool(arrays.get("loops", False)),
        bool(arrays.get("placed", False)),
        str(arrays.get("model", "")),
    )


def _frames_first(joints: np.ndarray) -> np.ndarray:
    """Undo other tools' layouts: a batch of one, a lone pose, frames last, or flat rows."""
    if joints.ndim == 4:
        if len(joints) != 1:
            raise MotionError(f"It holds {len(joints)} clips. Save each to a file of its own.")
        joints = joints[0]
    if joints.shape == (JOINT_COUNT, 3):
        return joints[None]
    if joints.shape[1:] == (3 * JOINT_COUNT,):
        return joints.reshape(-1, JOINT_COUNT, 3)
    if joints.ndim == 3 and joints.shape[:2] == (JOINT_COUNT, 3):
        return joints.transpose(2, 0, 1)
    return joints
