"""The look that all figures share, and turning one into a file."""

import io
import warnings
from collections.abc import Sequence
from typing import Any, Literal

import matplotlib
from matplotlib.figure import Figure

from app.reports import document

WIDTH_INCHES = 6.9  # A journal's full page width.
EXPERTS = "#55606b"
RATER_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = "osD^vPX"
DASHES = ("solid", "dashed", "dotted", "dashdot")
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # A name with two dollar signs is still a name.
    "svg.hashsalt": "sonaccord",
}
SAVING: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "png": {"pil_kwargs": {"compress_level": 3}},
    "jpg": {"pil_kwargs": {"quality": 92, "subsampling": 0}},
}


def new_figure(height_inches: float, layout: Literal["constrained"] | None = "constrained") -> Figure:
    return Figure(figsize=(WIDTH_INCHES, height_inches), layout=layout)


def shortened(text: str, longest: int = 38) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def render(figure: document.Figure, formats: Sequence[str], dpi: int = 300) -> list[bytes]:
    """Not thread-safe, as matplotlib's settings are global."""
    assert figure.draw is not None
    files = []
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        drawn = figure.draw()
        for extension in formats:
            buffer = io.BytesIO()
            drawn.savefig(buffer, format=extension, dpi=dpi, **SAVING[extension])
            files.append(buffer.getvalue())
    return files


def render_for_screen(figure: document.Figure) -> tuple[bytes, str]:
    """With its media type. Speckle is a tenth of the size as a JPEG; a plot is sharpest as SVG."""
    if figure.cases:
        return render(figure, ["jpg"], dpi=220)[0], "image/jpeg"
    return render(figure, ["svg"])[0], "image/svg+xml"
