"""From a figure back to the words: passages, search, and moments that went differently."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from analytics.caseload import Caseload, bits, codes
from analytics.likeness import similarities
from analytics.moments import Moment
from data.store.sessions import as_listing, summary_of
from data.taxonomy import CLIENT, DEEPER, NEGATIVE, Role
from data.transcript import Sentence, Session
from workflows.bundled import bundled_sessions
from workflows.workspace import Workspace

_CANDIDATES = 12


@dataclass(frozen=True)
class Line:
    role: Role
    words: str
    sentence: Sentence


@dataclass(frozen=True)
class Excerpt:
    # None for a bundled sample that is not stored.
    key: str | None
    session: Session
    first: int
    last: int

    @property
    def lines(self) -> list[Line]:
        return lines_of(self.session, range(self.first, self.last + 1))


def lines_of(session: Session, places: Sequence[int]) -> list[Line]:
    sentences = list(islice(session.sentences(), max(places, default=-1) + 1))
    return [
        Line(turn.role, turn.words_of(s), s)
        for turn, s in (sentences[p] for p in places if p < len(sentences))
    ]


def caseload_of(sessions: Sequence[Session]) -> Caseload:
    """For sessions in hand, which need not be stored."""
    return Caseload(
        as_listing([summary_of(session) | {"key": str(n)} for n, session in enumerate(sessions)])
    )


def excerpts_at(workspace: Workspace, caseload: Caseload, places: pd.DataFrame) -> list[Excerpt]:
    """`places` has the columns session, first and last."""
    keys = caseload.sessions.key.to_numpy()[places.session.to_numpy(int)]
    sessions = dict(workspace.read(list(dict.fromkeys(keys))))
    rows = zip(keys, places["first"].tolist(), places["last"].tolist(), strict=True)
    return [
        Excerpt(key, sessions[key], first, last) for key, first, last in rows if key in sessions
    ]


def search(
    workspace: Workspace,
    caseload: Caseload,
    words: str,
    labels: Sequence[str],
    *,
    unsure_only: bool,
) -> Iterator[Excerpt]:
    """Sessions are read one by one as results are taken, and only those that can hold one."""
    fits = np.ones(len(caseload.sentences), bool)
    if labels:
        fits &= np.isin(caseload.sentences["label"], codes(labels))
    if unsure_only:
        fits &= caseload.sentences["is_unsure"]
    if caseload.reviewed_only:
        fits &= caseload.sentences["is_reviewed"]
    holding = workspace.containing(words) if words else set(caseload.sessions.key)
    for number in np.unique(caseload.session_of[fits])[::-1]:
        if (key := caseload.sessions.key[number]) in holding:
            session = workspace.session(key)
            for place, ((turn, s), is_fit) in enumerate(
                zip(session.sentences(), fits[caseload.session_of == number], strict=False)
            ):
                # The words may run on into the next sentence.
                if (
                    is_fit
                    and words.casefold()
                    in turn.text[s.start : s.end + max(len(words) - 1, 0)].casefold()
                ):
                    yield Excerpt(key, session, place, place)


def how_else(
    workspace: Workspace, key: str, session: Session, moment: Moment, count: int = 3
) -> list[Excerpt]:
    """Moments elsewhere that began as this one did, and in which the client then went deeper."""
    here = caseload_of([session]).exchanges
    inside = here[(here["last"] >= moment.first) & (here["first"] <= moment.last)]
    if inside.empty:
        return []
    # The counselor's choice comes after the client's words that open the moment, or that precede it.
    starts_with_client = moment.kind in (
        "repaired",
        "rupture",
        "unmended",
        "pushing_on",
        "missed_insight",
    )
    lead = here.loc[max(inside.index[0] - (not starts_with_client), 0)]
    listing = workspace.listing()
    stored = Caseload(
        listing[
            (listing.key != key)
            & (listing.language == session.language)
            & (~listing.invented | session.invented)
        ]
    )
    found = excerpts_at(workspace, stored, _went_deeper(stored, lead))
    unstored = [
        s
        for s in bundled_sessions("samples")
        if s.language == session.language
        and s.id != session.id
        and s.id not in set(stored.sessions.id)
    ]
    places = _went_deeper(caseload_of(unstored), lead)
    found += [
        Excerpt(None, unstored[n], first, last)
        for n, first, last in places[["session", "first", "last"]].to_numpy().tolist()
    ]
    passages = [Excerpt(key, session, moment.first, moment.last), *found]
    likeness = similarities(
        [
            " ".join(line.words for line in excerpt.lines if line.role == CLIENT)
            for excerpt in passages
        ]
    )[0, 1:]
    same_start = [
        bool(bits([excerpt.lines[0].sentence.label or "client_other"]) & int(lead.behaviors))
        for excerpt in found
    ]
    return [
        found[i]
        for i in np.argsort(-(likeness + 0.2 * np.array(same_start)), kind="stable")[:count]
    ]


def _went_deeper(caseload: Caseload, lead: "pd.Series[int]") -> pd.DataFrame:
    exchanges = caseload.exchanges
    before = exchanges.shift(fill_value=0).astype(int)
    deeper = (
        (exchanges.behaviors & bits(DEEPER) > 0)
        & ~exchanges.negative
        & (exchanges.strategies != bits(["minimal_encouragement"]))
    )
    began_alike = (
        (before.negative == lead.negative)
        & (before.session == exchanges.session)
        & (before["last"] > 0)
    )
    wanted = int(lead.behaviors) & bits(NEGATIVE) or int(lead.behaviors)
    closeness = 2 * (before.behaviors & wanted > 0) + (exchanges.stage == lead.stage)
    ranked = exchanges.assign(first=before.answer, closeness=closeness)[deeper & began_alike]
    return ranked.sort_values(["closeness", "session"], ascending=False).head(_CANDIDATES)
