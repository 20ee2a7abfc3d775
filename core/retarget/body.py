"""A mapped rig, seen as our skeleton is: Y up, facing +Z, at the origin, with legs as long."""

from functools import cached_property

import numpy as np

from ..errors import RigError
from ..motion.rotations import Y_AXIS, Z_AXIS, frame, reject, rotate
from ..motion.signals import length, unit
from ..motion.skeleton import SIDES, Floats
from .rig import JointMap, Rig
from .source import LEG_LENGTH

_UPRIGHT = 0.9


def transform(rotation: Floats, pivot: Floats, position: Floats) -> Floats:
    """[..., 4, 4] that turn about `pivot`, and put it at `position`."""
    offset = position - rotate(rotation, pivot)
    matrix = np.zeros((*offset.shape[:-1], 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = rotation, offset, 1
    return matrix


def carry(matrix: Floats, points: Floats) -> Floats:
    return rotate(matrix[..., :3, :3], points) + matrix[..., :3, 3]


class Body:
    """`from_armature` takes the rig at rest into body space. `to_world` stands that space upright
    where the character is, which matters when the rest pose lies down.

    The bones above the body, up from `anchor`, keep their present pose: they place the character.
    """

    def __init__(self, rig: Rig, joints: JointMap) -> None:
        self.rig, self.joints = rig, joints
        pelvis_line = rig.lineage(joints["pelvis"])
        self.carrier = next(bone for bone in pelvis_line if bone not in rig.connected)
        top = rig.shared_ancestor(self.carrier, *joints.values())
        self.anchor = rig.parents[top] if top == self.carrier else top
        posed = rig.world @ rig.posed(self.anchor)
        if not np.isfinite(posed).all() or np.linalg.cond(posed[:3, :3]) > 1e6:
            raise RigError(f'"{rig.name}" or its root bone has a scale of zero.')
        placement = posed @ np.linalg.inv(rig.world)

        hips, shoulders = (self._sides(joint, rig.heads) for joint in ("hip", "shoulder"))
        across = unit(unit(hips[0] - hips[1]) + unit(shoulders[0] - shoulders[1]))
        feet = self._sides("ankle", rig.heads) if self.has("ankle") else hips
        up = rig.nearest_axis(unit(reject(shoulders.mean(axis=0) - feet.mean(axis=0), across)))
        up, across = (unit(rotate(placement[:3, :3], axis)) for axis in (up, across))
        axes = frame(up, across) @ frame(Y_AXIS, np.array([1.0, 0, 0])).T
        centre = carry(placement, hips.mean(axis=0))
        unscaled = transform(axes.T, centre, np.zeros(3)) @ placement
        leg = self._leg_length(carry(unscaled, rig.heads), carry(unscaled, rig.world[:3, 3]))
        if leg < 1e-9:
            raise RigError(f'The legs of "{rig.name}" have no length. Check its bone map.')
        self.from_world = np.diag([*[LEG_LENGTH / leg] * 3, 1]) @ unscaled
        self.from_armature = self.from_world @ rig.world
        self.heads, self.tails = (
            carry(self.from_world, rig.heads),
            carry(self.from_world, rig.tails),
        )

        facing = axes[:, 0] if abs(axes[2, 0]) < _UPRIGHT else axes[:, 1]
        standing = frame(Z_AXIS, facing) @ frame(Y_AXIS, np.array([1.0, 0, 0])).T * leg / LEG_LENGTH
        if up[2] < _UPRIGHT:
            # There is no floor under lying feet, so they get the level of the object's origin.
            centre = rig.world[:3, 3] - Z_AXIS * self._lying_floor() * leg / LEG_LENGTH
        self.to_world = transform(standing, np.zeros(3), centre)

    def has(self, joint: str) -> bool:
        return all(f"{side}_{joint}" in self.joints for side in SIDES)

    def at(self, joint: str) -> Floats:
        return np.asarray(self.heads[self.joints[joint]])

    @cached_property
    def ankle_level(self) -> float:
        return (
            float(self._sides("ankle", self.heads)[:, 1].mean())
            if self.has("ankle")
            else -LEG_LENGTH
        )

    def toe(self, side: str) -> Floats:
        """Where a foot pivots: its toe bone, else a believable tail, else a guess."""
        if f"{side}_foot" in self.joints:
            return self.at(f"{side}_foot")
        ankle, tail = self.at(f"{side}_ankle"), self.tails[self.joints[f"{side}_ankle"]]
        believable = 0.05 < (tail - ankle)[2] < 0.35 and -0.2 < (tail - ankle)[1] < 0.02
        return np.asarray(tail if believable else ankle + np.array([0, -0.04, 0.13]))

    def direction(self, joint: str, child: str, otherwise: Floats) -> Floats:
        """Along a limb's bone at rest. Tails are trusted only where no joint follows."""
        if child in self.joints:
            return unit(self.at(child) - self.at(joint))
        tail = unit(self.tails[self.joints[joint]] - self.at(joint))
        return tail if tail @ otherwise > 0.5 else otherwise

    def _sides(self, joint: str, heads: Floats) -> Floats:
        return np.asarray(heads[[self.joints[f"{side}_{joint}"] for side in SIDES]])

    def _leg_length(self, heads: Floats, origin: Floats) -> float:
        joints = [
            self._sides(joint, heads) for joint in ("hip", "knee", "ankle") if self.has(joint)
        ]
        if len(joints) == 1:
            return max(-float(origin[1]), float(length(joints[0][0] - joints[0][1])))
        legs = float(length(np.diff(joints, axis=0)).sum() / 2)
        return legs if self.has("ankle") else 2 * legs

    def _lying_floor(self) -> float:
        origin = float(self.from_armature[1, 3])
        lowest = min(self.toe(side)[1] for side in SIDES) if self.has("ankle") else self.ankle_level
        return (
            origin if 0 <= lowest - origin < 0.15 else min(lowest - 0.015, self.ankle_level - 0.05)
        )
