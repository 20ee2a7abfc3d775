"""CLIP's text tower. The only module that needs open_clip."""

from collections.abc import Sequence

import open_clip
import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from open_clip.layers import QuickGELU
from open_clip.transformer import TextTransformer
from safetensors import SafetensorError, safe_open
from torch import Tensor

from ..errors import ModelError
from .device import fast_dtype

_REPOSITORY = "timm/vit_base_patch32_clip_224.openai"
_FILE = "open_clip_model.safetensors"


def is_downloaded() -> bool:
    return isinstance(try_to_load_from_cache(_REPOSITORY, _FILE), str)


def _weights_file() -> str:
    try:
        return hf_hub_download(_REPOSITORY, _FILE, local_files_only=is_downloaded())
    except OSError as error:
        raise ModelError(
            f"CLIP (578 MB, needed once) could not be fetched from huggingface.co: {error}"
        ) from error


class ClipEncoder:
    """A `TextEncoder` on ViT-B-32-quickgelu with OpenAI's weights."""

    def __init__(self, device: torch.device) -> None:
        with torch.device("meta"):
            tower = TextTransformer(act_layer=QuickGELU, output_dim=None, output_tokens=True)
        file = _weights_file()
        try:
            with safe_open(file, "pt") as stored:
                weights = {name: stored.get_tensor(name) for name in tower.state_dict()}
        except SafetensorError as error:
            raise ModelError(f"{file} is damaged. Delete it, and it is fetched again.") from error
        tower.load_state_dict(weights, assign=True)
        tower.attn_mask = tower.build_causal_mask()
        self._tower = tower.to(device, fast_dtype(device)).eval()
        self._tokenizer = open_clip.SimpleTokenizer()
        self._device = device

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> list[Tensor]:
        tokens = self._tokenizer(list(texts))
        ends = tokens.argmax(dim=1) + 1
        # The tower is causal, so padding can be cut off, and the start token is always the same.
        _, features = self._tower(tokens[:, : ends.max()].to(self._device))
        return [row[1:end] for row, end in zip(features, ends.tolist(), strict=True)]
