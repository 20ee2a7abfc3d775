"""The networks that sampling needs, loaded together."""

import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch

from .adapter import Adapter
from .backbone import Backbone
from .device import fast_dtype
from .repertoire import Repertoire
from .standardiser import Standardiser
from .store import ADAPTER_FILE, BACKBONE_FILE, BUNDLED, REPERTOIRE_FILE, load_network
from .text import TextEncoder


@dataclass(frozen=True)
class Models:
    encoder: TextEncoder
    backbone: Backbone
    scale: Standardiser
    adapter: Adapter
    repertoire: Repertoire
    device: torch.device

    @classmethod
    def load(cls, encoder: TextEncoder, device: torch.device, folder: Path = BUNDLED) -> Self:
        backbone = load_network(Backbone, folder / BACKBONE_FILE, device)
        # Rounded to bfloat16, the statistics would move joints by millimetres.
        scale = copy.deepcopy(backbone.scale)
        adapter = load_network(Adapter, folder / ADAPTER_FILE, device)
        repertoire = Repertoire.load(folder / REPERTOIRE_FILE)
        return cls(encoder, backbone.to(fast_dtype(device)), scale, adapter, repertoire, device)
