"""Saying so when an action is one that the model has hardly seen."""

from torch import Tensor

from ..models.repertoire import Repertoire
from ..prompt.vocabulary import key_words, looks_english


def doubt(action: str, tokens: Tensor, repertoire: Repertoire) -> str | None:
    """A note for the user, unless the action is familiar. `tokens` are its text features."""
    if all(word in repertoire.words for word in key_words(action)):
        return None
    language = "" if looks_english(action) else " It understands English only."
    near = ", ".join(repertoire.nearest(tokens))
    return (
        f'The model has hardly seen "{action}", so the clip may not show it.{language} '
        f"Near things that it knows: {near}."
    )
