"""Token features of texts, however they were obtained."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

TEXT_WIDTH = 512

type TextEncoder = Callable[[Sequence[str]], list[Tensor]]
"""Gives each text's [tokens, 512] features, from its first word to its end token."""


@dataclass(frozen=True)
class TextBatch:
    """[texts, tokens, 512] padded features, and [texts, tokens] flags of the real ones."""

    tokens: Tensor
    valid: Tensor

    @classmethod
    def of(cls, texts: list[Tensor], device: torch.device) -> Self:
        tokens = nn.utils.rnn.pad_sequence(texts, batch_first=True).to(device, torch.float32)
        counts = torch.tensor([len(text) for text in texts], device=device)
        return cls(tokens, torch.arange(tokens.shape[1], device=device) < counts[:, None])
