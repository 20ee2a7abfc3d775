"""An armature, as plain data."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..motion.signals import unit
from ..motion.skeleton import Floats

MOST_BONES = 10_000

type JointMap = dict[str, int]
"""The bone whose head sits at each joint that a rig has."""


@dataclass(frozen=True)
class Rig:
    """Parents come before their children, and -1 is no parent.

    `rest` is [bones, 4, 4] in armature space, with Y along each bone, and `world` takes that space
    to Blender's, where Z is up. `pose` is each bone's present 4x4 change, in its own axes.
    """

    name: str
    names: tuple[str, ...]
    parents: tuple[int, ...]
    rest: Floats
    lengths: Floats
    world: Floats
    pose: Floats
    helpers: frozenset[int] = frozenset()
    """Bones that deform no mesh."""
    connected: frozenset[int] = frozenset()
    """Bones that cannot leave their parent's tail."""
    constraint_targets: frozenset[int] = frozenset()
    ignores_parent_turn: frozenset[int] = frozenset()
    moves_in_parent_axes: frozenset[int] = frozenset()
    turns_with: dict[int, tuple[int, float]] = field(default_factory=dict)
    """Copy Rotation constraints: the target and the influence."""
    aims_at: dict[int, int] = field(default_factory=dict)
    """Damped Track constraints."""
    reaches_for: dict[int, tuple[int, int | None]] = field(default_factory=dict)
    """IK constraints: the target and the pole."""
    is_rigify: bool = False

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: bone for bone, name in enumerate(self.names)}

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.names]
        for bone, parent in enumerate(self.parents):
            if parent >= 0:
                children[parent].append(bone)
        return children

    @cached_property
    def heads(self) -> Floats:
        """[bones, 3] at rest, in the world."""
        return np.asarray((self.world @ self.rest)[:, :3, 3])

    @cached_property
    def tails(self) -> Floats:
        return self.heads + (self.world @ self.rest)[:, :3, 1] * self.lengths[:, None]

    def nearest_axis(self, direction: Floats) -> Floats:
        """The armature's or the world's axis near a unit direction. Bodies are built along them."""
        axes = np.vstack([unit(self.world[:3, :3].T), np.eye(3)])
        cosines = axes @ direction
        best = abs(cosines).argmax()
        return axes[best] * np.sign(cosines[best]) if abs(cosines[best]) > 0.95 else direction

    def posed(self, bone: int) -> Floats:
        """The 4x4 change, in armature space, that the present pose makes to a bone."""
        change = np.eye(4)
        for each in self.lineage(bone):
            change = self.rest[each] @ self.pose[each] @ np.linalg.inv(self.rest[each]) @ change
        return change

    def lineage(self, bone: int) -> list[int]:
        """The bone, then its parent, and so on up."""
        line = []
        while bone >= 0:
            line.append(bone)
            bone = self.parents[bone]
        return line

    def family(self, bone: int) -> list[int]:
        """The bone and all below it, parents first."""
        family = [bone]
        for member in family:
            family += self.children[member]
        return family

    def path(self, top: int, bottom: int) -> list[int]:
        """From one bone down to another, or nothing if it is not below it."""
        line = self.lineage(bottom)
        return line[line.index(top) :: -1] if top in line else []

    def shared_ancestor(self, *bones: int) -> int:
        others = [set(self.lineage(bone)) for bone in bones[1:]]
        return next((b for b in self.lineage(bones[0]) if all(b in line for line in others)), -1)
