"""What use an action makes of the legs, judged from a rough clip of it."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from ..motion.features import HIP_HEIGHT, RATES, ROOT_VELOCITY, YAW_RATE, local_points
from ..motion.signals import length
from ..motion.skeleton import Floats, both


class Legwork(Enum):
    GOES_AHEAD = auto()
    GOES_BACK_OR_ASIDE = auto()
    TURNS = auto()
    SPRINGS = auto()
    """A foot leaves the floor, on the spot: a kick or a jump."""
    SINKS = auto()
    STANDS = auto()

    @property
    def travels(self) -> bool:
        return self in (Legwork.GOES_AHEAD, Legwork.GOES_BACK_OR_ASIDE)


@dataclass(frozen=True)
class Gait:
    """The mean radians a second to the left, and metres a second to the left and ahead."""

    legwork: Legwork = Legwork.STANDS
    rates: tuple[float, float, float] = (0, 0, 0)

    @classmethod
    def of(cls, features: Floats) -> Self:
        """Of [frames, 83] features."""
        return cls(_legwork(features), tuple(features[:, RATES].mean(axis=0).tolist()))


def _legwork(features: Floats) -> Legwork:
    travel = features[:, ROOT_VELOCITY].mean(axis=0)
    if (speed := length(travel)) > 0.4:
        return Legwork.GOES_AHEAD if travel[1] > 0.7 * speed else Legwork.GOES_BACK_OR_ASIDE
    if abs(features[:, YAW_RATE].mean()) > 0.5:
        return Legwork.TURNS
    if local_points(features)[:, both("foot"), 1].std(axis=0).max() > 0.04:
        return Legwork.SPRINGS
    return Legwork.SINKS if features[:, HIP_HEIGHT].min() < 0.78 else Legwork.STANDS
