"""Left and right in a text."""

import re

NAMED_HAND = re.compile(r"\b(left|right) (?:hand|arm|fist)")
_OPPOSITES = {
    "left": "right",
    "right": "left",
    "clockwise": "counterclockwise",
    "counterclockwise": "clockwise",
}
_SIDE = re.compile(r"\b(?:(left|right)(?=(?:wards?)?\b)|((?:counter|anti)[- ]?)?clock[- ]?wise)")


def names_side(text: str) -> bool:
    return _SIDE.search(text) is not None


def swap_sides(text: str) -> str:
    """What a mirrored clip shows, given lower-case `text` for the original."""
    return _SIDE.sub(
        lambda found: _OPPOSITES[found[1] or ("counterclockwise" if found[2] else "clockwise")],
        text,
    )
