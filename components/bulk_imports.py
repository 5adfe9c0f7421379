"""The progress of imports that run in the background."""

import streamlit as st

from components.messages import explained
from components.navigation import script
from components.sign_in import workspace
from components.text import md
from data.i18n import t
from workflows.importing import bulk_imports_of, dismiss


def show_bulk_imports() -> None:
    is_busy = any(job.is_running for job in bulk_imports_of(workspace()))
    st.fragment(_jobs, run_every=1.5 if is_busy else None)(is_busy)


def _jobs(was_busy: bool) -> None:
    with explained():
        jobs = bulk_imports_of(workspace())
        if was_busy != any(job.is_running for job in jobs):
            st.rerun()
        for job in jobs:
            with st.container(border=True):
                counts = t(
                    "Added: {added:,}. Already stored: {known:,}. Waiting: {waiting:,}.",
                    added=job.added,
                    known=job.already_stored,
                    waiting=len(job.waiting),
                )
                st.progress(job.done / max(job.done + len(job.waiting), 1), counts)
                for problem in job.problems[:20]:
                    st.error(md(problem))
                if job.is_running:
                    st.caption(f"{md(job.doing)} · {t('This goes on if you close the tab.')}")
                    continue
                if job.stopped_by:
                    st.error(md(job.stopped_by))
                    st.button(t("Try the rest again"), key=f"again_{id(job)}", on_click=job.start)
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.page_link(script("sessions"), label=t("See the sessions"))
                    st.button(t("Close"), key=f"close_{id(job)}", on_click=dismiss, args=(job,))
