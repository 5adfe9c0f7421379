"""Sentences that the Session page and the report share."""

from html import escape
from typing import Any

import pandas as pd

from analytics import measures, symptoms
from analytics.agenda import Item
from analytics.moments import Moment
from analytics.pacing import MOVES
from analytics.safety import Cue, Danger, Step
from data.i18n import plural, t, translatable
from data.moments import SIDES
from data.places import turn_name
from data.ratings import doubt_about
from data.taxonomy import meaning_of, name_of
from data.transcript import NOTE_NAMES, Note, Session
from workflows.excerpts import quotation
from workflows.presenting import risk_wording
from workflows.presenting.goal_wording import goal_measure
from workflows.presenting.passages import passage, quote_html, signed
from workflows.selection import cautions
from workflows.supervision import Supervision

_SOURCES = {
    "model": translatable("raised by the model"),
    "phrases": translatable("raised by the phrase list"),
    "both": translatable("raised by the model and the phrase list"),
    None: translatable("marked by a person or in the file"),
}
_FLAG_STATES = {
    "open": translatable("not yet reviewed"),
    "acknowledged": translatable("acknowledged"),
    "dismissed": translatable("dismissed"),
}


def turn_count(count: int) -> str:
    return plural("{count:,} turn", "{count:,} turns", count)


def details_line(session: Session) -> str:
    rating = None
    if session.score is not None:
        rating = t("Client's rating: {score:g}", score=session.score) + (
            "" if session.score_max is None else f" / {session.score_max:g}"
        )
    counts = turn_count(len(session.turns))
    return " · ".join(
        filter(
            None,
            (
                session.counselor,
                session.client,
                str(session.date or ""),
                rating,
                counts,
                *session.tags,
            ),
        )
    )


def session_cautions(supervision: Supervision) -> list[str]:
    unscanned = t(
        "The model has not looked for risk cues in all of this session. Relabel on the Model page to add its findings."
    )
    session = supervision.session
    doubt = doubt_about(session.score, session.score_min, session.score_max)
    heard = session.heard_with and t(
        "A model transcribed this from a recording. Words and speakers can be wrong, even where they are not marked."
    )
    return [
        *cautions(supervision.caseload),
        *filter(None, [doubt, heard, None if supervision.was_scanned else unscanned]),
    ]


def no_cues() -> str:
    return t("No risk cue was detected. This is not a risk assessment: cues can be missed.")


def cue_status(cue: Cue) -> str:
    sentence = cue.sentence
    decided = next(
        (m for m in reversed(sentence.marks) if m.kind == "flag" and sentence.flag != "open"), None
    )
    state = t(_FLAG_STATES.get(sentence.flag or "", _FLAG_STATES["open"])) + (
        f" ({signed(decided.by, decided.at)})" if decided else ""
    )
    return f"{t(_SOURCES.get(sentence.risk_source, _SOURCES[None]))} · {state}"


def cue_html(session: Session, cue: Cue) -> str:
    """Its words, the question that drew them, and what the counselor said next."""
    parts = [*([] if cue.is_sure else [t("unsure")]), cue_status(cue)]
    heading = f'<p class="said"><strong>⚑ {", ".join(map(name_of, cue.kinds))}</strong> · {escape(" · ".join(parts))}</p>'
    silence = f'<p class="said">{t("The counselor said nothing after this.")}</p>' * (not cue.reply)
    places = [*range(cue.place, cue.places[-1] + 1), *cue.reply]
    return heading + quote_html(session, places, labelled=False) + silence


def step_html(session: Session, danger: Danger, step: Step) -> str:
    status = escape(risk_wording.step_status(session, danger, step))
    words = "" if step.place is None else quote_html(session, [step.place], labelled=False)
    return f'<p class="said"><strong title="{escape(meaning_of(step.name))}">{name_of(step.name)}</strong> · {status}</p>{words}'


def carried_risk(row: Any) -> str:
    """For a row of `Supervision.carried_risks`."""
    return t(
        "Still open from this client's session of {day}: {kind}.",
        day=f"{row.when:%Y-%m-%d}",
        kind=risk_wording.risk_name(row.risk),
    )


def review_status(session: Session) -> str:
    review = session.meeting.review
    return (
        t("Reviewed by {who}", who=signed(review.by, review.at))
        if review
        else t("Not yet reviewed")
    )


def note_html(note: Note) -> str:
    if note.kind == "action":
        lead = risk_wording.action_lead(note)
    else:
        parts = (t(NOTE_NAMES[note.kind]), goal_measure(note), signed(note.by, note.at))
        lead = " · ".join(filter(None, parts)) + " ✓" * note.done
    edited = f" ({t('edited')})" * bool(note.edited_at)
    return f'<p class="comment"><small>{escape(lead)}{edited}</small><br>{escape(note.text)}</p>'


def item_html(session: Session, number: int, item: Item, *, whole: bool = False) -> str:
    """A passage of the agenda: why it is there, and its words."""
    moment, pin = item.moment, item.decision
    pinned = pin and t("Pinned by {who}", who=signed(pin.by, pin.at))
    why = f"{t('{sentence}.', sentence=pinned)} {moment.why}" if pinned else moment_reason(moment)
    lines = quotation(session, range(moment.first, moment.last + 1))
    heading = moment_heading(session, number, moment)
    return (
        f'<strong>{heading}</strong><p class="why">{escape(why)}</p>{passage(lines, whole=whole)}'
    )


def moment_heading(session: Session, number: int, moment: Moment) -> str:
    kind = t("strength") if moment.is_strength else t("to discuss")
    turn = session.locate(moment.first)[0]
    named = f" · {kind}" * (moment.kind not in SIDES)
    return f"{number}. {moment.title}{named} · {turn_name(turn, session.turns[turn].time)}"


def moment_reason(moment: Moment) -> str:
    if moment.chance is not None:
        doubt = t(
            "An independent review also raised about {count} in 10 passages like this.",
            count=min(round(moment.chance * 10), 9),
        )
    else:
        doubt = t("This rests on a label that the model is unsure of.") * moment.is_unsure
    return f"{moment.why} {doubt}".strip()


def moments_caution(session: Session) -> str:
    if session.moments is None:
        return t(
            "These were picked by rules, which are often wrong. Relabel on the Model page for better ones."
        )
    return t(
        "Unless pinned, these are a model's suggestions. It misses many moments, and may misname the ones that it finds."
    )


def figure_context(row: Any) -> str:
    """For a row of `Supervision.headlines`: its n, the usual range and the counselor's own."""
    counts = (
        []
        if row.measure == measures.TALK
        else [f"{row.part}{'/' if measures.measure(row.measure).is_share else ' : '}{row.whole}"]
    )
    usual = row.usual if isinstance(row.usual, list) else []
    others = {t("usual"): usual, t("earlier"): [row.earlier] * pd.notna(row.earlier)}
    return " · ".join(
        counts
        + [
            f"{name} {'–'.join(measures.formatted(row.measure, x) for x in values)}"
            for name, values in others.items()
            if values
        ]
    ) or t("of all characters")


def figures_key() -> str:
    return t(
        "In the figures, neighbouring sentences with one label count once. “Usual” is the range that this model finds in "
        "four of five typed practice sessions (KokoroChat), not a target; “earlier” is this counselor's own."
    )


def move_name(move: Any) -> str:
    stages = f"{name_of(move.old)} → {name_of(move.new)}: " if isinstance(move.old, str) else ""
    return f"{t('Turn {number}', number=move.turn + 1)} · {stages}{t(MOVES[move.move])}"


def coverage_status(covered: symptoms.Coverage) -> str:
    who = [t("raised by the client")] * covered.raised_by_client + [
        t("asked by the counselor")
    ] * bool(covered.asked and covered.state != "asked")
    also = [t("also denied")] * bool(covered.reported and covered.denied)
    return " · ".join([t(symptoms.STATES[covered.state]), *also, *who])


def coverage_summary(coverage: list[symptoms.Coverage]) -> list[str]:
    lines = [
        t(
            "The client reported {count} of 10 areas. This is a count of topics, not a diagnosis or a measure of severity.",
            count=sum(c.state == "present" for c in coverage),
        )
    ]
    if missing := symptoms.still_to_ask(coverage):
        lines.append(
            t(
                "Because {signs} came up, these may be worth asking about: {topics}.",
                signs=", ".join(map(name_of, symptoms.signs_of_low_mood(coverage))),
                topics=", ".join(map(name_of, missing)),
            )
        )
    return lines


def timeline_key() -> str:
    return t(
        "Tall marks: challenges (orange), the client going deeper (green) and negative reactions (magenta)."
    )
