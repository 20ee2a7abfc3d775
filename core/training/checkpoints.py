"""All that a run needs to go on, in one file that is written whole or not at all."""

from pathlib import Path

from torch import nn
from torch.optim import Optimizer

from ..errors import ModelError
from ..models.store import read_tensors, write_tensors


def store(path: Path, networks: nn.Module, optimisers: list[Optimizer], done: int) -> None:
    tensors = dict(networks.state_dict())
    for number, optimiser in enumerate(optimisers):
        for parameter, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{parameter}/{name}": value for name, value in state.items()}
    write_tensors(path, tensors, {"steps": done})


def restore(path: Path, networks: nn.Module, optimisers: list[Optimizer]) -> int:
    """The number of steps done: none, if there is no file."""
    if not path.exists():
        return 0
    tensors, details = read_tensors(path)
    try:
        networks.load_state_dict({name: tensors.pop(name) for name in networks.state_dict()})
        states = [optimiser.state_dict() for optimiser in optimisers]
        for key, value in tensors.items():
            number, parameter, name = key.split("/")
            states[int(number)]["state"].setdefault(int(parameter), {})[name] = value
    except (KeyError, ValueError, RuntimeError) as error:
        raise ModelError(
            f"{path} is from a run of another network. Train into another folder."
        ) from error
    for optimiser, state in zip(optimisers, states, strict=True):
        optimiser.load_state_dict(state)
    return int(details["steps"])
