"""How else it can go: moments elsewhere that began as one here did, and went deeper."""

import numpy as np
import pandas as pd

from analytics.caseload import Caseload, bits, labels_in
from analytics.likeness import similarities
from analytics.moments import Moment
from data.taxonomy import CHALLENGING, CLIENT, DEEPER, NEGATIVE, QUESTIONS
from data.transcript import Session
from workflows.bundled import BUNDLES, bundled_sessions
from workflows.excerpts import Excerpt, excerpts_at
from workflows.workspace import Workspace, bundled_id

_CANDIDATES = 12
# In these the counselor's choice follows the client's words in the moment, not those before it.
_OPENED_BY_THE_CLIENT = (
    "repaired",
    "half_mended",
    "rupture",
    "unmended",
    "pushing_on",
    "missed_insight",
    "open_request",
    "dropped_disclosure",
    "attuned",
)
# An example that makes the move in question again is no alternative.
_IN_QUESTION = {
    "unmended": CHALLENGING,
    "pushing_on": CHALLENGING,
    "early_advice": ["invite_new_actions"],
    "questions": QUESTIONS,
}


def how_else(
    workspace: Workspace, key: str, session: Session, moment: Moment, count: int = 3
) -> list[Excerpt]:
    here = Caseload.of([session]).exchanges
    inside = here[(here["last"] >= moment.first) & (here["first"] <= moment.last)]
    if inside.empty:
        return []
    lead = here.loc[max(inside.index[0] - (moment.kind not in _OPENED_BY_THE_CLIENT), 0)]
    avoided = bits(_IN_QUESTION.get(moment.kind, []))
    listing = workspace.listing()
    stored = Caseload(
        listing[
            (listing.key != key)
            & (listing.language == session.language)
            & (~listing.invented | session.invented)
        ]
    )
    found = excerpts_at(workspace, stored, _went_deeper(stored, lead, avoided))
    known = {bundled_id(name or "") for name in (session.id, *stored.sessions.id)}
    unstored = [
        s
        for name in BUNDLES
        for s in bundled_sessions(name)
        if s.language == session.language and s.id not in known
    ]
    places = _went_deeper(Caseload.of(unstored), lead, avoided)
    found += [
        Excerpt(None, unstored[n], first, last)
        for n, first, last in places[["session", "first", "last"]].to_numpy().tolist()
    ]
    # What is said in a crisis is no model for an ordinary moment.
    found = [x for x in found if not any(line.sentence.flag for line in x.lines)]
    own = Excerpt(key, session, moment.first, moment.last)
    likeness = similarities([_clients_words(excerpt) for excerpt in (own, *found)])[0, 1:]
    merit = [
        0.3 * any(line.sentence.label in labels_in(_reaction_of(lead)) for line in x.lines)
        + 0.5 * (not x.session.invented)
        for x in found
    ]
    return [found[i] for i in np.argsort(-(likeness + merit), kind="stable")[:count]]


def _clients_words(excerpt: Excerpt) -> str:
    return " ".join(line.words for line in excerpt.lines if line.role == CLIENT)


def _reaction_of(lead: "pd.Series[int]") -> int:
    telling = bits([*NEGATIVE, *DEEPER, "reasonable_request"])
    held = int(lead.behaviors)
    return held & bits(NEGATIVE) or held & telling or held


def _went_deeper(caseload: Caseload, lead: "pd.Series[int]", avoided: int) -> pd.DataFrame:
    exchanges = caseload.exchanges
    before = exchanges.astype(int).shift(fill_value=0)
    deeper = (
        (exchanges.behaviors & bits(DEEPER) > 0)
        & ~exchanges.negative
        & (exchanges.strategies != bits(["minimal_encouragement"]))
        & (exchanges.strategies & avoided == 0)
    )
    began_alike = (
        (before.negative == lead.negative)
        & (before.session == exchanges.session)
        & (before["last"] > 0)
    )
    closeness = 2 * (before.behaviors & _reaction_of(lead) > 0) + (exchanges.stage == lead.stage)
    ranked = exchanges.assign(first=before.answer, closeness=closeness)[deeper & began_alike]
    return ranked.sort_values(["closeness", "session"], ascending=False).head(_CANDIDATES)
