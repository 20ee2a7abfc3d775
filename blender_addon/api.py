"""What scripts call. The panel's operators call the same functions."""

import warnings
from dataclasses import fields
from itertools import groupby
from numbers import Real
from typing import Any

import bpy
from bpy.types import Action, Object

from ..core.errors import MotionError, RequestError, RigError
from ..core.motion.clip import Motion
from ..core.motion.skeleton import JOINT_NAMES
from ..core.prompt.request import Request
from ..core.retarget.controls import skeleton_of
from ..core.retarget.mapping import map_joints
from ..core.retarget.performance import perform
from ..core.retarget.settings import Settings
from ..server.client import Job
from . import assignment, corrections
from .mannequin import add_mannequin
from .preferences import sampler_python
from .reading import read_rig, require_armature
from .writing import write_action

__all__ = [
    "add_mannequin",
    "animate",
    "apply",
    "correct_bone",
    "find_armature",
    "map_bones",
    "start",
]

_LAST_FRAME = 1_048_574


def map_bones(armature: Object) -> dict[str, str | None]:
    """The bone whose head sits at each of the 22 joints, or None where the rig has none."""
    skeleton = skeleton_of(read_rig(require_armature(armature)))
    joints = map_joints(skeleton, corrections.read(armature))
    return {
        joint: skeleton.names[joints[joint]] if joint in joints else None for joint in JOINT_NAMES
    }


def correct_bone(armature: Object, joint: str, bone: str | None) -> None:
    """Overrule what is found for one joint. The choice is saved with the armature."""
    corrections.correct(require_armature(armature), joint, bone)


def find_armature() -> Object | None:
    """The active object's armature, else the scene's only one. None if the scene has none."""
    context = bpy.context
    active = context.view_layer.objects.active
    if active and (armature := active if active.type == "ARMATURE" else active.find_armature()):
        return armature
    armatures = [each for each in context.scene.objects if each.type == "ARMATURE"]
    if len(armatures) > 1:
        names = ", ".join(f'"{each.name}"' for each in armatures)
        raise RigError(f"The scene has several armatures. Choose one of {names}.")
    return armatures[0] if armatures else None


def apply(
    motion: Motion,
    armature: Object | None,
    frame_start: float = 1,
    *,
    name: str = "",
    **settings: Any,
) -> Action:
    """Key a clip into a new action at the scene's frame rate, and assign it.

    With no armature, the scene's is used, or a mannequin added. `settings` are those of `Settings`.
    """
    if not isinstance(motion, Motion):
        raise MotionError(f"A Motion is needed, not {type(motion).__name__}.")
    chosen = _checked(frame_start, settings)
    armature = require_armature(
        (find_armature() or add_mannequin()) if armature is None else armature
    )
    assignment.require_editable(armature)
    scene = bpy.context.scene
    fps = scene.render.fps / scene.render.fps_base
    bpy.context.view_layer.update()  # A script may just have moved the armature.
    with assignment.at_frame(scene, armature, frame_start):
        performance = perform(motion, read_rig(armature), corrections.read(armature), fps, chosen)
        action = write_action(
            name or _name(motion), armature, performance, frame_start, dense=chosen.dense_keys
        )
        assignment.assign(action, armature, scene, performance, frame_start)
    for each in motion.actions:
        action.pose_markers.new(each.text).frame = round(frame_start + each.start * fps)
    if chosen.push_to_nla:
        assignment.push_to_nla(action, armature, frame_start)
    return action


def start(armature: Object | None, request: Request) -> Job:
    """Send a request off, once it is sure that the armature can take the result."""
    if (armature := find_armature() if armature is None else armature) is not None:
        map_bones(armature)
        assignment.require_editable(armature)
    # The bpy module has no preferences window in which to allow it.
    online = bpy.app.online_access or not bpy.app.binary_path
    return Job(request, python=sampler_python(), download=online)


def animate(
    armature: Object | None,
    prompt: str,
    seconds: float = Request.seconds,
    seed: int = Request.seed,
    *,
    compose: bool = True,
    frame_start: float = 1,
    name: str = "",
    **settings: Any,
) -> Action:
    """Generate a clip and `apply` it. Blocks until it is done, and warns of the clip's notes."""
    _checked(frame_start, settings)
    motion = start(armature, Request(prompt, seconds, seed, compose)).wait()
    for note in motion.notes:
        warnings.warn(note, stacklevel=2)
    return apply(motion, armature, frame_start, name=name, **settings)


def _checked(frame_start: float, settings: dict[str, Any]) -> Settings:
    if not isinstance(frame_start, Real) or not abs(frame_start) < _LAST_FRAME:
        raise RequestError(f"frame_start must be a frame number, not {frame_start!r}.")
    if unknown := settings.keys() - {field.name for field in fields(Settings)}:
        raise RequestError(f"There is no setting {', '.join(sorted(unknown))}.")
    return Settings(**settings)


def _name(motion: Motion) -> str:
    stages = groupby(motion.actions, lambda action: action.start)
    return (
        ", then ".join(" + ".join(each.text for each in stage) for _, stage in stages) or "Motion"
    )
