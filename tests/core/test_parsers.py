"""Whatever a parser of ours is given, it answers or refuses. Each test is a short, seeded fuzz."""

import contextlib
import json
import random
from pathlib import Path

import numpy as np
import pytest

import motion_adapter as ma
from motion_adapter.cli.job_files import read_jobs
from motion_adapter.core.motion.skeleton import REST
from motion_adapter.core.prompt.request import Request
from motion_adapter.core.retarget.bvh_reading import read_bvh
from motion_adapter.server import protocol

STILL = ma.Motion(np.tile(REST[:22], (12, 1, 1)))
SCRAPS = [
    b"nan",
    b"{",
    b"}",
    b"\n",
    b'"',
    b",",
    b";",
    b"\0",
    b"-",
    b"1e999",
    b"End Site",
    b"9" * 11,
    b"~x",
]
ODD = [
    None,
    True,
    0,
    -1,
    1e308,
    10**400,
    float("nan"),
    "",
    "~nobody/x",
    "\ud800",
    [],
    [[]],
    {},
    [None],
]


def read_rows(path):
    for row in read_jobs(path, ".bvh"):
        with contextlib.suppress(ma.MotionAdapterError):
            row.read()


def spoilt(content, rng, head):
    content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        at = rng.choice([rng.randrange(head), len(content) - rng.randrange(head)])
        content[at : at + rng.choice([0, 1, 1, 30])] = rng.choice([*SCRAPS, b"", rng.randbytes(1)])
    return content


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "read", "head", "count"),
    [
        ("a.npz", ma.Motion.load, 400, 600),
        ("a.npy", ma.Motion.load, 120, 600),
        ("a.bvh", read_bvh, 3000, 120),
        ("a.csv", read_rows, 60, 600),
    ],
)
def test_a_spoilt_file_is_read_or_refused(tmp_path, name, read, head, count):
    STILL.save(tmp_path / "a.npz")
    STILL.save(tmp_path / "a.bvh")
    np.save(tmp_path / "a.npy", STILL.joints)
    (tmp_path / "a.csv").write_text("name,prompt,seconds,base,backbone\na,walks,2,a.npz,~/models\n")
    content, rng, refusals = (tmp_path / name).read_bytes(), random.Random(0), 0
    for _ in range(count):
        (path := tmp_path / f"spoilt {name}").write_bytes(
            spoilt(content, rng, min(head, len(content)))
        )
        try:
            read(path)
        except ma.MotionAdapterError as error:
            refusals += path.name in str(error)
    assert 0 < refusals < count


def test_an_archive_that_unpacks_to_too_much_is_refused(tmp_path):
    np.savez_compressed(tmp_path / "a.npz", joints=np.zeros((400_000, 22, 3)))
    with pytest.raises(ma.MotionAdapterError, match="more than 200 MB"):
        ma.Motion.load(tmp_path / "a.npz")


def test_a_request_crosses_the_wire_whole_and_a_spoilt_one_is_refused():
    timeline = [ma.Action('says "=1"\n歩く', 0, 2, ["head"])]
    request = Request(
        timeline, 3, 7, backbone=Path("a b"), path=[(0, 1)], poses={1: REST}, base=STILL
    )
    wires = json.loads(json.dumps(protocol.requests_to_wire(request.takes(2))))
    assert wires[1] == {"seed": 8}
    assert protocol.request_to_wire(
        protocol.requests_from_wire(wires)[0]
    ) == protocol.request_to_wire(request)

    def odd(value):
        if rng.random() < 0.25 or not value or not isinstance(value, list | dict):
            return rng.choice(ODD)
        value = value.copy()
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = odd(value[key])
        return value

    rng, refusals = random.Random(0), 0
    for _ in range(2000):
        try:
            protocol.requests_from_wire([odd(wires[0])])
        except ma.MotionAdapterError:
            refusals += 1
    assert 1000 < refusals < 2000


def test_a_table_or_a_skeleton_past_its_limit_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("name,prompt\n" + "a,walks\n" * 100_001)
    with pytest.raises(ma.MotionAdapterError, match="more than 100000 rows"):
        read_jobs(tmp_path / "a.csv", ".bvh")
    (tmp_path / "a.bvh").write_text("HIERARCHY\n" + "JOINT a\n{\n" * 10_001)
    with pytest.raises(ma.MotionAdapterError, match="more than 10000 joints"):
        read_bvh(tmp_path / "a.bvh")
