"""Ratings against behaviors, and over time. An estimate never has a rating's colour."""

from html import escape

import pandas as pd
import plotly.graph_objects as go

from analytics.reactions import Correlation
from components.figures.base import clickable, figure, whiskers
from data.i18n import t
from data.taxonomy import name_of
from workflows.presenting.palette import ALERT, ESTIMATE, OWN, REFERENCE, colour_of

_MOST_POINTS = 3000


def scatter(
    rated: pd.DataFrame,
    line: Correlation | None,
    keys: list[str],
    colour: str = OWN,
    outcome: str | None = None,
) -> go.Figure:
    step = len(rated) // _MOST_POINTS + 1
    shown = rated.iloc[::step]
    points = go.Scatter(
        x=shown.negative_share.round(4).tolist(),
        y=shown.score.tolist(),
        mode="markers",
        marker={"color": colour, "opacity": 0.45, "size": 8},
        hovertemplate="%{x:.1%}, %{y}<extra></extra>",
        customdata=[[key] for key in keys[::step]],
    )
    ends = [0, rated.negative_share.max()]
    fitted = (
        [
            go.Scatter(
                x=ends,
                y=[line.intercept + line.slope * x for x in ends],
                mode="lines",
                line={"color": colour},
                hoverinfo="skip",
            )
        ]
        if line
        else []
    )
    return figure(
        [points, *fitted],
        showlegend=False,
        xaxis={"title": t("Negative reactions, of the client's acts"), "tickformat": ".0%"},
        yaxis={"title": escape(outcome or t("Client's rating"), quote=False)},
    )


def lasso_path(path: pd.DataFrame, chosen: float) -> go.Figure:
    dashes = ("solid", "dash", "dot")
    lines = [
        go.Scatter(
            x=path.index.tolist(),
            y=path[behavior].tolist(),
            name=name_of(behavior),
            mode="lines",
            line={"color": colour_of(behavior), "dash": dashes[n % 3]},
            hoverinfo="name",
        )
        for n, behavior in enumerate(path.columns)
    ]
    mark = {
        "type": "line",
        "x0": chosen,
        "x1": chosen,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": REFERENCE, "dash": "dash"},
    }
    axis = {
        "type": "log",
        "autorange": "reversed",
        "title": t("Penalty (the dashed line is the chosen one)"),
        "dtick": 1,
    }
    return figure(
        lines,
        360,
        shapes=[mark],
        legend={"orientation": "v"},
        xaxis=axis,
        yaxis={"title": t("Coefficient")},
    )


def balance(running: pd.DataFrame) -> go.Figure:
    line = go.Scatter(
        x=(running.turn + 1).tolist(),
        y=running.balance.tolist(),
        mode="lines+markers",
        line={"color": REFERENCE, "shape": "hv"},
        marker={"color": running.label.map(colour_of).tolist(), "size": 9},
        hovertext=running.label.map(name_of).tolist(),
        hoverinfo="text",
        **clickable(running["first"].tolist()),
    )
    whole_steps = max(1, int(running.balance.max() - running.balance.min()) // 5)
    return figure(
        [line],
        300,
        xaxis={"title": t("Turn")},
        yaxis={"title": t("Deeper minus negative, so far"), "zeroline": True, "dtick": whole_steps},
    )


def estimate(running: pd.DataFrame) -> go.Figure:
    turns = (running.turn + 1).tolist()
    known = set(running.turn[running.estimate.notna()])
    edge = {"mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    traces = [
        go.Scatter(x=turns, y=running.estimate_low.tolist(), showlegend=False, **edge),
        go.Scatter(
            x=turns,
            y=running.estimate_high.tolist(),
            name=t("95% prediction interval"),
            fill="tonexty",
            fillcolor="rgba(148,103,189,0.18)",
            **edge,
        ),
        go.Scatter(
            x=turns,
            y=running.estimate.tolist(),
            name=t("Estimate"),
            # One point makes no line and no band.
            mode="lines" if len(known) > 1 else "markers",
            error_y=None
            if len(known) > 1
            else whiskers(running.estimate, running.estimate_low, running.estimate_high, ESTIMATE),
            line={"color": ESTIMATE, "dash": "dot"},
            hovertemplate="%{y:.1f}",
        ),
    ]
    return figure(
        traces,
        300,
        xaxis={"title": t("Turn")},
        yaxis={"title": t("Estimate, on 4 to 20"), "range": [4, 20.5]},
    )


def client_ratings(series: pd.DataFrame, outcome: str | None = None) -> go.Figure:
    dashes = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
    lines = [
        go.Scatter(
            x=rows.date.tolist(),
            y=rows.score.tolist(),
            name=escape(str(client)[:40], quote=False),
            mode="lines+markers",
            line={"color": OWN, "dash": dashes[n % len(dashes)]},
            marker={
                "symbol": rows.mark.map(
                    {-1: "triangle-down", 0: "circle", 1: "triangle-up"}
                ).tolist(),
                "color": [ALERT if mark < 0 else OWN for mark in rows.mark],
                "size": [16 if mark else 9 for mark in rows.mark],
            },
            **clickable(rows.key.tolist()),
        )
        for n, (client, rows) in enumerate(series.groupby("client"))
    ]
    return figure(
        lines,
        showlegend=True,
        xaxis=_days(series.date),
        yaxis={"title": escape(outcome or t("Client's rating"), quote=False)},
    )


def control_chart(
    chart: pd.DataFrame, axis: str, *, colour: str = OWN, number_format: str = ""
) -> go.Figure:
    days = chart.date.dt.strftime("%Y-%m-%d").tolist()
    points = go.Scatter(
        x=days,
        y=chart.value.tolist(),
        name=t("A session"),
        mode="markers",
        marker={
            "color": colour,
            "size": 9,
            "opacity": 0.7,
            "symbol": chart.is_outside.map({True: 4, False: 0}).to_numpy(),
        },
        **clickable(chart.key.tolist()),
    )
    level = go.Scatter(
        x=days,
        y=chart.level.tolist(),
        name=t("Mean between change points"),
        mode="lines",
        line={"color": colour, "shape": "hv"},
        hoverinfo="skip",
    )
    limits = [
        go.Scatter(
            x=[days[0], days[-1]],
            y=[chart[name].iloc[0]] * 2,
            name=t("Control limits"),
            showlegend=name == "lower_limit",
            mode="lines",
            line={"color": REFERENCE, "dash": "dot"},
            hoverinfo="skip",
        )
        for name in ("lower_limit", "upper_limit")
        if chart[name].notna().all()
    ]
    return figure(
        [points, level, *limits],
        xaxis=_days(chart.date),
        yaxis={"title": escape(axis, quote=False), "tickformat": number_format},
    )


def _days(dates: "pd.Series[pd.Timestamp]") -> dict[str, object]:
    """Left to itself, Plotly spreads one day over milliseconds and repeats its date."""
    axis: dict[str, object] = {"tickformat": "%Y-%m-%d"}
    if len(dates) and dates.max() - dates.min() < pd.Timedelta(days=7):
        room = pd.Timedelta(days=1)
        axis |= {"range": [dates.min() - room, dates.max() + room], "dtick": 86_400_000}
    return axis
