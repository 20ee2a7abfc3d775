"""A body in motion: how each of its bones has moved from rest, frame by frame."""

import numpy as np

from ..motion.skeleton import Floats
from .body import Body, carry, transform


class Figure:
    """`moves` has [frames, 4, 4] rigid moves in body space. Other bones go with their parents."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.moves: dict[int, Floats] = {}

    def put(self, bone: int, rotation: Floats, position: Floats) -> None:
        self.moves[bone] = transform(rotation, self.body.heads[bone], position)

    def turn(self, bone: int, rotation: Floats, hangs_from: int) -> None:
        """Give a bone its rotation from rest, where its parents have carried it.

        A bone that the rig does not parent to `hangs_from` is made to follow it all the same.
        """
        above = self.body.rig.lineage(bone)[1:]
        parent = (
            next(each for each in above if each in self.moves)
            if hangs_from in above
            else hangs_from
        )
        self.put(bone, rotation, carry(self.moves[parent], self.body.heads[bone]))

    def position(self, joint: str) -> Floats:
        return carry(self.moves[self.body.joints[joint]], self.body.at(joint))

    def rotation(self, joint: str) -> Floats:
        return self.moves[self.body.joints[joint]][:, :3, :3]

    def shift(self, offsets: Floats) -> None:
        for move in self.moves.values():
            move[:, :3, 3] += offsets

    def premultiply(self, matrices: Floats) -> None:
        self.moves = {bone: np.asarray(matrices @ move) for bone, move in self.moves.items()}
