"""The resumable loop that trains any of our networks."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tqdm import tqdm

from ..models.device import mixed_precision
from ..models.store import read_tensors, save_network, write_tensors

_SECONDS_BETWEEN_CHECKPOINTS = 120
_WARM_UP_STEPS = 60
_COOL_DOWN_SHARE = 0.45


@dataclass(frozen=True)
class Task:
    """A network, its optimisers, and the loss of one random batch."""

    network: nn.Module
    optimisers: list[torch.optim.Optimizer]
    loss: Callable[[Generator], Tensor]


def fit(task: Task, steps: int, weights_file: Path) -> None:
    """Train up to step `steps`, from the checkpoint beside `weights_file` if there is one."""
    checkpoint = weights_file.with_suffix(".checkpoint")
    device = next(task.network.parameters()).device
    decay = max(1 - 50 / steps, 0.0)
    averaged = AveragedModel(task.network, multi_avg_fn=get_ema_multi_avg_fn(min(decay, 0.995)))
    networks = nn.ModuleDict({"live": task.network, "averaged": averaged})
    done = _restore(checkpoint, networks, task) if checkpoint.exists() else 0
    # Only now: restoring an optimiser replaces its groups.
    groups = [(group, group["lr"]) for each in task.optimisers for group in each.param_groups]
    saved_at, mean_loss = time.monotonic(), None
    progress = tqdm(range(done, steps), weights_file.stem, steps, initial=done, unit="step")
    for step in progress:
        torch.manual_seed(step)
        pace = min((step + 1) / _WARM_UP_STEPS, 1, (steps - step) / (_COOL_DOWN_SHARE * steps))
        for group, peak in groups:
            group["lr"] = peak * pace
        with mixed_precision(device):
            loss = task.loss(np.random.default_rng(step))
        loss.backward()
        nn.utils.clip_grad_norm_(task.network.parameters(), 1.0)
        for optimiser in task.optimisers:
            optimiser.step()
        task.network.zero_grad()
        averaged.update_parameters(task.network)
        mean_loss = 0.98 * (mean_loss or loss.item()) + 0.02 * loss.item()
        progress.set_postfix(loss=f"{mean_loss:.3f}", refresh=False)
        if step + 1 == steps or time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            save_network(averaged.module, weights_file)
            _store(checkpoint, networks, task, step + 1)
            saved_at = time.monotonic()


def _store(path: Path, networks: nn.Module, task: Task, done: int) -> None:
    tensors = dict(networks.state_dict())
    for number, optimiser in enumerate(task.optimisers):
        for parameter, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{parameter}/{name}": value for name, value in state.items()}
    write_tensors(path, tensors, {"steps": done})


def _restore(path: Path, networks: nn.Module, task: Task) -> int:
    tensors, details = read_tensors(path)
    networks.load_state_dict({name: tensors.pop(name) for name in networks.state_dict()})
    states = [optimiser.state_dict() for optimiser in task.optimisers]
    for key, value in tensors.items():
        number, parameter, name = key.split("/")
        states[int(number)]["state"].setdefault(int(parameter), {})[name] = value
    for optimiser, state in zip(task.optimisers, states, strict=True):
        optimiser.load_state_dict(state)
    return int(details["steps"])
