"""Finding fingers, and shaping hands to suit the action."""

import re
from itertools import pairwise

import numpy as np

from ..motion.clip import Action
from ..motion.rotations import about, reject, signed_angle, swing
from ..motion.signals import length, smooth, unit
from ..motion.skeleton import Floats, Part
from .body import Body
from .figure import Figure
from .settings import Hand

_SUITS = {
    Hand.FIST: r"punch|jab|uppercut|(?<!open )fist|shadowbox|\bbox(es|ed|ing)$|^box"
    r"|fight|knock|flex",
    Hand.POINT: r"\bpoint",
    Hand.OPEN: r"\bwav(e|ing)|clap|applau|salut|slap|push|high.five|greet|hello|bye"
    r"|stretch|swim|chop",
    Hand.GRIP: r"drink|drank|\bsip|carr(y|ie)|\bh[oe]ld(?!.*(arm|hand)s? (out|up))"
    r"|thr[oe]w(?!.*kick)|toss|hurl|\blift(?!.*\b(leg|foot|knee|arm|hand)s?$)"
    r"|grab|grip|pull|phone|sword|\bpick|\bdriv|climb|\beat",
}
# Degrees at the three knuckles.
_CURLS = {
    Hand.RELAXED: (15, 25, 14),
    Hand.OPEN: (2, 3, 2),
    Hand.GRIP: (42, 55, 32),
    Hand.FIST: (85, 100, 65),
    Hand.POINT: (80, 100, 65),
}
# Each thumb segment's direction: along the hand, towards its thumb side, and out of the palm.
_TUCKED = ((0.65, 0.4, 0.65), (0.75, -0.1, 0.65), (0.4, -0.85, 0.3))
_THUMBS = {
    Hand.RELAXED: ((0.72, 0.55, 0.42), (0.86, 0.35, 0.37), (0.92, 0.2, 0.33)),
    Hand.OPEN: ((0.65, 0.72, 0.22), (0.7, 0.7, 0.12), (0.72, 0.69, 0.05)),
    Hand.GRIP: ((0.55, 0.45, 0.7), (0.72, 0.18, 0.67), (0.88, -0.2, 0.42)),
    Hand.FIST: _TUCKED,
    Hand.POINT: _TUCKED,
}


def hand_shapes(
    actions: tuple[Action, ...], side: str, chosen: Hand, times: Floats, fps: float
) -> dict[Hand, Floats]:
    """Each shape's weight at each time. Left to us, it suits the action that owns the arm."""
    shapes = np.full(len(times), Hand.RELAXED if chosen is Hand.AUTO else chosen, object)
    other = "left" if side == "right" else "right"
    for action in actions if chosen is Hand.AUTO else ():
        text = action.text.lower()
        shape = next((shape for shape, words in _SUITS.items() if re.search(words, text)), None)
        owns = not action.parts or Part(f"{side}_arm") in action.parts
        elsewhere = re.search(rf"{other} (hand|arm)", text) and side not in text
        if shape and owns and (shape is Hand.FIST or not elsewhere):
            shapes[(times >= action.start) & (times <= action.end)] = shape
    return {shape: smooth(shapes == shape, 0.08 * fps) for shape in _CURLS}


class Palm:
    """A hand at rest. `bones` are the wrist and any that share its place, as palm bones may.

    `thumbward` points across the palm to the thumb's side; the caller gives a guess at it.
    """

    def __init__(self, body: Body, side: str, thumbward: Floats) -> None:
        rig, self._body = body.rig, body
        wrist = body.joints[f"{side}_wrist"]
        self._origin = body.heads[wrist]
        forearm = self._origin - body.at(f"{side}_elbow")
        siblings = rig.children[rig.parents[wrist]] if rig.parents[wrist] >= 0 else []
        self.bones = [wrist] + [
            bone
            for bone in siblings
            if bone != wrist and bone not in rig.helpers
            and (body.heads[bone] - self._origin) @ forearm > -0.05 * (forearm @ forearm)
        ]  # fmt: skip
        digits = self._digits(1.5 * float(length(forearm)))
        self._thumb = (
            max(digits, key=lambda d: self._thumbness(d, forearm, thumbward))
            if len(digits) > 1
            else []
        )
        self._fingers = [self._from_knuckle(digit) for digit in digits if digit is not self._thumb]
        knuckles = body.heads[[finger[0] for finger in self._fingers]]
        self._along = unit(knuckles.mean(axis=0) - self._origin if self._fingers else forearm)
        if self._thumb:
            thumbward = body.heads[self._thumb[-1]] - self._origin
            self._fingers.sort(
                key=lambda finger: length(body.heads[finger[0]] - body.heads[self._thumb[1]])
            )
            if len(self._fingers) > 1:
                thumbward = body.heads[self._fingers[0][0]] - body.heads[self._fingers[-1][0]]
        self.thumbward = unit(reject(thumbward, self._along))
        self._inward = np.cross(self._along, self.thumbward) * (1 if side == "left" else -1)

    def curl(self, figure: Figure, shapes: dict[Hand, Floats]) -> None:
        wrist = self.bones[0]
        hand = figure.moves[wrist][:, :3, :3]
        axis = np.cross(self._along, self._inward)
        for number, finger in enumerate(self._fingers):
            curls = _CURLS | ({Hand.POINT: _CURLS[Hand.OPEN]} if number == 0 else {})
            wanted = sum(np.outer(shapes[shape], np.radians(curls[shape])) for shape in shapes)
            for bone, direction, angle in zip(
                finger, self._directions(finger), np.cumsum(wanted, axis=1).T, strict=False
            ):
                at_rest = signed_angle(self._along, direction, axis)
                figure.turn(bone, hand @ about(axis, angle - at_rest), wrist)
        if self._thumb:
            axes = np.array([self._along, self.thumbward, self._inward])
            aims = sum(np.multiply.outer(shapes[shape], _THUMBS[shape] @ axes) for shape in shapes)
            for bone, direction, aim in zip(
                self._thumb, self._directions(self._thumb), np.swapaxes(aims, 0, 1), strict=False
            ):
                figure.turn(bone, hand @ swing(direction, aim), wrist)

    def _digits(self, longest: float) -> list[list[int]]:
        """Unbranched chains of two bones or more that end a hand."""
        rig, heads = self._body.rig, self._body.heads
        digits = []
        for tip in (
            bone for top in self.bones for bone in rig.family(top) if not rig.children[bone]
        ):
            chain = [tip]
            while (parent := rig.parents[chain[0]]) >= 0 and len(rig.children[parent]) == 1:
                chain.insert(0, parent)
            chain = [bone for bone in chain if 0.01 < length(heads[bone] - self._origin) < longest]
            chain = [
                bone
                for bone in chain
                if rig.shared_ancestor(bone, rig.parents[self.bones[0]]) != bone
            ]
            if len(chain) > 1 and not rig.helpers.issuperset(chain):
                digits.append(chain)
        return digits

    def _thumbness(self, digit: list[int], forearm: Floats, thumbward: Floats) -> float:
        tip = self._body.heads[digit[-1]] - self._origin
        return float(
            0.5 * tip @ thumbward - tip @ unit(forearm) + length(reject(tip, unit(forearm)))
        )

    def _from_knuckle(self, digit: list[int]) -> list[int]:
        """Without the metacarpal, which is part of the palm."""
        reach = length(self._body.heads[digit] - self._origin)
        return digit[min(int((reach > 0.4 * reach.max()).argmax()), len(digit) - 2) :]

    def _directions(self, digit: list[int]) -> list[Floats]:
        directions = [self._body.heads[b] - self._body.heads[a] for a, b in pairwise(digit)]
        return [*directions, directions[-1]]
