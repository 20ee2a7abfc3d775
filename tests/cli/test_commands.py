import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import pytest
from rig_files import shared

import motion_adapter as ma
from motion_adapter.cli.parser import main

ROOT = Path(__file__).parents[2]


def test_generate_writes_the_clip_that_the_api_gives(tmp_path, capsys):
    output = tmp_path / "clip.npz"
    assert (
        main(
            ["generate", "waves while walking", "-o", str(output), "--seconds", "2", "--seed", "3"]
        )
        == 0
    )
    assert np.array_equal(
        np.load(output)["joints"], ma.generate("waves while walking", 2, 3).joints
    )
    assert "waves (right_arm)" in capsys.readouterr().out


def test_generate_owns_up_to_a_strange_action(tmp_path, capsys):
    assert main(["generate", "does a backflip", "-o", str(tmp_path / "clip.bvh")]) == 0
    assert "hardly seen" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["generate", "", "-o", "a.bvh"], "empty"),
        (["generate", "walks", "-o", "a.bvh", "--seconds", "0"], "length"),
        (["generate", "walks", "-o", "a.mp4"], ".bvh or .npz"),
        (["animate", "absent.glb", "walks", "-o", "a.glb"], "absent.glb does not exist"),
        (["animate", "hero.glb", "-o", "a.glb"], "prompt is missing"),
        (["animate", "walks", "-o", "a.blend", "--blender", "absent"], "not a program"),
        (["train", "absent"], "no corpus"),
    ],
)
def test_bad_input_names_the_cause_and_writes_nothing(
    arguments, cause, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    assert main(arguments) == 1
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_one_version_everywhere():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
    assert project["version"] == manifest["version"] == ma.__version__


def test_the_wheel_generates_outside_the_checkout(tmp_path, no_sampler_yet):
    subprocess.run(["uv", "build", "--quiet", "--out-dir", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    script = "import motion_adapter as ma; print(ma.__file__, len(ma.generate('walks', 1).joints))"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    said = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert said.split() == [str(tmp_path / "site" / "motion_adapter" / "__init__.py"), "20"]
    packaged = {
        path.relative_to(tmp_path / "site" / "motion_adapter")
        for path in tmp_path.glob("site/*/**/*.py")
    }
    folders = ("core", "server", "cli", "blender_addon")
    assert {
        path.relative_to(ROOT) for folder in folders for path in (ROOT / folder).rglob("*.py")
    } <= packaged


def test_a_motiondiffuse_folder_is_used_as_it_was_downloaded(tmp_path):
    folder, output = str(shared("backbones/motiondiffuse")), tmp_path / "clip.npz"
    assert (
        main(
            [
                "generate",
                "waves while walking",
                "-o",
                str(output),
                "--seconds",
                "11",
                "--backbone",
                folder,
            ]
        )
        == 0
    )
    clip = ma.Motion.load(output)
    assert clip.model.startswith("MotionDiffuse") and len(clip.joints) == 220


def test_the_published_loop_is_there_and_no_more(mdm_folder):
    assert len(ma.generate("walks", 0.5, backbone=mdm_folder, steps=1000).joints) == 10
    shutil.copy(mdm_folder / "args_50steps.json", mdm_folder / "args.json")
    with pytest.raises(ma.MotionAdapterError, match="has 50 steps"):
        ma.generate("walks", 0.5, backbone=mdm_folder, steps=1000)
