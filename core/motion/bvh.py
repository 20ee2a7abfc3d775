"""A clip as BVH text: metres, Y up, with the T-pose as its rest pose."""

import io
from collections.abc import Iterator

import numpy as np

from .clip import Motion
from .orientations import orientations
from .rotations import continuous_eulers, rotate
from .signals import length, unit
from .skeleton import INDEX, JOINT_COUNT, JOINT_NAMES, PARENTS, REST

_END_SITES = {
    "head": (0, 0.17, 0),
    "left_wrist": (0.1, 0, 0),
    "right_wrist": (-0.1, 0, 0),
    "left_foot": (0, 0, 0.06),
    "right_foot": (0, 0, 0.06),
}
_RIGID_WITHIN = 1e-4


def to_bvh(motion: Motion) -> str:
    """Joints that rotations alone cannot place, such as the collars, get position channels too."""
    turns = np.stack(list(orientations(motion.points, motion.fps).values()), axis=1)
    parents = list(PARENTS[1:JOINT_COUNT])
    positions, unturn = motion.joints.astype(float), turns[:, parents].mT
    positions[:, 1:] = rotate(unturn, positions[:, 1:] - positions[:, parents])
    turns[:, 1:] = unturn @ turns[:, 1:]
    angles = np.degrees(continuous_eulers(turns, "YXZ")[..., [2, 0, 1]])
    offsets = np.zeros((JOINT_COUNT, 3))
    offsets[1:] = (
        unit(REST[1:JOINT_COUNT] - REST[parents]) * length(positions[:, 1:]).mean(0)[:, None]
    )
    strays = length(positions - offsets).max(axis=0) > _RIGID_WITHIN
    columns = []

    def joint(index: int) -> Iterator[str]:
        parent, name, offset = PARENTS[index], JOINT_NAMES[index], offsets[index]
        if moves := parent < 0 or strays[index]:
            columns.append(positions[:, index])
        columns.append(angles[:, index])
        yield f"{'ROOT' if parent < 0 else 'JOINT'} {name}"
        yield "{"
        yield "\tOFFSET {:.6f} {:.6f} {:.6f}".format(*offset)
        placed = "6 Xposition Yposition Zposition" if moves else "3"
        yield f"\tCHANNELS {placed} Zrotation Xrotation Yrotation"
        for child in JOINT_NAMES:
            if PARENTS[INDEX[child]] == index:
                yield from (f"\t{line}" for line in joint(INDEX[child]))
        if name in _END_SITES:
            yield from ("\tEnd Site", "\t{", "\t\tOFFSET {} {} {}".format(*_END_SITES[name]), "\t}")
        yield "}"

    timing = [f"Frames: {len(motion.joints)}", f"Frame Time: {1 / motion.fps:.8f}"]
    header = "\n".join(["HIERARCHY", *joint(0), "MOTION", *timing])
    text = io.StringIO()
    np.savetxt(text, np.hstack(columns), "%.5f", header=header, comments="")
    return text.getvalue()
