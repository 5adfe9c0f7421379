"""The selection that the analysis pages share. The address keeps it, by opaque ids only."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from analytics.caseload import Caseload
from analytics.scales import Scale, on_scale, scales_in
from components.navigation import script
from components.sign_in import viewer, workspace
from components.text import session_name
from data.errors import TooLittleData
from data.i18n import t
from workflows.selection import Selection, cautions


def listing_or_next_step() -> pd.DataFrame:
    listing = workspace().listing()
    if listing.empty:
        st.info(
            t(
                "There are no sessions yet. Add a transcript, open a sample or load the demonstration caseload."
            )
        )
        if viewer().may("read"):
            st.page_link(script("add"), label=t("Add transcripts"))
        st.stop()
    return listing


def session_to_open() -> str:
    """The one in the address, or else the last one open, or else the newest."""
    viewer().require("read")
    if "s" not in st.query_params:
        keys, last = list(listing_or_next_step().key), st.session_state.get("open_session")
        st.query_params["s"] = str(last) if last in keys else keys[-1]
    st.session_state["open_session"] = key = st.query_params["s"]
    return key


def reset_filters(*keys: str, invented: bool = False) -> None:
    """To these sessions, or to all."""
    cleared: dict[str, object] = {
        name: [] for name in ("counselor", "client", "language", "tag")
    } | {"since": None, "until": None}
    for name, value in (
        cleared | {"reviewed": False, "invented": invented, "session": list(keys)}
    ).items():
        st.session_state[f"filter_{name}"] = value


def selected_caseload() -> Caseload:
    listing, own = listing_or_next_step(), workspace()
    has_both, invented = listing.invented.nunique() > 1, bool(listing.invented.all())
    columns = st.columns([3, 3, 3, 2], vertical_alignment="bottom")
    with columns[3].popover(t("More filters"), width="stretch"):
        invented = (
            _switch("invented", t("Show the invented sessions instead")) if has_both else invented
        )
        listing = listing[listing.invented == invented]

        def pick(name: str, title: str, values: Iterable[str]) -> tuple[str, ...]:
            options = {own.opaque_id(value): value for value in sorted(set(values))}
            return tuple(options[chosen] for chosen in _several(name, title, options))

        selection = Selection(
            since=_day("since", t("From")),
            until=_day("until", t("Until")),
            languages=pick("language", t("Language"), listing.language.dropna()),
            tags=pick("tag", t("Tag"), (tag for tags in listing.tags for tag in tags)),
            reviewed_only=_switch("reviewed", t("Only labels that a person has checked")),
            invented=invented,
        )
    with columns[0]:
        selection = replace(
            selection, counselors=pick("counselor", t("Counselor"), listing.counselor.dropna())
        )
    with columns[1]:
        selection = replace(
            selection,
            clients=pick(
                "client", t("Client"), listing.client[selection.matches(listing)].dropna()
            ),
        )
    with columns[2]:
        names = session_names(listing[selection.matches(listing)], keep=_asked("session"))
        selection = replace(selection, keys=tuple(_several("session", t("Session"), names)))
    caseload = selection.caseload(listing)
    if not len(caseload) or caseload.acts.empty:
        raise TooLittleData("Nothing fits these filters. Remove one of them.")
    own.record("viewed", ["analyses"])
    narrowed = [t("checked labels only")] * selection.reviewed_only + [
        t("more filters are set")
    ] * bool(selection.since or selection.until or selection.tags or selection.languages)
    st.caption(
        " · ".join(
            [
                t(
                    "Sessions: {count:,} of {total:,}. Clients: {clients:,}.",
                    count=len(caseload),
                    total=len(listing),
                    clients=caseload.client_count,
                ),
                *narrowed,
            ]
        )
    )
    for caution in cautions(caseload):
        st.warning(caution)
    return caseload


def session_names(
    sessions: pd.DataFrame, keep: Iterable[str | None] = (), most: int = 500
) -> dict[str, str]:
    """By key, the newest first and no two alike. Older ones are found by narrowing the filters."""
    sessions = sessions.iloc[::-1]
    shown = sessions[sessions.key.isin(list(keep)) | (pd.RangeIndex(len(sessions)) < most)]
    names = {
        str(row.key): session_name(row)
        for row in shown[["key", "id", "title", "client", "date"]].itertuples()
    }
    uses = Counter(names.values())
    return {key: name if uses[name] == 1 else f"{name} ({key[:6]})" for key, name in names.items()}


def one_session(caseload: Caseload) -> Caseload:
    """The session that was last open, if it is in the selection."""
    last = st.session_state.get("open_session")
    names = session_names(caseload.sessions, keep=[last])
    key = next(iter(names))
    if len(names) > 1:
        key = st.selectbox(
            t("Which session"),
            names,
            list(names).index(last) if last in names else 0,
            format_func=names.__getitem__,
            width=520,
        )
    return caseload.where(caseload.sessions.key == key)


def rated_on_one_scale(caseload: Caseload) -> tuple[Caseload, Scale | None]:
    scales = scales_in(caseload)
    scale = scales[0] if scales else None
    if len(scales) > 1:
        st.info(
            t(
                "These sessions are rated on different scales, which cannot be pooled. Only those on the chosen scale are used."
            )
        )
        scale = st.selectbox(t("Rating scale"), scales, width=300)
    if scale and scale.lower_is_better:
        st.caption(t("On this scale lower is better, so a negative figure is the favourable one."))
    return on_scale(caseload, scale), scale


def _asked(name: str) -> list[str]:
    return list(st.session_state.get(f"filter_{name}", st.query_params.get_all(name)))


def _publish(name: str, values: list[str]) -> None:
    if st.query_params.get_all(name) != values:
        st.query_params.pop(name, None)
        if values:
            st.query_params[name] = values


def _several(name: str, title: str, options: dict[str, str]) -> list[str]:
    key = f"filter_{name}"
    valid = [value for value in _asked(name) if value in options]
    if st.session_state.get(key) != valid:
        st.session_state[key] = valid
    chosen = st.multiselect(
        title,
        options,
        format_func=lambda value: options.get(value, value),
        key=key,
        placeholder=t("All"),
        persist_state="session",
    )
    _publish(name, chosen)
    return chosen


def _switch(name: str, title: str) -> bool:
    st.session_state.setdefault(f"filter_{name}", name in st.query_params)
    is_on = st.toggle(title, key=f"filter_{name}", persist_state="session")
    _publish(name, ["1"] * is_on)
    return is_on


def _day(name: str, title: str) -> dt.date | None:
    asked: Any = None
    with suppress(ValueError):
        asked = dt.date.fromisoformat(st.query_params.get(name, ""))
    st.session_state.setdefault(f"filter_{name}", asked)
    day = st.date_input(
        title,
        None,
        dt.date.min,
        dt.date.max,
        key=f"filter_{name}",
        format="YYYY-MM-DD",
        persist_state="session",
    )
    _publish(name, [str(day)] if day else [])
    return day
