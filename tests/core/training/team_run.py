"""Fits a line under torchrun. Arguments: a folder, and the step at which the leader is killed."""

import json
import os
import signal
import sys
from pathlib import Path

import torch

from motion_adapter.core.training import loop, team

folder, dies_at = Path(sys.argv[1]), int(sys.argv[2])
loop._SECONDS_BETWEEN_CHECKPOINTS = 0
network, batches = torch.nn.Linear(3, 1), []


def loss(rng):
    batches.append(x := torch.tensor(rng.normal(size=(8, 3)), dtype=torch.float32))
    if len(batches) == dies_at and team.leads():
        os.kill(os.getpid(), signal.SIGKILL)
    return (network(x) - x.sum(dim=1, keepdim=True)).square().mean()


with team.joined():
    task = loop.Task(network, [torch.optim.AdamW(network.parameters(), 0.1)], loss)
    loop.fit(task, 90, folder / "line.checkpoint", lambda _: None)
found = {"weights": network.weight[0].tolist(), "first": batches[0].tolist(), "steps": len(batches)}
(folder / f"{os.environ['RANK']}.txt").write_text(json.dumps(found))
