"""Matrices as the values of Blender's location, rotation and scale properties."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..errors import MotionError
from ..motion.rotations import axis_and_angle, continuous_eulers, continuous_quaternions
from ..motion.signals import length
from ..motion.skeleton import Floats
from .pose_space import pure_rotation

# Errors add up along a chain, and a foot that strays by a millimetre a frame is seen to slide.
_RADIANS, _BEARING_RADIANS = np.radians(0.15), np.radians(0.015)
_LARGEST_KEY = 1e15


@dataclass(frozen=True)
class Channel:
    """[frames, components] values of a property, and how far its keys may stray from them."""

    property: str
    values: Floats
    tolerance: float


def channels(
    bases: Floats, present: Floats, mode: str, size: float, *, bearing: bool
) -> Iterator[Channel]:
    """Location and scale are left out where they are, and stay, at rest.

    `present` is the 4x4 basis before keying, and `size` about a leg's length in the owner's units.
    """
    if not abs(bases).max() < _LARGEST_KEY:
        raise MotionError("The clip gives this rig values that are not finite. Check both.")
    radians = _BEARING_RADIANS if bearing else _RADIANS
    location = bases[:, :3, 3]
    if max(abs(location).max(), abs(present[:3, 3]).max()) > 1e-5 * size:
        yield Channel("location", location, radians * size / 2)
    scale = length(bases[:1, :3, :3].mT) * np.sign(np.linalg.det(bases[0, :3, :3]))
    rotations = pure_rotation(bases * np.sign(scale[0, 0]))
    if mode == "QUATERNION":
        yield Channel("rotation_quaternion", continuous_quaternions(rotations), radians / 2)
    elif mode == "AXIS_ANGLE":
        yield Channel("rotation_axis_angle", _axis_angles(rotations), radians / 3)
    else:
        yield Channel("rotation_euler", continuous_eulers(rotations, mode), radians * 0.7)
    if abs(length(present[:3, :3].T) - scale).max() > 1e-4:
        yield Channel("scale", np.repeat(scale, len(bases), axis=0), radians)


def _axis_angles(rotations: Floats) -> Floats:
    axes, angles = axis_and_angle(continuous_quaternions(rotations))
    axes[length(axes) < 0.5] = (0, 1, 0)
    # Passing through rest, the axis would flip; let the angle change sign instead.
    signs = np.cumprod(np.where(np.vecdot(axes, np.vstack([axes[:1], axes[:-1]])) < 0, -1, 1))
    return np.column_stack([np.unwrap(angles * signs), axes * signs[:, None]])
