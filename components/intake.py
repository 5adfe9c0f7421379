"""Before anything is stored: how each file was read, and who is who."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
import streamlit as st

from components.details import details_fields
from components.text import md
from data.errors import InputError
from data.i18n import t
from data.readers.assembly import assemble, notes_on, propose_roles
from data.readers.draft import AmbiguousDate, DateOrder, Draft, Options, Problem, UnknownColumns
from data.readers.files import read_file
from data.taxonomy import CLIENT, COUNSELOR, ROLES, Role, name_of
from data.transcript import Session
from workflows.correcting import with_details

_PREVIEW_ROWS = 2000


@dataclass
class Arrival:
    """One session that was read, with what the user has said about it so far."""

    key: str
    draft: Draft
    roles: dict[str, Role | None]
    is_guess: bool
    details: dict[str, Any] = field(default_factory=dict)
    # The draft again, with speakers that the user assigned line by line.
    assigned: Draft | None = None
    # The identifiers that the user reviewed. None leaves them to be found at import.
    findings: dict[str, str] | None = None

    @property
    def name(self) -> str:
        given = self.draft.session.id if self.draft.session else self.draft.details.get("id")
        return f"{self.draft.source} · {given}" if given else self.draft.source

    def as_read(self) -> Session:
        return (
            assemble(self.assigned, {role: role for role in ROLES})
            if self.assigned
            else assemble(self.draft, self.roles)
        )

    def session(self) -> Session:
        return with_details(self.as_read(), self.details)


def read_arrivals(files: dict[str, tuple[str, bytes]]) -> tuple[list[Arrival], list[Problem]]:
    """`files` are names and contents by an id. Each is read once, and again if an answer changes."""
    cache: dict[str, tuple[Options, list[Arrival], list[Problem]]] = st.session_state.setdefault(
        "arrivals", {}
    )
    for gone in cache.keys() - files.keys():
        del cache[gone]
    for key, (name, content) in files.items():
        options = _answers(key)
        if key not in cache or cache[key][0] != options:
            found = list(read_file(name, content, options))
            drafts = [(item, propose_roles(item)) for item in found if isinstance(item, Draft)]
            prefix = f"{key}_{abs(hash(repr(options)))}"
            arrivals = [
                Arrival(f"{prefix}_{n}", draft, cast.roles, cast.is_guess)
                for n, (draft, cast) in enumerate(drafts)
            ]
            cache[key] = (options, arrivals, [item for item in found if isinstance(item, Problem)])
        _ask_where_in_doubt(key, name, *cache[key])
    return [a for key in files for a in cache[key][1]], [p for key in files for p in cache[key][2]]


def _answers(key: str) -> Options:
    columns = {column: st.session_state.get(f"{key}_{column}") for column in ("speaker", "text")}
    return Options(
        st.session_state.get(f"{key}_order"),
        {k: v for k, v in columns.items() if v} if all(columns.values()) else {},
    )


def _ask_where_in_doubt(
    key: str, name: str, options: Options, arrivals: list[Arrival], problems: list[Problem]
) -> None:
    if (
        options.date_order
        or any(isinstance(p.error, AmbiguousDate) for p in problems)
        or any(a.draft.date_in_doubt for a in arrivals)
    ):
        date_order_question(t("How are dates written in {name}?", name=name), f"{key}_order")
    unknown = (p.error.headings for p in problems if isinstance(p.error, UnknownColumns))
    if headings := st.session_state.get(f"{key}_headings") or next(unknown, ()):
        st.session_state[f"{key}_headings"] = headings
        left, right = st.columns(2)
        left.selectbox(
            md(t("Which column of {name} holds the speaker?", name=name)),
            headings,
            None,
            key=f"{key}_speaker",
        )
        right.selectbox(t("Which holds the words?"), headings, None, key=f"{key}_text")


def date_order_question(question: str, key: str) -> DateOrder | None:
    orders: dict[DateOrder, str] = {"dmy": t("Day first"), "mdy": t("Month first")}
    return st.radio(
        md(question), orders, None, format_func=orders.__getitem__, key=key, horizontal=True
    )


def show_arrival(arrival: Arrival) -> None:
    draft = arrival.draft
    st.markdown(
        md(
            t(
                "{name}: {count:,} turns, read as {layout}.",
                name=arrival.name,
                count=len(draft.utterances),
                layout=t(draft.layout),
            )
        )
    )
    for note in notes_on(draft, arrival.roles):
        st.warning(md(note))
    if len(draft.speakers) < 2:
        _assign_speakers(arrival)
    else:
        _cast(arrival)
        roles = {
            speaker: name_of(role) if role else t("Left out")
            for speaker, role in arrival.roles.items()
        }
        rows = [
            (roles.get(u.speaker or draft.speakers[0]), u.speaker, u.text[:2000])
            for u in draft.utterances[:_PREVIEW_ROWS]
        ]
        st.dataframe(
            pd.DataFrame(rows, columns=[t("Role"), t("Speaker"), t("Words")]),
            hide_index=True,
            height=210,
        )
    if draft.set_aside:
        with st.expander(t("Lines set aside: {count:,}", count=len(draft.set_aside))):
            aside = [(x.line, x.text[:2000], t(x.reason)) for x in draft.set_aside]
            st.dataframe(
                pd.DataFrame(aside, columns=[t("Line"), t("Words"), t("Why")]), hide_index=True
            )
    with st.expander(t("Counselor, client, date and rating (optional)")):
        try:
            # The fields' keys hold their values; this only fills them when they first appear.
            arrival.details = details_fields(
                replace(arrival.as_read(), **arrival.details), arrival.key
            )
        except InputError:
            st.caption(t("Settle the speakers first."))


def _cast(arrival: Arrival) -> None:
    def swap() -> None:
        for number, role in enumerate(arrival.roles.values()):
            st.session_state[f"{arrival.key}_role_{number}"] = {
                COUNSELOR: CLIENT,
                CLIENT: COUNSELOR,
            }.get(role or "", "out")

    if arrival.is_guess:
        st.info(t("Who is the counselor was guessed from what each speaker says. Please check it."))
    choices = {COUNSELOR: name_of(COUNSELOR), CLIENT: name_of(CLIENT), "out": t("Left out")}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for number, (speaker, role) in enumerate(list(arrival.roles.items())[:40]):
            st.session_state.setdefault(f"{arrival.key}_role_{number}", role or "out")
            chosen = st.selectbox(
                md(speaker),
                choices,
                format_func=choices.__getitem__,
                key=f"{arrival.key}_role_{number}",
                width=190,
            )
            arrival.roles[speaker] = next((role for role in ROLES if role == chosen), None)
        st.button(t("Swap the roles"), on_click=swap)


def _assign_speakers(arrival: Arrival) -> None:
    said = arrival.draft.utterances
    st.info(t("Say who speaks each line. A line left blank goes to the speaker above it."))
    starts = {
        "": t("Leave blank"),
        COUNSELOR: t("Take turns, counselor first"),
        CLIENT: t("Take turns, client first"),
    }
    first = st.radio(
        t("Fill in"),
        starts,
        format_func=starts.__getitem__,
        horizontal=True,
        key=f"{arrival.key}_first",
    )
    roles = {name_of(role): role for role in ROLES}
    filled = [list(roles)[(n + (first == CLIENT)) % 2] if first else None for n in range(len(said))]
    edited = st.data_editor(
        pd.DataFrame({"role": pd.Series(filled, dtype="str"), "words": [u.text for u in said]}),
        column_config={
            "role": st.column_config.SelectboxColumn(t("Speaker"), options=list(roles)),
            "words": t("Words"),
        },
        disabled=["words"],
        hide_index=True,
        key=f"{arrival.key}_lines_{first}",
    )
    speakers = [roles.get(name) for name in edited.role.ffill()]
    assigned = [replace(u, speaker=speaker) for u, speaker in zip(said, speakers, strict=True)]
    arrival.assigned = (
        replace(arrival.draft, utterances=assigned, session=None) if any(speakers) else None
    )
