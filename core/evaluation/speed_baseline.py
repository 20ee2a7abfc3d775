"""MDM-50: what MDM's 50-step release does for one clip. Random weights time as real ones."""

from collections.abc import Callable

import torch
from torch import nn

_FRAMES, _FEATURES, _WIDTH, _LAYERS, _STEPS = 196, 263, 512, 8, 50


def mdm_50(device: torch.device) -> Callable[[], None]:
    """A function that runs 50 steps of two float32 passes. Text encoding is left out."""
    layer = nn.TransformerEncoderLayer(_WIDTH, 4, 1024, activation="gelu", batch_first=True)
    encoder = nn.TransformerEncoder(layer, _LAYERS)
    network = nn.Sequential(nn.Linear(_FEATURES, _WIDTH), encoder, nn.Linear(_WIDTH, _FEATURES))
    network.to(device).eval()

    @torch.inference_mode()
    def sample() -> None:
        # One more token than frames carries the text and the step.
        x = torch.randn(1, _FRAMES + 1, _FEATURES, device=device)
        for _ in range(_STEPS):
            x = torch.lerp(network(x), network(x), 2.5) + torch.randn_like(x)
        x.cpu()

    return sample
