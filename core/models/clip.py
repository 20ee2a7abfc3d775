"""CLIP's text tower. The only module that needs open_clip."""

import math
from collections.abc import Sequence

import open_clip
import torch
from open_clip.layers import QuickGELU
from open_clip.transformer import TextTransformer
from safetensors import SafetensorError, safe_open
from torch import Tensor

from ..errors import ModelError
from .clip_file import fetched
from .device import fast_dtype
from .replay import replayed
from .text import Reading

_POOLED_CONTEXT = 22
# Few shapes need few CUDA graphs.
_TOKENS_A_SHAPE = 16


class ClipEncoder:
    """A `TextEncoder` on ViT-B-32-quickgelu with OpenAI's weights."""

    def __init__(
        self, device: torch.device, dtype: torch.dtype | None = None, folder: str = ""
    ) -> None:
        with torch.device("meta"):
            tower = TextTransformer(act_layer=QuickGELU, output_tokens=True)
        file = fetched(folder)
        try:
            with safe_open(file, "pt") as stored:
                weights = {name: stored.get_tensor(name) for name in tower.state_dict()}
        except SafetensorError as error:
            raise ModelError(f"{file} is damaged. Delete it, and it is fetched again.") from error
        tower.load_state_dict(weights, assign=True)
        tower.attn_mask = tower.build_causal_mask()
        self._tower = tower.to(device, dtype or fast_dtype(device)).eval()
        self._read = replayed(self._read_once, device)
        self._tokenizer = open_clip.SimpleTokenizer()
        self.device, self.file = device, file
        name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()
        self.hardware = f"{name}, {str(dtype or fast_dtype(device)).removeprefix('torch.')}"

    @torch.no_grad()
    def __call__(self, texts: Sequence[str], reading: Reading = Reading.WORDS) -> list[Tensor]:
        context = _POOLED_CONTEXT if reading is Reading.POOLED else None
        tokens = self._tokenizer(list(texts), context)
        ends, tokens = tokens.argmax(dim=1) + 1, tokens.to(self.device)
        if reading is Reading.PADDED:
            features = self._read(tokens)[:, :-1]
            last = (ends - 1).to(self.device)[:, None, None].expand_as(features[:, :1])
            return list(torch.cat([features, last], dim=1))
        # The tower is causal, so padding can be cut off, and the start token is always the same.
        step = _TOKENS_A_SHAPE if self.device.type == "cuda" else 1
        rows = self._read(tokens[:, : step * math.ceil(ends.max() / step)])
        if reading is Reading.POOLED:
            return list(rows[:, -1:])
        return [row[1:end] for row, end in zip(rows, ends.tolist(), strict=True)]

    def _read_once(self, tokens: Tensor) -> Tensor:
        """Each token's features, and then the pooled ones."""
        pooled, features = self._tower(tokens)
        return torch.cat([features, pooled[:, None]], dim=1)
