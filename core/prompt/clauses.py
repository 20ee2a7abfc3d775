"""Just enough English grammar to find the verb of a clause, given its lower-case words."""

import re

from .verbs import BASE_OF

DETERMINERS = set(
    "a an the his her their its my your some both one this that each "
    "another two three other".split()
)
PREPOSITIONS = set("with in on at of from like by for into over without".split())
_PEOPLE = set(
    "he she they it i we you someone somebody person man woman character figure guy girl boy human "
    "child him them".split()
)
_AUXILIARIES = set(
    "is are was were am be been being will should would can must please first just still now very "
    "to s re who".split()
)
_PHASE_VERBS = {"start", "begin", "keep", "continue", "try", "proceed", "pretend"}
# After "and" these bare forms are far more often things or places than orders.
_MOSTLY_NOUNS = set("back face elbow box block circle rest place lower guard close".split())
_NOT_VERBS = set(
    "something nothing anything everything thing ceiling morning evening building ring king string "
    "wing sling during".split()
)
# These qualify the action before them: "waves using the left hand".
_NOT_ACTIONS = {"using", "facing", "starting", "beginning", "leading", "alternating", "going"}
_NAMED_BY_A_PARTICIPLE = set(
    "jack jacks motion motions stance position gesture pose kick stick cane".split()
)
_BODY = "arms?|hands?|fists?|head|legs?|knees?"
_WITH_POSE = re.compile(
    rf"with (?:\w+ ){{0,2}}(?:{_BODY}) (?:\w+ed|\w+ing|up|out|on|over|above|in)\b"
)


def find_verb(words: list[str], *, expected: bool) -> int | None:
    """Where the clause's own verb is. It is `expected` after a link such as "while"."""
    at = (
        int(words[0] in ("make", "have", "let") and bool(_PEOPLE & set(words[1:3]))) if words else 0
    )
    while at < len(words):
        word, following = words[at], "".join(words[at + 1 : at + 2])
        if word in _PEOPLE or (word == "her" and following in BASE_OF and at == 1):
            at, expected = at + 1, True
        elif _comes_before_a_verb(word, following):
            at += 1
        elif word in DETERMINERS or (expected and word not in BASE_OF and _is_finite(following)):
            if (after := _after_subject(words, at, expected=expected)) is None:
                return None
            at, expected = after, True
        else:
            return at if _is_verb(word, following, expected=expected) else None
    return None


def opens_participle(words: list[str], at: int) -> bool:
    """True of "waving" in "walks forward waving", but not of "jumping" in "does jumping jacks"."""
    word, before, following = words[at], words[at - 1], "".join(words[at + 1 : at + 2])
    return (
        _is_participle(word)
        and word not in _NOT_ACTIONS
        and BASE_OF.get(before) not in {*_PHASE_VERBS, "do", "go", "stop", "practice", "mime"}
        and before not in DETERMINERS | PREPOSITIONS | _AUXILIARIES | {"shadow"}
        and following not in _NAMED_BY_A_PARTICIPLE
    )


def opens_pose(words: list[str], at: int) -> bool:
    """True of "with" in "walks with his arms crossed", but not in "waves with his left arm"."""
    return words[at] == "with" and bool(_WITH_POSE.match(" ".join(words[at:])))


def is_adverb(word: str) -> bool:
    return word.endswith("ly") and word not in BASE_OF


def _comes_before_a_verb(word: str, following: str) -> bool:
    begins = BASE_OF.get(word) in _PHASE_VERBS and (following == "to" or _is_participle(following))
    perfect = word in ("has", "had") and following in ("been", "just")
    return word in _AUXILIARIES or is_adverb(word) or begins or perfect


def _after_subject(words: list[str], start: int, *, expected: bool) -> int | None:
    """The first word after a subject such as "the old knight"."""
    for at in range(start + 1, min(start + 5, len(words))):
        word, before = words[at], words[at - 1]
        if before in PREPOSITIONS:
            return None
        begins_verb = (
            word in _AUXILIARIES or _is_finite(word) or (expected and _is_participle(word))
        )
        if before not in DETERMINERS and (before in _PEOPLE or begins_verb or is_adverb(word)):
            return at
    return None


def _is_participle(word: str) -> bool:
    return word.endswith("ing") and BASE_OF.get(word, word) != word


def _is_finite(word: str) -> bool:
    return BASE_OF.get(word, word) != word and not word.endswith("ing")


def _is_verb(word: str, following: str, *, expected: bool) -> bool:
    takes_object = following in DETERMINERS
    if word in BASE_OF:
        return expected or takes_object or word not in _MOSTLY_NOUNS
    if word in _NOT_VERBS or not word.isascii() or re.fullmatch(_BODY, word):
        return False
    inflected = re.search(r"(?<!ward|eway)(?<!s)s$|ed$", word) is not None
    return word.endswith("ing") or (inflected and (expected or takes_object))
