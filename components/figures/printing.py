"""A figure as it goes on paper: dark on white whatever the page's theme, with nothing left to hover."""

import json
from typing import Any

import plotly.graph_objects as go

# In CSS pixels, of which an inch has 96: about a journal's full width.
_WIDTH, _WIDEST_CELL = 680, 34
_INK, _RULE = "#111111", "#dddddd"


def for_print(figure: go.Figure) -> dict[str, Any]:
    printed = go.Figure(figure)
    printed.update_layout(
        width=_WIDTH,
        paper_bgcolor="white",
        plot_bgcolor="white",
        font={"color": _INK, "family": "Arial, Helvetica, sans-serif", "size": 11},
    )
    axes = {"automargin": True, "showticklabels": True, "gridcolor": _RULE}
    printed.update_xaxes(axes).update_yaxes(axes)
    for cells in printed.select_traces({"type": "heatmap"}):
        cells.update(showscale=True, textfont={"color": _INK})
        printed.update_layout(
            width=max(_WIDTH, 300 + _WIDEST_CELL * len(cells.x)),
            height=figure.layout.height + 40,
            margin={"r": 110, "b": 15},
        )
    if printed.layout.barmode == "stack":
        printed.update_layout(showlegend=True)
    return json.loads(printed.to_json())
