"""What follows what some floors later, in either direction and in any scheme."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

import streamlit as st

from analytics import sequences
from analytics.caseload import Caseload
from analytics.resampling import LEVEL
from components.browser import translated
from components.charts import ask, show_chart
from components.excerpts import show_places
from components.figures import matrices
from components.own_codes import choose_scheme
from components.sign_in import workspace
from data.errors import TooLittleData
from data.i18n import t
from data.taxonomy import name_of
from workflows import own_codes
from workflows.study_tables import schemes_used

# That a goodbye follows a goodbye is no finding.
_OTHERS = ("counselor_other", "client_other")


def show_sequences(caseload: Caseload) -> None:
    heading = st.container()
    with st.container(horizontal=True):
        scheme = choose_scheme(
            schemes_used(caseload, list(own_codes.schemes(workspace()).values()))
        )
        directions = {False: t("Counselor → client"), True: t("Client → counselor")}
        reverse = _choice(t("Direction"), directions, "lag_direction")
        lag = _choice(t("Lag"), {n: t("Lag {number}", number=n) for n in sequences.LAGS}, "lag")
        views = {
            "share": t("Shares, %"),
            "count": t("Counts"),
            "residual": t("Against chance"),
            "yules_q": t("Yule's Q"),
        }
        view = _choice(t("Show"), views, "lag_view")
    labels = sequences.coded(caseload, scheme)
    table = sequences.lag_table(labels, lag, reverse=reverse)
    if not table["count"].any():
        raise TooLittleData("No coded turn is followed by one of the other speaker's at this lag.")
    telling = table[~(table.given.isin(_OTHERS) | table.target.isin(_OTHERS))]
    clear = telling.query(f"q < {LEVEL} and residual > 0").nlargest(1, "yules_q").to_dict("records")
    with heading:
        ask(
            t("What follows at lag {number}?", number=lag),
            t(
                "Greetings aside, the strongest link beyond chance: {given} → {target} (Q = {q:.2f}, {count:,} pairs).",
                given=name_of(clear[0]["given"]),
                target=name_of(clear[0]["target"]),
                q=clear[0]["yules_q"],
                count=clear[0]["count"],
            )
            if clear
            else t(
                "Greetings aside, no link stands out from chance in these {count:,} pairs.",
                count=table["count"].sum(),
            ),
        )
    method = t(
        "Lag 1 is the other speaker's next turn, lag 2 their turn after that, and so on. Shares are within a row. Yule's Q runs from -1 to 1, and is 0 by chance. "
        "A star marks a residual that holds at a false-discovery rate of 5%. A link at a long lag can come from what a session is like throughout. Click a cell to read it."
    )
    key = f"sequences_{lag}_{'reverse' if reverse else 'forward'}" + (
        f"_{workspace().opaque_id(scheme.name)}" if scheme else ""
    )
    left, right = st.columns([11, 9])
    with left:
        clicked = show_chart(key, matrices.heatmap(table, view), table, method, selectable=True)
    given, target = clicked or itemgetter("given", "target")(
        clear[0] if clear else table.iloc[table["count"].argmax()]
    )
    with right:
        ask(f"{name_of(given)} → {name_of(target)}")
        show_places(
            caseload,
            sequences.lag_places(labels, given, target, lag, reverse=reverse),
            f"{key}_page",
        )


def _choice(title: str, names: Mapping[Any, str], key: str) -> Any:
    return st.selectbox(
        title,
        names,
        format_func=names.__getitem__,
        key=translated(key),
        width=180,
        label_visibility="collapsed",
        persist_state="session",
    )
