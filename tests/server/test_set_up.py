"""The managed environment, made by the real uv."""

import subprocess
import time

import pytest

import motion_adapter as ma
from motion_adapter.cli.parser import main
from motion_adapter.core.errors import CancelledError
from motion_adapter.server.address import Address
from motion_adapter.server.client import stop_sampler
from motion_adapter.server.environment import Environment
from motion_adapter.server.installer import Installer
from motion_adapter.server.runtime import Runtime


@pytest.fixture
def environment(tmp_path, no_sampler_yet, monkeypatch):
    """With the packages that this machine's uv has already fetched."""
    cache = subprocess.check_output(["uv", "cache", "dir"], text=True).strip()
    monkeypatch.setenv("UV_CACHE_DIR", cache)
    monkeypatch.delenv("MOTION_ADAPTER_PYTHON", raising=False)
    environment = Environment(tmp_path / "a sampler é")
    Runtime(environment=str(environment.folder)).store()
    return environment


def test_a_cancelled_set_up_goes_on_and_then_works_offline(environment, monkeypatch, capsys):
    installer = Installer(environment)
    while "torch" not in installer.stage and not installer.done:
        time.sleep(0.01)
    installer.cancel()
    assert isinstance(installer.error, CancelledError) and not environment.is_ready

    Installer(environment).wait()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert main(["doctor"]) == 0
    assert str(environment.python) in capsys.readouterr().out
    assert len(ma.generate("walks", 1).joints) == 20

    assert not environment.is_outdated
    environment.mark.write_text("torch==1.0\n")
    assert environment.is_outdated
    stop_sampler(wait=True)
    environment.remove()
    assert Address.read() is None and not environment.folder.exists()


def test_a_failed_set_up_says_what_to_do(environment, monkeypatch, tmp_path):
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "empty"))
    monkeypatch.setenv("UV_OFFLINE", "1")
    with pytest.raises(ma.MotionAdapterError, match=r"Getting torch.*failed.*try again.*log"):
        Installer(environment).wait()
    assert not environment.is_ready


def test_doctor_says_what_to_do_about_a_device_that_is_missing(clip, capsys):
    Runtime(device="abacus").store()
    try:
        assert main(["doctor"]) == 1
    finally:
        Runtime().store()
    said = capsys.readouterr()
    assert "Set Device to Automatic" in said.err and "Log" in said.out
