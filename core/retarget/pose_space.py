"""From moves in armature space to the values in Blender's pose channels.

With X a bone's move and R its rest matrix, Blender poses it at X R = X_parent R B, where B is what
its channels hold. So B = R⁻¹ X_parent⁻¹ X R.
"""

import numpy as np

from ..motion.rotations import blend, frame, swing
from ..motion.skeleton import Floats
from .body import carry, transform
from .rig import Rig


class PoseSpace:
    """Bones without a move are at rest under their parents, but `fixed` ones keep their pose."""

    def __init__(self, rig: Rig, moves: dict[int, Floats], fixed: list[int]) -> None:
        self._rig, self._moves, self._fixed = rig, {-1: np.eye(4)} | moves, set(fixed)
        self._unrest = np.linalg.inv(rig.rest)

    def basis(self, bone: int) -> Floats:
        """[frames, 4, 4] B for a bone that has a move."""
        rig, parent = self._rig, self._rig.parents[bone]
        posed = self.move(bone) @ rig.rest[bone]
        basis = self._unrest[bone] @ np.linalg.inv(self.move(parent)) @ posed
        if bone in rig.ignores_parent_turn:
            basis[:, :3, :3] = self._unrest[bone, :3, :3] @ posed[:, :3, :3]
        if bone in rig.moves_in_parent_axes:
            axes = rig.rest[parent, :3, :3] if parent >= 0 else np.eye(3)
            basis[:, :3, 3] = basis[:, :3, 3] @ (axes.T @ rig.rest[bone, :3, :3]).T
        return np.asarray(basis)

    def move(self, bone: int) -> Floats:
        for each in reversed(self._rig.lineage(bone) if bone not in self._moves else []):
            if each not in self._moves:
                self._follow(each)
        return self._moves[bone]

    def _follow(self, bone: int) -> None:
        rig, rest = self._rig, self._rig.rest[bone]
        move = self._moves[rig.parents[bone]]
        if bone in self._fixed:
            move = move @ rest @ rig.pose[bone] @ self._unrest[bone]
        self._moves[bone] = move  # Stored first, so that constraints in a cycle come to an end.
        if bone in rig.ignores_parent_turn or bone in rig.turns_with or bone in rig.aims_at:
            head = carry(move, rest[:3, 3])
            scale = np.linalg.norm(move[..., :3, :1], axis=-2, keepdims=True)
            turn = np.eye(3) if bone in rig.ignores_parent_turn else pure_rotation(move)
            if bone in rig.turns_with:
                target, influence = rig.turns_with[bone]
                wanted = pure_rotation(self.move(target) @ rig.rest[target] @ self._unrest[bone])
                turn = blend(turn, wanted, influence)
            if bone in rig.aims_at:
                target = rig.aims_at[bone]
                turn = (
                    swing(
                        turn @ rest[:3, 1], carry(self.move(target), rig.rest[target, :3, 3]) - head
                    )
                    @ turn
                )
            self._moves[bone] = transform(turn * scale, rest[:3, 3], head)


def pure_rotation(matrices: Floats) -> Floats:
    """The rotation in [..., 4, 4], keeping Y, which runs along a bone."""
    return frame(matrices[..., :3, 1], matrices[..., :3, 2])[..., [2, 0, 1]]
