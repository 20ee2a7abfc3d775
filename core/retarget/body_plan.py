"""Choosing which pairs of limbs are the legs and the arms."""

from itertools import permutations

import numpy as np

from ..errors import RigError
from ..motion.rotations import reject
from ..motion.signals import length, unit
from .limb_pairs import Anatomy, LimbPair
from .names import role

_LEG_WORDS = {"hip", "knee", "ankle", "foot", "leg"}
_ARM_WORDS = {"collar", "shoulder", "elbow", "wrist", "finger"}
_MOST_PAIRS = 16
_BONES_OF_A_PUPPET = 12


def legs_and_arms(anatomy: Anatomy) -> tuple[LimbPair, LimbPair]:
    """Raises a RigError that says what a rig which is no humanoid lacks."""
    # Only the simplest puppets have limbs of one bone; elsewhere such bones are controls or eyes.
    pairs = anatomy.limb_pairs(0 if sum(anatomy.real) <= _BONES_OF_A_PUPPET else 0.06)
    pairs = sorted(pairs, key=lambda pair: -pair.reach)[:_MOST_PAIRS]
    if len(pairs) < 2:
        found = "only one matching pair of limbs" if pairs else "no matching pair of limbs"
        raise _refusal(anatomy, f"two arms and two legs: it has {found}")
    scores = [(_score(anatomy, *two, pairs), two) for two in permutations(pairs, 2)]
    score, (legs, arms) = max(scores, key=lambda scored: scored[0])
    if score == -np.inf:
        raise _refusal(anatomy, "an upright spine that carries arms above the legs")
    if any(_also_stands(pair, legs) for pair in pairs if pair is not legs):
        raise _refusal(anatomy, "arms: it stands on four legs")
    return legs, arms


def _refusal(anatomy: Anatomy, missing: str) -> RigError:
    return RigError(
        f'"{anatomy.rig.name}" is not a humanoid. It lacks {missing}. '
        "If it is one, choose its bones under Bone Map."
    )


def _score(anatomy: Anatomy, legs: LimbPair, arms: LimbPair, pairs: list[LimbPair]) -> float:
    rig, heads = anatomy.rig, anatomy.heads
    torso = arms.root - legs.root
    up = unit(torso)
    nested = any(arms.fork in anatomy.below[c[0]] for c in legs.chains) or any(
        legs.fork in anatomy.below[c[0]] for c in arms.chains
    )
    if nested or length(torso) < 0.15 * legs.reach or (arms.fork == legs.fork and legs.reach == 0):
        return -np.inf
    hanging = float(unit(legs.tip - legs.root) @ -up) if legs.reach else 1.0
    if hanging < 0.7:
        return -np.inf
    above_floor = max((legs.tip - pair.tip) @ up for pair in pairs) / anatomy.size
    limbs = {chain[0] for chain in (*legs.chains, *arms.chains)}
    others = [
        b
        for child in anatomy.children(arms.fork)
        if child not in limbs
        for b in anatomy.below[child]
    ]
    has_head = bool(others) and ((heads[others] - arms.root) @ up).max() > 0
    has_fingers = any(len(anatomy.children(bone)) >= 3 for bone in arms.chains[0][2:])
    proportion = abs(
        np.log((arms.reach + 0.05 * anatomy.size) / (0.8 * legs.reach + 0.05 * anatomy.size))
    )
    stride = max(length(np.diff(heads[legs.chains[0]], axis=0)), default=0) / anatomy.size
    off_spine = length(reject(arms.root - heads[arms.fork], up)) / anatomy.size
    beyond_arms = len(rig.lineage(legs.fork)) > len(rig.lineage(arms.fork)) + 2

    def named(pair: LimbPair, words: set[str]) -> float:
        roles = {role(rig.names[bone]) for bone in pair.chains[0]}
        return bool(roles & words) - 0.5 * bool(
            roles & ({"extra"} | (_LEG_WORDS | _ARM_WORDS) - words)
        )

    shape = 2 * hanging - 8 * above_floor + 1.5 * has_head + has_fingers - proportion + 4 * stride
    return float(
        shape - 6 * off_spine - beyond_arms + named(legs, _LEG_WORDS) + named(arms, _ARM_WORDS)
    )


def _also_stands(pair: LimbPair, legs: LimbPair) -> bool:
    down = unit(legs.tip - legs.root)
    alike = unit(pair.tip - pair.root) @ down > 0.7 and pair.reach > 0.6 * legs.reach
    on_the_floor = abs((pair.tip - legs.tip) @ down) < 0.35 * legs.reach
    return bool(
        alike and on_the_floor and length(reject(pair.root - legs.root, down)) > 0.6 * legs.reach
    )
