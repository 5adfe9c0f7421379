"""Heatmaps, the flow diagram and the tree of strategies."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.caseload import Array
from analytics.resampling import LEVEL
from analytics.transitions import THIN_CELL, THIN_ROW
from components.figures.base import figure, room_for
from components.text import percent_range
from data.i18n import t
from data.taxonomy import name_of
from workflows.presenting.palette import OWN, colour_of

# See-through, so that they suit a light and a dark page alike.
_RISING = [[0, "rgba(0,114,178,0.03)"], [1, "rgba(0,114,178,0.65)"]]
_DIVERGING = [
    [0, "rgba(213,94,0,0.65)"],
    [0.5, "rgba(150,150,150,0.03)"],
    [1, "rgba(0,114,178,0.65)"],
]


def grid(
    rows: list[str],
    columns: list[str],
    shade: Any,
    text: Any,
    *,
    reach: float | None = None,
    names_rows: bool = True,
    bar: dict[str, Any] | None = None,
) -> go.Figure:
    """`shade` runs from 0 to 1, or from -`reach` to `reach`. `bar` says what it means, in print."""
    shape = (len(rows), len(columns))
    cells = go.Heatmap(
        x=list(map(name_of, columns)),
        y=list(map(name_of, rows)),
        z=np.nan_to_num(np.asarray(shade, float)).reshape(shape).tolist(),
        text=np.reshape(text, shape).tolist(),
        texttemplate="%{text}",
        textfont={"size": 11},
        colorscale=_DIVERGING if reach else _RISING,
        zmin=-reach if reach else 0,
        zmax=reach or 1,
        showscale=False,
        colorbar={"thickness": 12, "len": 0.9} | (bar or _shares_bar()),
        xgap=2,
        ygap=2,
        hoverinfo="skip",
    )
    top = 15 + round(0.8 * room_for(map(name_of, columns))) if len(columns) > 3 else 30
    return figure(
        [cells],
        top + 5 + 24 * max(len(rows), 5),
        showlegend=False,
        # However wide a cell is, a click in it is nearest to its centre.
        hoverdistance=-1,
        margin={"l": room_for(map(name_of, rows)) if names_rows else 5, "t": top, "r": 55, "b": 5},
        xaxis={
            "side": "top",
            # Two grids side by side have to keep their rows level.
            "automargin": False,
            "tickangle": -50 if len(columns) > 3 else 0,
            "showgrid": False,
            "type": "category",
            "range": [-0.5, len(columns) - 0.5],
            "dtick": 1,
        },
        yaxis={
            "range": [len(rows) - 0.5, -0.5],
            "showgrid": False,
            "type": "category",
            "showticklabels": names_rows,
            "dtick": 1,
        },
    )


def _shares_bar() -> dict[str, Any]:
    """Shares are shaded by their square root."""
    ticks = [0, 0.05, 0.25, 0.5, 1]
    return _bar(
        t("Share of the row"),
        tickvals=np.sqrt(ticks).tolist(),
        ticktext=[f"{x:.0%}" for x in ticks],
    )


def _bar(title: str, **ticks: Any) -> dict[str, Any]:
    return {"title": {"text": title, "side": "right"}, **ticks}


def heatmap(table: pd.DataFrame, view: str) -> go.Figure:
    """`table`'s first two columns name the rows and the columns. `view` is another of them."""
    rows, columns = (table.iloc[:, place] for place in (0, 1))
    pattern = {
        "count": "{:,.0f}",
        "share": "{:.0%}",
        "difference": "{:+.0%}",
        "residual": "{:+.1f}",
        "yules_q": "{:+.2f}",
    }[view]
    is_blank = table[view].isna() | ((table["count"] == 0) & (view in ("count", "share")))
    text = table[view].map(pattern.format).str.rstrip("%").mask(is_blank, "")
    text = text.str.replace("0.", ".") if view == "yules_q" else text
    is_thin = (table.n < THIN_ROW) | (table["count"] < THIN_CELL)
    text = text.mask(is_thin & ~is_blank, "<i>" + text + "</i>") + np.where(
        (table.q < LEVEL) & (view == "residual"), "*", ""
    )
    shade = (np.sqrt(table["share"]) if view in ("count", "share") else table[view]) * np.where(
        is_thin, 0.35, 1
    )
    drawn = grid(
        list(rows.unique()),
        list(columns.unique()),
        shade,
        text.tolist(),
        reach={"difference": 0.4, "residual": 6.0, "yules_q": 1.0}.get(view),
        bar={
            "difference": _bar(t("Against the paper"), tickformat="+.0%"),
            "residual": _bar(t("Adjusted residual")),
            "yules_q": _bar(t("Yule's Q")),
        }.get(view),
    )
    hover = [
        f"{name_of(row)} → {name_of(column)}<br>{cell['count']:,}: {percent_range(cell)}"
        for row, column, cell in zip(rows, columns, table.to_dict("records"), strict=True)
    ]
    # A heatmap's own cells cannot be selected, so clear points lie over them.
    return drawn.add_scatter(
        x=columns.map(name_of).tolist(),
        y=rows.map(name_of).tolist(),
        mode="markers",
        marker={"symbol": "square", "size": 22, "color": "rgba(0,0,0,0)"},
        selected={"marker": {"color": "rgba(240,201,58,0.55)"}},
        customdata=[list(cell) for cell in zip(rows, columns, strict=True)],
        hovertext=hover,
        hoverinfo="text",
    )


def share_grid(matrix: pd.DataFrame, *, names_rows: bool = True) -> go.Figure:
    text = (matrix * 100).map("{:.0f}".format).mask(~(matrix >= 0.005), "")
    return grid(
        list(matrix.index), list(matrix.columns), np.sqrt(matrix), text, names_rows=names_rows
    )


def distance_grid(distances: pd.DataFrame, order: list[str]) -> go.Figure:
    square = distances.loc[order, order]
    farthest = max(square.max().max(), 1e-9)
    return grid(
        order,
        order,
        1 - square / farthest,
        square.map(lambda distance: f"{distance:.2f}".lstrip("0")),
        bar=_bar(
            t("Distance"),
            tickvals=[0, 0.5, 1],
            ticktext=[f"{farthest * x:.2f}" for x in (1, 0.5, 0)],
        ),
    )


def confusion_grid(counts: pd.DataFrame) -> go.Figure:
    shade = np.sqrt(counts.div(counts.sum(axis=1), axis=0))
    return grid(
        list(counts.index), list(counts.columns), shade, counts.astype(str).mask(counts == 0, "")
    )


def tree(order: list[str], places: Array, heights: Array) -> go.Figure:
    joins = [
        go.Scatter(x=x.tolist(), y=y.tolist(), mode="lines", line={"color": OWN}, hoverinfo="skip")
        for x, y in zip(heights, places, strict=True)
    ]
    names = {
        "tickvals": list(range(len(order))),
        "ticktext": list(map(name_of, order)),
        "autorange": "reversed",
        "showgrid": False,
        "zeroline": False,
    }
    return figure(
        joins, 80 + 26 * len(order), showlegend=False, yaxis=names, xaxis={"title": t("Distance")}
    )


def flow(table: pd.DataFrame) -> go.Figure:
    table = table[table["count"] > 0]
    sources, targets = (table.iloc[:, place].tolist() for place in (0, 1))
    left, right = (list(dict.fromkeys(side)) for side in (sources, targets))
    diagram = go.Sankey(
        node={
            "label": [name_of(x) for x in left + right],
            "color": [colour_of(x) for x in left + right],
            "pad": 9,
            "thickness": 14,
        },
        link={
            "source": [left.index(x) for x in sources],
            "target": [len(left) + right.index(x) for x in targets],
            "value": table["count"].tolist(),
            "color": [
                "rgba({},{},{},0.35)".format(*bytes.fromhex(colour_of(x)[1:])) for x in targets
            ],
        },
        valueformat=",d",
        textfont={"shadow": "none"},
    )
    return figure([diagram], 480)
