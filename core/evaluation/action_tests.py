"""Geometric yes-or-no tests of whether a clip shows an action. Nothing here is learned.

Each gives a verdict for (left, right): the hand or foot, or the direction of travel or turn. An
action that has no side gives the same verdict twice.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..motion.kinematics import GROUND, Kinematics, X, Y, Z
from ..motion.signals import length, runs, smooth
from ..motion.skeleton import FPS, Flags, Floats, both

_SIGNS = np.array([1, -1])


@dataclass(frozen=True)
class ActionTest:
    """`mention` finds the real captions that the test is calibrated on."""

    by_side: Callable[[Kinematics], Flags | bool | np.bool_]
    mention: str

    def verdicts(self, body: Kinematics) -> Flags:
        return np.broadcast_to(self.by_side(body), 2)

    def passes(self, body: Kinematics, side: int | None = None) -> bool:
        """With a side, that side must show the action and the other must not."""
        verdicts = self.verdicts(body)
        return bool(verdicts.any() if side is None else verdicts[side] and not verdicts[1 - side])


def _lasts(flags: Flags, seconds: float) -> Flags:
    """For each column of [frames, columns], whether it holds for this long without a break."""
    return np.array([bool(runs(column, round(seconds * FPS))) for column in flags.T])


def _gain(values: Floats, seconds: float) -> Floats:
    """How far each frame is above the lowest of the moments before it."""
    frames = round(seconds * FPS)
    padded = np.concatenate([np.repeat(values[:1], frames, axis=0), values])
    lowest = np.lib.stride_tricks.sliding_window_view(padded, frames + 1, axis=0).min(axis=-1)
    return np.asarray(values - lowest)


def _reversals(values: Floats, swing: float) -> int:
    """Changes of direction between moves of at least `swing`."""
    count, direction, low, high = -1, 0, values[0], values[0]
    for value in values:
        low, high = min(low, value), max(high, value)
        if (direction <= 0 and value - low > swing) or (direction >= 0 and high - value > swing):
            direction = 1 if direction <= 0 and value - low > swing else -1
            count, low, high = count + 1, value, value
    return max(count, 0)


def _waves(k: Kinematics) -> Flags:
    """Near shoulder height or above for most of a second, the wrist turns about twice."""
    return np.array(
        [
            sum(_reversals(hand[a:b, X], 0.06) for a, b in runs(hand[:, Y] > -0.15, 15)) >= 2
            for hand in k.hands.swapaxes(0, 1)
        ]
    )


def _throws(k: Kinematics) -> Flags:
    """The wrist comes fast from above the shoulder, forward and then down."""
    height = k.hands[..., Y]
    fall = _gain(-height, 0.6)
    released = (height + fall > 0.05) & (fall > 0.2) & (_gain(k.hands[..., Z], 0.6) > 0.2)
    return (released & (k.hand_speed > 1.5)).any(axis=0)


def _punches(k: Kinematics) -> Flags:
    """The wrist shoots out ahead, level, at chest to head height."""
    ahead, height = k.hands[..., Z], k.hands[..., Y]
    level = (abs(height) < 0.22) & (_gain(-height, 0.25) < 0.1)
    return ((ahead > 0.35) & (_gain(ahead, 0.25) > 0.2) & level).any(axis=0)


def _stretches(k: Kinematics) -> np.bool_:
    """Both arms stay long, overhead or wide, for half a second."""
    far = (k.hands[..., Y] > 0.28) | (abs(k.hands[..., X]) > 0.43)
    return _lasts((far & (k.hand_speed < 1.5)).all(axis=1, keepdims=True), 0.5).all()


def _lifts(k: Kinematics) -> np.bool_:
    """Both wrists rise together by a quarter of a metre, to the chest or higher."""
    height = k.hands[..., Y]
    rise = _gain(height, 2)
    risen = ((rise > 0.25) & (height > -0.2) & (k.hand_speed < 1.5)).all(axis=1)
    return (risen & (np.ptp(height, axis=1) < 0.1) & (np.ptp(rise, axis=1) < 0.1)).any()


def _drinks(k: Kinematics) -> Flags:
    """The wrist dwells in front of the face."""
    return _lasts((k.hand_to_head < 0.3) & (k.hands[..., Z] > 0.05) & (k.hand_speed < 0.6), 0.5)


def _claps(k: Kinematics) -> bool:
    """The raised hands meet twice, parting in between."""
    raised = runs((k.hands[..., Y] > -0.4).all(axis=1), 10)
    gaps = [k.hand_gap[a:b] for a, b in raised]
    return any(len(runs((gap < 0.22) & (_gain(-gap, 0.4) > 0.08))) >= 2 for gap in gaps)


def _points(k: Kinematics) -> Flags:
    """One arm alone is held straight and about level."""
    out = length(k.hands[..., GROUND]) > 0.4
    return _lasts(out & ~out[:, ::-1] & (k.hand_speed < 0.8), 0.5)


def _steps(k: Kinematics) -> bool:
    """Each foot both swings and stands."""
    return bool(((k.foot_speed > 0.7).any(axis=0) & (k.foot_speed < 0.5).any(axis=0)).all())


def _travels(k: Kinematics, along: Floats, slowest: float, fastest: float) -> bool:
    going = (along > slowest) & (along < fastest) & (along > 0.8 * k.speed)
    return bool(going.mean() > 0.5) and _steps(k)


def _net_turn(k: Kinematics) -> Floats:
    return np.asarray(_SIGNS * (k.heading[-1] - k.heading[0]))


def _hops(k: Kinematics) -> Flags:
    """One foot leaves the floor and lands twice while the other stays up."""
    return np.array(
        [
            any(_reversals(lift[a:b], 0.025) >= 3 for a, b in runs(other > lift + 0.03, 12))
            for lift, other in (k.foot_lift.T, k.foot_lift.T[::-1])
        ]
    )


def _jumps(k: Kinematics) -> np.bool_:
    """Both feet are off the floor, with the hips above their standing height."""
    flying = (k.foot_lift.min(axis=1) > 0.05) & (k.hip_height > 1.02)
    return _lasts(flying[:, None], 0.15).all()


def _kicks(k: Kinematics) -> Flags:
    """One foot swings high and far while the other stands."""
    ankles = k.local[:, both("ankle")]
    out = (ankles[..., Y] > 0.35) & (length(ankles[..., GROUND]) > 0.5)
    return (out & (smooth(k.foot_speed, 1.5) > 1.5) & (k.foot_lift[:, ::-1] < 0.08)).any(axis=0)


ACTION_TESTS = {
    "wave": ActionTest(_waves, r"\bwav(e|ing)"),
    "throw": ActionTest(_throws, r"\b(throw|pitch)(?!.*(punch|jab|kick))"),
    "punch": ActionTest(_punches, r"\b(punch|jab|boxing)"),
    "stretch": ActionTest(_stretches, r"\bstretch.*\barms|^stretch|arms (above|over)"),
    "lift": ActionTest(_lifts, r"\blift(?!.*(leg|foot|knee))"),
    "drink": ActionTest(_drinks, r"\b(drink|sip)"),
    "clap": ActionTest(_claps, r"\b(clap|applau)"),
    "point": ActionTest(_points, r"\bpoint"),
    "walk": ActionTest(
        lambda k: _travels(k, k.travel[:, Z], 0.3, 2), r"\bwalk\w* (forward|straight)"
    ),
    "backward": ActionTest(lambda k: _travels(k, -k.travel[:, Z], 0.3, 2), r"\bwalk\w* backward"),
    "sideways": ActionTest(
        lambda k: np.array([_travels(k, sign * k.travel[:, X], 0.2, 2) for sign in _SIGNS]),
        r"\bside.?step|(walk|step)\w* sideways",
    ),
    "circle": ActionTest(
        lambda k: (_net_turn(k) > 0.8 * np.pi) & (k.speed.mean() > 0.4) & _steps(k),
        r"\bwalk.*\bcircle",
    ),
    "run": ActionTest(
        lambda k: bool((k.travel[:, Z] > 1.7).mean() > 0.5),
        r"\b(run|jog|sprint)(?!.*(place|spot|back))",
    ),
    "hop": ActionTest(_hops, r"\b(hop|jump)\w* on \w* ?\w* ?(foot|leg)"),
    "jump": ActionTest(_jumps, r"\bjump(?!ing.?jack)"),
    "turn": ActionTest(
        lambda k: (_net_turn(k) > 0.45 * np.pi) & (k.speed.mean() < 0.5),
        r"\b(turn|spin)\w* (in place|around)",
    ),
    "crouch": ActionTest(
        lambda k: _lasts(k.hip_height[:, None] < 0.72, 0.5).all(), r"\b(crouch|squat)"
    ),
    "kick": ActionTest(_kicks, r"\bkick"),
}
