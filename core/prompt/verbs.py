"""English verbs of bodily action, and their forms."""

import re

_REGULAR = """
    accelerate act adjust advance aim amble answer applaud approach arch attack back balance
    bang bat
    beckon block bob bounce bound bow box brace breathe brush carry celebrate change charge chase
    check cheer chew chop circle clap clasp clean clench climb close clutch collapse comb continue
    cook cough cover cower crawl cross crouch cry curl curtsy dance dart dash defend descend dip
    direct dive dodge drag dribble drop drum duck elbow exercise exhale extend face faint fan fence
    fidget fire flail flap flex flinch flip float fold follow gallop gaze gesticulate gesture glance
    glide grab grasp greet grip guard gulp halt hammer hike hobble hoist hop hug hunch hurl hurry
    idle inhale jab jerk jog juggle jump kick knock land laugh lean lift limp listen lob look lower
    lumber lunge lurch march meditate mime mop move nod open pace paddle paint pant pass pat pause
    pedal peek peer perform pick pirouette pitch pivot place plant play plod point poke pose pound
    pour practice prance pray press pretend proceed prowl pull pump punch push race raise reach
    recoil relax reload remain rest retreat return reverse rock roll rotate row rub rush salute
    saunter scan scratch scream scrub scurry search serve shadowbox shift shiver shout shove shovel
    shrug shuffle sidestep sigh signal sip skate skip slam slap slash slice slip slouch slump smash
    smile smoke snap sneak sneeze somersault sprint squat stab stagger stalk stamp stare start stay
    step stir stomp stoop stop strafe stretch stroll strum strut stumble sway swagger swat swerve
    swipe swivel talk tap text tilt tiptoe toss touch travel tremble trip trot trudge try tumble
    turn twirl twist type use veer waddle wade wag wait walk waltz wander wash watch wave whirl
    wield wiggle wipe wobble work yawn yell zigzag backflip backpedal cartwheel moonwalk uppercut
"""
# Base, past, participle.
_IRREGULAR = """
    beat beat beaten, begin began begun, bend bent bent, blow blew blown, bring brought brought,
    cast cast cast, catch caught caught, come came come, creep crept crept, cut cut cut,
    dig dug dug, do did done, draw drew drawn, drink drank drunk, drive drove driven,
    eat ate eaten, fall fell fallen, fight fought fought, flee fled fled, fling flung flung,
    fly flew flown, get got gotten, give gave given, go went gone, hang hung hung, have had had,
    hide hid hidden, hit hit hit, hold held held, keep kept kept, kneel knelt knelt, lay laid laid,
    leap leapt leapt, lie lay lain, make made made, put put put, read read read, ride rode ridden,
    rise rose risen, run ran run, say said said, set set set, shake shook shaken, shoot shot shot,
    sing sang sung, sit sat sat, sleep slept slept, slide slid slid, speak spoke spoken,
    spin spun spun, spread spread spread, spring sprang sprung, stand stood stood,
    stick stuck stuck, stride strode stridden, strike struck struck, sweep swept swept,
    swim swam swum, swing swung swung, take took taken, throw threw thrown, thrust thrust thrust,
    weep wept wept, write wrote written
"""
_STRESSED_LAST = {"begin", "sidestep", "zigzag", "backflip", "uppercut"}


def third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if re.search(r"(s|sh|ch|x|z|[dg]o)$", verb) else "s")


def gerund(verb: str) -> str:
    return verb[:-2] + "ying" if verb.endswith("ie") else _stem(verb) + "ing"


def past(verb: str) -> str:
    if verb in _PASTS:
        return _PASTS[verb][0]
    return _regular_past(verb)


def _regular_past(verb: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "i", _stem(verb).removesuffix("e")) + "ed"


def _stem(verb: str) -> str:
    if verb in _STRESSED_LAST or re.fullmatch(r"([^aeiou]|qu)*[aeiou][^aeiouwxy]", verb):
        return verb + verb[-1]
    return re.sub(r"(?<=[^eo])e$", "", verb)


_PASTS = {base: forms for base, *forms in map(str.split, _IRREGULAR.split(","))}
VERBS = (*_REGULAR.split(), *_PASTS)
BASE_OF = {
    form: verb
    for verb in VERBS
    for form in (third_person(verb), gerund(verb), _regular_past(verb), *_PASTS.get(verb, ()))
} | {verb: verb for verb in VERBS}
