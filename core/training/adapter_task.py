"""What the adapter learns: to rebuild a clip, attending to a caption where that action leads."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ..models.adapter import NODE_PARTS, Adapter
from ..motion.features import local_points
from ..motion.skeleton import JOINT_COUNT
from .batches import LENGTHS, ClipSource, blurred, splice
from .loop import Task

_FRAMES = LENGTHS[1]
_PAIRS, _PLAIN = 6, 20


def adapter_task(source: ClipSource, device: torch.device, *, as_published: bool = False) -> Task:
    """The published objective is reconstruction alone, which leaves the masks meaningless."""
    network = Adapter()
    network.text_scale.fit(source.some_tokens(), 0.01)
    network.to(device)

    def loss(rng: Generator) -> Tensor:
        pairs = [] if as_published else source.pairs(_PAIRS, _FRAMES, rng)
        plain = source.draw(_PLAIN + 2 * (_PAIRS - len(pairs)), _FRAMES, rng)
        # In a splice both halves move, so only the caption tells which of them it is about.
        clips = [clip for pair in pairs for clip in pair] + plain
        features = [splice(*pair) for pair in pairs for _ in pair] + [c.features for c in plain]
        joints = torch.from_numpy(local_points(np.stack(features))[:, :, :JOINT_COUNT]).to(device)
        text = blurred(source.texts(clips), network.text_scale.deviation)
        rebuilt, attention = network(joints + 0.02 * torch.randn_like(joints), text)
        reconstruction = 10 * (rebuilt - joints).square().mean()
        if as_published:
            return reconstruction
        share = attention.sum(dim=-1).clamp(1e-4, 1 - 1e-4)
        leads = torch.tensor(
            [[part in c.parts for part in NODE_PARTS] for c in clips], device=device
        )
        return reconstruction - torch.where(leads, share, 1 - share).log().mean()

    return Task(network, [torch.optim.AdamW(network.parameters(), 1e-3, fused=True)], loss)
