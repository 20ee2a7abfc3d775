"""What a body is doing, frame by frame, measured from its positions alone."""

from functools import cached_property

import numpy as np

from .signals import length, smooth, unit, velocity
from .skeleton import INDEX, REST, Flags, Floats, both

LEFT, RIGHT = 0, 1
X, Y, Z = 0, 1, 2
GROUND = [X, Z]
SOLES = both("ankle", "foot")


def turn(vectors: Floats, yaw: Floats) -> Floats:
    """Rotate [frames, ..., 3] about +Y by [frames] radians. Positive turns the body left."""
    yaw = yaw.reshape(-1, *[1] * (vectors.ndim - 2))
    cos, sin = np.cos(yaw), np.sin(yaw)
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.stack([cos * x + sin * z, y, cos * z - sin * x], axis=-1)


class Kinematics:
    """Measures of [frames, 22 or 26, 3] positions at 20 fps, in metres, seconds and radians.

    Vectors are in the heading frame: X to the body's left, Y up, Z ahead. An axis of size two is
    (left, right).
    """

    def __init__(self, points: Floats) -> None:
        self.points = points

    @cached_property
    def heading(self) -> Floats:
        """[frames] unwrapped yaw of the hips, smoothed so that their sway stays in the pose."""
        left, right = both("hip")
        across = smooth(self.points[:, left] - self.points[:, right], 3)
        return np.unwrap(np.arctan2(-across[:, Z], across[:, X]))

    @cached_property
    def local(self) -> Floats:
        """[frames, points, 3] from the spot on the floor under the pelvis."""
        return turn(self.points - self.points[:, :1] * [1, 0, 1], -self.heading)

    def point(self, name: str) -> Floats:
        return self.local[:, INDEX[name]]

    @cached_property
    def root_velocity(self) -> Floats:
        return turn(velocity(self.points[:, 0]), -self.heading)

    @cached_property
    def travel(self) -> Floats:
        """[frames, 3] root velocity over about a stride."""
        return smooth(self.root_velocity * [1, 0, 1], 5)

    @cached_property
    def speed(self) -> Floats:
        return length(self.travel)

    @cached_property
    def turning(self) -> Floats:
        """[frames] leftward yaw rate over about a stride."""
        return smooth(velocity(self.heading), 5)

    @property
    def hip_height(self) -> Floats:
        return self.points[:, 0, Y]

    @cached_property
    def lean(self) -> Floats:
        """[frames] angle of the trunk from upright."""
        return np.arccos(unit(self.point("neck") - self.point("pelvis"))[:, Y].clip(-1, 1))

    @cached_property
    def sole_heights(self) -> Floats:
        """[frames, 4] height of `SOLES` above where they rest."""
        return self.points[:, SOLES, Y] - REST[SOLES, Y]

    @cached_property
    def foot_lift(self) -> Floats:
        """[frames, 2] height of each foot's lowest point."""
        return np.minimum(self.sole_heights[:, :2], self.sole_heights[:, 2:])

    @cached_property
    def foot_speed(self) -> Floats:
        return length(velocity(self.points[:, both("ankle")]))

    @cached_property
    def contacts(self) -> Flags:
        """[frames, 4] whether each of `SOLES` is low and all but still."""
        still = length(velocity(self.points[:, SOLES])) < 0.35
        return still & (self.sole_heights < 0.05)

    @cached_property
    def hands(self) -> Floats:
        """[frames, 2, 3] each wrist from its shoulder."""
        return self.local[:, both("wrist")] - self.local[:, both("shoulder")]

    @cached_property
    def hand_speed(self) -> Floats:
        return length(velocity(self.hands))

    @cached_property
    def hand_gap(self) -> Floats:
        return length(self.point("left_wrist") - self.point("right_wrist"))

    @cached_property
    def hand_to_head(self) -> Floats:
        return length(self.local[:, both("wrist")] - self.point("head")[:, None])
