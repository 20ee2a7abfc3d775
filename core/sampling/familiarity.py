"""Saying so when an action is one that the model has hardly seen."""

from torch import Tensor

from ..models.repertoire import Repertoire
from ..prompt.vocabulary import key_words, lemmas


def doubt(action: str, tokens: Tensor, repertoire: Repertoire) -> str | None:
    """A note for the user, unless the action is familiar. `tokens` are its text features."""
    if all(word in repertoire.words for word in key_words(action)):
        return None
    words = [word for word in lemmas(action) if len(word) > 2] or lemmas(action)
    mostly_strange = 2 * sum(word in repertoire.words for word in words) < len(words)
    language = " It understands English only." if mostly_strange else ""
    near = ", ".join(repertoire.nearest(tokens))
    return (
        f'The model has hardly seen "{action}", so the clip may not show it.{language} '
        f"Near things that it knows: {near}."
    )
