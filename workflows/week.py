"""What needs a supervisor, from the listing alone: open risks, falling ratings, unread sessions."""

from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from analytics import drift
from analytics.caseload import Caseload
from analytics.moments import TITLES
from analytics.scales import on_scale, scales_in
from data.i18n import plural, t
from data.moments import CONCERN, SIDE_OF
from data.places import turn_name
from data.standing import Standing
from data.taxonomy import DEEPER, NEGATIVE, RISKS


def in_order(sessions: pd.DataFrame) -> pd.DataFrame:
    """Oldest first. `when` is its date or, without one, the day on which it was added."""
    when = sessions.date.fillna(sessions.added_at.dt.floor("D"))
    return sessions.assign(when=when).sort_values(["when", "added_at"])


def open_risks(sessions: pd.DataFrame) -> pd.DataFrame:
    """A row for each danger: the sure ones first, the gravest among those, and then the newest."""
    sessions = in_order(sessions.loc[[bool(x.risks) for x in sessions.standing]]).iloc[::-1]
    found = sorted(
        ((row, x) for row, own in enumerate(sessions.standing) for x in own.risks if x.is_open),
        key=lambda entry: (not entry[1].is_sure, RISKS.index(entry[1].kind)),
    )
    rows = sessions.iloc[[row for row, _ in found]]
    return rows.assign(risk=pd.Series([risk for _, risk in found], rows.index, object))


def falling_ratings(sessions: pd.DataFrame) -> pd.DataFrame:
    """A row for each client's latest rated session, if that rating is reliably worse than an
    `earlier` one (the one before it, or else the first) and no reviewer has seen it."""
    caseload, found = Caseload(sessions), []
    for scale in scales_in(caseload):
        ratings = drift.dated_ratings(on_scale(caseload, scale))
        noise = drift.reliable_change(ratings, scale)[0]
        since_first = ratings.score - ratings.groupby("client").score.transform("first")
        change = ratings.change.where(ratings.change * scale.direction < -noise, since_first)
        latest = ratings.assign(
            earlier=ratings.score - change, fall=-change * scale.direction / noise
        )
        found.append(latest.drop_duplicates("client", keep="last").query("fall > 1"))
    if not found:
        return sessions.iloc[:0]
    rows = sessions.merge(pd.concat(found)[["key", "earlier", "fall"]], on="key")
    return rows.loc[[not x.is_rating_seen for x in rows.standing]].sort_values(
        "fall", ascending=False
    )


def unreviewed(sessions: pd.DataFrame) -> pd.DataFrame:
    """Newest first."""
    return in_order(sessions.loc[[not x.is_reviewed for x in sessions.standing]]).iloc[::-1]


def reasons_to_open(
    sessions: pd.DataFrame, fallen: Collection[str], *, is_reading_first: bool = False
) -> list[str]:
    """A line for each session. `fallen` are the keys of those whose rating fell."""
    caseload = Caseload(sessions)
    counts = zip(caseload.count(DEEPER), caseload.count(NEGATIVE), strict=True)
    lines = []
    for row, (deeper, negative) in zip(sessions.itertuples(), counts, strict=True):
        if is_reading_first and not row.standing.is_revealed:
            found = t("Write your own reading first.")
        else:
            found = _suggested(row.standing) or t(
                "No moment is suggested. Times that the client went deeper: {deeper}. Negative reactions: {negative}.",
                deeper=deeper,
                negative=negative,
            )
        lines.append(" ".join([*_facts(row, row.key in fallen), found]))
    return lines


def _facts(row: Any, has_fallen: bool) -> Iterator[str]:
    standing: Standing = row.standing
    if any(x.is_open for x in standing.risks):
        yield t("It has an open risk cue.")
    elif standing.has_dismissed_cue:
        yield t("A risk cue was dismissed.")
    if pd.notna(row.score):
        rating = f"{row.score:g}" + ("" if pd.isna(row.score_max) else f"/{row.score_max:g}")
        yield (
            t("The rating fell to {rating}.", rating=rating)
            if has_fallen
            else t("Rated {rating}.", rating=rating)
        )
    if standing.pins:
        yield plural("{count} passage is pinned.", "{count} passages are pinned.", standing.pins)


def _suggested(standing: Standing) -> str:
    # A concern before a strength.
    for kind, turn in sorted(standing.moments or (), key=lambda x: SIDE_OF[x[0]] != CONCERN)[:1]:
        more = len(standing.moments or ()) - 1
        first = t(
            "Suggested: {moment} ({place}).", moment=t(TITLES[kind]), place=turn_name(turn, None)
        )
        return f"{first} {t('And {count} more.', count=more)}" if more else first
    return ""
