"""The parts of a counselor's page."""

import re

import pandas as pd
import streamlit as st

from analytics import transitions
from analytics.skills import MEASURED_SKILLS
from components.browser import translated
from components.charts import ask, show_chart, show_table
from components.downloads import save_file
from components.excerpts import show_occasions, show_places
from components.figures.shares import dots
from components.goals import explain_skill, measure_fields, show_goal
from components.messages import explained
from components.session.notes import new_words
from components.sign_in import viewer, workspace
from components.text import percent_range
from data.i18n import t
from data.taxonomy import name_of
from workflows import correcting
from workflows.norms import OUTCOMES, norms_for
from workflows.presenting import goal_wording
from workflows.presenting.document import html_body
from workflows.presenting.term_report import skills_table, term_blocks, term_file
from workflows.term import Term


def skills(term: Term) -> None:
    changed = {name: term.change(name).direction for name in MEASURED_SKILLS}
    clear = [
        f"{t(MEASURED_SKILLS[name].name)} ({t(goal_wording.DIRECTIONS[direction])})"
        for name, direction in changed.items()
        if direction
    ]
    ask(
        t("Which skills have changed?"),
        t(
            "Clearly, from the earlier half to the later: {skills}. Of eight skills, one can do so by chance.",
            skills="; ".join(clear),
        )
        if clear
        else t("No skill has clearly changed."),
    )
    table = skills_table(term)
    show_table(pd.DataFrame(table.rows, columns=list(table.headings)))
    st.caption(goal_wording.skills_caution())
    names = {name: t(skill.name) for name, skill in MEASURED_SKILLS.items()}
    chosen = st.selectbox(
        t("What is a skill for, and where was it used?"),
        names,
        None,
        format_func=names.__getitem__,
        placeholder=t("Choose"),
        width=420,
        key=translated("skill"),
    )
    if chosen:
        explain_skill(chosen)
        course = pd.DataFrame(map(vars, term.course(chosen).values()), list(term.stretches))
        axis = f"% {t(MEASURED_SKILLS[chosen].counted)}"
        drawn = dots(list(course.index), course, "share", axis=axis)
        show_chart(
            "skill_course", drawn, course.reset_index(names="days"), goal_wording.skills_caution()
        )
        show_occasions(term.caseload, term.occasions(chosen), f"skill_{chosen}")


def goals(term: Term) -> None:
    ask(t("What came of the goals?"), None if term.goals else t("None is set yet."))
    if st.button(t("Set a goal")):
        st.dialog(t("Set a goal"), width="medium")(_new_goal)(term.sessions.key.iloc[-1])
    for goal, outcome in reversed(term.goals):
        show_goal(goal, outcome)


def _new_goal(key: str) -> None:
    with explained():
        st.caption(
            t(
                "It is kept with this period's last session. Up to ten sessions until then are its baseline."
            )
        )
        with st.container():
            measured = measure_fields("term")
        own = workspace()
        new_words(
            f"goal_{key}",
            t("Save the goal"),
            lambda text: correcting.add_note(own, key, own.session(key), "goal", text, **measured),
        )


def patterns(term: Term) -> None:
    st.caption(
        t(
            "These describe what followed, with these clients. They are for reflection, and are not a grade."
        )
    )
    questions = {
        "deeper": t("What tends to open clients up?"),
        "negative": t("What tends to meet defence?"),
    }
    for column, (outcome, question) in zip(st.columns(2), questions.items(), strict=True):
        with column:
            _pattern(term, outcome, question)


def _pattern(term: Term, outcome: str, question: str) -> None:
    caseload, behaviors = term.caseload, OUTCOMES[outcome]
    table = transitions.followed_by(caseload, behaviors)
    leaders = transitions.clear_leaders(table).to_dict("records")
    ask(
        question,
        t(
            "Clearly more than the other strategies: {name}, {share}.",
            name=name_of(leaders[0]["strategy"]),
            share=percent_range(leaders[0]),
        )
        if leaders
        else t("No strategy stands clearly apart in these sessions; the counts are below."),
    )
    if table.empty:
        return
    if norms := norms_for(caseload):
        table = table.assign(usual_share=table.strategy.map(norms["followed"][outcome]))
    names = [f"{name_of(x['strategy'])} ({x['count']}/{x['n']})" for x in table.to_dict("records")]
    drawn = dots(
        names,
        table,
        "share",
        reference="usual_share" if norms else None,
        reference_name=t("Usual with this model"),
        ids=list(table.strategy),
    )
    method = t(
        "The share of each strategy's pairs with such a behavior. Lines are 95% intervals over clients. Click a point to read its exchanges."
    )
    if clicked := show_chart(outcome, drawn, table, method, selectable=True):
        places = transitions.exchanges_with(caseload, clicked, behaviors)
        show_places(caseload, places, f"{outcome}_page")


def report(term: Term) -> None:
    viewer().require("read")
    with st.container(horizontal=True, vertical_alignment="center"):
        name = "-".join(
            [
                "term",
                *re.findall(r"\w+", term.counselor or "")[:6],
                str(term.since),
                str(term.until),
            ]
        )
        if st.button(t("Download for Word"), type="primary"):
            save_file(f"{name}.docx", term_file(term, for_word=True))
        if st.button(t("Download as HTML")):
            save_file(f"{name}.html", term_file(term, for_word=False))
        st.caption(t("It is written in the language chosen in the sidebar, and quotes clients."))
    with st.container(border=True):
        st.html(html_body(term_blocks(term)[1:]))
