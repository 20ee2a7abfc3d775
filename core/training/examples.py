"""Takes become weighted, captioned examples."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..motion.features import POSE, YAW_RATE, decode, encode
from ..motion.kinematics import LEFT, RIGHT, Kinematics, Y
from ..motion.signals import length, runs
from ..motion.skeleton import ARMS, SIDES, Floats, Part, mirror
from ..prompt.sides import NAMED_HAND, names_side, swap_sides
from ..prompt.verbs import BASE_OF
from .activity import busier_arm, leading_parts
from .corpora.take import Caption, Take
from .loops import best_loop, close_loop
from .patterns import PATTERNS, Pattern
from .wording import sentences

LONGEST = 200
_SHORTEST = 24
_LEAST_EXCURSION = 0.4
_RESTING_HAND = -0.3
PATTERN_SHARE = 0.55
WORDINGS = 320
_OFF_FLOOR_WORDS = re.compile("climb|stair|ladder|swim|stroke|step(s|ping)? (up|down|on)")
_SEQUENCE = re.compile(r"\b(then|and|before|after|to (?!the|h))\b|[,.;] ")
_TURN = "[turn|turn|spin|rotate][| around| right| to the right| clockwise]"
# Added to a straight cycle, in radians a second to the right.
_STEERING = (
    ("{}[ in a circle| in circles| around in a circle][|| clockwise| to the right]", -0.95),
    (f"[{{}} [while|and] {_TURN}|{_TURN} [while|and] {{}}]", -1.15),
)


@dataclass(frozen=True)
class Example:
    """[frames, 83] features and what they show.

    Played past its last frame, an example goes on from `loop_start`. A `steady` one may begin at
    any frame.
    """

    take: str
    features: Floats
    captions: tuple[str, ...]
    parts: frozenset[Part]
    weight: float = 1.0
    loop_start: int | None = None
    steady: bool = False
    pattern: str = ""


def build_examples(
    takes: list[Take], pattern_share: float = PATTERN_SHARE, wordings: int = WORDINGS
) -> list[Example]:
    """Examples whose weights sum to one, with rare actions weighted up."""
    drills = _scaled(_recognised(takes, wordings), pattern_share) if pattern_share else []
    return _scaled(described_examples(takes), 1 - pattern_share) + drills


def described_examples(takes: list[Take], shortest: int = _SHORTEST) -> list[Example]:
    """Of the takes' own captions alone."""
    return _weigh_by_rarity([each for take in takes for each in _described(take, shortest)])


def _scaled(examples: list[Example], total: float) -> list[Example]:
    present = sum(example.weight for example in examples)
    return [replace(example, weight=example.weight * total / present) for example in examples]


def _described(take: Take, shortest: int) -> Iterator[Example]:
    """An example for each captioned span, and for the title of a short take."""
    captions = list(take.captions)
    if take.title and len(take.points) <= 1.5 * LONGEST and not re.search(r"[A-Z\d(]", take.title):
        captions.append(Caption(take.title, 0, len(take.points)))
    spans = defaultdict(list)
    for caption in captions:
        text = " ".join(caption.text.lower().split()).rstrip(". ")
        if not take.off_floor or _OFF_FLOOR_WORDS.search(text):
            spans[caption.start, min(caption.end, len(take.points))].append(text)
    for (start, end), texts in spans.items():
        if end - start < shortest or sum(start <= f < end for f in take.glitch_frames) > 2:
            continue
        body = Kinematics(take.points[start:end])
        parts = leading_parts(body)
        features, loop_start = _extendable(encode(body.points), texts)
        sided = tuple(each for text in texts for each in _with_true_side(text, body, parts))
        yield Example(take.name, features, sided, parts, loop_start=loop_start)


def _with_true_side(text: str, body: Kinematics, parts: frozenset[Part]) -> list[str]:
    """Correct a caption that names the idle hand; add a variant of a short one that names none."""
    arm = busier_arm(body)
    if arm is None:
        return [text]
    if set(NAMED_HAND.findall(text)) == {SIDES[LEFT + RIGHT - arm]}:
        return [NAMED_HAND.sub(lambda hand: swap_sides(hand[0]), text)]
    if parts < ARMS and not names_side(text) and not re.search("hand|arm|and|then", text):
        return [text, f"{text} with the {SIDES[arm]} hand"]
    return [text]


def _extendable(features: Floats, texts: list[str]) -> tuple[Floats, int | None]:
    """Repeat a single action, or hold a still ending, to fill a clip longer than the take."""
    count = len(features)
    if sum(bool(_SEQUENCE.search(text)) for text in texts) < len(texts) / 2:
        loop = best_loop(features, range(count // 3), range(2 * count // 3, count), 16)
        if loop:
            return close_loop(features, *loop), loop[0]
    ending = features[-8:]
    if np.ptp(ending[:, POSE], axis=0).max() < 0.04 and abs(ending[:, :3]).mean() < 0.05:
        return close_loop(features, count - 8, count - 1), count - 8
    return features, None


def _weigh_by_rarity(examples: list[Example]) -> list[Example]:
    verbs = [
        [{BASE_OF[w] for w in re.findall("[a-z]+", text) if w in BASE_OF} for text in each.captions]
        for each in examples
    ]
    counts = Counter(verb for captions in verbs for verb in set[str]().union(*captions))

    def rarity(found: set[str]) -> float:
        return float(np.mean([max(counts[verb], 12) ** -0.5 for verb in found] or [0.1]))

    return [
        replace(example, weight=float(np.mean([rarity(found) for found in captions])))
        for example, captions in zip(examples, verbs, strict=True)
    ]


def _recognised(takes: list[Take], draws: int) -> list[Example]:
    """Loops of every pattern. A pattern has its stated weight however many takes show it."""
    found: dict[Pattern, list[Example]] = defaultdict(list)
    for take in takes:
        if take.off_floor or len(take.points) < 16:
            continue
        for points in (take.points, mirror(take.points)):
            body, features = Kinematics(points), encode(points)
            for pattern in PATTERNS:
                loops = list(_loops_of(pattern, take, body, features))
                found[pattern] += [replace(each, weight=len(loops) ** -0.5) for each in loops]
    examples = []
    for pattern, loops in found.items():
        # A stretch that leads with other parts than most do is a false find: a jump for a stretch.
        usual = Counter(each.parts for each in loops).most_common(1)
        loops = [each for each in loops if each.parts == usual[0][0]]
        variants = [("{}", 0.0, 1.0)]
        if pattern.steerable:
            variants += [(words, rate, 0.3) for words, rate in _STEERING]
        for words, yaw_rate, share in variants:
            wordings = ";".join(words.replace("{}", each) for each in pattern.wordings.split(";"))
            if yaw_rate:
                wordings = re.sub(r"\| (straight ahead|in a straight line)", "", wordings)
            captions = sentences(wordings, draws, random.Random(wordings))
            group = [_steered(replace(each, captions=captions), yaw_rate) for each in loops]
            examples += _scaled(group, pattern.weight * share)
    return examples


def _loops_of(
    pattern: Pattern, take: Take, body: Kinematics, features: Floats
) -> Iterator[Example]:
    count, margin = len(features), pattern.margin
    starts: Sequence[int]
    for start, end in runs(pattern.shows(body), pattern.frames):
        end = min(end, start + LONGEST // 2)
        if not re.search(pattern.mention, take.words_at(start, end)):
            continue
        if margin:
            starts = range(max(start - margin, 0), start - margin // 4)
            ends = range(end + margin // 4, min(end + margin, count))
        else:
            starts = ends = range(start, end)
        if pattern.rests:
            starts = [frame for frame in starts if body.hands[frame, RIGHT, Y] < _RESTING_HAND]
        loop = best_loop(features, starts, ends, max(pattern.frames * 2 // 3, (end - start) // 2))
        if loop and not any(loop[0] <= frame <= loop[1] for frame in take.glitch_frames):
            cycle = close_loop(features, *loop)[loop[0] :]
            if abs(cycle[:, YAW_RATE].mean()) < 0.7:
                # Repeated, a slight veer would become a circle that the caption does not mention.
                cycle[:, YAW_RATE] -= cycle[:-1, YAW_RATE].mean()
            if margin and length(cycle[:, POSE] - cycle[0, POSE]).max() < _LEAST_EXCURSION:
                continue  # A held pose, not an event.
            parts = leading_parts(Kinematics(decode(cycle)))
            yield Example(take.name, cycle, (), parts, 1, 0, not margin, pattern.name)


def _steered(example: Example, yaw_rate: float) -> Example:
    """Bend a cycle's course. A jump turns mostly in the air, as it must."""
    if not yaw_rate:
        return example
    features = example.features.copy()
    lift = Kinematics(decode(features)).foot_lift.min(axis=1)
    share = 1 + 6 * np.clip(lift / 0.08, 0, 1) * (not example.steady)
    features[:, YAW_RATE] += yaw_rate * share / share.mean()
    return replace(example, features=features, pattern=f"{example.pattern}, steered")


def with_fewer_captions(examples: list[Example], most: int) -> list[Example]:
    """About `most` captions in all, shared out by weight, for a network that is slow to read."""
    weights: dict[tuple[str, ...], float] = defaultdict(float)
    for example in examples:
        weights[example.captions] += example.weight
    rng = random.Random(0)
    kept = {each: each[: int(most * weight + rng.random())] for each, weight in weights.items()}
    return [replace(each, captions=kept[each.captions]) for each in examples if kept[each.captions]]
