"""One look for all figures, and the way from a drawing to inline SVG and to files."""

import io
import math
import re
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure as Drawing
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from pcacore.core.arrays import Floats
from pcacore.report import blocks
from pcacore.report.figures.fonts import EAST_ASIAN, chinese_font
from pcacore.support.terminal import text_width

# Okabe and Ito's colours, which stay distinct under every kind of colour blindness.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#555555")
BLUE, ALARM, INK, GREY = PALETTE[0], PALETTE[5], "#222222", "#999999"
FONT_SIZE = 9.5
CROWD_DPI = 150
PAGE_FONTS = "system-ui,'Segoe UI',Helvetica,Arial,'PingFang SC','Microsoft YaHei','Noto Sans CJK SC',sans-serif"

_STYLE: dict[Any, Any] = {
    **{key: value for key, value in matplotlib.rcParamsDefault.items() if not key.startswith("backend")},
    "font.family": ["DejaVu Sans"],
    "font.size": FONT_SIZE,
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": "#666666",
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-3, 5),
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.3,
    "svg.fonttype": "none",
    "svg.hashsalt": "pcacore",
}
# Matplotlib's settings are global.
_lock = threading.Lock()


@dataclass
class Canvas:
    """A drawing with fixed margins, in inches: automatic layout would draw everything twice."""

    drawing: Drawing
    named_points: list[tuple[Axes, Floats, Floats, Sequence[str]]] = field(default_factory=list)
    legend_labels: Sequence[str] = ()

    def axes(
        self, rows: int = 1, height: float = 3.3, left: float = 0.8, legend: Sequence[str] = (), right: float = 0.15
    ) -> list[Axes]:
        """With room above them for a legend of these labels."""
        self.legend_labels = legend
        width = 5.6
        bottom = 0.5
        top = 0.2 + 0.19 * -(-len(legend) // self._legend_columns)
        gap = 0.35
        total = bottom + rows * height + (rows - 1) * gap + top
        self.drawing.set_size_inches(width, total)
        made = []
        for row in reversed(range(rows)):
            box = (left / width, (bottom + row * (height + gap)) / total, 1 - (left + right) / width, height / total)
            axes = self.drawing.add_axes(box)
            made.append(axes)
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
            # Fixed places spare measuring every tick label to find them.
            axes.xaxis.set_label_coords(0.5, -0.3 / height)
            axes.yaxis.set_label_coords(-(left - 0.19) / (width - left - right), 0.5)
            axes.set_title("", y=1)
        return made

    def legend(self, handles: Sequence[Any]) -> None:
        """Draws the legend that `axes` left room for."""
        spacing = {"borderaxespad": 0, "handletextpad": 0.4, "columnspacing": 1.2}
        key = self.drawing.legend(
            handles, self.legend_labels, loc="upper center", ncols=self._legend_columns, **spacing
        )
        for line in key.get_lines():
            line.set(markersize=5.5, alpha=1)  # however faint a crowd of points is drawn

    @property
    def _legend_columns(self) -> int:
        return int(np.clip(90 // (max(map(text_width, self.legend_labels), default=0) + 7), 1, 6))


@dataclass(frozen=True)
class FigureMaker:
    """Makes figures and, given a folder, saves each there as SVG and PNG too."""

    folder: Path | None = None

    def draw(self, name: str, caption: str, plot: Callable[[Canvas], None]) -> blocks.Figure:
        """The figure that `plot` makes on a fresh canvas."""
        with _styled() as canvas:
            plot(canvas)
            text = io.StringIO()
            canvas.drawing.set_dpi(CROWD_DPI)
            FigureCanvasSVG(canvas.drawing).print_svg(
                text, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
            )
            figure = blocks.Figure(name, caption, _compact(text.getvalue(), name), _hover(canvas))
            if self.folder:
                self.folder.mkdir(exist_ok=True)
                (self.folder / f"{name}.svg").write_bytes(figure.svg.encode())
                _with_glyphs(canvas.drawing)
                canvas.drawing.savefig(self.folder / f"{name}.png", dpi=300, metadata={"Software": None})
        return figure


def drawing_of(plot: Callable[[Canvas], None]) -> Drawing:
    """The same figure as matplotlib's own object."""
    with _styled() as canvas:
        plot(canvas)
        canvas.drawing.set_dpi(CROWD_DPI)
        _with_glyphs(canvas.drawing)
        return canvas.drawing


@contextmanager
def _styled() -> Iterator[Canvas]:
    with _lock, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # Text stays text in the SVG, so the viewer's fonts supply the glyphs.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield Canvas(Drawing(dpi=72))


def _with_glyphs(drawing: Drawing) -> None:
    texts = drawing.findobj(Text)
    if any(EAST_ASIAN.search(text.get_text()) for text in texts):
        for text in texts:
            text.set_fontfamily(["DejaVu Sans", chinese_font()])


def _hover(canvas: Canvas) -> list[tuple[float, float, str]]:
    points = []
    for axes, x, y, names in canvas.named_points:
        places = np.round(axes.transData.transform(np.column_stack([x, y])), 4) * [1, -1]
        places = np.round(np.add(places, [0, canvas.drawing.bbox.height]), 1).tolist()
        points += [
            (across, down, name) for (across, down), name in zip(places, names, strict=True) if not math.isnan(down)
        ]
    return points


def _compact(svg: str, name: str) -> str:
    """Fit for a page with other figures: its own identifiers, fewer digits, and each run of markers styled once."""
    identifiers: dict[str, str] = {}

    def tidy(tag: re.Match[str]) -> str:
        text = re.sub(r"^<g id=\"\w+\"", "<g", " ".join(tag[0].split()))
        text = re.sub(
            r'(?<=id=")\w+|(?<=href="#)\w+|(?<=url\(#)\w+',
            lambda found: identifiers.setdefault(found[0], f"{name}-{len(identifiers)}"),
            text,
        )
        if not text.startswith("<image"):
            text = re.sub(r"-?\d+\.\d{3,}", lambda found: f"{float(found[0]):z.2f}", text)
        return text.replace("font-family: 'DejaVu Sans'", "").replace("; ;", ";")

    svg = re.sub(r"<[^>]+>\s*(?=<)", lambda tag: tag[0].rstrip(), svg[svg.index("<svg") :])
    svg = re.sub(r"<[^>]+>", tidy, svg).replace("<svg ", f'<svg font-family="{PAGE_FONTS}" ', 1)
    return re.sub(
        r'<use [^>]*?( style="[^"]*")/>(?:<use [^>]*?\1/>)+',
        lambda run: f"<g{run[1]}>{run[0].replace(run[1], '')}</g>",
        svg,
    )
