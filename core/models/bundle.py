"""The networks that sampling needs, loaded together."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import torch
from torch import Tensor

from .adapter import Adapter
from .backbones.folders import find_backbone, load_backbone
from .backbones.interface import Backbone
from .repertoire import Repertoire
from .store import ADAPTER_FILE, BUNDLED, REPERTOIRE_FILE, load_network
from .text import TextBatch, TextEncoder


@dataclass(frozen=True)
class Models:
    """`name` tells these weights from any others. Only our own backbones have a `repertoire`."""

    encoder: TextEncoder
    backbone: Backbone
    adapter: Adapter
    repertoire: Repertoire | None
    device: torch.device
    name: str

    @cached_property
    def plain_condition(self) -> Tensor:
        """For a body that does nothing in particular."""
        text = self.encoder(["a person moves"], self.backbone.reading)
        return self.backbone.condition(TextBatch.of(text, self.device))[0]

    @classmethod
    def load(cls, encoder: TextEncoder, device: torch.device, folder: Path = BUNDLED) -> Self:
        """The backbone in a folder, under the shipped adapter unless the folder has its own."""
        marker = find_backbone(folder)
        backbone = load_backbone(marker, device)
        own_adapter, words = marker.with_name(ADAPTER_FILE), marker.with_name(REPERTOIRE_FILE)
        adapter = load_network(
            Adapter, own_adapter if own_adapter.exists() else BUNDLED / ADAPTER_FILE, device
        )
        repertoire = Repertoire.load(words) if words.exists() else None
        digest = hashlib.sha256()
        for weights in (*backbone.parameters(), *adapter.parameters()):
            # In the coarsest precision that we run in, so that every device gives one name.
            digest.update(weights.flatten()[:256].bfloat16().float().cpu().numpy().tobytes())
        name = f"{type(backbone).__name__}-{digest.hexdigest()[:12]}"
        return cls(encoder, backbone, adapter, repertoire, device, name)
