"""Tracks: stretches of a clip in which some parts are denoised under one caption."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..motion.clip import Action
from ..motion.skeleton import ARMS, FPS, Flags, Part
from ..prompt.sides import names_side
from ..prompt.splitter import caption
from .legwork import Gait, Legwork


@dataclass(frozen=True)
class Track:
    """Frames `start` to `end` of clip number `clip`. `actions` count into that clip's plan.

    The user chose the parts of a `fixed` track. A `kept` one plays the base clip.
    """

    clip: int
    actions: tuple[int, ...]
    caption: str
    start: int
    end: int
    parts: frozenset[Part] = frozenset(Part)
    gait: Gait = Gait()  # noqa: RUF009
    fixed: bool = False
    kept: bool = False

    @classmethod
    def solo(cls, clip: int, number: int, action: Action) -> Self:
        parts = frozenset(action.parts or Part)
        words = with_hand(caption(action.text), parts)
        span = round(action.start * FPS), round(action.end * FPS)
        return cls(clip, (number,), words, *span, parts, fixed=bool(action.parts))

    @property
    def legwork(self) -> Legwork:
        return self.gait.legwork


def with_hand(words: str, parts: frozenset[Part]) -> str:
    """A caption for an action that has been given one arm, and does not say which."""
    if len(parts & ARMS) != 1 or Part.LEGS in parts or names_side(words):
        return words
    return f"{words} with the {'left' if Part.LEFT_ARM in parts else 'right'} hand"


def ownership(tracks: list[Track], first: int, count: int) -> Flags:
    """[count, parts] flags of what these tracks own, from frame `first` on."""
    owned = np.zeros((count, len(Part)), bool)
    for track in tracks:
        span = slice(max(track.start - first, 0), max(track.end - first, 0))
        owned[span] |= [part in track.parts for part in Part]
    return owned
