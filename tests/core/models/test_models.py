import numpy as np
import pytest
import torch
from rig_files import shared

from motion_adapter import MotionAdapterError
from motion_adapter.core.models.backbones.flow import Flow
from motion_adapter.core.models.store import BACKBONE_FILE, BUNDLED, load_network
from motion_adapter.core.models.text import TextBatch
from motion_adapter.core.models.text_cache import CachedEncoder
from motion_adapter.core.motion.skeleton import REST

CPU = torch.device("cpu")


def test_clip_tokens_match_the_reference(models):
    expected = np.load(shared("backbones/motiondiffuse/expected.npz"))
    encoded = models.encoder(expected["prompts"].tolist())
    for ours, theirs in zip(encoded, torch.from_numpy(expected["clip_hidden"]), strict=True):
        assert torch.cosine_similarity(ours.float().cpu(), theirs[1 : len(ours) + 1]).min() > 0.995


def test_cached_text_features_need_no_clip(tmp_path, monkeypatch):
    first = CachedEncoder(tmp_path / "texts", CPU)(["walks", "waves a hand"])
    monkeypatch.delattr("motion_adapter.core.models.clip.ClipEncoder")
    assert torch.equal(CachedEncoder(tmp_path / "texts", CPU)(["waves a hand"])[0], first[1])


def test_padding_does_not_change_a_clip():
    backbone = load_network(Flow, BUNDLED / BACKBONE_FILE, CPU)
    x = torch.randn(1, 80, 83, generator=torch.Generator().manual_seed(0))
    rest = torch.tensor([0.5]), backbone.no_text[None], torch.tensor([48])
    assert torch.allclose(backbone(x, *rest)[:, :48], backbone(x[:, :48], *rest), atol=1e-3)


def test_the_adapter_reads_the_text(models):
    text = TextBatch.of(
        models.encoder(["a person waves with the left hand", "a person walks forward"]),
        models.device,
    )
    pose = REST[:22].copy()
    pose[[18, 19, 20, 21]] = [(0.3, 1.55, 0), (-0.2, 1.08, 0), (0.3, 1.79, 0), (-0.22, 0.84, 0)]
    same_body = torch.tensor(pose, dtype=torch.float32, device=models.device).expand(2, 64, 22, 3)
    wave, walk = models.adapter.attention(same_body, text).sum(dim=-1)
    assert wave[0] > walk[0]
    assert (walk[2:] > wave[2:]).all()


def test_damaged_weights_name_the_file(tmp_path):
    (tmp_path / "cut").write_bytes((BUNDLED / BACKBONE_FILE).read_bytes()[:9000])
    with pytest.raises(MotionAdapterError, match="cut is missing or damaged"):
        load_network(Flow, tmp_path / "cut", CPU)


def test_the_weights_fit_their_budget():
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) < 40e6
