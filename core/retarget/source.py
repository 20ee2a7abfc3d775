"""A clip made ready for a rig: at the scene's frame rate, on the floor, and in its place."""

import numpy as np

from ..motion.clip import Motion
from ..motion.fitting import on_floor
from ..motion.kinematics import SOLES, Kinematics, Y, turn
from ..motion.orientations import orientations
from ..motion.rotations import X_AXIS, about, frame
from ..motion.signals import length, spline_at, unit
from ..motion.skeleton import INDEX, JOINT_COUNT, PARENTS, REST, SIDES, Flags, Floats, both

_REST_BONES = length(REST - REST[list(PARENTS)])[1:JOINT_COUNT]
_TOE_HEIGHT = REST[INDEX["left_foot"], Y]
_REST_FOOT = REST[INDEX["left_foot"]] - REST[INDEX["left_ankle"]]
LEG_LENGTH = float(_REST_BONES[[INDEX["left_knee"] - 1, INDEX["left_ankle"] - 1]].sum())


class Source:
    """Lengths are scaled so that the legs are our skeleton's, whatever the clip's size or unit.

    `turns` are [frames, 3, 3] for each joint. `sole_heights` and `held` are [frames, 4], for heels
    and then toes: the height above standing flat, and whether it has kept still since the frame
    before. A loop has some of its other laps on either side of the frames that are `shown`.
    """

    def __init__(self, motion: Motion, fps: float) -> None:
        self.fps = fps
        points = motion.points.astype(np.float64)
        bones = length(points[:, 1:JOINT_COUNT] - points[:, PARENTS[1:JOINT_COUNT]]).mean(axis=0)
        leg = bones[np.array(both("knee", "ankle")) - 1].sum() / 2
        scale = LEG_LENGTH / max(leg, 1e-6)
        self.placed = motion.placed
        points = points * scale if motion.placed else _at_the_origin(points * scale)
        last = round((len(points) - 1) * fps / motion.fps)
        self.loops, self.shown = motion.loops and last > 0, slice(0, last + 1)
        at = np.arange(last + 1) * motion.fps / fps
        self.times = at / motion.fps
        if self.loops:
            # Stretched by less than a frame, so that a lap is a whole number of them.
            step, margin = (len(points) - 1) / last, round(fps)
            at, self.shown = np.arange(-margin, last + margin + 1) * step, slice(margin, -margin)
            self.times = at % (len(points) - 1) / motion.fps
            spare = int(margin * step) + 2
            points, at = _laps_around(points, spare), at + spare
        self.points = spline_at(points, at)
        self.turns = orientations(self.points, fps)
        self.held = _held(points[:, SOLES], motion.fps, at)
        self.ankle_height = float(REST[INDEX["left_ankle"], Y])
        if not np.allclose(bones * scale, _REST_BONES, atol=0.012):
            self._find_neutral_pose()
        self.sole_heights = self.points[:, SOLES, Y] - np.repeat(
            [self.ankle_height, _TOE_HEIGHT], 2
        )
        self.held[:, :2] &= self.sole_heights[:, :2] < 0.03

    @property
    def clearance(self) -> Floats:
        """[frames, 2] height of each foot's lowest point."""
        return np.minimum(self.sole_heights[:, :2], self.sole_heights[:, 2:])

    @property
    def hips(self) -> Floats:
        return np.asarray(self.points[:, both("hip")].mean(axis=1))

    def _find_neutral_pose(self) -> None:
        """Another skeleton slopes its feet, collars and neck otherwise; that is no shrug or nod."""
        feet = self.points[:, both("foot")] - self.points[:, both("ankle")]
        slope = np.arcsin(-unit(feet)[..., Y])
        flat = self.held[:, :2] & self.held[:, 2:] & (slope > 0) & (slope < 0.8)
        if flat.any():
            standing = float(np.median(slope[flat]))
            self.ankle_height = _TOE_HEIGHT + np.sin(standing) * float(length(feet).mean())
            level = about(X_AXIS, np.arcsin(-unit(_REST_FOOT)[Y]) - standing)
            for side in SIDES:
                self.turns[f"{side}_ankle"] = self.turns[f"{side}_ankle"] @ level
        for joint in ("left_collar", "right_collar", "neck", "head"):
            usual = (self.turns["spine3"].mT @ self.turns[joint]).mean(axis=0)
            self.turns[joint] = self.turns[joint] @ frame(usual[:, 0], usual[:, 1]).T


def _at_the_origin(points: Floats) -> Floats:
    facing = np.full(len(points), -Kinematics(points).heading[0])
    return on_floor(turn(points - points[0, 0] * [1, 0, 1], facing))


def _laps_around(points: Floats, margin: int) -> Floats:
    """A loop with `margin` frames of the laps before and after it."""
    laps, frames = np.divmod(np.arange(-margin, len(points) + margin), len(points) - 1)
    return points[frames] + laps[:, None, None] * (points[-1, 0] - points[0, 0]) * [1, 0, 1]


def _held(soles: Floats, fps: float, at: Floats) -> Flags:
    """Steps between the frames `at` that lie in a slow step of the source or touch a still one."""
    speed = length(np.diff(soles, axis=0, append=soles[-1:])) * fps
    last = max(len(soles) - 2, 0)
    before = np.concatenate([at[:1], at[:-1]])
    begins, middle, ends = (
        speed[frames.astype(int).clip(0, last)]
        for frames in (before + 1e-6, (before + at) / 2, at - 1e-6)
    )
    return (middle < 0.25) | (np.minimum(begins, ends) < 0.13)
