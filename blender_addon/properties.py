"""What the panel stores in a .blend."""

from dataclasses import fields
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup

from ..core.motion.clip import Motion
from ..core.prompt.request import LARGEST_SEED, LONGEST_SECONDS, SHORTEST_SECONDS, Request
from ..core.retarget.settings import Settings

VERSION = 1

# A .blend stores these numbers, so they never change.
_ROOT_MOTIONS = [
    ("hips", "Hips", "The hips carry the travel", 0),
    (
        "root_bone",
        "Root Bone",
        "The rig's top bone travels and turns along the floor, as games expect",
        1,
    ),
    ("object", "Object", "The armature object travels and turns along the floor", 2),
    ("in_place", "In Place", "The character stays on the spot", 3),
]
_HANDS = [
    ("auto", "Automatic", "Suit the action", 0),
    ("relaxed", "Relaxed", "Fingers a little curled", 1),
    ("fist", "Fist", "Fingers closed", 2),
    ("open", "Open", "Fingers straight", 3),
    ("grip", "Grip", "Fingers round an object", 4),
    ("point", "Point", "The index finger straight", 5),
]


class Understood(PropertyGroup):
    """An action of the last clip. Its `name` is its text."""

    start: FloatProperty()
    end: FloatProperty()
    parts: StringProperty()


class Note(PropertyGroup):
    """A note on the last clip. Its `name` is its text."""


class SceneSettings(PropertyGroup):
    version: IntProperty(default=VERSION, options={"HIDDEN"})
    armature: PointerProperty(
        type=Object,
        name="Armature",
        description="The rig to animate. If empty: the active or only one, or a new mannequin",
        poll=lambda _, candidate: candidate.type == "ARMATURE",
    )
    prompt: StringProperty(
        name="Prompt",
        description='What the character does. Join actions with "while", or chain them with "then"',
    )
    seconds: FloatProperty(
        name="Length",
        description="The clip's length in seconds",
        default=Request.seconds,
        min=SHORTEST_SECONDS,
        max=LONGEST_SECONDS,
        soft_max=20,
        step=50,
        unit="TIME_ABSOLUTE",
        options=set(),
    )
    seed: IntProperty(
        name="Seed",
        description="Another number gives another take",
        min=0,
        max=LARGEST_SEED,
        options=set(),
    )
    root_motion: EnumProperty(name="Root Motion", items=_ROOT_MOTIONS, options=set())
    left_hand: EnumProperty(name="Left Hand", items=_HANDS, options=set())
    right_hand: EnumProperty(name="Right Hand", items=_HANDS, options=set())
    plant_feet: BoolProperty(
        name="Plant Feet",
        description="Bend the legs so that standing feet do not slide on this rig",
        default=Settings.plant_feet,
        options=set(),
    )
    dense_keys: BoolProperty(
        name="Dense Keys", description="Put a key on every frame", options=set()
    )
    push_to_nla: BoolProperty(
        name="Push to NLA",
        description="Put the action in a strip on a new NLA track",
        options=set(),
    )
    understood: CollectionProperty(type=Understood)
    notes: CollectionProperty(type=Note)

    def request(self) -> Request:
        return Request(self.prompt, self.seconds, self.seed)

    def keying(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(Settings)}

    def remember(self, motion: Motion) -> None:
        self.version = VERSION
        self.understood.clear()
        for action in motion.actions:
            entry = self.understood.add()
            entry.name, entry.start, entry.end = action.text, action.start, action.end
            entry.parts = ", ".join(part.replace("_", " ") for part in action.parts)
        self.notes.clear()
        for note in motion.notes:
            self.notes.add().name = note


def settings_of(scene: bpy.types.Scene) -> SceneSettings:
    return scene.motion_adapter
