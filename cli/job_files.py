"""A job file: a table with a row for each clip."""

import difflib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ..core.errors import TableError
from ..core.files import file_name
from ..core.prompt.plan import plan
from ..core.prompt.request import Request
from ..core.retarget.settings import Settings
from ..core.tables import Row, read_table
from .requests import typed_request

_VERSION = 1
_LONGEST_NAME = 200


def _several(row: Row, column: str) -> list[str]:
    return [each for each in re.split(r"[|\n]", row.text(column)) if each.strip()]


def _choice(row: Row, column: str) -> str:
    return "_".join(row.text(column).replace("-", " ").split())


_READERS: dict[str, Callable[[Row, str], Any]] = {
    "seconds": Row.number,
    **dict.fromkeys(("seed", "steps", "version"), Row.whole),
    **dict.fromkeys(("loop", "compose", "plant_feet", "dense_keys"), Row.switch),
    **dict.fromkeys(("path", "base", "backbone"), Row.text),
    **dict.fromkeys(("actions", "poses"), _several),
    **dict.fromkeys(("root_motion", "left_hand", "right_hand"), _choice),
}
_OTHER_NAMES = {
    "duration": "seconds",
    "length": "seconds",
    "secs": "seconds",
    "timeline": "actions",
}


@dataclass(frozen=True)
class JobRow:
    """`stem` is its file's name without the suffix. Its files are named from `folder`."""

    row: Row
    folder: Path
    stem: str
    clash: str = ""

    @property
    def name(self) -> str:
        return self.row.cells.get("name", "")

    def read(self) -> tuple[Request, Settings]:
        self.row.text("name")
        if self.clash or len(self.stem.encode()) > _LONGEST_NAME:
            raise TableError(self.clash or "The name is too long for a file.")
        values = {
            name: read(self.row, name) for name, read in _READERS.items() if name in self.row.cells
        }
        if values.pop("version", _VERSION) > _VERSION:
            raise TableError("The row was written for a newer Motion Adapter.")
        keying = {
            each.name: values.pop(each.name) for each in fields(Settings) if each.name in values
        }
        if "backbone" in values:
            values["backbone"] = self.folder / os.path.expanduser(values["backbone"])  # noqa: PTH111
        prompt = self.row.cells.get("prompt", None if "actions" in values else "")
        request = typed_request(prompt and " ".join(prompt.split()), folder=self.folder, **values)
        plan(request)
        return request, Settings(**keying)


def read_jobs(path: Path, suffix: str) -> list[JobRow]:
    """Columns that we do not know are the user's own notes, unless they look like a slip."""
    columns, rows = read_table(path, ("name", "prompt"))
    for column in set(columns) - {"name", "prompt", *_READERS}:
        near = _OTHER_NAMES.get(column) or next(
            iter(difflib.get_close_matches(column, _READERS, 1, 0.8)), ""
        )
        if near and near not in columns:
            raise TableError(
                f'{path} has a column "{column}". Name it "{near}", or something else.'
            )
    if not rows:
        raise TableError(f"{path} has no row below its header.")
    jobs, first_lines = [], dict[str, int]()
    for row in rows:
        stem = file_name(row.cells.get("name", "").removesuffix(suffix) or suffix)
        # Windows and macOS take names that differ only in case for one file.
        first = first_lines.setdefault(stem.casefold(), row.line)
        clash = f"Line {first} has the same name." if first != row.line else ""
        jobs.append(JobRow(row, path.parent, stem, clash))
    return jobs
