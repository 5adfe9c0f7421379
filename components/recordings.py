"""Recordings on the Add page, and the sound of a stored session."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from components.browser import translated
from components.intake import Arrival, arrival_of
from components.messages import progress_bar, say_next
from components.sign_in import workspace
from components.text import md
from data.errors import InputError
from data.heard import MOST_SPEAKERS, Hints
from data.i18n import LANGUAGES, plural, t
from data.sound import excerpt
from data.transcript import Session
from workflows import listening, transcribing

_SECONDS_OF_EACH_VOICE = 6


def offer_transcribing(uploads: Sequence[Any]) -> bool:
    """Whether every one of them has now been started, or refused."""
    started = st.session_state.setdefault("recordings_started", set())
    if not (waiting := [x for x in uploads if x.file_id not in started]):
        return False
    counts = {0: t("Two, if two are heard")} | {n: str(n) for n in range(2, MOST_SPEAKERS + 1)}
    languages = {"": t("As heard")} | LANGUAGES
    with st.container(horizontal=True, vertical_alignment="bottom"):
        speakers = _choice(t("Speakers"), counts, "recording_speakers")
        language = _choice(t("Spoken language"), languages, "recording_language")
        label = plural(
            "Transcribe {count} recording", "Transcribe {count} recordings", len(waiting)
        )
        is_asked = st.button(label, type="primary")
    st.caption(
        t(
            "It is done on this machine, and can take ten minutes for an hour of sound. The first time, a speech model of 1 GB or more is downloaded."
        )
    )
    for file in waiting if is_asked else ():
        try:
            hints = Hints(None, speakers or None, language or None)
            transcribing.start_transcribing(workspace(), file.name, file, hints)
        except InputError as error:
            say_next(f"{file.name}: {error}", is_error=True)
        started.add(file.file_id)
    return is_asked


def _choice(title: str, names: Mapping[Any, str], key: str) -> Any:
    return st.selectbox(title, names, format_func=names.__getitem__, key=translated(key), width=200)


def heard_arrivals() -> list[Arrival]:
    """Those that have been transcribed, and are neither stored nor discarded."""
    own, before = workspace(), st.session_state.get("heard_arrivals", {})
    found = {}
    for job in transcribing.waiting_jobs(own):
        if not (arrival := before.get(job)):
            ready = transcribing.transcribed(own, job)
            arrival = arrival_of(job, 0, ready.draft, [])
            arrival.sound = ready.sound
        found[job] = arrival
    st.session_state["heard_arrivals"] = found
    return list(found.values())


def play_voices(arrival: Arrival) -> None:
    """In the page itself: Streamlit's links to media are open to anyone."""
    if not arrival.sound:
        return
    speakers = arrival.draft.speakers
    for column, speaker in zip(st.columns(max(len(speakers), 2)), speakers, strict=False):
        said = max(
            (u for u in arrival.draft.utterances if u.speaker == speaker),
            key=lambda u: (not u.is_speaker_unsure, len(u.text)),
        )
        start = said.time or 0
        end = min(start + _SECONDS_OF_EACH_VOICE, (said.end_time or 0) + 0.2)
        clip = base64.b64encode(excerpt(arrival.sound, start, end)).decode()
        column.caption(md(f"{speaker}: {said.text[:60]}…"))
        column.audio(f"data:audio/mpeg;base64,{clip}")


def sound_field(key: str, session: Session) -> None:
    own = workspace()
    with st.expander(t("Recording")):
        if listening.sound_of(own, key):
            is_sure = st.checkbox(t("Delete this session's sound for good. Its words stay."))
            if st.button(t("Delete the sound"), disabled=not is_sure):
                listening.remove_sound(own, key)
                st.rerun()
            return
        try:
            listening.require_attachable(session)
        except InputError as reason:
            st.caption(str(reason))
            return
        file = st.file_uploader(t("The recording that this transcript's times refer to"))
        if file and st.button(t("Keep the sound with this session")):
            with progress_bar() as progress:
                listening.attach_sound(own, key, file, progress)
            st.rerun()
