"""Add transcripts and recordings: upload or paste, check how they were read, then label and store."""

from dataclasses import replace

import streamlit as st

from components.details import counselor_field
from components.filters import leave_invented, reset_filters
from components.identifiers import IdentifierReview, can_find_names
from components.intake import FOLDER_IS_CLIENT, read_arrivals, show_arrival
from components.jobs import AWAITED, show_jobs
from components.messages import show_errors
from components.navigation import open_session, script
from components.recordings import heard_arrivals, offer_transcribing, play_voices
from components.session_list import remove_invented_button
from components.sign_in import viewer, workspace
from data.errors import InputError
from data.i18n import plural, t
from data.readers.kinds import is_recording
from workflows import bundled, jobs
from workflows.importing import IMPORT, Choices, Incoming, start_import
from workflows.job_kinds import KINDS

if not viewer().may("read"):
    st.switch_page(script("heatmap" if viewer().may("analyse") else "administration"))

st.title(t("Add transcripts"), anchor=False)
jobs_place = st.container()
# A new round empties the uploader, and with it the server's copy of the files.
this_round = st.session_state.setdefault("upload_round", 0)
upload, paste = st.tabs([t("Upload"), t("Paste")])
uploads = upload.file_uploader(
    t(
        "English or Chinese: a recording, text, Word, RTF, PDF, web pages, captions, chat exports, tables, JSON or a zip. The words stay on this machine."
    ),
    accept_multiple_files=True,
    key=f"uploads_{this_round}",
)
with paste.form(f"paste_{this_round}", border=False):
    pasted = st.text_area(
        t("One turn a line"),
        key=f"pasted_{this_round}",
        placeholder=t("Counselor: What brings you here?\nClient: I have not been sleeping."),
    )
    st.form_submit_button(t("Read it"))
recordings = [file for file in uploads if is_recording(file.name, file.getvalue())]
files = {file.file_id: (file.name, file.getvalue()) for file in uploads if file not in recordings}
if pasted.strip():
    files[f"pasted_{abs(hash(pasted))}"] = (t("Pasted text"), pasted.encode(errors="replace"))
if offer_transcribing(recordings):
    st.session_state["upload_round"] += not files
    st.rerun()
arrivals, problems = read_arrivals(files)
arrivals += heard_arrivals()
show_errors([str(problem) for problem in problems])

if not (files or recordings or arrivals):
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
        remove_invented_button()
is_deidentified = bool(arrivals) and st.session_state.get("deidentify", False)
with jobs_place:
    # The name tagger's download then shows beside its switch.
    show_jobs([kind for kind in KINDS if not is_deidentified or kind == IMPORT])
if not arrivals:
    st.stop()

shown, counselor, shared_clients = arrivals[0], None, False
if len(arrivals) > 1:
    left, right = st.columns([2, 1])
    title = t(
        "{count:,} sessions were read; in {guesses:,} the counselor is a guess (?). Choose one to check it.",
        count=len(arrivals),
        guesses=sum(arrival.is_guess for arrival in arrivals),
    )
    by_key = {arrival.key: arrival for arrival in arrivals}
    names = {x.key: f"{n}. {x.name}{' (?)' * x.is_guess}" for n, x in enumerate(arrivals, 1)}
    shown = by_key[left.selectbox(title, names, format_func=names.__getitem__, key="shown_arrival")]
    with right:
        counselor = counselor_field(
            None, f"counselor_{this_round}", t("Counselor, where a session names none")
        )
    shared_clients = st.checkbox(
        t("A client code means the same person with every counselor"),
        key=f"shared_{this_round}",
        persist_state="page",
    )
if any(arrival.draft.folders for arrival in arrivals):
    st.checkbox(
        t("Each folder is named for its client"), key=FOLDER_IS_CLIENT, persist_state="page"
    )
show_arrival(shown, play_voices)

ready, refused = {}, []
for arrival in arrivals:
    try:
        ready[arrival.key] = Incoming(arrival.name, arrival.session())
    except InputError as error:
        refused.append(f"{arrival.name}: {error}")
show_errors(refused)
is_deidentified = st.toggle(
    t("De-identify: replace names, numbers and addresses before anything is stored"),
    key="deidentify",
    persist_state="page",
)
keeps_sound = any(x.sound for x in arrivals) and st.checkbox(
    t("Keep the sound, to listen to it with the transcript. Otherwise it is deleted."),
    key=f"keep_sound_{is_deidentified}",
    disabled=is_deidentified,
    help=t("A de-identified session cannot keep sound: a voice identifies its owner."),
    persist_state="page",
)
review: IdentifierReview = st.session_state.setdefault("identifier_review", IdentifierReview())
choices = Choices(
    counselor,
    shared_clients=shared_clients,
    deidentify=is_deidentified,
    added_names=tuple(review.added),
)
can_go_on = bool(ready) and (
    not is_deidentified or can_find_names(x.session for x in ready.values())
)
if is_deidentified and can_go_on and shown.key in ready:
    review.show(choices.applied_to(ready[shown.key].session), shown.key)

label = t("Label and store")
if len(arrivals) > 1:
    label = plural(
        "Label and store {count:,} session", "Label and store {count:,} sessions", len(ready)
    )
if st.button(label, type="primary", disabled=not can_go_on):
    sounds = {x.key: x.sound for x in arrivals if keeps_sound}
    batch = [
        replace(x, tagged=review.tagged(x.session), kept=review.kept[key], sound=sounds.get(key))
        for key, x in ready.items()
    ]
    job = start_import(workspace(), batch, choices)
    for arrival in (x for x in arrivals if x.sound and x.key in ready):
        jobs.close(workspace(), arrival.file)
    st.session_state[AWAITED] = job.id if len(arrivals) == 1 else None
    del st.session_state["arrivals"], st.session_state["identifier_review"]
    st.session_state["upload_round"] += 1
    leave_invented()
    st.rerun()
