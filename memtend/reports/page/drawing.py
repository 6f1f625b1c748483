"""Three kinds of chart, as SVG that needs no script, style sheet or font file."""

import io
import threading
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import NamedTuple
from xml.etree import ElementTree

import matplotlib
import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Each can be read on a light page and on a dark one, and told apart without red or green.
TEAL, AMBER, BLUE, ROSE, GREY = "#1f9488", "#e09a2b", "#5b84d6", "#d1607a", "#9aa3ad"
# It stands in for the colour of the page's text, which the drawing takes on.
_INK = "#737d88"
_SVG = "http://www.w3.org/2000/svg"
_FONTS = "system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
# In inches of 72 units. At this width a card on a phone shows the labels at their full size.
_WIDTH, _HEIGHT = 3.9, 2.6
_FONT_SIZE = 12
_LEGEND_COLUMNS = 3
# matplotlib's settings are global, and a server draws from several threads.
_DRAWING = threading.Lock()


class Series(NamedTuple):
    name: str
    colour: str
    values: Sequence[float]


def line(name: str, days: Sequence[date], level: Series, trend: Series | None) -> str:
    """A level by day, and a straight line over as many of the last days as `trend` has values."""

    def draw(axes: Axes) -> None:
        x = _numbered(days)
        axes.fill_between(x, level.values, color=level.colour, alpha=0.12, linewidth=0)
        axes.plot(x, level.values, color=level.colour, linewidth=2, label=level.name)
        axes.plot(x[-1], level.values[-1], "o", color=level.colour, markersize=5, clip_on=False)
        if trend:
            recent = x[-len(trend.values) :]
            axes.plot(recent, trend.values, color=trend.colour, linewidth=2.5, label=trend.name)
        axes.set_ylim(0, max(1, *level.values) * 1.1)
        axes.margins(x=0.01)
        _by_date(axes)

    return _svg(name, draw, _HEIGHT)


def columns(name: str, starts: Sequence[date], span: int, stack: Sequence[Series]) -> str:
    """Stacked columns, each `span` days wide. Negative series hang below the axis."""

    def draw(axes: Axes) -> None:
        x = np.array(_numbered(starts)) + (span - 1) / 2
        above, below = np.zeros(len(x)), np.zeros(len(x))
        for series in stack:
            base = below if min(series.values) < 0 else above
            axes.bar(x, series.values, span * 0.8, base, color=series.colour, label=series.name)
            base += series.values
        axes.set_ylim(below.min() * 1.1, max(1, above.max()) * 1.1)
        axes.set_xlim(min(x[0], x[-1] - 6 * span) - span, x[-1] + 0.6 * span)
        _by_date(axes)

    return _svg(name, draw, _HEIGHT)


def bars(name: str, labels: Sequence[str], stack: Sequence[Series]) -> str:
    """A horizontal bar for each label, with its total beside it."""

    def draw(axes: Axes) -> None:
        totals = np.zeros(len(labels))
        for series in stack:
            axes.barh(labels, series.values, 0.62, totals, color=series.colour, label=series.name)
            totals += series.values
        for row, total in enumerate(totals):
            axes.annotate(
                f"{total:,.0f}", (total, row), (5, 0), textcoords="offset points", va="center"
            )
        axes.set(xticks=[], xlim=(0, max(1, totals.max()) * 1.3), ylim=(len(labels) - 0.5, -0.5))

    return _svg(name, draw, 0.32 * len(labels) + (0.5 if len(stack) > 1 else 0.2))


def _numbered(days: Sequence[date]) -> list[float]:
    return list(dates.date2num(days))  # type: ignore[no-untyped-call]


def _by_date(axes: Axes) -> None:
    start, end = axes.get_xlim()
    if end - start > 120:
        axes.xaxis.set_major_locator(dates.AutoDateLocator(minticks=2, maxticks=4))  # type: ignore[no-untyped-call]
        pattern = "%b %Y"
    else:
        axes.xaxis.set_major_locator(ticker.MaxNLocator(3, integer=True, min_n_ticks=1))
        pattern = "%d %b"
    axes.xaxis.set_major_formatter(dates.DateFormatter(pattern))  # type: ignore[no-untyped-call]
    axes.yaxis.set_major_locator(ticker.MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda value, _: _short(abs(value)))
    axes.grid(axis="y", color=_INK, alpha=0.2, linewidth=0.6)
    axes.set_axisbelow(True)


def _short(value: float) -> str:
    if value >= 1e6:
        return f"{value / 1e6:g}M"
    return f"{value / 1e3:g}k" if value >= 1e4 else f"{value:,.0f}"


def _svg(name: str, draw: Callable[[Axes], None], height: float) -> str:
    with _DRAWING, matplotlib.rc_context():
        matplotlib.rcdefaults()
        # The salt keeps the ids of two charts on one page apart, and the output repeatable.
        matplotlib.rc("svg", fonttype="none", hashsalt=name)
        matplotlib.rc("font", size=_FONT_SIZE)
        matplotlib.rc("text", color=_INK, parse_math=False)
        figure = Figure((_WIDTH, height), layout="constrained")
        axes = figure.add_subplot(frameon=False)
        axes.tick_params(length=0, labelcolor=_INK, pad=8)
        draw(axes)
        if len(axes.get_legend_handles_labels()[1]) > 1:
            figure.legend(
                loc="outside upper left",
                ncols=_LEGEND_COLUMNS,
                frameon=False,
                handlelength=1,
                columnspacing=1,
                borderpad=0,
            )
        written = io.StringIO()
        figure.savefig(written, format="svg", transparent=True)
    return _embeddable(written.getvalue().replace(_INK, "currentColor"), name)


def _embeddable(svg: str, name: str) -> str:
    """Turn styles into attributes, which a content-security policy has no quarrel with."""
    root = ElementTree.fromstring(svg)
    for parent in list(root.iter()):
        parent.tag = parent.tag.removeprefix(f"{{{_SVG}}}")
        parent[:] = [child for child in parent if not child.tag.endswith(("}style", "}metadata"))]
        if parent.tag == "g":
            parent.attrib.pop("id", None)
        if target := parent.attrib.pop("{http://www.w3.org/1999/xlink}href", None):
            parent.set("href", target)
        parent.attrib |= _declarations(parent.attrib.pop("style", ""))
        parent.attrib.pop("font-family", None)
    root.attrib = {
        "xmlns": _SVG,
        "viewBox": root.attrib["viewBox"],
        "role": "img",
        "aria-label": name,
        "font-family": _FONTS,
        "stroke-linejoin": "round",
    }
    return ElementTree.tostring(root, "unicode")


def _declarations(style: str) -> Mapping[str, str]:
    pairs = (declaration.partition(":") for declaration in style.split(";"))
    return {key.strip(): value.strip() for key, _, value in pairs if value}
