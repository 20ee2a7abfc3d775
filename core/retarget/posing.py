"""Turning a rig's trunk and limbs as the source's are turned."""

import numpy as np

from ..motion.orientations import ARM_HINGES, KNEE_HINGE
from ..motion.rotations import (
    Y_AXIS,
    Z_AXIS,
    about,
    blend,
    frame,
    reject,
    rotate,
    signed_angle,
    swing,
)
from ..motion.signals import length, unit
from ..motion.skeleton import INDEX, REST, SIDES, Floats
from .body import Body
from .figure import Figure
from .hands import Palm
from .settings import Hand
from .source import Source

_SPINE = ("spine1", "spine2", "spine3")
_SPINE_HEIGHTS = REST[[INDEX[joint] for joint in (*_SPINE, "neck")], 1]
_SPINE_SHARES = (_SPINE_HEIGHTS - _SPINE_HEIGHTS[0]) / np.ptp(_SPINE_HEIGHTS)


def pose_trunk(figure: Figure, source: Source) -> None:
    """Spines curve differently at rest, so the trunk copies the source's changes, not its shape."""
    body, turns = figure.body, source.turns
    joints, pelvis = body.joints, body.joints["pelvis"]
    hips = source.hips + Y_AXIS * (body.ankle_level - source.ankle_height)
    if not source.placed:
        hips -= hips[source.shown.start] * [1, 0, 1]
    bendy = "spine3" in joints or "spine1" in joints
    lean = turns["pelvis"] if bendy else blend(turns["pelvis"], turns["spine3"], 0.7)
    figure.put(pelvis, lean, hips + rotate(lean, body.heads[pelvis]))

    spine = [joints[joint] for joint in _SPINE if joint in joints]
    chain = (body.rig.path(spine[0], spine[-1]) or spine) if spine else []
    top = np.mean([body.at(f"{side}_shoulder") for side in SIDES], axis=0)
    heights = np.maximum.accumulate([*body.heads[chain, 1], top[1] + 0.03])
    shares = (heights - heights[0]) / max(np.ptp(heights), 1e-9)
    below = pelvis
    for bone, low, high in zip(chain, shares, shares[1:], strict=False):
        cover = np.diff(_SPINE_SHARES.clip(low - 1e-3, high + 1e-3))
        mean = np.tensordot(cover, [turns[joint] for joint in _SPINE], axes=1)
        across = turns["spine3"] if bone == chain[-1] else mean
        figure.turn(bone, frame(mean[..., 1], across[..., 0]) @ frame(Y_AXIS, KNEE_HINGE).T, below)
        below = bone
    chest = below
    for joint in ("neck", "head"):
        if joint in joints:
            figure.turn(joints[joint], turns[joint], below)
            below = joints[joint]
    for side in SIDES:
        if (collar := f"{side}_collar") in joints:
            figure.turn(joints[collar], turns[collar], chest)


class Limb:
    """An arm or leg of the rig, with the rotations that take its segments to the T-pose."""

    def __init__(self, body: Body, side: str, *, arm: bool) -> None:
        names = ("shoulder", "elbow", "wrist") if arm else ("hip", "knee", "ankle")
        self.side = side
        self.root, self.middle, self.end = (f"{side}_{name}" for name in names)
        self.along = unit(REST[INDEX[self.middle]] - REST[INDEX[self.root]])
        self.hinge = ARM_HINGES[side] if arm else KNEE_HINGE
        upper = body.direction(self.root, self.middle, self.along)
        lower = (
            body.direction(self.middle, self.end, upper) if self.middle in body.joints else upper
        )
        hinge = rotate(swing(self.along, upper), self.hinge)
        # A clear bend at rest shows the hinge, and an IK solver takes even the slightest as law.
        bend = np.cross(upper, lower)
        self.solved = solved = (
            body.rig.is_rigify or body.joints.get(self.middle) in body.rig.reaches_for
        )
        clear = length(bend) > (0.01 if solved else 0.25)
        if clear and unit(bend) @ hinge > (0.3 if arm or solved else 0.9):
            hinge = unit(bend)
        straight = frame(self.along, self.hinge)
        self.upper_to_t, self.lower_to_t = (
            straight @ frame(each, hinge).T for each in (upper, lower)
        )

    def hinged(self, upper: Floats, lower: Floats) -> tuple[Floats, Floats]:
        """As far bent and reaching the same way, but about the hinge alone, as a solver bends it.

        A nearly straight limb of the source may bend a little sideways or backwards.
        """
        first, second = rotate(upper, self.along), rotate(lower, self.along)
        reach, half = first + second, length(first - second)[:, None]
        hinge = unit(reject(rotate(upper, self.hinge), unit(reach)))
        aside = half * np.cross(hinge, unit(reach))
        from_t = frame(self.along, self.hinge).T
        return frame(reach - aside, hinge) @ from_t, frame(reach + aside, hinge) @ from_t

    def pose(self, figure: Figure, upper: Floats, lower: Floats, hangs_from: int) -> None:
        """Turn the two segments, given their rotations from the T-pose."""
        joints = figure.body.joints
        if self.middle not in joints:
            whole = frame(rotate(upper + lower, self.along), rotate(upper, self.hinge))
            upper = whole @ frame(self.along, self.hinge).T
        figure.turn(joints[self.root], upper @ self.upper_to_t, hangs_from)
        if self.middle in joints:
            figure.turn(joints[self.middle], lower @ self.lower_to_t, joints[self.root])


def pose_arm(figure: Figure, source: Source, side: str, shapes: dict[Hand, Floats]) -> None:
    """`shapes` has each hand shape's weight in each frame."""
    body, turns = figure.body, source.turns
    joints, limb = body.joints, Limb(body, side, arm=True)
    base = next(joints[j] for j in (f"{side}_collar", *_SPINE[::-1], "pelvis") if j in joints)
    arm, forearm = turns[limb.root], turns[limb.middle]
    if limb.solved:
        arm, forearm = limb.hinged(arm, forearm)
    twist = signed_angle(forearm[..., 2], turns[limb.end][..., 2], rotate(forearm, limb.along))
    if limb.end not in joints or limb.middle not in joints:
        limb.pose(figure, arm, forearm @ about(limb.along, twist), base)
        return
    palm = Palm(body, side, rotate(limb.lower_to_t.T, Z_AXIS))
    twist = twist + signed_angle(rotate(limb.lower_to_t, palm.thumbward), Z_AXIS, limb.along)

    # The skin twists all along a forearm: in its twist bones if it has any, else half at the elbow,
    # where an IK solver does not forbid it.
    twisters = _twist_bones(body, limb)
    elbow_share = 0 if twisters or limb.solved else 0.5
    limb.pose(figure, arm, forearm @ about(limb.along, elbow_share * twist), base)
    for bone, share in (twisters | dict.fromkeys(palm.bones, 1.0)).items():
        rotation = forearm @ about(limb.along, share * twist) @ limb.lower_to_t
        figure.turn(bone, rotation, joints[limb.middle])
    palm.curl(figure, shapes)


def _twist_bones(body: Body, limb: Limb) -> dict[int, float]:
    """Deforming bones that lie along the forearm, with how far along each is."""
    rig, elbow, wrist = body.rig, body.joints[limb.middle], body.joints[limb.end]
    forearm = body.heads[wrist] - body.heads[elbow]
    hand = set(rig.family(wrist))
    shares = {}
    for bone in rig.family(elbow)[1:]:
        offset = (body.heads[bone] - body.heads[elbow]) / max(float(length(forearm)), 1e-9)
        along, aside = float(offset @ unit(forearm)), length(reject(offset, unit(forearm)))
        if bone not in hand and bone not in rig.helpers and 0.15 < along < 0.95 and aside < 0.08:
            shares[bone] = along
    return shares
