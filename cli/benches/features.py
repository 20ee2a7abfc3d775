"""Every feature through every interface, on short and long clips."""

import json
import socket
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from ...core.motion.clip import Motion
from ...core.motion.skeleton import REST
from ...core.prompt.request import Request
from ...server import protocol
from ...server.address import Address
from ...server.client import Job
from ...server.protocol import clips
from ..blender_runs import has_bpy
from ..tables import print_table
from .cases import CASES, Case
from .timing import Bench, milliseconds, run_command

_LENGTHS = (2, 10, 600)


def print_features(bench: Bench) -> None:
    interfaces: dict[str, Callable[[Bench, Case], Callable[[], object] | None]] = {
        "Socket": _by_socket,
        "Script": _by_script,
        "Command": _by_command,
    }
    if has_bpy():
        from .in_blender import by_operator

        interfaces["Panel"] = by_operator

    def cells(case: Case) -> Iterator[str]:
        for interface in interfaces.values():
            work = interface(bench, case)
            yield milliseconds(bench.seconds(work, slow=case.seconds > 100)) if work else ""

    cases = (replace(case, seconds=seconds) for case in CASES for seconds in _LENGTHS)
    print_table(
        ["Feature, in ms", "Seconds", *interfaces],
        ([case.name, case.seconds, *cells(case)] for case in cases),
    )


@cache
def _walk(seconds: float) -> Motion:
    return clips(Job([Request("walks", seconds)]).wait())[0]


def _requests(bench: Bench, case: Case) -> list[Request]:
    return Request(
        case.prompt(bench),
        case.seconds,
        loop=case.loop,
        path=case.path(),
        poses=dict.fromkeys(case.pose_times(), REST[:22]),
        base=_walk(case.seconds) if case.layer else None,
    ).takes(case.takes)


def _by_socket(bench: Bench, case: Case) -> Callable[[], object] | None:
    def call() -> None:
        address = Address.read() or Address(0, 0, "")
        params = {
            "requests": protocol.requests_to_wire(_requests(bench, case)),
            "token": address.token,
        }
        with (
            socket.create_connection((protocol.HOST, address.port)) as link,
            link.makefile("rb") as lines,
        ):
            link.sendall(protocol.to_line(id=1, method="generate_many", params=params))
            reply = next(message for message in map(json.loads, lines) if "method" not in message)
        clips(list(map(protocol.outcome_from_wire, reply["result"])))

    _walk(case.seconds if case.layer else 1)
    return None if case.needs_blender else call


def _by_script(bench: Bench, case: Case) -> Callable[[], object] | None:
    return None if case.needs_blender else lambda: clips(Job(_requests(bench, case)).wait())


def _by_command(bench: Bench, case: Case) -> Callable[[], object] | None:
    if case.rigify or (case.export and not has_bpy()):
        return None
    output = bench.folder / f"clip.{case.export or 'bvh'}"
    options = [
        "-o",
        output,
        "--seconds",
        case.seconds,
        "--takes",
        case.takes,
        *["--loop"] * case.loop,
    ]
    if case.layer:
        _walk(case.seconds).save(base := bench.folder / "base.npz")
        options += ["--base", base]
    if path := case.path():
        options += ["--path", " ".join(f"{x},{z}" for x, z in path)]
    np.save(pose := Path(bench.folder, "pose.npy"), REST[:22])
    options += [word for second in case.pose_times() for word in ("--pose", f"{second}={pose}")]
    command = "animate" if case.export else "generate"
    return lambda: run_command(command, case.prompt(bench), *options)
