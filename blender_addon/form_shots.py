"""The panel's fields as a shot, and back."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..core.errors import RequestError
from ..core.motion.clip import Action
from ..core.motion.skeleton import Part
from ..core.prompt.plan import plan
from ..core.prompt.request import Request
from ..core.retarget.settings import Settings
from . import api, paths, shots
from .playback import scene_fps
from .properties import settings_of
from .shots import Shot


def chosen_armatures(scene: Scene) -> list[Object | None]:
    """None asks for a mannequin. A deleted object lives on in the field, outside the scene."""
    named = settings_of(scene).armature
    if named and scene in named.users_scene:
        return [named]
    selected = [each for each in bpy.context.view_layer.objects.selected if each.type == "ARMATURE"]
    return [*selected] if len(selected) > 1 else [api.find_armature()]


def first_frame(scene: Scene) -> int:
    base = settings_of(scene).base
    return round(base.frame_range[0]) if base else scene.frame_start


def shot_in(scene: Scene) -> Shot:
    settings, fps, first = settings_of(scene), scene_fps(scene), first_frame(scene)
    entries = settings.timeline if settings.use_timeline else ()
    for each in entries:
        if not first <= each.start <= each.end:
            raise RequestError(
                f'"{each.text}" runs from frame {each.start} to {each.end}. It must start at or '
                f"after frame {first}, and not end before it starts."
            )
    timeline = [
        Action(
            each.text,
            (each.start - first) / fps,
            (each.end + 1 - first) / fps,
            tuple(p for p in Part if p in each.parts),
        )
        for each in entries
    ]
    seconds = _seconds(scene)
    if seconds is not None:
        seconds = max([seconds, *(each.end for each in timeline)])
    poses = {(each.frame - first) / fps: each.pose for each in settings.key_poses}
    if len(poses) < len(settings.key_poses):
        raise RequestError("Two key poses are on the same frame.")
    return Shot(
        timeline if settings.use_timeline else settings.prompt,
        seconds,
        settings.seed,
        settings.compose,
        bpy.path.abspath(settings.backbone) or None,
        settings.steps or None,
        settings.loop,
        settings.path if settings.path and settings.path.users_scene else None,
        {second: shots.pose_from_text(text) for second, text in poses.items()},
        settings.base,
        first,
        settings=Settings(**settings.keying()),
    )


def fill_timeline(scene: Scene) -> None:
    """With the prompt's actions, in the time that it would have had."""
    settings, kept = settings_of(scene), _base_seconds(scene)
    start = kept if settings.base and settings.extend else 0
    span = Action(settings.prompt, start, _seconds(scene) or kept)
    _show_timeline(scene, plan(Request([span])))


def load(scene: Scene, shot: Shot) -> None:
    settings, fps = settings_of(scene), scene_fps(scene)
    for name, value in asdict(shot.settings).items():
        setattr(settings, name, value)
    settings.seed, settings.compose, settings.loop = shot.seed, shot.compose, shot.loop
    settings.backbone, settings.steps = str(shot.backbone or ""), shot.steps or 0
    settings.base, settings.takes, settings.use_timeline = shot.base, 1, False
    if shot.base:
        settings.extend = (shot.seconds or 0) - _base_seconds(scene)
    else:
        settings.seconds = Request(shot.prompt, shot.seconds).duration
    if isinstance(shot.prompt, str):
        settings.prompt = shot.prompt
    else:
        _show_timeline(scene, shot.prompt)
    settings.key_poses.clear()
    for second, pose in shot.poses.items():
        entry = settings.key_poses.add()
        entry.frame, entry.pose = first_frame(scene) + round(second * fps), shots.pose_to_text(pose)
    settings.path = None if shot.path is None else _curve_through(scene, np.array(shot.path))


def _base_seconds(scene: Scene) -> float:
    base = settings_of(scene).base
    return (round(base.frame_range[1]) + 1 - first_frame(scene)) / scene_fps(scene) if base else 0


def _seconds(scene: Scene) -> float | None:
    settings = settings_of(scene)
    if not settings.base:
        return settings.seconds
    return _base_seconds(scene) + settings.extend if settings.extend else None


def _show_timeline(scene: Scene, actions: Iterable[Action]) -> None:
    settings, fps, first = settings_of(scene), scene_fps(scene), first_frame(scene)
    settings.timeline.clear()
    for action in actions:
        entry = settings.timeline.add()
        entry.text, entry.parts = action.text, set(map(str, action.parts))
        entry.start, entry.end = (
            first + round(action.start * fps),
            first + round(action.end * fps) - 1,
        )
    settings.use_timeline, settings.timeline_index = True, 0


def _curve_through(scene: Scene, points: np.ndarray) -> Object:
    """The curve that gave these points if it is unchanged, or else a new one."""
    for curve in (each for each in scene.objects if each.type == "CURVE"):
        with suppress(RequestError):
            found = paths.ground_points(curve)
            if found.shape == points.shape and np.allclose(found, points, atol=1e-4):
                return curve
    return paths.add_curve(points, "Path")
