"""The bone map as one text field a joint. A field shows what was found, and stores a correction."""

from functools import lru_cache

import bpy
from bpy.props import StringProperty
from bpy.types import Object, PropertyGroup

from ..core.errors import RigError
from ..core.motion.anatomy import JOINT_NAMES
from . import corrections
from .deferred import api


def shown_map(armature: Object) -> tuple[dict[str, str | None], str]:
    """The map, and what is wrong with it if anything. Cheap enough to call on every redraw."""
    try:
        chosen = tuple(corrections.read(armature).items())
    except RigError as error:
        return {}, str(error)
    if armature.mode == "EDIT":
        return dict(chosen), "Leave Edit Mode to see the bones."
    return _cached_map(armature.session_uid, tuple(armature.data.bones.keys()), chosen)


@lru_cache(4)
def _cached_map(
    uid: int, bone_names: tuple[str, ...], chosen: tuple[tuple[str, str | None], ...]
) -> tuple[dict[str, str | None], str]:
    armature = next(each for each in bpy.data.objects if each.session_uid == uid)
    try:
        return api.map_bones(armature), ""
    except RigError as error:
        return dict(chosen), str(error)


def _field(joint: str) -> object:
    def show(fields: PropertyGroup) -> str:
        return shown_map(fields.id_data)[0].get(joint) or ""

    def store(fields: PropertyGroup, bone: str) -> None:
        if not bone or bone in fields.id_data.data.bones:
            corrections.correct(fields.id_data, joint, bone)

    label = joint.replace("_", " ").title().replace("Foot", "Toe")
    return StringProperty(
        name=label, description="The bone whose head is at this joint", get=show, set=store
    )


BoneMapFields = type(
    "BoneMapFields",
    (PropertyGroup,),
    {"__annotations__": {joint: _field(joint) for joint in JOINT_NAMES}},
)
