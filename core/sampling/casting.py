"""Sharing one body among simultaneous actions, given the limbs that the adapter found for each."""

from dataclasses import replace

from ..motion.skeleton import ARMS, Part, mirror_parts, with_trunk
from ..prompt.sides import names_side
from .legwork import Legwork
from .tracks import Track

_SHORTEST_FOR_TURNS = 60
_INTERLUDE = 44


def cast(claims: list[Track]) -> list[Track]:
    """Tracks whose parts cover the body exactly once in every frame."""
    on_legs = [track for track in claims if track.parts == {Part.LEGS}]
    host = next((track for track in on_legs if track.legwork.travels), None)
    if host is None:
        return _share(claims)
    # Beside a walk, an action that only stands ("looks around") has no need of the legs.
    idle = [track for track in on_legs if track.legwork is Legwork.STANDS]
    claims = [replace(track, parts=frozenset()) if track in idle else track for track in claims]
    guest = next((track for track in on_legs if _must_take_turns(host, track)), None)
    if guest is None or host.end - host.start < _SHORTEST_FOR_TURNS:
        return _share(claims)
    tracks = _share([track for track in claims if track is not guest])
    host = next(track for track in tracks if Part.LEGS in track.parts)
    margin = (host.end - host.start - min(_INTERLUDE, (host.end - host.start) // 2)) // 2
    start, end = host.start + margin, host.end - margin
    interlude = replace(guest, start=start, end=end, parts=host.parts)
    tracks.remove(host)
    return [*tracks, replace(host, end=start), interlude, replace(host, start=end)]


def _must_take_turns(host: Track, guest: Track) -> bool:
    """Legs cannot walk and kick at once, and the backbone knows a crouching walk only forward."""
    crouches_elsewhere = guest.legwork is Legwork.SINKS and host.legwork is not Legwork.GOES_AHEAD
    return guest.legwork is Legwork.SPRINGS or crouches_elsewhere


def _share(claims: list[Track]) -> list[Track]:
    claims = _merge_rivals(_free_arms(claims))
    free = set(Part)
    given = {}
    # The narrower claim wins: a walk takes the legs from a dance, which keeps the arms.
    for track in sorted(claims, key=lambda track: len(track.parts) or len(Part)):
        given[track] = with_trunk(track.parts & free) & free
        free -= given[track]
    # The legs' action carries the rest: a free arm swings with the stride.
    carrier = max(claims, key=lambda track: (Part.LEGS in given[track], not track.parts))
    given[carrier] |= free
    tracks = [replace(track, parts=given[track]) for track in claims if given[track]]
    for track in claims:
        if not given[track]:
            rival = max(
                range(len(tracks)), key=lambda i: len(tracks[i].parts & with_trunk(track.parts))
            )
            tracks[rival] = _merged(tracks[rival], track)
    return tracks


def _free_arms(claims: list[Track]) -> list[Track]:
    """Move an action to the other arm if its own is taken and its text names no side."""
    claims = list(claims)
    for number in reversed(range(len(claims))):
        track = claims[number]
        others = [other.parts for other in claims if other is not track]
        crowded = track.parts in others and mirror_parts(track.parts) not in others
        if track.parts < ARMS and crowded and not names_side(track.caption):
            side = "left" if Part.RIGHT_ARM in track.parts else "right"
            caption = f"{track.caption} with the {side} hand"
            claims[number] = replace(track, caption=caption, parts=mirror_parts(track.parts))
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
    return replace(first, texts=first.texts + second.texts, caption=caption)
