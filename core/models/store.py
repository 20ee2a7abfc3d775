"""Trained networks on disk: half-precision safetensors that record their own shape and format."""

import json
from collections.abc import Callable
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from ..errors import ModelError
from ..files import replacing

BUNDLED = Path(__file__).parent / "weights"
BACKBONE_FILE = "backbone.safetensors"
ADAPTER_FILE = "adapter.safetensors"
REPERTOIRE_FILE = "repertoire.safetensors"
_FORMAT = "1"
_CURE = "Restore it from a copy, or install the add-on again."


def write_tensors(path: Path, tensors: dict[str, Tensor], details: object) -> None:
    """Write whole or not at all. `details` is any JSON value."""
    with replacing(path) as partial:
        try:
            save_file(tensors, partial, {"format": _FORMAT, "details": json.dumps(details)})
        except SafetensorError as error:
            raise OSError(str(error)) from error


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict]:
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != _FORMAT:
                raise ModelError(f"{path} is not in a format that this Motion Adapter reads.")
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}, json.loads(metadata["details"])
    except (OSError, SafetensorError, ValueError, KeyError) as error:
        raise ModelError(f"{path} is missing or damaged: {error}. {_CURE}") from error


def save_network(network: nn.Module, path: Path) -> None:
    weights = {name: value.half().cpu() for name, value in network.state_dict().items()}
    write_tensors(path, weights, network.config)


def load_network[Network: nn.Module](
    build: Callable[..., Network], path: Path, device: torch.device
) -> Network:
    weights, config = read_tensors(path)
    if not all(each.isfinite().all() for each in weights.values()):
        raise ModelError(f"{path} is damaged: some weights are not numbers. {_CURE}")
    try:
        network = build(**config)
        network.load_state_dict(weights)
    except (TypeError, RuntimeError) as error:
        raise ModelError(f"{path} holds another kind of network.") from error
    return network.to(device).eval().requires_grad_(False)
