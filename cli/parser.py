"""The command line. Each command imports what it needs only when it runs."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from ..core.errors import MotionAdapterError
from ..core.retarget.settings import Hand, RootMotion, Settings
from ..core.version import VERSION


def main(arguments: Sequence[str] | None = None) -> int:
    # A prompt or a name may hold letters that the console's encoding lacks.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    options = _parse(sys.argv[1:] if arguments is None else arguments)
    try:
        import_module(f".{options.command}", __package__).run(options)
    except (MotionAdapterError, OSError) as error:
        print(f"motion-adapter: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parse(arguments: Sequence[str]) -> Namespace:
    parser = ArgumentParser("motion-adapter", description="Text to compound character animation.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    _add_request(command("generate", "Write a clip to a file."), "a .bvh, .npz or .gif file")
    _add_animate(command("animate", "Put a clip on a rig, or on a mannequin."))
    _add_batch(command("batch", "Make a clip for each row of a table. Run it again to resume."))
    command("doctor", "Show the device, versions and models, and what to do about a failure.")

    serve = command("serve", "Run the sampler process.")
    serve.add_argument(
        "--idle",
        type=float,
        default=600,
        metavar="SECONDS",
        help="end after this long unused (600)",
    )

    _add_train(command("train", "Train a backbone, and the adapter. Run it again to resume."))
    _add_finetune(command("finetune", "Teach a backbone your own captioned clips."))
    _add_evaluate(command("evaluate", "Run the benchmark, and print its tables in Markdown."))

    bench = command("bench", "Time the product on this machine.")
    bench.add_argument("--repeats", type=int, default=7, help="(%(default)s)")
    bench.add_argument("--tables", nargs="+", choices=("goals", "features"), default=["goals"])
    options, spare = parser.parse_known_args(arguments)
    # argparse gives up on an optional word once an option has come before it.
    if len(spare) == 1 and not spare[0].startswith("-") and getattr(options, "prompt", "") is None:
        options.prompt = spare.pop()
    if spare:
        parser.error(f"unrecognized arguments: {' '.join(spare)}")
    return options


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text} is not a whole number from 0 up")
    return int(text)


def _add_backbone(parser: ArgumentParser, *aliases: str) -> None:
    summary = "MDM, MotionDiffuse, or one that you trained; else the shipped one"
    parser.add_argument("--backbone", *aliases, type=Path, metavar="FOLDER", help=summary)


def _add_request(parser: ArgumentParser, output: str) -> None:
    add = parser.add_argument
    add("prompt", nargs="?", help='such as "waves while walking backward"')
    add("-o", "--output", type=Path, required=True, metavar="FILE", help=output)
    add("--seconds", type=float, help="the timeline's or the base's length, else 5")
    add("--seed", type=int, default=0, help="(0)")
    add("--takes", type=int, default=1, metavar="N", help="variations, in numbered files")
    add(
        "--action",
        dest="actions",
        action="append",
        default=[],
        metavar="SPAN",
        help='"2-5: wave" or "2-5 right_arm: wave"; repeat it for a timeline',
    )
    add("--loop", action="store_true", help="end in the first pose")
    add("--path", metavar="POINTS", help='metres to the left and ahead: "0,0 0,3 2,5"')
    add(
        "--pose",
        dest="poses",
        action="append",
        default=[],
        metavar="SECOND=FILE[@SECOND]",
        help="pass through a clip's pose; may be repeated",
    )
    add("--base", type=Path, metavar="FILE", help="layer the actions over this clip")
    _add_backbone(parser)
    add("--steps", type=int, help="for denoising; 1000 is the published loop")
    add("--no-compose", dest="compose", action="store_false", help="use the backbone alone")


def _add_stage(parser: ArgumentParser) -> None:
    parser.add_argument("--armature", metavar="NAME", help="if the file has several")
    parser.add_argument("--blender", metavar="PATH", help="run this Blender, not the bpy module")


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal()):
        raise ArgumentTypeError(f"write a shard like 3/8, not {text}")
    return int(index), int(count)


def _add_batch(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("jobs", type=Path, help="a CSV file with the columns name, prompt, seconds and seed")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER")
    add("--format", help="bvh, npz or gif; or on a rig glb, fbx, or blend for one file of assets")
    add("--rig", type=Path, metavar="FILE", help="a .blend, .glb, .gltf or .fbx file")
    _add_stage(parser)
    add("--shard", type=_shard, default=(1, 1), metavar="I/N", help="do every Nth row")
    add("--sheet", action="store_true", help="also draw contact sheets")


def _add_train(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", type=Path, help="ours, a HumanML3D folder, or captioned clips")
    add("-o", "--output", type=Path, default="motion-adapter-run", metavar="FOLDER")
    add("--network", choices=("ours", "mdm", "motiondiffuse"), default="ours")
    add("--steps", type=_count, help="for the backbone (9600 for ours)")
    add("--adapter-steps", type=_count, metavar="STEPS", help="(1500 with ours, else 0)")
    add("--width", type=_count, help="the network's, a multiple of 64")
    add("--layers", type=_count)
    add("--batch", type=_count, metavar="FRAMES", help="in each step (9600 for ours)")
    add("--teacher", type=Path, metavar="FOLDER", help="learn this backbone's guided answers")
    add("--wordings", type=_count, default=320, metavar="N", help="for each drill (320)")
    add("--captions", type=_count, metavar="N", help="use about this many; else all")
    add(
        "--drills",
        type=float,
        default=0.55,
        metavar="SHARE",
        help="of clips captioned from kinematics (0.55)",
    )


def _add_finetune(parser: ArgumentParser) -> None:
    parser.add_argument("clips", type=Path, help="a folder of BVH or NPZ files, with captions.csv")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--backbone", type=Path, metavar="FOLDER", help="else the shipped one")
    parser.add_argument("--steps", type=_count, default=400, help="(%(default)s)")


def _add_evaluate(parser: ArgumentParser) -> None:
    add, usual = parser.add_argument, ["methods", "abilities", "tests"]
    add("corpus", type=Path, help="ours, a HumanML3D folder, or captioned clips")
    add("--tables", nargs="+", choices=[*usual, "directing", "gain", "likeness"], default=usual)
    add("--quick", action="store_true", help="a few prompts and repeats, rough judges")
    add("--tuning", action="store_true", help="use the wordings meant for tuning")
    _add_backbone(parser, "--weights")
    add("--steps", type=int, help="for denoising, in the gain table")
    add("--every", type=_count, metavar="N", help="use every Nth prompt in the gain table")
    add("--cache", type=Path, metavar="FOLDER", help="keeps the judges and finished rows")


def _add_animate(parser: ArgumentParser) -> None:
    parser.add_argument("rig_file", nargs="?", help="a .blend, .glb, .gltf or .fbx file")
    _add_request(parser, "a .blend, .glb or .fbx file")
    _add_stage(parser)
    parser.add_argument(
        "--root-motion", choices=list(map(str, RootMotion)), default=Settings.root_motion
    )
    for hand in ("--left-hand", "--right-hand"):
        parser.add_argument(hand, choices=list(map(str, Hand)), default=Hand.AUTO)
    parser.add_argument("--dense-keys", action="store_true", help="a key on every frame")
