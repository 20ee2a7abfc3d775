"""MDM (Tevet et al. 2022): the transformer-encoder releases, of 1000 and of 50 steps."""

import json
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from ...errors import ModelError
from ...files import replacing
from ...motion.humanml3d import FEATURE_COUNT
from ..text import TEXT_WIDTH, Reading, TextBatch
from . import published
from .noise import Step, ancestral_steps, cosine_betas, linear_betas

OPTIONS_FILE = "args.json"
_HEADS, _GUIDANCE, _TABLE_ROWS = 4, 2.5, 5000
_BETAS = {"cosine": cosine_betas, "linear": linear_betas}
_REQUIRED = {
    "dataset": "humanml",
    "arch": "trans_enc",
    "text_encoder_type": "clip",
    "unconstrained": False,
    "context_len": 0,
}
_DEFAULTS: dict[str, Any] = _REQUIRED | {
    "latent_dim": 512,
    "layers": 8,
    "diffusion_steps": 1000,
    "noise_schedule": "cosine",
    "sigma_small": True,
    "cond_mask_prob": 0.1,
    "use_ema": False,
}


class Mdm(published.PublishedBackbone):
    """`options` are those of its args.json."""

    reading = Reading.POOLED

    def __init__(self, **options: Any) -> None:
        options = _DEFAULTS | options
        super().__init__(_BETAS[options["noise_schedule"]](options["diffusion_steps"]))
        self.options, width = options, options["latent_dim"]
        time = nn.Sequential(nn.Linear(width, width), nn.SiLU(), nn.Linear(width, width))
        self.input_process = nn.ModuleDict({"poseEmbedding": nn.Linear(FEATURE_COUNT, width)})
        self.embed_timestep = nn.ModuleDict({"time_embed": time})
        self.embed_text = nn.Linear(TEXT_WIDTH, width)
        self.seqTransEncoder = published.encoder(
            width, _HEADS, published.FEED_FORWARD, options["layers"]
        )
        self.output_process = nn.ModuleDict({"poseFinal": nn.Linear(width, FEATURE_COUNT)})

    def schedule(self, steps: int | None) -> list[Step]:
        return ancestral_steps(
            self.betas,
            steps or min(published.STRIDED_STEPS, len(self.betas)),
            _GUIDANCE if self.options["cond_mask_prob"] else 1,
            small_variance=self.options["sigma_small"],
        )

    def condition(self, text: TextBatch) -> Tensor:
        return self.embed_text(text.tokens[:, 0].to(self.embed_text.weight.dtype))

    def no_condition(self) -> Tensor:
        return self.embed_text.bias

    def forward(self, noisy: Tensor, t: Tensor, text: Tensor, frames: Tensor) -> Tensor:
        dtype = self.embed_text.weight.dtype
        first = self.embed_timestep["time_embed"](self._table(t).to(dtype)) + text
        x = torch.cat([first[:, None], self.input_process["poseEmbedding"](noisy.to(dtype))], dim=1)
        position = torch.arange(x.shape[1], device=x.device)
        padding = position > frames[:, None]
        x = self.seqTransEncoder(
            x + self._table(position).to(dtype),
            src_key_padding_mask=padding if padding.any() else None,
        )
        return self.output_process["poseFinal"](x[:, 1:]).float()

    def _table(self, rows: Tensor) -> Tensor:
        angles = published.phases(rows, self.embed_text.out_features)
        return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """With several checkpoints, the one that was trained longest."""
        path = folder / OPTIONS_FILE
        network = published.described(path, lambda text: cls(**_supported(json.loads(text), path)))
        file = max(folder.glob("model[0-9]*.pt"), default=folder / "model#########.pt")
        stored = published.read_checkpoint(file)
        if "model_avg" in stored:
            stored = stored["model_avg" if network.options["use_ema"] else "model"]
        network.take_weights(stored, file, OPTIONS_FILE)
        network.read_statistics(
            folder / "Mean.npy",
            folder / "Std.npy",
            "MDM's download has no statistics. Copy Mean.npy and Std.npy from the HumanML3D "
            "repository's HumanML3D folder (not t2m_mean.npy and t2m_std.npy) into MDM's folder.",
        )
        return network

    def save(self, folder: Path) -> None:
        table = self._table(torch.arange(_TABLE_ROWS))[:, None]
        tables = {f"{owner}sequence_pos_encoder.pe": table for owner in ("", "embed_timestep.")}
        published.write_checkpoint(folder / "model000000001.pt", self.weights() | tables)
        self.write_statistics(folder / "Mean.npy", folder / "Std.npy")
        with replacing(folder / OPTIONS_FILE) as partial:
            partial.write_text(json.dumps(self.options, indent=4, sort_keys=True))


def _supported(options: Any, path: Path) -> dict[str, Any]:
    options = _DEFAULTS | options
    for name, needed in _REQUIRED.items():
        if options[name] != needed:
            raise ModelError(
                f"{path} describes a variant of MDM that is not supported: {name} is "
                f"{options[name]!r}, not {needed!r}. Use the release humanml_trans_enc_512 or "
                "humanml_enc_512_50steps."
            )
    return options
