"""What a report is made of, before it becomes HTML, SVG, CSV or Markdown. All text in it is plain."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""  # Shown first, in bold.
    tone: str = ""  # A verdict, or "warning".


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]  # Backticks mark commands.


@dataclass(frozen=True)
class Table:
    name: str  # The stem of its files.
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""


@dataclass(frozen=True)
class Estimate:
    """A figure, with its 95% interval where there is one."""

    mean: float
    low: float | None = None
    high: float | None = None


type Cell = str | float | Estimate | None


@dataclass(frozen=True)
class Figure:
    name: str
    svg: str
    caption: str


type Block = Paragraph | Bullets | Table | Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    folded: bool = False


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: Sequence[Section]
