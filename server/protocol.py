"""JSON-RPC 2.0, one message a line, and our types on the wire."""

import base64
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from ..core import errors
from ..core.motion.clip import Action, Motion
from ..core.motion.skeleton import Floats

type Message = dict[str, Any]

HOST = "127.0.0.1"
LONGEST_REQUEST = 64 * 1024

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
NO_SUCH_METHOD = -32601
INVALID_PARAMS = -32602
FAILED = -32603
REFUSED = -32001
CANCELLED = -32002
BAD_MODEL = -32003

_ERRORS: dict[int, type[errors.MotionAdapterError]] = {
    INVALID_PARAMS: errors.RequestError,
    CANCELLED: errors.CancelledError,
    BAD_MODEL: errors.ModelError,
}


def to_line(**fields: object) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **fields}).encode() + b"\n"


def from_line(line: bytes) -> Message:
    """Raises ValueError for anything but a JSON-RPC message."""
    try:
        message = json.loads(line)
    except RecursionError as error:
        raise ValueError("the message is nested too deeply") from error
    if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
        raise ValueError("not a JSON-RPC 2.0 message")
    return message


def error_code(error: Exception) -> int:
    return next((code for code, kind in _ERRORS.items() if isinstance(error, kind)), FAILED)


def error_from_wire(error: Message) -> errors.MotionAdapterError:
    return _ERRORS.get(error["code"], errors.SamplerError)(error["message"])


def motion_to_wire(motion: Motion) -> Message:
    return {
        "joints": _array_to_wire(motion.joints),
        "markers": None if motion.markers is None else _array_to_wire(motion.markers),
        "fps": motion.fps,
        "actions": [asdict(action) for action in motion.actions],
        "notes": motion.notes,
    }


def motion_from_wire(wire: Message) -> Motion:
    return Motion(
        _array_from_wire(wire["joints"]),
        wire["fps"],
        wire["markers"] and _array_from_wire(wire["markers"]),
        tuple(Action(**action) for action in wire["actions"]),
        tuple(wire["notes"]),
    )


def _array_to_wire(array: Floats) -> Message:
    return {"shape": array.shape, "data": base64.b64encode(array.astype("<f4").tobytes()).decode()}


def _array_from_wire(wire: Message) -> Floats:
    return np.frombuffer(base64.b64decode(wire["data"]), "<f4").reshape(wire["shape"])
