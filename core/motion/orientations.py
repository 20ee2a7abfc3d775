"""How each segment of the body is turned, worked out from positions.

Positions leave a limb's roll open. Here an elbow or knee is a hinge, which fixes the roll of both
segments; the markers give the head's turn and the hand's twist.
"""

from functools import cache

import numpy as np

from .rotations import (
    X_AXIS,
    Y_AXIS,
    Z_AXIS,
    about,
    cross,
    frame,
    reject,
    rotate,
    signed_angle,
    swing,
)
from .signals import length, smooth, unit
from .skeleton import FPS, INDEX, JOINT_COUNT, JOINT_NAMES, REST, SIDES, Floats

ARM_HINGES = {"left": -Y_AXIS, "right": Y_AXIS}
"""In the T-pose, upper x lower of a bending limb. Elbows bend forward and knees backward."""
KNEE_HINGE = X_AXIS

_MOST_TWIST = 2.2


def orientations(points: Floats, fps: float = FPS) -> dict[str, Floats]:
    """For each joint, [frames, 3, 3] rotations from the T-pose of the segment that starts there."""
    body = _Body(points.astype(np.float64), fps)
    body.trunk()
    for side in SIDES:
        body.arm(side)
        body.leg(side)
    return {name: body.turns[name] for name in JOINT_NAMES}


@cache
def _unrest(joint: str, child: str, axis: tuple[float, ...]) -> Floats:
    return frame(REST[INDEX[child]] - REST[INDEX[joint]], np.array(axis)).T


class _Body:
    def __init__(self, points: Floats, fps: float) -> None:
        self.points, self.fps = points, fps
        self.has_markers = points.shape[1] > JOINT_COUNT
        self.turns: dict[str, Floats] = {}

    def towards(self, start: str, end: str) -> Floats:
        return unit(self.points[:, INDEX[end]] - self.points[:, INDEX[start]])

    def aim(self, joint: str, child: str, axis: Floats, rest_axis: Floats = X_AXIS) -> None:
        """Point a segment at its child, rolled so that `rest_axis` lies towards `axis`."""
        unrest = _unrest(joint, child, tuple(rest_axis))
        self.turns[joint] = frame(self.towards(joint, child), axis) @ unrest

    def trunk(self) -> None:
        hips = self.towards("right_hip", "left_hip")
        chest = unit(
            self.towards("right_collar", "left_collar")
            + self.towards("right_shoulder", "left_shoulder")
        )
        up = self.points[:, INDEX["spine1"]] - self.points[
            :, [INDEX["left_hip"], INDEX["right_hip"]]
        ].mean(1)
        self.turns["pelvis"] = frame(hips, up)
        self.aim("spine1", "spine2", 2 * hips + chest)
        self.aim("spine2", "spine3", hips + 2 * chest)
        self.aim("spine3", "neck", chest)
        if self.has_markers:
            top, front = self.towards("head", "head_top"), self.towards("head", "head_front")
            self.turns["head"] = frame(top, front) @ frame(Y_AXIS, Z_AXIS).T
            self.aim("neck", "head", chest + self.turns["head"][..., 0])
        else:
            self.aim("neck", "head", chest)
            self.turns["head"] = self.turns["neck"]

    def arm(self, side: str) -> None:
        collar, shoulder, elbow, wrist = (
            f"{side}_{j}" for j in ("collar", "shoulder", "elbow", "wrist")
        )
        chest, rest_hinge = self.turns["spine3"], ARM_HINGES[side]
        outward = rotate(chest, REST[INDEX[elbow]] - REST[INDEX[shoulder]])
        self.turns[collar] = swing(outward, self.towards(collar, shoulder)) @ chest
        unrolled = rotate(swing(outward, self.towards(shoulder, elbow)) @ chest, rest_hinge)
        self.limb(shoulder, elbow, wrist, unrolled, rest_hinge)
        self.turns[wrist] = forearm = self.turns[elbow]
        if self.has_markers:
            axis = self.towards(elbow, wrist)
            twist = signed_angle(forearm[..., 2], self.towards(wrist, f"{side}_thumb_side"), axis)
            # Past what a wrist can do the twist fades out, so that it cannot wrap round and flip.
            twist *= np.minimum((np.pi - abs(twist)) / (np.pi - _MOST_TWIST), 1)
            self.turns[wrist] = about(axis, smooth(twist, self.fps / FPS)) @ forearm

    def leg(self, side: str) -> None:
        hip, knee, ankle, toe = (f"{side}_{j}" for j in ("hip", "knee", "ankle", "foot"))
        pelvis, foot = self.turns["pelvis"], self.towards(ankle, toe)
        unrolled = (swing(-pelvis[..., 1], self.towards(hip, knee)) @ pelvis)[..., 0]
        under_foot = cross(foot, self.towards(knee, ankle))
        hinge = self.limb(hip, knee, ankle, unit(0.5 * unrolled + under_foot), KNEE_HINGE)
        # A foot near the floor lies level from side to side, however the shin leans.
        level = cross(Y_AXIS, foot)
        grounded = (1 - (self.points[:, INDEX[toe], 1] - 0.04) / 0.1).clip(0, 1)
        trust = 6 * grounded * np.vecdot(level, hinge).clip(0, 1)
        self.aim(ankle, toe, hinge + trust[:, None] * level)
        self.turns[toe] = self.turns[ankle]

    def limb(
        self, root: str, middle: str, end: str, unrolled: Floats, rest_hinge: Floats
    ) -> Floats:
        """Turn both segments about one hinge. A straight limb keeps the roll that it had nearby."""
        upper = self.towards(root, middle)
        bend = cross(upper, self.towards(middle, end))
        unrolled = unit(reject(unrolled, upper))
        roll = signed_angle(unrolled, bend, upper)
        # A slight bend the wrong way is a locked joint or noise, not a limb rolled half round.
        least = 0.08 + 0.14 * (1 - np.cos(roll))
        trust = ((length(bend) - least) / 0.3).clip(0, 1) ** 2
        votes = trust[:, None] * np.stack([np.cos(roll), np.sin(roll)], axis=1)
        near = 0.5 * smooth(votes, 1.5 * self.fps / FPS) + 0.1 * smooth(votes, 5 * self.fps / FPS)
        votes += (1 - trust[:, None]) * (near + [0.05, 0])
        hinge = rotate(about(upper, np.arctan2(votes[:, 1], votes[:, 0])), unrolled)
        self.aim(root, middle, hinge, rest_hinge)
        self.aim(middle, end, hinge, rest_hinge)
        return hinge
