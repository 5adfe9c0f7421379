"""The filters that the analysis pages share. A selection is never widened unless the viewer asks."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd
import streamlit as st

from analytics.caseload import Caseload
from analytics.outcomes import groups_by, levels_in, measures_in, with_outcome
from analytics.scales import Scale, on_scale, scales_in
from components import address
from components.browser import translated
from components.charts import describe_selection
from components.filter_widgets import Filters
from components.navigation import script
from components.sign_in import viewer, workspace
from components.text import md, session_name
from data.errors import TooLittleData
from data.i18n import t
from data.instruments import SCORE, measure_title
from workflows.selection import Selection, cautions
from workflows.term import Term

_MOST_SESSIONS_OFFERED = 500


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
    cleared: dict[str, list[str]] = {name: [] for name in address.PARAMETERS}
    address.selection().update(cleared, session=list(keys), invented=["1"] * invented)
    # New widgets: one inside a closed popover would otherwise send its old value again.
    st.session_state["filter_round"] = st.session_state.get("filter_round", 0) + 1


def leave_invented() -> None:
    """For when real sessions come in, or the invented ones go."""
    if address.selection()["invented"]:
        reset_filters()


def selected_caseload() -> Caseload:
    """If it is grouped by a variable, the group that is chosen."""
    caseload, groups = selected_groups()
    if not groups:
        return caseload
    names = {"": t("All")} | {name: md(name) for name in groups}
    chosen = st.segmented_control(
        t("Group"), names, default="", required=True, format_func=names.__getitem__, key=translated(f"group_{address.selection()['by'][0]}"), label_visibility="collapsed", persist_state="session",
    )  # fmt: skip
    if chosen not in groups:
        return caseload
    describe_selection(
        t(
            "Shown: {group}, with {count:,} sessions of {clients:,} clients.",
            group=chosen,
            count=len(groups[chosen]),
            clients=groups[chosen].client_count,
        )
    )
    st.session_state["selected"] = replace(
        current_selection(),
        levels=(
            *(x for x in current_selection().levels if x[0] != grouping()),
            (str(grouping()), chosen.partition(" = ")[2]),
        ),
    )
    if groups[chosen].acts.empty:
        raise TooLittleData("Nothing fits these filters. Remove one of them.")
    return groups[chosen]


def current_selection() -> Selection:
    """As this page's filters have it."""
    return st.session_state["selected"]


def grouping() -> str | None:
    return st.session_state.get("grouping")


def selected_groups() -> tuple[Caseload, dict[str, Caseload]]:
    """The selection and, by names such as "condition = A", its groups."""
    listing, filters = listing_or_next_step(), Filters()
    columns = st.columns([3, 3, 3, 2.6], vertical_alignment="bottom")
    with columns[3].popover(t("More filters"), width="stretch"):
        invented = bool(listing.invented.all())
        if listing.invented.nunique() > 1 or (address.selection()["invented"] and not invented):
            invented = filters.switch(
                "invented", t("Show the invented sessions instead"), t("Invented sessions")
            )
        listing = listing[listing.invented == invented]
        selection = Selection(
            since=filters.day("since", t("From")),
            until=filters.day("until", t("Until")),
            languages=filters.names("language", t("Language"), listing.language),
            tags=filters.names("tag", t("Tag"), listing.tags.explode()),
            levels=filters.levels(levels := levels_in(listing)),
            reviewed_only=filters.switch(
                "reviewed", t("Only labels that a person has checked"), t("checked labels only")
            ),
            invented=invented,
        )
        by = st.session_state["grouping"] = filters.group_by(levels)
    with columns[0]:
        selection = replace(
            selection, counselors=filters.names("counselor", t("Counselor"), listing.counselor)
        )
    with columns[1]:
        offered = listing.person[selection.matches(listing)]
        selection = replace(
            selection, people=filters.names("client", t("Client"), listing.person, offered)
        )
    with columns[2]:
        asked = address.selection()["session"]
        fitting = listing[selection.matches(listing) | listing.key.isin(asked)]
        selection = replace(
            selection,
            keys=filters.several("session", t("Session"), session_names(fitting, keep=asked)),
        )
    caseload = selection.caseload(listing)
    counts = t(
        "Sessions: {count:,} of {total:,}. Clients: {clients:,}.",
        count=len(caseload),
        total=len(listing),
        clients=caseload.client_count,
    )
    with st.container(horizontal=True, vertical_alignment="center", key="selection"):
        spelled_out = md(" · ".join(filters.spelled_out)) or t("No filter is set.")
        st.caption(f"{counts} {spelled_out}", width="content")
        if filters.spelled_out:
            st.button(t("Clear the filters"), type="tertiary", on_click=reset_filters)
    if filters.has_unknown:
        raise TooLittleData(
            "A filter names something that is not here: it may be deleted, renamed or not yours to see. Remove it to go on."
        )
    if not len(caseload) or caseload.acts.empty:
        raise TooLittleData("Nothing fits these filters. Remove one of them.")
    workspace().record("viewed", ["analyses"])
    for caution in cautions(caseload):
        st.warning(caution)
    st.session_state["selected"] = selection
    describe_selection(
        " ".join([counts, *(f"{x}." for x in filters.spelled_out), *cautions(caseload)])
    )
    groups = groups_by(caseload, by) if by else {}
    return caseload, {f"{by} = {level}": group for level, group in groups.items()}


def week_sessions() -> pd.DataFrame:
    """The real ones or, with none, the invented ones. No filter hides a risk."""
    listing = listing_or_next_step()
    listing = listing.loc[[x.practice is None for x in listing.standing]]
    return listing[listing.invented == listing.invented.all()]


def selected_term() -> Term:
    """Of the shared filters only the days apply, since a term is all of a counselor's sessions."""
    listing, filters = listing_or_next_step(), Filters()
    is_asked_for = bool(address.selection()["invented"]) and listing.invented.any()
    invented = bool(is_asked_for or listing.invented.all())
    counselors = listing.counselor[listing.invented == invented]
    columns = st.columns([4, 2, 2])
    with columns[0]:
        last_open = listing.counselor[listing.key == st.session_state.get("open_session")]
        names = sorted(set(counselors.fillna("")), key=lambda x: (not x, x))
        counselor = which_counselor(names, next(iter(last_open.dropna()), ""))
    with columns[1]:
        since = filters.day("since", t("From"))
    with columns[2]:
        until = filters.day("until", t("Until"))
    workspace().record("viewed", ["analyses"])
    return Term(workspace(), counselor or None, since, until, invented=invented)


def which_counselor(names: list[str], likeliest: str = "") -> str:
    """The empty name stands for the sessions that name none."""
    own, selection = workspace(), address.selection()
    options = {own.opaque_id(name): name for name in names}
    asked = (*selection["whose"], *selection["counselor"], likeliest and own.opaque_id(likeliest))
    st.session_state["whose"] = next((id_ for id_ in asked if id_ in options), next(iter(options)))
    shown = {id_: name or t("No counselor named") for id_, name in options.items()}
    chosen = st.selectbox(
        t("Which counselor"),
        shown,
        format_func=shown.__getitem__,
        width=300,
        key="whose",
        on_change=lambda: selection.update(whose=[st.session_state["whose"]]),
    )
    return options[chosen]


def session_names(
    sessions: pd.DataFrame, keep: Iterable[str | None] = (), most: int = _MOST_SESSIONS_OFFERED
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


def cut_short(shown: int, count: int) -> str:
    return t(
        "This list holds {shown:,} of {count:,}. Narrow the filters to reach the rest.",
        shown=shown,
        count=count,
    )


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
            key=f"one_session_{last}",
            persist_state="session",
        )
    if len(names) < len(caseload):
        st.caption(cut_short(len(names), len(caseload)))
    describe_selection(t("Shown: one session, {name}.", name=names[key]))
    return caseload.where(caseload.sessions.key == key)


def with_chosen_outcome(caseload: Caseload) -> Caseload:
    """The choice holds on every page."""
    names = {name: measure_title(name) for name in measures_in(caseload.sessions)}
    if not names.keys() - {SCORE}:
        return caseload
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            t("Outcome"), names, format_func=names.__getitem__, width=240, key=translated("outcome"), persist_state="session",
        )  # fmt: skip
        if chosen != SCORE:
            st.caption(md(t("Below, a rating is the session's {name}.", name=names[chosen])))
            describe_selection(t("Outcome: {name}.", name=names[chosen]))
    return with_outcome(caseload, chosen)


def rated_on_one_scale(caseload: Caseload) -> tuple[Caseload, Scale | None]:
    caseload = with_chosen_outcome(caseload)
    scales = scales_in(caseload)
    scale = scales[0] if scales else None
    if len(scales) > 1:
        st.info(
            t(
                "These sessions are rated on different scales, which cannot be pooled. Only those on the chosen scale are used."
            )
        )
        names = {x: str(x) for x in scales}
        scale = st.selectbox(
            t("Rating scale"),
            names,
            format_func=names.__getitem__,
            width=300,
            key=translated("scale"),
            persist_state="session",
        )
    if scale and scale.lower_is_better:
        st.caption(t("On this scale lower is better, so a negative figure is the favourable one."))
    return on_scale(caseload, scale), scale
