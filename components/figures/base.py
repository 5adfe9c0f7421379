"""What all figures share."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go


def figure(traces: list[Any], height: int = 340, **layout: Any) -> go.Figure:
    """Made in one call and with no template, which Plotly would otherwise validate every time."""
    shared = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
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
    for axis in ("xaxis", "yaxis"):
        layout[axis] = {"automargin": True, "fixedrange": True} | layout.get(axis, {})
    return go.Figure(traces, shared | layout)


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
