"""How a clip is to be put on a rig."""

from dataclasses import dataclass
from enum import StrEnum

from ..errors import RequestError


class RootMotion(StrEnum):
    """What carries the character's travel."""

    HIPS = "hips"
    ROOT_BONE = "root_bone"
    OBJECT = "object"
    IN_PLACE = "in_place"


class Hand(StrEnum):
    AUTO = "auto"
    RELAXED = "relaxed"
    FIST = "fist"
    OPEN = "open"
    GRIP = "grip"
    POINT = "point"


@dataclass(frozen=True)
class Settings:
    root_motion: RootMotion = RootMotion.HIPS
    left_hand: Hand = Hand.AUTO
    right_hand: Hand = Hand.AUTO
    plant_feet: bool = True
    dense_keys: bool = False
    push_to_nla: bool = False

    def __post_init__(self) -> None:
        for name, kind in (("root_motion", RootMotion), ("left_hand", Hand), ("right_hand", Hand)):
            try:
                object.__setattr__(self, name, kind(str(getattr(self, name)).lower()))
            except ValueError:
                raise RequestError(
                    f"{name} must be one of {', '.join(kind)}, not {getattr(self, name)!r}."
                ) from None
