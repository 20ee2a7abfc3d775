"""What scripts call. The panel's operators call the same functions."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import batched
from os import PathLike
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from ..core.errors import MotionError, RequestError, RigError
from ..core.motion import clip
from ..core.motion.clip import Motion
from ..core.motion.skeleton import JOINT_NAMES
from ..core.retarget.amendments import KeyPose
from ..core.retarget.controls import skeleton_of
from ..core.retarget.mapping import map_joints
from ..server.client import Job
from ..server.protocol import Outcome, clips
from . import assignment, corrections, orders, preferences, shots, training_clips
from .mannequin import add_mannequin
from .orders import Order
from .playback import record
from .reading import read_rig, require_armature
from .shots import Shot

__all__ = [
    "add_mannequin",
    "animate",
    "animate_takes",
    "apply",
    "correct_bone",
    "export_for_training",
    "find_armature",
    "keep_take",
    "map_bones",
    "read_motion",
    "read_pose",
    "remake",
]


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
    shots.check_frame(frame_start)
    shot = Shot("", frame_start=frame_start, name=name, settings=shots.settings_from(settings))
    return deliver([Order(shot, [])], [armature], [motion])[0][0]


def animate(
    armature: Object | None,
    prompt: str | Sequence[clip.Action],
    seconds: float | None = None,
    seed: int = 0,
    **options: Any,
) -> Action:
    """Generate a clip and `apply` it. Blocks until it is done, and warns of the clip's notes.

    The `options` are those of `Shot` and of `Settings`.
    """
    return _perform(Shot.of(prompt, seconds, seed, **options), [armature], 1)[0][0]


def animate_takes(
    armatures: Iterable[Object], count: int, *arguments: Any, **options: Any
) -> list[list[Action]]:
    """As `animate`, in one batch: `count` takes for each armature, with its first assigned."""
    several = [armatures] if isinstance(armatures, Object) else list(armatures)
    return _perform(Shot.of(*arguments, **options), several, count)


def keep_take(armature: Object, kept: Action, takes: Iterable[Action]) -> None:
    """Assign one take, and delete the others."""
    shot, _ = shots.recall(kept)
    assignment.show(kept, require_armature(armature))
    bpy.data.batch_remove([take for take in takes if take != kept])
    kept.use_fake_user = False
    assignment.drop_number(kept)
    if shot.settings.push_to_nla:
        assignment.push_to_nla(kept, armature, shot.frame_start)


def remake(action: Action, armature: Object | None, **changes: Any) -> Action:
    """Generate again what an action remembers, with any `changes` to its `Shot`."""
    return _perform(replace(shots.recall(action)[0], **changes), [armature], 1)[0][0]


def read_pose(armature: Object) -> KeyPose:
    """The pose that the armature shows now, keyed or not, for `poses=`."""
    bpy.context.view_layer.update()
    rig, body = orders.read_body(armature)
    return KeyPose.of(record(armature, rig, [None]), body)


def read_motion(armature: Object, action: Action | None = None) -> Motion:
    """An action, or the armature's own, through the bone map onto our skeleton."""
    animation = require_armature(armature).animation_data
    if (action := action or (animation.action if animation else None)) is None:
        raise RequestError(f'"{armature.name}" has no action.')
    return training_clips.read_action(armature, action)


def export_for_training(
    armature: Object, folder: str | PathLike[str], actions: Iterable[Action] | None = None
) -> Path:
    """Write actions, or all that fit the rig, as clips for `finetune`. Gives the captions table."""
    return training_clips.export(require_armature(armature), Path(folder), actions)


def start(placed: Sequence[Order]) -> Job:
    preferences.publish()
    requests = [request for order in placed for request in order.requests]
    return Job(requests, download=preferences.may_download())


def deliver(
    placed: Sequence[Order], armatures: Sequence[Object | None], outcomes: list[Outcome]
) -> list[list[Action]]:
    """Each armature's actions. Where there is none, the scene's is used or a mannequin added."""
    takes = batched(clips(outcomes), len(outcomes) // len(placed), strict=True)
    rigs = [(find_armature() or add_mannequin()) if each is None else each for each in armatures]
    made = orders.fulfil(list(zip(placed, rigs, map(list, takes), strict=True)))
    for order, armature, (action, *others) in zip(placed, rigs, made, strict=True):
        if order.shot.settings.push_to_nla and not others:
            assignment.push_to_nla(action, armature, order.shot.frame_start)
    return made


def _perform(shot: Shot, armatures: Sequence[Object | None], takes: int) -> list[list[Action]]:
    armatures = [find_armature() if each is None else each for each in armatures]
    if not armatures:
        raise RigError("No armature was given.")
    placed = orders.place(shot, armatures, takes)
    outcomes = start(placed).wait()
    for note in clips(outcomes)[0].notes:
        warnings.warn(note, stacklevel=3)
    return deliver(placed, armatures, outcomes)
