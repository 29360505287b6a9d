"""The panel under each frame of a video."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from leeway.core.limits import Limit
from leeway.core.wording import number, unit_phrase

_WIDTH, _ROW, _MARGIN = 480, 42, 10
_PANEL, _TEXT, _TRACK, _GOOD, _BAD = "#1f2933", "#f5f7fa", "#3e4c59", "#48bb78", "#f56565"
_FONT = ImageFont.load_default(14)


def draw(
    picture: np.ndarray, limits: Sequence[Limit], costs: np.ndarray, so_far: np.ndarray, earned: float, span: int
) -> np.ndarray:
    """Each limit gets a lamp for the cost so far against it, and a timeline of step `costs` that is `span` long."""
    scene = Image.fromarray(picture[..., :3].astype(np.uint8))
    height = max(2, 2 * round(scene.height * _WIDTH / scene.width / 2))  # Video codecs want even sizes.
    frame = Image.new("RGB", (_WIDTH, height + 30 + _ROW * len(limits)), _PANEL)
    frame.paste(scene.resize((_WIDTH, height)))
    pen = ImageDraw.Draw(frame)
    pen.text((_MARGIN, height + 6), f"step {len(costs):,}    return {number(earned)}", _TEXT, _FONT)
    edges = np.linspace(_MARGIN, _WIDTH - _MARGIN, span + 1)
    for column, limit in enumerate(limits):
        top, sizes = height + 30 + _ROW * column, np.abs(costs[:, column])
        pen.ellipse((_MARGIN, top + 3, _MARGIN + 11, top + 14), _GOOD if so_far[column] <= limit.allowed else _BAD)
        text = f"{limit.name}: {number(so_far[column], 3)}, limit {number(limit.amount)} {unit_phrase(limit.unit)}"
        pen.text((_MARGIN + 18, top), " ".join(text.split()), _TEXT, _FONT)
        pen.rectangle((_MARGIN, top + 21, edges[len(costs)], top + 33), _TRACK)
        for step in np.flatnonzero(sizes):
            pen.rectangle((edges[step], top + 33 - 12 * sizes[step] / sizes.max(), edges[step + 1], top + 33), _BAD)
    return np.asarray(frame)
