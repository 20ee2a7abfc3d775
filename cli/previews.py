"""Pictures of clips, in which each part has the colour of the action that owns it."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from ..core.files import replacing
from ..core.motion.clip import Motion
from ..core.motion.fitting import with_markers
from ..core.motion.rotations import X_AXIS, Y_AXIS, about
from ..core.motion.signals import smooth
from ..core.motion.skeleton import INDEX, JOINT_COUNT, PARENTS, PART_POINTS, Floats, Part

# Okabe and Ito's colours, which colour-blind eyes tell apart too.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_UNOWNED, _FLOOR, _INK = "#8A8A8A", "#DDDDDD", "#222222"
_VIEW = about(X_AXIS, 0.22) @ about(Y_AXIS, 0.7)
_PART_OF = {point: part for part, points in PART_POINTS.items() for point in points}
_SMOOTHING = 2
_GIF_SIZE, _MOST_GIF_FRAMES = (360, 360), 1200
_TILE, _TILES, _LABEL_WIDTH = (110, 150), 8, 210
ROWS_A_SHEET = 40


def write_gif(motion: Motion, path: Path) -> None:
    """Past a minute, frames are left out."""
    every, scene = math.ceil(len(motion.joints) / _MOST_GIF_FRAMES), _Scene(motion)
    frames = range(0, len(motion.joints) - motion.loops, every)
    pictures = (
        scene.picture(frame, _GIF_SIZE, legend=True).quantize(48, Image.Quantize.FASTOCTREE)
        for frame in frames
    )
    with replacing(path) as partial:
        first, duration = next(pictures), 1000 * every / motion.fps
        first.save(
            partial,
            "GIF",
            save_all=True,
            append_images=pictures,
            duration=duration,
            loop=0,
            optimize=False,
        )


def write_sheet(clips: Sequence[tuple[str, Motion]], path: Path) -> None:
    """A row of moments for each named clip."""
    width, height = _TILE
    sheet = Image.new("RGB", (_LABEL_WIDTH + _TILES * width, len(clips) * height), "white")
    pen = ImageDraw.Draw(sheet)
    for row, (name, motion) in enumerate(clips):
        scene, top = _Scene(motion), row * height
        for column, frame in enumerate(np.linspace(0, len(motion.joints) - 1, _TILES).astype(int)):
            sheet.paste(scene.picture(frame, _TILE), (_LABEL_WIDTH + column * width, top))
        lines = [(name, _INK), *((a.text, _colour(n)) for n, a in enumerate(motion.actions[:6]))]
        for number, (text, colour) in enumerate(lines):
            pen.text((8, top + 8 + 19 * number), _one_line(text, 28), colour, font_size=14)
        pen.line([0, top, sheet.width, top], _FLOOR)
    with replacing(path) as partial:
        sheet.save(partial, "PNG")


class _Scene:
    """A camera follows the body over a grid of half metres."""

    def __init__(self, motion: Motion) -> None:
        self._motion, self._points = motion, with_markers(motion.points)
        self._centres = smooth(motion.joints[:, 0] * [1, 0, 1], 0.2 * motion.fps)

    def picture(self, frame: int, size: tuple[int, int], *, legend: bool = False) -> Image.Image:
        width, height = (_SMOOTHING * side for side in size)
        image, centre, scale = (
            Image.new("RGB", (width, height), "white"),
            self._centres[frame],
            height / 2.7,
        )
        pen = ImageDraw.Draw(image)

        def seen(points: Floats) -> Floats:
            return (points - centre) @ _VIEW.T * [scale, -scale, 1] + [width / 2, 0.86 * height, 0]

        for offset in np.arange(-1.5, 1.6, 0.5):
            for line in (
                [[offset, 0, -1.5], [offset, 0, 1.5]],
                [[-1.5, 0, offset], [1.5, 0, offset]],
            ):
                pen.line(
                    seen(np.round(2 * centre) / 2 + line)[:, :2].ravel().tolist(),
                    _FLOOR,
                    _SMOOTHING,
                )
        points, owners = seen(self._points[frame]), self._owners(frame)
        skull = (points[INDEX["head"]] + points[INDEX["head_top"]]) / 2
        for joint in sorted(range(1, JOINT_COUNT), key=lambda joint: points[joint, 2]):
            colour, ends = (
                owners.get(_PART_OF[joint], _UNOWNED),
                points[[PARENTS[joint], joint], :2],
            )
            pen.line(ends.ravel().tolist(), colour, round(0.05 * scale))
            spot, radius = (skull, 0.1) if joint == INDEX["head"] else (points[joint], 0.025)
            pen.circle(spot[:2].tolist(), radius * scale, colour)
        for place, number in enumerate(self._playing(frame) if legend else ()):
            text = _one_line(self._motion.actions[number].text, 44)
            pen.text((16, 12 + 36 * place), text, _colour(number), font_size=30)
        return image.reduce(_SMOOTHING)

    def _playing(self, frame: int) -> list[int]:
        second, actions = frame / self._motion.fps, enumerate(self._motion.actions)
        return [number for number, each in actions if each.start <= second < each.end]

    def _owners(self, frame: int) -> dict[Part, str]:
        """A part that no action holds throughout goes with the legs, as it does in the sampler."""
        actions = self._motion.actions
        playing = sorted(self._playing(frame), key=lambda number: actions[number].start)
        owners = {part: _colour(number) for number in playing for part in actions[number].parts}
        return dict.fromkeys(Part, owners.get(Part.LEGS, _UNOWNED)) | owners


def _colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def _one_line(text: str, width: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 3] + "..."
