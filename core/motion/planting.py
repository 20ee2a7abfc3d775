"""Making generated positions physically tidy: true bone lengths, and feet that stay put."""

import math

import numpy as np

from .kinematics import SOLES, Y
from .rotations import reject
from .signals import length, runs, smooth, unit, velocity
from .skeleton import FPS, PARENTS, REST, Flags, Floats, both

_FLAT = np.array([1.0, 0.0, 1.0])
_SWING_CLEARANCE = 0.048


def with_true_lengths(points: Floats) -> Floats:
    """Keep each bone's direction in [frames, 26, 3], and give it the skeleton's length."""
    rigid = points.copy()
    for point, parent in enumerate(PARENTS[1:], start=1):
        bone = unit(points[:, point] - points[:, parent]) * length(REST[point] - REST[parent])
        rigid[:, point] = rigid[:, parent] + bone
    return rigid


def plant_feet(points: Floats, contacts: Flags, roams: Flags | bool = True) -> Floats:
    """Rigid [frames, 26, 3] points whose soles hold still during [frames, 4] `contacts`.

    In frames where the body `roams`, its course gives way to its feet.
    """
    rigid = with_true_lengths(points)
    hips, knees, ankles, toes = (both(joint) for joint in ("hip", "knee", "ankle", "foot"))
    foot = rigid[:, toes] - rigid[:, ankles]
    soles = np.hstack([points[:, ankles], points[:, ankles] + foot])
    held = contacts & np.vstack([contacts[:1], contacts[:-1]])
    drift, shifts = hold_still(soles, held, roams=roams)
    rigid -= drift[:, None]
    targets = soles[:, :2] - drift[:, None] + shifts

    targets[..., Y] += _lifts(soles[..., Y] - REST[SOLES, Y], targets, contacts)

    # A little short of its length, so that a knee never snaps straight.
    leg = 0.996 * (length(REST[hips] - REST[knees]) + length(REST[knees] - REST[ankles]))
    rigid[..., Y] -= crouch_to_reach(rigid[:, hips], targets, leg)[:, None]
    rigid[:, knees], rigid[:, ankles] = bend_limb(
        rigid[:, hips], rigid[:, knees], rigid[:, ankles], targets, hint=foot
    )
    rigid[:, toes] = rigid[:, ankles] + foot
    # Lying or rolling, any point may be the lowest.
    rigid[..., Y] += _envelope(np.maximum(-rigid[..., Y].min(axis=1), 0))[:, None]
    return rigid


def _lifts(heights: Floats, ankles: Floats, contacts: Flags) -> Floats:
    """[frames, 2] how far to raise each foot, given [frames, 4] heights of heels and toes."""
    clearance = np.minimum(heights[:, :2], heights[:, 2:])
    down = smooth(contacts[:, :2] | contacts[:, 2:], 0.7)
    lifts = np.maximum(clearance * (1 - down), 0) - clearance
    # A swinging toe that skims the floor reads as sliding, so it is given some room.
    swing = length(velocity(ankles * _FLAT))
    swing = np.minimum(swing, np.vstack([swing[:1], swing[:-1]]))
    room = _SWING_CLEARANCE * ((swing - 0.1) / 0.4).clip(0, 1) * np.sqrt((1 - down).clip(0))
    return lifts + smooth(np.maximum(room - heights[:, 2:] - lifts, 0), 0.5)


def hold_still(
    soles: Floats, held: Flags, fps: float = FPS, most: float = 0.2, roams: Flags | bool = True
) -> tuple[Floats, Floats]:
    """A [frames, 3] drift to take from the body, and [frames, 2, 3] shifts to add to its feet.

    `soles` is [frames, 4, 3]: heels, then toes. Where `held`, one is not to slide since the frame
    before. A foot pivots on its toe if that is held, and is shifted by no more than `most`.
    The body drifts only where it `roams`.
    """
    steps = np.diff(soles, axis=0, prepend=soles[:1]) * _FLAT * held[..., None]
    slip = np.where(held[:, 2:, None], steps[:, 2:], steps[:, :2])
    down = held[:, 2:] | held[:, :2]
    # What both feet slip alike is an error in the root's travel; the legs absorb the rest.
    blur = 3 * fps / FPS
    shared = smooth(slip.sum(axis=1), blur) / (smooth(down.sum(axis=1), blur)[:, None] + 1e-3)
    shared[0] = 0
    shared *= np.reshape(roams, (-1, 1))
    slip -= shared[:, None] * down[..., None]
    shifts = np.stack([_undo_slip(slip[:, side], down[:, side]) for side in range(2)], axis=1)
    shifts *= (most / np.maximum(length(shifts), most))[..., None]
    return np.cumsum(shared, axis=0), shifts


def _undo_slip(slip: Floats, down: Flags) -> Floats:
    """Shifts that cancel one foot's slip, passing from one to the next while it is in the air."""
    shifts, known = np.zeros_like(slip), np.zeros_like(down)
    for start, end in runs(down):
        stance = slice(max(start - 1, 0), end)
        path = np.cumsum(slip[stance], axis=0)
        shifts[stance], known[stance] = path.mean(axis=0) - path, True
    if not known.any():
        return shifts
    frames = np.arange(len(slip))
    return np.stack([np.interp(frames, frames[known], axis[known]) for axis in shifts.T], axis=1)


def crouch_to_reach(hips: Floats, ankles: Floats, leg: Floats, fps: float = FPS) -> Floats:
    """[frames] how far to lower [frames, 2, 3] hips for legs of these lengths to reach."""
    span = hips - ankles
    height = np.sqrt(np.maximum((0.998 * leg) ** 2 - length(span * _FLAT) ** 2, 0))
    return _envelope((span[..., Y] - height).max(axis=1).clip(0, 0.12 * leg.mean()), fps)


def _envelope(need: Floats, fps: float = FPS) -> Floats:
    """A smooth curve that is nowhere below `need`."""
    reach = math.ceil(3 * fps / FPS)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(need, reach, "edge"), 2 * reach + 1)
    return smooth(windows.max(axis=1), reach / 3)


def bend_limb(
    root: Floats, middle: Floats, end: Floats, target: Floats, hint: Floats
) -> tuple[Floats, Floats]:
    """The middle and end of a two-bone limb that reaches for `target`, bent the way it was.

    A limb that was straight bends towards `hint`.
    """
    upper, lower = length(middle - root), length(end - middle)
    reach = length(target - root).clip(abs(upper - lower) + 1e-6, upper + lower - 1e-6)
    axis, was = unit(target - root), unit(end - root)
    bulge = unit(reject(reject(middle - root + 0.08 * upper[..., None] * unit(hint), was), axis))
    along = (reach**2 + upper**2 - lower**2) / (2 * reach)
    out = np.sqrt(np.maximum(upper**2 - along**2, 0))
    return root + axis * along[..., None] + bulge * out[..., None], root + axis * reach[..., None]
