"""Rigs for tests that need no Blender: the shared ones, and made-up ones."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from motion_adapter.core.motion.rotations import Y_AXIS, about, swing
from motion_adapter.core.retarget.rig import Rig

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
HUMANOIDS = sorted(path.stem for path in DATA.glob("rigs/humanoid/*.json"))


def shared(relative):
    if not (DATA / relative).exists():
        pytest.skip("the shared data is absent")
    return DATA / relative


def description(name):
    folder = "humanoid" if name in HUMANOIDS else "other"
    return json.loads(shared(f"rigs/{folder}/{name}.json").read_bytes())


def rig_from(described):
    bones = []
    waiting = list(described["bones"])
    while waiting:
        placed = {None, *(bone["name"] for bone in bones)}
        bones += [bone for bone in waiting if bone["parent"] in placed]
        waiting = [bone for bone in waiting if bone["parent"] not in placed]
    names = tuple(bone["name"] for bone in bones)
    heads, tails = (np.array([bone[end] for bone in bones], float) for end in ("head", "tail"))
    rest = np.tile(np.eye(4), (len(bones), 1, 1))
    rolls = np.array([bone.get("roll", 0) for bone in bones])
    rest[:, :3, :3] = swing(Y_AXIS, tails - heads + 1e-12) @ about(Y_AXIS, rolls)
    rest[:, :3, 3] = heads
    return Rig(
        name="test",
        names=names,
        parents=tuple(names.index(bone["parent"]) if bone["parent"] else -1 for bone in bones),
        rest=rest,
        lengths=np.linalg.norm(tails - heads, axis=1),
        world=np.array(described.get("matrix_world", np.eye(4))),
        pose=np.tile(np.eye(4), (len(bones), 1, 1)),
        helpers=frozenset(i for i, bone in enumerate(bones) if not bone.get("deform", True)),
    )


def nameless(rig):
    return replace(rig, names=tuple(f"b{number}" for number in range(len(rig.names))))
