"""A clip on a rig: the whole way from joint positions to pose channels."""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from ..errors import RigError
from ..motion.clip import Motion
from ..motion.rotations import Y_AXIS, about
from ..motion.signals import length, runs, trend
from ..motion.skeleton import SIDES, Floats, Part
from .amendments import KeyPose, close_loop, hit_poses, keep_parts, part_of
from .body import Body, carry, transform
from .controls import assign, deforming_name, skeleton_of
from .figure import Figure
from .hands import hand_shapes
from .layering import Underlay
from .legs import pose_legs
from .mapping import remembered_map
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
    has the mapped bones' poses in armature space, which hold in the `checked` frames. `size` is
    about a leg's length in the world. A layer's `spans` have each bone's stretches to key, by
    their first and last frame.
    """

    frames: int
    bases: dict[str, Floats]
    bearing: frozenset[str]
    travel: Floats | None
    expected: dict[str, Floats]
    size: float
    loops: bool
    checked: np.ndarray
    spans: dict[str, list[tuple[int, int]]] = field(default_factory=dict)


def body_of(rig: Rig, corrections: dict[str, str | None]) -> Body:
    skeleton = skeleton_of(rig)
    return Body(skeleton, remembered_map(skeleton, corrections))


def perform(
    motion: Motion,
    rig: Rig,
    body: Body,
    fps: float,
    settings: Settings,
    poses: dict[float, KeyPose] | None = None,
    under: Underlay | None = None,
) -> Performance:
    """`poses` are by the second. Over an `Underlay`, the object and root bones move as they did."""
    source, skeleton = Source(motion, fps), body.rig
    figure = _figure(motion, source, body, settings, poses or {}, under)
    root_motion = RootMotion.HIPS if under else settings.root_motion
    ground = _ground_track(figure, source, root_motion)[source.shown]
    figure.moves = {bone: move[source.shown] for bone, move in figure.moves.items()}
    travel = body.to_world @ ground @ np.linalg.inv(body.to_world)
    if root_motion in (RootMotion.IN_PLACE, RootMotion.OBJECT):
        figure.premultiply(np.linalg.inv(ground))

    to_armature = np.linalg.inv(under.recording.worlds if under else rig.world) @ body.to_world
    moves = {bone: to_armature @ move @ body.from_armature for bone, move in figure.moves.items()}
    _move_the_bones_above(body, moves, travel if root_motion is RootMotion.ROOT_BONE else None)
    shared, keyed = assign(rig, skeleton, body.joints, list(moves))
    fixed = [rig.index[skeleton.names[bone]] for bone in skeleton.lineage(body.anchor)]
    above = {b: under.recording.poses[:, b] @ np.linalg.inv(rig.rest[b]) for b in fixed if under}
    space = PoseSpace(rig, above | {bone: moves[leader] for bone, leader in shared.items()}, fixed)

    stills = _stills(rig, body, keyed, fixed, under.recording.bases if under else rig.pose[None])
    bases = stills | {bone: space.basis(bone) for bone in sorted(keyed)}
    legs = [bone for joint, bone in body.joints.items() if joint.endswith(_LEG_JOINTS)]
    bearing = {each for bone in keyed if shared[bone] in legs for each in rig.lineage(bone)}
    mapped = sorted(moves.keys() & body.joints.values())
    performance = Performance(
        frames=len(ground),
        bases={rig.names[bone]: basis for bone, basis in sorted(bases.items())},
        bearing=frozenset(rig.names[bone] for bone in bearing),
        travel=travel if root_motion is RootMotion.OBJECT else None,
        expected={
            deforming_name(rig, skeleton.names[bone]): moves[bone] @ skeleton.rest[bone]
            for bone in mapped
        },
        size=float(np.linalg.norm(body.to_world[:3, 0])),
        loops=source.loops,
        checked=np.arange(len(ground)),
    )
    if under is None:
        return performance
    # A control that the clip does not use goes with the part whose joint is nearest.
    joints = list(body.joints.values())
    nearest = {b: joints[length(skeleton.heads[joints] - rig.heads[b]).argmin()] for b in stills}
    leaders = (nearest | shared).items()
    parts = {
        bone: part_of(body, leader) for bone, leader in leaders if bone in bases.keys() - fixed
    }
    return _layered(performance, under, parts)


def _figure(
    motion: Motion,
    source: Source,
    body: Body,
    settings: Settings,
    poses: dict[float, KeyPose],
    under: Underlay | None,
) -> Figure:
    figure, fps, first = Figure(body), source.fps, source.shown.start
    frames = np.arange(len(source.times))[source.shown]
    pose_trunk(figure, source)
    pose_legs(figure, source, plant=settings.plant_feet)
    for side, chosen in zip(SIDES, (settings.left_hand, settings.right_hand), strict=True):
        pose_arm(figure, source, side, hand_shapes(motion.actions, side, chosen, source.times, fps))
    if source.loops:
        close_loop(figure, source.shown)
    by_frame = {first + min(round(at * fps), len(frames) - 1): pose for at, pose in poses.items()}
    hit_poses(figure, by_frame, fps, len(frames) - 1 if source.loops else None)
    if under:
        around = np.arange(-first, len(frames) + first)
        recorded = cache(lambda bone: under.recording.move(body, bone).take(around, 0, mode="clip"))
        keep_parts(figure, recorded, under.kept)
    return figure


def _layered(performance: Performance, under: Underlay, parts: dict[int, Part]) -> Performance:
    """Only the bones of new parts, and for each the frames in which it is new."""
    names, bases, spans = under.recording.rig.names, {}, {}
    for bone, part in sorted(parts.items()):
        if new := runs(under.shares(part) > 0):
            bases[names[bone]] = under.blended(bone, part, performance.bases[names[bone]])
            spans[names[bone]] = [(max(a - 1, 0), min(b, performance.frames - 1)) for a, b in new]
    # Where some part is old and another new, the rig plays neither clip exactly.
    shares = np.array([under.shares(part) for part in set(Part) - under.kept])
    rides = under.kept and not {Part.LEGS, Part.TORSO} <= under.kept
    checked = performance.checked[(shares == 1).all(axis=0) & (not rides)]
    return replace(performance, bases=bases, spans=spans, checked=checked)


def _ground_track(figure: Figure, source: Source, root_motion: RootMotion) -> Floats:
    """[frames, 4, 4] travel along the floor, without a stride's sway. In place, turns are kept."""
    hips = (figure.position("left_hip") + figure.position("right_hip")) / 2
    across = source.turns["pelvis"][..., 0]
    track = np.column_stack(
        [hips[:, 0], np.unwrap(np.arctan2(-across[:, 2], across[:, 0])), hips[:, 2]]
    )
    track = trend(track, 0.2 * source.fps) - (0 if source.placed else track[source.shown.start])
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


def _stills(
    rig: Rig, body: Body, keyed: set[int], fixed: list[int], seen: Floats
) -> dict[int, Floats]:
    """Posed bones that would bend the body go to rest. A face, tail or prop keeps its pose.

    `seen` is [frames, bones, 4, 4]: the poses that the rig has had.
    """
    if rig.is_rigify:
        shaping = set(rig.constraint_targets)
    else:
        limbs = [body.joints[f"{side}_{joint}"] for side in SIDES for joint in ("hip", "shoulder")]
        shaping = {bone for limb in limbs for bone in rig.family(limb)}
    for end in ("head", "left_wrist", "right_wrist"):
        if end in body.joints:
            shaping -= set(rig.family(rig.index[body.rig.names[body.joints[end]]]))
    shaping.update(*map(rig.lineage, keyed))
    posed = abs(seen - np.eye(4, dtype=seen.dtype)).max(axis=(0, 2, 3)) > 1e-5
    return {
        bone: (rig.pose[bone] if bone in fixed else np.eye(4))[None]
        for bone in shaping
        if posed[bone]
    }
