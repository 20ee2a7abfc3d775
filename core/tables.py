"""Reading a CSV table as people save it: any usual separator, with titles and empty rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from .errors import TableError

CAPTIONS_FILE = "captions.csv"
MOST_ROWS = 100_000
_LARGEST_FILE = 50_000_000
_SEPARATORS = ",;\t|"
_DEEPEST_HEADER = 50
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([., '’_])\d{3})(?:\1\d{3})*(?:(?!\1)[.,]0+)?")
_YES, _NO = {"yes", "y", "true", "1", "x", "on"}, {"no", "n", "false", "0", "off"}


@dataclass(frozen=True)
class Row:
    """`cells` has those that are filled in, by column. `problem` says why it cannot be read."""

    line: int
    cells: dict[str, str]
    problem: str = ""

    def text(self, column: str) -> str:
        if self.problem or column not in self.cells:
            raise TableError(self.problem or f"The {column} is empty.")
        return self.cells[column]

    def number(self, column: str) -> float:
        """None of our quantities reaches a thousand, so a comma is a decimal comma."""
        try:
            return float(_plain(self.text(column)).removesuffix("s").replace(",", "."))
        except ValueError:
            raise TableError(f'The {column}, "{self.text(column)}", is not a number.') from None

    def whole(self, column: str) -> int:
        text = _plain(self.text(column))
        if re.fullmatch(r"[1-9]\d{0,2}[.,]000", text):
            raise TableError(f'The {column}, "{text}", can be read two ways. Write digits only.')
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1], "")
        if not (found := re.fullmatch(r"([+-]?\d{1,20})(?:[.,]0+)?", text)):
            raise TableError(f'The {column}, "{text}", is not a whole number.')
        return int(found[1])

    def switch(self, column: str) -> bool:
        if (text := self.text(column).lower()) not in _YES | _NO:
            raise TableError(f'The {column} must be yes or no, not "{self.text(column)}".')
        return text in _YES


def read_table(path: Path, needed: Collection[str]) -> tuple[list[str], list[Row]]:
    """The column names, in lower case with underscores, and the rows below them."""
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise TableError(f"{path} is larger than {_LARGEST_FILE // 10**6} MB.")
        text = path.read_text("utf-8-sig")
        if "\0" in text:
            raise TableError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".')
        for separator in _SEPARATORS:
            records = _records(text, separator)
            for _, (_, cells) in zip(range(_DEEPEST_HEADER), records, strict=False):
                if set(header := list(map(_column, cells))).issuperset(needed):
                    return header, _rows(path, header, records)
    except OSError as error:
        raise TableError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise TableError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    except csv.Error as error:
        raise TableError(f"{path} is not a CSV table: {error}.") from error
    raise TableError(f"{path} has no header row with the columns {' and '.join(needed)}.")


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each with the line on which it starts."""
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    for cells in reader:
        cells = [unicodedata.normalize("NFC", cell).strip() for cell in cells]
        if any(cells):
            yield line, cells
        line = reader.line_num + 1


def _rows(path: Path, header: list[str], records: Iterator[tuple[int, list[str]]]) -> list[Row]:
    if twice := {name for name in header if name and header.count(name) > 1}:
        raise TableError(f"{path} has two columns named {min(twice)}.")
    rows: list[Row] = []
    for line, cells in records:
        if list(map(_column, cells)) == header:
            continue
        if len(rows) == MOST_ROWS:
            raise TableError(f"{path} has more than {MOST_ROWS} rows.")
        problem = ""
        if any(cells[len(header) :]):
            problem = "It has more cells than the header. Put quotes round a cell with a separator."
        elif any('"' not in cell and cell.count("\n") > 8 for cell in cells):
            problem = "A cell runs over many lines: a quote is not closed."
        filled = {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
        rows.append(Row(line, filled, problem))
    return rows


def _column(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"\(.*\)", "", _plain(name).lower())))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).removeprefix("'").strip()
