"""What a rig does, read back onto our skeleton: the way of `perform`, in reverse."""

from dataclasses import dataclass

import numpy as np

from ..motion.clip import Motion
from ..motion.rotations import Y_AXIS, Z_AXIS, about, reject, rotate
from ..motion.signals import unit
from ..motion.skeleton import INDEX, JOINT_COUNT, NAMES, PARENTS, REST, SIDES, Floats, both
from .body import Body, carry
from .hands import Palm
from .legs import splay
from .pose_space import pure_rotation
from .posing import Limb
from .rig import Rig


@dataclass(frozen=True)
class Recording:
    """A rig frame by frame: [frames, 4, 4] `worlds`, and [frames, bones, 4, 4] for its bones.

    `poses` are in armature space, and `bases` are what the bones' channels hold.
    """

    rig: Rig
    fps: float
    worlds: Floats
    poses: Floats
    bases: Floats

    def __len__(self) -> int:
        return len(self.worlds)

    def move(self, body: Body, bone: int) -> Floats:
        """[frames, 4, 4] for a bone of the body's skeleton, as a `Figure` has it."""
        posed = self.worlds @ self.poses[:, self.rig.index[body.rig.names[bone]]]
        unrest = np.linalg.inv(body.from_armature @ body.rig.rest[bone])
        return np.linalg.inv(body.to_world) @ posed @ unrest

    def motion(self, body: Body) -> Motion:
        moves = {joint: self.move(body, bone) for joint, bone in body.joints.items()}
        return motion_of(body, moves, self.fps)


def motion_of(body: Body, moves: dict[str, Floats], fps: float) -> Motion:
    """Our skeleton, turned as the bones at the rig's joints are by their [frames, 4, 4] moves."""
    turns = _turns(body, {joint: pure_rotation(move) for joint, move in moves.items()})
    points = np.zeros((len(moves["pelvis"]), len(NAMES), 3))
    for point, parent in enumerate(PARENTS[1:], start=1):
        points[:, point] = points[:, parent] + rotate(
            turns[NAMES[parent]], REST[point] - REST[parent]
        )
    hips = np.mean([carry(moves[f"{side}_hip"], body.at(f"{side}_hip")) for side in SIDES], axis=0)
    hips += Y_AXIS * (REST[INDEX["left_ankle"], 1] - body.ankle_level)
    points += (hips - points[:, both("hip")].mean(axis=1))[:, None]
    return Motion(points[:, :JOINT_COUNT], fps, points[:, JOINT_COUNT:], placed=True)


def _turns(body: Body, rotations: dict[str, Floats]) -> dict[str, Floats]:
    """From the T-pose, for every joint. One that the rig lacks goes with its parent."""
    turns = dict(rotations)
    for side in SIDES:
        arm, leg = Limb(body, side, arm=True), Limb(body, side, arm=False)
        for limb in (arm, leg):
            turns[limb.root] = rotations[limb.root] @ limb.upper_to_t.T
            lower = rotations.get(limb.middle, rotations[limb.root])
            turns[limb.middle] = lower @ limb.lower_to_t.T
        if leg.end in rotations:
            turns[leg.end] = rotations[leg.end] @ about(Y_AXIS, -splay(body, leg))
        turns[arm.end] = turns[arm.middle]
        if arm.end in rotations and arm.middle in rotations:
            palm = Palm(body, side, rotate(arm.lower_to_t.T, Z_AXIS))
            along = rotate(turns[arm.middle], arm.along)
            thumb = unit(reject(rotate(rotations[arm.end], palm.thumbward), along))
            # Only its Z is used: the thumb's marker is the wrist's one child.
            turns[arm.end] = thumb[..., None] * Z_AXIS
    for joint, parent in zip(NAMES[1:JOINT_COUNT], PARENTS[1:], strict=False):
        turns.setdefault(joint, turns[NAMES[parent]])
    return turns
