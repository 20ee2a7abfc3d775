"""What a bone's name suggests. Names can be meaningless or wrong, so these are only hints."""

import re
from functools import lru_cache

_ROLES = {
    "helper": r"twist|roll|捩|share|pole|target|\bik\b|ｉｋ|\b(end|nub|tip)\b|先"
    r"|\bdummy|\bshadow|helper",
    "extra": r"hair|skirt|cloth|\bcape|coat|wing|tail|\bears?\b|breast|bust|sleeve"
    r"|髪|スカート|袖|羽|胸",
    "foot": r"toe|\bball\b|つま先",
    "ankle": r"foot|ankle|足首",
    "knee": r"knee|calf|shin|low(er)? ?leg|ひざ",
    "hip": r"thigh|up(per)? ?leg|femur|(left|right|\b[lr]) hip$|^[左右]足$",
    "leg": r"leg",
    "finger": r"thumb|index|middle|\bring|pinky|little|finger|指",
    "wrist": r"hand|wrist|手首",
    "elbow": r"elbow|fore ?arm|low(er)? ?arm|ひじ",
    "collar": r"collar|clavicle|肩",
    "shoulder": r"arm\b|shldr|腕",
    "head": r"\bhead\b(?! ?top)|頭",
    "neck": r"neck|首",
    "pelvis": r"\bhips?\b|pelvis",
}
_ROLE_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}


def _words(name: str) -> str:
    spaced = re.sub(
        r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W\d_]+", " ", name.split(":")[-1]
    )
    return " ".join(spaced.lower().split())


@lru_cache(4096)
def role(name: str) -> str:
    """A joint without its side, "leg", "finger", "helper", "extra" (hair, cloth), or nothing."""
    words = _words(name)
    return next((role for role, pattern in _ROLE_PATTERNS.items() if pattern.search(words)), "")


def leftness(name: str) -> int:
    """1 for a name that says left, -1 for right, else 0."""
    words = _words(name)
    return bool(re.search(r"left|\bl\b|左", words)) - bool(re.search(r"right|\br\b|右", words))
