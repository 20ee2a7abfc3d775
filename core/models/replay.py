"""CUDA graphs. For one clip, launching a network's kernels takes far longer than running them."""

from collections.abc import Callable

import torch
from torch import Tensor

type Pass = Callable[..., Tensor]
"""A function of tensors that neither reads their values nor leaves their device."""

_SHAPES_KEPT = 64
_MOST_NUMBERS = 1_000_000


def replayed(function: Pass, device: torch.device) -> Pass:
    return _Replayed(function) if device.type == "cuda" else function


class _Replayed:
    """Records a pass when its shapes come a second time. A large one gains nothing."""

    def __init__(self, function: Pass) -> None:
        self._function, self._pool = function, torch.cuda.graph_pool_handle()
        self._stream = torch.cuda.Stream()
        self._recordings: dict[object, Pass | None] = {}

    @torch.inference_mode()
    def __call__(self, *inputs: Tensor) -> Tensor:
        if sum(each.numel() for each in inputs) > _MOST_NUMBERS:
            return self._function(*inputs)
        key = tuple((each.shape, each.dtype) for each in inputs)
        recording = None
        if key in self._recordings:
            recording = self._recordings[key] or self._record(inputs)
        elif len(self._recordings) == _SHAPES_KEPT:
            # A pool cannot be used again once its last graph is gone.
            self._recordings, self._pool = {}, torch.cuda.graph_pool_handle()
        self._recordings[key] = recording
        return (recording or self._function)(*inputs)

    def _record(self, examples: tuple[Tensor, ...]) -> Pass:
        slots, graph = [each.clone() for each in examples], torch.cuda.CUDAGraph()
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            self._function(*slots)
        with torch.cuda.graph(graph, self._pool, self._stream, "thread_local"):
            output = self._function(*slots)

        def replay(*inputs: Tensor) -> Tensor:
            for slot, values in zip(slots, inputs, strict=True):
                slot.copy_(values)
            graph.replay()
            return output.clone()

        return replay
