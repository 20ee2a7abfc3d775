"""CLIP's text tower. The only module that needs open_clip."""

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
from .text import Reading

_POOLED_CONTEXT = 22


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
        self._tokenizer = open_clip.SimpleTokenizer()
        self.device, self.file = device, file
        name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()
        self.hardware = f"{name}, {str(dtype or fast_dtype(device)).removeprefix('torch.')}"

    @torch.no_grad()
    def __call__(self, texts: Sequence[str], reading: Reading = Reading.WORDS) -> list[Tensor]:
        context = _POOLED_CONTEXT if reading is Reading.POOLED else None
        tokens = self._tokenizer(list(texts), context).to(self.device)
        ends = tokens.argmax(dim=1) + 1
        if reading is Reading.PADDED:
            _, features = self._tower(tokens)
            last = (ends - 1)[:, None, None].expand_as(features[:, :1])
            return list(torch.cat([features, last], dim=1))
        # The tower is causal, so padding can be cut off, and the start token is always the same.
        pooled, features = self._tower(tokens[:, : ends.max()])
        if reading is Reading.POOLED:
            return list(pooled[:, None])
        return [row[1:end] for row, end in zip(features, ends.tolist(), strict=True)]
