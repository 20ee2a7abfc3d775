"""Turning a pattern's wordings into varied sentences."""

import random
import re
from collections.abc import Callable

from ..prompt import verbs

_INNERMOST_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_FRAMES: tuple[tuple[str, Callable[[str], str]], ...] = (
    *[("a person {}", verbs.third_person)] * 5,
    ("a man {}", verbs.third_person),
    ("someone {}", verbs.third_person),
    ("a person is {}", verbs.gerund),
    ("she {}", verbs.past),
    ("{}", verbs.gerund),
    ("{}", str),
)
# Words that the clip neither shows nor contradicts, so that unknown ones do not derail the rest.
_FILLERS = {
    "<thing>": """ball, box, bottle, book, brick, coin, cup, apple, orange, pillow, stick,
        spear, knife,
        grenade, hat, shoe, bag, crate, basket, bucket, plank, log, pan, toy, tool, can, jug, key,
        parcel, barrel, chair, lamp, plate, rope, tyre, pebble, package, kettlebell, tray""",
    "<target>": """wall, tree, window, target, friend, stranger, child, camera, car, bus,
        screen, map,
        bird, dog, monster, zombie, enemy, rival, bag, dummy, board, horizon, tower, ship, star,
        teacher, guard, audience, team, statue, fence, post, painting, house, mountain""",
    "<place>": """room, park, hall, garden, beach, forest, city, kitchen, stage, gym, yard, bridge,
        corridor, office, market, path, track, square, desert, station, village, snow, rain""",
    "<manner>": """happily, calmly, steadily, gently, firmly, nervously, proudly, eagerly, politely,
        confidently, casually, cheerfully, quietly, naturally, smoothly, energetically, powerfully,
        briefly, twice, again, a few times, several times, over and over, for a while, a little,
        a lot, with effort, with care, with joy, for fun, all the time""",
    "<drink>": "water, coffee, milk, wine, beer, cola, lemonade, soup, cocoa, a potion, a smoothie",
}
_ASIDES = "[|||||| <manner>| <manner>| [in|through|on|by|near] the <place>]"


def sentences(wordings: str, count: int, rng: random.Random) -> tuple[str, ...]:
    """`count` draws, in which common wordings repeat."""
    return tuple(_sentence(wordings, rng) for _ in range(count))


def _sentence(wordings: str, rng: random.Random) -> str:
    phrase = rng.choice(wordings.split(";")) + _ASIDES
    while "[" in phrase:
        phrase = _INNERMOST_CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), phrase)
    phrase = re.sub(
        "<[a-z]+>", lambda slot: rng.choice(_FILLERS[slot[0]].split(",")).strip(), phrase
    )
    words = re.sub(r"\ba (?=[aeiou])", "an ", phrase).split()
    frame, inflect = rng.choice(_FRAMES)
    forms = {"": inflect, "and": inflect, "while": verbs.gerund}
    inflected = (
        forms[before](word) if before in forms and word in verbs.VERBS else word
        for before, word in zip(["", *words], words, strict=False)
    )
    return frame.format(" ".join(inflected))
