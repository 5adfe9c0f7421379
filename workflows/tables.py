"""Every analysis as a tidy table, for other tools."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cache, partial

import numpy as np
import pandas as pd

from analytics import (
    before_challenge,
    distances,
    drift,
    measures,
    pacing,
    reactions,
    trajectories,
    transitions,
    trends,
)
from analytics.caseload import Caseload
from analytics.lasso import PREDICTORS
from analytics.scales import Scale, on_scale, scales_in
from data.errors import TooLittleData
from data.reference import paper
from data.taxonomy import BEHAVIORS, GROUP_OF, LABEL_IDS, ROLES, STAGES
from workflows.importance import lasso_of
from workflows.selection import model_versions
from workflows.spreadsheets import to_csv


def session_table(caseload: Caseload) -> pd.DataFrame:
    details = [
        "id",
        "counselor",
        "client",
        "date",
        "language",
        "score",
        "score_min",
        "score_max",
        "lower_is_better",
        "invented",
    ]
    figures = {name: measures.per_session(caseload, name) for name in measures.MEASURES}
    return caseload.sessions[details].assign(
        person=caseload.people, model=caseload.sessions.models.map(" ".join), **figures
    )


def act_table(caseload: Caseload) -> pd.DataFrame:
    """One act a row, with no text."""
    acts, sessions = caseload.acts, caseload.sessions

    def named(numbers: "pd.Series[int]", names: Sequence[str]) -> pd.Categorical:
        return pd.Categorical.from_codes(numbers.to_numpy(int), pd.Index(names))

    label = pd.Series(named(acts.label, LABEL_IDS))
    details = {
        name: pd.Categorical(sessions[name]).take(acts.session.to_numpy())
        for name in ("id", "counselor", "client")
    }
    return pd.DataFrame(
        details
        | {name: acts[name] for name in ("turn", "floor", "fifth")}
        | {
            "role": named(acts.is_client, ROLES),
            "label": label,
            "group": label.map(GROUP_OF),
            "stage": named(acts.stage, STAGES),
        }
        | {
            "sentences": acts["last"] - acts["first"] + 1,
            "characters": acts.length,
            "unsure": acts.is_unsure,
            "person": pd.Categorical(caseload.people).take(acts.session.to_numpy()),
        }
    )


def analysis_tables(caseload: Caseload, scale: Scale | None) -> Iterator[tuple[str, pd.DataFrame]]:
    """By file name. An analysis that would mean nothing has a `note` in place of its figures."""
    # Left whole, sessions on several scales are refused by each analysis that needs ratings.
    scored, matrix = (
        on_scale(caseload, scale) if scale else caseload,
        transitions.transitions(caseload),
    )
    rated = cache(lambda: reactions.rated_sessions(scored))
    makers: dict[str, Callable[[], pd.DataFrame]] = {
        "sessions": partial(session_table, caseload),
        "acts": partial(act_table, caseload),
        "corpus": partial(measures.corpus_statistics, caseload),
        "labels": partial(measures.label_statistics, caseload),
        "transitions": lambda: matrix,
        "transitions_by_intention": partial(transitions.rolled_up, caseload),
        "transitions_reverse": partial(transitions.reverse_transitions, caseload),
        "after_intention": partial(transitions.after_intention, caseload),
        "strategy_distances": lambda: distances.strategy_distances(
            distances.usable_rows(matrix)
        ).reset_index(),
        "stages": partial(trajectories.stage_table, caseload),
        "label_trajectories": lambda: pd.concat(
            trajectories.trajectory(caseload, label) for label in LABEL_IDS
        ),
        "helping_stages": partial(pacing.time_per_stage, caseload),
        "premature_advice": lambda: pd.DataFrame([pacing.premature_advice_rate(caseload)]),
        "correlation": lambda: _correlations(rated()),
        "score_by_band": lambda: reactions.score_by_band(rated()),
        "score_by_behavior": lambda: reactions.score_where(rated()),
        "lasso": lambda: lasso_of(rated()).table,
        "lasso_path": lambda: lasso_of(rated()).path.reset_index(),
        "lasso_fit": lambda: pd.DataFrame([asdict(lasso_of(rated()))]).drop(
            columns=["table", "path"]
        ),
        "before_challenge": lambda: before_challenge.before_challenge(
            before_challenge.challenges(caseload)
        ),
        "client_ratings": lambda: drift.client_series(scored).drop(columns="key"),
        "client_trends": partial(drift.client_trends, scored),
        "counselor_trends": partial(_counselor_trends, caseload, scored),
    }
    # Programs rely on these files' columns being there.
    blanks = {
        "lasso": pd.DataFrame(
            {"behavior": PREDICTORS, "coefficient": np.nan, "selection_frequency": np.nan}
        ),
        "correlation": pd.DataFrame(
            [{"measure": "negative_share", "r": np.nan, "p": np.nan, "n": np.nan}]
        ),
    }
    for name, make in makers.items():
        try:
            yield name, make()
        except TooLittleData as reason:
            yield name, blanks.get(name, pd.DataFrame(index=[0])).assign(note=str(reason))


def analysis_files(
    caseload: Caseload, scale: Scale | None, tell: Callable[[str], object] = str
) -> Iterator[tuple[str, bytes]]:
    """`tell` is given the reason for each file that has no figures."""
    for name, table in analysis_tables(caseload, scale):
        if "note" in table and table.note.notna().all():
            tell(f"{name}.csv: {table.note.iloc[0]}")
        yield f"{name}.csv", to_csv(table)
    yield "methods.txt", f"{methods_paragraph(caseload)}\n".encode()


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)
    return buffer.getvalue()


def methods_paragraph(caseload: Caseload) -> str:
    sentences = caseload.sentences
    versions = ", ".join(model_versions(caseload)) or "none: the labels came with the files"
    return (
        f"{len(caseload):,} {'invented ' if caseload.sessions.invented.any() else ''}session{'s' * (len(caseload) != 1)} ({len(sentences):,} sentences) {'was' if len(caseload) == 1 else 'were'} labelled in "
        f"CounselScope with the scheme of {paper.CITATION} The labels come from a fine-tuned RoBERTa encoder "
        f"(model version: {versions}), and {sentences['is_reviewed'].sum():,} of them were given, confirmed or corrected by a reviewer"
        f"{'; only those were counted' if caseload.reviewed_only else ''}. The unit is the act, a run of one speaker's sentences "
        "with one label. Every distinct strategy of a counselor's floor was paired with every distinct "
        "behavior of the client's next floor. The 95% intervals of shares, means and correlations come from a bootstrap "
        f"over clients (n = {caseload.client_count:,}), and allow for sampling but not for labelling errors. The lasso's penalty "
        "was chosen by cross-validation grouped by client, and its R² measured in an outer loop. "
        "Multiple tests were corrected by the method of Benjamini and Hochberg. The associations are not evidence of cause."
    )


def _correlations(rated: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for name in ("negative_share", *BEHAVIORS):
        try:
            rows.append({"measure": name} | asdict(reactions.correlation(rated, name)))
        except TooLittleData as reason:
            rows.append(
                {"measure": name, "r": np.nan, "p": np.nan, "n": len(rated), "note": str(reason)}
            )
    return pd.DataFrame(rows)


def _counselor_trends(caseload: Caseload, scored: Caseload) -> pd.DataFrame:
    rows = []
    for counselor in sorted(caseload.sessions.counselor.dropna().unique()):
        own, rated = (
            whole.where(whole.sessions.counselor == counselor) for whole in (caseload, scored)
        )
        series = (
            {"score": trends.dated_series(rated, rated.sessions.score.to_numpy())}
            if len(scales_in(rated)) == 1
            else {}
        )
        series |= {
            name: trends.dated_series(own, measures.per_session(own, name))
            for name in measures.STRATEGY_MIX
        }
        for name, values in series.items():
            changes = " ".join(
                f"{day:%Y-%m-%d}" for day in trends.control_chart(values).query("is_change").date
            )
            try:
                found = asdict(trends.trend(values)) | {"change_points": changes}
            except TooLittleData as reason:
                found = {"note": str(reason)}
            rows.append({"counselor": counselor, "measure": name} | found)
    return (
        pd.DataFrame(rows) if rows else pd.DataFrame({"note": ["No session names its counselor."]})
    )
