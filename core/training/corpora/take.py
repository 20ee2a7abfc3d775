"""A recording and its captions."""

from dataclasses import dataclass

from ...motion.skeleton import Floats


@dataclass(frozen=True)
class Caption:
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Take:
    """One recording. `points` is [frames, 26, 3] in metres, at 20 fps."""

    name: str
    split: str
    title: str
    points: Floats
    captions: tuple[Caption, ...]
    off_floor: bool = False
    glitch_frames: tuple[int, ...] = ()

    def words_at(self, start: int, end: int) -> str:
        """The title and every caption that touches these frames, in lower case."""
        touching = (each.text for each in self.captions if each.start < end and start < each.end)
        return " | ".join([self.title, *touching]).lower()
