"""Running a job file into a folder."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from itertools import batched
from os import PathLike
from pathlib import Path

from ..core.errors import MotionAdapterError, RequestError
from ..core.files import replacing
from ..core.motion.clip import Motion
from ..core.motion.formats import write_npz
from ..core.prompt.request import Request
from ..core.retarget.settings import Settings
from ..server.client import Job
from .blender_runs import WRITTEN, Stage
from .job_files import JobRow, read_jobs
from .ledger import Ledger, digest, request_digest
from .outputs import SUFFIXES, previews, write_clip

FORMATS = [suffix.removeprefix(".") for suffix in (*SUFFIXES, *WRITTEN)]
_FRAMES_A_CALL = 3200


@dataclass
class Report:
    """The files `written` and those `skipped` as unchanged; and by line, `errors` and `notes`."""

    written: list[Path] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    errors: dict[int, str] = field(default_factory=dict)
    notes: dict[int, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Clip:
    """`sampled` is the digest of its joints, and `made` that of its output."""

    job: JobRow
    settings: Settings
    file: Path
    output: Path
    sampled: str
    made: str


def run_batch(
    jobs: str | PathLike[str],
    folder: str | PathLike[str],
    format: str | None = None,
    *,
    rig: str | PathLike[str] | None = None,
    armature: str | None = None,
    blender: str | None = None,
    shard: tuple[int, int] = (1, 1),
    sheet: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """`format` is one of `FORMATS`: glb if there is a `rig`, else bvh. `shard` is (I, N)."""
    suffix = "." + (format or ("glb" if rig else "bvh")).lower().removeprefix(".")
    if suffix[1:] not in FORMATS or (rig and suffix not in WRITTEN):
        allowed = [each[1:] for each in WRITTEN] if rig else FORMATS
        raise RequestError(f"The format must be one of {', '.join(allowed)}, not {format!r}.")
    index, count = shard
    if not 0 <= index <= count or not count:
        raise RequestError(f"There is no shard {index} of {count}.")
    label = Path(jobs).stem + (f"-{index % count or count}-of-{count}" if count > 1 else "")
    stage = Stage(Path(rig) if rig else None, armature, blender)
    batch = _Batch(Path(folder), suffix, stage, label, progress)
    # Counted from 0 or from 1, the shards cover every row once.
    return batch.run(read_jobs(Path(jobs), suffix)[(index - 1) % count :: count], sheet=sheet)


class _Batch:
    def __init__(
        self,
        folder: Path,
        suffix: str,
        stage: Stage,
        label: str,
        progress: Callable[[int, int], None],
    ) -> None:
        self._folder, self._suffix, self._stage, self._label = folder, suffix, stage, label
        self._ledger, self._report, self._progress = Ledger(folder), Report(), progress
        self._library = folder / f"{label}.blend" if suffix == ".blend" else None
        self._rig, self._done, self._total = "", 0, 0
        if suffix in WRITTEN:
            stage.check(self._library or folder / f".any{suffix}")
            if self._library and stage.is_rig(self._library):
                raise RequestError(f"{self._library} is the rig file. Name another folder.")
        if stage.rig_file:
            with stage.rig_file.open("rb") as file:
                self._rig = hashlib.file_digest(file, "sha256").hexdigest()

    def run(self, rows: list[JobRow], *, sheet: bool) -> Report:
        if sheet or self._suffix == ".gif":
            previews()
        self._total, clips = len(rows), []
        self._advance(0)
        for clip, motion in self._sampled(rows):
            clips.append(clip)
            if self._suffix in SUFFIXES:
                self._write(clip, motion)
        if self._suffix in WRITTEN:
            self._export(clips)
        clips.sort(key=lambda clip: clip.job.row.line)
        for page, some in enumerate(
            batched(clips, previews().ROWS_A_SHEET, strict=False) if sheet else (), 1
        ):
            path = self._folder / f"{self._label}-sheet-{page}.png"
            previews().write_sheet([(clip.job.name, Motion.load(clip.file)) for clip in some], path)
        return self._report

    def _sampled(self, rows: list[JobRow]) -> Iterator[tuple[_Clip, Motion | None]]:
        """Each good row, with its joints unless an earlier run has left them."""
        waiting: list[tuple[_Clip, Request]] = []
        sent: list[tuple[list[_Clip], Job]] = []
        for row in rows:
            try:
                clip, request = self._read(row)
            except MotionAdapterError as error:
                self._fail(row, str(error))
                continue
            if self._ledger.has(clip.file, clip.sampled):
                yield clip, None
            else:
                waiting.append((clip, request))
            if sum(max(each.frames, 200) for _, each in waiting) >= _FRAMES_A_CALL:
                sent.append(_send(waiting))
                waiting = []
            # The sampler works on the next call while the last one's files are written.
            if len(sent) > 1:
                yield from self._receive(*sent.pop(0))
        for call in sent + ([_send(waiting)] if waiting else []):
            yield from self._receive(*call)

    def _read(self, row: JobRow) -> tuple[_Clip, Request]:
        request, settings = row.read()
        output, sampled = self._folder / f"{row.stem}{self._suffix}", request_digest(request)
        if self._stage.is_rig(output) or (self._suffix == ".npz" and _feeds(row, output)):
            raise RequestError(f"{output} is an input of this row, so it cannot be its output too.")
        keyed = (row.name, self._rig, self._stage.armature, asdict(settings))
        made = digest(sampled, keyed if self._suffix in WRITTEN else None)
        return _Clip(
            row, settings, self._ledger.clip_file(row.stem), output, sampled, made
        ), request

    def _receive(self, clips: list[_Clip], job: Job) -> Iterator[tuple[_Clip, Motion]]:
        for clip, outcome in zip(clips, job.wait(), strict=True):
            if not isinstance(outcome, Motion):
                self._fail(clip.job, str(outcome))
                continue
            with replacing(clip.file) as partial:
                write_npz(outcome, partial)
            self._ledger.enter(clip.file, clip.sampled)
            if outcome.notes:
                self._report.notes[clip.job.row.line] = outcome.notes
            yield clip, outcome

    def _write(self, clip: _Clip, motion: Motion | None) -> None:
        if self._skips(clip.output, clip.made):
            return
        try:
            write_clip(motion or Motion.load(clip.file), clip.output)
            self._finish(clip.output, clip.made)
        except MotionAdapterError as error:
            self._fail(clip.job, str(error))

    def _export(self, clips: list[_Clip]) -> None:
        clips, library = sorted(clips, key=lambda clip: clip.job.row.line), self._library
        whole = digest([clip.made for clip in clips])
        if library and self._skips(library, whole, len(clips)):
            return
        clips = [clip for clip in clips if library or not self._skips(clip.output, clip.made)]
        orders = [
            {
                "file": c.file.absolute(),
                "name": c.job.name,
                "settings": asdict(c.settings),
                "output": c.output.absolute(),
            }
            for c in clips
        ]
        failures = len(self._report.errors)
        for clip, problem in zip(
            clips, self._stage.run(orders, library) if clips else (), strict=True
        ):
            if problem:
                self._fail(clip.job, problem)
            elif library:
                self._advance(1)
            else:
                self._finish(clip.output, clip.made)
        failures = len(self._report.errors) - failures
        if library and failures < len(clips):
            # With a row missing it is not finished, and the next run reports that row again.
            self._finish(library, "" if failures else whole, 0)

    def _skips(self, output: Path, made: str, rows: int = 1) -> bool:
        if finished := self._ledger.has(output, made):
            self._report.skipped.append(output)
            self._advance(rows)
        return finished

    def _finish(self, output: Path, made: str, rows: int = 1) -> None:
        self._ledger.enter(output, made)
        self._report.written.append(output)
        self._advance(rows)

    def _fail(self, row: JobRow, problem: str) -> None:
        self._report.errors[row.row.line] = problem
        self._advance(1)

    def _advance(self, rows: int) -> None:
        self._done += rows
        self._progress(self._done, self._total)


def _send(waiting: list[tuple[_Clip, Request]]) -> tuple[list[_Clip], Job]:
    job = Job([request for _, request in waiting])
    job.send()
    return [clip for clip, _ in waiting], job


def _feeds(row: JobRow, output: Path) -> bool:
    base = row.row.cells.get("base")
    return bool(base and (row.folder / base).resolve() == output.resolve())
