"""Keying only some parts and frames of a clip, over what a rig already does."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..motion.clip import Motion
from ..motion.signals import inside, meeting
from ..motion.skeleton import Flags, Floats, Part
from .recording import Recording

# The clip already meets the old animation. This takes up the error of the way there and back.
_SEAM_SECONDS = 0.2


@dataclass(frozen=True)
class Underlay:
    """The old animation, held after its end, and [frames, parts] flags of what is `new`."""

    recording: Recording
    new: Flags

    @classmethod
    def of(cls, recording: Recording, motion: Motion) -> Self:
        frames = np.arange(len(motion.joints))
        new = np.zeros((len(frames), len(Part)), bool)
        for action in motion.actions:
            span = slice(round(action.start * motion.fps), round(action.end * motion.fps))
            new[span] |= [part in action.parts for part in Part]
        new[len(recording) :] = True
        held = frames.clip(max=len(recording) - 1)
        arrays = {name: getattr(recording, name)[held] for name in ("worlds", "poses", "bases")}
        return cls(replace(recording, **arrays), new)

    @property
    def kept(self) -> set[Part]:
        return {part for part, new in zip(Part, self.new.T, strict=True) if not new.any()}

    def shares(self, part: Part) -> Floats:
        """[frames] from 0 where a part is as it was, to 1 where it is new."""
        return inside(self.new[:, list(Part).index(part)], _SEAM_SECONDS * self.recording.fps)

    def blended(self, bone: int, part: Part, bases: Floats) -> Floats:
        old, kept = self.recording.bases[:, bone], ~self.new[:, list(Part).index(part)]
        reach = _SEAM_SECONDS * self.recording.fps
        return meeting(np.broadcast_to(bases, old.shape), old, kept, reach)
