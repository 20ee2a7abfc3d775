"""The user's corrections to a bone map, kept on the armature object and so saved with it."""

from bpy.types import Object

from ..core.errors import RigError
from ..core.motion.anatomy import JOINT_NAMES

_KEY = "motion_adapter_bone_map"
_VERSION = 1


def read(armature: Object) -> dict[str, str | None]:
    if (stored := armature.get(_KEY)) is None:
        return {}
    if stored["version"] > _VERSION:
        raise RigError(f'The bone map of "{armature.name}" was saved by a newer Motion Adapter.')
    return {joint: bone or None for joint, bone in stored["joints"].items()}


def correct(armature: Object, joint: str, bone: str | None) -> None:
    if joint not in JOINT_NAMES:
        raise RigError(f"There is no joint {joint!r}. The joints are {', '.join(JOINT_NAMES)}.")
    if bone and bone not in armature.data.bones:
        raise RigError(f'"{armature.name}" has no bone "{bone}".')
    joints = {name: chosen or "" for name, chosen in (read(armature) | {joint: bone}).items()}
    armature[_KEY] = {"version": _VERSION, "joints": joints}


def clear(armature: Object) -> None:
    armature.pop(_KEY, None)
