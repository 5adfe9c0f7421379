"""Add transcripts: upload or paste, check how they were read, then label and store."""

from dataclasses import replace
from functools import partial

import streamlit as st

from components.bulk_imports import show_bulk_imports
from components.details import counselor_field
from components.filters import reset_filters
from components.identifiers import review_identifiers
from components.intake import read_arrivals, show_arrival
from components.messages import explained, progress_bar, say_next
from components.navigation import open_session, script
from components.sign_in import viewer, workspace
from components.text import md
from data.errors import InputError
from data.i18n import t
from workflows import bundled
from workflows.deidentifying import deidentified
from workflows.importing import import_session, start_bulk_import

if not viewer().may("read"):
    st.switch_page(script("heatmap" if viewer().may("analyse") else "administration"))

st.title(t("Add transcripts"), anchor=False)
show_bulk_imports()
# A new round empties the uploader, and with it the server's copy of the files.
this_round = st.session_state.setdefault("upload_round", 0)
upload, paste = st.tabs([t("Upload"), t("Paste")])
uploads = upload.file_uploader(
    t(
        "English or Chinese: text, Word, PDF, captions, chat exports, tables, JSON or a zip. The words stay on this machine."
    ),
    accept_multiple_files=True,
    key=f"uploads_{this_round}",
)
with paste.form(f"paste_{this_round}", border=False):
    pasted = st.text_area(
        t("One turn a line"),
        placeholder=t("Counselor: What brings you here?\nClient: I have not been sleeping."),
    )
    st.form_submit_button(t("Read it"))
files = {file.file_id: (file.name, file.getvalue()) for file in uploads}
if pasted.strip():
    files[f"pasted_{abs(hash(pasted))}"] = (t("Pasted text"), pasted.encode(errors="replace"))
arrivals, problems = read_arrivals(files)
for problem in problems[:20]:
    st.error(md(str(problem)))
if len(problems) > 20:
    st.dataframe({t("Also not read"): [str(problem) for problem in problems[20:]]})

if not files:
    st.subheader(t("Or look around first"), anchor=False)
    st.caption(
        t(
            "These sessions are invented. They are marked wherever they show, and never enter real statistics."
        )
    )
    with st.container(horizontal=True):
        if st.button(t("Open the English sample")):
            open_session(bundled.open_sample(workspace(), "en"))
        if st.button(t("Open the Chinese sample")):
            open_session(bundled.open_sample(workspace(), "zh"))
        if st.button(t("Load the demonstration caseload")):
            bundled.load_demo(workspace())
            reset_filters(invented=True)
            st.switch_page(script("heatmap"))
        if workspace().listing().is_bundled.any() and st.button(t("Remove the invented sessions")):
            bundled.remove_bundled(workspace())
            st.rerun()
if not arrivals:
    st.stop()

shown, shared_counselor = arrivals[0], None
if len(arrivals) > 1:
    left, right = st.columns([2, 1])
    guesses = sum(arrival.is_guess for arrival in arrivals)
    title = t(
        "{count:,} sessions were read; in {guesses:,} the counselor is a guess (?). Choose one to check it.",
        count=len(arrivals),
        guesses=guesses,
    )
    shown = arrivals[
        left.selectbox(
            title,
            range(len(arrivals)),
            format_func=lambda n: f"{n + 1}. {arrivals[n].name}{' (?)' * arrivals[n].is_guess}",
        )
    ]
    with right:
        shared_counselor = counselor_field(
            None, "shared_counselor", t("Counselor, where a session names none")
        )
show_arrival(shown)

ready, refused = [], []
for arrival in arrivals:
    try:
        session = arrival.session()
        ready.append((arrival, replace(session, counselor=session.counselor or shared_counselor)))
    except InputError as error:
        refused.append(f"{arrival.name}: {error}")
for reason in refused[:20]:
    st.error(md(reason))
is_deidentified = st.toggle(
    t("De-identify: replace names, numbers and addresses before anything is stored")
)
if is_deidentified:
    with explained():
        for session in (session for arrival, session in ready if arrival is shown):
            shown.findings = review_identifiers(
                session, f"{shown.key}_{abs(hash(str(shown.roles)))}"
            )

if st.button(
    t("Label and store")
    if len(arrivals) == 1
    else t("Label and store {count:,} sessions", count=len(ready)),
    type="primary",
    disabled=not ready,
):
    own = workspace()
    prepare = (
        partial(deidentified, own, keep_access=True)
        if is_deidentified
        else lambda session, _: session
    )
    if len(arrivals) > 1:
        start_bulk_import(
            own,
            (
                (arrival.name, partial(prepare, session, arrival.findings))
                for arrival, session in ready
            ),
        )
    else:
        with progress_bar() as progress:
            key, is_new = import_session(own, prepare(ready[0][1], shown.findings), progress)
        if not is_new:
            say_next(t("This transcript was already stored, so nothing was added."))
    st.session_state.pop("arrivals")
    reset_filters()
    st.session_state["upload_round"] += 1
    if len(arrivals) == 1:
        open_session(key)
    st.rerun()
