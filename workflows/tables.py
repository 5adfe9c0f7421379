"""Every analysis as a tidy table, for other tools."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache, partial

import numpy as np
import pandas as pd

from analytics import (
    before_challenge,
    distances,
    drift,
    measures,
    next_session,
    pacing,
    reactions,
    sequences,
    trajectories,
    transitions,
    trends,
)
from analytics.caseload import Caseload
from analytics.corrected import Checks
from analytics.lasso import PREDICTORS, detectable_correlation
from analytics.outcomes import groups_by
from analytics.scales import Scale, on_scale, scales_in
from data.errors import TooLittleData
from data.own_scheme import OwnScheme
from data.taxonomy import BEHAVIORS, GROUP_OF, LABEL_IDS, ROLES, STAGES
from workflows.data_dictionary import BY_GROUP, data_dictionary
from workflows.importance import lasso_of
from workflows.methods import methods_paragraph as methods_paragraph
from workflows.selection import Selection
from workflows.spreadsheets import to_csv
from workflows.study_tables import (
    Makers,
    comparisons,
    own_code_tables,
    study_columns,
    variable_column,
)


@dataclass(frozen=True)
class Extras:
    # Only for the methods paragraph.
    selection: Selection | None = None
    # A variable: each table is then made for each of its values too.
    by: str | None = None
    schemes: tuple[OwnScheme, ...] = ()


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
    return (
        caseload.sessions[details]
        .assign(person=caseload.people, model=caseload.sessions.models.map(" ".join), **figures)
        .join(study_columns(caseload.sessions))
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


def analysis_tables(
    caseload: Caseload, scale: Scale | None, extras: Extras | None = None
) -> Iterator[tuple[str, pd.DataFrame]]:
    """By file name. An analysis that would mean nothing has a `note` in place of its figures."""
    extras, columns = extras or Extras(), {}
    makers = _makers(caseload, scale, extras)
    if extras.by:
        groups = {
            level: _makers(x, scale, extras) for level, x in groups_by(caseload, extras.by).items()
        }
        makers |= {
            f"{name}{BY_GROUP}": partial(_by_group, groups, name, variable_column(extras.by))
            for name in makers
            if name not in ("sessions", "acts", "own_codes", "client_ratings", "client_trends")
        } | comparisons(caseload, extras.by)
    for name, make in makers.items():
        table = _made(name, make)
        columns[name] = list(table.columns)
        yield name, table
    yield "data_dictionary", data_dictionary(columns, caseload)


def _by_group(groups: dict[str, Makers], name: str, column: str) -> pd.DataFrame:
    tables = {level: _made(name, own[name]) for level, own in groups.items() if name in own}
    return pd.concat(tables, names=[column]).reset_index(0).reset_index(drop=True)


def _makers(caseload: Caseload, scale: Scale | None, extras: Extras) -> Makers:
    # Left whole, sessions on several scales are refused by each analysis that needs ratings.
    scored, matrix = (
        on_scale(caseload, scale) if scale else caseload,
        transitions.transitions(caseload),
    )
    rated = cache(lambda: reactions.rated_sessions(scored))
    checks = cache(lambda: Checks(caseload))
    makers: Makers = {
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
        "lasso_fit": lambda: (
            pd.DataFrame([asdict(lasso_of(rated()))])
            .drop(columns=["table", "path"])
            .assign(detectable_r=detectable_correlation(rated()))
        ),
        "before_challenge": lambda: before_challenge.before_challenge(
            before_challenge.challenges(caseload)
        ),
        "client_ratings": lambda: with_ids(drift.client_series(scored), caseload.sessions),
        "client_trends": partial(drift.client_trends, scored),
        "counselor_trends": partial(_counselor_trends, caseload, scored),
        "sequences": lambda: sequences.all_lags(sequences.coded(caseload)),
        "next_session": lambda: pd.concat(
            _made("", partial(next_session.next_session_effects, scored, x)).assign(predictor=x)
            for x in next_session.PREDICTORS
        ),
        "corrected_shares": lambda: checks().shares(),
        "corrected_transitions": lambda: checks().transitions(),
    }
    return makers | own_code_tables(caseload, extras.schemes)


def with_ids(table: pd.DataFrame, sessions: pd.DataFrame) -> pd.DataFrame:
    """In place of its `key` column, which means nothing outside this database."""
    ids = table.key.map(dict(zip(sessions.key, sessions.id, strict=True)))
    return table.drop(columns="key").assign(id=ids)


def _made(name: str, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    # Programs rely on these files' columns being there.
    blanks = {
        "lasso": pd.DataFrame(
            {"behavior": PREDICTORS, "coefficient": np.nan, "selection_frequency": np.nan}
        ),
        "correlation": pd.DataFrame(
            [{"measure": "negative_share", "r": np.nan, "p": np.nan, "n": np.nan}]
        ),
    }
    try:
        return make().reset_index(drop=True)
    except TooLittleData as reason:
        return blanks.get(name, pd.DataFrame(index=[0])).assign(note=str(reason))


def analysis_files(
    caseload: Caseload,
    scale: Scale | None,
    tell: Callable[[str], object] = str,
    extras: Extras | None = None,
) -> Iterator[tuple[str, bytes]]:
    """`tell` is given the reason for each file that has no figures."""
    for name, table in analysis_tables(caseload, scale, extras):
        if "note" in table and table.note.notna().all():
            tell(f"{name}.csv: {table.note.iloc[0]}")
        yield f"{name}.csv", to_csv(table)
    yield "methods.txt", f"{methods_paragraph(caseload, (extras or Extras()).selection)}\n".encode()


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)
    return buffer.getvalue()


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
