"""Real samplers and sockets, under load and under faults."""

import http.server
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import motion_adapter as ma
from motion_adapter.core.models.store import BUNDLED, read_tensors, write_tensors
from motion_adapter.core.prompt.request import Request
from motion_adapter.server import protocol
from motion_adapter.server.address import Address, home, sampler_file
from motion_adapter.server.client import Job, stop_sampler
from motion_adapter.server.service import MOST_CALLS

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc and sets limits")


def memory(field="VmRSS"):
    status = Path(f"/proc/{Address.read().pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) * 1024


def connect():
    return socket.create_connection((protocol.HOST, Address.read().port), 60)


def line(call, method="generate", **params):
    return protocol.to_line(id=call, method=method, params={"token": Address.read().token} | params)


def replies(link):
    return (message for message in map(json.loads, link.makefile("rb")) if "method" not in message)


def until(job, stage):
    while job.stage != stage:
        assert job.poll() is None
        time.sleep(0.005)


def test_eight_clients_lose_and_cross_nothing_in_flat_memory(clip):
    kinds = [
        Request(text, 0.5 + seed / 20, seed, steps=1)
        for seed, text in enumerate(("walks", "jumps", "waves", "runs"))
    ]
    expected = [Job([kind]).wait()[0].joints for kind in kinds]

    def client(number, count):
        rng, served = random.Random(number), 0
        for _ in range(count):
            kind = rng.randrange(len(kinds))
            job = Job([kinds[kind]])
            if rng.random() < 0.15:
                job.send()
                job.cancel()
            else:
                served += np.array_equal(job.wait()[0].joints, expected[kind]) or -count
        return served

    with ThreadPoolExecutor(8) as pool:
        assert min(pool.map(client, range(8), [25] * 8)) > 15
        before = memory()
        assert min(pool.map(client, range(8), [100] * 8)) > 70
    assert memory() - before < 20e6


def test_a_clip_is_nearly_the_same_inside_a_batch():
    prompts = ("waves while walking", "jumps", "runs, then claps", "kicks with the left foot")
    requests = [Request(prompt, 2 + seed, seed) for seed, prompt in enumerate(prompts)]
    for request, together in zip(requests, Job(requests).wait(), strict=True):
        (alone,) = Job([request]).wait()
        assert np.linalg.norm(alone.joints - together.joints, axis=2).mean() < 0.02


def test_long_work_lets_a_short_request_in_and_neither_changes(clip):
    slow = [Request("waves while walking", 20, steps=150)]
    (alone,), short = Job(slow).wait(), ma.generate("jumps", 1)
    until(job := Job(slow), "Generating")
    assert np.array_equal(ma.generate("jumps", 1).joints, short.joints)
    assert job.poll() is None
    assert np.array_equal(job.wait()[0].joints, alone.joints)


def test_cancel_frees_the_sampler_within_a_step(clip):
    with connect() as link, link.makefile("rb") as lines:
        link.sendall(line(1, prompt="walks", seconds=600, steps=1000))
        while json.loads(lines.readline())["params"]["stage"] != "Generating":
            pass
        link.sendall(line(2, "cancel", id=1))
        later = []
        while "error" not in (message := json.loads(lines.readline())):
            later.append(message.get("id"))
    assert message["error"]["code"] == protocol.CANCELLED and len(later[later.index(2) :]) <= 2


def test_a_full_queue_refuses_and_then_recovers(clip):
    with connect() as link:
        slow = (line(n, prompt="walks", seconds=600, steps=1000) for n in range(MOST_CALLS + 1))
        link.sendall(b"".join(slow))
        refusal = next(replies(link))
    assert (refusal["id"], refusal["error"]["code"]) == (MOST_CALLS, protocol.BUSY)
    time.sleep(1)
    assert len(ma.generate("walks", 1).joints) == 20


@pytest.mark.parametrize(
    ("flood", "cause"),
    [
        (b"x" * (protocol.LONGEST_REQUEST + 9), "longer than 32 MB"),
        (b"[" + b"[]," * 10**7 + b"\n", "more than 500000 values"),
    ],
    ids=len,
)
def test_a_flood_is_refused_in_bounded_memory(clip, flood, cause):
    before = memory()
    with connect() as link:
        link.sendall(flood)
        assert cause in next(replies(link))["error"]["message"]
    assert memory() - before < 150e6


def test_the_port_is_on_loopback_alone_and_ignores_a_browser(clip):
    port, table = Address.read().port, Path("/proc/net/tcp").read_text().splitlines()
    listening = [row.split()[1] for row in table if f":{port:04X} 00000000:0000 0A" in row]
    assert listening == [f"0100007F:{port:04X}"]
    with connect() as link:
        link.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\n\r\n" + line(1, "stop"))
        assert [each["error"]["code"] for each in replies(link)] == [protocol.PARSE_ERROR]
    time.sleep(0.5)
    assert Address.read().port == port


def test_hosts_that_start_at_once_share_one_sampler_and_outlive_its_death(no_sampler_yet):
    other_version = home() / "sampler-0.0.1.json"
    sampler_file(".json").write_text('{"port": ')
    other_version.write_text("{}")
    script = "import motion_adapter as ma; ma.generate('walks', 1); print(ma.server.address.Address.read().pid)"
    hosts = [
        subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) for _ in range(3)
    ]
    assert {int(host.communicate()[0]) for host in hosts} == {Address.read().pid}

    until(job := Job([Request("walks", 600, steps=1000)]), "Generating")
    os.kill(Address.read().pid, signal.SIGKILL)
    with pytest.raises(ma.MotionAdapterError, match=r"stopped midway\. Try again"):
        job.wait()
    assert len(ma.generate("walks", 1).joints) == 20

    resource.prlimit(
        pid := Address.read().pid, resource.RLIMIT_DATA, (memory("VmData") + 10**8,) * 2
    )
    with pytest.raises(ma.MotionAdapterError, match="out of memory"):
        ma.generate([ma.Action(text, 0, 600) for text in ("walks", "waves", "claps", "nods") * 3])
    assert len(ma.generate("walks", 1).joints) == 20 and Address.read().pid == pid
    stop_sampler(wait=True)
    assert Address.read() is None and not list(home().glob(".partial*"))


def test_a_killed_client_frees_the_sampler(clip):
    script = "from motion_adapter.server.client import Job, Request; Job([Request('walks', 600, steps=1000)]).wait(print)"
    with subprocess.Popen([sys.executable, "-u", "-c", script], stdout=subprocess.PIPE) as host:
        next(said for said in host.stdout if b"Generating" in said)
        host.kill()
    assert len(ma.generate("walks", 1, steps=2).joints) == 20


@pytest.mark.parametrize("damage", ["cut", "nan", "huge"])
def test_damaged_weights_say_what_to_do_and_work_once_mended(tmp_path, damage):
    file = Path(shutil.copy(BUNDLED / "backbone.safetensors", tmp_path))
    weights, details = read_tensors(BUNDLED / file.name)
    if damage == "cut":
        file.write_bytes(file.read_bytes()[:-9])
    else:
        value = {"nan": float("nan"), "huge": 6e4}[damage]
        spoilt = {name: weights[name] * 0 + value for name in ("output.bias", "scale.deviation")}
        write_tensors(file, weights | spoilt, details)
    with pytest.raises(ma.MotionAdapterError, match=r"damaged.* again"):
        ma.generate("walks", 1, backbone=tmp_path)
    shutil.copy(BUNDLED / file.name, tmp_path)
    assert np.array_equal(
        ma.generate("walks", 1, backbone=tmp_path).joints, ma.generate("walks", 1).joints
    )


def test_a_full_disk_leaves_the_old_file_and_no_partial_one(tmp_path, clip):
    (output := tmp_path / "clip.bvh").write_text("yesterday's work")
    done = subprocess.run(
        [sys.executable, "-m", "motion_adapter", "generate", "walks", "-o", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1 and "Cannot write" in done.stderr
    assert list(tmp_path.iterdir()) == [output] and output.read_text() == "yesterday's work"


class CutHub(http.server.BaseHTTPRequestHandler):
    """It promises a file, and ends early."""

    def do_HEAD(self, size=10**6):
        self.send_response(200)
        for name, value in (
            ("ETag", "a" * 64),
            ("X-Repo-Commit", "b" * 40),
            ("Content-Length", size),
        ):
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD(9)
        self.wfile.write(b"too short")


def test_a_cut_download_says_so_and_is_not_taken_for_clip(tmp_path):
    with http.server.HTTPServer((protocol.HOST, 0), CutHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        mock = {
            "HF_ENDPOINT": f"http://{protocol.HOST}:{hub.server_port}",
            "HF_HUB_CACHE": str(tmp_path),
            "NO_PROXY": protocol.HOST,
        }
        command = [sys.executable, "-m", "motion_adapter.core.models.clip_file", tmp_path]
        done = subprocess.run(
            command, env=os.environ | mock, capture_output=True, text=True, check=False
        )
        hub.shutdown()
    assert "could not be fetched" in done.stderr.splitlines()[-1]
    assert not list(tmp_path.rglob("*.safetensors"))
