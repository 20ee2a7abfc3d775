"""A rig's actions as the folder of captioned clips that `finetune` reads."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object

from ..core.errors import RequestError, RigError
from ..core.files import file_name, replacing
from ..core.motion.clip import Motion
from ..core.prompt.limits import LONGEST_SECONDS, SHORTEST_SECONDS
from ..core.tables import CAPTIONS_FILE, read_table
from .orders import read_body
from .playback import at_frame, curves_of, playing, record, scene_fps


def read_action(armature: Object, action: Action) -> Motion:
    scene, (first, last) = bpy.context.scene, action.frame_range
    if last - first > LONGEST_SECONDS * scene_fps(scene):
        raise RequestError(f'"{action.name}" is longer than {LONGEST_SECONDS:g} seconds.')
    with playing(armature, action), at_frame(scene, armature, first):
        rig, body = read_body(armature)
        return record(armature, rig, np.arange(first, last + 0.5)).motion(body)


def export(armature: Object, folder: Path, actions: Iterable[Action] | None) -> Path:
    """Rows that the table already has are kept, with the captions that were typed into them."""
    chosen = list(actions or (each for each in bpy.data.actions if _fits(each, armature)))
    if not chosen:
        raise RequestError(
            f'No action of half a second or more moves the bones of "{armature.name}".'
        )
    table = folder / CAPTIONS_FILE
    columns, old = (
        read_table(table, ("file", "caption")) if table.exists() else (["file", "caption"], [])
    )
    rows, listed = [row.cells for row in old], {row.text("file") for row in old}
    names: set[str] = set()
    for action in chosen:
        name = file_name(action.name)
        while name.casefold() in names:
            name += "_"
        names.add(name.casefold())
        read_action(armature, action).save(folder / f"{name}.npz")
        if f"{name}.npz" not in listed:
            rows.append({"file": f"{name}.npz", "caption": _words(action.name)})
    with replacing(table) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, [column for column in columns if column])
        writer.writeheader()
        writer.writerows(rows)
    return table


def _fits(action: Action, armature: Object) -> bool:
    first, last = action.frame_range
    try:
        paths = {curve.data_path.rpartition(".")[0] for curve in curves_of(action, armature)}
    except RigError:
        return False
    lasts = last - first >= SHORTEST_SECONDS * scene_fps(bpy.context.scene)
    return lasts and any(bone.path_from_id() in paths for bone in armature.pose.bones)


def _words(name: str) -> str:
    """A first caption, for the user to better: "Rig|SwordSlash_02" gives "sword slash"."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name.rpartition("|")[2])
    return " ".join(re.findall(r"[^\W\d_]+", spaced)).lower()
