"""Drawing helpers that give every figure one look."""

import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FormatStrFormatter, NullFormatter

from leeway.tools.report.document import Figure

# Paul Tol's colour-blind-safe "bright" and "muted" schemes, mixed.
COLOURS = ["#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377"]
COLOURS += ["#332288", "#ee7733", "#44aa99", "#999933", "#882255", "#777777"]
LIMIT_COLOUR = "#c53030"

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "leeway",
    "text.parse_math": False,  # A $ in a user's name is not mathematics.
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e8ecef",
    "legend.frameon": False,
}


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser's fonts draw the text.
        yield


class Sheet:
    """A grid of panels."""

    def __init__(self, panels: int, columns: int = 3, height: float = 2.6) -> None:
        columns = min(columns, panels)
        rows = -(-panels // columns)
        self.canvas = Canvas((10 if columns > 1 else 7.5, rows * height + 0.4), layout="constrained")
        self.panels = [self.canvas.add_subplot(rows, columns, index + 1) for index in range(panels)]
        self._title_width = 120 // max(columns, 2)

    def title(self, panel: Axes, text: str) -> None:
        panel.set_title(textwrap.fill(_printable(text), self._title_width, max_lines=3))

    def legend(self, labels: Sequence[str]) -> None:
        handles = [Line2D([], [], color=colour, linewidth=3) for colour, _ in zip(COLOURS, labels, strict=False)]
        names = [short(label, 40) for label in labels]
        self.canvas.legend(handles, names, loc="outside lower center", ncols=max(2, 80 // (max(map(len, names)) + 6)))

    def finish(self, name: str, caption: str) -> Figure:
        text = io.StringIO()
        self.canvas.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
        return Figure(name, text.getvalue(), caption)


def short(text: str, most: int) -> str:
    text = _printable(text)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def steps_axis(panel: Axes) -> None:
    panel.set_xlabel("training steps")
    panel.set_xlim(left=0)
    panel.xaxis.set_major_formatter(EngFormatter(sep=""))
    panel.locator_params(axis="x", nbins=5)


def step_size_axis(panel: Axes) -> None:
    """For a panel that has been drawn. MetaL's step size can fall by many powers of ten."""
    if panel.dataLim.y1 > 30 * panel.dataLim.minposy:
        panel.set_yscale("log", nonpositive="mask")
        panel.yaxis.set_minor_formatter(NullFormatter())
    panel.yaxis.set_major_formatter(FormatStrFormatter("%.2g"))


def _printable(text: str) -> str:
    """XML has no way to hold control characters."""
    return "".join(character if character.isprintable() else " " for character in text)
