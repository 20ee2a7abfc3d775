import numpy as np
import pytest
import torch
from rig_files import shared

from motion_adapter.cli.parser import main
from motion_adapter.core.models.bundle import Models
from motion_adapter.core.models.store import read_tensors
from motion_adapter.core.motion.features import decode
from motion_adapter.core.motion.kinematics import Kinematics
from motion_adapter.core.motion.skeleton import Part
from motion_adapter.core.training.batches import play
from motion_adapter.core.training.examples import build_examples
from motion_adapter.core.training.loop import Task, fit


def line_fitting(dies_at=None):
    torch.manual_seed(0)
    network = torch.nn.Linear(3, 1)
    network.config = {}
    calls = []

    def loss(rng):
        calls.append(rng)
        if len(calls) == dies_at:
            raise KeyboardInterrupt
        x = torch.tensor(rng.normal(size=(8, 3)), dtype=torch.float32)
        return (network(x) - x.sum(dim=1, keepdim=True)).square().mean()

    return Task(network, [torch.optim.AdamW(network.parameters(), 0.1)], loss)


def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr("motion_adapter.core.training.loop._SECONDS_BETWEEN_CHECKPOINTS", 0)
    fit(line_fitting(), 90, tmp_path / "whole.safetensors")
    with pytest.raises(KeyboardInterrupt):
        fit(line_fitting(dies_at=40), 90, tmp_path / "resumed.safetensors")
    fit(line_fitting(), 90, tmp_path / "resumed.safetensors")
    whole, resumed = (read_tensors(tmp_path / f"{n}.safetensors")[0] for n in ("whole", "resumed"))
    assert torch.equal(whole["weight"], resumed["weight"])
    assert abs(whole["weight"] - 1).max() < 0.2


def test_a_mirrored_wave_names_the_hand_that_waves(takes):
    examples = build_examples([takes["mhad_s02_a06_r01"]])
    wave = next(example for example in examples if example.pattern == "wave")
    rng = np.random.default_rng(0)
    clips = [play(wave, 200, rng) for _ in range(40)]
    for clip in clips:
        left = "left" in clip.caption
        assert clip.parts == {Part.LEFT_ARM if left else Part.RIGHT_ARM}
        heights = Kinematics(decode(clip.features)).hands[-40:, :, 1].mean(axis=0)
        assert (heights[0] > heights[1]) == left
    assert len({clip.parts for clip in clips}) == 2


def test_the_train_command_writes_weights_that_load(tmp_path, models):
    corpus = str(shared("motion/mesh2motion"))
    assert main(["train", corpus, "-o", str(tmp_path), "--steps", "2", "--adapter-steps", "2"]) == 0
    trained = Models.load(models.encoder, models.device, tmp_path)
    assert trained.backbone.output.weight.abs().max() > 0
