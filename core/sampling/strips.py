"""Strips: an action's unbroken run of tracks, which keeps a whole noisy body of its own."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..motion.signals import smooth
from ..motion.skeleton import Flags, Floats
from .canvas import Canvas, window_length
from .tracks import Track, ownership

_MARGIN = 12
_HAND_OVER = 3.3


@dataclass(frozen=True)
class Strip:
    """`count` frames of a clip from `first` on: its tracks, and margins in which to hand over.

    A `ring` is the whole of a loop.
    """

    tracks: tuple[Track, ...]
    first: int
    count: int
    ring: bool

    @property
    def lead(self) -> Track:
        return self.tracks[0]

    @property
    def identity(self) -> tuple[int, str, int, int]:
        """Strips that agree in this are denoised alike."""
        return self.lead.clip, self.lead.caption, self.first, self.count

    @cached_property
    def owned(self) -> Flags:
        """[frames, parts]."""
        return ownership(list(self.tracks), self.first, self.count)

    @cached_property
    def shares(self) -> Floats:
        """[frames, parts] masks, which ease from one owner to the next."""
        if (self.owned == self.owned[0]).all():
            return self.owned.astype(float)
        return smooth(self.owned, _HAND_OVER, wrap=self.ring)

    @cached_property
    def independence(self) -> Floats:
        """[frames, parts]: 1 where it goes its own way, and 0 where it meets the joined clip."""
        outside = ~self.owned.any(axis=1, keepdims=True) & self.owned.any(axis=0)
        meets = (self.shares > 0) | outside
        return np.where(meets, (2 * self.shares - 1).clip(0), 1)


def strips_of(tracks: list[Track], canvas: Canvas) -> list[Strip]:
    chains: list[list[Track]] = []
    latest: dict[tuple[int, str, bool], list[Track]] = {}
    for track in sorted(tracks, key=lambda track: (track.clip, track.start)):
        chain = latest.get(key := (track.clip, track.caption, track.kept))
        if chain and (track.kept or track.start == chain[-1].end) and _goes_on(chain[-1], track):
            chain.append(track)
        else:
            chains.append(chain := [track])
            latest[key] = chain
    return [_strip(chain, canvas) for chain in chains]


def _goes_on(before: Track, track: Track) -> bool:
    """A second "jumps" after the first is a new jump."""
    return before.actions == track.actions


def _strip(chain: list[Track], canvas: Canvas) -> Strip:
    request, size = canvas.requests[chain[0].clip], canvas.sizes[chain[0].clip]
    # The last track runs to the canvas's end, whether that is padded or a ring.
    tracks = tuple(replace(t, end=size) if t.end >= request.frames else t for t in chain)
    start, end = tracks[0].start, tracks[-1].end
    if request.loop and start == 0 and end == size:
        return Strip(tracks, 0, size, ring=True)
    if request.loop:
        return Strip(tracks, start - _MARGIN, window_length(end - start + 2 * _MARGIN), ring=False)
    first = max(start - _MARGIN, 0)
    count = min(window_length(end + _MARGIN - first), size)
    return Strip(tracks, min(first, size - count), count, ring=False)
