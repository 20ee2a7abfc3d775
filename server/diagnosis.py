"""The state of the installation, as `doctor` and the panel both show it."""

from dataclasses import dataclass

from ..core.errors import MotionAdapterError
from ..core.version import VERSION
from .address import home, sampler_name
from .client import Call


@dataclass(frozen=True)
class Diagnosis:
    """`problem` says what is wrong and what to do. It is empty if clips can be made."""

    facts: dict[str, str]
    problem: str = ""


class Checkup(Call[Diagnosis]):
    """It starts the sampler and loads the models, so it also makes the next clip quick."""

    def __init__(self) -> None:
        super().__init__("status", {}, lambda found: _diagnosis(**found), download=False)

    def poll(self) -> Diagnosis | None:
        try:
            return super().poll()
        except MotionAdapterError as error:
            return _diagnosis({}, str(error))


def _diagnosis(facts: dict[str, str], problem: str) -> Diagnosis:
    log = str(home() / sampler_name(".log"))
    return Diagnosis({"Motion Adapter": VERSION, **facts, "Log": log}, problem)
