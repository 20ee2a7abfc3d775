"""Which parts lead a clip, judged by its kinematics alone. The adapter's only supervision."""

import numpy as np

from ..motion.kinematics import LEFT, RIGHT, Kinematics, X, Y
from ..motion.signals import length, velocity
from ..motion.skeleton import Floats, Part, both

_HANGING_HAND = np.array([[0.06, -0.47, 0.06], [-0.06, -0.47, 0.06]])


def arm_effort(body: Kinematics) -> Floats:
    """[2] metres: how far each hand strays from hanging, and how widely it moves."""
    away = np.quantile(length(body.hands - _HANGING_HAND), 0.85, axis=0)
    return np.asarray(away + 2 * length(body.hands.std(axis=0)))


def busier_arm(body: Kinematics) -> int | None:
    """LEFT or RIGHT, if one arm clearly does the work."""
    sweep = length(body.hands.std(axis=0))
    for work, least, ratio in ((arm_effort(body), 0.4, 0.65), (sweep, 0.1, 0.5)):
        if work.max() > least and work.min() < ratio * work.max():
            return int(work.argmax())
    return None


def leading_parts(body: Kinematics) -> frozenset[Part]:
    legs_work = (
        body.speed.mean() > 0.3
        or abs(velocity(body.heading).mean()) > 0.5
        or np.quantile(body.foot_lift.max(axis=1), 0.93) > 0.16
        or np.quantile(body.hip_height, 0.15) < 0.72
        or np.quantile(body.hip_height, 0.95) > 1.04
    )
    if legs_work:
        # Arms swing to help the legs; they have a job of their own only when held high or wide.
        displayed = (body.hands[..., Y] > 0) | (abs(body.hands[..., X]) > 0.42)
        busy = displayed.mean(axis=0) > 0.4
    else:
        flare = abs(body.local[:, both("elbow"), X]).mean(axis=0)
        busy = (arm_effort(body) > 0.25) | (flare > 0.31)
    if (arm := busier_arm(body)) is not None:
        busy[1 - arm] = False
    parts = {Part.LEFT_ARM: busy[LEFT], Part.RIGHT_ARM: busy[RIGHT], Part.LEGS: legs_work}
    return frozenset(part for part, leads in parts.items() if leads)
