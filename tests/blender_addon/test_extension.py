"""The built zip, installed as a user installs it."""

import importlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import addon_utils
import bpy
import numpy as np
import pytest
from blender_scenes import curves

from motion_adapter.blender_addon import api
from motion_adapter.cli.parser import main
from motion_adapter.server.address import Address, sampler_file

ROOT = Path(__file__).parents[2]
MODULE = "bl_ext.tested.motion_adapter"


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extension")
    tool = Path(importlib.import_module("bl_pkg").__file__).parent / "cli" / "blender_ext.py"
    archive = folder / "built.zip"
    for command in (
        ["build", "--source-dir", ROOT, "--output-filepath", archive],
        ["validate", archive],
    ):
        subprocess.run([sys.executable, tool, *command], check=True)
    repositories = bpy.context.preferences.extensions.repos
    (folder / "repository").mkdir()
    repository = repositories.new(
        name="tested", module="tested", custom_directory=str(folder / "repository")
    )
    bpy.ops.extensions.package_install_files(
        filepath=str(archive), repo="tested", enable_on_install=True
    )
    yield
    addon_utils.disable(MODULE, default_set=True)
    repositories.remove(repository)


@pytest.fixture
def generation():
    return importlib.import_module(f"{MODULE}.blender_addon.generation")


@pytest.fixture
def settings(scene):
    scene.motion_adapter.prompt, scene.motion_adapter.seconds = "waves while walking", 2
    return scene.motion_adapter


def run_timer(generation):
    """Timers do not fire in the bpy module."""
    while (pause := generation.poll()) is not None:
        time.sleep(pause)


def test_the_operator_and_the_api_agree(rig, settings):
    assert bpy.ops.motion_adapter.generate() == {"FINISHED"}
    actions = rig.animation_data.action, api.animate(rig, settings.prompt, settings.seconds)
    values = [[curve.evaluate(20) for curve in curves(action)] for action in actions]
    assert np.allclose(*values, atol=1e-5)
    assert [(each.name, each.parts) for each in settings.understood] == [
        ("waves", "right arm"),
        ("walking", "left arm, torso, head, legs"),
    ]


def test_the_panel_keeps_the_note_on_a_strange_action(settings):
    settings.prompt = "does a backflip"
    bpy.ops.motion_adapter.generate()
    assert "hardly seen" in settings.notes[0].name


def test_the_preferences_name_the_samplers_python(settings, no_sampler_yet, monkeypatch):
    preferences = bpy.context.preferences.addons[MODULE].preferences
    preferences.python = os.environ.get("MOTION_ADAPTER_PYTHON", sys.executable)
    monkeypatch.setenv("MOTION_ADAPTER_PYTHON", "no such python")
    assert bpy.ops.motion_adapter.generate() == {"FINISHED"}
    preferences.python = ""


def test_one_undo_takes_the_result_back(settings, scene, generation):
    bpy.ops.ed.undo_push(message="Before")
    generation.begin(scene)
    assert not scene.objects
    run_timer(generation)
    assert scene.objects["Mannequin"].animation_data.action
    bpy.ops.ed.undo()
    assert not bpy.data.objects and not bpy.data.actions


def test_cancel_leaves_the_scene_alone(settings, scene, generation):
    generation.begin(scene)
    generation.poll()
    bpy.ops.motion_adapter.cancel()
    assert generation.poll() is None
    assert not bpy.data.objects and not bpy.app.timers.is_registered(generation.poll)


def test_an_armature_deleted_meanwhile_is_reported(rig, settings, scene, generation):
    generation.begin(scene)
    bpy.data.objects.remove(rig)
    run_timer(generation)
    assert "deleted" in generation.state.error
    assert not bpy.data.actions


def test_an_empty_prompt_is_reported():
    with pytest.raises(RuntimeError, match="prompt is empty"):
        bpy.ops.motion_adapter.generate()
    assert not bpy.data.objects


def test_a_clip_is_imported(rig, clip, tmp_path):
    np.save(tmp_path / "from mdm.npy", clip.joints.transpose(1, 2, 0)[None])
    bpy.ops.motion_adapter.import_clip(filepath=str(tmp_path / "from mdm.npy"))
    assert rig.animation_data.action.name == "from mdm"


def test_the_map_is_shown_corrected_and_reset(rig):
    fields = rig.motion_adapter_bones
    assert fields.neck == "neck_01"
    fields.neck = "neck_02"
    assert fields.neck == api.map_bones(rig)["neck"] == "neck_02"
    bpy.ops.motion_adapter.reset_bone_map()
    assert fields.neck == "neck_01"


def test_version_1_settings_open():
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "tests" / "samples" / "settings-1.blend"))
    stored = bpy.context.scene.motion_adapter
    assert (stored.prompt, stored.seed, stored.root_motion, stored.left_hand) == (
        "waves",
        7,
        "object",
        "fist",
    )
    assert api.map_bones(stored.armature)["neck"] is None


def test_version_2_settings_and_a_remembered_shot_open():
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "tests" / "samples" / "settings-2.blend"))
    stored = bpy.context.scene.motion_adapter
    fields = [(each.text, each.start, each.end, each.parts) for each in stored.timeline]
    assert fields == [("walks", 1, 40, set()), ("waves", 11, 30, {"left_arm"})]
    stored.timeline.clear()
    stored.key_poses.clear()
    bpy.ops.motion_adapter.load_request()
    assert [(each.text, each.start, each.end, each.parts) for each in stored.timeline] == fields
    assert (stored.key_poses[0].frame, stored.path.name, stored.seed) == (35, "Way", 3)
    assert bpy.ops.motion_adapter.generate() == {"FINISHED"}


def values(action):
    return [curve.evaluate(frame) for curve in curves(action) for frame in (5, 30)]


def test_the_prompt_fills_a_timeline_that_gives_the_same_clip(rig, settings, scene):
    scene.frame_start = 101
    settings.prompt, settings.seconds = "walks, then waves while running", 4
    bpy.ops.motion_adapter.generate()
    from_prompt = api.read_motion(rig)
    bpy.ops.motion_adapter.fill_timeline()
    assert [(each.text, each.start, each.end) for each in settings.timeline] == [
        ("walks", 101, 140),
        ("waves", 141, 180),
        ("running", 141, 180),
    ]
    bpy.ops.motion_adapter.generate()
    assert abs(api.read_motion(rig).joints - from_prompt.joints).max() < 0.03
    assert settings.recent[0].name == settings.prompt
    settings.timeline[0].end = 90
    with pytest.raises(RuntimeError, match="not end before it starts"):
        bpy.ops.motion_adapter.generate()


def test_takes_are_flipped_through_and_one_is_kept(rig, settings):
    other = api.add_mannequin()
    rig.select_set(True)
    settings.takes = 3
    bpy.ops.motion_adapter.generate()
    shown = []
    for settings.take in (1, 3, 2):
        shown += [each.animation_data.action.session_uid for each in (rig, other)]
    assert len(set(shown)) == len(bpy.data.actions) == 6
    bpy.ops.motion_adapter.keep_take()
    assert {action.session_uid for action in bpy.data.actions} == set(shown[-2:])
    assert not settings.candidates


def test_a_layer_is_loaded_into_the_panel_and_made_again(rig, settings):
    walk = api.animate(rig, "walks", 2)
    bpy.ops.motion_adapter.use_as_base()
    settings.prompt, settings.extend, settings.seed = "jumps", 2, 4
    bpy.ops.motion_adapter.generate()
    first = rig.animation_data.action
    assert first.frame_range[1] == 80
    settings.prompt, settings.base, settings.extend, settings.seed = "other", None, 0, 0
    bpy.ops.motion_adapter.load_request()
    assert (settings.prompt, settings.base, settings.extend) == ("jumps", walk, 2)
    bpy.ops.motion_adapter.generate()
    assert values(rig.animation_data.action) == values(first)


def test_the_panel_loads_another_backbone(settings, mdm_folder):
    settings.backbone, settings.steps = str(mdm_folder), 3
    bpy.ops.motion_adapter.generate()
    assert "Mdm" in bpy.data.actions[0]["motion_adapter_shot"]
    (mdm_folder / "Mean.npy").unlink()
    with pytest.raises(RuntimeError, match=r"Mean\.npy is missing"):
        bpy.ops.motion_adapter.generate()


def test_live_mode_replaces_its_take_but_never_an_edited_one(rig, settings, generation):
    live = importlib.import_module(f"{MODULE}.blender_addon.live")

    def settle():
        live.look(), live.look()
        run_timer(generation)
        return values(rig.animation_data.action)

    bpy.context.window_manager.motion_adapter_live = True
    first = settle()
    settings.seed = 1
    assert settle() != first and bpy.data.actions.keys() == ["waves + walking"]
    curves(rig.animation_data.action)[0].keyframe_points[0].co.y += 1
    settings.prompt = "jumps"
    settle()
    assert len(bpy.data.actions) == 2
    bpy.ops.wm.read_homefile(use_empty=True)
    assert not bpy.app.timers.is_registered(live.look)


def test_the_panel_and_doctor_show_the_same_state(capsys):
    maintenance = importlib.import_module(f"{MODULE}.blender_addon.maintenance")
    bpy.ops.motion_adapter.check()
    run_timer(maintenance)
    assert main(["doctor"]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert {"Device", "torch", "CLIP", "Backbone", "Log"} < maintenance.state.diagnosis.facts.keys()
    assert all(
        f"{name} {value}" in said for name, value in maintenance.state.diagnosis.facts.items()
    )


def test_without_a_sampler_the_button_says_why(settings, monkeypatch):
    monkeypatch.delenv("MOTION_ADAPTER_PYTHON", raising=False)
    if importlib.util.find_spec("torch"):
        pytest.skip("This Python can be the sampler itself.")
    with pytest.raises(RuntimeError, match="Press Set Up first"):
        bpy.ops.motion_adapter.generate()


def test_every_field_and_button_has_a_tooltip():
    kinds = [
        bpy.context.scene.motion_adapter.bl_rna,
        bpy.context.preferences.addons[MODULE].preferences.bl_rna,
    ]
    shown = [each for kind in kinds for each in kind.properties if each.type != "COLLECTION"]
    shown += [
        getattr(bpy.ops.motion_adapter, name).get_rna_type() for name in dir(bpy.ops.motion_adapter)
    ]
    bare = {each.identifier for each in shown if not each.description}
    assert bare <= {"name", "version", "bl_idname", "rna_type"}


def load_another_file(rig):
    bpy.ops.wm.read_homefile(use_empty=True)


def enter_edit_mode(rig):
    bpy.ops.object.mode_set(mode="EDIT")


def disable(rig):
    addon_utils.disable(MODULE)
    addon_utils.enable(MODULE)


def kill_the_sampler(rig):
    os.kill(Address.read().pid, signal.SIGKILL)


def rename(rig):
    rig.name = 'A "new" name'


def undo(rig):
    bpy.ops.ed.undo()


def enter_pose_mode(rig):
    bpy.ops.object.mode_set(mode="POSE")


@pytest.mark.parametrize(
    ("meanwhile", "actions", "message"),
    [
        (load_another_file, 0, ""),
        (disable, 0, ""),
        (enter_edit_mode, 0, "Leave it first"),
        (kill_the_sampler, 0, "Try again"),
        (rename, 1, ""),
        (undo, 1, ""),
        (enter_pose_mode, 1, ""),
    ],
)
def test_whatever_happens_meanwhile_the_scene_is_untouched_or_whole(
    rig, settings, scene, generation, meanwhile, actions, message
):
    settings.steps = 60
    for _ in range(2):
        bpy.ops.ed.undo_push(message="Before")
    generation.begin(scene)
    while generation.state.pending.job.stage != "Generating":
        time.sleep(generation.poll())
    meanwhile(rig)
    run_timer(generation)
    assert len(bpy.data.actions) == actions == sum(bool(o.animation_data) for o in bpy.data.objects)
    assert message in generation.state.error if message else not generation.state.error
    if bpy.context.object:
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.scene.motion_adapter.prompt = "jumps"
    assert bpy.ops.motion_adapter.generate() == {"FINISHED"}


def test_opening_a_file_starts_nothing_that_it_names(
    settings, tmp_path, no_sampler_yet, generation
):
    settings.backbone = str(tmp_path)
    bpy.context.window_manager.motion_adapter_live = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "theirs.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "theirs.blend"))
    live = importlib.import_module(f"{MODULE}.blender_addon.live")
    assert not bpy.context.window_manager.motion_adapter_live
    assert not any(map(bpy.app.timers.is_registered, (live.look, generation.poll)))
    assert not sampler_file(".log").exists()
