"""Our MDM and MotionDiffuse against the outputs of their authors' code."""

import json
import shutil

import numpy as np
import pytest
import torch
from rig_files import shared

from motion_adapter import MotionAdapterError
from motion_adapter.core.models.backbones.folders import find_backbone, load_backbone
from motion_adapter.core.models.backbones.mdm import Mdm
from motion_adapter.core.models.backbones.motiondiffuse import MotionDiffuse
from motion_adapter.core.models.clip import ClipEncoder
from motion_adapter.core.models.text import TextBatch
from motion_adapter.core.motion import features, humanml3d
from motion_adapter.core.motion.skeleton import INDEX, Part

CPU = torch.device("cpu")
FULL = torch.tensor([24, 24])


@pytest.fixture(scope="module")
def exact_clip():
    return ClipEncoder(CPU, torch.float32)


def reference(kind):
    """MDM's motions are [clips, 263, 1, frames]."""
    arrays = dict(np.load(shared(f"backbones/{kind}/expected.npz")))
    prompts = arrays.pop("prompts").tolist()
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    return prompts, {name: v[:, :, 0].mT if v.ndim == 4 else v for name, v in tensors.items()}


def close(ours, theirs):
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)


def stepped(network, times, known, clean):
    steps = {step.t: step for step in network.schedule(len(network.betas))}
    rows = zip(times.tolist(), known["x_t"], clean, known["noise"], strict=True)
    return torch.stack([steps[t].advance(*rest) for t, *rest in rows])


@pytest.mark.parametrize(("steps", "suffix"), [(1000, ""), (50, "_50")])
@torch.no_grad()
def test_mdm_matches_its_authors(mdm_folder, exact_clip, steps, suffix):
    if steps == 50:
        shutil.copy(mdm_folder / "args_50steps.json", mdm_folder / "args.json")
    network = Mdm.load(mdm_folder).eval()
    prompts, known = reference("mdm")
    pooled = TextBatch.of(exact_clip(prompts, network.reading), CPU)
    close(pooled.tokens[:, 0], known["clip_embed"])
    text, x, t = network.condition(pooled), known["x_t"], known[f"timesteps{suffix}"]
    prompted = network(x, t, text, FULL)
    unprompted = network(x, t, network.no_condition(), FULL)
    guided = torch.lerp(unprompted, prompted, network.schedule(None)[0].guidance)
    close(guided, known[f"out_guided{suffix}"])
    close(stepped(network, t, known, guided), known[f"x_prev_{steps}"])
    if steps == 1000:
        close(prompted, known["out_cond"])
        close(unprompted, known["out_uncond"])
        close(network(x, t, text, known["lengths"]), known["out_cond_masked"])


@torch.no_grad()
def test_motiondiffuse_matches_its_authors(exact_clip):
    network = MotionDiffuse.load(shared("backbones/motiondiffuse")).eval()
    prompts, known = reference("motiondiffuse")
    text = network.condition(TextBatch.of(exact_clip(prompts, network.reading), CPU))
    close(text.view(2, 78, -1)[:, :77], known["xf_out"])
    x, t, frames = known["x_t"], known["timesteps"], known["lengths"]
    close(network.noise_in(x, t, text, frames), known["out"])
    close(network(x, t, text, frames), known["pred_x0"])
    for times, after in (("timesteps", "x_prev"), ("timesteps_ends", "x_prev_ends")):
        clean = network(x, known[times], text, frames)
        close(stepped(network, known[times], known, clean), known[after])


def test_joint_recovery_matches_its_authors():
    known = np.load(shared("backbones/humanml3d/recover.npz"))
    assert abs(humanml3d.recover(known["features"]) - known["joints"]).max() < 1e-4


def test_a_take_survives_humanml3d_features(captured):
    native = features.encode(captured[1].points)
    recovered = humanml3d.recover(humanml3d.from_native(native))
    assert abs(recovered - features.decode(native)[:, :22]).max() < 1e-4


def test_parts_own_all_263_features():
    owned = {part: features.columns_of({part})[humanml3d.SPACE.follows] for part in Part}
    assert (sum(owned.values()) == 1).all()
    columns = [
        column
        for joint in (INDEX["left_elbow"], INDEX["left_wrist"])
        for first, count in (
            (4 + 3 * (joint - 1), 3),
            (67 + 6 * (joint - 1), 6),
            (193 + 3 * joint, 3),
        )
        for column in range(first, first + count)
    ]
    assert np.flatnonzero(owned[Part.LEFT_ARM]).tolist() == sorted(columns)
    assert owned[Part.LEGS][[0, 1, 2, 3, 193, 194, 195, 259, 260, 261, 262]].all()


@pytest.mark.parametrize("averaged", [False, True])
def test_the_longest_trained_of_newer_mdm_files_is_read(mdm_folder, averaged):
    weights = torch.load(mdm_folder / "model000000001.pt", weights_only=True)
    bias = weights["embed_text.bias"]
    nested = {
        name: weights | {"embed_text.bias": bias + mark}
        for name, mark in (("model", 1), ("model_avg", 2))
    }
    torch.save(nested, mdm_folder / "model000600000.pt")
    change_options(mdm_folder, use_ema=averaged)
    assert torch.equal(Mdm.load(mdm_folder).no_condition(), bias + (1 + averaged))


def test_a_backbone_is_found_where_its_archive_unpacked(mdm_folder):
    assert find_backbone(mdm_folder.parent) == mdm_folder / "args.json"
    with pytest.raises(MotionAdapterError, match="several backbones"):
        find_backbone(shared("backbones"))


def change_options(folder, **options):
    path = folder / "args.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | options))


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


class Trap:
    def __reduce__(self):
        return pytest.fail, ("The file was unpickled.",)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "Std.npy").unlink(), "Std.npy is missing.*Copy Mean.npy"),
        (lambda f: np.save(f / "Mean.npy", np.zeros(251)), "251 numbers"),
        (lambda f: cut(f / "Mean.npy"), "Mean.npy is damaged"),
        (lambda f: change_options(f, arch="trans_dec"), "arch is 'trans_dec'.*Use the release"),
        (lambda f: change_options(f, text_encoder_type="bert"), "'bert'"),
        (lambda f: change_options(f, dataset="kit"), "'kit'"),
        (lambda f: change_options(f, layers=3), "does not hold the network"),
        (lambda f: cut(f / "args.json"), "args.json is damaged"),
        (lambda f: cut(f / "model000000001.pt"), "is damaged.*Download it again"),
        (lambda f: torch.save({"a": Trap()}, f / "model000000001.pt"), "unsafe"),
        (lambda f: (f / "model000000001.pt").unlink(), r"\.pt is missing"),
        (lambda f: (f / "args.json").unlink(), "holds no backbone"),
        (shutil.rmtree, "not a folder"),
    ],
)
def test_a_spoilt_mdm_folder_names_the_cause(mdm_folder, spoil, message):
    spoil(mdm_folder)
    with pytest.raises(MotionAdapterError, match=message):
        load_backbone(find_backbone(mdm_folder), CPU)


def test_another_motiondiffuse_variant_is_named(tmp_path):
    (tmp_path / "opt.txt").write_text("dataset_name: t2m\r\nno_eff: True\r\n")
    with pytest.raises(MotionAdapterError, match="no_eff is True"):
        load_backbone(find_backbone(tmp_path), CPU)
