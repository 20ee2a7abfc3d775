"""Each speed goal beside its baseline."""

import sys
from collections.abc import Iterator
from pathlib import Path

import torch

from ...core.evaluation.baselines import AsPublished
from ...core.evaluation.speed_baseline import mdm_50
from ...core.models.backbones.mdm import Mdm
from ...core.models.bundle import Models
from ...core.models.clip import ClipEncoder
from ...core.models.device import best_device
from ...core.prompt.request import Request
from ...server.address import Address
from ...server.client import Job, stop_sampler
from ...server.protocol import MOST_CLIPS, clips
from ...server.runtime import Runtime
from ..blender_runs import has_bpy
from ..tables import print_table
from .timing import Bench, milliseconds, run_command, run_python

type Row = tuple[str, str, str, str]

SECONDS = 9.8
_BATCH_ROWS, _MDM_STEPS, _REQUESTS = 100, 8, 1000
_IMPORTS = "import torch, open_clip"


def print_goals(bench: Bench) -> None:
    rows = [_cold_start(bench), *_against_mdm_50(bench), _on_an_mdm_folder(bench), *_memory(bench)]
    print_table([f"Work on {best_device()}", "Ours", "Baseline", "Result"], rows)


def _generate(bench: Bench, seconds: float = SECONDS, **options: object) -> None:
    clips(Job([Request(bench.prompt(), seconds, **options)]).wait())  # type: ignore[arg-type]


def _faster(work: str, ours: float, baseline: float) -> Row:
    return (
        work,
        f"{milliseconds(ours)} ms",
        f"{milliseconds(baseline)} ms",
        f"{baseline / ours:.1f}x",
    )


def _cold_start(bench: Bench) -> Row:
    def first_clip() -> None:
        run_command("generate", bench.prompt(), "--seconds", SECONDS, "-o", bench.folder / "a.npz")

    starts, imports = [], []
    for _ in range(min(bench.repeats, 3)):
        stop_sampler(wait=True)
        imports.append(
            bench.seconds(
                lambda: run_python("-c", _IMPORTS, python=Runtime.load().find_python()), slow=True
            )
        )
        starts.append(bench.seconds(first_clip, slow=True))
    work, *times, _ = _faster(
        "a cold start to the first clip, against the imports", min(starts), min(imports)
    )
    return work, times[0], times[1], f"{min(starts) / min(imports):.2f} times as long"


def _against_mdm_50(bench: Bench) -> Iterator[Row]:
    def batch() -> None:
        rows = (f"{number},{bench.prompt()},{SECONDS}" for number in range(_BATCH_ROWS))
        (jobs := bench.folder / "jobs.csv").write_text("\n".join(["name,prompt,seconds", *rows]))
        run_command("batch", jobs, "-o", bench.folder / "batch")

    def call() -> None:
        clips(Job([Request(bench.prompt(), SECONDS) for _ in range(MOST_CLIPS)]).wait())

    sample = mdm_50(best_device())
    baseline = bench.seconds(sample, slow=True)
    ours = {
        "two actions through `ma.generate`, against MDM-50": bench.seconds(lambda: _generate(bench))
    }
    ours[f"each of {_BATCH_ROWS} through `batch`, to BVH"] = (
        bench.seconds(batch, slow=True) / _BATCH_ROWS
    )
    ours[f"each of {MOST_CLIPS} in one call of the socket"] = (
        bench.seconds(call, slow=best_device().type == "cpu") / MOST_CLIPS
    )
    if has_bpy():
        from . import in_blender

        ours["from the panel's operator to keys on 65 bones"] = in_blender.operator_time(
            bench, SECONDS
        )
    baseline = min(baseline, bench.seconds(sample, slow=True))
    yield from (_faster(work, seconds, baseline) for work, seconds in ours.items())
    if has_bpy():
        yield "enabling the add-on", f"{milliseconds(in_blender.enabling_time(bench))} ms", "", ""
        waiting, keying = in_blender.longest_stalls(bench, SECONDS)
        yield "the interface's longest stall while it waits", f"{milliseconds(waiting)} ms", "", ""
        yield "its stall as the keys are made", f"{milliseconds(keying)} ms", "", ""
    else:
        print("Blender's rows need the bpy module: the `blender` extra, on 3.13.", file=sys.stderr)


def _on_an_mdm_folder(bench: Bench) -> Row:
    """At MDM's real size, with random weights. The paper's loop runs in float32, as MDM does."""
    folder, device = bench.folder / "mdm", best_device()
    Mdm().save(folder)
    ours = bench.seconds(lambda: _generate(bench, backbone=folder, steps=_MDM_STEPS))
    models = Models.load(ClipEncoder(device, torch.float32), device, folder)
    models.backbone.float()
    request = Request(f"a person {bench.prompt()}", SECONDS, steps=_MDM_STEPS)
    literal = min(bench.seconds(AsPublished(models, [request]).run, slow=True) for _ in range(2))
    return _faster(
        f"an MDM folder, against the paper's loop, {_MDM_STEPS} steps each", ours, literal
    )


def _memory(bench: Bench) -> Iterator[Row]:
    """Linux alone tells a process's memory without another library."""
    if sys.platform != "linux":
        return

    def megabytes(status: str) -> float:
        return int(status.partition("VmRSS:")[2].split()[0]) * 1024 / 1e6

    def held_after(requests: int) -> float:
        for number in range(requests):
            _generate(bench, SECONDS if number % 10 == 0 else 1 + number % 7 / 4)
        address = Address.read()
        return megabytes(Path(f"/proc/{address and address.pid}/status").read_text()) - imports

    stop_sampler(wait=True)
    imports = megabytes(
        run_python(
            "-c",
            f"{_IMPORTS}; print(open('/proc/self/status').read())",
            python=Runtime.load().find_python(),
        )
    )
    early = _REQUESTS // 10
    for count, more in ((early, early), (_REQUESTS, _REQUESTS - early)):
        work = f"the sampler's memory above its imports, after {count:,} requests"
        yield work, f"{held_after(more):.0f} MB", f"{imports:.0f} MB", ""
