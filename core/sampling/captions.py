"""The tracks' captions as each network reads them, encoded once for a batch."""

import torch
from torch import Tensor

from ..models.bundle import Models
from ..models.text import Reading, TextBatch
from .tracks import Track


class Captions:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._words: dict[str, Tensor] = {}
        self._conditions = {"": models.plain_condition}

    def read(self, tracks: list[Track]) -> None:
        """In one go, which is quicker than one by one."""
        if not (new := sorted({track.caption for track in tracks} - self._conditions.keys())):
            return
        encoder, backbone = self._models.encoder, self._models.backbone
        words = encoder(new)
        own = words if backbone.reading is Reading.WORDS else encoder(new, backbone.reading)
        conditions = backbone.condition(TextBatch.of(own, self._models.device))
        self._words |= zip(new, words, strict=True)
        self._conditions |= zip(new, conditions, strict=True)

    def tokens(self, track: Track) -> Tensor:
        return self._words[track.caption]

    def words(self, tracks: list[Track]) -> TextBatch:
        """For the adapter."""
        self.read(tracks)
        return TextBatch.of([self.tokens(track) for track in tracks], self._models.device)

    def conditions(self, tracks: list[Track]) -> Tensor:
        """For the backbone."""
        self.read(tracks)
        return torch.stack([self._conditions[track.caption] for track in tracks])
