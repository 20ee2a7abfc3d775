import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import motion_adapter as ma
from motion_adapter.core.errors import CancelledError
from motion_adapter.core.prompt.request import Request
from motion_adapter.server import protocol
from motion_adapter.server.address import Address, sampler_file
from motion_adapter.server.client import Job

LONG = {"prompt": "waves while walking", "seconds": 120}


@pytest.fixture
def wire(clip):
    address = Address.read()
    with (
        socket.create_connection((protocol.HOST, address.port), 60) as link,
        link.makefile("rwb") as file,
    ):
        yield file


def send(wire, method, call=1, **params):
    wire.write(
        protocol.to_line(id=call, method=method, params={"token": Address.read().token} | params)
    )
    wire.flush()


def until_reply(wire):
    messages = [json.loads(wire.readline())]
    while messages[-1].get("id") is None and "error" not in messages[-1]:
        messages.append(json.loads(wire.readline()))
    return messages


def test_importing_loads_no_heavy_library():
    check = "import sys, motion_adapter; sys.exit(len({'torch', 'bpy', 'numpy'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_clients_at_once_share_a_sampler_and_get_their_own_clips(clip):
    sampler = Address.read()
    with ThreadPoolExecutor(4) as pool:
        clips = list(pool.map(lambda seconds: ma.generate("jumps", seconds), (1, 2, 3, 1)))
    assert [len(each.joints) for each in clips] == [20, 40, 60, 20]
    assert np.array_equal(clips[0].joints, clips[3].joints)
    assert Address.read() == sampler


@pytest.mark.skipif(os.name != "posix", reason="Windows guards the home folder instead")
def test_only_its_user_can_read_the_token(clip):
    assert sampler_file(".json").stat().st_mode & 0o077 == 0


def test_progress_comes_before_the_clip(wire):
    send(wire, "generate", prompt="walks", seconds=1)
    *progress, reply = until_reply(wire)
    shares = [message["params"]["share"] for message in progress]
    assert shares == sorted(shares) and shares[-1] > 0.8
    assert protocol.motion_from_wire(reply["result"]).joints.shape == (20, 22, 3)


def test_plan_gives_the_actions(wire):
    send(wire, "plan", prompt="walks, then waves", seconds=4)
    assert [(a["text"], a["end"]) for a in until_reply(wire)[-1]["result"]] == [
        ("walks", 2),
        ("waves", 4),
    ]


def test_cancel_ends_a_request(wire):
    send(wire, "generate", **LONG)
    send(wire, "cancel", call=None, id=1)
    assert until_reply(wire)[-1]["error"]["code"] == protocol.CANCELLED


@pytest.mark.parametrize("token", [None, "wrong", 7, "é"])
def test_a_request_without_the_token_is_refused(wire, token):
    send(wire, "generate", prompt="walks", token=token)
    assert until_reply(wire)[-1]["error"]["code"] == protocol.REFUSED
    assert wire.readline() == b""


@pytest.mark.parametrize(
    "line", [b"GET / HTTP/1.1\r\n", b"[1]\n", b"\xff\n", b"[" * 50000 + b"\n"], ids=len
)
def test_what_is_not_json_rpc_is_hung_up_on(wire, line):
    wire.write(line)
    wire.flush()
    assert until_reply(wire)[-1]["error"]["code"] == (
        protocol.INVALID_REQUEST if line == b"[1]\n" else protocol.PARSE_ERROR
    )
    assert wire.readline() == b""


def test_bad_calls_get_errors_and_the_connection_goes_on(wire):
    send(wire, "dance")
    assert until_reply(wire)[-1]["error"]["code"] == protocol.NO_SUCH_METHOD
    for params in ({"prompt": ""}, {"prompt": "walks", "colour": "red"}):
        send(wire, "generate", **params)
        assert until_reply(wire)[-1]["error"]["code"] == protocol.INVALID_PARAMS


def test_a_cancelled_job_says_so_and_the_next_works(clip):
    job = Job([Request(**LONG)])
    assert job.poll() is None
    job.cancel()
    with pytest.raises(CancelledError):
        job.poll()
    assert len(ma.generate("walks", 1).joints) == 20


def test_a_stale_address_is_replaced_and_a_death_is_reported(no_sampler_yet):
    with socket.socket() as ours_but_closed:
        ours_but_closed.bind((protocol.HOST, 0))
        stale = Address(ours_but_closed.getsockname()[1], 2**22 + 1, "old")
        stale.publish()
        job = Job([Request("walks")])
        while job.stage != "Loading the models":
            assert job.poll() is None
            time.sleep(0.02)
    os.kill(Address.read().pid, signal.SIGKILL)
    with pytest.raises(ma.MotionAdapterError, match="stopped midway"):
        job.wait()
    Address.withdraw()


def test_a_sampler_run_by_hand_ends_when_idle(no_sampler_yet):
    command = [sys.executable, "-m", "motion_adapter", "serve", "--idle", "0.3"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    assert "Listening on 127.0.0.1" in done.stderr
    assert Address.read() is None


def test_a_missing_python_is_named(no_sampler_yet, monkeypatch):
    monkeypatch.setenv("MOTION_ADAPTER_PYTHON", "no such python")
    with pytest.raises(ma.MotionAdapterError, match="no such python"):
        ma.generate("walks")
