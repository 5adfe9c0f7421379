"""How else it can go: moments elsewhere that began as one here did, and went deeper."""

from itertools import takewhile

import pandas as pd

from analytics.caseload import Caseload, bits
from analytics.moments import Moment
from data.floors import Line
from data.language import language_of
from data.taxonomy import CHALLENGING, CLIENT, DEEPER, NEGATIVE, QUESTIONS
from data.transcript import Session
from workflows.bundled import bundled_sessions
from workflows.excerpts import Excerpt, excerpts_at
from workflows.labelling import active_labeler
from workflows.workspace import Workspace, bundled_id

# The cosine from which about seven matches in ten are usable: see `benchmarks.alternatives`.
BARS = {"en": 0.45, "zh": 0.55}
_MOST_STORED, _OPENING_SENTENCES = 30, 4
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
    "concern",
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
    """The closest first, and none that is below the bar."""
    bar = BARS.get(language_of(session), max(BARS.values()))
    return [x for x, likeness in ranked(workspace, key, session, moment)[:count] if likeness >= bar]


def ranked(
    workspace: Workspace, key: str, session: Session, moment: Moment
) -> list[tuple[Excerpt, float]]:
    """By how near in meaning the client's opening words are."""
    if (lead := _lead(session, moment)) is None:
        return []
    avoided = bits(_IN_QUESTION.get(moment.kind, []))
    listing = workspace.listing()
    stored = Caseload(
        listing[
            (listing.key != key)
            & (listing.language == session.language)
            & (~listing.invented | session.invented)
            & pd.Series([x.practice is None for x in listing.standing], listing.index, bool)
        ]
    )
    found = excerpts_at(workspace, stored, _went_deeper(stored, lead, avoided).head(_MOST_STORED))
    known = {bundled_id(name or "") for name in (session.id, *stored.sessions.id)}
    scenes = [
        s
        for s in bundled_sessions("scenes")
        if s.language == session.language and s.id not in known
    ]
    places = _went_deeper(Caseload.of(scenes), lead, avoided)
    found += [
        Excerpt(None, scenes[n], first, last)
        for n, first, last in places[["session", "first", "last"]].to_numpy().tolist()
    ]
    # What is said in a crisis is no model for an ordinary moment.
    found = [x for x in found if not any(line.sentence.flag for line in x.lines)]
    own = Excerpt(key, session, int(lead.answer), int(lead["last"]))
    meanings = active_labeler().meanings(language_of(session), list(map(opening_of, (own, *found))))
    if meanings is None:
        return []
    return sorted(
        zip(found, (meanings[1:] @ meanings[0]).tolist(), strict=True), key=lambda x: -x[1]
    )


def opening_of(excerpt: Excerpt) -> list[Line]:
    lines = takewhile(lambda line: line.role == CLIENT, excerpt.lines)
    return [(line.role, line.words) for line in lines][-_OPENING_SENTENCES:]


def _lead(session: Session, moment: Moment) -> "pd.Series[int] | None":
    """The exchange that ends in the client's words to which the counselor could answer otherwise."""
    here = Caseload.of([session]).exchanges
    inside = here[(here["last"] >= moment.first) & (here["first"] <= moment.last)]
    if inside.empty:
        return None
    if moment.kind not in _OPENED_BY_THE_CLIENT:
        return here.loc[max(inside.index[0] - 1, 0)]
    return inside.loc[inside.negative.idxmax()]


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
    found = exchanges.assign(first=before.answer, closeness=closeness)[deeper & began_alike]
    return found.sort_values(["closeness", "session"], ascending=False)
