"""A BVH file of any humanoid, as a clip on our skeleton."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..errors import MotionError, RigError
from ..motion.clip import Motion
from ..motion.fitting import on_floor
from ..motion.rotations import about
from ..motion.signals import length
from ..motion.skeleton import JOINT_COUNT, Floats
from .body import Body
from .mapping import map_joints
from .recording import motion_of
from .rig import MOST_BONES, Rig


@dataclass
class _Node:
    name: str
    parent: int
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    channels: list[str] = field(default_factory=list)


def read_bvh(path: Path) -> Motion:
    """Its rest pose must be a body's, such as a T-pose. Its unit and its up axis may be any."""
    try:
        nodes, fps, values = _parse(path.read_text("utf-8-sig"))
        rig = _rig(path.name, nodes)
        body = Body(rig, map_joints(rig, {}))
        poses = _poses(nodes, values)
        to_body, from_body = body.from_armature, np.linalg.inv(body.from_armature)
        moves = {
            joint: to_body @ poses[bone] @ np.linalg.inv(rig.rest[bone]) @ from_body
            for joint, bone in body.joints.items()
        }
        points = on_floor(motion_of(body, moves, fps).points)
        return Motion(points[:, :JOINT_COUNT], fps, points[:, JOINT_COUNT:])
    except OSError as error:
        raise MotionError(f"Cannot read {path}: {error.strerror}.") from error
    except RigError as error:
        cure = "Import it into Blender, correct its bone map, and export it for training."
        raise MotionError(f"{error} {cure}") from error
    except (ValueError, IndexError, StopIteration, ZeroDivisionError, MotionError) as error:
        raise MotionError(f"{path} is damaged, or no BVH file: {error}") from error


def _parse(text: str) -> tuple[list[_Node], float, Floats]:
    lines = (line.replace("{", " { ").replace("}", " } ").split() for line in text.splitlines())
    nodes: list[_Node] = []
    open_nodes = [-1]
    for words in filter(None, lines):
        match words[0].upper():
            case "MOTION":
                break
            case "ROOT" | "JOINT" | "END":
                name = " ".join(word for word in words[1:] if word != "{")
                nodes.append(_Node("" if words[0].upper() == "END" else name, open_nodes[-1]))
                open_nodes.append(len(nodes) - 1)
            case "OFFSET":
                nodes[-1].offset = np.array(words[1:4], float).reshape(3)
            case "CHANNELS":
                nodes[-1].channels = [word.upper() for word in words[2:]]
            case "}":
                open_nodes.pop()
        if len(nodes) > MOST_BONES:
            raise ValueError(f"it has more than {MOST_BONES} joints")
    rest = [word for words in lines for word in words]
    at = next(n for n, word in enumerate(rest) if word.lower().startswith("time")) + 1
    frames, width = int(rest[at - 3]), sum(len(node.channels) for node in nodes)
    if (
        len(rest) - at - 1 != frames * width
        or not np.isfinite(np.array([n.offset for n in nodes])).all()
    ):
        raise ValueError(f"it should have {frames} frames of {width} numbers")
    return nodes, 1 / float(rest[at]), np.array(rest[at + 1 :], float).reshape(frames, width)


def _rig(name: str, nodes: list[_Node]) -> Rig:
    """An end site is a bone too, as a leaf is in many rigs."""
    rest = np.tile(np.eye(4), (len(nodes), 1, 1))
    for number, node in enumerate(nodes):
        rest[number, :3, 3] = node.offset + (rest[node.parent, :3, 3] if node.parent >= 0 else 0)
    return Rig(
        name=name,
        names=tuple(node.name or f"{nodes[node.parent].name}_end" for node in nodes),
        parents=tuple(node.parent for node in nodes),
        rest=rest,
        lengths=np.full(len(nodes), 1e-3 * length(rest[:, :3, 3]).max()),
        world=np.eye(4),
        pose=np.tile(np.eye(4), (len(nodes), 1, 1)),
    )


def _poses(nodes: list[_Node], values: Floats) -> list[Floats]:
    """[frames, 4, 4] for each node. A position channel takes the place of the offset."""
    poses: list[Floats] = []
    columns = iter(values.T)
    for node in nodes:
        local = np.tile(np.eye(4), (len(values), 1, 1))
        local[:, :3, 3] = node.offset
        for channel, column in zip(node.channels, columns, strict=False):
            axis = "XYZ".index(channel[0])
            if channel[1:] == "POSITION":
                local[:, axis, 3] = column
            elif channel[1:] == "ROTATION":
                local[:, :3, :3] = local[:, :3, :3] @ about(np.eye(3)[axis], np.radians(column))
        poses.append(poses[node.parent] @ local if node.parent >= 0 else local)
    return poses
