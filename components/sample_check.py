"""Check the random sample, and the switch that shows figures corrected by it."""

import pandas as pd
import streamlit as st

from analytics.caseload import Caseload
from analytics.corrected import FEWEST_CHECKED, Checks
from components.charts import ask, show_table
from components.filters import selected_caseload
from components.messages import explained
from components.sign_in import workspace
from components.text import names_of
from data.errors import InputError
from data.i18n import t
from data.taxonomy import labels_of
from data.track import Track
from workflows import correcting
from workflows.presenting.passages import quote_html
from workflows.presenting.study_wording import halving_words

_SENTENCES_OF_CONTEXT = 4


def check_the_sample() -> None:
    checks = Checks(selected_caseload())
    ask(
        t("How often is the model wrong here?"),
        t(
            "Label rounds that are drawn at random. From {least} on, the heatmap, the corpus and the comparison can allow for the model's mistakes. Checked: {count:,} of {total:,}.",
            least=min(FEWEST_CHECKED, len(checks.rounds)),
            count=checks.size,
            total=len(checks.rounds),
        ),
    )
    is_led = st.toggle(
        t("Start from the model's labels. It is faster, but you will tend to agree."),
        key="led_checks",
        persist_state="session",
    )
    for row in checks.to_check().head(1).itertuples():
        _round(
            checks.caseload.sessions.key[row.session],
            checks.caseload.sessions.track[row.session],
            range(row.first, row.last + 1),
            is_led,
        )


def _round(key: str, track: Track, places: range, is_led: bool) -> None:
    session = workspace().session(key)
    sentences, chosen = list(session.sentences()), {}
    with st.form(f"round_{key}_{places.start}_{is_led}"):
        before = range(max(places.start - _SENTENCES_OF_CONTEXT, 0), places.start)
        st.html(
            f'<div style="opacity:.65">{quote_html(session, before, labelled=False, with_question=False)}</div>'
        )
        for place in (x for x in places if not track["is_backchannel"][x]):
            turn, s = sentences[place]
            words, field = st.columns([7, 3], vertical_alignment="center")
            words.html(quote_html(session, [place], labelled=False, with_question=False))
            names, start = names_of(labels_of(turn.role)), s.label if is_led or s.review else None
            chosen[place] = field.selectbox(
                t("Label"), names, list(names).index(start) if start else None, format_func=names.__getitem__,
                placeholder=t("Choose"), label_visibility="collapsed", key=f"check_{key}_{place}_{is_led}",
            )  # fmt: skip
        is_saved = st.form_submit_button(t("Save, and show the next"), type="primary")
    if is_saved:
        with explained():
            if None in chosen.values():
                raise InputError("Give every sentence of the round a label.")
            correcting.review_sentences(
                workspace(), key, session, {n: str(x) for n, x in chosen.items()}
            )
            st.rerun()


def wants_correction(caseload: Caseload) -> bool:
    """Offered only once someone has checked something."""
    return bool(caseload.sentences["is_reviewed"].any()) and st.toggle(
        t("Allow for the model's mistakes"),
        key="corrected",
        persist_state="session",
        help=t("By the random sample that is checked on the Coding page."),
    )


def show_halving(names: list[str], table: pd.DataFrame) -> None:
    rows = table.to_dict("records")
    with st.expander(t("What would halve each interval?")):
        columns = {
            "": names,
            t("Corrected"): [
                f"{x['share']:.1%}"
                + ("" if pd.isna(x["low"]) else f" ({x['low']:.1%}–{x['high']:.1%})")
                for x in rows
            ],
            t("The model alone"): [f"{x['model_share']:.1%}" for x in rows],
            t("To halve it"): list(map(halving_words, rows)),
        }
        show_table(pd.DataFrame(columns))
