"""The resumable loop that trains any of our networks, alone or under torchrun."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader
from tqdm import tqdm

from ..models.device import mixed_precision, without_emulation
from . import checkpoints, team

_SECONDS_BETWEEN_CHECKPOINTS = 120
_USUAL_WIDTH = 256
_WARM_UP_STEPS = 60
_COOL_DOWN_SHARE = 0.45
_STEPS_A_REPORT = 20
_MOST_DRAWERS = 6


@dataclass(frozen=True)
class Task:
    """A network, its optimisers, and the loss of one batch.

    `draw` makes the batch without a GPU, so that other processes can. A light task leaves it out,
    and its loss is given the generator.
    """

    network: nn.Module
    optimisers: list[Optimizer]
    loss: Callable[[Any], Tensor]
    draw: Callable[[Generator], Any] = lambda rng: rng


def muon_and_adamw(
    network: nn.Module, matrices: list[nn.Parameter], width: int, rate: float = 1
) -> list[Optimizer]:
    """Muon for these hidden matrices, and AdamW for the rest, at `rate` times the usual pace.

    A wider network needs smaller steps.
    """
    rate *= min(_USUAL_WIDTH / width, 1)
    others = [each for each in network.parameters() if all(each is not one for one in matrices)]
    return [
        torch.optim.Muon(matrices, 2e-3 * rate, 0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, 1.2e-3 * rate, (0.9, 0.98), weight_decay=0.02, fused=True),
    ]


def fit(task: Task, steps: int, checkpoint: Path, save: Callable[..., None]) -> None:
    """Train up to step `steps`, from `checkpoint` if it exists.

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

    saved_at, losses = time.monotonic(), []
    seeds = [team.own_seed(step) for step in range(done, steps)]
    progress = tqdm(
        range(done, steps), checkpoint.stem, steps, initial=done, disable=not team.leads()
    )
    for step, seed, batch in zip(progress, seeds, _batches(task, seeds, device), strict=True):
        torch.manual_seed(seed)
        pace = min((step + 1) / _WARM_UP_STEPS, 1, (steps - step) / (_COOL_DOWN_SHARE * steps))
        for group, peak in groups:
            group["lr"] = peak * pace
        with mixed_precision(device):
            loss = objective(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(task.network.parameters(), 1.0)
        with without_emulation(device):
            for optimiser in task.optimisers:
                optimiser.step()
        task.network.zero_grad()
        averaged.update_parameters(task.network)
        losses.append(loss.detach())
        # Reading a number makes the program wait for the GPU.
        if len(losses) == _STEPS_A_REPORT:
            progress.set_postfix(loss=f"{torch.stack(losses).mean():.3f}", refresh=False)
            losses.clear()
        if team.leads() and time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            keep(step + 1)
            saved_at = time.monotonic()
    # Even with no step left to do: the last run may have been killed between its two files.
    if team.leads() and steps:
        keep(max(done, steps))


def _batches(task: Task, seeds: list[int], device: torch.device) -> Iterable[Any]:
    """A GPU learns faster than one core can draw. Only a fork can share a task with others."""
    shared = device.type == "cuda" and sys.platform == "linux"
    drawers = min(len(os.sched_getaffinity(0)) - 1, _MOST_DRAWERS) if shared else 0
    return DataLoader(
        seeds,  # type: ignore[arg-type]
        batch_size=None,
        collate_fn=lambda seed: task.draw(np.random.default_rng(seed)),
        num_workers=drawers,
        multiprocessing_context="fork" if drawers else None,
        pin_memory=bool(drawers),
    )


class _Objective(nn.Module):
    """A task's loss as one forward pass, which is what distributed data parallel wraps."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.network, self._loss = task.network, task.loss

    def forward(self, batch: Any) -> Tensor:
        return self._loss(batch)
