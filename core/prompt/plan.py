"""Laying a request's actions out in time."""

import re

from ..errors import RequestError
from ..motion.clip import Action
from ..motion.skeleton import ARMS, FPS, Part
from .limits import MOST_ACTIONS, SHORTEST_SECONDS
from .request import Request
from .sides import NAMED_HAND
from .splitter import split_actions

MOST_AT_ONCE = 12
_NUMBERS = ["a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_DURATION = re.compile(rf" for (\d+(?:\.\d+)?|{'|'.join(_NUMBERS)}) ?(?:s|secs?|seconds?)\b")


def plan(request: Request) -> list[Action]:
    """Single actions, with parts only where the user gave them."""
    if isinstance(request.prompt, str):
        # A clip that is longer than its base is an extension, and the sentence fills the new time.
        start = request.base_frames / FPS if request.base_frames < request.frames else 0
        spans = [Action(request.prompt.strip(), start, request.duration)]
    else:
        spans = list(request.prompt)
    actions = [action for span in spans for action in _split(span)] if request.compose else spans
    if len(actions) > MOST_ACTIONS:
        raise RequestError(
            f"There are {len(actions)} actions; the most for a clip is {MOST_ACTIONS}."
        )
    at_once = max(sum(a.start <= each.start < a.end for a in actions) for each in actions)
    if at_once > MOST_AT_ONCE:
        raise RequestError(f"{at_once} actions overlap; the most at once is {MOST_AT_ONCE}.")
    return actions


def _split(span: Action) -> list[Action]:
    """Stages share the time that "for 2 seconds" does not claim."""
    if span.parts:
        _check_side(span)
        return [span]
    stages, seconds = split_actions(span.text) or [[span.text]], span.end - span.start
    asked = [max(map(_stated_seconds, stage)) for stage in stages]
    needed = sum(each or SHORTEST_SECONDS for each in asked)
    if len(stages) > 1 and needed > seconds + 1e-6:
        raise RequestError(
            f"These actions need at least {needed:g} seconds, but the clip has {seconds:g}."
        )
    share = (seconds - sum(asked)) / max(asked.count(0), 1)
    actions, start = [], span.start
    for stage, stated in zip(stages, asked, strict=True):
        end = span.end if stage is stages[-1] else start + (stated or share)
        actions += [Action(_DURATION.sub("", text), start, end) for text in stage]
        start = end
    return actions


def _check_side(action: Action) -> None:
    given = ARMS.intersection(action.parts)
    named = {Part(f"{side}_arm") for side in NAMED_HAND.findall(action.text.lower())}
    if given and named and not given & named:
        raise RequestError(f'"{action.text}" names one arm, but its parts give it the other.')


def _stated_seconds(text: str) -> float:
    if not (found := _DURATION.search(text)):
        return 0
    seconds = max(_NUMBERS.index(found[1]), 1) if found[1] in _NUMBERS else float(found[1])
    return max(seconds, SHORTEST_SECONDS)
