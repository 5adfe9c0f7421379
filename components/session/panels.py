"""The panels around the transcript: risk cues, figures, moments, stages, symptoms and notes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from analytics import measures, pacing, symptoms
from analytics.moments import Moment
from components.charts import show_table
from components.excerpts import show_excerpts
from components.messages import explained, explained_next
from components.navigation import link_to_session
from components.session import wording
from components.session.desk import Desk, go_to
from components.session.sentence_dialog import note_form
from components.sign_in import workspace
from components.text import md, passage, quoted, signed
from data.i18n import t
from data.taxonomy import TOPICS, meaning_of, name_of
from data.transcript import Note
from workflows import correcting, edits
from workflows.correcting import NOTE_KINDS
from workflows.excerpts import how_else, lines_of
from workflows.supervision import Goal, Supervision


def _show_button(
    desk: Desk, key: str, first: int, last: int | None = None, label: str | None = None
) -> None:
    st.button(
        label or t("Show in the transcript"),
        key=key,
        type="tertiary",
        on_click=go_to,
        args=(desk, first, last),
    )


def risk_cues(supervision: Supervision, desk: Desk) -> None:
    def decide(places: list[int], state: str) -> None:
        with explained_next():
            for place in places:
                desk.edit(place, partial(edits.with_flag, state=state))

    cues = supervision.cues
    if not cues:
        st.caption(wording.no_cues())
        return
    unreviewed = sum(cue.sentence.flag == "open" for cue in cues)
    kinds = dict.fromkeys(
        name_of(cue.sentence.risk or "") for cue in cues if cue.sentence.flag != "dismissed"
    )
    title = t(
        "Risk cues: {count}, of which {open} not yet reviewed", count=len(cues), open=unreviewed
    )
    with st.expander(f":red[**⚑ {title}**] {', '.join(kinds)}", expanded=unreviewed > 0):
        # A tab each: every cue is in sight, and the transcript stays on the screen.
        names = [
            f"{n}. {name_of(cue.sentence.risk or '')}{' ✓' * (cue.sentence.flag != 'open')}"
            for n, cue in enumerate(cues, 1)
        ]
        waiting = next((name for name in names if not name.endswith("✓")), None)
        for tab, cue in zip(
            st.tabs(names, default=waiting) if len(cues) > 1 else [st.container()],
            cues,
            strict=True,
        ):
            words, buttons = tab.columns([7, 2])
            words.html(wording.cue_html(supervision.session, cue))
            with buttons.container(horizontal=True, gap="xsmall"):
                choices = (
                    {"acknowledged": t("Acknowledge"), "dismissed": t("Dismiss")}
                    if cue.sentence.flag == "open"
                    else {"open": t("Reopen")}
                )
                for state, label in choices.items():
                    st.button(
                        label, key=f"{state}_{cue.place}", on_click=decide, args=(cue.places, state)
                    )
                _show_button(desk, f"cue_{cue.place}", cue.place, cue.places[-1])


def figures(supervision: Supervision) -> None:
    """In one element: five metrics with a line under each would push the transcript off the screen."""
    cells = (
        f"<div><small>{measures.measure_name(row.measure)}</small><strong>{measures.formatted(row.measure, row.value)}</strong><small>{wording.figure_context(row)}</small></div>"
        for row in supervision.headlines.itertuples()
    )
    hint = t(
        '"Paper" is the norm in Li et al. "Earlier" is this counselor over {count} earlier sessions.',
        count=len(supervision.earlier),
    )
    st.html(f'<div class="figures" title="{escape(hint)}">{"".join(cells)}</div>')


def moments(supervision: Supervision, desk: Desk) -> None:
    goals(supervision.standing_goals, t("Goal from an earlier session"))
    if not supervision.moments:
        st.info(
            t(
                "No moment stands out by its labels. The timeline and the transcript are the place to start."
            )
        )
    for number, moment in enumerate(supervision.moments, 1):
        with st.container(border=True, gap="xsmall"):
            words = passage(lines_of(supervision.session, range(moment.first, moment.last + 1)))
            st.html(
                f'<strong>{wording.moment_heading(number, moment)}</strong><p class="why">{wording.moment_reason(moment)}</p>{words}'
            )
            with st.container(horizontal=True):
                _show_button(desk, f"moment_{number}", moment.first, moment.last)
                if st.button(t("How else it can go"), key=f"else_{number}", type="tertiary"):
                    st.dialog(t("How else it can go"), width="medium")(_how_else)(
                        supervision.key, moment
                    )


def _how_else(key: str, moment: Moment) -> None:
    with explained():
        found = how_else(workspace(), key, workspace().session(key), moment)
        st.caption(
            t(
                "Moments that began much like this one, and in which the client then went deeper. They are examples, not rules."
            )
        )
        show_excerpts(found)


def stages(supervision: Supervision, desk: Desk) -> None:
    shares = pacing.time_per_stage(supervision.caseload).dropna(subset="share")
    if shares.empty:
        st.info(t("This session has no stages yet. Relabel it on the Model page."))
        return
    st.markdown(
        " · ".join(
            f"{name_of(stage)} **{share:.0%}**"
            for stage, share in zip(shares.stage, shares["share"], strict=True)
        )
    )
    st.caption(
        t(
            "Shares of turns. For the state at any point and the strategies that may suit it, click that sentence's label, then More."
        )
    )
    move: Any
    with st.container(gap=None):
        for move in pacing.stage_moves(supervision.caseload).itertuples():
            _show_button(desk, f"move_{move.Index}", move.first, label=wording.move_name(move))


def symptom_coverage(supervision: Supervision, desk: Desk) -> None:
    for line in wording.coverage_summary(supervision.coverage):
        st.markdown(line)
    for covered in sorted(supervision.coverage, key=lambda c: list(symptoms.STATES).index(c.state)):
        with st.container(gap=None):
            said = covered.reported + covered.denied
            quotes = "".join(quoted(line.words) for line in lines_of(supervision.session, said[:3]))
            st.html(
                f'<p class="said"><strong title="{meaning_of(covered.topic)}">{name_of(covered.topic)}</strong> · {wording.coverage_status(covered)}</p>{quotes}'
            )
            if places := sorted(said + covered.asked):
                with st.container(horizontal=True):
                    for place in places[:8]:
                        _show_button(
                            desk,
                            f"{covered.topic}_{place}",
                            place,
                            label=t(
                                "Turn {number}", number=supervision.session.locate(place)[0] + 1
                            ),
                        )
    if len(supervision.same_client) > 1:
        st.markdown(f"**{t('Across this client’s sessions')}**")
        st.caption(
            t(
                "● reported, ○ denied, ? asked. A blank means that the topic was not touched, not that it was absent."
            )
        )
        course = symptoms.course(supervision.same_client).tail(6)
        signs = (
            course[TOPICS]
            .replace({"present": "●", "denied": "○", "asked": "?", "untouched": ""})
            .rename(columns=name_of)
        )
        table = signs.assign(**{t("Areas reported"): course.areas_reported}).T
        table.columns = pd.Index(course.date.dt.strftime("%m-%d").fillna("–"))
        show_table(table.reset_index(names=""))


def notes(supervision: Supervision, desk: Desk) -> None:
    for number, note in enumerate(supervision.session.notes):
        with st.container(border=True, gap=None):
            st.caption(
                md(f"{t(NOTE_KINDS[note.kind])} · {signed(note.by, note.at)}") + " ✓" * note.done
            )
            st.html(quoted(note.text))
            with st.container(horizontal=True):
                if (place := supervision.session.place_of(note)) is not None:
                    _show_button(desk, f"note_{number}", place)
                st.button(
                    t("Remove"),
                    key=f"remove_{number}",
                    type="tertiary",
                    on_click=_replace_note,
                    args=(desk.key, note, None),
                )
    note_form(desk, None)
    st.caption(
        t("For a note on one sentence, or what you would say instead, click its label, then More.")
    )


def goals(found: Sequence[Goal], title: str) -> None:
    for number, goal in enumerate(found):
        with st.container(border=True, gap=None):
            st.html(f"<strong>{title}</strong>{quoted(goal.note.text)}")
            with st.container(horizontal=True, vertical_alignment="center"):
                changed = replace(goal.note, done=not goal.note.done)
                st.checkbox(
                    t("Reached"),
                    goal.note.done,
                    key=f"goal_{goal.key}_{number}_{goal.note.at}_{goal.note.done}",
                    on_change=_replace_note,
                    args=(goal.key, goal.note, changed),
                )
                link_to_session(goal.key, md(signed(goal.note.by, goal.note.at)) or t("Open"))


def _replace_note(key: str, old: Note, new: Note | None) -> None:
    with explained_next():
        correcting.replace_note(workspace(), key, old, new)
