"""An armature object as a `Rig`."""

from typing import Any

import numpy as np
from bpy.types import Constraint, Object, PoseBone

from ..core.errors import RigError
from ..core.motion.skeleton import Floats
from ..core.retarget.rig import MOST_BONES, Rig


def require_armature(candidate: object) -> Object:
    if not isinstance(candidate, Object):
        raise RigError(f"An armature object is needed, not {type(candidate).__name__}.")
    try:
        name, kind = candidate.name, candidate.type
    except ReferenceError:
        raise RigError("The armature has been deleted.") from None
    if kind != "ARMATURE":
        raise RigError(f'"{name}" is not an armature: its type is {kind.lower()}.')
    if candidate.mode == "EDIT":
        raise RigError(f'"{name}" is in Edit Mode. Leave it first.')
    if len(candidate.data.bones) > MOST_BONES:
        raise RigError(f'"{name}" has more than {MOST_BONES} bones.')
    return candidate


def active_constraints(bone: PoseBone) -> list[Constraint]:
    return [each for each in bone.constraints if each.enabled and each.is_valid and each.influence]


def read_rig(armature: Object) -> Rig:
    if armature.pose is None:
        raise RigError(f'"{armature.name}" is in no scene.')
    data, posed = armature.data.bones, armature.pose.bones
    parent_of = {bone.name: bone.parent and bone.parent.name for bone in data}
    constraints = {bone.name: active_constraints(bone) for bone in posed if bone.constraints}
    for name, active in constraints.items():
        # Rigify switches parents with Armature constraints on bones that have none of their own.
        for switch in (each for each in active if each.type == "ARMATURE" and not parent_of[name]):
            targets = (t for t in switch.targets if t.weight > 0.5 and t.target == armature)
            parent_of[name] = next((t.subtarget for t in targets if t.subtarget in parent_of), None)
    names = _parents_first(parent_of)
    index = {name: number for number, name in enumerate(names)}
    rows = {name: row for row, name in enumerate(data.keys())}
    order = [rows[name] for name in names]
    pose_rows = {name: row for row, name in enumerate(posed.keys())}

    def flagged(attribute: str, value: bool) -> frozenset[int]:
        return frozenset(np.flatnonzero(_gather(data, attribute, bool)[order] == value).tolist())

    def bone_of(target: Object | None, name: str) -> int | None:
        return index.get(name) if target == armature else None

    links = [
        (index[name], each, target)
        for name, active in constraints.items()
        for each in active
        if (target := bone_of(getattr(each, "target", None), getattr(each, "subtarget", "")))
        is not None
    ]
    return Rig(
        name=armature.name,
        names=tuple(names),
        parents=tuple(index.get(parent_of[name], -1) for name in names),
        rest=matrices(data, "matrix_local")[order].astype(float),
        lengths=_gather(data, "length", np.float32)[order],
        world=np.array(armature.matrix_world),
        pose=matrices(posed, "matrix_basis")[[pose_rows[name] for name in names]].astype(float),
        helpers=flagged("use_deform", False),
        connected=flagged("use_connect", True),
        constraint_targets=frozenset(target for _, _, target in links),
        ignores_parent_turn=flagged("use_inherit_rotation", False),
        moves_in_parent_axes=flagged("use_local_location", False),
        turns_with={
            bone: (target, each.influence)
            for bone, each, target in links
            if each.type == "COPY_ROTATION" and each.owner_space in ("WORLD", "POSE")
        },
        aims_at={bone: target for bone, each, target in links if each.type == "DAMPED_TRACK"},
        reaches_for={
            bone: (target, bone_of(each.pole_target, each.pole_subtarget))
            for bone, each, target in links
            if each.type == "IK"
        },
        is_rigify="rig_id" in armature.data and any(name.startswith("ORG-") for name in names),
    )


def _parents_first(parent_of: dict[str, str | None]) -> list[str]:
    children: dict[str | None, list[str]] = {}
    for name, parent in parent_of.items():
        children.setdefault(parent, []).append(name)
    names = list(children.get(None, ()))
    for name in names:
        names += children.get(name, ())
    return names


def _gather(bones: Any, attribute: str, dtype: type, width: int = 1) -> np.ndarray:
    values: np.ndarray = np.empty(len(bones) * width, dtype)
    bones.foreach_get(attribute, values)
    return values


def matrices(bones: Any, attribute: str) -> Floats:
    """Blender stores matrices column by column."""
    return _gather(bones, attribute, np.float32, 16).reshape(-1, 4, 4).mT
