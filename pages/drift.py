"""How things drift: within a session, and across a client's or a counselor's sessions."""

import numpy as np
import pandas as pd
import streamlit as st

from analytics import drift
from analytics.within_session import running_balance
from components.charts import ask, show_chart, show_method, show_table
from components.excerpts import show_places, show_session_link
from components.figures import ratings
from components.filters import cut_short, one_session, rated_on_one_scale, selected_caseload
from components.messages import explained
from components.trends import one_counselor, show_course, show_strategy_drift
from data.errors import TooLittleData
from data.i18n import plural, t
from data.ratings import PAPER_SCALE

MOST_LINES, MOST_ROWS = 6, 40

st.title(t("Score drift"), anchor=False)
caseload = selected_caseload()
within, by_client, by_counselor = st.tabs(
    [t("Within a session"), t("By client"), t("By counselor")], key="drift_tab", on_change="rerun"
)

if within.open:
    with within, explained():
        session = one_session(caseload)
        running = running_balance(session)
        last = running.iloc[-1]
        left, right = st.columns(2)
        with left:
            ask(
                t("How did the reactions run?"),
                plural(
                    "Of {count} act, the client went deeper in {deeper} and reacted negatively in {negative}.",
                    "Of {count} acts, the client went deeper in {deeper} and reacted negatively in {negative}.",
                    len(running),
                    deeper=last.deeper,
                    negative=last.negative,
                ),
            )
            method = t(
                "The line rises when the client extends or reformulates, and falls with each negative reaction. Green points are positive reactions, pink ones negative, and grey ones neither. Click a point to read it."
            )
            clicked = show_chart(
                "balance", ratings.balance(running), running, method, selectable=True
            )
        with right:
            question = t("What rating might that suggest?")
            if pd.isna(last.estimate):
                ask(question, t("The client said too little for an estimate."))
            else:
                ask(
                    question,
                    t(
                        "The reactions do not narrow it down: anything from 4 to 20 is likely. Only asking tells."
                    )
                    if (last.estimate_low, last.estimate_high) == PAPER_SCALE
                    else t(
                        "An estimate of {estimate:.0f}, but anything from {low:.0f} to {high:.0f} is likely. Only asking tells.",
                        estimate=last.estimate,
                        low=last.estimate_low,
                        high=last.estimate_high,
                    ),
                )
                method = t(
                    "Read off the paper's line from the share of negative reactions so far. Reactions explain about 5% of the variance of ratings, hence the wide band. The model finds more negative reactions than the paper's coders did, so it leans low. It is not the client's rating."
                )
                show_chart("estimate", ratings.estimate(running), running, method)
        if clicked:
            show_places(session, running[running["first"] == clicked[0]], "balance_page")

if by_client.open:
    with by_client, explained():
        scored, scale = rated_on_one_scale(caseload)
        series, clients = drift.client_series(scored), drift.client_trends(scored)
        if series.empty or scale is None:
            raise TooLittleData(
                "This needs sessions with a client, a date and a rating. Add them on the Sessions page."
            )
        threshold, is_measured = drift.reliable_change(series, scale)
        falling = clients[clients.is_falling]
        answer = plural(
            "For {falling} of {count} client with two ratings or more, the latest is worse than the first by over {threshold:.1f} points, the scale's noise.",
            "For {falling} of {count} clients with two ratings or more, the latest is worse than the first by over {threshold:.1f} points, the scale's noise.",
            len(clients),
            falling=len(falling),
            threshold=threshold,
        )
        if scale.reliable_change:
            answer = t(
                "Clients with two ratings or more: {count}. Worse by {threshold:g} points or more, the published reliable change: {falling}.",
                count=len(clients),
                threshold=scale.reliable_change,
                falling=len(falling),
            )
        ask(
            t("Whose ratings are getting worse?")
            if scale.lower_is_better
            else t("Whose ratings are falling?"),
            t(
                "State the scale's range in the sessions' details, so that a real change can be told from noise."
            )
            if np.isnan(threshold)
            else answer,
        )
        method = (
            (
                t("The noise is measured from your clients' changes between sessions.")
                if is_measured
                else t(
                    "The noise is assumed from the paper's spread of ratings and a reliability of 0.8, until there are 20 repeated ratings."
                )
            )
            + " "
            + t(
                "Noise alone exceeds it in about 1 change in 20, and lists about 1 client in 40 as falling. A triangle marks such a change: up for better, down for worse. A trend needs four ratings."
            )
        )
        if scale.reliable_change:
            method = t(
                "A triangle marks a change as large as the published reliable change: up for better, down for worse. A trend needs four ratings."
            )
        names = sorted(series.client.unique())
        suggested = (list(falling.client) or list(clients.client) or names)[:3]
        chosen = st.multiselect(
            t("Clients to draw"),
            names,
            suggested,
            max_selections=MOST_LINES,
            key=f"drawn_{abs(hash(tuple(names)))}",
            persist_state="session",
        )
        if len(chosen) < len(names):
            st.caption(
                t(
                    "Drawn: {shown} of {count:,} clients. The table lists those, and all whose ratings are falling.",
                    shown=len(chosen),
                    count=len(names),
                )
            )
        listed = clients[clients.is_falling | clients.client.isin(chosen)]
        if len(listed):
            slopes = [
                "–"
                if pd.isna(row["slope"])
                else f"{row['slope']:+.1f} ({row['low']:+.1f}, {row['high']:+.1f})"
                for row in listed.to_dict("records")
            ]
            courses = [
                f"{first:g} → {latest:g}{' ▼' * falls}"
                for first, latest, falls in zip(
                    listed["first"], listed.latest, listed.is_falling, strict=True
                )
            ]
            show_table(
                pd.DataFrame(
                    {
                        t("Client"): listed.client,
                        t("Counselor"): listed.counselor.fillna("–"),
                        t("Sessions"): listed.sessions,
                        t("First → latest"): courses,
                        t("Points a month (95% interval)"): slopes,
                    }
                ).head(MOST_ROWS)
            )
            if len(listed) > MOST_ROWS:
                st.caption(cut_short(MOST_ROWS, len(listed)))
            show_method("client_trends", clients, method)
        if clicked := show_chart(
            "client_ratings",
            ratings.client_ratings(series[series.client.isin(chosen)], scale.title),
            series,
            method,
            selectable=True,
        ):
            show_session_link(caseload, clicked[0])

if by_counselor.open:
    with by_counselor:
        own = one_counselor(caseload)
        ask(t("Are this counselor's ratings drifting?"))
        with explained():
            scored, scale = rated_on_one_scale(own)
            if scale is None:
                raise TooLittleData(
                    "None of these sessions has a client's rating. Add ratings on the Sessions page."
                )
            show_course(scored, None)
        show_strategy_drift(own)
