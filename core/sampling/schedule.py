"""Which of a backbone's steps find the masks, apply them, and knit the parts."""

from dataclasses import dataclass

from ..models.backbones.noise import Step


@dataclass(frozen=True)
class Recipe:
    """Masks are found at or above `find_until`, and actions are joined below `join_below`."""

    find_until: float = 0.75
    join_below: float = 0.25

    def phases(self, steps: list[Step]) -> tuple[list[Step], list[Step], list[Step]]:
        found = sum(step.level >= self.find_until for step in steps)
        joined = sum(step.level >= self.join_below for step in steps)
        return steps[:found], steps[found:joined], steps[joined:]
