"""Sharing one body among actions, given the limbs that the adapter found for each."""

from dataclasses import replace
from itertools import pairwise

from ..motion.clip import Action
from ..motion.skeleton import ARMS, Part, mirror_parts, with_trunk
from ..prompt.sides import names_side
from .legwork import Legwork
from .tracks import Track, with_hand

_SHORTEST_FOR_TURNS = 60
_INTERLUDE = 44
_IDLE = "a person stands still"


def cast(claims: list[Track], frames: int, base_frames: int = 0) -> list[Track]:
    """One clip's tracks, whose parts cover the body exactly once in every frame.

    What no action needs stays with the base clip while that lasts, and otherwise stands still.
    """
    claims = _free_arms(claims)
    cuts = {0, base_frames, frames, *(time for each in claims for time in (each.start, each.end))}
    tracks = []
    for start, end in pairwise(sorted(cuts)):
        active = _without_outgoing([each for each in claims if each.start <= start < each.end])
        active = [replace(each, start=start, end=end) for each in active]
        rest = Track(claims[0].clip, (), _IDLE, start, end, frozenset(), kept=start < base_frames)
        needs_rest = rest.kept or all(each.fixed and Part.LEGS not in each.parts for each in active)
        tracks += _cast_stretch(active, rest if needs_rest else None)
    return tracks


def _without_outgoing(claims: list[Track]) -> list[Track]:
    """An action that needs the legs to itself takes them from one that was under way."""

    def ousts(one: Track, other: Track) -> bool:
        on_legs = one.parts == other.parts == {Part.LEGS}
        both_travel = one.legwork.travels and other.legwork.travels
        rivals = both_travel or _must_take_turns(one, other) or _must_take_turns(other, one)
        return on_legs and rivals and (one.start, -one.end) > (other.start, -other.end)

    return [each for each in claims if not any(ousts(other, each) for other in claims)]


def _cast_stretch(claims: list[Track], rest: Track | None) -> list[Track]:
    on_legs = [track for track in claims if track.parts == {Part.LEGS}]
    host = next((track for track in on_legs if track.legwork.travels), None)
    # Beside a walk, an action that only stands ("looks around") has no need of the legs.
    if host or (rest and rest.kept):
        idle = [track for track in on_legs if track.legwork is Legwork.STANDS and not track.fixed]
        claims = [replace(each, parts=frozenset()) if each in idle else each for each in claims]
    guest = host and next((track for track in on_legs if _must_take_turns(host, track)), None)
    if not host or not guest or host.end - host.start < _SHORTEST_FOR_TURNS:
        return _share(claims, rest)
    tracks = _share([track for track in claims if track is not guest], rest)
    host = next(track for track in tracks if Part.LEGS in track.parts)
    margin = (host.end - host.start - min(_INTERLUDE, (host.end - host.start) // 2)) // 2
    start, end = host.start + margin, host.end - margin
    interlude = replace(guest, start=start, end=end, parts=host.parts)
    tracks.remove(host)
    return [*tracks, replace(host, end=start), interlude, replace(host, start=end)]


def _must_take_turns(host: Track, guest: Track) -> bool:
    """Legs cannot walk and kick at once, and the backbone knows a crouching walk only forward."""
    crouches_elsewhere = guest.legwork is Legwork.SINKS and host.legwork is not Legwork.GOES_AHEAD
    return host.legwork.travels and (guest.legwork is Legwork.SPRINGS or crouches_elsewhere)


def _share(claims: list[Track], rest: Track | None) -> list[Track]:
    claims = _merge_rivals(claims)
    free = set(Part)
    given = {}
    # The user's choice wins, then the narrower claim: a walk takes the legs from a dance.
    for track in sorted(claims, key=_precedence):
        limbs = track.parts & free
        exact = track.fixed or (limbs and rest and rest.kept)
        given[track] = (limbs if exact else with_trunk(limbs)) & free
        free -= given[track]
    # The legs' action carries the rest: a free arm swings with the stride.
    carrier = rest or max(claims, key=lambda t: (Part.LEGS in given[t], not t.fixed, not t.parts))
    given[carrier] = given.get(carrier, frozenset()) | free
    order = [*claims, rest] if rest else claims
    tracks = [replace(track, parts=given[track]) for track in order if given[track]]
    for track in claims:
        if not given[track]:
            rival = max(
                (number for number, each in enumerate(tracks) if not each.kept),
                key=lambda number: len(tracks[number].parts & with_trunk(track.parts)),
            )
            tracks[rival] = _merged(tracks[rival], track)
    return tracks


def _precedence(track: Track) -> tuple[bool, int]:
    return not track.fixed or track.parts == set(Part), len(track.parts) or len(Part)


def _free_arms(claims: list[Track]) -> list[Track]:
    """Move an action to the other arm if its own is taken and its text names no side."""
    claims = list(claims)
    for number, track in sorted(enumerate(claims), key=lambda row: (row[1].start, row[0]))[::-1]:
        others = [
            other.parts
            for other in claims
            if other is not track and other.start < track.end and track.start < other.end
        ]
        crowded = track.parts in others and mirror_parts(track.parts) not in others
        if track.parts < ARMS and crowded and not track.fixed and not names_side(track.caption):
            parts = mirror_parts(track.parts)
            claims[number] = replace(track, caption=with_hand(track.caption, parts), parts=parts)
    return claims


def _merge_rivals(claims: list[Track]) -> list[Track]:
    """Actions that want the very same limbs ("jumps while turning") are denoised as one."""
    by_parts: dict[frozenset[Part], Track] = {}
    for track in claims:
        rival = by_parts.get(track.parts)
        by_parts[track.parts] = _merged(rival, track) if rival else track
    return list(by_parts.values())


def _merged(first: Track, second: Track) -> Track:
    caption = f"{first.caption} and {second.caption.removeprefix('a person ')}"
    gait = second.gait if second.legwork.travels else first.gait
    return replace(first, actions=first.actions + second.actions, caption=caption, gait=gait)


def with_parts(number: int, action: Action, tracks: list[Track], base_frames: int) -> Action:
    """The parts that it has throughout; over a base, all that it takes from that."""
    own = [track for track in tracks if number in track.actions]
    layered = [track.parts for track in own if track.start < base_frames]
    every = layered or [track.parts for track in own] or [frozenset()]
    parts = (not layered and frozenset.intersection(*every)) or frozenset.union(*every)
    return replace(action, parts=action.parts or tuple(part for part in Part if part in parts))
