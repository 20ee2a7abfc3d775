"""The command line. Each command imports what it needs only when it runs."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from ..core.errors import MotionAdapterError
from ..core.prompt.request import Request
from ..core.retarget.settings import Hand, RootMotion, Settings
from ..core.version import VERSION


def main(arguments: Sequence[str] | None = None) -> int:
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

    _add_request(command("generate", "Write a clip to a file."), "a .bvh or .npz file")
    _add_animate(command("animate", "Put a clip on a rig, or on a mannequin."))

    serve = command("serve", "Run the sampler process.")
    serve.add_argument(
        "--idle",
        type=float,
        default=600,
        metavar="SECONDS",
        help="end after this long unused (600)",
    )

    train = command("train", "Train the adapter and the backbone. Run it again to resume.")
    train.add_argument("corpus", type=Path)
    train.add_argument("-o", "--output", type=Path, default="motion-adapter-run", metavar="FOLDER")
    train.add_argument("--steps", type=int, default=9600, help="for the backbone (%(default)s)")
    train.add_argument(
        "--adapter-steps", type=int, default=1500, metavar="STEPS", help="(%(default)s)"
    )

    evaluate = command("evaluate", "Run the benchmark, and print its tables in Markdown.")
    evaluate.add_argument("corpus", type=Path)
    evaluate.add_argument(
        "--quick", action="store_true", help="a few prompts and repeats, rough judges"
    )
    evaluate.add_argument("--tuning", action="store_true", help="use the wordings meant for tuning")
    evaluate.add_argument(
        "--weights", type=Path, metavar="FOLDER", help="from train; else the shipped ones"
    )
    evaluate.add_argument(
        "--cache",
        type=Path,
        metavar="FOLDER",
        help="keeps the judges and finished rows, to resume from",
    )

    bench = command("bench", "Time the product on this machine.")
    bench.add_argument("--repeats", type=int, default=7, help="(%(default)s)")
    return parser.parse_args(arguments)


def _add_request(parser: ArgumentParser, output: str) -> None:
    parser.add_argument("prompt", help='such as "waves while walking backward"')
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help=output)
    parser.add_argument("--seconds", type=float, default=Request.seconds, help="(%(default)s)")
    parser.add_argument("--seed", type=int, default=Request.seed, help="(%(default)s)")
    parser.add_argument(
        "--no-compose", dest="compose", action="store_false", help="use the backbone alone"
    )


def _add_animate(parser: ArgumentParser) -> None:
    parser.add_argument("rig_file", type=Path, nargs="?", help="a .blend, .glb, .gltf or .fbx file")
    _add_request(parser, "a .blend, .glb or .fbx file")
    parser.add_argument("--armature", metavar="NAME", help="if the file has several")
    parser.add_argument("--blender", metavar="PATH", help="run this Blender, not the bpy module")
    parser.add_argument(
        "--root-motion", choices=list(map(str, RootMotion)), default=Settings.root_motion
    )
    for hand in ("--left-hand", "--right-hand"):
        parser.add_argument(hand, choices=list(map(str, Hand)), default=Hand.AUTO)
    parser.add_argument("--dense-keys", action="store_true", help="a key on every frame")
