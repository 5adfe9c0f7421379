"""People, the audit trail, the retention period and the servers that may be sent words."""

import datetime as dt

import pandas as pd
import streamlit as st

from components.charts import show_table
from components.downloads import save_file
from components.messages import confirm, explained, on_click, say_next, then_close
from components.sign_in import is_configured, viewer, workspace
from components.text import md
from data.errors import InputError
from data.i18n import plural, t
from data.store.clinic import Person
from data.store.opening import open_store
from workflows.access import STAFF_ROLES
from workflows.administration import Administration
from workflows.practice.choosing import allow_server, allowed_servers
from workflows.spreadsheets import to_csv


def administrator() -> Administration:
    """Anew in a dialog, which can outlast the viewer's role."""
    return Administration(open_store(), viewer())


st.title(t("Administration"), anchor=False)
administration = administrator()
people, trail, retention, servers = st.tabs(
    [t("People"), t("Audit trail"), t("Retention"), t("Language-model servers")]
)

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
    # A new round gives the form empty fields.
    this_round = st.session_state.setdefault("people_round", 0)
    chosen = st.selectbox(
        t("Add or change"), listed, None, placeholder=t("A new person"), key=f"who_{this_round}"
    )
    known = listed.get(chosen or "")
    person = known or Person("", "counselor")
    roles = {role: t(name) for role, name in STAFF_ROLES.items()}
    with st.form(f"person_{person.email}_{this_round}"):
        left, right = st.columns(2)
        email = left.text_input(t("E-mail address"), person.email, disabled=bool(known))
        role = right.selectbox(
            t("Role"),
            roles,
            list(roles).index(person.role),
            format_func=roles.__getitem__,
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
        with st.container(horizontal=True):
            is_saved = st.form_submit_button(t("Save"), type="primary")
            is_removed = known and st.form_submit_button(t("Remove"))
            is_forgotten = person.subject and st.form_submit_button(
                t("Forget their account"),
                help=t("For someone whose account at the identity provider has changed."),
            )
    if is_saved:
        counselors = tuple(filter(None, map(str.strip, names.split("\n"))))
        administration.admit(Person(email, role, counselors, until), is_new=not known)
        st.session_state["people_round"] += 1
        st.rerun()
    if is_removed:
        consequence = t("{email} loses access at once.", email=person.email)
        confirm(t("Remove"), consequence, t("Remove"), lambda: administrator().remove(person.email))
    if is_forgotten:
        consequence = t(
            "The next account that signs in as {email} gets this person's access.",
            email=person.email,
        )
        confirm(
            t("Forget their account"),
            consequence,
            t("Forget"),
            lambda: administrator().forget_account(person.email),
        )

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
    is_on = st.toggle(
        t("Delete sessions after a retention period"), current is not None, key=f"retain_{current}"
    )
    days = None
    if is_on:
        days = st.number_input(
            t("Days after a session's date"), 1, 36_500, current, width=300, key=f"days_{current}"
        )
    # Always enabled: a number that is still being typed arrives only with the click.
    if st.button(t("Save"), key="save_retention"):
        if is_on and days is None:
            raise InputError("Give the number of days.")
        count = administration.would_expire(days) if days else 0

        def save() -> None:
            deleted = administrator().set_retention(days, agreed_to=count)
            say_next(t("Saved. Sessions deleted: {count:,}.", count=deleted))

        if days is None:
            then_close(save)
        else:
            consequence = plural(
                "With a period of {days:,} days, {count:,} session is deleted now, for good. Others follow as they reach that age.",
                "With a period of {days:,} days, {count:,} sessions are deleted now, for good. Others follow as they reach that age.",
                count,
                days=days,
            )
            confirm(
                t("Retention"),
                consequence,
                t("Delete for good") if count else t("Set the period"),
                save,
            )

with servers, explained():
    st.markdown(
        t(
            "For practice and suggested replies, clients' words may be sent to these servers on other machines, and to no others."
        )
    )
    for server in allowed_servers():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(md(server))
            st.button(
                t("Remove"),
                key=f"once_{server}",
                on_click=on_click(lambda x=server: allow_server(workspace(), x, is_allowed=False)),
            )
    with st.form("server", clear_on_submit=True, border=False):
        url = st.text_input(t("Address"), placeholder="https://llm.example.org", width=420)
        if st.form_submit_button(t("Allow it")):
            then_close(lambda: allow_server(workspace(), url))
