"""What all figures share."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from data.language import count_han


def figure(traces: list[Any], height: int = 340, **layout: Any) -> go.Figure:
    """Made in one call and with no template, which Plotly would otherwise validate every time."""
    shared = {
        "height": height,
        "legend": {
            "orientation": "h",
            "yanchor": "bottom",
            "y": 1.0,
            "x": 0,
            "traceorder": "normal",
        },
        "dragmode": False,
        "hovermode": "closest",
        "template": {},
    }
    # Roomy from the start: each time that Plotly has to widen a margin, it draws everything again.
    layout["margin"] = {"l": 70, "r": 15, "t": 35, "b": 65} | layout.get("margin", {})
    for axis in ("xaxis", "yaxis"):
        layout[axis] = {"automargin": True, "fixedrange": True} | layout.get(axis, {})
    return go.Figure(traces, shared | layout)


def room_for(names: Iterable[str]) -> int:
    """In pixels, for the longest of them beside an axis."""
    return 20 + max((6 * (len(name) + count_han(name)) for name in names), default=0)


def whiskers(
    value: "pd.Series[float]", low: "pd.Series[float]", high: "pd.Series[float]", colour: str
) -> dict[str, Any]:
    return {
        "array": (high - value).tolist(),
        "arrayminus": (value - low).tolist(),
        "color": colour,
        "thickness": 1.3,
        "width": 3,
    }


def clickable(customdata: list[Any]) -> dict[str, Any]:
    """Points that tell the page what they stand for, and do not fade when another is chosen."""
    return {
        "customdata": [
            list(entry) if isinstance(entry, tuple) else [entry] for entry in customdata
        ],
        "unselected": {"marker": {"opacity": 0.85}},
    }
