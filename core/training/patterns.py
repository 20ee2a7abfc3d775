"""Movements that can be recognised from kinematics, and ways to say them.

Crowd captions are noisy about sides, speed and timing. These patterns find clean stretches of the
takes and caption them. They label training data only. Each describes the right-hand case: takes
are searched mirrored as well.
"""

from collections.abc import Callable
from dataclasses import dataclass

from ..motion.kinematics import LEFT, RIGHT, Kinematics, X, Y, Z
from ..motion.signals import length, smooth
from ..motion.skeleton import Flags, Floats


@dataclass(frozen=True)
class Pattern:
    """`shows` flags the frames of a movement, which must last `frames`.

    `wordings` starts with a verb; `a|b` is a choice, `[...]` groups one, and `;` parts wordings.
    `<thing>` and its like are filled at random, so that the verb is learnt and not its object.
    A movement with a `margin` is an event, with that many frames of wind-up and recovery; one
    without is steady. With a `mention`, the take's own title or captions must match it too.
    One that `rests` starts with its hand lowered. A `steerable` one is also taught turning.
    """

    name: str
    shows: Callable[[Kinematics], Flags]
    wordings: str
    frames: int = 20
    margin: int = 0
    mention: str = ""
    weight: float = 1.0
    steerable: bool = False
    rests: bool = False


def _within(values: Floats, low: float, high: float) -> Flags:
    return (values > low) & (values < high)


def _near(flags: Flags, frames: float) -> Flags:
    return smooth(flags, frames / 2) > 0.01


def _upright(k: Kinematics) -> Flags:
    return (k.lean < 0.3) & (k.hip_height > 0.84)


def _in_place(k: Kinematics) -> Flags:
    return (k.speed < 0.35) & (k.hip_height > 0.78) & (k.lean < 0.6) & (abs(k.turning) < 0.9)


def _hanging(k: Kinematics) -> Flags:
    """[frames, 2]"""
    return (smooth(k.hands[..., Y], 3) < -0.38) & (abs(k.hands[..., X]) < 0.22)


def _airborne(k: Kinematics) -> Flags:
    return k.foot_lift.min(axis=1) > 0.05


def _going(k: Kinematics, axis: int, sign: int, slowest: float, fastest: float) -> Flags:
    along = sign * k.travel[:, axis]
    straight = (along > 0.93 * k.speed) & (abs(k.turning) < 0.3 + 0.15 * k.speed)
    return _within(along, slowest, fastest) & straight


def _walking(k: Kinematics) -> Flags:
    plain = (k.lean < 0.2) & (k.hip_height > 0.86) & (k.foot_lift.max(axis=1) < 0.22)
    return plain & _hanging(k).all(axis=1) & ~_airborne(k)


def _running(k: Kinematics) -> Flags:
    arms_bent = _within(smooth(k.hands[..., Y], 4), -0.45, -0.12) & (abs(k.hands[..., X]) < 0.25)
    striding = smooth(abs(k.point("left_ankle") - k.point("right_ankle"))[:, Z], 4) > 0.2
    return arms_bent.all(axis=1) & striding & (k.lean < 0.5) & _within(k.hip_height, 0.78, 1.1)


def _jumping(k: Kinematics) -> Flags:
    together = length(k.point("left_ankle") - k.point("right_ankle")) < 0.4
    level = abs(k.foot_lift[:, LEFT] - k.foot_lift[:, RIGHT]) < 0.08
    return _airborne(k) & (k.hip_height > 1.05) & together & level & (k.lean < 0.6)


def _hopping(k: Kinematics) -> Flags:
    tucked = k.foot_lift[:, LEFT] > k.foot_lift[:, RIGHT] + 0.04
    return tucked & _near(k.foot_lift[:, RIGHT] > 0.04, 9) & (k.lean < 0.6)


def _crouched(k: Kinematics) -> Flags:
    over_feet = length((k.point("left_ankle") + k.point("right_ankle"))[:, [X, Z]]) < 0.5
    return (k.hip_height < 0.68) & (k.lean < 1.1) & over_feet


def _kicking(k: Kinematics) -> Flags:
    foot = k.point("right_ankle")
    out = (foot[:, Y] > 0.45) & (length(foot[:, [X, Z]]) > 0.55) & (k.foot_lift[:, LEFT] < 0.1)
    out &= (foot[:, Z] > 0.3) & (k.lean < 0.7) & (k.hands[:, LEFT, Y] < -0.05)
    return out & _near(k.foot_speed[:, RIGHT] > 3, 4) & (k.speed < 0.9) & (abs(k.turning) < 2)


def _right_alone(k: Kinematics) -> Flags:
    return _in_place(k) & (k.hands[:, LEFT, Y] < -0.33)


def _waving(k: Kinematics) -> Flags:
    """[frames, 2]"""
    return (smooth(k.hands[..., Y], 2) > -0.03) & (smooth(k.hand_speed, 4) > 0.45)


def _held(k: Kinematics) -> Flags:
    """[frames, 2]"""
    return smooth(k.hand_speed, 2) < 0.45


def _striking(k: Kinematics) -> Flags:
    """[frames, 2]"""
    reach = (k.hands[..., Z] > 0.36) & _within(k.hands[..., Y], -0.2, 0.25)
    return reach & _near(k.hand_speed > 1.6, 3)


def _at_head(k: Kinematics) -> Flags:
    return _in_place(k) & (k.hand_to_head[:, RIGHT] < 0.27) & (k.hand_to_head[:, LEFT] > 0.35)


def _in_step(k: Kinematics) -> Flags:
    """Both arms do the same, mirrored, for a while."""
    unlike = length(k.hands[:, LEFT] * [-1, 1, 1] - k.hands[:, RIGHT]) > 0.2
    return _in_place(k) & ~_near(unlike, 8)


def _pointing(k: Kinematics, axis: int, sign: int) -> Flags:
    hand = k.hands[:, RIGHT]
    straight = (sign * hand[:, axis] > 0.38) & (length(hand) > 0.44) & (hand[:, Y] > -0.17)
    return _right_alone(k) & straight & _held(k)[:, RIGHT]


_AHEAD = "[|| forward| forward| forwards| ahead| straight ahead| in a straight line]"
_BACK = "[backward|backwards|back|in reverse]"
_ASIDE = "[sideways|sideways to the right|to the right|to their right|right|to the right side]"
_HAND = "[with the|with their|with his|with her|using the] right [hand|hand|arm]"
_ANY_HAND = f"[| {_HAND}| {_HAND}| with one hand]"
_OWN = "[the|their|his|her]"
_BOTH = f"[both arms|both hands|{_OWN} arms|{_OWN} hands]"
_LEG = "[the|their|his|her] right [leg|foot]"

PATTERNS = (
    Pattern(
        "walk",
        lambda k: _walking(k) & _going(k, Z, 1, 0.8, 1.5),
        f"[walk|walk|walk|stroll|go|move|step|pace|stride]{_AHEAD}; walk [casually|normally|along]",
        frames=30, weight=2.5, steerable=True,
    ),
    Pattern(
        "walk slowly",
        lambda k: _walking(k) & _going(k, Z, 1, 0.35, 0.8),
        f"[walk|move|step]{_AHEAD} slowly; walk slowly{_AHEAD}; [stroll|amble|saunter]{_AHEAD}",
        frames=36, steerable=True,
    ),
    Pattern(
        "walk quickly",
        lambda k: _walking(k) & _going(k, Z, 1, 1.4, 2.1),
        f"walk{_AHEAD} [quickly|fast|briskly]; walk [quickly|briskly]{_AHEAD}; hurry{_AHEAD}",
        frames=24, weight=0.7,
    ),
    Pattern(
        "walk backward",
        lambda k: _walking(k) & _going(k, Z, -1, 0.35, 1.5),
        f"[walk|walk|walk|step|move|go] {_BACK}; back [up|away]; take steps {_BACK}; retreat",
        frames=28, weight=1.6, steerable=True,
    ),
    Pattern(
        "walk sideways",
        lambda k: _upright(k) & _hanging(k).all(axis=1) & _going(k, X, -1, 0.25, 1.5),
        f"[walk|walk|step|move|shuffle] {_ASIDE}; [sidestep|strafe|side step][| right| to the right]",
        frames=24, weight=1.8,
    ),
    Pattern(
        "jog",
        lambda k: _running(k) & _going(k, Z, 1, 1.8, 3.2),
        f"[jog|jog|run|run|trot]{_AHEAD}; run slowly",
        frames=17, weight=1.4, steerable=True,
    ),
    Pattern(
        "run",
        lambda k: _running(k) & _going(k, Z, 1, 2.8, 7),
        f"[run|run|sprint|dash|race]{_AHEAD}; run [fast|quickly]{_AHEAD}",
        frames=16, weight=1.2,
    ),
    Pattern(
        "run backward",
        lambda k: _going(k, Z, -1, 1.6, 5) & (k.lean < 0.5),
        f"[run|jog] {_BACK}; backpedal",
        frames=16, weight=0.6,
    ),
    Pattern(
        "run in place",
        lambda k: (k.speed < 0.3) & _upright(k) & (smooth(k.foot_speed, 4).min(axis=1) > 0.6)
        & (smooth(abs(k.foot_lift[:, LEFT] - k.foot_lift[:, RIGHT]), 4) > 0.06),
        "[run|jog] [in place|on the spot]",
        mention="jog|run", weight=0.5,
    ),
    Pattern(
        "march",
        lambda k: _going(k, Z, 1, 0.4, 1.8) & _upright(k) & _near(k.foot_lift.max(axis=1) > 0.2, 8),
        f"march{_AHEAD}; march like a soldier",
        frames=28, mention="march", weight=0.4,
    ),
    Pattern(
        "skip",
        lambda k: _going(k, Z, 1, 0.8, 3.5) & _near(_airborne(k), 8),
        f"skip{_AHEAD}",
        frames=24, mention="skip", weight=0.4,
    ),
    Pattern(
        "sneak",
        lambda k: _going(k, Z, 1, 0.3, 1.5) & _within(k.hip_height, 0.45, 0.78) & (k.lean < 1.2),
        f"[walk|move|sneak]{_AHEAD} [while crouch|and crouch|crouched|in a crouch]; [sneak|creep]{_AHEAD};"
        f"[crouch|crouch|squat|duck][| down] [while|and] [walk|move]{_AHEAD}",
        frames=28, weight=0.8, steerable=True,
    ),
    Pattern(
        "stand",
        lambda k: _walking(k) & (k.speed < 0.05) & (smooth(k.hand_speed, 3).max(axis=1) < 0.12),
        "stand[|| still| in place| idle| there| upright]; [idle|wait|rest|stop|pause]; do nothing",
        frames=40, weight=0.7,
    ),
    Pattern(
        "turn",
        lambda k: _upright(k) & _hanging(k).all(axis=1) & (k.speed < 0.3) & (k.turning < -0.6),
        "[turn|turn|turn|spin|rotate|pivot][| around| in place| on the spot]"
        "[| right| to the right| to their right| clockwise]",
        frames=30, weight=1.8,
    ),
    Pattern(
        "jump",
        lambda k: _jumping(k) & (k.speed < 0.35) & (abs(k.turning) < 0.6),
        "[jump|jump|jump|leap|bounce][|| up| in place| up and down| in the air| on the spot]",
        frames=3, margin=16, mention="^(?!.*jack).*(jump|hop)", weight=1.6, steerable=True,
    ),
    Pattern(
        "jump forward",
        lambda k: _jumping(k) & _going(k, Z, 1, 0.5, 2),
        "[jump|jump|leap|hop] [forward|forwards|ahead|forward with both feet]",
        frames=3, margin=22, mention="jump|hop|leap", weight=0.8,
    ),
    Pattern(
        "hop on one foot",
        lambda k: _hopping(k) & (abs(k.turning) < 0.9),
        f"hop; hop; [hop|hop|jump|bounce] on [one leg|one foot|{_LEG}|{_LEG}]",
        frames=18, mention="hop|jump", weight=1.4, steerable=True,
    ),
    Pattern(
        "crouch",
        lambda k: _crouched(k) & (k.speed < 0.15),
        "[crouch|crouch|duck|squat][|| down| low| down low| in place]; stay [low|crouched]",
        frames=16, mention="crouch|squat|duck", weight=0.9,
    ),
    Pattern(
        "do squats",
        lambda k: _crouched(k) & (k.speed < 0.25) & (k.lean < 0.9),
        "squat[| down| up and down| repeatedly]; do [squats|a squat|knee bends]; bend the knees",
        frames=5, margin=18, mention="squat", weight=0.7,
    ),
    Pattern(
        "kick",
        _kicking,
        f"kick[|| forward| something| high| the air| a <thing>| a <target>][| with {_LEG}| with {_LEG}| with {_LEG}];" * 2
        + f"kick {_LEG};"
        f"[do|throw|perform] a [|front |high |karate ]kick[| with {_LEG}]",
        frames=2, margin=18, mention="kick", weight=2.3,
    ),
    Pattern(
        "wave",
        lambda k: _right_alone(k) & _waving(k)[:, RIGHT],
        f"wave[||| hello| goodbye| at someone| [at|to] [a|the] <target>]{_ANY_HAND}; wave {_OWN} right [hand|arm];"
        f"[greet someone|say hello|say goodbye]{_ANY_HAND}",
        frames=22, mention="wav|hello|greet|bye", weight=2.2,
    ),
    Pattern(
        "wave both arms",
        lambda k: _in_place(k) & _waving(k).all(axis=1),
        f"wave[| with] [both arms|both hands|two hands][|| overhead| in the air]; wave {_OWN} arms",
        frames=18, mention="wav",
    ),
    Pattern(
        "clap",
        lambda k: _in_place(k) & _near(k.hand_gap < 0.2, 7) & (k.hands[..., Y].min(axis=1) > -0.35)
        & (smooth(k.hand_speed, 3).min(axis=1) > 0.3),
        f"clap[|| hands| {_OWN} hands| {_OWN} hands together| repeatedly]; applaud",
        frames=16, mention="clap|applau", weight=1.4,
    ),
    Pattern(
        "shadowbox",
        lambda k: (k.speed < 0.5) & _near(_striking(k), 18).all(axis=1) & (k.hip_height > 0.75),
        "punch[|| forward| the air| [a|the] <target>| [a|the] <target>][|| with both hands| with both fists];"
        "[box|shadowbox|throw punches|throw punches]",
        frames=24, mention="punch|boxing|jab", weight=1.4,
    ),
    Pattern(
        "punch",
        lambda k: _striking(k)[:, RIGHT] & ~_near(_striking(k)[:, LEFT], 12) & (k.speed < 0.6),
        f"[punch|punch|jab|strike|hit|throw a punch|throw a jab|throw punches][|| forward| at a <target>] {_HAND};"
        f"[punch|jab|strike][|| forward| a <target>] with {_OWN} right fist; throw a [|right ][punch|jab|cross]",
        frames=1, margin=14, mention="punch|boxing|jab", weight=1.9,
    ),
    Pattern(
        "throw a ball",
        lambda k: (k.hands[:, RIGHT, Y] > 0.08) & _near(k.hand_speed[:, RIGHT] > 2.2, 6)
        & _near((k.hands[:, RIGHT, Z] > 0.25) & (k.hands[:, RIGHT, Y] < -0.03), 8)
        & _near((k.hands[:, RIGHT, Z] < 0.17) & (k.hands[:, RIGHT, Y] > 0), 9)
        & ~_near(k.hands[:, LEFT, Y] > 0.12, 10) & ~_near(k.foot_lift.max(axis=1) > 0.15, 15)
        & (k.speed < 0.45),
        f"[throw|throw|throw|toss|hurl|pitch][|| a ball| something| a <thing>| a <thing>| a <thing>]"
        f"[|||| forward| overhand| far away| at a <target>]{_ANY_HAND}",
        frames=2, margin=30, mention="^(?!.*(punch|jab)).*(throw|toss|pitch)", weight=2.2,
    ),
    Pattern(
        "drink",
        lambda k: _at_head(k) & (k.hands[:, RIGHT, Z] > 0.1) & _upright(k),
        f"[drink|drink|drink|sip|take a drink|take a sip][|| <drink>| <drink>| some <drink>"
        f"| from a [cup|bottle|glass|can|flask]]{_ANY_HAND}",
        frames=8, margin=20, mention="drink|sip", weight=1.6,
    ),
    Pattern(
        "talk on the phone",
        _at_head,
        f"[talk on the phone|make a phone call|hold a phone to the ear|answer the phone]{_ANY_HAND}",
        frames=16, mention="phone", weight=0.6,
    ),
    Pattern(
        "scratch the head",
        lambda k: _at_head(k) & _right_alone(k) & (k.hands[:, RIGHT, Y] > 0.14),
        f"[scratch|rub|touch] {_OWN} head{_ANY_HAND}",
        frames=14, mention="scratch|hair|head", weight=0.5,
    ),
    Pattern(
        "point",
        lambda k: _pointing(k, Z, 1),
        f"point[| forward| ahead| at something| [at|to|toward] [a|the] <target>]{_ANY_HAND};" * 4
        + f"[reach|reach out] forward{_ANY_HAND};"
        f"[hold out|extend|point] {_OWN} right [arm|hand][| forward]",
        frames=10, weight=1.7,
    ),
    Pattern(
        "point to the side",
        lambda k: _pointing(k, X, -1),
        f"point to the [right|side]; [hold|extend] {_OWN} right arm out to the side",
        frames=10, weight=0.5,
    ),
    Pattern(
        "raise a hand",
        lambda k: _right_alone(k) & (k.hands[:, RIGHT, Y] > 0.28) & _held(k)[:, RIGHT],
        f"[raise|raise|lift|hold up|put up|stretch] [a hand|one arm|{_OWN} right hand|{_OWN} right arm]"
        f"[|| overhead| in the air| high]; reach up{_ANY_HAND}; point [up|upward]",
        frames=8,
    ),
    Pattern(
        "raise both arms",
        lambda k: _in_place(k) & ((k.hands[..., Y] > 0.28) & _held(k)).all(axis=1),
        f"[raise|hold|put|keep] {_BOTH} [up|overhead|above the head|in the air]; raise {_BOTH}",
        frames=10, weight=0.7,
    ),
    Pattern(
        "stretch",
        lambda k: _in_step(k) & ((k.hands[..., Y] > 0.3) & (k.hand_speed < 1.4)).all(axis=1)
        & ~_near(_airborne(k), 20),
        f"stretch; stretch; stretch {_BOTH}[|| up| upward| overhead| above the head| up to the ceiling]; reach up with both arms",
        frames=14, margin=36, weight=1.5,
    ),
    Pattern(
        "lift weights",
        lambda k: _in_step(k) & _upright(k) & (k.hands[..., Y] > -0.1).all(axis=1)
        & _within(k.hand_gap, 0.25, 0.8) & ~_near(k.hand_speed.max(axis=1) > 2.4, 12)
        & _near(k.hands[..., Y].max(axis=1) < -0.3, 18),
        "[lift|lift|raise] [weights|dumbbells|a barbell|something|a weight|a <thing>|a heavy <thing>]"
        "[|| up| with both hands| with both arms]; do [bicep curls|curls]; curl dumbbells",
        frames=4, margin=32, mention="lift|dumb.?bell|curl|weight|raise|flex|pick", weight=1.5, rests=True,
    ),
    Pattern(
        "hold the arms out",
        lambda k: _in_place(k) & ((abs(k.hands[..., X]) > 0.42) & _held(k)).all(axis=1),
        f"[hold|spread|extend|stretch] [both|{_OWN}] arms [out|wide|out to the sides]; do a t-pose",
        frames=14, weight=0.7,
    ),
    Pattern(
        "carry a box",
        lambda k: _in_place(k) & _upright(k) & _within(k.hand_gap, 0.25, 0.55)
        & (_within(k.hands[..., Y], -0.35, -0.1) & (k.hands[..., Z] > 0.22) & _held(k)).all(axis=1),
        "[carry|hold] [a box|something|a <thing>|a <thing>][|| with both hands| in front]",
        frames=30, weight=0.6,
    ),
    Pattern(
        "cross the arms",
        lambda k: _in_place(k) & (k.point("left_wrist")[:, X] < k.point("right_wrist")[:, X] - 0.06)
        & (_within(k.hands[..., Y], -0.3, 0) & _held(k)).all(axis=1),
        f"[cross|fold] [both|{_OWN}] arms[| over the chest]; keep {_OWN} arms [crossed|folded]",
        frames=16, weight=0.5,
    ),
    Pattern(
        "put the hands on the hips",
        lambda k: _in_place(k) & (length(k.point("left_elbow") - k.point("right_elbow")) > 0.64)
        & (_within(k.hands[..., Y], -0.38, -0.22) & (abs(k.hands[..., [X, Z]]) < 0.12).all(axis=2)
           & _held(k)).all(axis=1),
        f"[put|keep|rest|have] [both|{_OWN}] hands on {_OWN} [hips|waist]",
        frames=16, weight=0.5,
    ),
)  # fmt: skip
