"""CSV tables that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from leeway.storage.files import reading

type Row = Mapping[str, Any]

# A spreadsheet runs a cell that starts with one of these. A leading apostrophe keeps it text.
_NEEDS_APOSTROPHE = ("=", "+", "-", "@", "\t", "\r", "'")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?(e[-+]?\d+)?", re.ASCII)  # As rows that were read back hold them.


def columns_of(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


def csv_text(rows: Sequence[Row], header: bool = True) -> str:
    columns, text = columns_of(rows), io.StringIO()
    lines = [[row.get(column) for column in columns] for row in rows]
    csv.writer(text, lineterminator="\n").writerows(map(_cell, line) for line in [columns] * header + lines)
    return text.getvalue()


def read_csv(path: Path) -> list[dict[str, str]]:
    with reading(path), path.open(encoding="utf-8-sig", newline="") as file:
        lines = [[cell.removeprefix("'") for cell in line] for line in csv.reader(file) if any(line)]
        return [dict(zip(lines[0], line, strict=True)) for line in lines[1:]]


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.7g}"
    risky = isinstance(value, str) and value.startswith(_NEEDS_APOSTROPHE) and not _NEGATIVE_NUMBER.fullmatch(value)
    return f"'{value}" if risky else value
