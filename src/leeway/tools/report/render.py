"""A document as one HTML file, and its figures and tables as files of their own."""

import base64
import re
from pathlib import Path
from typing import Any

import jinja2

from leeway.core.wording import number
from leeway.storage.files import write_text
from leeway.storage.tables import csv_text
from leeway.tools.report.document import Cell, Document, Estimate, Figure, Table


def to_html(document: Document) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("leeway.tools.report", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters.update(
        kind=lambda block: type(block).__name__,
        parts=_parts,
        # As an image, a figure can run no script, and its ids cannot clash with another's.
        data_url=lambda svg: "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode(),
    )
    return templates.get_template("page.html").render(document=document)


def save_assets(document: Document, folder: Path) -> None:
    for block in (block for section in document.sections for block in section.blocks):
        if isinstance(block, Figure):
            write_text(folder / f"figure-{block.name}.svg", block.svg)
        elif isinstance(block, Table):
            write_text(folder / f"table-{block.name}.csv", csv_text(_records(block)))
            write_text(folder / f"table-{block.name}.md", _markdown(block))


def _parts(cell: Cell) -> tuple[str, str]:
    """The cell's text, and its interval's."""
    if isinstance(cell, Estimate):
        has_interval = cell.low is not None and cell.high is not None
        return number(cell.mean), f"{number(cell.low or 0)} to {number(cell.high or 0)}" * has_interval
    return "n/a" if cell is None else cell if isinstance(cell, str) else number(cell), ""


def _records(table: Table) -> list[dict[str, Any]]:
    """For a spreadsheet, an estimate is three columns of numbers."""
    records = []
    for row in table.rows:
        record: dict[str, Any] = {}
        for title, cell in zip(table.header, row, strict=True):
            if isinstance(cell, Estimate):
                record |= {title: cell.mean, f"{title} low": cell.low, f"{title} high": cell.high}
            else:
                record[title] = cell
        records.append(record)
    return records


def _markdown(table: Table) -> str:
    def line(cells: Any) -> str:
        texts = (f"{text} ({interval})" if interval else text for text, interval in map(_parts, cells))
        return (
            "| "
            + " | ".join(re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split())) for text in texts)
            + " |\n"
        )

    return line(table.header) + "|---" * len(table.header) + "|\n" + "".join(map(line, table.rows))
