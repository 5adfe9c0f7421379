"""Watch the work that goes on in the background."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from components.messages import confirm, explained, explained_next, say_next, show_errors
from components.navigation import link_to_session, open_session, script
from components.sign_in import workspace
from components.text import md
from data.i18n import plural, t
from data.store.jobs import Job
from workflows import downloading, jobs
from workflows.downloading import DOWNLOAD, Download
from workflows.importing import IMPORT, KNOWN
from workflows.job_kinds import KINDS, remarks, tally
from workflows.transcribing import HEARD

# The job whose session opens when it is ready, as long as its viewer waits on this page.
AWAITED = "awaited_job"
_WATCHED = "watched_jobs"
# These show jobs in full.
_PAGES_WITH_JOBS = ("", "add", "model", "practice")


def show_jobs(kinds: Sequence[str] = tuple(KINDS)) -> None:
    running = {job.id for job in jobs.jobs_of(workspace()) if job.kind in kinds and job.is_running}
    st.session_state.setdefault(_WATCHED, set()).update(running)
    st.fragment(_cards, run_every=0.5 if running else None)(kinds, running)
    if job := st.session_state.pop("job_to_cancel", None):
        consequence = plural(
            "{count:,} step is not done, and will be dropped. What is done stays.",
            "{count:,} steps are not done, and will be dropped. What is done stays.",
            job.left,
        )
        confirm(
            t(KINDS[job.kind].title),
            consequence,
            t("Drop the rest"),
            lambda: jobs.cancel(workspace(), job.id),
        )
    if heard := st.session_state.pop("job_to_discard", None):
        consequence = t(
            "This recording and its transcript go for good. Your own file is not touched."
        )
        confirm(
            t("Discard"), consequence, t("Delete for good"), lambda: jobs.close(workspace(), heard)
        )


def show_in_corner(page: str) -> None:
    """On the other pages, where it moves nothing. Only the jobs that this tab has watched."""
    if page in _PAGES_WITH_JOBS:
        return
    st.session_state.pop(AWAITED, None)
    if watched := st.session_state.get(_WATCHED):
        own = (job for job in jobs.jobs_of(workspace()) if job.id in watched)
        found = [job for job in own if job.left or any(remarks(job)) or job.outcomes[HEARD]]
        st.session_state[_WATCHED] = {job.id for job in found}
        every = 2 if any(job.is_running for job in found) else None
        st.fragment(_brief, run_every=every)(st.session_state[_WATCHED])


def have_downloaded(wanted: Sequence[Download], *, start: bool = False) -> bool:
    """If not, this shows the download, which with `start` begins unasked the first time."""
    lacking = [download for download in wanted if not download.is_here or download.is_damaged]
    if not lacking:
        return True
    if not downloading.downloads_in_hand(workspace()):
        damaged = ", ".join(download.name for download in lacking if download.is_here)
        if damaged:
            st.error(
                md(
                    t(
                        "The downloaded copy of {name} is damaged, and would give wrong results.",
                        name=damaged,
                    )
                )
            )
        begun = st.session_state.setdefault("downloads_begun", set())
        is_due = start and not damaged and lacking[0].name not in begun
        if not (
            is_due
            or st.button(
                t("Download it again") if damaged else t("Download the model"), type="primary"
            )
        ):
            return False
        begun.add(lacking[0].name)
        downloading.start_download(workspace(), lacking)
    show_jobs([DOWNLOAD])
    return False


def _cards(kinds: Sequence[str], were_running: set[str]) -> None:
    with explained():
        found = [job for job in jobs.jobs_of(workspace()) if job.kind in kinds]
        for job in found:
            if job.id == st.session_state.get(AWAITED) and not job.left:
                _open_its_session(job)
        if were_running != {job.id for job in found if job.is_running}:
            st.rerun()
        for job in found:
            if job.kind == DOWNLOAD and not job.left:
                jobs.close(workspace(), job.id)
                continue
            with st.container(border=True, gap="xsmall"):
                _card(job)


def _open_its_session(job: Job) -> None:
    del st.session_state[AWAITED]
    if key := job.reports[0].session:
        if job.outcomes[KNOWN]:
            say_next(t("This transcript was already stored, so nothing was added."))
        if message := job.reports[0].message:
            say_next(message, is_error=True)
        jobs.close(workspace(), job.id)
        open_session(key)


def _card(job: Job) -> None:
    st.progress(_share(job), f"**{t(KINDS[job.kind].title)}** · {md(tally(job))}")
    show_errors(list(remarks(job)))
    if job.is_running:
        doing = job.under_way[0][0] if job.under_way else t("Waiting for a worker")
        st.caption(f"{md(doing)} · {t('This goes on if you leave the page or close the tab.')}")
    elif job.stopped_by:
        st.error(md(job.stopped_by))
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.stopped_by:
            is_damaged = job.kind != DOWNLOAD and any(x.is_damaged for x in downloading.encoders())
            label = t("Download it again") if is_damaged else t("Try again")
            st.button(
                label,
                key=f"again_{job.id}",
                type="primary",
                on_click=partial(_try_again, job.id, is_damaged),
            )
        if job.left:
            if st.button(t("Cancel"), key=f"once_cancel_{job.id}"):
                st.session_state["job_to_cancel"] = job
                st.rerun()
            return
        if job.outcomes[HEARD]:
            st.caption(t("Check it below and store it. After seven days it is discarded."))
            if st.button(t("Discard"), key=f"once_discard_{job.id}"):
                st.session_state["job_to_discard"] = job.id
                st.rerun()
            return
        if len(job.reports) == 1 and (key := job.reports[0].session):
            link_to_session(key, t("Open the session"))
        elif job.kind == IMPORT:
            st.page_link(script("sessions"), label=t("See the sessions"))
        st.button(t("Close"), key=f"once_close_{job.id}", on_click=partial(_close, job.id))


def _try_again(job: str, is_damaged: bool) -> None:
    with explained_next():
        own = workspace()
        if not is_damaged:
            jobs.resume(own, job)
        elif not downloading.downloads_in_hand(own):
            downloading.start_download(own, [x for x in downloading.encoders() if x.is_damaged])


def _close(job: str) -> None:
    with explained_next():
        jobs.close(workspace(), job)


def _brief(watched: set[str]) -> None:
    with explained():
        for job in (job for job in jobs.jobs_of(workspace()) if job.id in watched):
            state = (
                t("needs a look")
                if job.stopped_by or any(remarks(job))
                else ""
                if job.left
                else t("done")
            )
            st.page_link(
                script("add"), label=" · ".join(filter(None, (t(KINDS[job.kind].title), state)))
            )
            if job.is_running:
                st.progress(_share(job))


def _share(job: Job) -> float:
    done = len(job.reports) + sum(share for _, share in job.under_way)
    return min(done / (len(job.reports) + job.left), 1.0)
