"""Shares over the five fifths, and estimates beside the paper's."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle

import pandas as pd
import plotly.graph_objects as go

from components.figures.base import clickable, figure, room_for, whiskers
from components.text import percent_range
from data.i18n import t
from data.taxonomy import name_of
from workflows.presenting.palette import GROUPS, OWN, REFERENCE, colour_of


def _fifths() -> dict[str, object]:
    return {
        "title": t("Fifth of the session"),
        "tickvals": [1, 2, 3, 4, 5],
        "range": [0.5, 5.5],
        "showgrid": False,
    }


def _shares() -> dict[str, object]:
    return {"title": t("Share"), "tickformat": ".0%", "rangemode": "tozero", "automargin": True}


def trajectory(curve: pd.DataFrame, colour: str) -> go.Figure:
    own = go.Scatter(
        x=curve.fifth.tolist(),
        y=curve["share"].tolist(),
        name=t("Your selection"),
        mode="lines+markers",
        line={"color": colour},
        marker={"size": 12},
        cliponaxis=False,
        error_y=whiskers(curve["share"], curve.low, curve.high, colour),
        hovertext=[percent_range(row) for row in curve.to_dict("records")],
        hoverinfo="text",
        **clickable(curve.fifth.tolist()),
    )
    published = go.Scatter(
        x=curve.fifth.tolist(),
        y=curve.get("paper_share", curve["share"]).tolist(),
        name=t("The paper"),
        mode="lines",
        line={"color": REFERENCE, "dash": "dash"},
        hoverinfo="skip",
    )
    return figure(
        [own, published] if "paper_share" in curve and curve.paper_share.notna().any() else [own],
        290,
        xaxis=_fifths(),
        yaxis=_shares(),
    )


def trajectories_by_group(curves: Mapping[str, pd.DataFrame]) -> go.Figure:
    """Each a little to one side, so that their intervals can be told apart."""
    lines = [
        go.Scatter(
            x=(curve.fifth + 0.3 * ((n + 0.5) / len(curves) - 0.5)).tolist(),
            y=curve["share"].tolist(),
            name=escape(f"{name} (n = {curve.n.sum():,})", quote=False),
            mode="lines+markers",
            line={"color": colour},
            marker={"size": 10, "symbol": n},
            error_y=whiskers(curve["share"], curve.low, curve.high, colour),
            hovertext=[percent_range(row) for row in curve.to_dict("records")],
            hoverinfo="text",
            **clickable(curve.fifth.tolist()),
        )
        for n, ((name, curve), colour) in enumerate(
            zip(curves.items(), cycle(GROUPS), strict=False)
        )
    ]
    return figure(
        lines,
        290,
        showlegend=True,
        xaxis=_fifths(),
        yaxis=_shares(),
    )


def stage_band(by_fifth: pd.DataFrame) -> go.Figure:
    bars = [
        go.Bar(
            x=rows.fifth.tolist(),
            y=rows["share"].tolist(),
            name=name_of(str(stage)),
            text=[name_of(str(stage)) if share > 0.15 else "" for share in rows["share"]],
            textfont={"color": "#111"},
            textposition="inside",
            marker={"color": colour_of(str(stage))},
            hovertemplate="%{y:.0%}",
        )
        for stage, rows in by_fifth.groupby("stage", sort=False)
    ]
    return figure(bars, 290, barmode="stack", showlegend=False, xaxis=_fifths(), yaxis=_shares())


def dots(
    names: Sequence[str],
    table: pd.DataFrame,
    value: str,
    *,
    reference: str | None = None,
    reference_name: str | None = None,
    own_name: str | None = None,
    ids: Sequence[str] = (),
    axis: str = "",
    number_format: str = ".0%",
) -> go.Figure:
    """One row for each name: the estimate with its `low` and `high`, and a reference beside it."""
    rows = [escape(name, quote=False) for name in names]
    hover = f"%{{y}}: %{{x:{number_format}}}<extra></extra>"
    traces = [
        go.Scatter(
            x=table[value].tolist(),
            y=rows,
            name=escape(own_name or t("Your selection"), quote=False),
            mode="markers",
            marker={"size": 11, "color": OWN},
            error_x=whiskers(table[value], table.low, table.high, OWN),
            hovertemplate=hover,
            **clickable(list(ids)),
        )
    ]
    if reference:
        marker = {"size": 9, "color": REFERENCE, "symbol": "diamond-open", "line": {"width": 2}}
        traces.append(
            go.Scatter(
                x=table[reference].tolist(),
                y=rows,
                name=reference_name or t("The paper"),
                mode="markers",
                marker=marker,
                hovertemplate=hover,
            )
        )
    return figure(
        traces,
        110 + 23 * len(rows),
        showlegend=bool(reference),
        margin={"l": room_for(names), "b": 65 if axis else 35},
        xaxis={
            "title": escape(axis, quote=False),
            "tickformat": number_format,
            "showgrid": True,
            "zeroline": True,
            "zerolinecolor": REFERENCE,
        },
        yaxis={"range": [len(rows) - 0.5, -0.5], "dtick": 1},
    )


def label_bars(
    labels: Sequence[str],
    values: Sequence[float],
    text: Sequence[str],
    axis: str,
    number_format: str = "",
) -> go.Figure:
    bars = go.Bar(
        x=list(values),
        y=list(map(name_of, labels)),
        orientation="h",
        marker={"color": list(map(colour_of, labels))},
        hovertext=list(text),
        hoverinfo="y+text",
        **clickable(list(labels)),
    )
    # In a column of their own, where no bar can run over them.
    notes = [
        {
            "x": 1,
            "xref": "paper",
            "xanchor": "left",
            "y": name_of(label),
            "text": words,
            "showarrow": False,
        }
        for label, words in zip(labels, text, strict=True)
    ]
    margin = {"l": room_for(map(name_of, labels)), "t": 20, "r": room_for(text)}
    return figure(
        [bars],
        90 + 26 * len(labels),
        annotations=notes,
        margin=margin,
        xaxis={"title": axis, "tickformat": number_format, "zeroline": True},
        yaxis={"autorange": "reversed", "dtick": 1},
    )
