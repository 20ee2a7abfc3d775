"""What MDM and MotionDiffuse share: their layers, and the way that their files are read."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...errors import ModelError
from ...files import replacing
from ...motion import humanml3d
from ...motion.skeleton import Floats
from .interface import Backbone

FEED_FORWARD = 1024
STRIDED_STEPS = 50


class PublishedBackbone(Backbone):
    """A DDPM on HumanML3D's features. Its layers have the names that its authors' files use."""

    space = humanml3d.SPACE

    def __init__(self, betas: Floats) -> None:
        super().__init__()
        self.betas = betas

    def amplitudes(self, t: Tensor) -> tuple[Tensor, Tensor]:
        """[clips, 1, 1] weights of the clean clip and of the noise, in a sample at time `t`."""
        kept = torch.from_numpy(np.cumprod(1 - self.betas))[t.long().cpu(), None, None]
        return kept.sqrt().float().to(t.device), (1 - kept).sqrt().float().to(t.device)

    def read_statistics(self, mean: Path, deviation: Path, cure: str) -> None:
        for path, target in ((mean, self.scale.mean), (deviation, self.scale.deviation)):
            if not path.is_file():
                raise ModelError(f"{path} is missing. {cure}")
            try:
                values = np.load(path, allow_pickle=False).astype(np.float32)
            except (OSError, ValueError, EOFError, AttributeError) as error:
                raise ModelError(f"{path} is damaged. {cure}") from error
            if values.shape != target.shape:
                raise ModelError(
                    f"{path} has {values.size} numbers, not HumanML3D's {len(target)}. {cure}"
                )
            if not np.isfinite(values).all() or (path == deviation and values.min() <= 0):
                raise ModelError(f"{path} holds numbers that cannot be statistics. {cure}")
            target.copy_(torch.from_numpy(values))

    def write_statistics(self, mean: Path, deviation: Path) -> None:
        for path, values in ((mean, self.scale.mean), (deviation, self.scale.deviation)):
            with replacing(path) as partial:
                np.save(partial, values.cpu().numpy())

    def weights(self) -> dict[str, Tensor]:
        named = self.state_dict().items()
        return {name: value.cpu() for name, value in named if not name.startswith("scale.")}

    def take_weights(self, stored: Any, path: Path, options: str) -> None:
        """Whatever else `stored` has, such as CLIP or a table of sines, is passed over."""
        for name, wanted in self.weights().items():
            found = stored.get(name) if isinstance(stored, dict) else None
            if not isinstance(found, Tensor) or found.shape != wanted.shape:
                raise ModelError(
                    f"{path} does not hold the network that {options} describes: {name} is missing "
                    "or has another size. Take both files from one download."
                )
            if not found.isfinite().all():
                raise ModelError(f"{path} is damaged: {name} is not finite. Download it again.")
        self.load_state_dict({name: stored[name] for name in self.weights()}, strict=False)


def read_checkpoint(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise ModelError(f"{path} is missing. Unpack the whole download into that folder.")
    try:
        return dict(torch.load(path, "cpu", weights_only=True))
    # A damaged archive fails in any of the unpickler's many ways.
    except Exception as error:
        raise ModelError(
            f"{path} is damaged, or holds more than weights and is unsafe to open. "
            "Download it again from its authors."
        ) from error


def write_checkpoint(path: Path, content: dict[str, Any]) -> None:
    torch.save(content, stored := io.BytesIO())
    with replacing(path) as partial:
        partial.write_bytes(stored.getbuffer())


def described[Network](path: Path, build: Callable[[str], Network]) -> Network:
    """The network that `build` makes of an options file's text."""
    try:
        return build(path.read_text("utf-8-sig"))
    except (OSError, ValueError, TypeError, KeyError, AssertionError, RuntimeError) as error:
        raise ModelError(f"{path} is damaged ({error}). Download it again.") from error


def encoder(width: int, heads: int, feed_forward: int, layers: int) -> nn.TransformerEncoder:
    layer = nn.TransformerEncoderLayer(width, heads, feed_forward, 0, "gelu", batch_first=True)
    return nn.TransformerEncoder(layer, layers, enable_nested_tensor=False)


def phases(positions: Tensor, width: int) -> Tensor:
    """[positions, width / 2] angles of the usual sinusoidal embedding."""
    steps = torch.arange(width // 2, device=positions.device)
    return positions[:, None] * torch.exp(-np.log(10000) * steps / (width // 2))
