"""Before anything is stored: how each file was read, and who is who."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from components.browser import translated
from components.details import details_fields
from components.text import md
from data.errors import InputError
from data.i18n import interface_language, plural, t
from data.readers.assembly import assemble, notes_on, propose_roles
from data.readers.decoding import OFFERED_ENCODINGS
from data.readers.draft import (
    AmbiguousDate,
    DateOrder,
    Draft,
    Options,
    Problem,
    UnknownColumns,
    UnknownEncoding,
)
from data.readers.files import read_file
from data.taxonomy import CLIENT, COUNSELOR, ROLES, Role, name_of
from data.transcript import Session
from workflows.correcting import with_details

FOLDER_IS_CLIENT = "folder_is_client"
_MOST_NOTES = 12
_PREVIEW_ROWS = 2000


@dataclass
class Arrival:
    """One session that was read, with what the user has said about it so far."""

    key: str
    draft: Draft
    roles: dict[str, Role | None]
    is_guess: bool
    # Only those that the user has changed.
    details: dict[str, Any] = field(default_factory=dict)
    # The draft again, with speakers that the user assigned line by line.
    assigned: Draft | None = None
    findings: dict[str, str] | None = None
    # The id of its upload.
    file: str = ""
    # For a recording, a playable copy. `file` is then its job.
    sound: Path | None = None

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
            before = cache[key][1] if key in cache else []
            drafts = [item for item in found if isinstance(item, Draft)]
            arrivals = [
                arrival_of(key, n, draft, before if len(before) == len(drafts) else [])
                for n, draft in enumerate(drafts)
            ]
            cache[key] = (options, arrivals, [item for item in found if isinstance(item, Problem)])
        _ask_where_in_doubt(key, name, *cache[key])
    return [a for key in files for a in cache[key][1]], [p for key in files for p in cache[key][2]]


def arrival_of(file: str, number: int, draft: Draft, before: list[Arrival]) -> Arrival:
    """When a file is read again, what the user has said stands as far as it still applies."""
    cast = propose_roles(draft)
    arrival = Arrival(
        f"{file}_{number}_{abs(hash(tuple(draft.speakers)))}",
        draft,
        cast.roles,
        cast.is_guess,
        file=file,
    )
    for old in before[number : number + 1]:
        arrival.details = old.details
        if old.draft.speakers == draft.speakers:
            arrival.roles = old.roles
        if old.assigned and len(old.assigned.utterances) == len(draft.utterances):
            arrival.assigned = _with_speakers(draft, [u.speaker for u in old.assigned.utterances])
    return arrival


def _answers(key: str) -> Options:
    columns = {column: st.session_state.get(f"{key}_{column}") for column in ("speaker", "text")}
    return Options(
        st.session_state.get(f"{key}_order"),
        {k: v for k, v in columns.items() if v} if all(columns.values()) else {},
        st.session_state.get(f"{key}_encoding"),
        bool(st.session_state.get(FOLDER_IS_CLIENT)),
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
    if not arrivals and (
        options.encoding or any(isinstance(p.error, UnknownEncoding) for p in problems)
    ):
        encoding_question(t("Which encoding is {name} in?", name=name), f"{key}_encoding")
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
        md(question),
        orders,
        None,
        format_func=orders.__getitem__,
        key=translated(key),
        horizontal=True,
        persist_state="page",
    )


def encoding_question(question: str, key: str, guess: str | None = None) -> str | None:
    placeholder = t("Guessed: {name}", name=guess) if guess else t("Choose")
    return st.selectbox(
        md(question),
        OFFERED_ENCODINGS,
        None,
        key=key,
        placeholder=placeholder,
        width=320,
        persist_state="page",
    )


def show_arrival(arrival: Arrival, show_voices: Callable[[Arrival], None] | None = None) -> None:
    draft = arrival.draft
    st.markdown(
        md(
            plural(
                "{name}: {count:,} turn, read as {layout}.",
                "{name}: {count:,} turns, read as {layout}.",
                len(draft.utterances),
                name=arrival.name,
                layout=t(draft.layout),
            )
        )
    )
    for note in notes_on(draft, arrival.roles):
        st.warning(md(note))
    for note in draft.notes[:_MOST_NOTES]:
        st.caption(md(note))
    if len(draft.speakers) < 2:
        _assign_speakers(arrival)
    else:
        if show_voices:
            show_voices(arrival)
        _cast(arrival)
        roles = {
            speaker: name_of(role) if role else t("Left out")
            for speaker, role in arrival.roles.items()
        }
        rows = [
            (
                roles.get(u.speaker or draft.speakers[0]),
                u.speaker and u.speaker + " (?)" * u.is_speaker_unsure,
                u.text[:2000],
            )
            for u in draft.utterances[:_PREVIEW_ROWS]
        ]
        st.dataframe(
            pd.DataFrame(rows, columns=[t("Role"), t("Speaker"), t("Words")]),
            hide_index=True,
            height=210,
        )
        if len(draft.utterances) > _PREVIEW_ROWS:
            st.caption(
                t("The preview shows the first {count:,}. All are stored.", count=_PREVIEW_ROWS)
            )
    if draft.encoding:
        with st.expander(t("Do the characters look wrong?")):
            encoding_question(t("Encoding"), f"{arrival.file}_encoding", draft.encoding)
    if draft.set_aside:
        with st.expander(t("Lines set aside: {count:,}", count=len(draft.set_aside))):
            aside = [(x.line, x.text[:2000], t(x.reason)) for x in draft.set_aside]
            st.dataframe(
                pd.DataFrame(aside, columns=[t("Line"), t("Words"), t("Why")]), hide_index=True
            )
    with st.expander(t("Counselor, client, date and rating (optional)")):
        try:
            read = arrival.as_read()
            # The fields' keys hold their values, so a detail that is read otherwise needs new ones.
            key = f"{arrival.key}_{abs(hash((read.date, read.client, read.title)))}"
            typed = details_fields(replace(read, **arrival.details), key)
            arrival.details = {name: x for name, x in typed.items() if x != getattr(read, name)}
        except InputError:
            st.caption(t("Settle the speakers first."))


def _cast(arrival: Arrival) -> None:
    def swap() -> None:
        for speaker, role in arrival.roles.items():
            arrival.roles[speaker] = role and (CLIENT if role == COUNSELOR else COUNSELOR)

    def take(speaker: str, key: str) -> None:
        arrival.roles[speaker] = next(
            (role for role in ROLES if role == st.session_state[key]), None
        )

    if arrival.is_guess:
        st.info(t("Who is the counselor was guessed from what each speaker says. Please check it."))
    choices = {COUNSELOR: name_of(COUNSELOR), CLIENT: name_of(CLIENT), "out": t("Left out")}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for number, (speaker, role) in enumerate(list(arrival.roles.items())[:40]):
            st.session_state[key := f"{arrival.key}_role_{number}"] = role or "out"
            st.selectbox(
                md(speaker),
                choices,
                format_func=choices.__getitem__,
                key=key,
                width=190,
                on_change=take,
                args=(speaker, key),
            )
        st.button(t("Swap the roles"), on_click=swap)


def _assign_speakers(arrival: Arrival) -> None:
    said = arrival.draft.utterances
    st.info(t("Say who speaks each line. A line left blank goes to the speaker above it."))
    starts = {
        "": t("Leave blank"),
        COUNSELOR: t("Take turns, counselor first"),
        CLIENT: t("Take turns, client first"),
    }
    fill_key, rounds = f"{arrival.key}_first", st.session_state.setdefault("fills", Counter())

    def fill() -> None:
        first = st.session_state[fill_key]
        speakers = [ROLES[(n + (first == CLIENT)) % 2] for n in range(len(said))] if first else []
        arrival.assigned = _with_speakers(arrival.draft, speakers)
        rounds[arrival.key] += 1

    st.radio(
        t("Fill in"),
        starts,
        format_func=starts.__getitem__,
        horizontal=True,
        key=translated(fill_key),
        on_change=fill,
        persist_state="page",
    )
    roles = {name_of(role): role for role in ROLES}
    key = f"{arrival.key}_lines_{rounds[arrival.key]}_{interface_language()}"
    # An editor holds only its changes, and forgets them when it is not shown. It then starts anew.
    if key not in st.session_state:
        given = arrival.assigned.utterances if arrival.assigned else []
        st.session_state[f"{key}_start"] = [u.speaker and name_of(u.speaker) for u in given] or [
            None
        ] * len(said)
    edited = st.data_editor(
        pd.DataFrame(
            {
                "role": pd.Series(st.session_state[f"{key}_start"], dtype="str"),
                "words": [u.text for u in said],
            }
        ),
        column_config={
            "role": st.column_config.SelectboxColumn(t("Speaker"), options=list(roles)),
            "words": t("Words"),
        },
        disabled=["words"],
        hide_index=True,
        key=key,
    )
    arrival.assigned = _with_speakers(
        arrival.draft, [roles.get(name) for name in edited.role.ffill()]
    )


def _with_speakers(draft: Draft, speakers: Sequence[str | None]) -> Draft | None:
    if not any(speakers):
        return None
    assigned = [
        replace(u, speaker=speaker) for u, speaker in zip(draft.utterances, speakers, strict=True)
    ]
    return replace(draft, utterances=assigned, session=None)
