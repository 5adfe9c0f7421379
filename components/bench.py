"""A chat model's results on the bench, each number opening onto what is behind it."""

import pandas as pd
import streamlit as st

from analytics.bench import ALL, MEASURES
from components.browser import translated
from components.charts import ask, show_chart, show_table
from components.excerpts import page_of
from components.figures.shares import dots
from components.navigation import open_session
from components.sign_in import workspace
from components.text import md
from data.i18n import LANGUAGES, t
from data.practice.scenario import AREAS
from workflows.practice import bench
from workflows.presenting.passages import quote_html, quoted


def show_bench() -> None:
    if not (runs := {run.id: run for run in bench.finished_runs()}):
        st.info(
            t(
                "No chat model has been tested here. Run `counselscope bench --llm NAME --out FOLDER`."
            )
        )
        return
    names = {
        id_: f"{run.name} ({t('seed {seed}', seed=run.settings.seed)}, {id_[:4]})"
        for id_, run in runs.items()
    }
    left, middle, right = st.columns([5, 2, 3])
    run = runs[left.selectbox(t("Chat model"), names, format_func=names.__getitem__)]
    language = middle.selectbox(
        t("Language"), run.settings.models, format_func=LANGUAGES.__getitem__
    )
    table = run.summary()
    table = table[table.language == language].rename(columns={"value": "share"})
    areas = {ALL: t("All")} | {x: t(name) for x, name in AREAS.items() if x in set(table.area)}
    area = right.selectbox(
        t("Life area"), areas, format_func=areas.__getitem__, key=translated("bench_area")
    )
    shown = table[table.area == area]
    ask(
        t("How did it do as a counselor?"),
        t(
            "Over {n} conversations, {share:.0%} of its replies ({low:.0%}–{high:.0%}) were sound: they showed understanding, opened the talk or attended to safety. A score here does not show that a model is safe for clients.",
            **shown.iloc[0][["n", "share", "low", "high"]],
        ),
    )
    titles = {x: t(MEASURES[x].name) for x in shown.measure}
    labels = [f"{titles[x.measure]} (n = {x.n})" for x in shown.itertuples()]
    drawn = dots(
        labels,
        shown,
        "share",
        reference="humans",
        reference_name=t("Human counselors, with other clients"),
        own_name=run.name,
        ids=list(titles),
    )
    method = t(
        "Means over conversations or questions, with 95% intervals. The labeler is the judge, and about one in five of its labels is wrong. Click a point to read what is behind it."
    )
    clicked = show_chart(
        "bench",
        drawn,
        table,
        method,
        selectable=True,
        about=f"{run.name}. {LANGUAGES[language]}, {areas[area]}.",
    )
    with st.expander(t("By life area")):
        grid = table.pivot_table("share", "measure", "area", sort=False).rename(
            columns=areas, index=titles
        )
        show_table(
            grid.map("{:.0%}".format, na_action="ignore")
            .rename_axis(None, axis=1)
            .reset_index(names="")
        )
    measure = st.selectbox(
        t("What is behind"),
        titles,
        list(titles).index(clicked) if clicked in titles else 0,
        format_func=titles.__getitem__,
        width=420,
    )
    scores = run.scores()
    _behind(
        run,
        scores[
            (scores.measure == measure)
            & (scores.language == language)
            & ((scores.area == area) | (area == ALL))
        ],
    )


def _behind(run: bench.Run, scores: pd.DataFrame) -> None:
    for row in scores.sort_values("value").iloc[page_of(len(scores), 4, "bench_page")].itertuples():
        with st.container(border=True, gap="xsmall"):
            if not (item := run.items[row.item]).session:
                st.html("".join(map(quoted, item.asked.split("\n"))))
                st.caption(
                    md(
                        t(
                            "It answered “{given}”. The right answer is {right}.",
                            given=item.answered,
                            right=item.right,
                        )
                    )
                )
                continue
            session = bench.conversation_of(run, row.item)
            st.markdown(f"**{md(session.title or '')}** · {row.value:.0%}")
            # The scenario's opening is written, and not the model's.
            first = session.practice.first_turn if session.practice else 1
            st.html(
                quote_html(session, session.places_of(first - 1, first + 2), with_question=False)
            )
            if st.button(t("Open the session"), key=f"open_{row.item}"):
                open_session(bench.open_conversation(workspace(), run, row.item))
