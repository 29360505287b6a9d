"""`leeway.report`."""

from pathlib import Path

from leeway.core.errors import InputError
from leeway.storage.files import make_folder, reading, write_text
from leeway.storage.run_folder import RunFolder
from leeway.tools.frontier import FRONTIER
from leeway.tools.report import plots, render
from leeway.tools.report.document import Document
from leeway.tools.report.frontier_page import frontier_page
from leeway.tools.report.run_page import run_page
from leeway.tools.report.sweep_page import sweep_page
from leeway.tools.rows import RESULTS


def report(source: str | Path, out: str | Path, *, assets: str | Path | None = None) -> None:
    """Write one HTML file on a run, a frontier, a sweep or a CSV file of result rows.

    `assets` is a folder that also gets each figure as SVG, and each table as CSV and Markdown.
    """
    source, out = Path(source).expanduser(), Path(out).expanduser()
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is HTML, and {out} is not named so. Give --out {out.with_suffix('.html')}.")
    with plots.styled(), reading(source):
        document = _document(source)
    write_text(make_folder(out.parent) / out.name, render.to_html(document))
    if assets is not None:
        render.save_assets(document, make_folder(Path(assets).expanduser()))


def _document(source: Path) -> Document:
    if source.is_file():
        return sweep_page(source)
    if RunFolder(source).setup.exists():
        return run_page(RunFolder(source))
    if (source / FRONTIER).exists():
        return frontier_page(source)
    if (source / RESULTS).exists():
        return sweep_page(source / RESULTS)
    raise InputError(f"{source} is not a run, a sweep, a frontier or a CSV file of results. Give one of those.")
