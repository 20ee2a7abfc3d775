"""What a user asks for. Every interface builds this one type, and its limits are checked here."""

from dataclasses import dataclass
from numbers import Integral, Real

from ..errors import RequestError
from ..motion.skeleton import FPS

SHORTEST_SECONDS, LONGEST_SECONDS = 0.5, 120.0
LONGEST_PROMPT = 1000
LARGEST_SEED = 2**31 - 1


@dataclass(frozen=True)
class Request:
    """With `compose` off, the backbone gets the whole prompt and the adapter is not used."""

    prompt: str
    seconds: float = 5.0
    seed: int = 0
    compose: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.prompt, str):
            raise RequestError(f"The prompt must be text, not {type(self.prompt).__name__}.")
        if len(self.prompt) > LONGEST_PROMPT:
            raise RequestError(f"The prompt is longer than {LONGEST_PROMPT} characters.")
        if not any(map(str.isalpha, self.prompt)):
            raise RequestError(
                'The prompt is empty. Describe an action, like "waves while walking".'
            )
        if not _within(self.seconds, Real, SHORTEST_SECONDS, LONGEST_SECONDS):
            raise RequestError(
                f"The length must be from {SHORTEST_SECONDS:g} to {LONGEST_SECONDS:g} seconds, "
                f"not {self.seconds!r}."
            )
        if not _within(self.seed, Integral, 0, LARGEST_SEED):
            raise RequestError(
                f"The seed must be a whole number from 0 to {LARGEST_SEED}, not {self.seed!r}."
            )
        if self.compose not in (True, False):
            raise RequestError(f"compose must be True or False, not {self.compose!r}.")
        # NumPy's numbers are welcome, but JSON takes only Python's.
        for name, plain in (("seconds", float), ("seed", int), ("compose", bool)):
            object.__setattr__(self, name, plain(getattr(self, name)))

    @property
    def frames(self) -> int:
        return round(self.seconds * FPS)


def _within(value: float, kind: type, low: float, high: float) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool) and low <= value <= high
