import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from rig_files import shared

import motion_adapter as ma
from motion_adapter.cli.parser import main
from motion_adapter.core.models.backbones.flow import Flow
from motion_adapter.core.models.bundle import Models
from motion_adapter.core.models.store import BUNDLED, read_tensors
from motion_adapter.core.motion import humanml3d
from motion_adapter.core.motion.features import decode, encode
from motion_adapter.core.motion.kinematics import Kinematics
from motion_adapter.core.motion.skeleton import Part
from motion_adapter.core.training.backbone_task import backbone_task
from motion_adapter.core.training.batches import ClipSource, play
from motion_adapter.core.training.corpora.folders import read_corpus
from motion_adapter.core.training.corpora.take import Caption
from motion_adapter.core.training.examples import build_examples
from motion_adapter.core.training.loop import Task, fit, muon_and_adamw


def line_fitting(dies_at=None):
    torch.manual_seed(0)
    network = torch.nn.Linear(3, 1)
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
    whole, resumed = [], []
    fit(line_fitting(), 90, tmp_path / "whole", whole.append)
    with pytest.raises(KeyboardInterrupt):
        fit(line_fitting(dies_at=40), 90, tmp_path / "resumed", resumed.append)
    fit(line_fitting(), 90, tmp_path / "resumed", resumed.append)
    assert torch.equal(whole[-1].weight, resumed[-1].weight)
    assert abs(whole[-1].weight - 1).max() < 0.2


def test_muon_does_not_emulate_bfloat16(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    seen, addmm = set(), torch.addmm
    monkeypatch.setattr(torch, "addmm", lambda *a, **k: seen.add(a[0].dtype) or addmm(*a, **k))
    task = line_fitting()
    optimisers = muon_and_adamw(task.network, [task.network.weight], 3)
    fit(Task(task.network, optimisers, task.loss), 2, tmp_path / "run", lambda _: None)
    assert seen == {torch.float32}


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


def test_a_pupil_starts_from_a_teacher_of_its_size_and_guides_in_one_pass(takes, models):
    source = ClipSource(
        build_examples([takes["mhad_s02_a06_r01"]], wordings=4),
        lambda *asked: [rows.cpu() for rows in models.encoder(*asked)],
    )
    torch.manual_seed(0)
    teacher = Flow(64, 1).requires_grad_(False)
    for weights in (teacher.output.weight, teacher.modulation.weight):
        weights.normal_(0, 0.05)
    task = backbone_task(source, torch.device("cpu"), 400, teacher, width=64, layers=1)
    passes = []
    task.network.register_forward_hook(lambda _, inputs, __: passes.append(len(inputs[0])))
    inputs = torch.randn(2, 40, 83), torch.ones(2), torch.randn(2, 64), torch.tensor([40, 40])
    plain, strong = (task.network.guided(*inputs, torch.full((2, 1), w)) for w in (1.0, 3.0))
    assert passes == [2, 2]
    assert torch.allclose(plain, teacher(*inputs), atol=1e-5) and not torch.allclose(plain, strong)


def test_the_train_command_distils_a_teacher(tmp_path, models):
    corpus, size = str(shared("motion/mesh2motion")), ["--width", "64", "--layers", "1"]
    options = ["--steps", "2", "--adapter-steps", "0", "--batch", "400", "--captions", "20", *size]
    assert main(["train", corpus, "-o", str(tmp_path), "--teacher", str(BUNDLED), *options]) == 0
    assert Models.load(models.encoder, models.device, tmp_path).backbone.distilled


def test_a_run_does_not_write_over_another_backbone(mdm_folder, capsys):
    assert main(["train", str(shared("motion/mesh2motion")), "-o", str(mdm_folder)]) == 1
    assert "already holds a backbone" in capsys.readouterr().err


@pytest.fixture
def humanml3d_folder(tmp_path, takes):
    """Some of our takes, a tenth larger, in the files that HumanML3D's notebooks write."""
    folder = tmp_path / "HumanML3D"
    for name in ("texts", "new_joint_vecs"):
        (folder / name).mkdir(parents=True)
    for number, take in enumerate(("69_38", "86_01", "mhad_s02_a06_r01")):
        for name in (f"00000{number}", f"M00000{number}"):
            values = humanml3d.from_native(encode(1.1 * takes[take].points[:120]))
            np.save(folder / "new_joint_vecs" / f"{name}.npy", values)
            lines = "a man moves.#a/DET man/NOUN move/VERB#0.0#0.0\nhe waves#he/PRON wave/VERB#1.0#4.5\n"
            (folder / "texts" / f"{name}.txt").write_text(lines + "he #1#he/PRON#nan#nan\n")
    (folder / "train.txt").write_text("000000\nM000000\n000002\nM000002\n000009\n")
    (folder / "test.txt").write_text("000001\nM000001\n")
    return folder


def test_evaluate_reads_a_humanml3d_folder(humanml3d_folder, capsys):
    assert main(["evaluate", str(humanml3d_folder), "--tables", "likeness"]) == 0
    assert capsys.readouterr().out.count("distance from its take") == 9


def test_a_humanml3d_folder_is_read(humanml3d_folder, takes):
    read = read_corpus(humanml3d_folder)
    assert [(take.name, take.split) for take in read] == [
        ("000000", "train"),
        ("000002", "train"),
        ("000001", "test"),
    ]
    assert [(each.start, each.end) for each in read[0].captions] == [(0, 120), (20, 90), (0, 120)]
    ours, theirs = (
        Kinematics(points[:120, :22]).local for points in (takes["86_01"].points, read[2].points)
    )
    assert abs(ours - theirs).max() < 0.005


@pytest.mark.parametrize("network", ["mdm", "motiondiffuse"])
def test_a_published_shape_is_trained_and_loaded_as_a_user_would(
    humanml3d_folder, tmp_path, network
):
    folder, corpus = str(tmp_path / "run"), str(humanml3d_folder)
    size = ["--network", network, "--layers", "1", "--captions", "8", "--steps", "2"]
    assert main(["train", corpus, "-o", folder, *size]) == 0
    clip = ma.generate("waves while walking", 1, backbone=folder, steps=4)
    assert clip.model.lower().startswith(network)


@pytest.fixture
def studio(tmp_path, takes):
    """A dance that the shipped model has not seen."""
    for name in ("120_05", "120_07"):
        points = takes[name].points
        ma.Motion(100 * points[:, :22], markers=100 * points[:, 22:]).save(
            tmp_path / "clips" / f"{name}.bvh"
        )
    rows = "File;Caption;Start\r\n120_05;does the mouse dance;1,5\r\n120_07.bvh;does the mouse dance;\r\n"
    (tmp_path / "clips" / "captions.csv").write_text(rows, "utf-8-sig")
    return tmp_path / "clips"


def test_a_studios_bvh_files_are_read_onto_our_skeleton(studio, takes):
    first, _ = read_corpus(studio)
    assert first.captions[0] == Caption("a person does the mouse dance", 30, len(first.points))
    ours, read = (Kinematics(p[:, :22]).local for p in (takes["120_05"].points, first.points))
    assert abs(ours - read).max() < 0.02


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.unlink(), "line 3: There is no clip"),
        (lambda file: file.write_text(file.read_text()[:-500]), "line 3: .*should have 185 frames"),
        (lambda file: file.write_text("HIERARCHY"), "line 3: .*damaged"),
    ],
)
def test_a_spoilt_clip_is_named(studio, spoil, cause):
    spoil(studio / "120_07.bvh")
    with pytest.raises(ma.MotionAdapterError, match=cause):
        read_corpus(studio)


def test_fine_tuning_gives_a_backbone_folder(studio, tmp_path):
    assert main(["finetune", str(studio), "-o", str(tmp_path / "ours"), "--steps", "3"]) == 0
    before, after = (
        ma.generate("does the mouse dance", backbone=folder) for folder in (None, tmp_path / "ours")
    )
    assert after.model != before.model and not after.notes
    assert not np.array_equal(after.joints, before.joints)


def test_two_processes_share_a_run_and_resume_it_after_a_kill(tmp_path):
    script = Path(__file__).with_name("team_run.py")
    command = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        "2",
        "--standalone",
        "--local-addr",
        "127.0.0.1",
        script,
    ]
    killed = subprocess.run([*command, tmp_path, "25"], capture_output=True, check=False)
    assert killed.returncode and not (tmp_path / "0.txt").exists()
    assert 0 < read_tensors(tmp_path / "line.checkpoint")[1]["steps"] < 90
    subprocess.run([*command, tmp_path, "0"], capture_output=True, check=True)
    ranks = [json.loads((tmp_path / f"{rank}.txt").read_text()) for rank in (0, 1)]
    assert ranks[0]["weights"] == ranks[1]["weights"] == pytest.approx([1, 1, 1], abs=0.2)
    assert ranks[0]["first"] != ranks[1]["first"] and ranks[0]["steps"] < 70
