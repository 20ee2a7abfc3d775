"""A request as it is typed: on the command line, or in a job file's cells."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..core.errors import RequestError
from ..core.motion.clip import Action, Motion
from ..core.motion.skeleton import Floats
from ..core.prompt.request import Request

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)"
_ACTION = re.compile(rf"\s*({_NUMBER})\s*-\s*({_NUMBER})\s*([\w\s,+]*):(.*)", re.DOTALL)
_POSE = re.compile(rf"\s*({_NUMBER})\s*=(.+?)(?:@({_NUMBER}))?")


def typed_request(
    prompt: str | None,
    *,
    actions: Sequence[str] = (),
    path: str | None = None,
    poses: Sequence[str] = (),
    base: str | Path | None = None,
    folder: Path = Path(),
    **fields: Any,
) -> Request:
    """Files are named from `folder`. A prompt beside `actions` lasts the whole clip."""
    timeline = list(map(_action, actions))
    under = Motion.load(folder / base) if base else None
    if prompt is None and not timeline:
        raise RequestError("Give a prompt, or a timeline of actions.")
    if prompt and timeline:
        whole = Request(timeline, fields.get("seconds"), base=under).duration
        timeline.insert(0, Action(prompt, 0, whole))
    return Request(
        timeline or prompt or "",
        path=None if path is None else _path(path),
        poses=dict(_pose(each, folder) for each in poses),
        base=under,
        **fields,
    )


def _action(text: str) -> Action:
    if not (found := _ACTION.fullmatch(text)):
        raise RequestError(
            f'Write an action as "2-5: wave" or "2-5 right_arm: wave", not "{text}".'
        )
    start, end, parts, words = found.groups()
    names: Any = re.findall(r"\w+", re.sub(r"(left|right)\s+", r"\1_", parts.lower()))
    return Action(words.strip(), float(start), float(end), names)


def _path(text: str) -> list[tuple[float, float]]:
    pairs = re.sub(r"\s*,\s*", ",", re.sub(r"[()\[\];]|(?<=[)\]]),", " ", text)).split()
    if not all(re.fullmatch(f"{_NUMBER},{_NUMBER}", pair) for pair in pairs):
        raise RequestError(f'Write a path as points x,z like "0,0 0,3 2.5,5", not "{text}".')
    return [(float(x), float(z)) for x, z in (pair.split(",") for pair in pairs)]


def _pose(text: str, folder: Path) -> tuple[float, Floats]:
    if not (found := _POSE.fullmatch(text)):
        raise RequestError(f'Write a pose as "2=clip.npz" or "2=clip.npz@1.5", not "{text}".')
    clip, second = Motion.load(folder / found[2].strip()), float(found[3] or 0)
    if not 0 <= second <= clip.seconds:
        raise RequestError(
            f"{found[2]} lasts {clip.seconds:g} s, so it has no pose at {second:g} s."
        )
    return float(found[1]), clip.points[min(round(second * clip.fps), len(clip.joints) - 1)]
