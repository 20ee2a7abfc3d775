"""Finding the backbone in a folder, as its authors or our training left it."""

from collections.abc import Callable
from pathlib import Path

import torch

from ...errors import ModelError
from ..device import fast_dtype
from ..store import BACKBONE_FILE, load_network
from . import mdm, motiondiffuse
from .flow import Flow
from .interface import Backbone

LOADERS: dict[str, Callable[[Path], Backbone]] = {
    BACKBONE_FILE: lambda folder: load_network(Flow, folder / BACKBONE_FILE, torch.device("cpu")),
    mdm.OPTIONS_FILE: mdm.Mdm.load,
    motiondiffuse.OPTIONS_FILE: motiondiffuse.MotionDiffuse.load,
}
"""By the file that marks a folder as that kind of backbone."""

_DEEPEST = 3


def find_backbone(folder: Path) -> Path:
    """The file that marks it. Archives unpack into folders of their own, so it may lie deeper."""
    if not folder.is_dir():
        raise ModelError(f"{folder} is not a folder. Name the folder that holds the backbone.")
    for depth in range(_DEEPEST):
        found = [path for name in LOADERS for path in sorted(folder.glob("*/" * depth + name))]
        if len(found) > 1:
            choices = ", ".join(str(path.relative_to(folder)) for path in found[:6])
            raise ModelError(f"{folder} holds several backbones ({choices}). Name one's folder.")
        if found:
            return found[0]
    raise ModelError(
        f"{folder} holds no backbone: it has no {mdm.OPTIONS_FILE} (MDM), "
        f"{motiondiffuse.OPTIONS_FILE} (MotionDiffuse) or {BACKBONE_FILE} (ours)."
    )


def load_backbone(marker: Path, device: torch.device) -> Backbone:
    """Ready to sample, in the fastest precision that it can stand."""
    backbone = LOADERS[marker.name](marker.parent).to(device).eval().requires_grad_(False)
    return backbone if backbone.needs_float32 else backbone.to(fast_dtype(device))
