"""The suite has two halves: one needs torch, and one needs bpy. Each runs where its library is."""

import contextlib
import importlib.util
import os
import shutil
import signal

import pytest
from rig_files import shared

import motion_adapter as ma
from motion_adapter.core.training.corpora.folders import read_corpus
from motion_adapter.server.address import Address

collect_ignore = []
if not importlib.util.find_spec("bpy"):
    collect_ignore += ["blender_addon"]
if not importlib.util.find_spec("torch"):
    collect_ignore += ["cli", "core", "server"]


def end_sampler():
    if address := Address.read():
        with contextlib.suppress(ProcessLookupError):
            os.kill(address.pid, signal.SIGTERM)


@pytest.fixture(scope="session", autouse=True)
def private_sampler(tmp_path_factory):
    """Tests share one real sampler, which is not the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOTION_ADAPTER_HOME", str(tmp_path_factory.mktemp("home")))
        yield
        end_sampler()


@pytest.fixture
def no_sampler_yet(tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOTION_ADAPTER_HOME", str(tmp_path / "a home é"))
        yield
        end_sampler()


@pytest.fixture(scope="session")
def clip():
    return ma.generate("waves with the right hand while walking forward", seconds=4)


@pytest.fixture(scope="session")
def takes():
    return {take.name: take for take in read_corpus(shared("motion"))}


@pytest.fixture(scope="session")
def captured(takes):
    """Real motion: a walk with turns and no markers; then jumps, kicks and punches."""
    walk, fight = (takes[name].points[:160] for name in ("69_38", "86_01"))
    return [ma.Motion(walk[:, :22]), ma.Motion(fight[:, :22], markers=fight[:, 22:])]


@pytest.fixture
def mdm_folder(tmp_path):
    """MDM with small random weights, as a user has it: with HumanML3D's statistics copied in."""
    folder = tmp_path / "downloads" / "humanml trans_enc"
    folder.mkdir(parents=True)
    for file in (*shared("backbones/mdm").iterdir(), *shared("backbones/humanml3d").iterdir()):
        shutil.copyfile(file, folder / file.name)
    return folder
