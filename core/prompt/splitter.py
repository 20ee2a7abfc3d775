"""Finding the actions in a sentence, and whether they happen together or in turn."""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum

from .clauses import PREPOSITIONS, find_verb, is_adverb, opens_participle, opens_pose
from .verbs import BASE_OF, third_person


class _Link(IntEnum):
    """How a clause relates to the one before it. Of several links in a row the highest counts."""

    AND = 0
    STOP = 1
    TOGETHER = 2
    EARLIER = 3
    THEN = 4


_LINKS = {
    _Link.THEN: r"\b(?:after that|after which|afterwards?|followed by|finally|then|next(?! to)"
    r"|before|later|until)\b|->|→",
    _Link.TOGETHER: r"\b(?:all the while|at the same time(?: as)?|at once|as well as"
    r"|(?<!\ba )while|whilst|when|as(?! if| though| \w+ as| a\b| possible)"
    r"|meanwhile|simultaneously|during|also)\b",
    _Link.EARLIER: r"\bafter\b(?! a | an | the | him| her| them| some)",
    _Link.STOP: r"[.;!?](?!\d)|\n",
    _Link.AND: r"\b(?:and|but|plus)\b|[,&+]",
}
_LINK = re.compile("|".join(f"(?P<{link.name}>{words})" for link, words in _LINKS.items()))
_NOISE = re.compile(r"[\"“”()\[\]*_:]|['’](?=s\b|re\b|\W|$)|(?<!\w)['‘]|\s[-–—]+\s|^[-–—•]\s")
_DIRECTION = re.compile(
    r"to |with |in |on |(back|for|up|down)(wards?)?\b|left|right|sideways|\w+ly$"
)
_ENDINGS = {"stop", "halt", "pause", "land", "fall", "collapse", "return"}


@dataclass
class _Clause:
    """`joiner` has the words and marks of its link. `verb` is an index into `words`."""

    link: _Link
    joiner: list[str]
    words: list[str]
    verb: int | None = None


def split_actions(sentence: str) -> list[list[str]]:
    """Stages in their order, each a list of simultaneous actions without their subject."""
    clauses = _rejoin([part for each in _cut(_clean(sentence)) for part in _unstack(each)])
    # "After A, B" and "Before A, B" put the link in front of the wrong clause.
    if len(clauses) > 1 and clauses[1].link is _Link.AND:
        opening = {"after": _Link.THEN, "before": _Link.EARLIER}
        clauses[1].link = opening.get("".join(clauses[0].joiner), _Link.AND)
    stages: list[list[str]] = []
    current: list[str] = []
    for clause in clauses:
        if not stages or clause.link in (_Link.THEN, _Link.STOP) or _ends_what_came_before(clause):
            stages.append(current := [])
        elif clause.link is _Link.EARLIER:
            stages.insert(len(stages) - 1, current := [])
        if (phrase := _phrase(clause)) not in current:
            current.append(phrase)
    return stages


def caption(action: str) -> str:
    """An action in the form that the backbone knows best: "a person waves"."""
    words = _clean(action).replace(".", " ").split()
    if (at := find_verb(words, expected=True)) is None:
        return " ".join(words)
    verb, *rest = _phrase(_Clause(_Link.AND, [], words, at)).split()
    if verb in BASE_OF:
        verb = third_person(BASE_OF[verb])
    elif verb.endswith("ing"):
        verb = f"is {verb}"
    return " ".join(["a person", verb, *rest])


def _clean(text: str) -> str:
    return _NOISE.sub(" ", unicodedata.normalize("NFKC", text).lower())


def _cut(text: str) -> list[_Clause]:
    clauses: list[_Clause] = []
    link, joiner, position = _Link.AND, list[str](), 0
    for found in [*_LINK.finditer(text), None]:
        if words := text[position : found.start() if found else None].split():
            clauses.append(_Clause(link, joiner, words))
            link, joiner = _Link.AND, []
        if found:
            link, position = max(link, _Link[str(found.lastgroup)]), found.end()
            joiner.append(found[0])
    if link is _Link.TOGETHER and clauses and clauses[-1].link < link:
        clauses[-1].link = link  # A closing "at the same time".
    return clauses or [_Clause(_Link.AND, [], text.split())]


def _unstack(clause: _Clause) -> list[_Clause]:
    """Find a clause's verb, and part from it a second action that follows with no link."""
    words = clause.words
    expected = (
        not clause.joiner
        or clause.link is _Link.STOP
        or clause.joiner[-1] in ("while", "whilst", "then")
    )
    clause.verb = find_verb(words, expected=expected)
    for at in range(len(words) if clause.verb is None else clause.verb + 1, len(words)):
        if opens_participle(words, at):
            clause.words = words[:at]
            return [clause, *_unstack(_Clause(_Link.TOGETHER, ["while"], words[at:]))]
        if opens_pose(words, at):
            clause.words = words[:at]
            return [clause, _Clause(_Link.TOGETHER, [], ["keeping", *words[at + 1 :]], 0)]
    return [clause]


def _rejoin(clauses: list[_Clause]) -> list[_Clause]:
    """Put back what has no verb of its own: "up and down", "left and right hand"."""
    joined = clauses[:1]
    for clause in clauses[1:]:
        last, link_word = joined[-1], "".join(clause.joiner[-1:])
        if (
            clause.verb is not None
            and last.verb is None
            and last.words[0] in PREPOSITIONS | _adverbs(last)
        ):
            # An opening such as "with the left hand," belongs to the verb that follows.
            joined[-1] = _Clause(last.link, last.joiner, clause.words + last.words, clause.verb)
        elif clause.verb is not None or link_word in ("while", "whilst", "followed by"):
            joined.append(clause)
        elif link_word != "then":
            last.words += [word for word in clause.joiner if word[0].isalpha()] + clause.words
        elif last.verb is not None and _DIRECTION.match(" ".join(clause.words)):
            # "Walks forward, then backward" repeats its verb.
            joined.append(_Clause(_Link.THEN, [], [last.words[last.verb], *clause.words], 0))
        else:
            joined.append(clause)
    return joined


def _adverbs(clause: _Clause) -> set[str]:
    return set(filter(is_adverb, clause.words))


def _ends_what_came_before(clause: _Clause) -> bool:
    """True of the second half of "runs and stops", which cannot mean both at once."""
    if clause.link is not _Link.AND or clause.verb is None:
        return False
    verb, *rest = clause.words[clause.verb :]
    verb = BASE_OF.get(verb, verb)
    return verb in _ENDINGS or (
        verb in ("sit", "stand", "get", "lie", "lay") and bool({"up", "down"} & set(rest[:2]))
    )


def _phrase(clause: _Clause) -> str:
    manner = filter(is_adverb, clause.words[: clause.verb or 0])
    return " ".join([*clause.words[clause.verb or 0 :], *manner])
