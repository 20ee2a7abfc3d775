"""The resumable loop that trains any of our networks, alone or under torchrun."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tqdm import tqdm

from ..models.device import mixed_precision
from . import checkpoints, team

_SECONDS_BETWEEN_CHECKPOINTS = 120
_WARM_UP_STEPS = 60
_COOL_DOWN_SHARE = 0.45


@dataclass(frozen=True)
class Task:
    """A network, its optimisers, and the loss of one random batch."""

    network: nn.Module
    optimisers: list[Optimizer]
    loss: Callable[[Generator], Tensor]


def muon_and_adamw(network: nn.Module, matrices: list[nn.Parameter]) -> list[Optimizer]:
    """Muon for these hidden matrices, and AdamW for the rest."""
    others = [each for each in network.parameters() if all(each is not one for one in matrices)]
    return [
        torch.optim.Muon(matrices, 2e-3, 0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, 1.2e-3, (0.9, 0.98), weight_decay=0.02, fused=True),
    ]


def fit(
    task: Task, steps: int, checkpoint: Path, save: Callable[..., None], rate: float = 1
) -> None:
    """Train up to step `steps`, from `checkpoint` if it exists, at `rate` times the usual pace.

    `save` is given the averaged network at every checkpoint.
    """
    device = next(task.network.parameters()).device
    decay = max(1 - 50 / max(steps, 1), 0.0)
    averaged = AveragedModel(task.network, multi_avg_fn=get_ema_multi_avg_fn(min(decay, 0.995)))
    networks = nn.ModuleDict({"live": task.network, "averaged": averaged})
    done = team.agreed(checkpoints.restore(checkpoint, networks, task.optimisers), device)
    objective = team.shared(_Objective(task))
    # Only now: restoring an optimiser replaces its groups.
    groups = [(group, group["lr"]) for each in task.optimisers for group in each.param_groups]

    def keep(reached: int) -> None:
        checkpoints.store(checkpoint, networks, task.optimisers, reached)
        save(averaged.module)

    saved_at, mean_loss = time.monotonic(), None
    progress = tqdm(
        range(done, steps), checkpoint.stem, steps, initial=done, disable=not team.leads()
    )
    for step in progress:
        seed = team.own_seed(step)
        torch.manual_seed(seed)
        pace = min((step + 1) / _WARM_UP_STEPS, 1, (steps - step) / (_COOL_DOWN_SHARE * steps))
        for group, peak in groups:
            group["lr"] = peak * pace * rate
        with mixed_precision(device):
            loss = objective(seed)
        loss.backward()
        nn.utils.clip_grad_norm_(task.network.parameters(), 1.0)
        for optimiser in task.optimisers:
            optimiser.step()
        task.network.zero_grad()
        averaged.update_parameters(task.network)
        mean_loss = 0.98 * (mean_loss or loss.item()) + 0.02 * loss.item()
        progress.set_postfix(loss=f"{mean_loss:.3f}", refresh=False)
        if team.leads() and time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            keep(step + 1)
            saved_at = time.monotonic()
    # Even with no step left to do: the last run may have been killed between its two files.
    if team.leads() and steps:
        keep(max(done, steps))


class _Objective(nn.Module):
    """A task's loss as one forward pass, which is what distributed data parallel wraps."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.network, self._loss = task.network, task.loss

    def forward(self, seed: int) -> Tensor:
        return self._loss(np.random.default_rng(seed))
