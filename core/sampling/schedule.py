"""The noise levels that sampling passes through, and its settings."""

from dataclasses import dataclass
from itertools import pairwise

type Step = tuple[float, float]
"""From one noise level to the next. 1 is pure noise."""


@dataclass(frozen=True)
class Recipe:
    """Masks are found at or above `find_until`, and actions are joined below `join_below`."""

    steps: int = 8
    shift: float = 1.9
    guidance: float = 2.5
    guide_above: float = 0.7
    find_until: float = 0.75
    join_below: float = 0.25

    def schedule(self) -> list[Step]:
        """Most steps are at high noise, where the action is decided."""
        even = [1 - step / self.steps for step in range(self.steps + 1)]
        return list(pairwise(self.shift * t / (1 + (self.shift - 1) * t) for t in even))

    def phases(self) -> tuple[list[Step], list[Step], list[Step]]:
        """The steps that find the masks, that apply them, and that knit the parts."""
        steps = self.schedule()
        found = sum(t >= self.find_until for t, _ in steps)
        joined = sum(t >= self.join_below for t, _ in steps)
        return steps[:found], steps[found:joined], steps[joined:]
