"""Finding the 22 joints on a rig, from its structure and proportions, with names as hints."""

from collections.abc import Callable
from itertools import combinations, pairwise

import numpy as np

from ..errors import RigError
from ..motion.rotations import Y_AXIS, Z_AXIS, reject
from ..motion.signals import length, unit
from ..motion.skeleton import JOINT_NAMES, SIDES, Floats
from .body_plan import legs_and_arms
from .limb_pairs import Anatomy
from .names import leftness, role
from .rig import JointMap, Rig

_NEEDED = ("pelvis", "left_hip", "right_hip", "left_shoulder", "right_shoulder")
_MOST_LINKS = 10
_MAPS_KEPT = 8
_NAME_WEIGHT = 0.45

type _Limb = dict[str, int]


def map_joints(rig: Rig, corrections: dict[str, str | None]) -> JointMap:
    """What is found, overruled by the bone that the user chose for a joint, or None for no bone."""
    try:
        joints = _Search(rig).joints()
    except RigError:
        if not corrections:
            raise
        joints = {}
    for joint, name in corrections.items():
        if name is None:
            joints.pop(joint, None)
        elif name in rig.index:
            joints[joint] = rig.index[name]
        else:
            raise RigError(
                f'The bone map gives {joint} the bone "{name}", which "{rig.name}" lacks.'
            )
    if missing := [joint for joint in _NEEDED if joint not in joints]:
        raise RigError(f'The bone map of "{rig.name}" has no bone for {", ".join(missing)}.')
    return {joint: joints[joint] for joint in JOINT_NAMES if joint in joints}


_remembered: dict[object, JointMap] = {}


def remembered_map(rig: Rig, corrections: dict[str, str | None]) -> JointMap:
    """As `map_joints`, which a request needs before it is sent and again when it is back."""
    shape = (each.tobytes() for each in (rig.rest, rig.lengths, rig.world))
    flags = rig.helpers, rig.connected, rig.constraint_targets, rig.is_rigify
    key = rig.names, rig.parents, *shape, *flags, *rig.reaches_for.items(), *corrections.items()
    if key not in _remembered:
        if len(_remembered) > _MAPS_KEPT:
            _remembered.clear()
        _remembered[key] = map_joints(rig, corrections)
    return dict(_remembered[key])


class _Search:
    def __init__(self, rig: Rig) -> None:
        self.rig, self.heads = rig, rig.heads
        self.anatomy = Anatomy(rig)
        self.legs, self.arms = legs_and_arms(self.anatomy)
        self.across = unit(self.legs.across + self.arms.across)
        feet = self.legs.tip if self.legs.reach else self.legs.root
        upright = reject(self.arms.root - (self.legs.root + feet) / 2, self.across)
        self.up = rig.nearest_axis(unit(upright))

    def joints(self) -> JointMap:
        legs = map(self.leg, self.legs.chains)
        limbs = [
            leg | self.arm(arm, leg["hip"]) for leg, arm in zip(legs, self.arms.chains, strict=True)
        ]
        trunk = self.trunk(limbs)
        if self.first_is_left(limbs) < 0:
            limbs.reverse()
        sided = {
            f"{side}_{j}": bone
            for side, limb in zip(SIDES, limbs, strict=True)
            for j, bone in limb.items()
        }
        return trunk | sided

    def gap(self, one: int, other: int) -> float:
        return float(length(self.heads[one] - self.heads[other]))

    def outward(self, bone: int) -> float:
        return float(abs((self.heads[bone] - self.legs.root) @ self.across))

    def links(self, chain: list[int]) -> list[int]:
        """A limb's bones off the centre line, one for each place."""
        centred = (
            abs((self.heads[chain] - self.legs.root) @ self.across) < 0.008 * self.anatomy.size
        )
        chain = chain[min(int(centred.argmin()), len(chain) - 1) :]
        links = chain[:1]
        for bone in chain[1:]:
            if self.gap(bone, links[-1]) > 0.002 * self.anatomy.size:
                links.append(bone)
            elif links[-1] in self.rig.helpers or role(self.rig.names[links[-1]]) in (
                "helper",
                "collar",
            ):
                links[-1] = bone
        return links[:_MOST_LINKS]

    def best(self, links: list[int], joints: tuple[str, ...], cost: Callable[..., float]) -> _Limb:
        """The bones, in order along the limb, that make the likeliest such joints."""

        def total(bones: tuple[int, ...]) -> float:
            roles = [role(self.rig.names[bone]) for bone in bones]
            agree = sum(said == joint for said, joint in zip(roles, joints, strict=True))
            # Twist bones in the chain come to both segments alike.
            root, middle, end = map(links.index, bones)
            uneven = abs((middle - root) - (end - middle))
            return (
                cost(*bones)
                + 0.35 * uneven
                + 0.12 * (end - root)
                + _NAME_WEIGHT * (sum(r in ("helper", "finger") for r in roles) - agree)
            )

        if len(links) < len(joints):
            return dict(zip(joints, links, strict=False))
        return dict(zip(joints, min(combinations(links, len(joints)), key=total), strict=True))

    def unevenness(self, root: int, middle: int, end: int) -> float:
        return float(
            abs(np.log((self.gap(root, middle) + 1e-12) / (self.gap(middle, end) + 1e-12)))
        )

    def leg(self, chain: list[int]) -> _Limb:
        links = self.links(chain + self.loose_foot(chain))
        height = dict(zip(links, (self.heads[links] @ self.up).tolist(), strict=True))
        floor, drop = min(height.values()), np.ptp(list(height.values())) + 1e-12

        def cost(hip: int, knee: int, ankle: int) -> float:
            thigh_slant = 1 + unit(self.heads[knee] - self.heads[hip]) @ self.up
            under_hips = abs((self.heads[hip] - self.heads[knee]) @ self.across) / drop
            covered = (height[hip] - height[ankle]) / drop
            # An ankle is a little above the floor and behind the toes, unless the leg ends at it.
            raised = (height[ankle] - floor) / drop
            ahead = length(reject(self.heads[ankle] - self.heads[knee], self.up)) / drop
            ends = ankle == links[-1] and len(links) > 3
            shape = self.unevenness(hip, knee, ankle) + 2 * thigh_slant + 3 * under_hips + 3 * ahead
            return float(shape - 2 * covered + 2 * abs(raised - 0.1) + 0.6 * ends)

        leg = self.best(links, ("hip", "knee", "ankle"), cost)
        if "ankle" in leg and (toe := self.toe(leg["ankle"])) is not None:
            leg["foot"] = toe
        return leg

    def toe(self, ankle: int) -> int | None:
        """The first bone well along the foot's longest branch, which a heel bone is not."""
        foot = self.anatomy.chain(ankle)
        along = self.gap(ankle, foot[-1])
        return next((bone for bone in foot if self.gap(ankle, bone) > 0.45 * along), None)

    def loose_foot(self, chain: list[int]) -> list[int]:
        """Rigs made for IK may parent a foot to the root, and end the leg at the shin."""
        if len(self.links(chain)) != 2:
            return []
        thigh = self.gap(chain[0], chain[-1])
        offsets = self.heads - self.heads[chain[-1]]
        down, aside = -offsets @ self.up / thigh, length(reject(offsets, self.up)) / thigh
        below = [
            b
            for b in np.flatnonzero((down > 0.5) & (down < 2) & (aside < 0.4))
            if self.anatomy.real[b]
        ]
        return self.anatomy.chain(int(min(below, key=lambda bone: aside[bone]))) if below else []

    def arm(self, chain: list[int], hip: int) -> _Limb:
        links = self.links(chain)
        reach = self.gap(links[0], links[-1]) + 1e-12
        hand = self.hand(chain, reach)

        def cost(shoulder: int, elbow: int, wrist: int) -> float:
            covered = self.gap(shoulder, wrist) / reach
            bend = 1 - unit(self.heads[elbow] - self.heads[shoulder]) @ unit(
                self.heads[wrist] - self.heads[elbow]
            )
            # Without fingers to tell, the last of a long chain is more often a tip than a wrist.
            ends = wrist == links[-1] and len(links) > 4
            misplaced = 6 * self.gap(wrist, hand) / reach if hand is not None else 0.5 * ends
            lean = np.log(self.gap(shoulder, elbow) / self.gap(elbow, wrist) / 1.05)
            # A collar starts near the spine, and a shoulder about as far out as a hip.
            inboard = max(1 - self.outward(shoulder) / max(self.outward(hip), 1e-12), 0)
            return float(2 * abs(lean) - 2 * covered + 0.5 * bend + misplaced + 1.2 * inboard)

        arm = self.best(links, ("shoulder", "elbow", "wrist"), cost)
        if (
            len(links) == 3
            and hand is None
            and self.unevenness(*links) > 0.6
            and self.gap(*links[:2]) < self.gap(*links[1:])
        ):
            arm = {"shoulder": links[1], "elbow": links[2]}
        if before := chain[: chain.index(arm["shoulder"])]:
            arm["collar"] = next((bone for bone in before if bone in links), before[0])
        return arm

    def hand(self, chain: list[int], reach: float) -> int | None:
        """The bone well out along an arm from which fingers fan out."""
        fans = {}
        for bone, following in pairwise(chain):
            digits = [c for c in self.anatomy.children(bone) if self.gap(bone, c) < 0.22 * reach]
            if self.gap(chain[0], bone) > 0.55 * reach and len(digits) > 1 and following in digits:
                fans[bone] = len(digits)
        return max(fans, key=fans.__getitem__, default=None)

    def trunk(self, limbs: list[_Limb]) -> JointMap:
        rig, chest = self.rig, self.arms.fork
        if chest < 0:
            return {}
        hips = self.heads[[limb["hip"] for limb in limbs]].mean(axis=0)
        shoulders = self.heads[[limb["shoulder"] for limb in limbs]].mean(axis=0)
        line = rig.lineage(chest)[::-1]
        fork = rig.shared_ancestor(chest, self.legs.fork) if self.legs.fork >= 0 else -1
        torso = float(length(shoulders - hips))
        # The pelvis carries both halves of the body, unless that bone is a root down on the floor.
        carriers = line[: line.index(fork) + 1] if fork >= 0 else []
        near = [bone for bone in carriers if length(self.heads[bone] - hips) < 0.7 * torso] or line

        def misfit(bone: int) -> float:
            named = role(rig.names[bone]) == "pelvis"
            return float(
                length(self.heads[bone] - hips) / torso - 0.1 * (bone == fork) - 0.2 * named
            )

        pelvis = min(reversed(near), key=misfit)
        spine, column = line[line.index(pelvis) + 1 :], self.above(chest, shoulders)
        # A rig with a tip beyond each toe has one on top of the head too.
        has_tips = "foot" in limbs[0] and bool(rig.children[limbs[0]["foot"]])
        # A Biped hangs its collars from the neck.
        forks_at_neck = (self.heads[chest] - shoulders) @ self.up > 0
        tipped = has_tips and len(column) + forks_at_neck > 2
        head = self.head(column, torso, tipped)
        joints = {"pelvis": pelvis}
        if head is not None:
            joints["head"] = head
            neck = column[: column.index(head)]
            if not neck and len(spine) > 1 and forks_at_neck:
                neck = [spine.pop()]
            if neck:
                joints["neck"] = neck[0]
        spine = [
            b for b in spine if (self.heads[b] - self.heads[pelvis]) @ self.up > -0.01 * torso
        ] or spine
        picks = {"spine3": -1, "spine1": 0, "spine2": len(spine) // 2}
        return joints | {joint: spine[at] for joint, at in list(picks.items())[: len(spine)]}

    def above(self, chest: int, shoulders: Floats) -> list[int]:
        """The centre line from the chest up."""
        column, bone = list[int](), chest
        arms = {chain[0] for chain in self.arms.chains}
        while True:
            rising = [
                child
                for child in self.anatomy.children(bone)
                if child not in arms
                and abs((self.heads[child] - shoulders) @ self.across) < 0.02 * self.anatomy.size
                and ((self.heads[self.anatomy.below[child]] - self.heads[bone]) @ self.up).max()
                > -1e-4 * self.anatomy.size
            ]
            if not rising:
                return column
            bone = max(
                rising,
                key=lambda b: (
                    role(self.rig.names[b]) in ("neck", "head"),
                    len(self.anatomy.below[b]),
                    self.heads[b] @ self.up,
                ),
            )
            column.append(bone)

    def head(self, column: list[int], torso: float, tipped: bool) -> int | None:
        if named := [bone for bone in column if role(self.rig.names[bone]) == "head"]:
            return named[0]
        # A skull carries the eyes, jaw and hair, and is longer than any bone of a neck.
        faces = [at for at, bone in enumerate(column[:4]) if len(self.anatomy.children(bone)) > 1]
        if faces:
            bone = column[faces[1] if faces[:2] == [0, 1] else faces[0]]
            return next(b for b in column if self.gap(b, bone) < 0.01 * torso)
        for bone, above in pairwise(column):
            neck = self.gap(column[0], bone)
            if self.gap(bone, above) > (1.25 * neck if neck else 0.5 * torso):
                return bone
        return column[-2 if tipped else -1] if column else None

    def first_is_left(self, limbs: list[_Limb]) -> float:
        """Positive if the evidence says so. Feet point forward whatever the names say."""
        forward = np.cross(self.across, self.up)
        one = limbs[0]

        def ahead(vector: Floats, clear: float) -> float:
            return float(np.clip(unit(vector) @ forward / clear, -1, 1))

        def bulge(root: str, middle: str, end: str) -> float:
            a, b, c = (self.heads[one[joint]] for joint in (root, middle, end))
            return ahead(unit(b - a) + unit(b - c) + 0.3 * self.across, 0.6)

        names = np.mean(
            [
                leftness(self.rig.names[one[j]]) - leftness(self.rig.names[limbs[1][j]])
                for j in ("hip", "shoulder")
            ]
        )
        # With nothing else to go by, Blender's characters face -Y, or +Z before they are stood up.
        votes = 0.6 * names + 0.3 * ahead(Z_AXIS - 2 * Y_AXIS, 0.3)
        if "foot" in one:
            votes += 4 * ahead(self.heads[one["foot"]] - self.heads[one["ankle"]], 0.5)
        elif "ankle" in one:
            votes += 1.2 * ahead(self.rig.tails[one["ankle"]] - self.heads[one["ankle"]], 0.7)
        if "ankle" in one:
            votes += bulge("hip", "knee", "ankle")
        if "wrist" in one:
            votes -= 0.7 * bulge("shoulder", "elbow", "wrist")
        return float(votes)
