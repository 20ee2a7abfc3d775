"""The benchmark's 22 upper-body and 22 lower-body actions, each in two wordings.

Settings are chosen on the first wording. Results are reported on the second.
"""

from dataclasses import dataclass
from itertools import product

from ..motion.kinematics import LEFT, RIGHT, Kinematics
from ..motion.skeleton import ARMS, Part
from ..prompt.verbs import gerund, third_person
from .action_tests import ACTION_TESTS

TUNING, REPORT = 0, 1
BOTH = 2
SECONDS, FRAMES = 5, 100


@dataclass(frozen=True)
class Item:
    """`side` is the one that the wording names, or BOTH for an action of both arms."""

    test: str
    side: int | None
    wordings: tuple[str, str]

    def shown_by(self, body: Kinematics) -> bool:
        test = ACTION_TESTS[self.test]
        if self.side == BOTH:
            return bool(test.verdicts(body).all())
        return test.passes(body, self.side)

    def phrase(self, wording: int, *, ongoing: bool = False) -> str:
        verb, *rest = self.wordings[wording].split()
        return " ".join([(gerund if ongoing else third_person)(verb), *rest])

    def has_right_limbs(self, parts: frozenset[Part]) -> bool:
        """Whether these are the arms that an upper-body action needs, and no other limbs."""
        if self.side is None:
            return bool(parts) and parts <= ARMS
        return parts == {LEFT: {Part.LEFT_ARM}, RIGHT: {Part.RIGHT_ARM}, BOTH: ARMS}[self.side]


UPPER = (
    Item("wave", None, ("wave", "wave to the crowd")),
    Item("wave", LEFT, ("wave with the left hand", "wave hi with their left hand")),
    Item("wave", RIGHT, ("wave the right hand at a neighbour", "give a wave with his right hand")),
    Item("wave", BOTH, ("wave both hands for help", "wave excitedly with both hands")),
    Item("throw", None, ("throw a stone", "throw a baseball")),
    Item("throw", LEFT, ("throw a ball with the left arm", "throw a dart using her left hand")),
    Item(
        "throw", RIGHT, ("throw overarm with the right hand", "hurl a snowball with the right arm")
    ),
    Item("punch", None, ("punch", "punch an opponent")),
    Item("punch", LEFT, ("punch hard with the left hand", "throw punches with his left fist")),
    Item("punch", RIGHT, ("jab with the right arm", "punch the air with the right fist")),
    Item("stretch", BOTH, ("stretch the arms high", "stretch both arms toward the sky")),
    Item("stretch", BOTH, ("stretch lazily", "stretch their arms over their head")),
    Item("lift", BOTH, ("lift a pair of dumbbells", "lift heavy weights")),
    Item("lift", BOTH, ("lift something to the chest", "lift a bar with two hands")),
    Item("drink", None, ("drink some juice", "drink from a mug")),
    Item("drink", LEFT, ("drink with the left hand", "sip tea with her left hand")),
    Item("drink", RIGHT, ("take a sip using the right hand", "drink a soda with the right hand")),
    Item("clap", BOTH, ("clap", "clap along to the music")),
    Item("clap", BOTH, ("applaud loudly", "clap both hands enthusiastically")),
    Item("point", None, ("point at a sign", "point into the distance")),
    Item("point", LEFT, ("point with the left arm", "point at someone with his left hand")),
    Item(
        "point",
        RIGHT,
        ("point ahead using the right hand", "point straight ahead with her right arm"),
    ),
)
LOWER = (
    Item("walk", None, ("walk", "walk down the street")),
    Item("walk", None, ("walk forward at a slow pace", "stroll leisurely onward")),
    Item("walk", None, ("walk briskly ahead", "walk forward in a hurry")),
    Item("backward", None, ("walk backward", "walk backwards carefully")),
    Item("backward", None, ("step slowly backwards", "take several steps backward")),
    Item("sideways", LEFT, ("sidestep to the left", "step sideways toward the left")),
    Item("sideways", RIGHT, ("walk sideways to his right", "shuffle sideways to her right")),
    Item("circle", None, ("walk in a circle", "walk round in a wide circle")),
    Item("circle", LEFT, ("walk a counterclockwise circle", "walk anticlockwise in a circle")),
    Item("circle", RIGHT, ("walk in a circle to the right", "walk in a clockwise loop")),
    Item("run", None, ("run", "run across a field")),
    Item("run", None, ("jog at an easy pace", "jog along a road")),
    Item("run", None, ("sprint at full speed", "run forward very fast")),
    Item("hop", None, ("hop on one foot", "hop about on a single leg")),
    Item("hop", LEFT, ("hop on the left leg", "hop repeatedly on his left foot")),
    Item("jump", None, ("jump", "jump high into the air")),
    Item("jump", None, ("jump ahead with two feet", "leap forward a short way")),
    Item("turn", LEFT, ("turn to the left", "turn leftward on the spot")),
    Item("turn", RIGHT, ("spin around to the right", "turn slowly to his right")),
    Item("crouch", None, ("crouch low", "crouch close to the ground")),
    Item("kick", LEFT, ("kick with the left foot", "kick a door with his left leg")),
    Item("kick", RIGHT, ("kick out with the right leg", "kick hard using the right foot")),
)
PAIRS = tuple(product(UPPER, LOWER))


def upper_comes_first(pair: int) -> bool:
    return pair % 3 > 0


def sentence(pair: int, wording: int) -> str:
    """Pairs take turns at which action comes first, and at how the two are joined."""
    first, second = PAIRS[pair][:: 1 if upper_comes_first(pair) else -1]
    link = "and" if pair % 5 == 0 else "while"
    return (
        f"a person {first.phrase(wording)} {link} {second.phrase(wording, ongoing=link == 'while')}"
    )
