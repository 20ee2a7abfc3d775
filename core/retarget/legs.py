"""Posing a rig's legs, and planting its feet whatever its proportions."""

import numpy as np

from ..motion.planting import bend_limb, crouch_to_reach, hold_still
from ..motion.rotations import Y_AXIS, Z_AXIS, about, rotate, signed_angle, swing
from ..motion.signals import length, runs, smooth, unit
from ..motion.skeleton import FPS, SIDES, Flags, Floats
from .body import Body
from .figure import Figure
from .posing import Limb
from .source import Source

_NEAR_FLOOR = 0.05
_WOBBLE = 0.2


def pose_legs(figure: Figure, source: Source, *, plant: bool) -> None:
    body, turns = figure.body, source.turns
    limbs = [Limb(body, side, arm=False) for side in SIDES]
    for limb in limbs:
        limb.pose(figure, turns[limb.root], turns[limb.middle], body.joints["pelvis"])
    if not (body.has("knee") and body.has("ankle")):
        return
    standing = _on_floor(source, source.held[:, 2:]) * plant
    feet = [_foot(body, limb, turns[limb.end], standing[:, n]) for n, limb in enumerate(limbs)]
    for limb, foot in zip(limbs, feet, strict=True):
        figure.turn(body.joints[limb.end], foot, body.joints[limb.middle])
    if plant:
        _plant(figure, source, limbs, _on_floor(source, source.held[:, :2] | source.held[:, 2:]))
    for number, (side, foot) in enumerate(zip(SIDES, feet, strict=True)):
        if (toe := body.joints.get(f"{side}_foot")) is not None:
            # As the heel lifts, toes that are on the floor stay flat on it.
            axis, pitch = _pitch(turns[f"{side}_ankle"])
            pressed = (1 - source.sole_heights[:, 2 + number] / _NEAR_FLOOR).clip(0, 1)
            flattened = about(axis, -pitch.clip(0, 1.1) * smooth(pressed, 0.7 * source.fps / FPS))
            figure.turn(toe, flattened @ foot, body.joints[f"{side}_ankle"])


def _on_floor(source: Source, held: Flags) -> Floats:
    """[frames, 2]: exactly 1 throughout a stance on the floor, and falling away on either side."""
    stances = np.zeros_like(held)
    for side in range(2):
        for start, end in runs(held[:, side]):
            low = source.clearance[start:end, side].min() < _NEAR_FLOOR
            stances[max(start - 1, 0) : end, side] |= low
    return np.maximum(stances, smooth(stances, 0.8 * source.fps / FPS))


def _pitch(foot: Floats) -> tuple[Floats, Floats]:
    """The level axis that a foot pitches about, and how far its toe points down."""
    return unit(foot[..., 0] * [1, 0, 1]), np.arctan2(-foot[:, 1, 2], foot[:, 1, 1])


def _foot(body: Body, limb: Limb, turn: Floats, standing: Floats) -> Floats:
    """A foot's rotation from the rig's rest, where it is taken to be flat."""
    axis, pitch = _pitch(turn)
    # Captured feet wobble, which would lift and drop a standing toe.
    raised = -pitch.clip(max=0)
    levelled = about(axis, standing * np.minimum(raised, 2 * _WOBBLE - raised).clip(0))
    return np.asarray(levelled @ turn @ about(Y_AXIS, splay(body, limb)))


def splay(body: Body, leg: Limb) -> float:
    """The turn that points a resting foot straight ahead."""
    ahead = (body.toe(leg.side) - body.at(leg.end)) * [1, 0, 1]
    return float(signed_angle(ahead, Z_AXIS, Y_AXIS)) if length(ahead) > 0.04 else 0.0


def _plant(figure: Figure, source: Source, limbs: list[Limb], down: Floats) -> None:
    body = figure.body

    def positions(joint: str) -> Floats:
        return np.stack([figure.position(f"{side}_{joint}") for side in SIDES], axis=1)

    ankles, feet = (
        positions("ankle"),
        np.stack([figure.rotation(limb.end) for limb in limbs], axis=1),
    )
    rest = np.array([[body.at(limb.end) for limb in limbs], [body.toe(side) for side in SIDES]])
    toes = ankles + rotate(feet, rest[1] - rest[0])
    # Wide hips swing the feet further as the body turns.
    leeway = 0.1 + float(length(body.at("left_hip") - body.at("right_hip")))
    soles = np.hstack([ankles, toes])
    drift, shifts = hold_still(soles, source.held, source.fps, leeway, roams=not source.placed)
    targets = ankles - drift[:, None] + shifts
    clearance = np.minimum(ankles[..., 1] - rest[0, :, 1], toes[..., 1] - rest[1, :, 1])
    wanted = source.clearance.clip(0) * (1 - down)
    targets[..., 1] += wanted - clearance

    figure.shift(-drift)
    hips, knees = positions("hip"), positions("knee")
    legs = length(hips[0] - knees[0]) + length(knees[0] - positions("ankle")[0])
    figure.shift(-Y_AXIS * crouch_to_reach(hips, targets, legs, source.fps)[:, None])
    for number, limb in enumerate(limbs):
        hip, knee, ankle = (figure.position(joint) for joint in (limb.root, limb.middle, limb.end))
        thigh, shin = figure.rotation(limb.root), figure.rotation(limb.middle)
        kneecap = rotate(thigh @ limb.upper_to_t.T, Z_AXIS)
        bent, reached = bend_limb(hip, knee, ankle, targets[:, number], hint=kneecap)
        figure.put(body.joints[limb.root], swing(knee - hip, bent - hip) @ thigh, hip)
        figure.put(body.joints[limb.middle], swing(ankle - knee, reached - bent) @ shin, bent)
        figure.put(body.joints[limb.end], feet[:, number], reached)
