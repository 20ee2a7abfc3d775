"""Laying a sentence's actions out in time."""

import re

from ..errors import RequestError
from ..motion.clip import Action
from .request import SHORTEST_SECONDS, Request
from .splitter import split_actions

MOST_ACTIONS = 12
_NUMBERS = ["a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_DURATION = re.compile(rf" for (\d+(?:\.\d+)?|{'|'.join(_NUMBERS)}) ?(?:s|secs?|seconds?)\b")


def plan(request: Request) -> list[Action]:
    """Actions without parts. Stages share the time that "for 2 seconds" does not claim."""
    if not request.compose:
        return [Action(request.prompt.strip(), 0, request.seconds)]
    stages = split_actions(request.prompt)
    if (count := sum(map(len, stages))) > MOST_ACTIONS:
        raise RequestError(
            f"The prompt has {count} actions; the most for a clip is {MOST_ACTIONS}."
        )
    asked = [max(map(_stated_seconds, stage)) for stage in stages]
    needed = sum(seconds or SHORTEST_SECONDS for seconds in asked)
    if len(stages) > 1 and needed > request.seconds + 1e-6:
        raise RequestError(
            f"These actions need at least {needed:g} seconds, but the clip has {request.seconds:g}."
        )
    share = (request.seconds - sum(asked)) / max(asked.count(0), 1)
    actions, start = [], 0.0
    for stage, seconds in zip(stages, asked, strict=True):
        end = request.seconds if stage is stages[-1] else start + (seconds or share)
        actions += [Action(_DURATION.sub("", text), start, end) for text in stage]
        start = end
    return actions


def _stated_seconds(text: str) -> float:
    if not (found := _DURATION.search(text)):
        return 0
    seconds = max(_NUMBERS.index(found[1]), 1) if found[1] in _NUMBERS else float(found[1])
    return max(seconds, SHORTEST_SECONDS)
