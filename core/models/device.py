"""Where the networks run, and in what precision."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ..errors import ModelError


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def chosen_device(name: str) -> torch.device:
    """By the name in the preferences."""
    present = {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.mps.is_available()}
    if name != "auto" and not present.get(name):
        raise ModelError(
            f"This torch cannot use the device {name}. Set Device to Automatic in the preferences."
        )
    return best_device() if name == "auto" else torch.device(name)


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_dtype(device) != torch.float32)


def without_emulation(device: torch.device) -> AbstractContextManager[object]:
    """Muon always asks for bfloat16, which is some fifty times slower where it is emulated."""
    return _Widening() if fast_dtype(device) == torch.float32 else nullcontext()


class _Widening(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if kwargs and kwargs.get("dtype") == torch.bfloat16:
            kwargs = kwargs | {"dtype": torch.float32}
        return func(*args, **kwargs or {})


def add_rows(sums: Tensor, index: Tensor, rows: Tensor) -> Tensor:
    """In place, by whichever operation adds in a fixed order on this device."""
    if sums.is_cuda:
        return sums.index_put_((index,), rows, accumulate=True)
    return sums.index_add_(0, index, rows)
