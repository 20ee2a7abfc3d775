"""Rotations as [..., 3, 3] matrices that act on column vectors. Angles are radians."""

import numpy as np

from .signals import length, unit
from .skeleton import Floats

X_AXIS, Y_AXIS, Z_AXIS = _IDENTITY = np.eye(3)
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])
_GENERATORS = np.cross(_IDENTITY, _IDENTITY[:, None]).reshape(3, 9)


def rotate(rotation: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.matvec(rotation, vectors))


def reject(vectors: Floats, direction: Floats) -> Floats:
    """What is left of `vectors` at right angles to the unit `direction`."""
    return vectors - direction * np.vecdot(vectors, direction)[..., None]


def cross(one: Floats, other: Floats) -> Floats:
    """NumPy's own takes several times as long on arrays as small as ours."""
    return one[..., _NEXT] * other[..., _LAST] - one[..., _LAST] * other[..., _NEXT]


def frame(first: Floats, second: Floats) -> Floats:
    """The rotation that takes X exactly along `first`, and Y as near `second` as it can."""
    # The nudges settle vectors that are zero or parallel, which would give no rotation at all.
    x = unit(first + 1e-8 * np.array([0.3, 0.9, 0.2]))
    y = unit(reject(unit(second) + 1e-6 * np.array([0.8, -0.1, 0.6]), x))
    return np.stack([x, y, cross(x, y)], axis=-1)


def about(axis: Floats, angle: Floats | float) -> Floats:
    """Right-handed rotation about a unit axis."""
    skew = (axis @ _GENERATORS).reshape(*axis.shape[:-1], 3, 3)
    angle = np.asarray(angle)[..., None, None]
    return np.asarray(_IDENTITY + np.sin(angle) * skew + (1 - np.cos(angle)) * (skew @ skew))


def swing(start: Floats, end: Floats) -> Floats:
    """The least rotation from one direction to another."""
    start, end = unit(start), unit(end)
    axis = cross(start, end)
    return about(unit(axis), np.arctan2(length(axis), np.vecdot(start, end)))


def signed_angle(start: Floats, end: Floats, axis: Floats) -> Floats:
    """The angle from one vector to another, seen along a unit axis."""
    sine = np.vecdot(cross(start, end), axis)
    return np.asarray(np.arctan2(sine, np.vecdot(reject(start, axis), end)))


def blend(start: Floats, end: Floats, share: Floats | float) -> Floats:
    """Spherical interpolation."""
    quaternion = to_quaternions(end @ start.mT)
    quaternion *= np.where(quaternion[..., :1] < 0, -1, 1)
    axis, angle = axis_and_angle(quaternion)
    return about(axis, angle * share) @ start


def to_quaternions(rotation: Floats) -> Floats:
    """[..., 4] as w, x, y, z, with either sign."""
    trace = np.trace(rotation, axis1=-2, axis2=-1)[..., None, None]
    skew = (rotation - rotation.mT)[..., [2, 0, 1], [1, 2, 0]]
    # Row i of this matrix is 4 q[i] q, so the row with the largest diagonal is well conditioned.
    outer = np.empty((*rotation.shape[:-2], 4, 4))
    outer[..., :1, :1] = 1 + trace
    outer[..., 0, 1:] = outer[..., 1:, 0] = skew
    outer[..., 1:, 1:] = rotation + rotation.mT + (1 - trace) * np.eye(3)
    best = np.diagonal(outer, axis1=-2, axis2=-1).argmax(axis=-1)
    return unit(np.take_along_axis(outer, best[..., None, None], axis=-2)[..., 0, :])


def axis_and_angle(quaternion: Floats) -> tuple[Floats, Floats]:
    return unit(quaternion[..., 1:]), 2 * np.arctan2(
        length(quaternion[..., 1:]), quaternion[..., 0]
    )


def continuous_quaternions(rotations: Floats) -> Floats:
    """[frames, 4] whose signs never jump."""
    quaternions = to_quaternions(rotations)
    before = np.vstack([[1, 0, 0, 0], quaternions[:-1]])
    return quaternions * np.cumprod(np.where(np.vecdot(quaternions, before) < 0, -1, 1))[:, None]


def continuous_eulers(rotations: Floats, order: str) -> Floats:
    """[frames, ..., 3] X, Y and Z angles with no jump. As in Blender, `order[0]` is first."""
    i, j, k = axes = ["XYZ".index(axis) for axis in order]
    sign = 1 if (j - i) % 3 == 1 else -1
    first = np.arctan2(sign * rotations[..., k, j], rotations[..., k, k])
    # Solving for the rest after the first is taken out stays exact in gimbal lock.
    rest = rotations @ about(np.eye(3)[i], -first)
    second = np.arctan2(-sign * rest[..., k, i], rest[..., k, k])
    third = np.arctan2(-sign * rest[..., i, j], rest[..., j, j])
    angles = np.stack([first, second, third], axis=-1)
    twins = angles * [1, -1, 1] + np.pi
    before = np.concatenate([np.zeros_like(angles[:1]), angles[:-1]])
    crosses = np.cos(twins - before).sum(axis=-1) > np.cos(angles - before).sum(axis=-1)
    chosen = np.where((np.cumsum(crosses, axis=0) % 2 == 1)[..., None], twins, angles)
    return np.unwrap((chosen + np.pi) % (2 * np.pi) - np.pi, axis=0)[..., np.argsort(axes)]
