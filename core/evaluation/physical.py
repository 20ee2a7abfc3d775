"""Measures of how physically tidy [frames, 22, 3] joints are."""

import numpy as np

from ..motion.kinematics import GROUND, Kinematics, Y
from ..motion.signals import length, unit, velocity
from ..motion.skeleton import JOINT_COUNT, PARENTS, Floats, both, indices


def skate_ratio(joints: Floats) -> float:
    """Share of frames in which a toe under 5 cm moves over 0.5 m/s, then and averaged over five."""
    toes = joints[:, both("foot")]
    speed = length(velocity(toes[..., GROUND]))[:-1]
    averaged = np.lib.stride_tricks.sliding_window_view(np.pad(speed, ((2, 2), (0, 0))), 5, axis=0)
    low = (toes[:-1, :, Y] < 0.05) & (toes[1:, :, Y] < 0.05)
    return float((low & (speed > 0.5) & (averaged.mean(axis=-1) > 0.5)).any(axis=1).mean())


def jitter(joints: Floats) -> float:
    """Mean jerk of the joints, in m/s³."""
    return float(length(velocity(velocity(velocity(joints))))[:-3].mean())


def transition(joints: Floats) -> float:
    """The largest step in pose between two frames: mean metres a joint, in the heading frame."""
    return float(length(np.diff(Kinematics(joints).local, axis=0)).mean(axis=1).max())


def waist_pop(joints: Floats) -> float:
    """The largest change in the bend at the waist between two frames, in degrees."""
    pelvis, waist, chest = joints[:, indices("pelvis", "spine1", "spine3")].swapaxes(0, 1)
    bend = np.arccos(np.vecdot(unit(waist - pelvis), unit(chest - waist)).clip(-1, 1))
    return float(np.degrees(abs(np.diff(bend)).max()))


def bone_stretch(joints: Floats) -> float:
    """The largest change in any bone's length, in metres."""
    return float(np.ptp(length(joints[:, 1:] - joints[:, PARENTS[1:JOINT_COUNT]]), axis=0).max())


def depth_under_floor(joints: Floats) -> float:
    return max(-float(joints[..., Y].min()), 0.0)


MEASURES = {
    "Transition": transition,
    "Skate": skate_ratio,
    "Jitter": jitter,
    "Waist pop": waist_pop,
    "Bone stretch": bone_stretch,
    "Under floor": depth_under_floor,
}
