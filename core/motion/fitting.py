"""Positions from any source, put on our skeleton."""

import numpy as np

from .kinematics import SOLES, Y
from .orientations import orientations
from .planting import with_true_lengths
from .rotations import rotate
from .signals import length
from .skeleton import JOINT_COUNT, NAMES, PARENTS, REST, Floats, both


def with_markers(points: Floats) -> Floats:
    """[frames, 26, 3]. Where there are only joints, the neck and wrists are taken as straight."""
    if points.shape[1] > JOINT_COUNT:
        return points
    turns = orientations(points)
    markers = [
        points[:, parent] + rotate(turns[NAMES[parent]], REST[marker] - REST[parent])
        for marker, parent in enumerate(PARENTS[JOINT_COUNT:], start=JOINT_COUNT)
    ]
    return np.hstack([points, np.stack(markers, axis=1)])


def size_of(points: Floats) -> float:
    """The length of a body's legs, as a share of our skeleton's."""

    def legs(body: Floats) -> float:
        return length(body[:, both("knee", "ankle")] - body[:, both("hip", "knee")]).mean()

    return float(legs(points) / legs(REST[None]))


def onto_skeleton(points: Floats) -> Floats:
    """[frames, 26, 3] with our bone lengths and these bones' directions, scaled by `size_of`."""
    scaled = with_markers(points.astype(np.float64) / size_of(points))
    fitted = with_true_lengths(scaled)
    # Other hips leave the feet at another height.
    fitted[..., Y] += (scaled[:, SOLES, Y].min(axis=1) - fitted[:, SOLES, Y].min(axis=1))[:, None]
    return fitted


def on_floor(points: Floats) -> Floats:
    """Raised or lowered, so that the toes stand where ours do whenever the body is on its feet."""
    toes = points[:, both("foot"), Y].min(axis=1)
    on_feet = points[:, 0, Y] - toes > 0.35
    floor = np.quantile(toes[on_feet], 0.1) - REST[both("foot")[0], Y] if on_feet.any() else 0
    return points - floor * np.eye(3)[Y]
