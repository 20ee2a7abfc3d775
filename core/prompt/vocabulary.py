"""The words that decide what an action is."""

import re
from itertools import takewhile

from .clauses import DETERMINERS, PREPOSITIONS
from .splitter import caption
from .verbs import BASE_OF

# These say nothing until their object is known: "does a backflip", "plays the violin".
_LIGHT_VERBS = {"do", "perform", "make", "play", "practice", "ride", "use", "mime", "act", "give"}
_LIGHT_VERBS |= {"take", "have", "go"}


def lemmas(text: str) -> list[str]:
    words = re.findall(r"[^\W\d_]+", text.lower())
    return [BASE_OF.get(word) or re.sub("(?<=..[^s])s$", "", word) for word in words]


def key_words(action: str) -> list[str]:
    """Lemmas that a model must know to perform an action: its verb, and what completes it."""
    sentence = re.sub(r"\bback[- ]flip", "backflip", caption(action))
    if not sentence.startswith("a person "):
        return lemmas(sentence)
    verb, *rest = lemmas(re.sub("^a person (is )?", "", sentence))
    completions = [rest] if verb in _LIGHT_VERBS else []
    if "like" in rest:
        completions.append(rest[rest.index("like") + 1 :])
    phrases = [takewhile(lambda word: word not in PREPOSITIONS, words) for words in completions]
    nouns = [[word for word in phrase if word not in DETERMINERS] for phrase in phrases]
    return [verb, *(noun[-1] for noun in nouns if noun)]


def looks_english(action: str) -> bool:
    common = DETERMINERS | PREPOSITIONS | BASE_OF.keys()
    return caption(action).startswith("a person ") or not common.isdisjoint(lemmas(action))
