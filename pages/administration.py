"""People, the audit trail and the retention period."""

import datetime as dt

import pandas as pd
import streamlit as st

from components.charts import show_table
from components.downloads import save_file
from components.messages import explained, say_next
from components.sign_in import is_configured, viewer
from data.i18n import t
from data.store.clinic import Person
from data.store.opening import open_store
from workflows.access import STAFF_ROLES
from workflows.administration import Administration
from workflows.spreadsheets import to_csv

st.title(t("Administration"), anchor=False)
administration = Administration(open_store(), viewer())
people, trail, retention = st.tabs([t("People"), t("Audit trail"), t("Retention")])

with people, explained():
    if not is_configured():
        st.info(
            t(
                "Sign-in is off, so only this machine can open CounselScope, and this list is not used. docs/deploying.md says how to share a server."
            )
        )
    listed = {person.email: person for person in administration.people()}
    if listed:
        rows = [
            (p.email, t(STAFF_ROLES[p.role]), ", ".join(p.counselors), p.until or "")
            for p in listed.values()
        ]
        show_table(
            pd.DataFrame(
                rows,
                columns=[t("E-mail address"), t("Role"), t("Sees the sessions of"), t("Until")],
            )
        )
    known = listed.get(
        st.selectbox(t("Add or change"), listed, None, placeholder=t("A new person")) or ""
    )
    person = known or Person("", "counselor")
    with st.form(f"person_{person.email}"):
        left, right = st.columns(2)
        email = left.text_input(t("E-mail address"), person.email, disabled=bool(known))
        role = right.selectbox(
            t("Role"),
            STAFF_ROLES,
            list(STAFF_ROLES).index(person.role),
            format_func=lambda role: t(STAFF_ROLES[role]),
        )
        names = left.text_area(
            t("Sees the sessions of"),
            "\n".join(person.counselors),
            help=t(
                "One name a line, as it stands in a session's Counselor field: a counselor's own, or a supervisor's supervisees."
            ),
        )
        until = right.date_input(
            t("Until"), person.until, max_value=dt.date.max, format="YYYY-MM-DD"
        )
        if st.form_submit_button(t("Save"), type="primary"):
            administration.admit(
                Person(email, role, tuple(filter(None, map(str.strip, names.split("\n")))), until)
            )
            st.rerun()
        if known and st.form_submit_button(t("Remove")):
            administration.remove(known.email)
            st.rerun()

with trail, explained():
    st.caption(
        t(
            "The latest 1,000 entries, in UTC. A session appears by its random key; the trail holds no transcript text."
        )
    )
    st.dataframe(
        administration.trail(1000),
        hide_index=True,
        column_config={
            "at": t("When"),
            "actor": t("Who"),
            "action": t("What"),
            "subject": t("Which"),
        },
    )
    if st.button(t("Download all of it")):
        administration.record("exported the audit trail")
        save_file("audit.csv", to_csv(administration.trail()))

with retention, explained():
    current = administration.retention_days()
    days = st.number_input(
        t("Delete sessions this many days after their date (empty keeps them)"),
        1,
        36_500,
        current,
        width=480,
    )
    if days and days != current:
        st.warning(
            t(
                "Sessions that this deletes at once, for good: {count:,}.",
                count=administration.would_expire(days),
            )
        )
    if st.button(t("Save"), disabled=days == current):
        say_next(t("Saved. Sessions deleted: {count:,}.", count=administration.set_retention(days)))
        st.rerun()
