"""JSON-RPC 2.0, one message a line, and our types on the wire."""

import base64
import json
import operator
from collections.abc import Sequence
from dataclasses import asdict, fields
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ..core import errors
from ..core.motion.clip import Action, Motion
from ..core.motion.skeleton import FPS, Floats
from ..core.prompt.request import Request

type Message = dict[str, Any]
type Outcome = Motion | errors.MotionAdapterError
"""What became of one request among several."""

HOST = "127.0.0.1"
LONGEST_REQUEST = 32 * 2**20
MOST_CLIPS, MOST_FRAMES = 64, 100_000
_MOST_VALUES = 500_000

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
NO_SUCH_METHOD = -32601
INVALID_PARAMS = -32602
FAILED = -32603
REFUSED = -32001
CANCELLED = -32002
BAD_MODEL = -32003
BUSY = -32004

_ERRORS: dict[int, type[errors.MotionAdapterError]] = {
    INVALID_PARAMS: errors.RequestError,
    CANCELLED: errors.CancelledError,
    BAD_MODEL: errors.ModelError,
}


def to_line(**members: object) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **members}).encode() + b"\n"


def from_line(line: bytes) -> Message:
    """Raises ValueError for what is not JSON, and TypeError for JSON that is no message."""
    # Parsed, a line of empty lists would take twenty times its size.
    if line.count(b",") + line.count(b"[") > _MOST_VALUES:
        raise ValueError(f"the message has more than {_MOST_VALUES} values")
    try:
        message = json.loads(line)
    except RecursionError as error:
        raise ValueError("the message is nested too deeply") from error
    if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
        raise TypeError("it is not one JSON-RPC 2.0 message")
    return message


def error_to_wire(error: errors.MotionAdapterError) -> Message:
    code = next((code for code, kind in _ERRORS.items() if isinstance(error, kind)), FAILED)
    return {"code": code, "message": str(error)}


def error_from_wire(error: Message) -> errors.MotionAdapterError:
    return _ERRORS.get(error["code"], errors.SamplerError)(error["message"])


def motion_to_wire(motion: Motion) -> Message:
    return {
        "joints": _array_to_wire(motion.joints),
        "markers": None if motion.markers is None else _array_to_wire(motion.markers),
        "fps": motion.fps,
        "actions": [asdict(action) for action in motion.actions],
        "notes": motion.notes,
        "loops": motion.loops,
        "placed": motion.placed,
        "model": motion.model,
    }


def motion_from_wire(wire: Message) -> Motion:
    return Motion(
        _array_from_wire(wire["joints"]),
        wire.get("fps", FPS),
        wire.get("markers") and _array_from_wire(wire["markers"]),
        tuple(Action(**action) for action in wire.get("actions", ())),
        tuple(wire.get("notes", ())),
        **{name: wire[name] for name in ("loops", "placed", "model") if name in wire},
    )


def request_to_wire(request: Request) -> Message:
    wire = {field.name: getattr(request, field.name) for field in fields(request)}
    if not isinstance(request.prompt, str):
        wire["prompt"] = [asdict(action) for action in request.prompt]
    poses = [[second, _array_to_wire(joints)] for second, joints in request.poses.items()]
    return wire | {"poses": poses, "base": request.base and motion_to_wire(request.base)}


def request_from_wire(wire: Message) -> Request:
    try:
        prompt, base = wire["prompt"], wire.get("base")
        decoded: Message = {
            "prompt": [Action(**each) for each in prompt] if isinstance(prompt, list) else prompt,
            "poses": {second: _array_from_wire(joints) for second, joints in wire.get("poses", ())},
            "base": base and motion_from_wire(base),
        }
        return Request(**wire | decoded)
    except (
        TypeError,
        ValueError,
        KeyError,
        AttributeError,
        OverflowError,
        errors.MotionError,
    ) as error:
        raise errors.RequestError(f"The request's fields are wrong: {error!r}") from error


def requests_to_wire(requests: Sequence[Request]) -> list[Message]:
    """Each after the first names only the fields in which it differs from the one before."""
    wires = [request_to_wire(request) for request in requests]
    changes = ({n: v for n, v in now.items() if v != before[n]} for before, now in pairwise(wires))
    return [wires[0], *changes]


def requests_from_wire(wires: Any) -> list[Request]:
    if not isinstance(wires, list) or not all(isinstance(wire, dict) for wire in wires):
        raise errors.RequestError("The requests must be a list of objects.")
    if not 0 < len(wires) <= MOST_CLIPS:
        raise errors.RequestError(f"A call takes 1 to {MOST_CLIPS} requests, not {len(wires)}.")
    requests = list(map(request_from_wire, accumulate(wires, operator.or_)))
    if sum(request.frames for request in requests) > MOST_FRAMES:
        raise errors.RequestError(
            f"The clips of one call may last {MOST_FRAMES // FPS} seconds in all. "
            "Ask for fewer takes."
        )
    return requests


def clips(outcomes: list[Outcome]) -> list[Motion]:
    """For callers that want all or nothing."""
    for outcome in outcomes:
        if not isinstance(outcome, Motion):
            raise outcome
    return [outcome for outcome in outcomes if isinstance(outcome, Motion)]


def outcome_to_wire(outcome: Outcome) -> Message:
    if isinstance(outcome, Motion):
        return motion_to_wire(outcome)
    return {"error": error_to_wire(outcome)}


def outcome_from_wire(wire: Message) -> Outcome:
    return error_from_wire(wire["error"]) if "error" in wire else motion_from_wire(wire)


def _array_to_wire(array: Floats) -> Message:
    return {"shape": array.shape, "data": base64.b64encode(array.astype("<f4").tobytes()).decode()}


def _array_from_wire(wire: Message) -> Floats:
    return np.frombuffer(base64.b64decode(wire["data"]), "<f4").reshape(wire["shape"])
