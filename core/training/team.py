"""The processes that torchrun starts to share one run. Without torchrun, the team is one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import distributed, nn

from ..errors import ModelError
from ..models.device import best_device


@contextmanager
def joined() -> Iterator[torch.device]:
    """This process's device, for as long as the team lasts."""
    device = best_device()
    if not distributed.is_available() or not distributed.is_torchelastic_launched():
        yield device
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield device
    finally:
        distributed.destroy_process_group()


def _several() -> bool:
    return distributed.is_available() and distributed.is_initialized()


def leads() -> bool:
    """Only the leader writes."""
    return not _several() or distributed.get_rank() == 0


def own_seed(step: int) -> int:
    return step * distributed.get_world_size() + distributed.get_rank() if _several() else step


def shared(network: nn.Module) -> nn.Module:
    """Gradients through this are averaged over the team."""
    return nn.parallel.DistributedDataParallel(network) if _several() else network


def agreed(step: int, device: torch.device) -> int:
    """The step that all resume from."""
    if _several():
        extremes = torch.tensor([step, -step], device=device)
        distributed.all_reduce(extremes, distributed.ReduceOp.MAX)
        if extremes.sum():
            raise ModelError("The machines see different checkpoints. Train into a shared folder.")
    return step


def wait() -> None:
    """Until all have come this far."""
    if _several():
        distributed.barrier()
