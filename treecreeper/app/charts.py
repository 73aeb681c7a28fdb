"""Charts. A page puts the signed data into an image's address, and so need not wait for the drawing."""

import base64
import io
import math
import threading
from collections.abc import Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from flask import Blueprint, Response, current_app, url_for
from itsdangerous import BadSignature, URLSafeSerializer

from treecreeper.app.guard import Who, allow
from treecreeper.errors import NotFoundError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

blueprint = Blueprint("charts", __name__)
Series = Mapping[str, Sequence[float | None]]
# Told apart with any colour vision, and legible on light and dark pages. Markers repeat the difference.
_COLOURS = ("#2f9e77", "#d9822b", "#4a8fd6", "#c26aa8", "#a39320", "#8b8b8b")
_MARKERS = "osD^vPX"
_INK = "#858b86"
_FEWEST_PLACES = 4
_LEGEND_COLUMNS = 3
_LONGEST_LABEL = 20
# In points: the letters, and the least width that the plot has beside its axis and a slanted first label.
_FONT_SIZE, _PLOT_WIDTH = 9, 360
_SLANT = 40
_drawing = threading.Lock()


def _name_places(axes: "Axes", labels: Sequence[str], *, may_skip: bool) -> None:
    """Labels lie level where they fit, or else slant or stand upright. Points in time may go without one."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    names = [label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…" for label in labels]
    font = FontProperties(size=_FONT_SIZE)
    widths = (text_to_path.get_text_width_height_descent(name, font, ismath=False)[0] for name in names)
    level_room, upright_room = max(widths, default=0) + _FONT_SIZE, 1.2 * _FONT_SIZE
    room = _PLOT_WIDTH / max(len(names), _FEWEST_PLACES)
    if may_skip or room >= level_room:
        angle, step = 0, math.ceil(level_room / room)
    elif room * math.sin(math.radians(_SLANT)) >= upright_room:
        angle, step = _SLANT, 1
    else:
        angle, step = 90, math.ceil(upright_room / room)
    axes.set_xticks(
        range(0, len(names), step),
        names[::step],
        rotation=angle,
        ha="right" if angle else "center",
        va="center" if angle == 90 else "top",
        rotation_mode="anchor",
    )


def _scale(axes: "Axes", series: Series, unit: str) -> None:
    axes.set_ylabel(unit)
    known = [value for values in series.values() for value in values if value is not None]
    if unit.startswith("%"):
        low, high = axes.get_ylim()
        axes.set_ylim(max(low, 0), min(high, 100))
    elif all(value == int(value) for value in known):
        axes.locator_params(axis="y", integer=True)


def draw(
    kind: Literal["lines", "bars"],
    labels: Sequence[str],
    series: Series,
    unit: str,
    file_format: Literal["svg", "pdf"] = "svg",
) -> bytes:
    lines = tuple((name, tuple(values)) for name, values in series.items())
    return _drawn(kind, tuple(labels), lines, unit, file_format)


# A drawing takes a tenth of a second, and most are asked for again before their figures change.
@lru_cache(maxsize=128)
def _drawn(
    kind: str,
    labels: tuple[str, ...],
    lines: tuple[tuple[str, Sequence[float | None]], ...],
    unit: str,
    file_format: str,
) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    series = dict(lines)
    style: dict[Any, Any] = dict.fromkeys(
        ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), _INK
    )
    # Names stay text: no formulas, and the browser's fonts draw them.
    style |= {"text.parse_math": False, "svg.fonttype": "none", "font.size": _FONT_SIZE, "axes.axisbelow": True}
    # Publishers refuse the Type 3 fonts that a PDF would otherwise get.
    style["pdf.fonttype"] = 42
    with _drawing, matplotlib.rc_context(style):
        figure = Figure(figsize=(6.4, 2.7), layout="constrained")
        axes, handles = figure.subplots(), list[Any]()
        for index, values in enumerate(series.values()):
            known = [(place, value) for place, value in enumerate(values) if value is not None]
            places, heights = [place for place, _ in known], [value for _, value in known]
            colour, width = _COLOURS[index % len(_COLOURS)], 0.7 / len(series)
            if kind == "lines":
                handles += axes.plot(
                    places, heights, color=colour, marker=_MARKERS[index % len(_MARKERS)], markersize=4, clip_on=False
                )
            else:
                shifted = [place + (index - (len(series) - 1) / 2) * width for place in places]
                handles.append(axes.bar(shifted, heights, width, color=colour))
        _name_places(axes, labels, may_skip=kind == "lines")
        axes.set_xlim(-0.6, max(len(labels), _FEWEST_PLACES) - 0.4)
        _scale(axes, series, unit)
        if not labels:
            axes.set_yticks([])
            axes.text(0.5, 0.5, "Nothing to show yet", ha="center", transform=axes.transAxes)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color=_INK, alpha=0.2)
        if len(series) > 1:
            figure.legend(handles, list(series), loc="outside upper right", ncols=_LEGEND_COLUMNS, frameon=False)
        buffer = io.BytesIO()
        unstated = {"Date" if file_format == "svg" else "CreationDate": None, "Creator": None}
        figure.savefig(buffer, format=file_format, transparent=True, metadata=unstated)
    return buffer.getvalue()


def image(svg: bytes) -> Response:
    return Response(
        svg,
        mimetype="image/svg+xml",
        headers={"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"},
    )


def _signer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], "chart")


@blueprint.app_template_global()
def chart(
    kind: Literal["lines", "bars"], labels: Sequence[str], series: Series, unit: str, *, embedded: bool = False
) -> str:
    """An image's address. An embedded one works in a saved file."""
    if embedded:
        return f"data:image/svg+xml;base64,{base64.b64encode(draw(kind, labels, series, unit)).decode()}"
    return url_for("charts.show", data=_signer().dumps([kind, list(labels), series, unit]))


@blueprint.app_template_global()
def trend_lines(trend: Mapping[date, Mapping[str, float | None]]) -> tuple[list[str], Series]:
    names = {"upos": "POS", "uas": "UAS", "las": "LAS"}
    return [f"{day:%d %b}" for day in trend], {
        name: [row[key] for row in trend.values()] for key, name in names.items()
    }


@blueprint.get("/charts/<data>")
@allow(Who.SIGNED_IN)
def show(data: str) -> Response:
    try:
        return image(draw(*_signer().loads(data)))
    except BadSignature:
        raise NotFoundError("There is no such chart.") from None
