"""A body's way over the ground."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .kinematics import GROUND, Kinematics, turn
from .signals import length, sample_at, smooth, trend, unit, velocity
from .skeleton import Floats

# A stride's sway and surge are quicker than this many frames; slower changes are straying.
_STRIDE = 8
_WIDEST_SWAY = 0.025


@dataclass(frozen=True)
class Course:
    """[frames] unwrapped headings, and the [frames, 3] spots on the floor under the pelvis."""

    heading: Floats
    spots: Floats

    @classmethod
    def of(cls, body: Kinematics) -> Self:
        return cls(body.heading, body.points[:, 0] * [1, 0, 1])

    def __len__(self) -> int:
        return len(self.heading)

    def __getitem__(self, frames: slice) -> Self:
        return type(self)(self.heading[frames], self.spots[frames])

    def __add__(self, later: Self) -> Self:
        heading = np.concatenate([self.heading, later.heading])
        return type(self)(heading, np.concatenate([self.spots, later.spots]))

    def rates(self) -> Floats:
        """[frames, 3] as in the features."""
        travel = turn(velocity(self.spots), -self.heading)
        return np.column_stack([velocity(self.heading), travel[:, GROUND]])

    def held_to(self, wanted: Self, freedom: Floats) -> Self:
        """On `wanted` while that lasts, with the [frames] share `freedom` of its own sway."""
        count, freedom = len(wanted), freedom[: len(wanted)]
        off = self.heading[:count] - wanted.heading
        heading = self.heading - off[-1]
        heading[:count] = wanted.heading + (off - trend(off, _STRIDE)) * freedom
        spots = self._steered(heading).spots
        off = spots[:count] - wanted.spots
        spots -= off[-1]
        spots[:count] = wanted._swayed((off - trend(off, _STRIDE)) * freedom[:, None])
        return type(self)(heading, spots)

    def closed(self, least_step: float, after: int = 0) -> Self:
        """Ending as it began to face, and where it began unless it travels `least_step` a frame.

        Frames up to `after` stay as they are.
        """
        share = ((np.arange(len(self)) - after) / (len(self) - 1 - after)).clip(0)
        turns, excess = np.divmod(self.heading[-1] - self.heading[0] + np.pi, 2 * np.pi)
        course = self._steered(self.heading - share * (excess - np.pi))
        travel = course.spots[-1] - course.spots[0]
        if after or (not turns and length(travel) > least_step * len(self)):
            return course
        return type(self)(course.heading, course.spots - share[:, None] * travel)

    def _steered(self, heading: Floats) -> Self:
        """The same steps, taken with other headings."""
        steps = turn(np.diff(self.spots, axis=0), (heading - self.heading)[:-1])
        return type(self)(
            heading, self.spots[0] + np.cumulative_sum(steps, axis=0, include_initial=True)
        )

    def _swayed(self, offsets: Floats) -> Floats:
        """Spots that run ahead or lag by the offsets along the course, but hardly leave it."""
        ahead = unit(velocity(self.spots))
        done = np.cumulative_sum(length(np.diff(self.spots, axis=0)) + 1e-9, include_initial=True)
        # A corner is already cut, and has no room to spare.
        straightness = np.exp(-length(velocity(smooth(ahead, 2))))
        offsets = offsets * straightness[:, None]
        surge = np.vecdot(offsets, ahead)
        aside = offsets - surge[:, None] * ahead
        aside *= (_WIDEST_SWAY / np.hypot(length(aside), _WIDEST_SWAY))[:, None]
        return sample_at(self.spots, np.interp(done + surge, done, np.arange(len(self)))) + aside
