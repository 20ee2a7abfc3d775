"""Making a retargeted figure meet the rig's own animation, its key poses, and its own start."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..motion.rotations import Y_AXIS, about, blend, signed_angle
from ..motion.signals import falloff, length
from ..motion.skeleton import SIDES, Floats, Part
from .body import Body, carry, transform
from .figure import Figure
from .pose_space import pure_rotation
from .recording import Recording

_POSE_SECONDS = 0.4
_PART_OF_KIND = dict.fromkeys(("spine1", "spine2", "spine3", "collar"), Part.TORSO) | dict.fromkeys(
    ("neck", "head"), Part.HEAD
)
_ARM_JOINTS = ("shoulder", "elbow", "wrist")


@dataclass(frozen=True)
class KeyPose:
    """[26, 3] `points` on our skeleton, and the 4x4 `moves` of the rig that it was set on.

    `build` tells that rig from others, on which the points alone are used.
    """

    points: Floats
    moves: dict[str, Floats]
    build: float

    @classmethod
    def of(cls, recording: Recording, body: Body) -> Self:
        """The recording's first frame."""
        names = body.rig.names
        moves = {name: recording.move(body, bone)[0] for bone, name in enumerate(names)}
        return cls(recording.motion(body).points[0], moves, _build(body))


def _build(body: Body) -> float:
    return float(length(body.heads[list(body.joints.values())]).sum())


def part_of(body: Body, bone: int) -> Part:
    """That of the nearest joint at or above a bone."""
    joints = {each: joint for joint, each in body.joints.items()}
    joint = next((joints[each] for each in body.rig.lineage(bone) if each in joints), "pelvis")
    side, _, kind = joint.rpartition("_")
    return Part(f"{side}_arm") if kind in _ARM_JOINTS else _PART_OF_KIND.get(kind, Part.LEGS)


def keep_parts(figure: Figure, recorded: Callable[[int], Floats], kept: Container[Part]) -> None:
    """These parts move exactly as `recorded`, so new ones hang from what the rig really does."""

    def amend(bone: int, parent: int | None, local: Floats) -> Floats:
        if part_of(figure.body, bone) not in kept:
            return local
        return (
            recorded(bone) if parent is None else np.linalg.inv(recorded(parent)) @ recorded(bone)
        )

    _amend(figure, amend)


def hit_poses(figure: Figure, poses: dict[int, KeyPose], fps: float, lap: int | None) -> None:
    """Take up what our 22 joints could not say of each pose, such as its wrists and fingers.

    `poses` are by frame. A loop repeats them every `lap` frames.
    """
    body, count = figure.body, len(figure.moves[figure.body.joints["pelvis"]])
    poses = {frame: pose for frame, pose in poses.items() if abs(pose.build - _build(body)) < 1e-3}
    if lap:
        poses = {f: pose for first, pose in poses.items() for f in range(first % lap, count, lap)}
    if not poses:
        return
    frames = sorted(poses)
    sources, weights = falloff(np.isin(np.arange(count), frames), _POSE_SECONDS * fps)
    nearest = np.searchsorted(frames, sources).clip(0, len(frames) - 1)
    stands = [_stand(figure, frame, poses[frame]) for frame in frames]

    def wanted(bone: int) -> Floats:
        moves = [poses[frame].moves[body.rig.names[bone]] for frame in frames]
        return np.array(stands) @ moves

    def amend(bone: int, parent: int | None, local: Floats) -> Floats:
        if any(body.rig.names[bone] not in pose.moves for pose in poses.values()):
            return local
        goal = wanted(bone) if parent is None else np.linalg.inv(wanted(parent)) @ wanted(bone)
        head, turn = body.heads[bone], local[:, :3, :3]
        twists = pure_rotation(goal) @ turn[frames].mT
        position, shifts = carry(local, head), carry(goal, head) - carry(local[frames], head)
        for which, share in zip(nearest, weights, strict=True):
            turn = blend(np.eye(3), twists[which], share) @ turn
            position = position + share[:, None] * shifts[which]
        return transform(turn, head, position)

    _amend(figure, amend)


def _stand(figure: Figure, frame: int, pose: KeyPose) -> Floats:
    """The turn and shift along the floor that bring a pose to where the figure is."""
    body, hips = figure.body, [f"{side}_hip" for side in SIDES]
    here = np.array([figure.position(hip)[frame] for hip in hips]) * [1, 0, 1]
    names = (body.rig.names[body.joints[hip]] for hip in hips)
    there = np.array(
        [carry(pose.moves[n], body.at(hip)) for n, hip in zip(names, hips, strict=True)]
    ) * [1, 0, 1]
    yaw = signed_angle(there[0] - there[1], here[0] - here[1], Y_AXIS)
    return transform(about(Y_AXIS, yaw), there.mean(axis=0), here.mean(axis=0))


def close_loop(figure: Figure, shown: slice) -> None:
    """Spread what planting left between the first and last frame shown over the whole lap."""
    pelvis = figure.position("pelvis")
    first, last = np.arange(len(pelvis))[shown][[0, -1]]
    travel = transform(np.eye(3), np.zeros(3), (pelvis[last] - pelvis[first]) * [1, 0, 1])
    shares = (np.arange(len(pelvis)) - first) / (last - first)
    for move in figure.moves.values():
        move += shares[:, None, None] * (travel @ move[first] - move[last])


def _amend(figure: Figure, amend: Callable[[int, int | None, Floats], Floats]) -> None:
    """Change each bone's move from its parent's. Its children go along."""
    old, new = figure.moves, dict[int, Floats]()
    for bone in sorted(old):
        parent = next((each for each in figure.body.rig.lineage(bone)[1:] if each in old), None)
        if parent is None:
            new[bone] = amend(bone, None, old[bone])
        else:
            new[bone] = new[parent] @ amend(bone, parent, np.linalg.inv(old[parent]) @ old[bone])
    figure.moves = new
