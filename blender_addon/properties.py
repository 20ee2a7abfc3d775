"""What the panel stores in a .blend."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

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
from bpy.types import Action, Context, Object, PropertyGroup

from ..core.motion.anatomy import Part
from ..core.prompt.limits import (
    LARGEST_SEED,
    LONGEST_SECONDS,
    MOST_STEPS,
    MOST_TAKES,
    SHORTEST_SECONDS,
    USUAL_SECONDS,
)
from ..core.retarget.settings import Settings
from .deferred import assignment

if TYPE_CHECKING:
    from ..core.motion.clip import Motion

VERSION = 2
_RECENT_PROMPTS = 10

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
_PARTS = [
    (str(part), part.replace("_", " ").title(), f"Give it the {part.replace('_', ' ')}", 1 << n)
    for n, part in enumerate(Part)
]


class Understood(PropertyGroup):
    """An action of the last clip. Its `name` is its text."""

    start: FloatProperty()
    end: FloatProperty()
    parts: StringProperty()


class Note(PropertyGroup):
    """A line of text, in its `name`."""


class TimedAction(PropertyGroup):
    text: StringProperty(name="Action", description="What the character does", options=set())
    start: IntProperty(name="Start", description="Its first frame", options=set())
    end: IntProperty(name="End", description="Its last frame", options=set())
    parts: EnumProperty(
        name="Parts",
        description="The parts that it may move. With none chosen, they are found for you",
        items=_PARTS,
        options={"ENUM_FLAG"},
    )


class StoredPose(PropertyGroup):
    frame: IntProperty(name="Frame", description="When to pass through this pose", options=set())
    pose: StringProperty(options={"HIDDEN"})


class Candidate(PropertyGroup):
    """One of the takes that wait to be chosen from."""

    number: IntProperty()
    armature: PointerProperty(type=Object)
    action: PointerProperty(type=Action)


def _show_take(settings: PropertyGroup, context: Context) -> None:
    if settings.take > max(settings.take_count, 1):
        settings.take = max(settings.take_count, 1)
    for each in settings.candidates:
        if each.number == settings.take and each.armature and each.action:
            assignment.show(each.action, each.armature)


class SceneSettings(PropertyGroup):
    version: IntProperty(default=VERSION, options={"HIDDEN"})
    armature: PointerProperty(
        type=Object,
        name="Armature",
        description="If empty: the selected rigs, the active or only one, or a new mannequin",
        poll=lambda _, candidate: candidate.type == "ARMATURE",
    )
    prompt: StringProperty(
        name="Prompt",
        description='What the character does. Join actions with "while", or chain them with "then"',
        options={"TEXTEDIT_UPDATE"},
    )
    seconds: FloatProperty(
        name="Length",
        description="The clip's length in seconds",
        default=USUAL_SECONDS,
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
    root_motion: EnumProperty(
        name="Root Motion",
        description="What carries the character's travel",
        items=_ROOT_MOTIONS,
        options=set(),
    )
    left_hand: EnumProperty(
        name="Left Hand", description="The shape of its fingers", items=_HANDS, options=set()
    )
    right_hand: EnumProperty(
        name="Right Hand", description="The shape of its fingers", items=_HANDS, options=set()
    )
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

    recent: CollectionProperty(type=Note)

    use_timeline: BoolProperty(
        name="Timeline", description="Use these actions instead of the prompt", options=set()
    )
    timeline: CollectionProperty(type=TimedAction)
    timeline_index: IntProperty(name="Action", description="The action to edit", options=set())
    key_poses: CollectionProperty(type=StoredPose)
    key_pose_index: IntProperty(
        name="Key Pose", description="A pose to pass through", options=set()
    )
    base: PointerProperty(
        type=Action,
        name="Layer Over",
        description="Keep this action, and change a copy only in the parts and frames that the "
        "new actions need",
    )
    extend: FloatProperty(
        name="Extend By",
        description="Seconds to add after the base action. The prompt then fills this new time",
        min=0,
        max=LONGEST_SECONDS,
        soft_max=20,
        step=50,
        unit="TIME_ABSOLUTE",
        options=set(),
    )
    path: PointerProperty(
        type=Object,
        name="Path",
        description="A curve to follow along the floor, from its first point to its last",
        poll=lambda _, candidate: candidate.type == "CURVE",
    )
    loop: BoolProperty(
        name="Loop", description="End in the first pose, with curves that repeat", options=set()
    )
    takes: IntProperty(
        name="Takes",
        description="How many variations to make at once, to flip through and keep one of",
        default=1,
        min=1,
        max=MOST_TAKES,
        soft_max=8,
        options=set(),
    )
    candidates: CollectionProperty(type=Candidate)
    take: IntProperty(
        name="Take",
        description="The variation that plays",
        default=1,
        min=1,
        update=_show_take,
        options=set(),
    )
    backbone: StringProperty(
        name="Backbone",
        description="A folder with MDM, MotionDiffuse or a model that you trained. If empty: ours",
        subtype="DIR_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    steps: IntProperty(
        name="Steps",
        description="Denoising steps. 0 is the backbone's usual number; 1000 is the published loop",
        min=0,
        max=MOST_STEPS,
        options=set(),
    )
    compose: BoolProperty(
        name="Compose",
        description="Give each action its own parts. Off, the backbone gets the whole sentence",
        default=True,
        options=set(),
    )

    def keying(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(Settings)}

    @property
    def take_count(self) -> int:
        return max((each.number for each in self.candidates), default=0)

    def remember(self, motion: "Motion") -> None:
        self.version = VERSION
        self.understood.clear()
        for action in motion.actions:
            entry = self.understood.add()
            entry.name, entry.start, entry.end = action.text, action.start, action.end
            parts = ["whole body"] if len(action.parts) == len(Part) else action.parts
            entry.parts = ", ".join(part.replace("_", " ") for part in parts)
        self.notes.clear()
        for note in motion.notes:
            self.notes.add().name = note

    def remember_prompt(self, prompt: str) -> None:
        older = [each.name for each in self.recent if each.name != prompt]
        self.recent.clear()
        for text in [prompt, *older][:_RECENT_PROMPTS]:
            self.recent.add().name = text


def settings_of(scene: bpy.types.Scene) -> SceneSettings:
    return scene.motion_adapter
