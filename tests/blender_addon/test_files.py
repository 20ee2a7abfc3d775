import bpy
import numpy as np
import pytest
from blender_scenes import frames_of, played
from rig_files import shared

import motion_adapter as ma
from motion_adapter.blender_addon import api
from motion_adapter.cli.parser import main
from motion_adapter.core.motion.skeleton import JOINT_NAMES

PROMPT = "waves while walking"


def test_blenders_importer_reads_our_bvh_within_a_millimetre(clip, captured, tmp_path):
    stretchy = ma.Motion(clip.joints + np.random.default_rng(0).normal(0, 0.01, clip.joints.shape))
    for motion in (clip, *captured, stretchy):
        motion.save(tmp_path / "clip.bvh")
        bpy.ops.import_anim.bvh(filepath=str(tmp_path / "clip.bvh"))
        heads = played(
            bpy.context.object, {joint: joint for joint in JOINT_NAMES}, frames_of(motion)
        )
        assert abs(np.stack(list(heads.values()), axis=1) - motion.joints).max() < 1e-3


def reopened(path):
    if path.suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path))
    else:
        bpy.ops.wm.read_homefile(use_empty=True)
        (bpy.ops.wm.fbx_import if path.suffix == ".fbx" else bpy.ops.import_scene.gltf)(
            filepath=str(path)
        )
    armature = api.find_armature()
    first = round(armature.animation_data.action.frame_range[0])
    return played(armature, api.map_bones(armature), range(first, first + 47))


@pytest.mark.parametrize(
    "character", [None, "quaternius_male", "godot_mannequiny", "kenney_zombie"]
)
def test_every_format_plays_the_same(character, tmp_path):
    rig_file = [str(shared(f"rigs/characters/{character}.glb"))] if character else []
    results = []
    for suffix in (".blend", ".glb", ".fbx"):
        output = tmp_path / f"a clip é{suffix}"
        assert main(["animate", *rig_file, PROMPT, "-o", str(output), "--seconds", "2"]) == 0
        results.append(reopened(output))
    assert results[0]["pelvis"][-1, 2] > 1
    for heads in results[1:]:
        assert max(abs(heads[joint] - results[0][joint]).max() for joint in heads) < 2e-3


@pytest.mark.parametrize("suffix", [".blend", ".fbx"])
def test_an_animated_file_can_be_the_rig(suffix, tmp_path):
    first, second = tmp_path / f"first{suffix}", tmp_path / "second.blend"
    assert main(["animate", PROMPT, "-o", str(first), "--seconds", "2"]) == 0
    assert main(["animate", str(first), "walks backward", "-o", str(second), "--seconds", "2"]) == 0
    assert reopened(second)["pelvis"][-1, 2] < -0.5
    assert len(bpy.data.actions) == 2


def test_a_useless_rig_file_names_the_cause(tmp_path, capsys):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "empty.blend"))
    for name in ("bad.glb", "bad.fbx", "bad.blend"):
        (tmp_path / name).write_text("not a model")
    for rig_file in sorted(tmp_path.iterdir()):
        assert main(["animate", str(rig_file), PROMPT, "-o", str(tmp_path / "out.glb")]) == 1
        assert rig_file.name in capsys.readouterr().err
    assert not (tmp_path / "out.glb").exists()


JOBS = 'name,prompt,seconds,root motion\n"wave/""hi""",waves while walking,2,\nback,walks backward,2,root bone\nrun,runs,1,in place\n'


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_a_batch_exports_a_file_for_each_clip(suffix, tmp_path):
    (jobs := tmp_path / "jobs.csv").write_text(JOBS)
    report = ma.batch(jobs, tmp_path / "out", suffix)
    assert [path.stem for path in report.written] == ["wave%2F%22hi%22", "back", "run"]
    assert reopened(report.written[1])["pelvis"][-1, 2] < -0.5
    assert len(bpy.data.actions) == 1
    assert abs(reopened(report.written[2])["pelvis"][:, 2]).max() < 0.3
    assert ma.batch(jobs, tmp_path / "out", suffix).skipped == report.written


def test_a_batch_makes_a_library_of_assets(tmp_path):
    (jobs := tmp_path / "moves.csv").write_text(JOBS.replace("root bone", "object"))
    rig_file = shared("rigs/characters/kenney_zombie.glb")
    report = ma.batch(jobs, tmp_path, "blend", rig=rig_file)
    assert report.written == [tmp_path / "moves.blend"]
    bpy.ops.wm.open_mainfile(filepath=str(report.written[0]))
    assets = {action.name for action in bpy.data.actions if action.asset_data}
    assert assets == {'wave/"hi"', "back", "run"}
