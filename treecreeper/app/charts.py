"""Charts. A page puts the signed data into an image's address, and so need not wait for the drawing."""

import base64
import io
import math
import threading
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Literal

from flask import Blueprint, Response, current_app, url_for
from itsdangerous import BadSignature, URLSafeSerializer

from treecreeper.app.guard import Who, allow
from treecreeper.errors import NotFoundError

blueprint = Blueprint("charts", __name__)
Series = Mapping[str, Sequence[float | None]]
# Told apart with any colour vision, and legible on light and dark pages. Markers repeat the difference.
_COLOURS = ("#2f9e77", "#d9822b", "#4a8fd6", "#c26aa8", "#a39320", "#8b8b8b")
_MARKERS = "osD^vPX"
_INK = "#858b86"
_MOST_TICKS, _FEWEST_PLACES = 8, 4
_LETTERS_ACROSS = 55
_drawing = threading.Lock()


def draw(
    kind: Literal["lines", "bars"],
    labels: Sequence[str],
    series: Series,
    unit: str,
    file_format: Literal["svg", "pdf"] = "svg",
) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    style: dict[Any, Any] = dict.fromkeys(
        ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), _INK
    )
    # Names stay text: no formulas, and the browser's fonts draw them.
    style |= {"text.parse_math": False, "svg.fonttype": "none", "font.size": 9, "axes.axisbelow": True}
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
                    places, heights, color=colour, marker=_MARKERS[index % len(_MARKERS)], markersize=4
                )
            else:
                shifted = [place + (index - (len(series) - 1) / 2) * width for place in places]
                handles.append(axes.bar(shifted, heights, width, color=colour))
        step = math.ceil(len(labels) / _MOST_TICKS) if kind == "lines" and labels else 1
        slanted = kind == "bars" and len(labels) * max(map(len, labels), default=0) > _LETTERS_ACROSS
        axes.set_xticks(
            range(0, len(labels), step),
            labels[::step],
            rotation=40 if slanted else 0,
            ha="right" if slanted else "center",
            rotation_mode="anchor",
        )
        axes.set_xlim(-0.6, max(len(labels), _FEWEST_PLACES) - 0.4)
        axes.set_ylabel(unit)
        if not labels:
            axes.set_yticks([])
            axes.text(0.5, 0.5, "Nothing to show yet", ha="center", transform=axes.transAxes)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color=_INK, alpha=0.2)
        if len(series) > 1:
            figure.legend(handles, list(series), loc="outside right upper", frameon=False)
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
