"""Token features of texts, however they were obtained."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple, Protocol, Self

import torch
from torch import Tensor, nn

TEXT_WIDTH = 512


class Reading(StrEnum):
    """What a network takes from CLIP."""

    WORDS = "words"
    """From the first word to the end token."""
    POOLED = "pooled"
    """One row: the projected end token, after 20 tokens at most."""
    PADDED = "padded"
    """All 77 positions, and then a row that holds the index of the end token."""


class TextEncoder(Protocol):
    def __call__(self, texts: Sequence[str], reading: Reading = Reading.WORDS) -> list[Tensor]:
        """Each text's [rows, 512] features."""


class TextBatch(NamedTuple):
    """[texts, tokens, 512] padded features, and [texts, tokens] flags of the real ones."""

    tokens: Tensor
    valid: Tensor

    @classmethod
    def of(
        cls, texts: list[Tensor], device: torch.device, dtype: torch.dtype = torch.float32
    ) -> Self:
        tokens = nn.utils.rnn.pad_sequence(texts, batch_first=True).to(device, dtype)
        counts = torch.tensor([len(text) for text in texts], device=device)
        return cls(tokens, torch.arange(tokens.shape[1], device=device) < counts[:, None])
