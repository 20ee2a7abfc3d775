"""What the backbone was taught: how often it met each word, and actions that it knows well."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from torch import Tensor
from torch.nn import functional as F

from .store import read_tensors, write_tensors


@dataclass(frozen=True)
class Repertoire:
    """`words` were each met in enough takes. `features` is [actions, 512], of their end tokens."""

    words: frozenset[str]
    actions: tuple[str, ...]
    features: Tensor

    def nearest(self, tokens: Tensor, count: int = 3) -> list[str]:
        """The known actions most like a text with these token features."""
        centre = self.features.mean(dim=0)
        likeness = F.cosine_similarity(self.features - centre, tokens[-1].float().cpu() - centre)
        return [self.actions[index] for index in likeness.argsort(descending=True)[:count]]

    def save(self, path: Path) -> None:
        details = {"words": sorted(self.words), "actions": self.actions}
        write_tensors(path, {"features": self.features.half()}, details)

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors, details = read_tensors(path)
        return cls(
            frozenset(details["words"]), tuple(details["actions"]), tensors["features"].float()
        )
