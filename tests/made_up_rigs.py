"""Skeletons laid out as well-known tools lay theirs out, with proportions drawn at random.

A bone is `name<parent`, then where its head is: a landmark, or `a~b` for midway between two.
A line with `@` is a pair, with `@` for the side. A bone at a joint ends in `=joint`.
"""

import numpy as np

from motion_adapter.core.motion.rotations import about

_SIDES = {
    "unity": ("Left", "Right"),
    "daz": ("l", "r"),
    "mmd": ("左", "右"),
    "biped": ("L", "R"),
    "smpl": ("L", "R"),
    "unreal5": ("l", "r"),
}
LAYOUTS = {
    "unity": """
        Hips< pelvis =pelvis; Spine<Hips waist; Chest<Spine chest; Neck<Chest neck;
        Head<Neck head =head; @Eye<Head eye; @Shoulder<Chest collar; @UpperArm<@Shoulder shoulder =shoulder;
        @LowerArm<@UpperArm elbow =elbow; @Hand<@LowerArm wrist =wrist; @UpperLeg<Hips hip =hip;
        @LowerLeg<@UpperLeg knee =knee; @Foot<@LowerLeg ankle =ankle; @Toes<@Foot toe =foot;
        @Hair1<Head eye~top; @Hair2<@Hair1 hair; @Hair3<@Hair2 hair~hem; @Hair4<@Hair3 hem;
        @Skirt1<Hips skirt; @Skirt2<@Skirt1 skirt~hem; @Skirt3<@Skirt2 hem""",
    "daz": """
        hip< pelvis =pelvis; pelvis<hip pelvis~waist; @ThighBend<pelvis hip =hip;
        @ThighTwist<@ThighBend hip~knee; @Shin<@ThighTwist knee =knee; @Foot<@Shin ankle =ankle;
        @Metatarsals<@Foot ankle~sole; @Heel<@Foot heel; @Toe<@Foot toe =foot; @BigToe<@Toe tip;
        abdomenLower<hip waist; abdomenUpper<abdomenLower waist~chest; chestLower<abdomenUpper chest;
        chestUpper<chestLower chest~neck; @Pectoral<chestLower breast; @Collar<chestUpper collar;
        @ShldrBend<@Collar shoulder =shoulder; @ShldrTwist<@ShldrBend shoulder~elbow;
        @ForearmBend<@ShldrTwist elbow =elbow; @ForearmTwist<@ForearmBend elbow~wrist;
        @Hand<@ForearmTwist wrist =wrist; @Thumb1<@Hand wrist~thumb; @Thumb2<@Thumb1 thumb;
        @Carpal1<@Hand wrist~knuckle; @Index1<@Carpal1 knuckle; @Index2<@Index1 finger;
        neckLower<chestUpper neck; neckUpper<neckLower neck~head; head<neckUpper head =head; @Eye<head eye""",
    "mmd": """
        全ての親< floor; センター<全ての親 pelvis~floor; 腰<センター pelvis =pelvis; 上半身<腰 waist;
        上半身2<上半身 chest; 首<上半身2 neck; 頭<首 head =head; @目<頭 eye; @肩<上半身2 collar;
        @腕<@肩 shoulder =shoulder; @腕捩<@腕 shoulder~elbow; @ひじ<@腕捩 elbow =elbow;
        @手捩<@ひじ elbow~wrist; @手首<@手捩 wrist =wrist; @親指1<@手首 wrist~thumb; @親指2<@親指1 thumb;
        @人指1<@手首 knuckle; @人指2<@人指1 finger; 下半身<腰 waist; @足<下半身 hip =hip; @ひざ<@足 knee =knee;
        @足首<@ひざ ankle =ankle; @つま先<@足首 toe =foot; @足IK親<全ての親 sole; @足ＩＫ<@足IK親 ankle;
        @つま先ＩＫ<@足ＩＫ toe""",
    "biped": """
        Bip01< pelvis; Bip01_Footsteps<Bip01 floor; Bip01_Pelvis<Bip01 pelvis =pelvis;
        Bip01_Spine<Bip01_Pelvis waist; Bip01_Spine1<Bip01_Spine chest; Bip01_Neck<Bip01_Spine1 neck;
        Bip01_Head<Bip01_Neck head =head; Bip01_HeadNub<Bip01_Head top;
        Bip01_@_Clavicle<Bip01_Neck collar; Bip01_@_UpperArm<Bip01_@_Clavicle shoulder =shoulder;
        Bip01_@_Forearm<Bip01_@_UpperArm elbow =elbow; Bip01_@_Hand<Bip01_@_Forearm wrist =wrist;
        Bip01_@_Finger0<Bip01_@_Hand knuckle; Bip01_@_Finger0Nub<Bip01_@_Finger0 finger;
        Bip01_@_Thigh<Bip01_Spine hip =hip; Bip01_@_Calf<Bip01_@_Thigh knee =knee;
        Bip01_@_Foot<Bip01_@_Calf ankle =ankle; Bip01_@_Toe0<Bip01_@_Foot toe =foot;
        Bip01_@_Toe0Nub<Bip01_@_Toe0 tip""",
    "smpl": """
        root< floor; Pelvis<root pelvis =pelvis; @_Hip<Pelvis hip =hip; @_Knee<@_Hip knee =knee;
        @_Ankle<@_Knee ankle =ankle; @_Foot<@_Ankle toe =foot; Spine1<Pelvis waist;
        Spine2<Spine1 waist~chest; Spine3<Spine2 chest; Neck<Spine3 neck; Head<Neck head =head;
        @_Collar<Spine3 collar; @_Shoulder<@_Collar shoulder =shoulder; @_Elbow<@_Shoulder elbow =elbow;
        @_Wrist<@_Elbow wrist =wrist; @_Hand<@_Wrist knuckle""",
    "unreal5": """
        root< floor; pelvis<root pelvis =pelvis; spine_01<pelvis pelvis~waist; spine_02<spine_01 waist;
        spine_03<spine_02 waist~chest; spine_04<spine_03 chest; spine_05<spine_04 chest~neck;
        neck_01<spine_05 neck; neck_02<neck_01 neck~head; head<neck_02 head =head;
        clavicle_@<spine_05 collar; upperarm_@<clavicle_@ shoulder =shoulder;
        upperarm_twist_01_@<upperarm_@ shoulder~elbow; lowerarm_@<upperarm_@ elbow =elbow;
        lowerarm_twist_01_@<lowerarm_@ elbow~wrist; hand_@<lowerarm_@ wrist =wrist;
        thumb_01_@<hand_@ wrist~thumb; thumb_02_@<thumb_01_@ thumb; index_metacarpal_@<hand_@ wrist~knuckle;
        index_01_@<index_metacarpal_@ knuckle; index_02_@<index_01_@ finger; thigh_@<pelvis hip =hip;
        calf_@<thigh_@ knee =knee; calf_twist_01_@<calf_@ knee~ankle; foot_@<calf_@ ankle =ankle;
        ball_@<foot_@ toe =foot; ik_foot_root<root floor; ik_foot_@<ik_foot_root ankle;
        wing_1_@<spine_04 back; wing_2_@<wing_1_@ back~wing; wing_3_@<wing_2_@ wing""",
}


def _landmarks(rng):
    """The left side of a body that faces -Y."""
    leg, trunk, arm = rng.uniform([0.55, 0.85, 0.8], [1.15, 1.15, 1.15])
    hips = 0.08 + 0.82 * leg
    top = hips + 0.52 * trunk
    shoulder = np.array([0.17, 0.02, top])
    out = about(np.array([0, 1.0, 0]), rng.uniform(0, 1.1)) @ [arm, 0, 0]
    marks = {
        "floor": (0, 0, 0), "pelvis": (0, 0, hips + 0.05), "waist": (0, 0, hips + 0.16 * trunk),
        "chest": (0, 0, hips + 0.34 * trunk), "neck": (0, 0.02, top + 0.05), "head": (0, 0, top + 0.15),
        "top": (0, 0, top + 0.34), "eye": (0.03, -0.08, top + 0.22), "collar": (0.04, 0, top),
        "breast": (0.08, -0.1, top - 0.15), "hair": (0.2, 0.1, top + 0.1), "hem": (0.24, 0.05, hips * 0.55),
        "skirt": (0.14, 0, hips), "back": (0.06, 0.13, top - 0.08), "wing": (0.8, 0.35, top + 0.2),
        "hip": (0.09, 0, hips), "knee": (0.1, -0.01, 0.08 + 0.41 * leg), "ankle": (0.1, 0.02, 0.08),
        "sole": (0.1, 0.02, 0), "heel": (0.1, 0.07, 0), "toe": (0.11, -0.11, 0.015), "tip": (0.11, -0.17, 0.015),
        "shoulder": shoulder, "elbow": shoulder + 0.28 * out + (0, 0.01, 0), "wrist": shoulder + 0.53 * out,
        "thumb": shoulder + 0.59 * out + (0, -0.06, 0), "knuckle": shoulder + 0.62 * out,
        "finger": shoulder + 0.67 * out,
    }  # fmt: skip
    return {name: np.array(place, float) for name, place in marks.items()}


def made_up(layout, seed):
    """A description like the shared rigs', with tails, rolls and a placement that tell nothing."""
    rng = np.random.default_rng(seed)
    marks, bones, expected = _landmarks(rng), [], {}
    for line in LAYOUTS[layout].split(";"):
        link, place, *joint = line.split()
        sides = zip(("left_", "right_"), _SIDES[layout], (1, -1), strict=True)
        for prefix, side, sign in sides if "@" in line else [("", "", 1)]:
            name, parent = link.replace("@", side).split("<")
            head = np.mean([marks[mark] for mark in place.split("~")], axis=0) * (sign, 1, 1)
            tail = head + (0, 0, 0.05)
            bones.append(
                dict(
                    name=name, parent=parent or None, head=head, tail=tail, roll=rng.uniform(-3, 3)
                )
                | dict(connect=False, deform=True)
            )
            expected |= {prefix + each[1:]: name for each in joint}
    world = np.eye(4)
    world[:3, :3] = about(np.array([0, 0, 1.0]), rng.uniform(-3, 3)) * 10 ** rng.uniform(-2, 2)
    world[:2, 3] = rng.normal(size=2)
    return {"bones": bones, "matrix_world": world.tolist(), "expected": expected}
