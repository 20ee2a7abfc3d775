"""A clip on a rig: the whole way from joint positions to pose channels."""

from dataclasses import dataclass

import numpy as np

from ..errors import RigError
from ..motion.clip import Motion
from ..motion.rotations import Y_AXIS, about
from ..motion.signals import smooth
from ..motion.skeleton import SIDES, Floats
from .body import Body, carry, transform
from .controls import assign, deforming_name, skeleton_of
from .figure import Figure
from .hands import hand_shapes
from .legs import pose_legs
from .mapping import map_joints
from .pose_space import PoseSpace
from .posing import pose_arm, pose_trunk
from .rig import Rig
from .settings import RootMotion, Settings
from .source import Source

_LEG_JOINTS = ("hip", "knee", "ankle")


@dataclass(frozen=True)
class Performance:
    """What to key. Matrices are [frames, 4, 4], or [1, 4, 4] for a bone that holds still.

    `bearing` bones decide where the feet are. `travel` moves the object, in the world. `expected`
    has the mapped bones' poses in armature space, and `size` is about a leg's length in the world.
    """

    frames: int
    bases: dict[str, Floats]
    bearing: frozenset[str]
    travel: Floats | None
    expected: dict[str, Floats]
    size: float


def perform(
    motion: Motion, rig: Rig, corrections: dict[str, str | None], fps: float, settings: Settings
) -> Performance:
    skeleton = skeleton_of(rig)
    body = Body(skeleton, map_joints(skeleton, corrections))
    source = Source(motion, fps)
    figure = Figure(body)
    pose_trunk(figure, source)
    pose_legs(figure, source, plant=settings.plant_feet)
    for side, chosen in zip(SIDES, (settings.left_hand, settings.right_hand), strict=True):
        pose_arm(figure, source, side, hand_shapes(motion.actions, side, chosen, source.times, fps))

    ground = _ground_track(figure, source, settings.root_motion)
    travel = body.to_world @ ground @ np.linalg.inv(body.to_world)
    if settings.root_motion in (RootMotion.IN_PLACE, RootMotion.OBJECT):
        figure.premultiply(np.linalg.inv(ground))

    to_armature = np.linalg.inv(rig.world) @ body.to_world
    moves = {bone: to_armature @ move @ body.from_armature for bone, move in figure.moves.items()}
    _move_the_bones_above(
        body, moves, travel if settings.root_motion is RootMotion.ROOT_BONE else None
    )
    shared, keyed = assign(rig, skeleton, body.joints, list(moves))
    fixed = [rig.index[skeleton.names[bone]] for bone in skeleton.lineage(body.anchor)]
    space = PoseSpace(rig, {bone: moves[leader] for bone, leader in shared.items()}, fixed)

    bases = _stills(rig, body, keyed, fixed) | {bone: space.basis(bone) for bone in sorted(keyed)}
    legs = [bone for joint, bone in body.joints.items() if joint.endswith(_LEG_JOINTS)]
    bearing = {above for bone in keyed if shared[bone] in legs for above in rig.lineage(bone)}
    mapped = sorted(moves.keys() & body.joints.values())
    return Performance(
        frames=len(source.times),
        bases={rig.names[bone]: basis for bone, basis in sorted(bases.items())},
        bearing=frozenset(rig.names[bone] for bone in bearing),
        travel=travel if settings.root_motion is RootMotion.OBJECT else None,
        expected={
            deforming_name(rig, skeleton.names[bone]): moves[bone] @ skeleton.rest[bone]
            for bone in mapped
        },
        size=float(np.linalg.norm(body.to_world[:3, 0])),
    )


def _ground_track(figure: Figure, source: Source, root_motion: RootMotion) -> Floats:
    """[frames, 4, 4] travel along the floor, without a stride's sway. In place, turns are kept."""
    hips = (figure.position("left_hip") + figure.position("right_hip")) / 2
    across = source.turns["pelvis"][..., 0]
    track = np.column_stack(
        [hips[:, 0], np.unwrap(np.arctan2(-across[:, 2], across[:, 0])), hips[:, 2]]
    )
    margin = round(source.fps)
    extended = np.pad(track, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    track = smooth(extended, 0.2 * source.fps)[margin : margin + len(track)] - track[0]
    yaw = track[:, 1] * (root_motion is not RootMotion.IN_PLACE)
    return transform(about(Y_AXIS, yaw), np.zeros(3), track * [1, 0, 1])


def _move_the_bones_above(body: Body, moves: dict[int, Floats], travel: Floats | None) -> None:
    """Let the root bone travel, and have an ancestor carry a connected pelvis."""
    rig, pelvis = body.rig, body.joints["pelvis"]
    if travel is not None:
        root = rig.lineage(pelvis)[-1]
        if root == pelvis:
            raise RigError(
                f'"{rig.name}" has no root bone above "{rig.names[pelvis]}". '
                "Put the root motion on the hips or on the object."
            )
        moves[root] = np.linalg.inv(rig.world) @ travel @ rig.world @ rig.posed(root)
    if body.carrier != pelvis:
        head = rig.rest[pelvis, :3, 3]
        turn = moves.get(body.carrier, rig.posed(body.anchor))[..., :3, :3]
        moves[body.carrier] = transform(turn, head, carry(moves[pelvis], head))


def _stills(rig: Rig, body: Body, keyed: set[int], fixed: list[int]) -> dict[int, Floats]:
    """Posed bones that would bend the body go to rest. A face, tail or prop keeps its pose."""
    if rig.is_rigify:
        shaping = set(rig.constraint_targets)
    else:
        limbs = [body.joints[f"{side}_{joint}"] for side in SIDES for joint in ("hip", "shoulder")]
        shaping = {bone for limb in limbs for bone in rig.family(limb)}
    for end in ("head", "left_wrist", "right_wrist"):
        if end in body.joints:
            shaping -= set(rig.family(rig.index[body.rig.names[body.joints[end]]]))
    shaping.update(*map(rig.lineage, keyed))
    posed = abs(rig.pose - np.eye(4)).max(axis=(1, 2)) > 1e-5
    return {
        bone: (rig.pose[bone] if bone in fixed else np.eye(4))[None]
        for bone in shaping
        if posed[bone]
    }
