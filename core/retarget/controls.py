"""Rigs whose skeleton follows controls: generated Rigify rigs, and limbs with IK constraints."""

import re

import numpy as np

from ..motion.signals import length
from .rig import JointMap, Rig

_ORIGINAL = "ORG-"


def skeleton_of(rig: Rig) -> Rig:
    """The bones that make the body. For Rigify these are the metarig's, parented as they were."""
    if not rig.is_rigify:
        return rig
    originals = [bone for bone, name in enumerate(rig.names) if name.startswith(_ORIGINAL)]
    roots = [rig.index["root"]] if "root" in rig.index else []
    parents = dict.fromkeys(roots, -1) | {
        bone: _metarig_parent(rig, bone, originals) for bone in originals
    }

    def depth(bone: int) -> int:
        return 1 + depth(parents[bone]) if bone in parents else 0

    order = sorted(parents, key=depth)
    return Rig(
        name=rig.name,
        names=tuple(rig.names[bone] for bone in order),
        parents=tuple(
            order.index(parents[bone]) if parents[bone] in parents else -1 for bone in order
        ),
        rest=rig.rest[order],
        lengths=rig.lengths[order],
        world=rig.world,
        pose=np.where(np.isin(order, roots)[:, None, None], rig.pose[order], np.eye(4)),
        helpers=frozenset(
            n
            for n, bone in enumerate(order)
            if deforming_name(rig, rig.names[bone]) == rig.names[bone]
        ),
        is_rigify=True,
    )


def deforming_name(rig: Rig, name: str) -> str:
    """The bone that moves the skin for a bone of the skeleton."""
    twin = "DEF-" + name.removeprefix(_ORIGINAL)
    return twin if rig.is_rigify and twin in rig.index else name


def _metarig_parent(rig: Rig, bone: int, originals: list[int]) -> int:
    above = rig.lineage(bone)[1:]
    if (
        above
        and (twin := rig.index.get(_ORIGINAL + rig.names[above[0]][4:])) is not None
        and twin != bone
    ):
        return twin
    if (original := next((each for each in above if each in originals), None)) is not None:
        return original
    # Rigify parents a chain to its controls, but each link still starts where the last one ends.
    gaps = length(rig.tails[originals] - rig.heads[bone])
    nearest = originals[int(gaps.argmin())]
    if gaps.min() < 1e-3 * length(rig.tails[bone] - rig.heads[bone]) and bone not in rig.lineage(
        nearest
    ):
        return nearest
    return above[-1] if above else -1


def assign(
    rig: Rig, skeleton: Rig, joints: JointMap, moved: list[int]
) -> tuple[dict[int, int], set[int]]:
    """For bones of the rig, the skeleton bone whose move each shares; and which of them to key."""
    if not rig.is_rigify:
        shared = {bone: bone for bone in moved} | _ik_targets(rig, joints)
        return shared, set(shared)
    roles = {
        joints[joint]: name
        for joint, name in (("pelvis", "torso"), ("neck", "neck"), ("head", "head"))
        if joint in joints
    }
    followers: dict[int, int] = {}
    controls: dict[int, int] = {}
    for bone in moved:
        name = skeleton.names[bone].removeprefix(_ORIGINAL)
        stem, suffix = re.fullmatch(r"(.*?)((?:[._][LR])?(?:\.\d+)?)", name).groups()  # type: ignore[union-attr]
        kinds = [stem + kind + suffix for kind in ("", "_fk", "_ik", "_ik_target")]
        controls |= {rig.index[c]: bone for c in (*kinds, roles.get(bone)) if c in rig.index}
        for follower in (skeleton.names[bone], deforming_name(rig, skeleton.names[bone])):
            followers[rig.index[follower]] = bone
    return followers | controls, set(controls)


def _ik_targets(rig: Rig, joints: JointMap) -> dict[int, int]:
    """A target goes with the hand or foot, and a pole with the upper limb."""
    shared = {}
    for side in ("left", "right"):
        for limb in (("hip", "knee", "ankle"), ("shoulder", "elbow", "wrist")):
            root, middle, end = (joints.get(f"{side}_{joint}") for joint in limb)
            for owner in (middle, end):
                if root is not None and owner in rig.reaches_for:
                    target, pole = rig.reaches_for[owner]
                    shared[target] = owner if end is None else end
                    if pole is not None:
                        shared[pole] = root
    return shared
