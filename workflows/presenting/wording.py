"""Sentences that the Session page and the report share."""

from html import escape
from typing import Any

import pandas as pd

from analytics import measures, symptoms
from analytics.moments import Moment
from analytics.pacing import MOVES
from analytics.safety import Cue, Danger, steps_after
from data.i18n import plural, t, translatable
from data.ratings import doubt_about
from data.taxonomy import name_of
from data.transcript import Session
from workflows.excerpts import lines_of
from workflows.presenting.passages import passage, quoted, signed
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
    return [
        *cautions(supervision.caseload),
        *filter(None, [doubt, None if supervision.was_scanned else unscanned]),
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
    """Its words, and what the counselor said next."""
    parts = [
        t("Turn {number}", number=session.locate(cue.place)[0] + 1),
        *([] if cue.is_sure else [t("unsure")]),
        cue_status(cue),
    ]
    heading = f'<p class="said"><strong>⚑ {", ".join(map(name_of, cue.kinds))}</strong> · {escape(" · ".join(parts))}</p>'
    reply = (
        passage(lines_of(session, cue.reply))
        or f'<p class="said">{t("The counselor said nothing after this.")}</p>'
    )
    return f"{heading}{quoted(cue.words)}{reply}"


def steps_html(session: Session, danger: Danger) -> str:
    """Each kind of step once, with its words, since the model often takes a sentence for one wrongly."""
    steps = steps_after(session, danger.cues[0].place)
    if steps is None:
        question = danger.cues[0].safety_question
        named = {} if question is None else {t("Asks about safety"): question}
    else:
        named = {name_of(step): place for place, step in reversed(steps)}
    if not named:
        return f'<p class="said"><strong>{t("No step for safety was detected.")}</strong> {t("Many are missed, so read on from here.")}</p>'
    rows = (
        f'<p class="said">{name}? · {t("Turn {number}", number=session.locate(place)[0] + 1)}: {escape(lines_of(session, [place])[0].words)}</p>'
        for name, place in sorted(named.items(), key=lambda entry: entry[1])
    )
    title = t("Possible steps for safety. Check the words:")
    return f'<p class="said"><strong>{title}</strong></p>{"".join(rows)}'


def moment_heading(session: Session, number: int, moment: Moment) -> str:
    kind = t("strength") if moment.is_strength else t("to discuss")
    turn = t("Turn {number}", number=session.locate(moment.first)[0] + 1)
    return f"{number}. {moment.title} · {kind} · {turn}"


def moment_reason(moment: Moment) -> str:
    if moment.chance is not None:
        doubt = t(
            "A reader raises about {count} in 10 such passages.",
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
        "These are a model's suggestions. It misses many moments, and may misname the ones that it finds."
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
