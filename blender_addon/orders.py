"""From a shot to the requests for an armature, and from their clips to its actions."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields, replace
from itertools import groupby

import bpy
import numpy as np
from bpy.types import Action, Object

from ..core.errors import RequestError
from ..core.motion.clip import Motion
from ..core.motion.kinematics import GROUND
from ..core.prompt.limits import LARGEST_SEED, LONGEST_SECONDS, SHORTEST_SECONDS
from ..core.prompt.request import Brief, Request
from ..core.retarget.body import Body, carry
from ..core.retarget.layering import Underlay
from ..core.retarget.performance import body_of, perform
from ..core.retarget.recording import Recording
from ..core.retarget.rig import Rig
from . import assignment, corrections, shots
from .layer_writing import write_layer
from .playback import at_frame, curves_of, playing, record, scene_fps
from .reading import read_rig, require_armature
from .shots import Shot
from .writing import write_action


@dataclass(frozen=True)
class Order:
    """One armature's takes of a settled shot. `recording` is its base, as the rig plays it."""

    shot: Shot
    requests: list[Request]
    recording: Recording | None = None


def read_body(armature: Object) -> tuple[Rig, Body]:
    rig = read_rig(require_armature(armature))
    return rig, body_of(rig, corrections.read(armature))


def place(shot: Shot, armatures: Sequence[Object | None], takes: int) -> list[Order]:
    """Each armature gets seeds of its own. None stands for the mannequin that is yet to come."""
    shot, first = shot.settled(), Request("any", seed=shot.seed).seed
    seeds = ((first + number * takes) % (LARGEST_SEED + 1) for number in range(len(armatures)))
    return [
        _order(replace(shot, seed=s), each, takes) for s, each in zip(seeds, armatures, strict=True)
    ]


def _order(shot: Shot, armature: Object | None, takes: int) -> Order:
    plain = {each.name: getattr(shot, each.name) for each in fields(Brief)}
    plain["poses"] = {second: pose.points for second, pose in shot.poses.items()}
    if armature is None:
        if shot.base:
            raise RequestError("There is no armature to play the base action.")
        # The mannequin is our own skeleton, at the origin and facing -Y.
        path = None if shot.path is None else np.multiply(shot.path, [1, -1])
        return Order(shot, Request(**plain, path=path).takes(takes))
    assignment.require_editable(require_armature(armature))
    scene, recording = bpy.context.scene, None
    bpy.context.view_layer.update()  # A script may just have moved the armature.
    with playing(armature, shot.base), at_frame(scene, armature, shot.frame_start):
        rig, body = read_body(armature)
        if shot.base:
            frames, cycle = _base_frames(shot, armature)
            recording = record(armature, rig, shot.frame_start + np.arange(frames))
            plain |= {"base": recording.motion(body), "loop": shot.loop or cycle}
    if shot.path is not None:
        floor = np.pad(np.asarray(shot.path), [(0, 0), (0, 1)])
        plain["path"] = carry(np.linalg.inv(body.to_world), floor)[:, GROUND]
    return Order(shot, Request(**plain).takes(takes), recording)


def _base_frames(shot: Shot, armature: Object) -> tuple[int, bool]:
    """How many frames of the base to keep, and whether they are one lap of a cycle.

    A cycle, or a pose that is only held, goes on for as long as the clip is to last.
    """
    fps, (first, last) = scene_fps(bpy.context.scene), shot.base.frame_range
    frames = round(last - shot.frame_start) + 1
    curves = curves_of(shot.base, armature)
    cycles = any(modifier.type == "CYCLES" for curve in curves for modifier in curve.modifiers)
    held = frames < SHORTEST_SECONDS * fps
    if held or (cycles and (shot.seconds or not isinstance(shot.prompt, str))):
        wanted = round(Request(shot.prompt, shot.seconds).duration * fps)
        frames = wanted if held or shot.seconds else max(wanted, frames)
    if frames > LONGEST_SECONDS * fps:
        raise RequestError(f'"{shot.base.name}" is longer than {LONGEST_SECONDS:g} seconds.')
    return frames, cycles and frames == round(last - first) + 1


def fulfil(orders: Sequence[tuple[Order, Object, list[Motion]]]) -> list[list[Action]]:
    """Each armature's takes, with the first assigned. If any fails, none is left."""
    with ExitStack() as undoing:
        # Last of all, so that the bones are seen as they were.
        undoing.callback(bpy.context.view_layer.update)
        made = [_fulfil(*each, undoing) for each in orders]
        undoing.pop_all()
    return made


def _fulfil(
    order: Order, armature: Object, motions: list[Motion], undoing: ExitStack
) -> list[Action]:
    shot, scene, recording = order.shot, bpy.context.scene, order.recording
    assignment.require_editable(require_armature(armature))
    fps, start, dense = scene_fps(scene), shot.frame_start, shot.settings.dense_keys
    bpy.context.view_layer.update()
    with at_frame(scene, armature, start):
        with playing(armature, shot.base):
            rig, body = read_body(armature)
        if recording and (recording.rig.names, recording.fps) != (rig.names, fps):
            raise RequestError("The bones or the frame rate changed while the clip was made.")
        actions, performances = [], []
        for number, motion in enumerate(motions):
            under = Underlay.of(recording, motion) if recording else None
            performance = perform(motion, rig, body, fps, shot.settings, dict(shot.poses), under)
            name = shot.name or _name(motion)
            if shot.base:
                action = write_layer(
                    shot.name or f"{shot.base.name} + {name}",
                    shot.base,
                    armature,
                    performance,
                    start,
                    dense=dense,
                )
            else:
                action = write_action(name, armature, performance, start, dense=dense)
            undoing.callback(bpy.data.actions.remove, action)
            for each in motion.actions:
                action.pose_markers.new(each.text).frame = round(start + each.start * fps)
            if order.requests:
                request = order.requests[number]
                asked = replace(
                    shot, prompt=request.prompt, seed=request.seed, backbone=request.backbone
                )
                shots.remember(action, asked, motion.model)
            action.use_fake_user = len(motions) > 1
            actions.append(action)
            performances.append(performance)
        assignment.assign(actions[0], armature, performances[0], start, undoing)
    return actions


def _name(motion: Motion) -> str:
    stages = groupby(motion.actions, lambda action: action.start)
    return (
        ", then ".join(" + ".join(each.text for each in stage) for _, stage in stages) or "Motion"
    )
