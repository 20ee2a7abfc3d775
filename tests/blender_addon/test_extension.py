"""The built zip, installed as a user installs it."""

import importlib
import os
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
