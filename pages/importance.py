"""Which behaviors go with the client's rating."""

import pandas as pd
import streamlit as st

from analytics import lasso, measures, reactions, trajectories
from analytics.outcomes import outcome_of, with_outcomes_of
from components import paper_ratings
from components.charts import ask, describe_selection, show_chart, show_method, show_table
from components.excerpts import show_places
from components.figures.ratings import lasso_path
from components.figures.shares import label_bars
from components.filters import one_session, rated_on_one_scale, selected_caseload
from components.messages import explained
from components.next_session import show_next_session
from data.i18n import t
from data.instruments import SCORE, measure_title
from data.reference.paper import LASSO_ENTRY
from data.taxonomy import name_of
from workflows.importance import lasso_of, reference_fit

st.title(t("Behavior importance"), anchor=False)
caseload = selected_caseload()
scored, scale = rated_on_one_scale(caseload)
rated = reactions.rated_sessions(scored)
behaviors, negative, following = st.tabs(
    [t("All behaviors"), t("Negative reactions"), t("The next session")],
    key="importance_tab",
    on_change="rerun",
)
if following.open:
    with following, explained():
        # A session with no outcome of its own still comes before one that has.
        show_next_session(with_outcomes_of(caseload, scored))
    st.stop()
if negative.open:
    with negative:
        paper_ratings.show_correlation(scored, rated)
        paper_ratings.show_mean_ratings(rated, scale)
    st.stop()

method = t(
    "A lasso of the rating on each behavior's standardised share of the client's acts. Its penalty is chosen by "
    "cross-validation grouped by client, and R² is measured on clients that neither step saw. A behavior is kept in "
    "some of 100 bootstrap resamples of the clients: the more, the steadier. Click a bar to read that behavior."
)


def show_coefficients(key: str, fit: lasso.LassoFit, about: str | None = None) -> None:
    table = fit.table.sort_values("coefficient", ascending=False)
    kept = [t("kept in {share:.0%}", share=share) for share in table.selection_frequency]
    drawn = label_bars(
        list(table.behavior),
        list(table.coefficient),
        kept,
        t("Rating points for one standard deviation"),
    )
    if clicked := show_chart(key, drawn, table, method, selectable=True, about=about):
        show_places(caseload, trajectories.places_of(caseload, clicked[0]), f"{key}_page")


with behaviors:
    ask(
        t("Which behaviors go with the client's rating?")
        if outcome_of(scored) == SCORE
        else t("Which behaviors go with {name}?", name=measure_title(outcome_of(scored)))
    )
    own = None
    with explained():
        own = lasso_of(rated)
    if own:
        verdict = (
            t("The behaviors predict the rating better than its mean alone does.")
            if own.beats_mean
            else t(
                "The behaviors predict the rating no better than its mean alone, so do not read the bars as findings."
            )
            if own.r2 <= 0
            else t(
                "The behaviors do not clearly predict the rating better than its mean alone, so read the bars as hints only."
            )
        )
        st.markdown(
            f"{verdict} {t('Cross-validated R² = {r2:.2f}, over {sessions:,} sessions of {clients:,} clients. Association is not cause.', r2=own.r2, sessions=own.sessions, clients=own.clients)}"
        )
        st.caption(
            t(
                "With this many sessions, a behavior has to correlate with the rating at about {r:.2f} to be found four times in five. Weaker links are often missed; the paper's was 0.21.",
                r=lasso.detectable_correlation(rated),
            )
        )
        describe_selection(
            t(
                "Rated sessions: {count:,}. Cross-validated R² = {r2:.2f}.",
                count=own.sessions,
                r2=own.r2,
            )
        )
        show_coefficients("lasso", own)
        ask(t("In what order do they enter?"))
        show_chart(
            "lasso_path",
            lasso_path(own.path, own.penalty),
            own.path.reset_index(),
            t("Each coefficient as the penalty falls. Those that leave zero first matter most."),
        )

    ask(t("How does one session compare?"))
    session, fit = one_session(caseload), own or reference_fit()
    parts = lasso.contributions(
        fit.table, [measures.per_session(session, behavior)[0] for behavior in lasso.PREDICTORS]
    )
    parts = parts.assign(
        paper_entry=parts.behavior.map(LASSO_ENTRY), own_entry=fit.table.entry_order
    ).sort_values("paper_entry", kind="stable")
    left, right = st.columns(2)
    with left:
        columns = {
            t("Behavior"): parts.behavior.map(name_of),
            t("The paper's order of entry"): parts.paper_entry.map(
                "{:.0f}".format, na_action="ignore"
            ),
            **(
                {t("Yours"): parts.own_entry.map("{:.0f}".format, na_action="ignore")}
                if own
                else {}
            ),
            t("This session"): [
                f"{measures.formatted(b, share)} ({session.count([b])[0]})"
                for b, share in zip(parts.behavior, parts["share"], strict=True)
            ],
            t("The paper's share"): [f"{measures.paper_norm(b):.1%}" for b in parts.behavior],
        }
        show_table(pd.DataFrame(columns))
        show_method(
            "session_shares",
            parts,
            t(
                "The order is the paper's Table 11. It publishes no coefficients; its strongest were extending (up) and defending (down)."
            ),
        )
    with right:
        st.caption(
            t("What each behavior adds to an estimate for this session, by your fit.")
            if own
            else t(
                "What each behavior adds to an estimate for this session, by the reference fit below (0 to 100)."
            )
        )
        st.caption(
            t(
                "A bar comes from differing from the average, so a behavior that is absent has one too."
            )
        )
        drawn = label_bars(
            list(parts.behavior),
            list(parts.contribution),
            [f"{x:+.1f}" for x in parts.contribution + 0],
            t("Points of an estimate, not of a rating"),
        )
        if clicked := show_chart(
            "contributions",
            drawn,
            parts,
            t("The coefficient times how far this session's share lies from the mean."),
            selectable=True,
        ):
            show_places(session, trajectories.places_of(session, clicked[0]), "contribution_page")
    if not own:
        about = t(
            "This reference fit is not from your sessions: the shipped model labelled {sessions:,} role-played KokoroChat sessions, rated from 0 to 100. "
            "It explains a modest part of those ratings (cross-validated R² = {r2:.2f}). Association is not cause.",
            sessions=fit.sessions,
            r2=fit.r2,
        )
        ask(t("What went with the rating in a public data set?"), about)
        show_coefficients("reference_fit", fit, about)
